act: upgrade, and add a release that fails
done:
- 'release HelmRelease/db: 2.0.0'
- 'create Job/db-migrate-X: install'
- 'release HelmRelease/X-cache: 2.0.0'
- 'release HelmRelease/web: 2.0.0'
- 'release HelmRelease/search: 1.0.0 broken'
inFlight:
  HelmRelease/search: 'release HelmRelease/search: 1.0.0 broken'
objects:
- apiVersion: orkestra.azure.microsoft.com/v1alpha1
  kind: ApplicationGroup
  metadata:
    creationTimestamp: "2026-12-25T12:25:30Z"
    finalizers:
    - orkestra.azure.microsoft.com/finalizer
    generation: 2
    labels:
      faults.quintet.dev/run: v1-appgroup-rollback
    name: v1-appgroup-rollback
    uid: 2c5dbf85-5e77-4630-bd1e-3776f0e2f714
  spec:
    applications:
    - name: db
      spec:
        chart:
          name: db
          url: http://charts.invalid
          version: 2.0.0
        release:
          interval: 5m
          targetNamespace: v1-appgroup-rollback
        workflow:
        - name: deploy
        - dependencies:
          - deploy
          image:
            image: migrate
            name: migrate
          name: migrate
          params:
            data: {}
          type: custom
    - dependencies:
      - db
      name: web
      spec:
        chart:
          name: web
          url: http://charts.invalid
          version: 2.0.0
        release:
          interval: 5m
          targetNamespace: v1-appgroup-rollback
        subcharts:
        - name: cache
    - dependencies:
      - web
      name: search
      spec:
        chart:
          name: search
          url: http://charts.invalid
          version: 1.0.0
        release:
          interval: 5m
          targetNamespace: v1-appgroup-rollback
          values:
            state: broken
  status:
    applications:
    - conditions:
      - lastTransitionTime: "2026-12-25T12:25:38Z"
        message: 2.0.0
        observedGeneration: 2
        reason: UpgradeSucceeded
        status: "True"
        type: Ready
      name: db
      pinnedVersion: 2.0.0
      release: v1-appgroup-rollback/db
      step: Ready
      version: 2.0.0
    - conditions:
      - lastTransitionTime: "2026-12-25T12:25:34Z"
        message: 1.0.0+dac4de82143d5ff4
        observedGeneration: 1
        reason: UpgradeSucceeded
        status: "True"
        type: Ready
      name: web
      pinnedVersion: 2.0.0
      release: v1-appgroup-rollback/web
      staged: true
      step: Progressing
      subcharts:
        cache:
          conditions:
          - lastTransitionTime: "2026-12-25T12:25:40Z"
            message: 2.0.0+d10217ae4a510b69
            observedGeneration: 2
            reason: UpgradeSucceeded
            status: "True"
            type: Ready
          pinnedVersion: 2.0.0
          release: v1-appgroup-rollback/4b5e57f6eb-cache
          staged: true
          step: Ready
          version: 2.0.0
      version: 2.0.0
    - name: search
      pinnedVersion: 1.0.0
      release: v1-appgroup-rollback/search
      step: Pending
      version: 1.0.0
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:36Z"
      message: Rolling out web.
      observedGeneration: 2
      reason: Progressing
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-25T12:25:36Z"
      message: Rolling out web.
      observedGeneration: 2
      reason: Progressing
      status: "True"
      type: Reconciling
    - lastTransitionTime: "2026-12-25T12:25:37Z"
      message: ""
      observedGeneration: 2
      reason: Progressing
      status: Unknown
      type: ForwardWorkflowSucceeded
    lastSucceededGeneration: 1
    observedGeneration: 2
    progress: 2/4
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      orkestra.azure.microsoft.com/parent-chart: web
      quintet.dev/appgroup: v1-appgroup-rollback
      quintet.dev/application: web
      quintet.dev/split-from: web
      quintet.dev/subchart: cache
      reconcile.fluxcd.io/requestedAt: 69cd23f9-2-2
    creationTimestamp: "2026-12-25T12:25:33Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 2
    labels:
      orkestra.azure.microsoft.com/chart: 4b5e57f6eb-cache
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-rollback
    name: 4b5e57f6eb-cache
    namespace: v1-appgroup-rollback
    uid: 6dda9fa7-45a0-4696-adc7-2bfaec0dc909
  spec:
    chart:
      spec:
        chart: web
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: v1-appgroup-rollback-ce189261c53f-staged
          namespace: v1-appgroup-rollback
        version: 2.0.0+d10217ae4a510b69
    install:
      disableTakeOwnership: true
      strategy:
        name: RemediateOnFailure
    interval: 5m0s
    releaseName: 4b5e57f6eb-cache
    rollback: {}
    targetNamespace: v1-appgroup-rollback
    timeout: 5m0s
    uninstall:
      deletionPropagation: foreground
    upgrade:
      chartNameChangeStrategy: InPlaceUpdate
      disableTakeOwnership: true
      strategy:
        name: RemediateOnFailure
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:40Z"
      message: 2.0.0+d10217ae4a510b69
      observedGeneration: 2
      reason: UpgradeSucceeded
      status: "True"
      type: Ready
    history:
    - chartName: chart
      chartVersion: 2.0.0+d10217ae4a510b69
      configDigest: none
      digest: none
      firstDeployed: "2026-12-25T12:25:40Z"
      lastDeployed: "2026-12-25T12:25:40Z"
      name: release
      namespace: v1-appgroup-rollback
      status: deployed
      version: 1
    lastAttemptedGeneration: 2
    lastHandledReconcileAt: 69cd23f9-2-2
    lastHandledResetAt: ""
    observedGeneration: 2
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      quintet.dev/appgroup: v1-appgroup-rollback
      quintet.dev/application: db
      reconcile.fluxcd.io/requestedAt: 69cd23f9-2-2
    creationTimestamp: "2026-12-25T12:25:32Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 2
    labels:
      orkestra.azure.microsoft.com/chart: db
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-rollback
    name: db
    namespace: v1-appgroup-rollback
    uid: ebe636ef-c780-4cb1-94c3-8753181a11fd
  spec:
    chart:
      spec:
        chart: db
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: v1-appgroup-rollback-eb3baf3acbf7
          namespace: v1-appgroup-rollback
        version: 2.0.0
    install:
      disableTakeOwnership: true
      strategy:
        name: RemediateOnFailure
    interval: 5m0s
    releaseName: db
    rollback: {}
    targetNamespace: v1-appgroup-rollback
    timeout: 5m0s
    uninstall:
      deletionPropagation: foreground
    upgrade:
      chartNameChangeStrategy: InPlaceUpdate
      disableTakeOwnership: true
      strategy:
        name: RemediateOnFailure
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:38Z"
      message: 2.0.0
      observedGeneration: 2
      reason: UpgradeSucceeded
      status: "True"
      type: Ready
    history:
    - chartName: chart
      chartVersion: 2.0.0
      configDigest: none
      digest: none
      firstDeployed: "2026-12-25T12:25:38Z"
      lastDeployed: "2026-12-25T12:25:38Z"
      name: release
      namespace: v1-appgroup-rollback
      status: deployed
      version: 1
    lastAttemptedGeneration: 2
    lastHandledReconcileAt: 69cd23f9-2-2
    lastHandledResetAt: ""
    observedGeneration: 2
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      quintet.dev/appgroup: v1-appgroup-rollback
      quintet.dev/application: search
      reconcile.fluxcd.io/requestedAt: 69cd23f9-2-2
    creationTimestamp: "2026-12-25T12:25:42Z"
    generation: 1
    labels:
      orkestra.azure.microsoft.com/chart: search
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-rollback
    name: search
    namespace: v1-appgroup-rollback
    uid: eaa0b9e1-17d4-480e-9bce-46404c35075a
  spec:
    chart:
      spec:
        chart: search
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: v1-appgroup-rollback-eb3baf3acbf7
          namespace: v1-appgroup-rollback
        version: 1.0.0
    install:
      disableTakeOwnership: true
      strategy:
        name: RemediateOnFailure
    interval: 5m0s
    releaseName: search
    rollback: {}
    targetNamespace: v1-appgroup-rollback
    timeout: 5m0s
    uninstall:
      deletionPropagation: foreground
    upgrade:
      chartNameChangeStrategy: InPlaceUpdate
      disableTakeOwnership: true
      strategy:
        name: RemediateOnFailure
    values:
      state: broken
  status:
    observedGeneration: -1
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      quintet.dev/appgroup: v1-appgroup-rollback
      quintet.dev/application: web
      quintet.dev/split-from: web
      reconcile.fluxcd.io/requestedAt: 69cd23f9-2-2
    creationTimestamp: "2026-12-25T12:25:34Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 2
    labels:
      orkestra.azure.microsoft.com/chart: web
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-rollback
    name: web
    namespace: v1-appgroup-rollback
    uid: 11eb435d-bced-4d42-8f3a-8cad4c94965e
  spec:
    chart:
      spec:
        chart: web
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: v1-appgroup-rollback-ce189261c53f-staged
          namespace: v1-appgroup-rollback
        version: 2.0.0+703d951e619fa638
    install:
      disableTakeOwnership: true
      strategy:
        name: RemediateOnFailure
    interval: 5m0s
    releaseName: web
    rollback: {}
    targetNamespace: v1-appgroup-rollback
    timeout: 5m0s
    uninstall:
      deletionPropagation: foreground
    upgrade:
      chartNameChangeStrategy: InPlaceUpdate
      disableTakeOwnership: true
      strategy:
        name: RemediateOnFailure
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:41Z"
      message: 2.0.0+703d951e619fa638
      observedGeneration: 2
      reason: UpgradeSucceeded
      status: "True"
      type: Ready
    history:
    - chartName: chart
      chartVersion: 2.0.0+703d951e619fa638
      configDigest: none
      digest: none
      firstDeployed: "2026-12-25T12:25:41Z"
      lastDeployed: "2026-12-25T12:25:41Z"
      name: release
      namespace: v1-appgroup-rollback
      status: deployed
      version: 1
    lastAttemptedGeneration: 2
    lastHandledReconcileAt: 69cd23f9-2-2
    lastHandledResetAt: ""
    observedGeneration: 2
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  metadata:
    annotations:
      quintet.dev/appgroup: v1-appgroup-rollback
      reconcile.fluxcd.io/requestedAt: 69cd23f9-2-2
    creationTimestamp: "2026-12-25T12:25:33Z"
    generation: 1
    labels:
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-rollback
    name: v1-appgroup-rollback-ce189261c53f-staged
    namespace: v1-appgroup-rollback
    uid: 776975c2-8ce0-4a51-bf68-0aadefee3c09
  spec:
    interval: 1h0m0s
    provider: generic
    secretRef:
      name: v1-appgroup-rollback-ce189261c53f-staged
    url: http://staging.invalid/ce189261c53fdfaad247
  status:
    observedGeneration: -1
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  metadata:
    annotations:
      quintet.dev/appgroup: v1-appgroup-rollback
      reconcile.fluxcd.io/requestedAt: 69cd23f9-2-2
    creationTimestamp: "2026-12-25T12:25:32Z"
    generation: 1
    labels:
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-rollback
    name: v1-appgroup-rollback-eb3baf3acbf7
    namespace: v1-appgroup-rollback
    uid: 03bdcd75-352a-4528-9450-c3427c1aeb8f
  spec:
    interval: 1h0m0s
    provider: generic
    url: http://charts.invalid
  status:
    observedGeneration: -1
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      quintet.dev/appgroup: v1-appgroup-rollback
      quintet.dev/application: db
    creationTimestamp: "2026-12-25T12:25:38Z"
    generation: 1
    labels:
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-rollback
      quintet.dev/run: 69cd23f9-2-2
    name: db-migrate-58d817f7c6f7
    namespace: v1-appgroup-rollback
    uid: 7c850516-9aab-4cee-a149-4c16330e1eba
  spec:
    activeDeadlineSeconds: 300
    backoffLimit: 0
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 7c850516-9aab-4cee-a149-4c16330e1eba
    suspend: false
    template:
      metadata:
        labels:
          batch.kubernetes.io/controller-uid: 7c850516-9aab-4cee-a149-4c16330e1eba
          batch.kubernetes.io/job-name: db-migrate-58d817f7c6f7
          controller-uid: 7c850516-9aab-4cee-a149-4c16330e1eba
          job-name: db-migrate-58d817f7c6f7
          orkestra.azure.microsoft.com/heritage: orkestra
          orkestra.azure.microsoft.com/owner: v1-appgroup-rollback
      spec:
        containers:
        - args:
          - --spec
          - YXBpVmVyc2lvbjogaGVsbS50b29sa2l0LmZsdXhjZC5pby92MgpraW5kOiBIZWxtUmVsZWFzZQptZXRhZGF0YToKICBhbm5vdGF0aW9uczoKICAgIHF1aW50ZXQuZGV2L2FwcGdyb3VwOiB2MS1hcHBncm91cC1yb2xsYmFjawogICAgcXVpbnRldC5kZXYvYXBwbGljYXRpb246IGRiCiAgbGFiZWxzOgogICAgb3JrZXN0cmEuYXp1cmUubWljcm9zb2Z0LmNvbS9jaGFydDogZGIKICAgIG9ya2VzdHJhLmF6dXJlLm1pY3Jvc29mdC5jb20vaGVyaXRhZ2U6IG9ya2VzdHJhCiAgICBvcmtlc3RyYS5henVyZS5taWNyb3NvZnQuY29tL293bmVyOiB2MS1hcHBncm91cC1yb2xsYmFjawogIG5hbWU6IGRiCiAgbmFtZXNwYWNlOiB2MS1hcHBncm91cC1yb2xsYmFjawpzcGVjOgogIGNoYXJ0OgogICAgc3BlYzoKICAgICAgY2hhcnQ6IGRiCiAgICAgIHJlY29uY2lsZVN0cmF0ZWd5OiBDaGFydFZlcnNpb24KICAgICAgc291cmNlUmVmOgogICAgICAgIGtpbmQ6IEhlbG1SZXBvc2l0b3J5CiAgICAgICAgbmFtZTogdjEtYXBwZ3JvdXAtcm9sbGJhY2stZWIzYmFmM2FjYmY3CiAgICAgICAgbmFtZXNwYWNlOiB2MS1hcHBncm91cC1yb2xsYmFjawogICAgICB2ZXJzaW9uOiAyLjAuMAogIGluc3RhbGw6CiAgICBkaXNhYmxlVGFrZU93bmVyc2hpcDogdHJ1ZQogICAgc3RyYXRlZ3k6CiAgICAgIG5hbWU6IFJlbWVkaWF0ZU9uRmFpbHVyZQogIGludGVydmFsOiA1bTBzCiAgcmVsZWFzZU5hbWU6IGRiCiAgcm9sbGJhY2s6IHt9CiAgdGFyZ2V0TmFtZXNwYWNlOiB2MS1hcHBncm91cC1yb2xsYmFjawogIHRpbWVvdXQ6IDVtMHMKICB1bmluc3RhbGw6CiAgICBkZWxldGlvblByb3BhZ2F0aW9uOiBmb3JlZ3JvdW5kCiAgdXBncmFkZToKICAgIGNoYXJ0TmFtZUNoYW5nZVN0cmF0ZWd5OiBJblBsYWNlVXBkYXRlCiAgICBkaXNhYmxlVGFrZU93bmVyc2hpcDogdHJ1ZQogICAgc3RyYXRlZ3k6CiAgICAgIG5hbWU6IFJlbWVkaWF0ZU9uRmFpbHVyZQpzdGF0dXM6IHt9Cg==
          - --action
          - install
          - --data
          - e30=
          - --timeout
          - 5m
          - --interval
          - 1s
          image: migrate
          imagePullPolicy: Always
          name: migrate
          resources: {}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        serviceAccount: appgroup-executor
        serviceAccountName: appgroup-executor
        terminationGracePeriodSeconds: 30
  status:
    completionTime: "2026-12-25T12:25:38Z"
    conditions:
    - lastProbeTime: null
      lastTransitionTime: null
      status: "True"
      type: SuccessCriteriaMet
    - lastProbeTime: null
      lastTransitionTime: null
      status: "True"
      type: Complete
    startTime: "2026-12-25T12:25:38Z"
    succeeded: 1
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T12:25:30Z"
    labels:
      faults.quintet.dev/run: v1-appgroup-rollback
      kubernetes.io/metadata.name: v1-appgroup-rollback
    name: v1-appgroup-rollback
    uid: 3479033b-a1ec-4915-8703-9c86df8191ec
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  data:
    password: M2UxOWQ5NjdkMTBhMjc1NDA3YTg0MGIzMGIyNzJjN2VkNjJlMDkzZjZlMjNlOWE4Y2UyMGI2NTA2ZWQyOWNjYQ==
    username: Zmx1eA==
  kind: Secret
  metadata:
    annotations:
      quintet.dev/appgroup: v1-appgroup-rollback
    creationTimestamp: "2026-12-25T12:25:33Z"
    labels:
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-rollback
    name: v1-appgroup-rollback-ce189261c53f-staged
    namespace: v1-appgroup-rollback
    uid: 50952c90-4c0e-4be3-8522-82015c77c440
  type: Opaque
- apiVersion: v1
  data:
    record.json.zst: KLUv/WREE10ZAEJreSQgTVUARMSJ5l6yyEYSvtKyOExBVjQLXjAQMRim9HEDACGAowHX1QzJdoXOFA8PbMxouTfqvLIX19OMOyyN0iScxjgCrbmWcEljWJIjaQeTIMndW04RckMpKwWABzLpyYrj2WHD7veqBcudii0BxMjXyon2tWeP5NSIlBbcvS1L9Mwdyini7MmRHA6USOBzmMqMOqGzS9EUCFpgQmkJQUPlMWztPcgheBByFCd5CWRaaw3OGf2yI2Z97t6Xr30VeXHWmvQqtyVIMAw5jem2ODCBNM3oql532BFf6zAP0hZWmpuWIA0GKP7AgQf32hfiM8UAAGWEaILkNPiDu72vIZ5JzXpwp0jt3Z/Knv1pRkuP3/E0AzVLL4+iuPgypLgyPbsuy9127Yip6ezUvLZ6d2/auGeK6cmGsmnDs/flGk0Uu96YkTa8O2NGKKJOxtl1arl75EXtK6eE21Hle8vdyjldOs+u63CKvJCTgB0YcPRe6e6xVrfcG/rVatqzIwKIQHJbe2G538rSo5QTqNjS2R94d/aIx0+Msx60mjWilI+2uHs/prYplrce3G1b7tiWu+RIrazqWeIu53S5tuzo7EproKQRiGmaxNENPgeSYJSjaXo5FgLogctL7g6n6qy5X6bqhG4FdyBAQkCGBokHos4wJHFRAXKPMHEwQIdAWA3W32ApHAtItgZ0RwG/z4AhYrBucCyvxibJGbWRsPt2Klg4E6H9h6LbLFYXKOYtCorHC9JDAKKoqH1dWoVBFhyiGBcpwFLfIAYGBjIBQZ/6QklAwFJ1p4S4HFEdOBT3tWY/tRELjqgJMXTHVN3R5NY2aFtcyiCBLzk69UKurytxFUMt1ekd0ZCWBWZ5YVc9Opjg5rO0DIc7pTsCF0BOCMSSQY8uyBD6EsO1AAIpF6OpdWcI/J0hbQGKFhBrSOGXB6gDgLKBJwOM6SagIkNTVfgsEe1Q6QEMmafN8PuBA/tj6EXREpgcXVeMfdhgYuEib9V8YNKEsY7o0r6EY6ya6MlwuAELa+ZFFs9ddqSkELwYOLaTmS9gp4JNC3nqcGcyTNm3iauMMLeh8M+Y7PYb
  kind: Secret
  metadata:
    annotations:
      quintet.dev/appgroup: v1-appgroup-rollback
    creationTimestamp: "2026-12-25T12:25:32Z"
    labels:
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-rollback
    name: appgroup-v1-appgroup-rollback-ce189261c53f
    namespace: v1-appgroup-rollback
    uid: e72ee849-c785-4db5-8303-e34934cbfe90
  type: quintet.dev/appgroup-record
- apiVersion: v1
  data:
    chunk: H4sIAAAAAAAA/+yWS4/aMBDHOfMpRlZvpWFCXt1IPe1pD+1hD70iQya7Ucmj2Luocv3dqzx4GSgq5dGu/L/YGjO2sef3dxY0Gd4/87l0fvB81ruIEBFD329aRDRbxMhd9+u460YY9AAvs51tvQjJ5z3867XMP/efiFfZV5qLrCxieB31C55TDAua9F+X0ZGDDr6P0EvuApdC9y7lofexf+uNW51FNf/Tmn8xnPLpM31orvu8lnCU/2Bk8O+HYWj5v4b28t9UguEAFvg3qQP8S8qrGZckhmNBUmbFkzjdDY7x7/mRwX8Ueq7l/xpSWwbgDuBbViQx3JdFmj195tUAcpI84ZLHoDbcQQ+gC65sQilw2nejmxB+wveXUhJoDRq0UpBQmhUEzKy6jXrbKjcGuk5bjv42cWxkOm0uFQlofetj/mdVH+iBwz/bGsf4D9D8/vcDRMv/NaQUZGkD/YMAlvNqBc5O+JFmxAW1o+/GEH8CQXIdZ194TqxhlG2yt2+uxidWY51tPIjHspQ787e/ZZ2pMGDNE2UuYXb+3NcWNDnB1W59gVZWVlYn6lcAAAD//8KokHAAFAAA
  immutable: true
  kind: Secret
  metadata:
    annotations:
      quintet.dev/chart-chunks: "1"
      quintet.dev/chart-digest: sha256:493bc3b017ae76dc85cdcb4369fb025e3dc25d2753b195ae543537ff5d98d2d7
      quintet.dev/chart-name: web
      quintet.dev/chart-version: 2.0.0+703d951e619fa638
      quintet.dev/staged-group: v1-appgroup-rollback
    creationTimestamp: "2026-12-25T12:25:37Z"
    labels:
      quintet.dev/staged-for: ce189261c53fdfaad247
    name: appgroup-chart-ce189261c53fdfaad247-493bc3b017ae76dc85cdcb4369fb025e-0
    namespace: v1-appgroup-rollback
    uid: 68491477-a952-4a41-9653-2f4702f6e67c
  type: quintet.dev/staged-chart.v1
- apiVersion: v1
  data:
    chunk: H4sIAAAAAAAA/+yVTW/aQBCGOfMrRqveSs0sWduqpZ5yyqE95NArGuMhsYo/ym5iVa7/e+UPQrIJQgoERLXPxWZ2tLvYft6tOJ5e39PaeH8oW40+BETEQKnuioj2FTGU2/u2LmWI/gjwY7bzkgdtaD3Cg9ey/9yFQGX6k9c6LfIIHmfjnDKOoOJ4/Lipzjz08HMicSZDYkW+xDj4Oj73xh1HofV/0fqvpwta3POX7nUfNxL2+u/PLP9VEATO/1Pwpv/dl2AlgBP+v2SH/4azckWG9VSzMWl+pw8Ig33++3hl+R+qQDn/T0FdQ7qEX2me3GgQGZUCPGiat8q3vGLS3I9+mkP0DTSbbV38oIwFiIpj0TdxnuyYqztfnsb6n96Nvi0K82r+vlcMMSVAdJ+ovYR98yLY5KRbP4LrIl+md9+pnEDGhhIyFEH9LPWaCQzFp/ir680GhwnhL/x+KEz7JKCB5tyv8CBa/7eyz49g+2v2+X8lbf9VoND5fwre4UnF8TssqWtIeJnm3AXErgNmsHozavfOrWbvufLnfpQOh8NxUfwLAAD//6ZtCW8AFAAA
  immutable: true
  kind: Secret
  metadata:
    annotations:
      quintet.dev/chart-chunks: "1"
      quintet.dev/chart-digest: sha256:6502948578a37b0b11143e81f72ed668e106dc62252f6fe7c7124fd4fb4d725c
      quintet.dev/chart-name: web
      quintet.dev/chart-version: 2.0.0+d10217ae4a510b69
      quintet.dev/staged-group: v1-appgroup-rollback
    creationTimestamp: "2026-12-25T12:25:37Z"
    labels:
      quintet.dev/staged-for: ce189261c53fdfaad247
    name: appgroup-chart-ce189261c53fdfaad247-6502948578a37b0b11143e81f72ed668-0
    namespace: v1-appgroup-rollback
    uid: 0d968721-db6d-4a70-84f5-fb147324b6de
  type: quintet.dev/staged-chart.v1
- apiVersion: v1
  data:
    chunk: H4sIAAAAAAAA/+yVS6+aQBTHXfspTibd1eIBEStJV3d1F+3iLro1AxyUVB51RklD+e4ND1+jxsRnbOa3Ac+czIzA7z85ef23GV9I4w+P5527gIjo2HZ9RUT1ijgyt/dV3TRHOOwA3mc7+yyF5IsOXr2W+udeBJ5FP2khojRxYWV1Ex6TCzl53dW6ahpo4GcnsHxrbI/DwP86Dn2/++yNa25C5b9f+S/6Pvdn9KV+3beNhLP+Dy3Ff9txtP8P4aj/9ZegJIAW/r/khP+S4mzOJYm+ICmjZCquCINz/g9xoPg/sp2B9v8RFAVEIfyKkuBdAIt5xsCAsjxW/qA5cUHN6KcJuN9AkNzW2Q8eEwOWk8eaJkqCE3PV58tmrPlpvIuPNJUH8ze9rI0pBqz+RNUl1Ju9YDN79fouvKVJGE2/86wHMUkecMldKHZSr+xBW9zEX1GsN9hOCH/h9zKV1ZOAEspnv8KrqPzfyj65ge2HnPN/YKr+246N2v9HcIEnOXkXWFIUEFAYJVQHxKkDprV6Par2TpRmY1f5Zz9KjUajeSn+BQAA//+CFaTRABQAAA==
  immutable: true
  kind: Secret
  metadata:
    annotations:
      quintet.dev/chart-chunks: "1"
      quintet.dev/chart-digest: sha256:8810e234715796f40abc97970cf4a8407367a6b0e99613f25ca8561a39436075
      quintet.dev/chart-name: web
      quintet.dev/chart-version: 1.0.0+6d2c2949fdc89fcc
      quintet.dev/staged-group: v1-appgroup-rollback
    creationTimestamp: "2026-12-25T12:25:32Z"
    labels:
      quintet.dev/staged-for: ce189261c53fdfaad247
    name: appgroup-chart-ce189261c53fdfaad247-8810e234715796f40abc97970cf4a840-0
    namespace: v1-appgroup-rollback
    uid: d4868ebb-7f30-4130-b8e6-bf23d2d48e1b
  type: quintet.dev/staged-chart.v1
- apiVersion: v1
  data:
    chunk: H4sIAAAAAAAA/+yWS4/aMBDHOfMpRlZvpWECTlJF6mlPe2gPe+gVmWSyG5U8ir2LKtffvcpjWfBCUSmPduX/xdaYsY09v7+zovn45kEslfdDFIvBWYSIGHLetohot4iR/9Jv4r4fYTAAPM92tvUolVgO8K/Xsv/cfyJR519pKfOqjOFpMixFQTGsaD58eo76Hnr4PhUJT+njxOfTNMgyPrz2xp1Ooob/pOFfjhORPNCH9rpPawkH+Q8mFv88DB3/F9FO/ttKsBzAAf8mtYd/RUW9EIrkeCZJqby8l8e7wSH+pzyy+I/CKTr+LyG9ZQD+CL7lZRrDTVVm+f1nUY+gICVSoUQMesMdzAj64NomtAavezf6CeEnfH+sFIExYMBoDSlleUnA7KrbqLetcmNgmrTn0d8mzqxMr8ulMgVjrn3M/6yaA91z+Cdb4xD/Adrf/zxAx/9FpDXkWQv9rQRWiHoNzqvwHS1ISOpG380g/gSS1EucfREFsZZRtsnerrlan1iP9bZxK++qSr2av/st602FAWufKHsJu/Pnvrai+RGudu0LdHJycjpSvwIAAP//7IPouQAUAAA=
  immutable: true
  kind: Secret
  metadata:
    annotations:
      quintet.dev/chart-chunks: "1"
      quintet.dev/chart-digest: sha256:f23e633d7e0a6a6e2b332166d19e22a0092247764a09dc93ef0da12868536865
      quintet.dev/chart-name: web
      quintet.dev/chart-version: 1.0.0+dac4de82143d5ff4
      quintet.dev/staged-group: v1-appgroup-rollback
    creationTimestamp: "2026-12-25T12:25:32Z"
    labels:
      quintet.dev/staged-for: ce189261c53fdfaad247
    name: appgroup-chart-ce189261c53fdfaad247-f23e633d7e0a6a6e2b332166d19e22a0-0
    namespace: v1-appgroup-rollback
    uid: d9094969-b84e-488b-8ddf-dc5e8c17b507
  type: quintet.dev/staged-chart.v1
- apiVersion: v1
  data:
    key: WlRCNURLVlNZN0c3S0RQWU9IVUJFRE1SUUs=
  immutable: true
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-25T12:25:33Z"
    name: appgroup-staging-key
    namespace: v1-appgroup-rollback
    uid: 36c5b742-599e-49e7-8b3f-a5cc3e43c1cd
  type: Opaque
run: v1-appgroup-rollback
story: appgroup-rollback
