act: roll back
done:
- 'apply ApplicationManager/$run-canary: breaks-b'
- 'apply ApplicationManager/$run-a: breaks-b'
- 'apply ApplicationManager/$run-b: breaks-b'
- 'apply ApplicationManager/$run-b: third'
inFlight:
  ApplicationManager/$run-b: 'apply ApplicationManager/$run-b: third'
objects:
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: a
  appOwner: demo
  envs:
  - applyOnChange: true
    envName: MAIL
    value: breaks-b
    valueFrom:
      envName: SMTP_HOST
      status: synced
  kind: AppEnv
  metadata:
    creationTimestamp: "2026-12-30T09:18:04Z"
    generation: 7
    labels:
      faults.quintet.dev/run: 579d052-appenv-olares-rollback
      quintet.dev/wave: "1"
    name: a
    namespace: 579d052-appenv-olares-rollback
    uid: 678ae475-91f6-4070-b7d1-68f940b7ad9e
  needApply: false
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:35Z"
      message: Keeping the present values until the rollout of SystemEnv/579d052-appenv-olares-rollback
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 7
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:35Z"
      message: Keeping the present values until the rollout of SystemEnv/579d052-appenv-olares-rollback
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 7
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 7
    variables:
    - envName: MAIL
      layer: System
      source: 579d052-appenv-olares-rollback
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: b
  appOwner: demo
  envs:
  - applyOnChange: true
    envName: MAIL
    value: third
    valueFrom:
      envName: SMTP_HOST
      status: synced
  kind: AppEnv
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-30T09:18:35.911187099Z"
      quintet.dev/moved-for: SystemEnv/579d052-appenv-olares-rollback
    creationTimestamp: "2026-12-30T09:18:04Z"
    generation: 8
    labels:
      faults.quintet.dev/run: 579d052-appenv-olares-rollback
      quintet.dev/wave: "1"
    name: b
    namespace: 579d052-appenv-olares-rollback
    uid: 9ec4fc38-74cb-4805-a5af-9dbcf4625cd5
  needApply: true
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:35Z"
      message: 'Olares could not apply the values: see the status of ApplicationManager/579d052-appenv-olares-rollback-b,
        then correct them or set needApply. Only SystemEnvs apply, because this namespace
        lacks the label bytetrade.io/ns-owner=demo'
      observedGeneration: 7
      reason: ApplyFailed
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:35Z"
      message: 'Olares could not apply the values: see the status of ApplicationManager/579d052-appenv-olares-rollback-b,
        then correct them or set needApply. Only SystemEnvs apply, because this namespace
        lacks the label bytetrade.io/ns-owner=demo'
      observedGeneration: 7
      reason: ApplyFailed
      status: "True"
      type: Stalled
    - lastTransitionTime: "2026-12-30T09:18:35Z"
      message: ApplicationManager/579d052-appenv-olares-rollback-b reports a failure
      observedGeneration: 7
      reason: TargetsFailing
      status: "False"
      type: Healthy
    observedGeneration: 7
    variables:
    - envName: MAIL
      layer: System
      source: 579d052-appenv-olares-rollback
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: c
  appOwner: demo
  envs:
  - applyOnChange: true
    envName: MAIL
    value: third
    valueFrom:
      envName: SMTP_HOST
      status: synced
  kind: AppEnv
  metadata:
    creationTimestamp: "2026-12-30T09:18:04Z"
    generation: 5
    labels:
      faults.quintet.dev/run: 579d052-appenv-olares-rollback
      quintet.dev/wave: "1"
    name: c
    namespace: 579d052-appenv-olares-rollback
    uid: cbc664b4-05c4-4bda-a9b9-d5b924b44199
  needApply: false
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:35Z"
      message: Delivered to ApplicationManager/579d052-appenv-olares-rollback-c. Only
        SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 5
      reason: Delivered
      status: "True"
      type: Ready
    observedGeneration: 5
    variables:
    - envName: MAIL
      layer: System
      source: 579d052-appenv-olares-rollback
- apiVersion: sys.bytetrade.io/v1alpha1
  appName: canary
  appOwner: demo
  envs:
  - applyOnChange: true
    envName: MAIL
    value: breaks-b
    valueFrom:
      envName: SMTP_HOST
      status: synced
  kind: AppEnv
  metadata:
    creationTimestamp: "2026-12-30T09:18:04Z"
    generation: 11
    labels:
      faults.quintet.dev/run: 579d052-appenv-olares-rollback
      quintet.dev/wave: "0"
    name: canary
    namespace: 579d052-appenv-olares-rollback
    uid: 06aa8162-5540-4d7a-a52c-96ccac4e76f2
  needApply: false
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:35Z"
      message: Keeping the present values until the rollout of SystemEnv/579d052-appenv-olares-rollback
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 11
      reason: WaitingForRollout
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:35Z"
      message: Keeping the present values until the rollout of SystemEnv/579d052-appenv-olares-rollback
        gets here. Only SystemEnvs apply, because this namespace lacks the label bytetrade.io/ns-owner=demo
      observedGeneration: 11
      reason: WaitingForRollout
      status: "True"
      type: Reconciling
    observedGeneration: 11
    variables:
    - envName: MAIL
      layer: System
      source: 579d052-appenv-olares-rollback
- apiVersion: app.bytetrade.io/v1alpha1
  kind: ApplicationManager
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:18:32.514462391Z"
      quintet.dev/revision: 678ae475-91f6-4070-b7d1-68f940b7ad9e/6
    creationTimestamp: "2026-12-30T09:18:02Z"
    generation: 7
    labels:
      faults.quintet.dev/run: 579d052-appenv-olares-rollback
    name: 579d052-appenv-olares-rollback-a
    uid: bb996825-c8a2-4b29-86ef-7296418cc593
  spec:
    appName: a
    appNamespace: 579d052-appenv-olares-rollback
    appOwner: demo
    opType: applyEnv
  status:
    message: waiting for applying env
    opGeneration: 4
    opId: "1798622312514462"
    opType: applyEnv
    state: running
    statusTime: "2026-12-30T09:18:32Z"
    updateTime: "2026-12-30T09:18:32Z"
- apiVersion: app.bytetrade.io/v1alpha1
  kind: ApplicationManager
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:18:36.37456822Z"
      quintet.dev/revision: 9ec4fc38-74cb-4805-a5af-9dbcf4625cd5/8
    creationTimestamp: "2026-12-30T09:18:02Z"
    generation: 8
    labels:
      faults.quintet.dev/run: 579d052-appenv-olares-rollback
    name: 579d052-appenv-olares-rollback-b
    uid: 8544001c-b7da-4fd8-8126-d0033a25dac5
  spec:
    appName: b
    appNamespace: 579d052-appenv-olares-rollback
    appOwner: demo
    opType: applyEnv
  status:
    message: waiting for applying env
    opGeneration: 5
    opId: "1798622316374568"
    opType: applyEnv
    state: applyingEnv
    statusTime: "2026-12-30T09:18:36Z"
    updateTime: "2026-12-30T09:18:36Z"
- apiVersion: app.bytetrade.io/v1alpha1
  kind: ApplicationManager
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:18:26.929307196Z"
      quintet.dev/revision: cbc664b4-05c4-4bda-a9b9-d5b924b44199/4
    creationTimestamp: "2026-12-30T09:18:02Z"
    generation: 5
    labels:
      faults.quintet.dev/run: 579d052-appenv-olares-rollback
    name: 579d052-appenv-olares-rollback-c
    uid: 3c6c5e91-f4d2-4986-8a0d-57163373f2f8
  spec:
    appName: c
    appNamespace: 579d052-appenv-olares-rollback
    appOwner: demo
    opType: applyEnv
  status:
    message: waiting for applying env
    opGeneration: 3
    opId: "1798622306929307"
    opType: applyEnv
    state: running
    statusTime: "2026-12-30T09:18:26Z"
    updateTime: "2026-12-30T09:18:26Z"
- apiVersion: app.bytetrade.io/v1alpha1
  kind: ApplicationManager
  metadata:
    annotations:
      quintet.dev/burst-refilled-at: "2026-12-30T09:18:30.336378245Z"
      quintet.dev/revision: 06aa8162-5540-4d7a-a52c-96ccac4e76f2/10
    creationTimestamp: "2026-12-30T09:18:02Z"
    generation: 11
    labels:
      faults.quintet.dev/run: 579d052-appenv-olares-rollback
    name: 579d052-appenv-olares-rollback-canary
    uid: e9fbe381-77f0-4e61-b0a6-eef49de96836
  spec:
    appName: canary
    appNamespace: 579d052-appenv-olares-rollback
    appOwner: demo
    opType: applyEnv
  status:
    message: waiting for applying env
    opGeneration: 6
    opId: "1798622310336378"
    opType: applyEnv
    state: running
    statusTime: "2026-12-30T09:18:30Z"
    updateTime: "2026-12-30T09:18:30Z"
- apiVersion: v1
  data:
    history.v1.json: |-
      {
        "source": {
          "kind": "SystemEnv",
          "name": "579d052-appenv-olares-rollback",
          "uid": "93590263-9777-46d4-9d91-7f7f3cb67403"
        },
        "revisions": [
          {
            "number": 1,
            "time": "2026-12-30T09:18:03Z",
            "manager": "user",
            "outcome": "Good"
          },
          {
            "number": 2,
            "time": "2026-12-30T09:18:05Z",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 3,
            "time": "2026-12-30T09:18:11Z",
            "manager": "faults.test",
            "outcome": "Halted",
            "failure": "579d052-appenv-olares-rollback/canary: its controller reports a failure"
          },
          {
            "number": 4,
            "time": "2026-12-30T09:18:15Z",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 5,
            "time": "2026-12-30T09:18:19Z",
            "manager": "faults.test",
            "approvals": [
              {
                "wave": 1,
                "time": "2026-12-30T09:18:23Z",
                "manager": "faults.test"
              }
            ],
            "outcome": "Good"
          },
          {
            "number": 6,
            "time": "2026-12-30T09:18:29Z",
            "manager": "faults.test",
            "outcome": "RolledBack",
            "failure": "579d052-appenv-olares-rollback/b: its controller reports a failure",
            "rolledBackTo": 5
          }
        ]
      }
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-30T09:18:03Z"
    labels:
      quintet.dev/history-of: appenv
    name: quintet-history-93590263-9777-46d4-9d91-7f7f3cb67403
    namespace: 579d052-appenv-olares-rollback
    ownerReferences:
    - apiVersion: sys.bytetrade.io/v1alpha1
      kind: SystemEnv
      name: 579d052-appenv-olares-rollback
      uid: 93590263-9777-46d4-9d91-7f7f3cb67403
    uid: f95f6d85-d6ba-4408-8e22-1446c4cf76d4
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T09:18:01Z"
    labels:
      faults.quintet.dev/run: 579d052-appenv-olares-rollback
      kubernetes.io/metadata.name: 579d052-appenv-olares-rollback
    name: 579d052-appenv-olares-rollback
    uid: 5a5a9269-c4b2-4b23-ab76-a88fa1e8e081
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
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
    record: eyJzb3VyY2UiOnsia2luZCI6IlN5c3RlbUVudiIsIm5hbWUiOiI1NzlkMDUyLWFwcGVudi1vbGFyZXMtcm9sbGJhY2siLCJ1aWQiOiI5MzU5MDI2My05Nzc3LTQ2ZDQtOWQ5MS03ZjdmM2NiNjc0MDMifSwicmV2aXNpb25zIjpbeyJudW1iZXIiOjEsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjE4OjAzWiIsIm1hbmFnZXIiOiJ1c2VyIiwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6MiwidGltZSI6IjIwMjYtMTItMzBUMDk6MTg6MDVaIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0Iiwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6MywidGltZSI6IjIwMjYtMTItMzBUMDk6MTg6MTFaIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0Iiwib3V0Y29tZSI6IkhhbHRlZCIsImZhaWx1cmUiOiI1NzlkMDUyLWFwcGVudi1vbGFyZXMtcm9sbGJhY2svY2FuYXJ5OiBpdHMgY29udHJvbGxlciByZXBvcnRzIGEgZmFpbHVyZSJ9LHsibnVtYmVyIjo0LCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxODoxNVoiLCJtYW5hZ2VyIjoiZmF1bHRzLnRlc3QiLCJvdXRjb21lIjoiR29vZCJ9LHsibnVtYmVyIjo1LCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxODoxOVoiLCJtYW5hZ2VyIjoiZmF1bHRzLnRlc3QiLCJhcHByb3ZhbHMiOlt7IndhdmUiOjEsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjE4OjIzWiIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCJ9XSwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6NiwidGltZSI6IjIwMjYtMTItMzBUMDk6MTg6MjlaIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0Iiwib3V0Y29tZSI6IlJvbGxlZEJhY2siLCJmYWlsdXJlIjoiNTc5ZDA1Mi1hcHBlbnYtb2xhcmVzLXJvbGxiYWNrL2I6IGl0cyBjb250cm9sbGVyIHJlcG9ydHMgYSBmYWlsdXJlIiwicm9sbGVkQmFja1RvIjo1fV0sImRpZ2VzdCI6IjAxY2I3OTkyYzg0MjZiZjVjMWRjMzlkMmU3ODc4OTE4YWZlN2QwM2FmMzFlM2M0MjU1ODg2ZjNhNjU3YjdiMDciLCJzdGFnZWQiOnRydWUsInNlZW5BcHByb3ZhbCI6IjUvMSJ9
  kind: Secret
  metadata:
    annotations:
      quintet.dev/history-source: SystemEnv//579d052-appenv-olares-rollback
    creationTimestamp: "2026-12-30T09:18:03Z"
    labels:
      quintet.dev/history-of: appenv
    name: quintet-record-dacea55b1ccd10418aa44dcd820b3a90
    namespace: 579d052-appenv-olares-rollback
    uid: ed81de20-b3fc-42c8-94ab-4c0a4e5532cc
  type: quintet.dev/rollout-record.v1
- apiVersion: sys.bytetrade.io/v1alpha1
  envName: SMTP_HOST
  kind: SystemEnv
  metadata:
    annotations:
      quintet.dev/approved: 5/1
      quintet.dev/max-in-flight: "1"
      quintet.dev/on-failure: rollback
    creationTimestamp: "2026-12-30T09:18:01Z"
    generation: 6
    labels:
      faults.quintet.dev/run: 579d052-appenv-olares-rollback
    name: 579d052-appenv-olares-rollback
    uid: 93590263-9777-46d4-9d91-7f7f3cb67403
  status:
    apps: 4
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:35Z"
      message: 'The change to revision 6 is being rolled back to revision 5; failed:
        579d052-appenv-olares-rollback/b: its controller reports a failure. Change
        the source, or run quintet retry systemenv/579d052-appenv-olares-rollback'
      observedGeneration: 6
      reason: RolledBack
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:35Z"
      message: '1 of 4 targets failing: 579d052-appenv-olares-rollback/b: its controller
        reports a failure'
      observedGeneration: 6
      reason: FailingBeforeChange
      status: "False"
      type: Healthy
    - lastTransitionTime: "2026-12-30T09:18:35Z"
      message: 'The change to revision 6 is being rolled back to revision 5; failed:
        579d052-appenv-olares-rollback/b: its controller reports a failure. Change
        the source, or run quintet retry systemenv/579d052-appenv-olares-rollback'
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
run: 579d052-appenv-olares-rollback
story: appenv-olares
