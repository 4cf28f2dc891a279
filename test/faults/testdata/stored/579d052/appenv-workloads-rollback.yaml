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
  envs:
  - applyOnChange: true
    envName: MAIL
    valueFrom:
      envName: SMTP_HOST
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/a
    creationTimestamp: "2026-12-30T09:18:07Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-workloads-rollback
      quintet.dev/wave: "1"
    name: a
    namespace: 579d052-appenv-workloads-rollback
    uid: fe4f423e-3cda-405d-ac1d-11702a0bab75
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:38Z"
      message: Keeping the present values until the rollout of SystemEnv/579d052-appenv-workloads-rollback
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:38Z"
      message: Keeping the present values until the rollout of SystemEnv/579d052-appenv-workloads-rollback
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
    variables:
    - envName: MAIL
      layer: System
      source: 579d052-appenv-workloads-rollback
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: b
  appOwner: platform
  envs:
  - applyOnChange: true
    envName: MAIL
    valueFrom:
      envName: SMTP_HOST
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/b
    creationTimestamp: "2026-12-30T09:18:07Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-workloads-rollback
      quintet.dev/wave: "1"
    name: b
    namespace: 579d052-appenv-workloads-rollback
    uid: 00c3746a-8db5-4236-9e0d-09d75d7521c6
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:38Z"
      message: 'The app failed after the change to SystemEnv/579d052-appenv-workloads-rollback:
        fix or revert it. Only SystemEnvs apply, because this namespace lacks the
        label bytetrade.io/ns-owner=platform'
      observedGeneration: 1
      reason: ApplyFailed
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:38Z"
      message: Deployment/b reports a failure
      observedGeneration: 1
      reason: TargetsFailing
      status: "False"
      type: Healthy
    - lastTransitionTime: "2026-12-30T09:18:38Z"
      message: 'The app failed after the change to SystemEnv/579d052-appenv-workloads-rollback:
        fix or revert it. Only SystemEnvs apply, because this namespace lacks the
        label bytetrade.io/ns-owner=platform'
      observedGeneration: 1
      reason: ApplyFailed
      status: "True"
      type: Stalled
    observedGeneration: 1
    variables:
    - envName: MAIL
      layer: System
      source: 579d052-appenv-workloads-rollback
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: c
  appOwner: platform
  envs:
  - applyOnChange: true
    envName: MAIL
    valueFrom:
      envName: SMTP_HOST
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/c
    creationTimestamp: "2026-12-30T09:18:07Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-workloads-rollback
      quintet.dev/wave: "1"
    name: c
    namespace: 579d052-appenv-workloads-rollback
    uid: 718d5239-2ba4-4b5e-8fd1-4b283fcf627c
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:38Z"
      message: Delivered to Deployment/c. Only SystemEnvs apply, because this namespace
        lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: Delivered
      status: "True"
      type: Ready
    observedGeneration: 1
    variables:
    - envName: MAIL
      layer: System
      source: 579d052-appenv-workloads-rollback
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: canary
  appOwner: platform
  envs:
  - applyOnChange: true
    envName: MAIL
    valueFrom:
      envName: SMTP_HOST
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/canary
    creationTimestamp: "2026-12-30T09:18:06Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-workloads-rollback
      quintet.dev/wave: "0"
    name: canary
    namespace: 579d052-appenv-workloads-rollback
    uid: eb3fb78e-5d49-4c6f-93e1-6cb4fdb7f52e
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:38Z"
      message: Keeping the present values until the rollout of SystemEnv/579d052-appenv-workloads-rollback
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:38Z"
      message: Keeping the present values until the rollout of SystemEnv/579d052-appenv-workloads-rollback
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
    variables:
    - envName: MAIL
      layer: System
      source: 579d052-appenv-workloads-rollback
- apiVersion: v1
  data:
    history.v1.json: |-
      {
        "source": {
          "kind": "SystemEnv",
          "name": "579d052-appenv-workloads-rollback",
          "uid": "dc9a0240-f4fb-4414-9a4a-f96aa5a4a806"
        },
        "revisions": [
          {
            "number": 1,
            "time": "2026-12-30T09:18:05Z",
            "manager": "user",
            "outcome": "Good"
          },
          {
            "number": 2,
            "time": "2026-12-30T09:18:09Z",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 3,
            "time": "2026-12-30T09:18:17Z",
            "manager": "faults.test",
            "outcome": "Halted",
            "failure": "579d052-appenv-workloads-rollback/canary: its controller reports a failure"
          },
          {
            "number": 4,
            "time": "2026-12-30T09:18:23Z",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 5,
            "time": "2026-12-30T09:18:26Z",
            "manager": "faults.test",
            "approvals": [
              {
                "wave": 1,
                "time": "2026-12-30T09:18:29Z",
                "manager": "faults.test"
              }
            ],
            "outcome": "Good"
          },
          {
            "number": 6,
            "time": "2026-12-30T09:18:35Z",
            "manager": "faults.test",
            "outcome": "RolledBack",
            "failure": "579d052-appenv-workloads-rollback/b: its controller reports a failure",
            "rolledBackTo": 5
          }
        ]
      }
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-30T09:18:06Z"
    labels:
      quintet.dev/history-of: appenv
    name: quintet-history-dc9a0240-f4fb-4414-9a4a-f96aa5a4a806
    namespace: 579d052-appenv-workloads-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      kind: SystemEnv
      name: 579d052-appenv-workloads-rollback
      uid: dc9a0240-f4fb-4414-9a4a-f96aa5a4a806
    uid: fd1b2ee7-35be-4b26-9bcc-d2e619246bfc
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:18:36.884947037Z"
    creationTimestamp: "2026-12-30T09:18:04Z"
    generation: 4
    labels:
      faults.quintet.dev/run: 579d052-appenv-workloads-rollback
    name: a
    namespace: 579d052-appenv-workloads-rollback
    uid: 02d6c900-1d8e-4748-9718-824167cc6520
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
          appenv.quintet.dev/a: MLRSFQEJMO52OY3QR6UFWAZJYO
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
      quintet.dev/burst-refilled-at: "2026-12-30T09:18:39.500531554Z"
    creationTimestamp: "2026-12-30T09:18:05Z"
    generation: 5
    labels:
      faults.quintet.dev/run: 579d052-appenv-workloads-rollback
    name: b
    namespace: 579d052-appenv-workloads-rollback
    uid: 2b9799ba-bc80-494e-9d34-0b79ec7895d9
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
          appenv.quintet.dev/b: TRZO6MQ3LRGW77VZ7ZUM7YRON3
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
      quintet.dev/burst-refilled-at: "2026-12-30T09:18:33.329726068Z"
    creationTimestamp: "2026-12-30T09:18:05Z"
    generation: 3
    labels:
      faults.quintet.dev/run: 579d052-appenv-workloads-rollback
    name: c
    namespace: 579d052-appenv-workloads-rollback
    uid: 1b3deae6-1ec7-4f0c-b01c-b4aec89ccb57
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
          appenv.quintet.dev/c: UXKNNI7JALCORVRVXNOV35QUSD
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
      quintet.dev/burst-refilled-at: "2026-12-30T09:18:35.6536542Z"
    creationTimestamp: "2026-12-30T09:18:04Z"
    generation: 6
    labels:
      faults.quintet.dev/run: 579d052-appenv-workloads-rollback
    name: canary
    namespace: 579d052-appenv-workloads-rollback
    uid: f157b64a-5af7-4308-85f1-ccc059bd44a3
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
          appenv.quintet.dev/canary: SYZIFU7AIGFZT5HNQNPFDJ2ZMX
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
    creationTimestamp: "2026-12-30T09:18:04Z"
    labels:
      faults.quintet.dev/run: 579d052-appenv-workloads-rollback
      kubernetes.io/metadata.name: 579d052-appenv-workloads-rollback
    name: 579d052-appenv-workloads-rollback
    uid: 42387a0d-ba35-4259-b47c-00fb5ff73fb8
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
      quintet.dev/revision: MLRSFQEJMO52OY3QR6UFWAZJYO
    creationTimestamp: "2026-12-30T09:18:07Z"
    labels:
      quintet.dev/appenv: "true"
    name: a-env
    namespace: 579d052-appenv-workloads-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: a
      uid: fe4f423e-3cda-405d-ac1d-11702a0bab75
    uid: d7136116-8f60-469e-9069-b8fc9b1aed69
  type: Opaque
- apiVersion: v1
  data:
    MAIL: dGhpcmQ=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-30T09:18:39.177049442Z"
      quintet.dev/moved-for: SystemEnv/579d052-appenv-workloads-rollback
      quintet.dev/restart-on: MAIL
      quintet.dev/restarts-owed: Deployment/b
      quintet.dev/revision: TRZO6MQ3LRGW77VZ7ZUM7YRON3
    creationTimestamp: "2026-12-30T09:18:07Z"
    labels:
      quintet.dev/appenv: "true"
    name: b-env
    namespace: 579d052-appenv-workloads-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: b
      uid: 00c3746a-8db5-4236-9e0d-09d75d7521c6
    uid: c878619c-2669-42ac-af2a-0f71c9cbf4f2
  type: Opaque
- apiVersion: v1
  data:
    MAIL: dGhpcmQ=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/restart-on: MAIL
      quintet.dev/revision: UXKNNI7JALCORVRVXNOV35QUSD
    creationTimestamp: "2026-12-30T09:18:08Z"
    labels:
      quintet.dev/appenv: "true"
    name: c-env
    namespace: 579d052-appenv-workloads-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: c
      uid: 718d5239-2ba4-4b5e-8fd1-4b283fcf627c
    uid: cf4487be-93db-48e8-9952-788a2b10604e
  type: Opaque
- apiVersion: v1
  data:
    MAIL: YnJlYWtzLWI=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/restart-on: MAIL
      quintet.dev/revision: SYZIFU7AIGFZT5HNQNPFDJ2ZMX
    creationTimestamp: "2026-12-30T09:18:07Z"
    labels:
      quintet.dev/appenv: "true"
    name: canary-env
    namespace: 579d052-appenv-workloads-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: canary
      uid: eb3fb78e-5d49-4c6f-93e1-6cb4fdb7f52e
    uid: 4b3c3cae-28f1-4db0-ad94-96b9e5d44698
  type: Opaque
- apiVersion: v1
  data:
    1.default: ""
    1.type: ""
    1.value: Zmlyc3Q=
    2.default: ""
    2.type: ""
    2.value: c2Vjb25k
    3.default: ""
    3.type: ""
    3.value: YnJva2Vu
    4.default: ""
    4.type: ""
    4.value: c2Vjb25k
    5.default: ""
    5.type: ""
    5.value: dGhpcmQ=
    6.default: ""
    6.type: ""
    6.value: YnJlYWtzLWI=
    record: eyJzb3VyY2UiOnsia2luZCI6IlN5c3RlbUVudiIsIm5hbWUiOiI1NzlkMDUyLWFwcGVudi13b3JrbG9hZHMtcm9sbGJhY2siLCJ1aWQiOiJkYzlhMDI0MC1mNGZiLTQ0MTQtOWE0YS1mOTZhYTVhNGE4MDYifSwicmV2aXNpb25zIjpbeyJudW1iZXIiOjEsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjE4OjA1WiIsIm1hbmFnZXIiOiJ1c2VyIiwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6MiwidGltZSI6IjIwMjYtMTItMzBUMDk6MTg6MDlaIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0Iiwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6MywidGltZSI6IjIwMjYtMTItMzBUMDk6MTg6MTdaIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0Iiwib3V0Y29tZSI6IkhhbHRlZCIsImZhaWx1cmUiOiI1NzlkMDUyLWFwcGVudi13b3JrbG9hZHMtcm9sbGJhY2svY2FuYXJ5OiBpdHMgY29udHJvbGxlciByZXBvcnRzIGEgZmFpbHVyZSJ9LHsibnVtYmVyIjo0LCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxODoyM1oiLCJtYW5hZ2VyIjoiZmF1bHRzLnRlc3QiLCJvdXRjb21lIjoiR29vZCJ9LHsibnVtYmVyIjo1LCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxODoyNloiLCJtYW5hZ2VyIjoiZmF1bHRzLnRlc3QiLCJhcHByb3ZhbHMiOlt7IndhdmUiOjEsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjE4OjI5WiIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCJ9XSwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6NiwidGltZSI6IjIwMjYtMTItMzBUMDk6MTg6MzVaIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0Iiwib3V0Y29tZSI6IlJvbGxlZEJhY2siLCJmYWlsdXJlIjoiNTc5ZDA1Mi1hcHBlbnYtd29ya2xvYWRzLXJvbGxiYWNrL2I6IGl0cyBjb250cm9sbGVyIHJlcG9ydHMgYSBmYWlsdXJlIiwicm9sbGVkQmFja1RvIjo1fV0sImRpZ2VzdCI6IjAxY2I3OTkyYzg0MjZiZjVjMWRjMzlkMmU3ODc4OTE4YWZlN2QwM2FmMzFlM2M0MjU1ODg2ZjNhNjU3YjdiMDciLCJzdGFnZWQiOnRydWUsInNlZW5BcHByb3ZhbCI6IjUvMSJ9
  kind: Secret
  metadata:
    annotations:
      quintet.dev/history-source: SystemEnv//579d052-appenv-workloads-rollback
    creationTimestamp: "2026-12-30T09:18:05Z"
    labels:
      quintet.dev/history-of: appenv
    name: quintet-record-3b9f149fe748ad71ae420a14907af6b3
    namespace: 579d052-appenv-workloads-rollback
    uid: 73e028d0-4846-4a7f-8e02-cbfbd2de7acb
  type: quintet.dev/rollout-record.v1
- apiVersion: sys.bytetrade.io/v1alpha1
  envName: SMTP_HOST
  kind: SystemEnv
  metadata:
    annotations:
      quintet.dev/approved: 5/1
      quintet.dev/max-in-flight: "1"
      quintet.dev/on-failure: rollback
    creationTimestamp: "2026-12-30T09:18:04Z"
    generation: 6
    labels:
      faults.quintet.dev/run: 579d052-appenv-workloads-rollback
    name: 579d052-appenv-workloads-rollback
    uid: dc9a0240-f4fb-4414-9a4a-f96aa5a4a806
  status:
    apps: 4
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:38Z"
      message: 'The change to revision 6 is being rolled back to revision 5; failed:
        579d052-appenv-workloads-rollback/b: its controller reports a failure. Change
        the source, or run quintet retry systemenv/579d052-appenv-workloads-rollback'
      observedGeneration: 6
      reason: RolledBack
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:38Z"
      message: '1 of 4 targets failing: 579d052-appenv-workloads-rollback/b: its controller
        reports a failure'
      observedGeneration: 6
      reason: FailingBeforeChange
      status: "False"
      type: Healthy
    - lastTransitionTime: "2026-12-30T09:18:38Z"
      message: 'The change to revision 6 is being rolled back to revision 5; failed:
        579d052-appenv-workloads-rollback/b: its controller reports a failure. Change
        the source, or run quintet retry systemenv/579d052-appenv-workloads-rollback'
      observedGeneration: 6
      reason: RolledBack
      status: "True"
      type: Stalled
    observedGeneration: 6
    rollout:
      failed: 0
      healthy: 1
      moved: 1
      total: 4
      waiting: 3
  value: breaks-b
run: 579d052-appenv-workloads-rollback
story: appenv-workloads
