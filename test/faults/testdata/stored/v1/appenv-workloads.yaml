act: roll out
done:
- 'restart Deployment/canary: second'
- 'restart Deployment/b: second'
- 'restart Deployment/a: second'
inFlight:
  Deployment/a: 'restart Deployment/a: second'
  Deployment/b: 'restart Deployment/b: second'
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
    creationTimestamp: "2026-12-25T12:25:33Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v1-appenv-workloads
      quintet.dev/wave: "1"
    name: a
    namespace: v1-appenv-workloads
    uid: 6d57b22a-b984-404d-9bc6-da8c0dbd9e7d
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-workloads
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-workloads
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
    variables:
    - envName: MAIL
      layer: System
      source: v1-appenv-workloads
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
    creationTimestamp: "2026-12-25T12:25:33Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v1-appenv-workloads
      quintet.dev/wave: "1"
    name: b
    namespace: v1-appenv-workloads
    uid: 9839f171-cfaf-452e-8890-5b06845b2bce
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-workloads
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-workloads
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
    variables:
    - envName: MAIL
      layer: System
      source: v1-appenv-workloads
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
    creationTimestamp: "2026-12-25T12:25:33Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v1-appenv-workloads
      quintet.dev/wave: "1"
    name: c
    namespace: v1-appenv-workloads
    uid: 41b30fb7-b55d-49ef-8a90-eb936e217c70
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-workloads
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-workloads
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
    variables:
    - envName: MAIL
      layer: System
      source: v1-appenv-workloads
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
    creationTimestamp: "2026-12-25T12:25:32Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v1-appenv-workloads
      quintet.dev/wave: "0"
    name: canary
    namespace: v1-appenv-workloads
    uid: 37e5ca34-f95d-4814-9f34-0589021658ba
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:33Z"
      message: Delivered to Deployment/canary. Only SystemEnvs apply, because this
        namespace lacks the label bytetrade.io/ns-owner=platform
      observedGeneration: 1
      reason: Delivered
      status: "True"
      type: Ready
    observedGeneration: 1
    variables:
    - envName: MAIL
      layer: System
      source: v1-appenv-workloads
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-25T12:25:36.331350916Z"
    creationTimestamp: "2026-12-25T12:25:30Z"
    generation: 2
    labels:
      faults.quintet.dev/run: v1-appenv-workloads
    name: a
    namespace: v1-appenv-workloads
    uid: cb29c960-916e-4f82-ae9d-fefeebc7cdaf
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
          appenv.quintet.dev/a: QB6UGGKL4GF6WM33ZU7RH22GLF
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
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-25T12:25:36.271066408Z"
    creationTimestamp: "2026-12-25T12:25:30Z"
    generation: 2
    labels:
      faults.quintet.dev/run: v1-appenv-workloads
    name: b
    namespace: v1-appenv-workloads
    uid: 9007223a-cae6-4637-a5ee-7eea39d233a0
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
          appenv.quintet.dev/b: VX46RYHLQUGTD3XHZUBGNNIOFK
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
    creationTimestamp: "2026-12-25T12:25:31Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v1-appenv-workloads
    name: c
    namespace: v1-appenv-workloads
    uid: 4b9c1b46-c14f-4ffc-8f01-620dbf270bad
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
      quintet.dev/burst-refilled-at: "2026-12-25T12:25:34.9616908Z"
    creationTimestamp: "2026-12-25T12:25:30Z"
    generation: 2
    labels:
      faults.quintet.dev/run: v1-appenv-workloads
    name: canary
    namespace: v1-appenv-workloads
    uid: 6627de3f-9610-464f-a505-f1666b7002bd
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
          appenv.quintet.dev/canary: 7SIOHHF6MHOSUXRTQU3UM4K2CA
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
    creationTimestamp: "2026-12-25T12:25:30Z"
    labels:
      faults.quintet.dev/run: v1-appenv-workloads
      kubernetes.io/metadata.name: v1-appenv-workloads
    name: v1-appenv-workloads
    uid: c966be68-a304-41ce-a542-4296c9c5a249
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
      quintet.dev/moved-at: "2026-12-25T12:25:36.15009621Z"
      quintet.dev/moved-for: SystemEnv/v1-appenv-workloads
      quintet.dev/restart-on: MAIL
      quintet.dev/restarts-owed: Deployment/a
      quintet.dev/revision: QB6UGGKL4GF6WM33ZU7RH22GLF
    creationTimestamp: "2026-12-25T12:25:33Z"
    labels:
      quintet.dev/appenv: "true"
    name: a-env
    namespace: v1-appenv-workloads
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: a
      uid: 6d57b22a-b984-404d-9bc6-da8c0dbd9e7d
    uid: 7f8fcdd4-b220-456a-8a5f-1f2acb2d835c
  type: Opaque
- apiVersion: v1
  data:
    MAIL: c2Vjb25k
  kind: Secret
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-25T12:25:36.14962669Z"
      quintet.dev/moved-for: SystemEnv/v1-appenv-workloads
      quintet.dev/restart-on: MAIL
      quintet.dev/restarts-owed: Deployment/b
      quintet.dev/revision: VX46RYHLQUGTD3XHZUBGNNIOFK
    creationTimestamp: "2026-12-25T12:25:33Z"
    labels:
      quintet.dev/appenv: "true"
    name: b-env
    namespace: v1-appenv-workloads
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: b
      uid: 9839f171-cfaf-452e-8890-5b06845b2bce
    uid: d882a8ae-5947-4bc0-93d0-e5f29fa1b701
  type: Opaque
- apiVersion: v1
  data:
    MAIL: Zmlyc3Q=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/restart-on: MAIL
    creationTimestamp: "2026-12-25T12:25:33Z"
    labels:
      quintet.dev/appenv: "true"
    name: c-env
    namespace: v1-appenv-workloads
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: c
      uid: 41b30fb7-b55d-49ef-8a90-eb936e217c70
    uid: 6788bb8a-9f3d-45ae-b76a-88cc4f270068
  type: Opaque
- apiVersion: v1
  data:
    MAIL: c2Vjb25k
  kind: Secret
  metadata:
    annotations:
      quintet.dev/restart-on: MAIL
      quintet.dev/revision: 7SIOHHF6MHOSUXRTQU3UM4K2CA
    creationTimestamp: "2026-12-25T12:25:33Z"
    labels:
      quintet.dev/appenv: "true"
    name: canary-env
    namespace: v1-appenv-workloads
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      controller: true
      kind: AppEnv
      name: canary
      uid: 37e5ca34-f95d-4814-9f34-0589021658ba
    uid: d126239d-7dd3-4862-aefb-6c01e997c2ba
  type: Opaque
- apiVersion: sys.bytetrade.io/v1alpha1
  envName: SMTP_HOST
  kind: SystemEnv
  metadata:
    annotations:
      quintet.dev/max-in-flight: "2"
    creationTimestamp: "2026-12-25T12:25:30Z"
    generation: 2
    labels:
      faults.quintet.dev/run: v1-appenv-workloads
    name: v1-appenv-workloads
    uid: 35b32531-8d2d-44a3-8380-4387c15ab06b
  status:
    apps: 4
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Rollout in progress
      observedGeneration: 2
      reason: RollingOut
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Rollout in progress
      observedGeneration: 2
      reason: RollingOut
      status: "True"
      type: Reconciling
    observedGeneration: 2
    rollout:
      failed: 0
      healthy: 1
      moved: 1
      total: 4
      waiting: 3
  value: second
run: v1-appenv-workloads
story: appenv-workloads
