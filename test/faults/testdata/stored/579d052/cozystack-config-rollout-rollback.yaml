act: roll back
done:
- 'release HelmRelease/canary: breaks-b'
- restart Deployment/cozystack-api
- 'release HelmRelease/a: breaks-b'
- 'release HelmRelease/b: breaks-b'
- 'release HelmRelease/b: third'
inFlight:
  HelmRelease/b: 'release HelmRelease/b: third'
objects:
- apiVersion: v1
  data:
    history.v1.json: |-
      {
        "source": {
          "kind": "CozystackResourceDefinition",
          "name": "579d052-cozystack-config-rollout-rollback",
          "uid": "ae03f8d5-5174-4959-9f5a-e8693c95a7ab"
        },
        "revisions": [
          {
            "number": 1,
            "time": "2026-12-30T09:17:56Z",
            "title": "first from HelmRepository/579d052-cozystack-config-rollout-rollback/store",
            "manager": "user",
            "outcome": "Good"
          },
          {
            "number": 2,
            "time": "2026-12-30T09:17:59Z",
            "title": "second from HelmRepository/579d052-cozystack-config-rollout-rollback/store",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 3,
            "time": "2026-12-30T09:18:04Z",
            "title": "broken from HelmRepository/579d052-cozystack-config-rollout-rollback/store",
            "manager": "faults.test",
            "outcome": "Halted",
            "failure": "579d052-cozystack-config-rollout-rollback/canary: its controller reports a failure"
          },
          {
            "number": 4,
            "time": "2026-12-30T09:18:05Z",
            "title": "second from HelmRepository/579d052-cozystack-config-rollout-rollback/store",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 5,
            "time": "2026-12-30T09:18:08Z",
            "title": "third from HelmRepository/579d052-cozystack-config-rollout-rollback/store",
            "manager": "faults.test",
            "approvals": [
              {
                "wave": 1,
                "time": "2026-12-30T09:18:10Z",
                "manager": "faults.test"
              }
            ],
            "outcome": "Good"
          },
          {
            "number": 6,
            "time": "2026-12-30T09:18:13Z",
            "title": "breaks-b from HelmRepository/579d052-cozystack-config-rollout-rollback/store",
            "manager": "faults.test",
            "outcome": "Pending"
          }
        ]
      }
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-30T09:17:57Z"
    labels:
      quintet.dev/history-of: cozystack-config
    name: quintet-history-ae03f8d5-5174-4959-9f5a-e8693c95a7ab
    namespace: 579d052-cozystack-config-rollout-rollback
    ownerReferences:
    - apiVersion: cozystack.io/v1alpha1
      kind: CozystackResourceDefinition
      name: 579d052-cozystack-config-rollout-rollback
      uid: ae03f8d5-5174-4959-9f5a-e8693c95a7ab
    uid: 577773cd-d4e2-450b-9caf-412ef8abcdd5
- apiVersion: cozystack.io/v1alpha1
  kind: CozystackResourceDefinition
  metadata:
    annotations:
      quintet.dev/approved: 5/1
      quintet.dev/max-in-flight: "1"
      quintet.dev/on-failure: rollback
    creationTimestamp: "2026-12-30T09:17:56Z"
    generation: 6
    labels:
      faults.quintet.dev/run: 579d052-cozystack-config-rollout-rollback
    name: 579d052-cozystack-config-rollout-rollback
    uid: ae03f8d5-5174-4959-9f5a-e8693c95a7ab
  spec:
    application:
      kind: Cache
      openAPISchema: ""
      plural: caches
      singular: cache
    release:
      chart:
        name: breaks-b
        sourceRef:
          kind: HelmRepository
          name: store
          namespace: 579d052-cozystack-config-rollout-rollback
      labels:
        tier: cache
      prefix: ""
  status:
    chart: breaks-b from HelmRepository/579d052-cozystack-config-rollout-rollback/store
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:14Z"
      message: Rollout in progress; revision 6 (breaks-b from HelmRepository/579d052-cozystack-config-rollout-rollback/store)
      observedGeneration: 6
      reason: RollingOut
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:14Z"
      message: No target is failing, and some have yet to become healthy
      observedGeneration: 6
      reason: Progressing
      status: Unknown
      type: Healthy
    - lastTransitionTime: "2026-12-30T09:17:57Z"
      message: 'Flux upgrades all releases at once, unstaged, for a new version within
        a release''s range: give an exact quintet.dev/chart-version, or a range and
        quintet.dev/pin'
      observedGeneration: 6
      reason: Unprotected
      status: "True"
      type: Warning
    - lastTransitionTime: "2026-12-30T09:18:14Z"
      message: Rollout in progress; revision 6 (breaks-b from HelmRepository/579d052-cozystack-config-rollout-rollback/store)
      observedGeneration: 6
      reason: RollingOut
      status: "True"
      type: Reconciling
    observedGeneration: 6
    rollout:
      failed: 0
      healthy: 2
      moved: 3
      total: 4
      waiting: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/startup-digest: 4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945
    creationTimestamp: "2026-12-30T09:17:59Z"
    generation: 7
    labels:
      faults.quintet.dev/run: 579d052-cozystack-config-rollout-rollback
    name: cozystack-api
    namespace: 579d052-cozystack-config-rollout-rollback
    uid: c779fcfe-82ce-4779-9f68-e787513ac8d3
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: api
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          cozystack.io/config-hash: 42842e855d237eafa3b61c3d564d8ab1afbc23de129804276c37c13733c5946a
        labels:
          app: api
      spec:
        containers:
        - image: api
          imagePullPolicy: Always
          name: api
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: null
      lastUpdateTime: null
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 7
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    creationTimestamp: "2026-12-30T09:17:55Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 4
    labels:
      apps.cozystack.io/application.group: apps.cozystack.io
      apps.cozystack.io/application.kind: Cache
      faults.quintet.dev/run: 579d052-cozystack-config-rollout-rollback
      quintet.dev/wave: "1"
    name: a
    namespace: 579d052-cozystack-config-rollout-rollback
    uid: c9ec7c6f-f820-4314-afeb-4c2f333f7379
  spec:
    chart:
      spec:
        chart: breaks-b
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: store
          namespace: 579d052-cozystack-config-rollout-rollback
        version: 1.0.0
    interval: 10m
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:17Z"
      message: 1.0.0
      observedGeneration: 4
      reason: UpgradeSucceeded
      status: "True"
      type: Ready
    history:
    - chartName: chart
      chartVersion: 1.0.0
      configDigest: none
      digest: none
      firstDeployed: "2026-12-30T09:18:17Z"
      lastDeployed: "2026-12-30T09:18:17Z"
      name: release
      namespace: 579d052-cozystack-config-rollout-rollback
      status: deployed
      version: 1
    lastAttemptedGeneration: 4
    lastHandledReconcileAt: ""
    lastHandledResetAt: ""
    observedGeneration: 4
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-30T09:18:18.506010651Z"
    creationTimestamp: "2026-12-30T09:17:55Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 5
    labels:
      apps.cozystack.io/application.group: apps.cozystack.io
      apps.cozystack.io/application.kind: Cache
      faults.quintet.dev/run: 579d052-cozystack-config-rollout-rollback
      quintet.dev/wave: "1"
    name: b
    namespace: 579d052-cozystack-config-rollout-rollback
    uid: 1bf0ee2c-5411-4726-ae51-421d1588eadf
  spec:
    chart:
      spec:
        chart: third
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: store
          namespace: 579d052-cozystack-config-rollout-rollback
        version: 1.0.0
    interval: 10m
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:18Z"
      message: 1.0.0
      observedGeneration: 4
      reason: UpgradeFailed
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:18Z"
      message: 1.0.0
      observedGeneration: 4
      reason: RetriesExceeded
      status: "True"
      type: Stalled
    history:
    - chartName: chart
      chartVersion: 1.0.0
      configDigest: none
      digest: none
      firstDeployed: "2026-12-30T09:18:11Z"
      lastDeployed: "2026-12-30T09:18:11Z"
      name: release
      namespace: 579d052-cozystack-config-rollout-rollback
      status: deployed
      version: 1
    lastAttemptedGeneration: 4
    lastHandledReconcileAt: ""
    lastHandledResetAt: ""
    observedGeneration: 4
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    creationTimestamp: "2026-12-30T09:17:56Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 3
    labels:
      apps.cozystack.io/application.group: apps.cozystack.io
      apps.cozystack.io/application.kind: Cache
      faults.quintet.dev/run: 579d052-cozystack-config-rollout-rollback
      quintet.dev/wave: "1"
    name: c
    namespace: 579d052-cozystack-config-rollout-rollback
    uid: 3c93ff29-a8bb-453c-9b5b-684f9aca4c7f
  spec:
    chart:
      spec:
        chart: third
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: store
          namespace: 579d052-cozystack-config-rollout-rollback
        version: 1.0.0
    interval: 10m
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:12Z"
      message: 1.0.0
      observedGeneration: 3
      reason: UpgradeSucceeded
      status: "True"
      type: Ready
    history:
    - chartName: chart
      chartVersion: 1.0.0
      configDigest: none
      digest: none
      firstDeployed: "2026-12-30T09:18:12Z"
      lastDeployed: "2026-12-30T09:18:12Z"
      name: release
      namespace: 579d052-cozystack-config-rollout-rollback
      status: deployed
      version: 1
    lastAttemptedGeneration: 3
    lastHandledReconcileAt: ""
    lastHandledResetAt: ""
    observedGeneration: 3
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    creationTimestamp: "2026-12-30T09:17:55Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 6
    labels:
      apps.cozystack.io/application.group: apps.cozystack.io
      apps.cozystack.io/application.kind: Cache
      faults.quintet.dev/run: 579d052-cozystack-config-rollout-rollback
      quintet.dev/wave: "0"
    name: canary
    namespace: 579d052-cozystack-config-rollout-rollback
    uid: 820e5a6c-8cc5-44ca-893a-96116fbacc9b
  spec:
    chart:
      spec:
        chart: breaks-b
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: store
          namespace: 579d052-cozystack-config-rollout-rollback
        version: 1.0.0
    interval: 10m
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:15Z"
      message: 1.0.0
      observedGeneration: 6
      reason: UpgradeSucceeded
      status: "True"
      type: Ready
    history:
    - chartName: chart
      chartVersion: 1.0.0
      configDigest: none
      digest: none
      firstDeployed: "2026-12-30T09:18:15Z"
      lastDeployed: "2026-12-30T09:18:15Z"
      name: release
      namespace: 579d052-cozystack-config-rollout-rollback
      status: deployed
      version: 1
    lastAttemptedGeneration: 6
    lastHandledReconcileAt: ""
    lastHandledResetAt: ""
    observedGeneration: 6
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T09:17:55Z"
    labels:
      faults.quintet.dev/run: 579d052-cozystack-config-rollout-rollback
      kubernetes.io/metadata.name: 579d052-cozystack-config-rollout-rollback
    name: 579d052-cozystack-config-rollout-rollback
    uid: c2ea02e3-a6aa-4969-b6ae-09f869f1ca25
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  data:
    1.chartVersion: ""
    1.release: eyJjaGFydCI6eyJuYW1lIjoiZmlyc3QiLCJzb3VyY2VSZWYiOnsia2luZCI6IkhlbG1SZXBvc2l0b3J5IiwibmFtZSI6InN0b3JlIiwibmFtZXNwYWNlIjoiNTc5ZDA1Mi1jb3p5c3RhY2stY29uZmlnLXJvbGxvdXQtcm9sbGJhY2sifX0sImxhYmVscyI6eyJ0aWVyIjoiY2FjaGUifSwicHJlZml4IjoiIn0=
    2.chartVersion: ""
    2.release: eyJjaGFydCI6eyJuYW1lIjoic2Vjb25kIiwic291cmNlUmVmIjp7ImtpbmQiOiJIZWxtUmVwb3NpdG9yeSIsIm5hbWUiOiJzdG9yZSIsIm5hbWVzcGFjZSI6IjU3OWQwNTItY296eXN0YWNrLWNvbmZpZy1yb2xsb3V0LXJvbGxiYWNrIn19LCJsYWJlbHMiOnsidGllciI6ImNhY2hlIn0sInByZWZpeCI6IiJ9
    3.chartVersion: ""
    3.release: eyJjaGFydCI6eyJuYW1lIjoiYnJva2VuIiwic291cmNlUmVmIjp7ImtpbmQiOiJIZWxtUmVwb3NpdG9yeSIsIm5hbWUiOiJzdG9yZSIsIm5hbWVzcGFjZSI6IjU3OWQwNTItY296eXN0YWNrLWNvbmZpZy1yb2xsb3V0LXJvbGxiYWNrIn19LCJsYWJlbHMiOnsidGllciI6ImNhY2hlIn0sInByZWZpeCI6IiJ9
    4.chartVersion: ""
    4.release: eyJjaGFydCI6eyJuYW1lIjoic2Vjb25kIiwic291cmNlUmVmIjp7ImtpbmQiOiJIZWxtUmVwb3NpdG9yeSIsIm5hbWUiOiJzdG9yZSIsIm5hbWVzcGFjZSI6IjU3OWQwNTItY296eXN0YWNrLWNvbmZpZy1yb2xsb3V0LXJvbGxiYWNrIn19LCJsYWJlbHMiOnsidGllciI6ImNhY2hlIn0sInByZWZpeCI6IiJ9
    5.chartVersion: ""
    5.release: eyJjaGFydCI6eyJuYW1lIjoidGhpcmQiLCJzb3VyY2VSZWYiOnsia2luZCI6IkhlbG1SZXBvc2l0b3J5IiwibmFtZSI6InN0b3JlIiwibmFtZXNwYWNlIjoiNTc5ZDA1Mi1jb3p5c3RhY2stY29uZmlnLXJvbGxvdXQtcm9sbGJhY2sifX0sImxhYmVscyI6eyJ0aWVyIjoiY2FjaGUifSwicHJlZml4IjoiIn0=
    6.chartVersion: ""
    6.release: eyJjaGFydCI6eyJuYW1lIjoiYnJlYWtzLWIiLCJzb3VyY2VSZWYiOnsia2luZCI6IkhlbG1SZXBvc2l0b3J5IiwibmFtZSI6InN0b3JlIiwibmFtZXNwYWNlIjoiNTc5ZDA1Mi1jb3p5c3RhY2stY29uZmlnLXJvbGxvdXQtcm9sbGJhY2sifX0sImxhYmVscyI6eyJ0aWVyIjoiY2FjaGUifSwicHJlZml4IjoiIn0=
    record: eyJzb3VyY2UiOnsia2luZCI6IkNvenlzdGFja1Jlc291cmNlRGVmaW5pdGlvbiIsIm5hbWUiOiI1NzlkMDUyLWNvenlzdGFjay1jb25maWctcm9sbG91dC1yb2xsYmFjayIsInVpZCI6ImFlMDNmOGQ1LTUxNzQtNDk1OS05ZjVhLWU4NjkzYzk1YTdhYiJ9LCJyZXZpc2lvbnMiOlt7Im51bWJlciI6MSwidGltZSI6IjIwMjYtMTItMzBUMDk6MTc6NTZaIiwidGl0bGUiOiJmaXJzdCBmcm9tIEhlbG1SZXBvc2l0b3J5LzU3OWQwNTItY296eXN0YWNrLWNvbmZpZy1yb2xsb3V0LXJvbGxiYWNrL3N0b3JlIiwibWFuYWdlciI6InVzZXIiLCJvdXRjb21lIjoiR29vZCJ9LHsibnVtYmVyIjoyLCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxNzo1OVoiLCJ0aXRsZSI6InNlY29uZCBmcm9tIEhlbG1SZXBvc2l0b3J5LzU3OWQwNTItY296eXN0YWNrLWNvbmZpZy1yb2xsb3V0LXJvbGxiYWNrL3N0b3JlIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0Iiwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6MywidGltZSI6IjIwMjYtMTItMzBUMDk6MTg6MDRaIiwidGl0bGUiOiJicm9rZW4gZnJvbSBIZWxtUmVwb3NpdG9yeS81NzlkMDUyLWNvenlzdGFjay1jb25maWctcm9sbG91dC1yb2xsYmFjay9zdG9yZSIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCIsIm91dGNvbWUiOiJIYWx0ZWQiLCJmYWlsdXJlIjoiNTc5ZDA1Mi1jb3p5c3RhY2stY29uZmlnLXJvbGxvdXQtcm9sbGJhY2svY2FuYXJ5OiBpdHMgY29udHJvbGxlciByZXBvcnRzIGEgZmFpbHVyZSJ9LHsibnVtYmVyIjo0LCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxODowNVoiLCJ0aXRsZSI6InNlY29uZCBmcm9tIEhlbG1SZXBvc2l0b3J5LzU3OWQwNTItY296eXN0YWNrLWNvbmZpZy1yb2xsb3V0LXJvbGxiYWNrL3N0b3JlIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0Iiwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6NSwidGltZSI6IjIwMjYtMTItMzBUMDk6MTg6MDhaIiwidGl0bGUiOiJ0aGlyZCBmcm9tIEhlbG1SZXBvc2l0b3J5LzU3OWQwNTItY296eXN0YWNrLWNvbmZpZy1yb2xsb3V0LXJvbGxiYWNrL3N0b3JlIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0IiwiYXBwcm92YWxzIjpbeyJ3YXZlIjoxLCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxODoxMFoiLCJtYW5hZ2VyIjoiZmF1bHRzLnRlc3QifV0sIm91dGNvbWUiOiJHb29kIn0seyJudW1iZXIiOjYsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjE4OjEzWiIsInRpdGxlIjoiYnJlYWtzLWIgZnJvbSBIZWxtUmVwb3NpdG9yeS81NzlkMDUyLWNvenlzdGFjay1jb25maWctcm9sbG91dC1yb2xsYmFjay9zdG9yZSIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCIsIm91dGNvbWUiOiJSb2xsZWRCYWNrIiwiZmFpbHVyZSI6IjU3OWQwNTItY296eXN0YWNrLWNvbmZpZy1yb2xsb3V0LXJvbGxiYWNrL2I6IGl0cyBjb250cm9sbGVyIHJlcG9ydHMgYSBmYWlsdXJlIiwicm9sbGVkQmFja1RvIjo1fV0sImRpZ2VzdCI6ImUzMzJlMmY3NjY5MTM2YTRkZjAzMzIyMjFkMGRkMDU4ZDQzMDkyZmQ5MzcxYmQwYjhlYTM5ZTEzYTdmY2YwODYiLCJzdGFnZWQiOnRydWUsInNlZW5BcHByb3ZhbCI6IjUvMSJ9
  kind: Secret
  metadata:
    annotations:
      quintet.dev/history-source: CozystackResourceDefinition//579d052-cozystack-config-rollout-rollback
    creationTimestamp: "2026-12-30T09:17:57Z"
    labels:
      quintet.dev/history-of: cozystack-config
    name: quintet-record-3df53eedcb8f386e5b3377683426534c
    namespace: 579d052-cozystack-config-rollout-rollback
    uid: 47577b48-af0a-44f3-bc94-02f696eb8773
  type: quintet.dev/rollout-record.v1
run: 579d052-cozystack-config-rollout-rollback
story: cozystack-config-rollout
