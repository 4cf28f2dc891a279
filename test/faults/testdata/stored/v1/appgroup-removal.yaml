act: delete the group
done:
- 'create Job/db-migrate-X: delete'
inFlight:
  Job/db-migrate-64281c038e44: 'create Job/db-migrate-X: delete'
objects:
- apiVersion: orkestra.azure.microsoft.com/v1alpha1
  kind: ApplicationGroup
  metadata:
    creationTimestamp: "2026-12-25T12:25:30Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2026-12-25T12:25:40Z"
    finalizers:
    - orkestra.azure.microsoft.com/finalizer
    generation: 3
    labels:
      faults.quintet.dev/run: v1-appgroup-removal
    name: v1-appgroup-removal
    uid: 7510afc5-655e-42e7-99e6-60963f355e27
  spec:
    applications:
    - name: db
      spec:
        chart:
          name: db
          url: http://charts.invalid
          version: 1.0.0
        release:
          interval: 5m
          targetNamespace: v1-appgroup-removal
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
  status:
    applications:
    - conditions:
      - lastTransitionTime: "2026-12-25T12:25:32Z"
        message: 1.0.0
        observedGeneration: 1
        reason: UpgradeSucceeded
        status: "True"
        type: Ready
      name: db
      pinnedVersion: 1.0.0
      release: v1-appgroup-removal/db
      step: Ready
      version: 1.0.0
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:40Z"
      message: Every release is ready.
      observedGeneration: 2
      reason: Succeeded
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T12:25:40Z"
      message: ""
      observedGeneration: 2
      reason: Succeeded
      status: "True"
      type: ForwardWorkflowSucceeded
    lastSucceededGeneration: 2
    observedGeneration: 2
    progress: 1/1
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      quintet.dev/appgroup: v1-appgroup-removal
      quintet.dev/application: db
      reconcile.fluxcd.io/requestedAt: da4efb0e-1-1
    creationTimestamp: "2026-12-25T12:25:32Z"
    finalizers:
    - finalizers.fluxcd.io
    generation: 1
    labels:
      orkestra.azure.microsoft.com/chart: db
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-removal
    name: db
    namespace: v1-appgroup-removal
    uid: 3f700d1f-85ad-4391-a83d-341a29166df6
  spec:
    chart:
      spec:
        chart: db
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: v1-appgroup-removal-bda5b1619115
          namespace: v1-appgroup-removal
        version: 1.0.0
    install:
      disableTakeOwnership: true
      strategy:
        name: RemediateOnFailure
    interval: 5m0s
    releaseName: db
    rollback: {}
    targetNamespace: v1-appgroup-removal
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
      namespace: v1-appgroup-removal
      status: deployed
      version: 1
    lastAttemptedGeneration: 1
    lastHandledReconcileAt: da4efb0e-1-1
    lastHandledResetAt: ""
    observedGeneration: 1
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  metadata:
    annotations:
      quintet.dev/appgroup: v1-appgroup-removal
      reconcile.fluxcd.io/requestedAt: da4efb0e-2-2
    creationTimestamp: "2026-12-25T12:25:32Z"
    generation: 1
    labels:
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-removal
    name: v1-appgroup-removal-bda5b1619115
    namespace: v1-appgroup-removal
    uid: 00fdb2cd-7099-43ba-b638-6eedb4865655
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
      quintet.dev/appgroup: v1-appgroup-removal
      quintet.dev/application: db
    creationTimestamp: "2026-12-25T12:25:41Z"
    generation: 1
    labels:
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-removal
      quintet.dev/run: da4efb0e-3-3
    name: db-migrate-64281c038e44
    namespace: v1-appgroup-removal
    uid: cfc6e2f7-613b-4cbb-96fb-3edbba356af9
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
        batch.kubernetes.io/controller-uid: cfc6e2f7-613b-4cbb-96fb-3edbba356af9
    suspend: false
    template:
      metadata:
        labels:
          batch.kubernetes.io/controller-uid: cfc6e2f7-613b-4cbb-96fb-3edbba356af9
          batch.kubernetes.io/job-name: db-migrate-64281c038e44
          controller-uid: cfc6e2f7-613b-4cbb-96fb-3edbba356af9
          job-name: db-migrate-64281c038e44
          orkestra.azure.microsoft.com/heritage: orkestra
          orkestra.azure.microsoft.com/owner: v1-appgroup-removal
      spec:
        containers:
        - args:
          - --spec
          - YXBpVmVyc2lvbjogaGVsbS50b29sa2l0LmZsdXhjZC5pby92MgpraW5kOiBIZWxtUmVsZWFzZQptZXRhZGF0YToKICBhbm5vdGF0aW9uczoKICAgIHF1aW50ZXQuZGV2L2FwcGdyb3VwOiB2MS1hcHBncm91cC1yZW1vdmFsCiAgICBxdWludGV0LmRldi9hcHBsaWNhdGlvbjogZGIKICBsYWJlbHM6CiAgICBvcmtlc3RyYS5henVyZS5taWNyb3NvZnQuY29tL2NoYXJ0OiBkYgogICAgb3JrZXN0cmEuYXp1cmUubWljcm9zb2Z0LmNvbS9oZXJpdGFnZTogb3JrZXN0cmEKICAgIG9ya2VzdHJhLmF6dXJlLm1pY3Jvc29mdC5jb20vb3duZXI6IHYxLWFwcGdyb3VwLXJlbW92YWwKICBuYW1lOiBkYgogIG5hbWVzcGFjZTogdjEtYXBwZ3JvdXAtcmVtb3ZhbApzcGVjOgogIGNoYXJ0OgogICAgc3BlYzoKICAgICAgY2hhcnQ6IGRiCiAgICAgIHJlY29uY2lsZVN0cmF0ZWd5OiBDaGFydFZlcnNpb24KICAgICAgc291cmNlUmVmOgogICAgICAgIGtpbmQ6IEhlbG1SZXBvc2l0b3J5CiAgICAgICAgbmFtZTogdjEtYXBwZ3JvdXAtcmVtb3ZhbC1iZGE1YjE2MTkxMTUKICAgICAgICBuYW1lc3BhY2U6IHYxLWFwcGdyb3VwLXJlbW92YWwKICAgICAgdmVyc2lvbjogMS4wLjAKICBpbnN0YWxsOgogICAgZGlzYWJsZVRha2VPd25lcnNoaXA6IHRydWUKICAgIHN0cmF0ZWd5OgogICAgICBuYW1lOiBSZW1lZGlhdGVPbkZhaWx1cmUKICBpbnRlcnZhbDogNW0wcwogIHJlbGVhc2VOYW1lOiBkYgogIHJvbGxiYWNrOiB7fQogIHRhcmdldE5hbWVzcGFjZTogdjEtYXBwZ3JvdXAtcmVtb3ZhbAogIHRpbWVvdXQ6IDVtMHMKICB1bmluc3RhbGw6CiAgICBkZWxldGlvblByb3BhZ2F0aW9uOiBmb3JlZ3JvdW5kCiAgdXBncmFkZToKICAgIGNoYXJ0TmFtZUNoYW5nZVN0cmF0ZWd5OiBJblBsYWNlVXBkYXRlCiAgICBkaXNhYmxlVGFrZU93bmVyc2hpcDogdHJ1ZQogICAgc3RyYXRlZ3k6CiAgICAgIG5hbWU6IFJlbWVkaWF0ZU9uRmFpbHVyZQpzdGF0dXM6IHt9Cg==
          - --action
          - delete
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
  status: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T12:25:30Z"
    labels:
      faults.quintet.dev/run: v1-appgroup-removal
      kubernetes.io/metadata.name: v1-appgroup-removal
    name: v1-appgroup-removal
    uid: 6f3b1b62-e0fd-433c-9043-ac0cbb43f2b5
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  data:
    record.json.zst: KLUv/UQA+AEFDQDinVMiQIdYAByjWW4iSxcJhF8ihZN5TtYSeBBoQUqhW9NZSy8PBLVWRWLP2tG8h91TP5LuWT+gU1SmzByWHJ9qjfazZTfYaU93IJ1P833HB31SJPazW/OavY7NnlL9A7rYUWJ/AB3DQMKDp3pn+d4xJJu+FkC7IZk+2GiET7WeNcfQa4RZKGyk1PG9k8+jPUE38oHz6QgBIaxP2RCV7Ghi5ADHtePpC/Z9+r4bjrMdfo/2j/YPCelr6LWnWusLlsTAJEtBDIS1dimbrIElUclSTIIk3/drjnGz955o35RlozkAC1ZwDEGnpYoPlI0YWS0IoGm7Zo/2MzadT2+8BkGnBb7vyY749HcAmeSm37PXDJ6uKEU1smC0gdmjPWTvme+RT8r+wUZZ9uvG0w9JL4vCUBgEwiimEQh16MSgelkYtTQMRtZy+J6152ntKTsSMh4FHQBAUQNgruG0jPviR6yBNU30ZDhwAxSoGZ8SkFzE1hQe+QtntGFErbBZuJaduqKoIBwCKky0TzLMtF/UhSWlK8+h9hHDlUhsfELjhkI5A9gJfdg=
  kind: Secret
  metadata:
    annotations:
      quintet.dev/appgroup: v1-appgroup-removal
    creationTimestamp: "2026-12-25T12:25:32Z"
    labels:
      orkestra.azure.microsoft.com/heritage: orkestra
      orkestra.azure.microsoft.com/owner: v1-appgroup-removal
    name: appgroup-v1-appgroup-removal-ba8bb8f2daa6
    namespace: v1-appgroup-removal
    uid: a7e2d4c9-6cbf-4eda-89c9-2e1101d6e675
  type: quintet.dev/appgroup-record
- apiVersion: v1
  data:
    key: SUpLQlk2T1BVQlRLMkJIVEZRRkhRWFJMU1A=
  immutable: true
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-25T12:25:33Z"
    name: appgroup-staging-key
    namespace: v1-appgroup-removal
    uid: ebaa04da-5661-43f9-81fd-633e5928b12f
  type: Opaque
run: v1-appgroup-removal
story: appgroup-removal
