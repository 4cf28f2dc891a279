act: roll out
done:
- 'release HelmRelease/canary: second'
- restart Deployment/cozystack-api
- 'release HelmRelease/b: second'
- 'release HelmRelease/a: second'
inFlight:
  Deployment/cozystack-api: restart Deployment/cozystack-api
  HelmRelease/a: 'release HelmRelease/a: second'
  HelmRelease/b: 'release HelmRelease/b: second'
objects:
- apiVersion: cozystack.io/v1alpha1
  kind: CozystackResourceDefinition
  metadata:
    annotations:
      quintet.dev/max-in-flight: "2"
    creationTimestamp: "2026-12-25T12:25:31Z"
    generation: 2
    labels:
      faults.quintet.dev/run: v1-cozystack-config-rollout
    name: v1-cozystack-config-rollout
    uid: 4ab2c4de-7d4a-404d-8fc7-0b0d791132a1
  spec:
    application:
      kind: Cache
      openAPISchema: ""
      plural: caches
      singular: cache
    release:
      chart:
        name: second
        sourceRef:
          kind: HelmRepository
          name: store
          namespace: v1-cozystack-config-rollout
      labels:
        tier: cache
      prefix: ""
  status:
    chart: second from HelmRepository/v1-cozystack-config-rollout/store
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
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/startup-digest: 4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945
    creationTimestamp: "2026-12-25T12:25:33Z"
    generation: 3
    labels:
      faults.quintet.dev/run: v1-cozystack-config-rollout
    name: cozystack-api
    namespace: v1-cozystack-config-rollout
    uid: f68479b5-d625-4cf3-acb7-315f0ccb4e09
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
          cozystack.io/config-hash: e3b7d98a0f3d4eb320f0e40533b0eddf50abc14ff2ecb599efd0fbe5dfdfe1d0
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
    observedGeneration: 2
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-25T12:25:35.478573541Z"
    creationTimestamp: "2026-12-25T12:25:30Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 2
    labels:
      apps.cozystack.io/application.group: apps.cozystack.io
      apps.cozystack.io/application.kind: Cache
      faults.quintet.dev/run: v1-cozystack-config-rollout
      quintet.dev/wave: "1"
    name: a
    namespace: v1-cozystack-config-rollout
    uid: f77cc2c7-3df7-4d8b-ab7d-386769b96c2d
  spec:
    chart:
      spec:
        chart: second
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: store
          namespace: v1-cozystack-config-rollout
        version: 1.0.0
    interval: 10m
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:32Z"
      message: 1.0.0
      observedGeneration: 1
      reason: UpgradeSucceeded
      status: "True"
      type: Ready
    history:
    - chartName: chart
      chartVersion: 1.0.0
      configDigest: none
      digest: none
      firstDeployed: "2026-12-25T12:25:32Z"
      lastDeployed: "2026-12-25T12:25:32Z"
      name: release
      namespace: v1-cozystack-config-rollout
      status: deployed
      version: 1
    lastAttemptedGeneration: 1
    lastHandledReconcileAt: ""
    lastHandledResetAt: ""
    observedGeneration: 1
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-25T12:25:35.478573541Z"
    creationTimestamp: "2026-12-25T12:25:31Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 2
    labels:
      apps.cozystack.io/application.group: apps.cozystack.io
      apps.cozystack.io/application.kind: Cache
      faults.quintet.dev/run: v1-cozystack-config-rollout
      quintet.dev/wave: "1"
    name: b
    namespace: v1-cozystack-config-rollout
    uid: 10b6116e-3e1a-461f-afdd-bd3b1e663f33
  spec:
    chart:
      spec:
        chart: second
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: store
          namespace: v1-cozystack-config-rollout
        version: 1.0.0
    interval: 10m
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:33Z"
      message: 1.0.0
      observedGeneration: 1
      reason: UpgradeSucceeded
      status: "True"
      type: Ready
    history:
    - chartName: chart
      chartVersion: 1.0.0
      configDigest: none
      digest: none
      firstDeployed: "2026-12-25T12:25:33Z"
      lastDeployed: "2026-12-25T12:25:33Z"
      name: release
      namespace: v1-cozystack-config-rollout
      status: deployed
      version: 1
    lastAttemptedGeneration: 1
    lastHandledReconcileAt: ""
    lastHandledResetAt: ""
    observedGeneration: 1
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    creationTimestamp: "2026-12-25T12:25:31Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 1
    labels:
      apps.cozystack.io/application.group: apps.cozystack.io
      apps.cozystack.io/application.kind: Cache
      faults.quintet.dev/run: v1-cozystack-config-rollout
      quintet.dev/wave: "1"
    name: c
    namespace: v1-cozystack-config-rollout
    uid: 6ab998d6-4fc9-40e1-b1d3-d123846e0e96
  spec:
    chart:
      spec:
        chart: first
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: store
          namespace: v1-cozystack-config-rollout
        version: 1.0.0
    interval: 10m
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:33Z"
      message: 1.0.0
      observedGeneration: 1
      reason: UpgradeSucceeded
      status: "True"
      type: Ready
    history:
    - chartName: chart
      chartVersion: 1.0.0
      configDigest: none
      digest: none
      firstDeployed: "2026-12-25T12:25:33Z"
      lastDeployed: "2026-12-25T12:25:33Z"
      name: release
      namespace: v1-cozystack-config-rollout
      status: deployed
      version: 1
    lastAttemptedGeneration: 1
    lastHandledReconcileAt: ""
    lastHandledResetAt: ""
    observedGeneration: 1
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    creationTimestamp: "2026-12-25T12:25:30Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 2
    labels:
      apps.cozystack.io/application.group: apps.cozystack.io
      apps.cozystack.io/application.kind: Cache
      faults.quintet.dev/run: v1-cozystack-config-rollout
      quintet.dev/wave: "0"
    name: canary
    namespace: v1-cozystack-config-rollout
    uid: 78a3b82b-1102-49d9-b25d-1039f308065b
  spec:
    chart:
      spec:
        chart: second
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: store
          namespace: v1-cozystack-config-rollout
        version: 1.0.0
    interval: 10m
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:35Z"
      message: 1.0.0
      observedGeneration: 2
      reason: UpgradeSucceeded
      status: "True"
      type: Ready
    history:
    - chartName: chart
      chartVersion: 1.0.0
      configDigest: none
      digest: none
      firstDeployed: "2026-12-25T12:25:35Z"
      lastDeployed: "2026-12-25T12:25:35Z"
      name: release
      namespace: v1-cozystack-config-rollout
      status: deployed
      version: 1
    lastAttemptedGeneration: 2
    lastHandledReconcileAt: ""
    lastHandledResetAt: ""
    observedGeneration: 2
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T12:25:30Z"
    labels:
      faults.quintet.dev/run: v1-cozystack-config-rollout
      kubernetes.io/metadata.name: v1-cozystack-config-rollout
    name: v1-cozystack-config-rollout
    uid: 31b684ea-1c3f-4cbb-b4cc-db640e3c9e0d
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
run: v1-cozystack-config-rollout
story: cozystack-config-rollout
