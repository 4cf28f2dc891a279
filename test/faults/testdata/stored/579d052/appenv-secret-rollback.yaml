act: roll back
done:
- 'restart Deployment/canary: breaks-b'
- 'restart Deployment/a: breaks-b'
- 'restart Deployment/b: breaks-b'
- 'restart Deployment/b: third'
inFlight:
  Deployment/b: 'restart Deployment/b: third'
objects:
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: a
  appOwner: platform
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/a
      quintet.dev/env-from: Secret/mail
    creationTimestamp: "2026-12-30T09:19:58Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret-rollback
      quintet.dev/wave: "1"
    name: a
    namespace: 579d052-appenv-secret-rollback
    uid: f99eaad9-4553-48bd-8dfc-59fc68720fbe
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:20:10Z"
      message: Keeping the present values until the rollout of Secret/579d052-appenv-secret-rollback/mail
        gets here
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-30T09:20:10Z"
      message: Keeping the present values until the rollout of Secret/579d052-appenv-secret-rollback/mail
        gets here
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: b
  appOwner: platform
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/b
      quintet.dev/env-from: Secret/mail
    creationTimestamp: "2026-12-30T09:19:58Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret-rollback
      quintet.dev/wave: "1"
    name: b
    namespace: 579d052-appenv-secret-rollback
    uid: ba661126-870c-437b-a8ee-460fe4328c54
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:20:09Z"
      message: 'The app failed after the change to Secret/579d052-appenv-secret-rollback/mail:
        fix or revert it'
      observedGeneration: 1
      reason: ApplyFailed
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-30T09:20:09Z"
      message: Deployment/b reports a failure
      observedGeneration: 1
      reason: TargetsFailing
      status: "False"
      type: Healthy
    - lastTransitionTime: "2026-12-30T09:20:09Z"
      message: 'The app failed after the change to Secret/579d052-appenv-secret-rollback/mail:
        fix or revert it'
      observedGeneration: 1
      reason: ApplyFailed
      status: "True"
      type: Stalled
    observedGeneration: 1
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: c
  appOwner: platform
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/c
      quintet.dev/env-from: Secret/mail
    creationTimestamp: "2026-12-30T09:19:59Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret-rollback
      quintet.dev/wave: "1"
    name: c
    namespace: 579d052-appenv-secret-rollback
    uid: 30b9c27c-4135-4302-9061-e3912a6d0515
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:20:10Z"
      message: Delivered to Deployment/c
      observedGeneration: 1
      reason: Delivered
      status: "True"
      type: Ready
    observedGeneration: 1
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: canary
  appOwner: platform
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/canary
      quintet.dev/env-from: Secret/mail
    creationTimestamp: "2026-12-30T09:19:58Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret-rollback
      quintet.dev/wave: "0"
    name: canary
    namespace: 579d052-appenv-secret-rollback
    uid: aee5210c-780e-4264-9c28-c2504088c6b6
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:20:10Z"
      message: Keeping the present values until the rollout of Secret/579d052-appenv-secret-rollback/mail
        gets here
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-30T09:20:10Z"
      message: Keeping the present values until the rollout of Secret/579d052-appenv-secret-rollback/mail
        gets here
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
- apiVersion: v1
  data:
    history.v1.json: |-
      {
        "source": {
          "kind": "Secret",
          "namespace": "579d052-appenv-secret-rollback",
          "name": "mail",
          "uid": "2b8a93ea-d2f7-49df-88a6-432e513a736a"
        },
        "revisions": [
          {
            "number": 1,
            "time": "2026-12-30T09:19:58Z",
            "manager": "user",
            "outcome": "Good"
          },
          {
            "number": 2,
            "time": "2026-12-30T09:19:59Z",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 3,
            "time": "2026-12-30T09:20:02Z",
            "manager": "faults.test",
            "outcome": "Halted",
            "failure": "579d052-appenv-secret-rollback/canary: its controller reports a failure"
          },
          {
            "number": 4,
            "time": "2026-12-30T09:20:03Z",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 5,
            "time": "2026-12-30T09:20:04Z",
            "manager": "faults.test",
            "approvals": [
              {
                "wave": 1,
                "time": "2026-12-30T09:20:05Z",
                "manager": "faults.test"
              }
            ],
            "outcome": "Good"
          },
          {
            "number": 6,
            "time": "2026-12-30T09:20:07Z",
            "manager": "faults.test",
            "outcome": "RolledBack",
            "failure": "579d052-appenv-secret-rollback/b: its controller reports a failure",
            "rolledBackTo": 5
          }
        ]
      }
    status.v1.json: |-
      {
        "observedVersion": "659",
        "conditions": [
          {
            "type": "Ready",
            "status": "False",
            "lastTransitionTime": "2026-12-30T09:20:10Z",
            "reason": "RolledBack",
            "message": "The change to revision 6 is being rolled back to revision 5; failed: 579d052-appenv-secret-rollback/b: its controller reports a failure. Change the source, or run quintet retry secret/mail -n 579d052-appenv-secret-rollback"
          },
          {
            "type": "Healthy",
            "status": "False",
            "lastTransitionTime": "2026-12-30T09:20:10Z",
            "reason": "FailingBeforeChange",
            "message": "1 of 4 targets failing: 579d052-appenv-secret-rollback/b: its controller reports a failure"
          },
          {
            "type": "Stalled",
            "status": "True",
            "lastTransitionTime": "2026-12-30T09:20:10Z",
            "reason": "RolledBack",
            "message": "The change to revision 6 is being rolled back to revision 5; failed: 579d052-appenv-secret-rollback/b: its controller reports a failure. Change the source, or run quintet retry secret/mail -n 579d052-appenv-secret-rollback"
          }
        ],
        "rollout": {
          "total": 4,
          "moved": 1,
          "healthy": 1,
          "failed": 0,
          "waiting": 3
        }
      }
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-30T09:19:58Z"
    labels:
      quintet.dev/history-of: appenv
    name: quintet-history-2b8a93ea-d2f7-49df-88a6-432e513a736a
    namespace: 579d052-appenv-secret-rollback
    ownerReferences:
    - apiVersion: v1
      kind: Secret
      name: mail
      uid: 2b8a93ea-d2f7-49df-88a6-432e513a736a
    uid: 73240315-4c58-4eab-98f9-301fce9a5e95
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:20:08.751740202Z"
    creationTimestamp: "2026-12-30T09:19:57Z"
    generation: 4
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret-rollback
    name: a
    namespace: 579d052-appenv-secret-rollback
    uid: 933f49c8-24eb-46a0-a823-13bda2a3d16c
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: a
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          appenv.quintet.dev/a: MC6NQ3L5YZSTKZZCEF35CRWZG4
        labels:
          app: a
      spec:
        containers:
        - envFrom:
          - secretRef:
              name: a-env
          image: app
          imagePullPolicy: Always
          name: app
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
    observedGeneration: 4
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:20:10.324702024Z"
    creationTimestamp: "2026-12-30T09:19:57Z"
    generation: 5
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret-rollback
    name: b
    namespace: 579d052-appenv-secret-rollback
    uid: 6cfbc5d4-82b4-47f8-b7d2-9cf1ae98467f
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: b
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          appenv.quintet.dev/b: EKMLFI4MUV7ARZ62TL3VDJ6FM5
        labels:
          app: b
      spec:
        containers:
        - envFrom:
          - secretRef:
              name: b-env
          image: app
          imagePullPolicy: Always
          name: app
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    conditions:
    - lastTransitionTime: null
      lastUpdateTime: null
      reason: ProgressDeadlineExceeded
      status: "False"
      type: Progressing
    observedGeneration: 4
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:20:06.73805694Z"
    creationTimestamp: "2026-12-30T09:19:57Z"
    generation: 3
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret-rollback
    name: c
    namespace: 579d052-appenv-secret-rollback
    uid: 28d5088e-eda6-4d4f-9181-45b4b99aa520
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: c
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          appenv.quintet.dev/c: OJG33LHKPHDEITZMQ4Y2F7DVKJ
        labels:
          app: c
      spec:
        containers:
        - envFrom:
          - secretRef:
              name: c-env
          image: app
          imagePullPolicy: Always
          name: app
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
    observedGeneration: 3
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:20:07.976859488Z"
    creationTimestamp: "2026-12-30T09:19:57Z"
    generation: 6
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret-rollback
    name: canary
    namespace: 579d052-appenv-secret-rollback
    uid: 4133083b-134a-4a23-8753-e54d33dba10a
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: canary
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          appenv.quintet.dev/canary: KR7M7U272AZFMTCWPQ6SQSTIFT
        labels:
          app: canary
      spec:
        containers:
        - envFrom:
          - secretRef:
              name: canary-env
          image: app
          imagePullPolicy: Always
          name: app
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
    observedGeneration: 6
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T09:19:57Z"
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret-rollback
      kubernetes.io/metadata.name: 579d052-appenv-secret-rollback
    name: 579d052-appenv-secret-rollback
    uid: ee777e3f-2ff0-487f-940b-7da382a5132a
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  data:
    MAIL: YnJlYWtzLWI=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/restart-on: MAIL
      quintet.dev/revision: MC6NQ3L5YZSTKZZCEF35CRWZG4
      quintet.dev/taken-from: '{"Secret/579d052-appenv-secret-rollback/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:19:59Z"
    labels:
      quintet.dev/appenv: "true"
    name: a-env
    namespace: 579d052-appenv-secret-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: a
      uid: f99eaad9-4553-48bd-8dfc-59fc68720fbe
    uid: f80ec294-94fa-4082-ab9d-b18cb5c0d98e
  type: Opaque
- apiVersion: v1
  data:
    MAIL: dGhpcmQ=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-30T09:20:10.208077467Z"
      quintet.dev/moved-for: Secret/579d052-appenv-secret-rollback/mail
      quintet.dev/restart-on: MAIL
      quintet.dev/restarts-owed: Deployment/b
      quintet.dev/revision: EKMLFI4MUV7ARZ62TL3VDJ6FM5
      quintet.dev/taken-from: '{"Secret/579d052-appenv-secret-rollback/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:19:59Z"
    labels:
      quintet.dev/appenv: "true"
    name: b-env
    namespace: 579d052-appenv-secret-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: b
      uid: ba661126-870c-437b-a8ee-460fe4328c54
    uid: b27f0c8f-68ae-4a48-a36d-60888585e015
  type: Opaque
- apiVersion: v1
  data:
    MAIL: dGhpcmQ=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/restart-on: MAIL
      quintet.dev/revision: OJG33LHKPHDEITZMQ4Y2F7DVKJ
      quintet.dev/taken-from: '{"Secret/579d052-appenv-secret-rollback/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:19:59Z"
    labels:
      quintet.dev/appenv: "true"
    name: c-env
    namespace: 579d052-appenv-secret-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: c
      uid: 30b9c27c-4135-4302-9061-e3912a6d0515
    uid: 18d1d75e-5cc2-4c46-bf67-d645039ba585
  type: Opaque
- apiVersion: v1
  data:
    MAIL: YnJlYWtzLWI=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/restart-on: MAIL
      quintet.dev/revision: KR7M7U272AZFMTCWPQ6SQSTIFT
      quintet.dev/taken-from: '{"Secret/579d052-appenv-secret-rollback/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:19:59Z"
    labels:
      quintet.dev/appenv: "true"
    name: canary-env
    namespace: 579d052-appenv-secret-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: canary
      uid: aee5210c-780e-4264-9c28-c2504088c6b6
    uid: 46982c9b-49ba-4ee8-a603-5e9cdb8dc6f2
  type: Opaque
- apiVersion: v1
  data:
    MAIL: YnJlYWtzLWI=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/approved: 5/1
      quintet.dev/max-in-flight: "1"
      quintet.dev/on-failure: rollback
    creationTimestamp: "2026-12-30T09:19:57Z"
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret-rollback
      quintet.dev/source: "true"
    name: mail
    namespace: 579d052-appenv-secret-rollback
    uid: 2b8a93ea-d2f7-49df-88a6-432e513a736a
  type: Opaque
- apiVersion: v1
  data:
    1.MAIL: Zmlyc3Q=
    2.MAIL: c2Vjb25k
    3.MAIL: YnJva2Vu
    4.MAIL: c2Vjb25k
    5.MAIL: dGhpcmQ=
    6.MAIL: YnJlYWtzLWI=
    record: eyJzb3VyY2UiOnsia2luZCI6IlNlY3JldCIsIm5hbWVzcGFjZSI6IjU3OWQwNTItYXBwZW52LXNlY3JldC1yb2xsYmFjayIsIm5hbWUiOiJtYWlsIiwidWlkIjoiMmI4YTkzZWEtZDJmNy00OWRmLTg4YTYtNDMyZTUxM2E3MzZhIn0sInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxOTo1OFoiLCJtYW5hZ2VyIjoidXNlciIsIm91dGNvbWUiOiJHb29kIn0seyJudW1iZXIiOjIsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjE5OjU5WiIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCIsIm91dGNvbWUiOiJHb29kIn0seyJudW1iZXIiOjMsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjIwOjAyWiIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCIsIm91dGNvbWUiOiJIYWx0ZWQiLCJmYWlsdXJlIjoiNTc5ZDA1Mi1hcHBlbnYtc2VjcmV0LXJvbGxiYWNrL2NhbmFyeTogaXRzIGNvbnRyb2xsZXIgcmVwb3J0cyBhIGZhaWx1cmUifSx7Im51bWJlciI6NCwidGltZSI6IjIwMjYtMTItMzBUMDk6MjA6MDNaIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0Iiwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6NSwidGltZSI6IjIwMjYtMTItMzBUMDk6MjA6MDRaIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0IiwiYXBwcm92YWxzIjpbeyJ3YXZlIjoxLCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToyMDowNVoiLCJtYW5hZ2VyIjoiZmF1bHRzLnRlc3QifV0sIm91dGNvbWUiOiJHb29kIn0seyJudW1iZXIiOjYsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjIwOjA3WiIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCIsIm91dGNvbWUiOiJSb2xsZWRCYWNrIiwiZmFpbHVyZSI6IjU3OWQwNTItYXBwZW52LXNlY3JldC1yb2xsYmFjay9iOiBpdHMgY29udHJvbGxlciByZXBvcnRzIGEgZmFpbHVyZSIsInJvbGxlZEJhY2tUbyI6NX1dLCJkaWdlc3QiOiI0NTBmMWEyMTQzZmFlYTZlZWU4MWQ4YTAyZjdiZTA3NjhiZmNiMjVjNzdmYmRlY2YxNDI1Y2U4NWEyZjM3NTExIiwic3RhZ2VkIjp0cnVlLCJzZWVuQXBwcm92YWwiOiI1LzEifQ==
  kind: Secret
  metadata:
    annotations:
      quintet.dev/history-source: Secret/579d052-appenv-secret-rollback/mail
    creationTimestamp: "2026-12-30T09:19:58Z"
    labels:
      quintet.dev/history-of: appenv
    name: quintet-record-35861574ebf5359e007ee0f862845cf0
    namespace: 579d052-appenv-secret-rollback
    uid: 7c9d02b4-cfae-4631-98bf-5228dee731e3
  type: quintet.dev/rollout-record.v1
run: 579d052-appenv-secret-rollback
story: appenv-secret
