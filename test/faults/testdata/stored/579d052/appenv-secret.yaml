act: roll out
done:
- 'restart Deployment/canary: second'
- 'restart Deployment/a: second'
inFlight:
  Deployment/a: 'restart Deployment/a: second'
objects:
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: a
  appOwner: platform
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/a
      quintet.dev/env-from: Secret/mail
    creationTimestamp: "2026-12-30T09:19:42Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret
      quintet.dev/wave: "1"
    name: a
    namespace: 579d052-appenv-secret
    uid: f04079b0-a516-4674-813a-73aff4f050ba
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:19:43Z"
      message: Keeping the present values until the rollout of Secret/579d052-appenv-secret/mail
        gets here
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-30T09:19:43Z"
      message: Keeping the present values until the rollout of Secret/579d052-appenv-secret/mail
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
    creationTimestamp: "2026-12-30T09:19:42Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret
      quintet.dev/wave: "1"
    name: b
    namespace: 579d052-appenv-secret
    uid: 687dcff0-8279-45b7-b825-28fbf9dc774a
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:19:43Z"
      message: Keeping the present values until the rollout of Secret/579d052-appenv-secret/mail
        gets here
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-30T09:19:43Z"
      message: Keeping the present values until the rollout of Secret/579d052-appenv-secret/mail
        gets here
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: c
  appOwner: platform
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/c
      quintet.dev/env-from: Secret/mail
    creationTimestamp: "2026-12-30T09:19:42Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret
      quintet.dev/wave: "1"
    name: c
    namespace: 579d052-appenv-secret
    uid: fdd0abe8-a573-4f22-896a-042c995906f4
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:19:43Z"
      message: Keeping the present values until the rollout of Secret/579d052-appenv-secret/mail
        gets here
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-30T09:19:43Z"
      message: Keeping the present values until the rollout of Secret/579d052-appenv-secret/mail
        gets here
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: canary
  appOwner: platform
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/deliver-to: Deployment/canary
      quintet.dev/env-from: Secret/mail
    creationTimestamp: "2026-12-30T09:19:42Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret
      quintet.dev/wave: "0"
    name: canary
    namespace: 579d052-appenv-secret
    uid: da4a360d-e263-45f5-b9c3-8bfa53c4777d
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:19:43Z"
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
          "namespace": "579d052-appenv-secret",
          "name": "mail",
          "uid": "a84bc8f2-fe4f-441c-babf-10f536df5a52"
        },
        "revisions": [
          {
            "number": 1,
            "time": "2026-12-30T09:19:41Z",
            "manager": "user",
            "outcome": "Good"
          },
          {
            "number": 2,
            "time": "2026-12-30T09:19:43Z",
            "manager": "faults.test",
            "outcome": "Pending"
          }
        ]
      }
    status.v1.json: |-
      {
        "observedVersion": "305",
        "conditions": [
          {
            "type": "Ready",
            "status": "Unknown",
            "lastTransitionTime": "2026-12-30T09:19:43Z",
            "reason": "RollingOut",
            "message": "Rollout in progress; revision 2"
          },
          {
            "type": "Healthy",
            "status": "Unknown",
            "lastTransitionTime": "2026-12-30T09:19:43Z",
            "reason": "Progressing",
            "message": "No target is failing, and some have yet to become healthy"
          },
          {
            "type": "Reconciling",
            "status": "True",
            "lastTransitionTime": "2026-12-30T09:19:43Z",
            "reason": "RollingOut",
            "message": "Rollout in progress; revision 2"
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
    creationTimestamp: "2026-12-30T09:19:41Z"
    labels:
      quintet.dev/history-of: appenv
    name: quintet-history-a84bc8f2-fe4f-441c-babf-10f536df5a52
    namespace: 579d052-appenv-secret
    ownerReferences:
    - apiVersion: v1
      kind: Secret
      name: mail
      uid: a84bc8f2-fe4f-441c-babf-10f536df5a52
    uid: 5d1cd6a3-4bcb-498b-9024-3566a4058598
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:19:44.257068494Z"
    creationTimestamp: "2026-12-30T09:19:40Z"
    generation: 2
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret
    name: a
    namespace: 579d052-appenv-secret
    uid: 7ec238e5-9ea9-4f2a-bfe0-e104c0daf2ff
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
          appenv.quintet.dev/a: LVRG7QTTHOXY4FOJSEJHXYEAIP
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
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2026-12-30T09:19:40Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret
    name: b
    namespace: 579d052-appenv-secret
    uid: 53585b37-002d-46db-bae2-7d6ba326d1c7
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
    availableReplicas: 1
    conditions:
    - lastTransitionTime: null
      lastUpdateTime: null
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2026-12-30T09:19:40Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret
    name: c
    namespace: 579d052-appenv-secret
    uid: c3e75f2c-de3b-49c9-a7b9-c4287a03d503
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
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:19:43.36788127Z"
    creationTimestamp: "2026-12-30T09:19:39Z"
    generation: 2
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret
    name: canary
    namespace: 579d052-appenv-secret
    uid: 343e1396-d760-45f8-9105-c0d97bfbf693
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
          appenv.quintet.dev/canary: SYZIF5FZCRBVN255ZUQDPORZYP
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
    observedGeneration: 2
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T09:19:39Z"
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret
      kubernetes.io/metadata.name: 579d052-appenv-secret
    name: 579d052-appenv-secret
    uid: e5f424f9-b51a-4496-9f21-c8552486c20e
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  data:
    MAIL: c2Vjb25k
  kind: Secret
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-30T09:19:44.204004732Z"
      quintet.dev/moved-for: Secret/579d052-appenv-secret/mail
      quintet.dev/restart-on: MAIL
      quintet.dev/restarts-owed: Deployment/a
      quintet.dev/revision: LVRG7QTTHOXY4FOJSEJHXYEAIP
      quintet.dev/taken-from: '{"Secret/579d052-appenv-secret/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:19:42Z"
    labels:
      quintet.dev/appenv: "true"
    name: a-env
    namespace: 579d052-appenv-secret
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: a
      uid: f04079b0-a516-4674-813a-73aff4f050ba
    uid: 77a324d5-23f5-4b36-8936-e7883bd0fd3a
  type: Opaque
- apiVersion: v1
  data:
    MAIL: c2Vjb25k
  kind: Secret
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-30T09:19:44.217591559Z"
      quintet.dev/moved-for: Secret/579d052-appenv-secret/mail
      quintet.dev/restart-on: MAIL
      quintet.dev/restarts-owed: Deployment/b
      quintet.dev/revision: PDXUT5QICIQFK4I3LEL5LFUZD4
      quintet.dev/taken-from: '{"Secret/579d052-appenv-secret/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:19:42Z"
    labels:
      quintet.dev/appenv: "true"
    name: b-env
    namespace: 579d052-appenv-secret
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: b
      uid: 687dcff0-8279-45b7-b825-28fbf9dc774a
    uid: a7c5beee-caaf-46fa-96a9-ff7f694a64ee
  type: Opaque
- apiVersion: v1
  data:
    MAIL: Zmlyc3Q=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/restart-on: MAIL
      quintet.dev/taken-from: '{"Secret/579d052-appenv-secret/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:19:42Z"
    labels:
      quintet.dev/appenv: "true"
    name: c-env
    namespace: 579d052-appenv-secret
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: c
      uid: fdd0abe8-a573-4f22-896a-042c995906f4
    uid: 50e57179-bf3c-4707-8ed7-13935689857b
  type: Opaque
- apiVersion: v1
  data:
    MAIL: c2Vjb25k
  kind: Secret
  metadata:
    annotations:
      quintet.dev/restart-on: MAIL
      quintet.dev/revision: SYZIF5FZCRBVN255ZUQDPORZYP
      quintet.dev/taken-from: '{"Secret/579d052-appenv-secret/mail":["MAIL"]}'
    creationTimestamp: "2026-12-30T09:19:42Z"
    labels:
      quintet.dev/appenv: "true"
    name: canary-env
    namespace: 579d052-appenv-secret
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: canary
      uid: da4a360d-e263-45f5-b9c3-8bfa53c4777d
    uid: b597243d-8489-4ea1-b7ca-48e39b4b8d3c
  type: Opaque
- apiVersion: v1
  data:
    MAIL: c2Vjb25k
  kind: Secret
  metadata:
    annotations:
      quintet.dev/max-in-flight: "2"
    creationTimestamp: "2026-12-30T09:19:39Z"
    labels:
      faults.quintet.dev/run: 579d052-appenv-secret
      quintet.dev/source: "true"
    name: mail
    namespace: 579d052-appenv-secret
    uid: a84bc8f2-fe4f-441c-babf-10f536df5a52
  type: Opaque
- apiVersion: v1
  data:
    1.MAIL: Zmlyc3Q=
    2.MAIL: c2Vjb25k
    record: eyJzb3VyY2UiOnsia2luZCI6IlNlY3JldCIsIm5hbWVzcGFjZSI6IjU3OWQwNTItYXBwZW52LXNlY3JldCIsIm5hbWUiOiJtYWlsIiwidWlkIjoiYTg0YmM4ZjItZmU0Zi00NDFjLWJhYmYtMTBmNTM2ZGY1YTUyIn0sInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxOTo0MVoiLCJtYW5hZ2VyIjoidXNlciIsIm91dGNvbWUiOiJHb29kIn0seyJudW1iZXIiOjIsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjE5OjQzWiIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCIsIm91dGNvbWUiOiJQZW5kaW5nIn1dLCJkaWdlc3QiOiI3YTA3NGIyMTFiOTI1NDkzOTMyMmRmZjFmOTQxMjJiZWU5NDY0MzczODFkMWFmOTBjMTRmOTUyNGIzNWZhYTQyIiwic3RhZ2VkIjp0cnVlfQ==
  kind: Secret
  metadata:
    annotations:
      quintet.dev/history-source: Secret/579d052-appenv-secret/mail
    creationTimestamp: "2026-12-30T09:19:41Z"
    labels:
      quintet.dev/history-of: appenv
    name: quintet-record-9c058eb6df3a28e06517263a52ca8216
    namespace: 579d052-appenv-secret
    uid: 5f071658-35b9-446b-bb9c-51419bcda8c9
  type: quintet.dev/rollout-record.v1
run: 579d052-appenv-secret
story: appenv-secret
