act: roll out
done:
- 'apply ApplicationManager/$run-canary: second'
- 'apply ApplicationManager/$run-b: second'
- 'apply ApplicationManager/$run-a: second'
inFlight:
  ApplicationManager/$run-a: 'apply ApplicationManager/$run-a: second'
  ApplicationManager/$run-b: 'apply ApplicationManager/$run-b: second'
objects:
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: a
  appOwner: demo
  envs:
  - applyOnChange: true
    envName: MAIL
    value: second
    valueFrom:
      envName: SMTP_HOST
      status: synced
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-25T12:25:35.975357215Z"
      quintet.dev/moved-for: SystemEnv/v1-appenv-olares
    creationTimestamp: "2026-12-25T12:25:33Z"
    generation: 2
    labels:
      faults.quintet.dev/run: v1-appenv-olares
      quintet.dev/wave: "1"
    name: a
    namespace: v1-appenv-olares
    uid: 7f6c0d5d-66fd-4dd7-b6fa-6377421abe09
  needApply: true
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-olares
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-olares
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
    variables:
    - envName: MAIL
      layer: System
      source: v1-appenv-olares
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: b
  appOwner: demo
  envs:
  - applyOnChange: true
    envName: MAIL
    value: second
    valueFrom:
      envName: SMTP_HOST
      status: synced
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-25T12:25:35.909605112Z"
      quintet.dev/moved-for: SystemEnv/v1-appenv-olares
    creationTimestamp: "2026-12-25T12:25:33Z"
    generation: 2
    labels:
      faults.quintet.dev/run: v1-appenv-olares
      quintet.dev/wave: "1"
    name: b
    namespace: v1-appenv-olares
    uid: 43430150-5417-4e74-91b5-a4c5178ee2af
  needApply: true
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-olares
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-olares
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
    variables:
    - envName: MAIL
      layer: System
      source: v1-appenv-olares
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: c
  appOwner: demo
  envs:
  - applyOnChange: true
    envName: MAIL
    value: first
    valueFrom:
      envName: SMTP_HOST
      status: synced
  kind: AppEnv
  metadata:
    creationTimestamp: "2026-12-25T12:25:33Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v1-appenv-olares
      quintet.dev/wave: "1"
    name: c
    namespace: v1-appenv-olares
    uid: de048705-e4b6-4434-9260-74043759c5a6
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-olares
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 1
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-25T12:25:34Z"
      message: Keeping the present values until the rollout of SystemEnv/v1-appenv-olares
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 1
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 1
    variables:
    - envName: MAIL
      layer: System
      source: v1-appenv-olares
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: canary
  appOwner: demo
  envs:
  - applyOnChange: true
    envName: MAIL
    value: second
    valueFrom:
      envName: SMTP_HOST
      status: synced
  kind: AppEnv
  metadata:
    creationTimestamp: "2026-12-25T12:25:33Z"
    generation: 3
    labels:
      faults.quintet.dev/run: v1-appenv-olares
      quintet.dev/wave: "0"
    name: canary
    namespace: v1-appenv-olares
    uid: ceff96e8-bdd6-44bb-8696-14988c0645a4
  needApply: false
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:33Z"
      message: Delivered to ApplicationManager/v1-appenv-olares-canary. Only SystemEnvs
        apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 3
      reason: Delivered
      status: "True"
      type: Ready
    observedGeneration: 3
    variables:
    - envName: MAIL
      layer: System
      source: v1-appenv-olares
- apiVersion: app.bytetrade.io/v1alpha1
  kind: ApplicationManager
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-25T12:25:36.153394116Z"
      quintet.dev/revision: 7f6c0d5d-66fd-4dd7-b6fa-6377421abe09/2
    creationTimestamp: "2026-12-25T12:25:30Z"
    generation: 2
    labels:
      faults.quintet.dev/run: v1-appenv-olares
    name: v1-appenv-olares-a
    uid: ee3c1693-be50-46c0-a197-6489374ee22f
  spec:
    appName: a
    appNamespace: v1-appenv-olares
    appOwner: demo
    opType: applyEnv
  status:
    message: waiting for applying env
    opGeneration: 2
    opId: "1798201536153406"
    opType: applyEnv
    state: applyingEnv
    statusTime: "2026-12-25T12:25:36Z"
    updateTime: "2026-12-25T12:25:36Z"
- apiVersion: app.bytetrade.io/v1alpha1
  kind: ApplicationManager
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-25T12:25:36.023515599Z"
      quintet.dev/revision: 43430150-5417-4e74-91b5-a4c5178ee2af/2
    creationTimestamp: "2026-12-25T12:25:31Z"
    generation: 2
    labels:
      faults.quintet.dev/run: v1-appenv-olares
    name: v1-appenv-olares-b
    uid: c521ca94-85c6-43b7-8663-02e82076612d
  spec:
    appName: b
    appNamespace: v1-appenv-olares
    appOwner: demo
    opType: applyEnv
  status:
    message: waiting for applying env
    opGeneration: 2
    opId: "1798201536023526"
    opType: applyEnv
    state: applyingEnv
    statusTime: "2026-12-25T12:25:36Z"
    updateTime: "2026-12-25T12:25:36Z"
- apiVersion: app.bytetrade.io/v1alpha1
  kind: ApplicationManager
  metadata:
    creationTimestamp: "2026-12-25T12:25:31Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v1-appenv-olares
    name: v1-appenv-olares-c
    uid: 817c6a11-9ff4-4856-b258-56f9e11e09ba
  spec:
    appName: c
    appNamespace: v1-appenv-olares
    appOwner: demo
    opType: install
  status:
    opGeneration: 1
    opType: install
    state: running
- apiVersion: app.bytetrade.io/v1alpha1
  kind: ApplicationManager
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-25T12:25:34.75914435Z"
      quintet.dev/revision: ceff96e8-bdd6-44bb-8696-14988c0645a4/2
    creationTimestamp: "2026-12-25T12:25:30Z"
    generation: 3
    labels:
      faults.quintet.dev/run: v1-appenv-olares
    name: v1-appenv-olares-canary
    uid: 19765fe3-54f8-4bf6-99fc-3ff1f386549c
  spec:
    appName: canary
    appNamespace: v1-appenv-olares
    appOwner: demo
    opType: applyEnv
  status:
    message: waiting for applying env
    opGeneration: 2
    opId: "1798201534759159"
    opType: applyEnv
    state: running
    statusTime: "2026-12-25T12:25:34Z"
    updateTime: "2026-12-25T12:25:34Z"
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T12:25:30Z"
    labels:
      faults.quintet.dev/run: v1-appenv-olares
      kubernetes.io/metadata.name: v1-appenv-olares
    name: v1-appenv-olares
    uid: f9af68b3-d21b-4077-887c-fb084b2d51ef
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: sys.bytetrade.io/v1alpha1
  envName: SMTP_HOST
  kind: SystemEnv
  metadata:
    annotations:
      quintet.dev/max-in-flight: "2"
    creationTimestamp: "2026-12-25T12:25:30Z"
    generation: 2
    labels:
      faults.quintet.dev/run: v1-appenv-olares
    name: v1-appenv-olares
    uid: 5db880e8-71c5-4294-b367-53cb7e83eed0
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
run: v1-appenv-olares
story: appenv-olares
