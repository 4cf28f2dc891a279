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
    creationTimestamp: "2026-12-30T09:52:08Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v3-appenv-secret-rollback
      quintet.dev/wave: "1"
    name: a
    namespace: v3-appenv-secret-rollback
    uid: 500f108e-023e-427d-9165-bc0b00351d8b
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:52:13Z"
      message: Delivered to Deployment/a
      observedGeneration: 1
      reason: Delivered
      status: "True"
      type: Ready
    observedGeneration: 1
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: b
  appOwner: platform
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/b
      quintet.dev/env-from: Secret/mail
    creationTimestamp: "2026-12-30T09:52:08Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v3-appenv-secret-rollback
      quintet.dev/wave: "1"
    name: b
    namespace: v3-appenv-secret-rollback
    uid: e9b2e10f-6ef0-4e59-8a7c-3927cc365124
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:52:13Z"
      message: Delivered to Deployment/b
      observedGeneration: 1
      reason: Delivered
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-30T09:52:13Z"
      message: Deployment/b reports a failure
      observedGeneration: 1
      reason: TargetsFailing
      status: "False"
      type: Healthy
    observedGeneration: 1
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: c
  appOwner: platform
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/c
      quintet.dev/env-from: Secret/mail
    creationTimestamp: "2026-12-30T09:52:08Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v3-appenv-secret-rollback
      quintet.dev/wave: "1"
    name: c
    namespace: v3-appenv-secret-rollback
    uid: 7e77de41-a5b4-42f7-bed2-1d30a831b69f
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:52:13Z"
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
    creationTimestamp: "2026-12-30T09:52:08Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v3-appenv-secret-rollback
      quintet.dev/wave: "0"
    name: canary
    namespace: v3-appenv-secret-rollback
    uid: d108caa7-2a41-4b95-ab55-2c16dfd9f202
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:52:10Z"
      message: Delivered to Deployment/canary
      observedGeneration: 1
      reason: Delivered
      status: "True"
      type: Ready
    observedGeneration: 1
- apiVersion: v1
  data:
    history.v1.json: |-
      {
        "source": {
          "kind": "Secret",
          "namespace": "v3-appenv-secret-rollback",
          "name": "mail",
          "uid": "cec96843-7209-4560-a33b-09fd3011b751"
        },
        "revisions": [
          {
            "number": 1,
            "time": "2026-12-30T09:52:07Z",
            "manager": "user",
            "outcome": "Good"
          },
          {
            "number": 2,
            "time": "2026-12-30T09:52:08Z",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 3,
            "time": "2026-12-30T09:52:10Z",
            "manager": "faults.test",
            "outcome": "Halted",
            "failure": "v3-appenv-secret-rollback/canary: its controller reports a failure",
            "failedAt": "2026-12-30T09:52:10Z"
          },
          {
            "number": 4,
            "time": "2026-12-30T09:52:10Z",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 5,
            "time": "2026-12-30T09:52:11Z",
            "manager": "faults.test",
            "approvals": [
              {
                "wave": 1,
                "time": "2026-12-30T09:52:11Z",
                "manager": "faults.test"
              }
            ],
            "outcome": "Good"
          },
          {
            "number": 6,
            "time": "2026-12-30T09:52:12Z",
            "manager": "faults.test",
            "outcome": "RolledBack",
            "failure": "v3-appenv-secret-rollback/b: its controller reports a failure",
            "failedAt": "2026-12-30T09:52:13Z",
            "rolledBackTo": 5
          }
        ]
      }
    status.v1.json: |-
      {
        "observedVersion": "1105",
        "conditions": [
          {
            "type": "Ready",
            "status": "False",
            "lastTransitionTime": "2026-12-30T09:52:13Z",
            "reason": "RolledBack",
            "message": "The change to revision 6 is being rolled back to revision 5; failed: v3-appenv-secret-rollback/b: its controller reports a failure. Change the source, or run quintet retry secret/mail -n v3-appenv-secret-rollback"
          },
          {
            "type": "Healthy",
            "status": "False",
            "lastTransitionTime": "2026-12-30T09:52:13Z",
            "reason": "FailingBeforeChange",
            "message": "1 of 4 targets failing: v3-appenv-secret-rollback/b: its controller reports a failure"
          },
          {
            "type": "Stalled",
            "status": "True",
            "lastTransitionTime": "2026-12-30T09:52:13Z",
            "reason": "RolledBack",
            "message": "The change to revision 6 is being rolled back to revision 5; failed: v3-appenv-secret-rollback/b: its controller reports a failure. Change the source, or run quintet retry secret/mail -n v3-appenv-secret-rollback"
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
    creationTimestamp: "2026-12-30T09:52:07Z"
    labels:
      quintet.dev/history-of: appenv
    name: quintet-history-cec96843-7209-4560-a33b-09fd3011b751
    namespace: v3-appenv-secret-rollback
    ownerReferences:
    - apiVersion: v1
      kind: Secret
      name: mail
      uid: cec96843-7209-4560-a33b-09fd3011b751
    uid: fb3fb7d5-e4b2-4bea-99a0-0f32a3471de1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:52:13.438208121Z"
    creationTimestamp: "2026-12-30T09:52:07Z"
    generation: 4
    labels:
      faults.quintet.dev/run: v3-appenv-secret-rollback
    name: a
    namespace: v3-appenv-secret-rollback
    uid: c41b88e3-6d19-46d9-b982-870ad2826659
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
          appenv.quintet.dev/a: EQZDUBIAP2XFGHTYPL5EBJZW54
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
      quintet.dev/burst-refilled-at: "2026-12-30T09:52:14.066422386Z"
    creationTimestamp: "2026-12-30T09:52:07Z"
    generation: 5
    labels:
      faults.quintet.dev/run: v3-appenv-secret-rollback
    name: b
    namespace: v3-appenv-secret-rollback
    uid: c01c4ff7-833b-4549-8b24-5484495cc986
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
          appenv.quintet.dev/b: DEPOEDD4GTWC5GPWYRMZS3ZZPU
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
      quintet.dev/burst-refilled-at: "2026-12-30T09:52:12.303414643Z"
    creationTimestamp: "2026-12-30T09:52:07Z"
    generation: 3
    labels:
      faults.quintet.dev/run: v3-appenv-secret-rollback
    name: c
    namespace: v3-appenv-secret-rollback
    uid: bc385390-a425-4371-bed7-b46605da5e23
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
          appenv.quintet.dev/c: MXJJP5AEYTH3EJUPR6R33G4AG5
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
      quintet.dev/burst-refilled-at: "2026-12-30T09:52:13.049510161Z"
    creationTimestamp: "2026-12-30T09:52:07Z"
    generation: 6
    labels:
      faults.quintet.dev/run: v3-appenv-secret-rollback
    name: canary
    namespace: v3-appenv-secret-rollback
    uid: ce059b84-77a6-4bba-8388-3b85bcf5fe13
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
          appenv.quintet.dev/canary: BJYSVUFIM26FDVPZH6EO2QZD5Y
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
    creationTimestamp: "2026-12-30T09:52:07Z"
    labels:
      faults.quintet.dev/run: v3-appenv-secret-rollback
      kubernetes.io/metadata.name: v3-appenv-secret-rollback
    name: v3-appenv-secret-rollback
    uid: 08bb3b2f-6a18-4b36-8ab2-4c69cbacc233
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
      quintet.dev/revision: EQZDUBIAP2XFGHTYPL5EBJZW54
      quintet.dev/taken-from: '{"Secret/v3-appenv-secret-rollback/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:52:08Z"
    labels:
      quintet.dev/appenv: "true"
    name: a-env
    namespace: v3-appenv-secret-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: a
      uid: 500f108e-023e-427d-9165-bc0b00351d8b
    - apiVersion: apps/v1
      kind: Deployment
      name: a
      uid: c41b88e3-6d19-46d9-b982-870ad2826659
    uid: 3354e085-9f48-41e2-9e06-9914f3ecb220
  type: Opaque
- apiVersion: v1
  data:
    MAIL: dGhpcmQ=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-30T09:52:14.054666352Z"
      quintet.dev/moved-for: Secret/v3-appenv-secret-rollback/mail
      quintet.dev/restart-on: MAIL
      quintet.dev/restarts-owed: Deployment/b
      quintet.dev/revision: DEPOEDD4GTWC5GPWYRMZS3ZZPU
      quintet.dev/taken-from: '{"Secret/v3-appenv-secret-rollback/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:52:08Z"
    labels:
      quintet.dev/appenv: "true"
    name: b-env
    namespace: v3-appenv-secret-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: b
      uid: e9b2e10f-6ef0-4e59-8a7c-3927cc365124
    - apiVersion: apps/v1
      kind: Deployment
      name: b
      uid: c01c4ff7-833b-4549-8b24-5484495cc986
    uid: 7631eafd-7832-47b5-8fb8-1f0cd3090645
  type: Opaque
- apiVersion: v1
  data:
    MAIL: dGhpcmQ=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/restart-on: MAIL
      quintet.dev/revision: MXJJP5AEYTH3EJUPR6R33G4AG5
      quintet.dev/taken-from: '{"Secret/v3-appenv-secret-rollback/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:52:08Z"
    labels:
      quintet.dev/appenv: "true"
    name: c-env
    namespace: v3-appenv-secret-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: c
      uid: 7e77de41-a5b4-42f7-bed2-1d30a831b69f
    - apiVersion: apps/v1
      kind: Deployment
      name: c
      uid: bc385390-a425-4371-bed7-b46605da5e23
    uid: 47155d7d-0f1b-453a-ac17-aa007bda02e0
  type: Opaque
- apiVersion: v1
  data:
    MAIL: YnJlYWtzLWI=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/restart-on: MAIL
      quintet.dev/revision: BJYSVUFIM26FDVPZH6EO2QZD5Y
      quintet.dev/taken-from: '{"Secret/v3-appenv-secret-rollback/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:52:08Z"
    labels:
      quintet.dev/appenv: "true"
    name: canary-env
    namespace: v3-appenv-secret-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: canary
      uid: d108caa7-2a41-4b95-ab55-2c16dfd9f202
    - apiVersion: apps/v1
      kind: Deployment
      name: canary
      uid: ce059b84-77a6-4bba-8388-3b85bcf5fe13
    uid: 970bbcc4-4b13-4ad8-a89d-8ba5af95f9bb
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
    creationTimestamp: "2026-12-30T09:52:07Z"
    labels:
      faults.quintet.dev/run: v3-appenv-secret-rollback
      quintet.dev/source: "true"
    name: mail
    namespace: v3-appenv-secret-rollback
    uid: cec96843-7209-4560-a33b-09fd3011b751
  type: Opaque
- apiVersion: v1
  data:
    record.v2: eyJzb3VyY2UiOnsia2luZCI6IlNlY3JldCIsIm5hbWVzcGFjZSI6InYzLWFwcGVudi1zZWNyZXQtcm9sbGJhY2siLCJuYW1lIjoibWFpbCIsInVpZCI6ImNlYzk2ODQzLTcyMDktNDU2MC1hMzNiLTA5ZmQzMDExYjc1MSJ9LCJyZXZpc2lvbnMiOlt7Im51bWJlciI6MSwidGltZSI6IjIwMjYtMTItMzBUMDk6NTI6MDdaIiwibWFuYWdlciI6InVzZXIiLCJvdXRjb21lIjoiR29vZCJ9LHsibnVtYmVyIjoyLCJ0aW1lIjoiMjAyNi0xMi0zMFQwOTo1MjowOFoiLCJtYW5hZ2VyIjoiZmF1bHRzLnRlc3QiLCJvdXRjb21lIjoiR29vZCJ9LHsibnVtYmVyIjozLCJ0aW1lIjoiMjAyNi0xMi0zMFQwOTo1MjoxMFoiLCJtYW5hZ2VyIjoiZmF1bHRzLnRlc3QiLCJvdXRjb21lIjoiSGFsdGVkIiwiZmFpbHVyZSI6InYzLWFwcGVudi1zZWNyZXQtcm9sbGJhY2svY2FuYXJ5OiBpdHMgY29udHJvbGxlciByZXBvcnRzIGEgZmFpbHVyZSIsImZhaWxlZEF0IjoiMjAyNi0xMi0zMFQwOTo1MjoxMFoifSx7Im51bWJlciI6NCwidGltZSI6IjIwMjYtMTItMzBUMDk6NTI6MTBaIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0Iiwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6NSwidGltZSI6IjIwMjYtMTItMzBUMDk6NTI6MTFaIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0IiwiYXBwcm92YWxzIjpbeyJ3YXZlIjoxLCJ0aW1lIjoiMjAyNi0xMi0zMFQwOTo1MjoxMVoiLCJtYW5hZ2VyIjoiZmF1bHRzLnRlc3QifV0sIm91dGNvbWUiOiJHb29kIn0seyJudW1iZXIiOjYsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjUyOjEyWiIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCIsIm91dGNvbWUiOiJSb2xsZWRCYWNrIiwiZmFpbHVyZSI6InYzLWFwcGVudi1zZWNyZXQtcm9sbGJhY2svYjogaXRzIGNvbnRyb2xsZXIgcmVwb3J0cyBhIGZhaWx1cmUiLCJmYWlsZWRBdCI6IjIwMjYtMTItMzBUMDk6NTI6MTNaIiwicm9sbGVkQmFja1RvIjo1fV0sIm5hbWVzcGFjZVVJRCI6IjA4YmIzYjJmLTZhMTgtNGIzNi04YWIyLTRjNjljYmFjYzIzMyIsImRpZ2VzdCI6IjQ1MGYxYTIxNDNmYWVhNmVlZTgxZDhhMDJmN2JlMDc2OGJmY2IyNWM3N2ZiZGVjZjE0MjVjZTg1YTJmMzc1MTEiLCJtb3ZlZEluU3RhZ2VzIjp0cnVlLCJzZWVuQXBwcm92YWwiOiI1LzEiLCJkYXRhIjp7IjEiOnsiTUFJTCI6IlptbHljM1E9In0sIjIiOnsiTUFJTCI6ImMyVmpiMjVrIn0sIjMiOnsiTUFJTCI6IlluSnZhMlZ1In0sIjQiOnsiTUFJTCI6ImMyVmpiMjVrIn0sIjUiOnsiTUFJTCI6ImRHaHBjbVE9In0sIjYiOnsiTUFJTCI6IlluSmxZV3R6TFdJPSJ9fX0=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/history-source: Secret/v3-appenv-secret-rollback/mail
    creationTimestamp: "2026-12-30T09:52:07Z"
    labels:
      quintet.dev/history-of: appenv
    name: quintet-record-882cb198cb11f69eba59c5f45c610b6f
    namespace: v3-appenv-secret-rollback
    uid: bd9dbfe7-25b8-4a9a-bce2-a2bea78080d3
  type: quintet.dev/rollout-record.v1
run: v3-appenv-secret-rollback
story: appenv-secret
