act: roll back
done:
- 'restart Deployment/function-canary: breaks-b'
- 'restart Deployment/function-a: breaks-b'
- 'restart Deployment/function-b: breaks-b'
- 'restart Deployment/function-b: third'
inFlight:
  Deployment/function-b: 'restart Deployment/function-b: third'
objects:
- apiVersion: v1
  data:
    history.v1.json: |-
      {
        "source": {
          "kind": "Package",
          "namespace": "579d052-function-rollout-rollback",
          "name": "orders",
          "uid": "e76fdbc5-0396-4b46-bcee-cdf36382791c"
        },
        "revisions": [
          {
            "number": 1,
            "time": "2026-12-30T09:18:00Z",
            "title": "first",
            "manager": "user",
            "outcome": "Good"
          },
          {
            "number": 2,
            "time": "2026-12-30T09:18:06Z",
            "title": "second",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 3,
            "time": "2026-12-30T09:18:11Z",
            "title": "broken",
            "manager": "faults.test",
            "outcome": "Halted",
            "failure": "579d052-function-rollout-rollback/canary: its controller reports a failure"
          },
          {
            "number": 4,
            "time": "2026-12-30T09:18:13Z",
            "title": "second",
            "manager": "faults.test",
            "outcome": "Good"
          },
          {
            "number": 5,
            "time": "2026-12-30T09:18:16Z",
            "title": "third",
            "manager": "faults.test",
            "approvals": [
              {
                "wave": 1,
                "time": "2026-12-30T09:18:19Z",
                "manager": "faults.test"
              }
            ],
            "outcome": "Good"
          },
          {
            "number": 6,
            "time": "2026-12-30T09:18:25Z",
            "title": "breaks-b",
            "manager": "faults.test",
            "outcome": "Pending"
          }
        ]
      }
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-30T09:18:01Z"
    labels:
      quintet.dev/history-of: function
    name: quintet-history-e76fdbc5-0396-4b46-bcee-cdf36382791c
    namespace: 579d052-function-rollout-rollback
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      kind: Package
      name: orders
      uid: e76fdbc5-0396-4b46-bcee-cdf36382791c
    uid: a355cef2-9b86-41fe-9137-75bbae03720f
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"a"},"annotations":{"quintet.dev/package":"579d052-function-rollout-rollback/orders","quintet.dev/package-image":"breaks-b"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"a"}},"template":{"metadata":{"labels":{"function":"a"},"annotations":{"quintet.dev/config-digest":"0863a1f615a976692f6ecb84b2a41153"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-a-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"breaks-b","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: 579d052-function-rollout-rollback/orders
      quintet.dev/package-image: breaks-b
    creationTimestamp: "2026-12-30T09:18:03Z"
    generation: 7
    labels:
      function: a
    name: function-a
    namespace: 579d052-function-rollout-rollback
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: a
      uid: b3b78055-9e10-42d3-a876-c48c7b3f0560
    uid: b3f3c082-6b9b-427c-bc26-60901b472af6
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        function: a
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          quintet.dev/config-digest: 0863a1f615a976692f6ecb84b2a41153
        labels:
          function: a
      spec:
        containers:
        - env:
          - name: FS_CONFIG_PATH
            value: /config/config.yaml
          image: breaks-b
          imagePullPolicy: Always
          name: function
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /config
            name: function-config
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: function-config
          secret:
            defaultMode: 292
            items:
            - key: config.yaml
              path: config.yaml
            secretName: function-a-config
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: null
      lastUpdateTime: null
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 7
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-30T09:18:29.513246123Z"
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"b"},"annotations":{"quintet.dev/package":"579d052-function-rollout-rollback/orders","quintet.dev/package-image":"third"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"b"}},"template":{"metadata":{"labels":{"function":"b"},"annotations":{"quintet.dev/config-digest":"ae5036a082fd4967a9b1b9b5b8466648"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-b-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"third","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: 579d052-function-rollout-rollback/orders
      quintet.dev/package-image: third
    creationTimestamp: "2026-12-30T09:18:03Z"
    generation: 7
    labels:
      function: b
    name: function-b
    namespace: 579d052-function-rollout-rollback
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: b
      uid: cfe95b1c-c1e2-46f6-b105-0768e8a5429d
    uid: c5531b21-24f3-4fbd-a95a-a9568e4d14cd
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        function: b
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          quintet.dev/config-digest: ae5036a082fd4967a9b1b9b5b8466648
        labels:
          function: b
      spec:
        containers:
        - env:
          - name: FS_CONFIG_PATH
            value: /config/config.yaml
          image: third
          imagePullPolicy: Always
          name: function
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /config
            name: function-config
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: function-config
          secret:
            defaultMode: 292
            items:
            - key: config.yaml
              path: config.yaml
            secretName: function-b-config
  status:
    conditions:
    - lastTransitionTime: null
      lastUpdateTime: null
      reason: ProgressDeadlineExceeded
      status: "False"
      type: Progressing
    observedGeneration: 6
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"c"},"annotations":{"quintet.dev/package":"579d052-function-rollout-rollback/orders","quintet.dev/package-image":"third"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"c"}},"template":{"metadata":{"labels":{"function":"c"},"annotations":{"quintet.dev/config-digest":"22fc585fecde235a3fb2a2981942dd60"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-c-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"third","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: 579d052-function-rollout-rollback/orders
      quintet.dev/package-image: third
    creationTimestamp: "2026-12-30T09:18:03Z"
    generation: 5
    labels:
      function: c
    name: function-c
    namespace: 579d052-function-rollout-rollback
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: c
      uid: 83ce0fbd-0bdf-4e2d-a15e-bfcb87cf9350
    uid: 2b646104-c338-47bc-86e1-236084b42a1a
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        function: c
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          quintet.dev/config-digest: 22fc585fecde235a3fb2a2981942dd60
        labels:
          function: c
      spec:
        containers:
        - env:
          - name: FS_CONFIG_PATH
            value: /config/config.yaml
          image: third
          imagePullPolicy: Always
          name: function
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /config
            name: function-config
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: function-config
          secret:
            defaultMode: 292
            items:
            - key: config.yaml
              path: config.yaml
            secretName: function-c-config
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: null
      lastUpdateTime: null
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 5
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"canary"},"annotations":{"quintet.dev/package":"579d052-function-rollout-rollback/orders","quintet.dev/package-image":"breaks-b"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"canary"}},"template":{"metadata":{"labels":{"function":"canary"},"annotations":{"quintet.dev/config-digest":"75c2c7016bbe712d6ba165d8e072ecbe"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-canary-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"breaks-b","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: 579d052-function-rollout-rollback/orders
      quintet.dev/package-image: breaks-b
    creationTimestamp: "2026-12-30T09:18:03Z"
    generation: 11
    labels:
      function: canary
    name: function-canary
    namespace: 579d052-function-rollout-rollback
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: canary
      uid: 1b1dbd9d-2eb5-4343-99c0-056aae215339
    uid: aa4d95f0-f39c-4541-8dc9-e8f6b22b2fe9
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        function: canary
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          quintet.dev/config-digest: 75c2c7016bbe712d6ba165d8e072ecbe
        labels:
          function: canary
      spec:
        containers:
        - env:
          - name: FS_CONFIG_PATH
            value: /config/config.yaml
          image: breaks-b
          imagePullPolicy: Always
          name: function
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /config
            name: function-config
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: function-config
          secret:
            defaultMode: 292
            items:
            - key: config.yaml
              path: config.yaml
            secretName: function-canary-config
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: null
      lastUpdateTime: null
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 11
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: fs.functionstream.github.io/v1alpha1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-30T09:18:01Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-function-rollout-rollback
      package: orders
      quintet.dev/wave: "1"
    name: a
    namespace: 579d052-function-rollout-rollback
    uid: b3b78055-9e10-42d3-a876-c48c7b3f0560
  spec:
    config:
      region: eu
    module: enrich
    package: orders
    replicas: 1
    sources:
    - pulsar:
        topic: a
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:27Z"
      message: All pods of Deployment function-a are up to date and available
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    selector: function=a
    updatedReplicas: 1
- apiVersion: fs.functionstream.github.io/v1alpha1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-30T09:18:01Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-function-rollout-rollback
      package: orders
      quintet.dev/wave: "1"
    name: b
    namespace: 579d052-function-rollout-rollback
    uid: cfe95b1c-c1e2-46f6-b105-0768e8a5429d
  spec:
    config:
      region: eu
    module: enrich
    package: orders
    replicas: 1
    sources:
    - pulsar:
        topic: b
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:29Z"
      message: 'Deployment function-b did not roll out within its deadline: look at
        the events and logs of its pods'
      observedGeneration: 1
      reason: ProgressDeadlineExceeded
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:29Z"
      message: 'Deployment function-b did not roll out within its deadline: look at
        the events and logs of its pods'
      observedGeneration: 1
      reason: ProgressDeadlineExceeded
      status: "True"
      type: Stalled
    observedGeneration: 1
    replicas: 1
    selector: function=b
    updatedReplicas: 1
- apiVersion: fs.functionstream.github.io/v1alpha1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-30T09:18:01Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-function-rollout-rollback
      package: orders
      quintet.dev/wave: "1"
    name: c
    namespace: 579d052-function-rollout-rollback
    uid: 83ce0fbd-0bdf-4e2d-a15e-bfcb87cf9350
  spec:
    config:
      region: eu
    module: enrich
    package: orders
    replicas: 1
    sources:
    - pulsar:
        topic: c
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:24Z"
      message: All pods of Deployment function-c are up to date and available
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    selector: function=c
    updatedReplicas: 1
- apiVersion: fs.functionstream.github.io/v1alpha1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-30T09:18:01Z"
    generation: 1
    labels:
      faults.quintet.dev/run: 579d052-function-rollout-rollback
      package: orders
      quintet.dev/wave: "0"
    name: canary
    namespace: 579d052-function-rollout-rollback
    uid: 1b1dbd9d-2eb5-4343-99c0-056aae215339
  spec:
    config:
      region: eu
    module: enrich
    package: orders
    replicas: 1
    sources:
    - pulsar:
        topic: canary
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:26Z"
      message: All pods of Deployment function-canary are up to date and available
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    selector: function=canary
    updatedReplicas: 1
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T09:17:59Z"
    labels:
      faults.quintet.dev/run: 579d052-function-rollout-rollback
      kubernetes.io/metadata.name: 579d052-function-rollout-rollback
    name: 579d052-function-rollout-rollback
    uid: 671493a0-fc22-4945-bb2d-f796e8efc4d4
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: fs.functionstream.github.io/v1alpha1
  kind: Package
  metadata:
    annotations:
      quintet.dev/approved: 5/1
      quintet.dev/max-in-flight: "1"
      quintet.dev/on-failure: rollback
    creationTimestamp: "2026-12-30T09:17:59Z"
    finalizers:
    - quintet.dev/package-protection
    generation: 6
    labels:
      faults.quintet.dev/run: 579d052-function-rollout-rollback
    name: orders
    namespace: 579d052-function-rollout-rollback
    uid: e76fdbc5-0396-4b46-bcee-cdf36382791c
  spec:
    functionType:
      cloud:
        image: breaks-b
    modules:
      enrich: {}
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:18:29Z"
      message: 'The change to revision 6 (breaks-b) is being rolled back to revision
        5 (third); failed: 579d052-function-rollout-rollback/b: its controller reports
        a failure. Change the source, or run quintet retry package/orders -n 579d052-function-rollout-rollback'
      observedGeneration: 6
      reason: RolledBack
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-30T09:18:29Z"
      message: '1 of 4 targets failing: 579d052-function-rollout-rollback/b: its controller
        reports a failure'
      observedGeneration: 6
      reason: FailingBeforeChange
      status: "False"
      type: Healthy
    - lastTransitionTime: "2026-12-30T09:18:29Z"
      message: 'The change to revision 6 (breaks-b) is being rolled back to revision
        5 (third); failed: 579d052-function-rollout-rollback/b: its controller reports
        a failure. Change the source, or run quintet retry package/orders -n 579d052-function-rollout-rollback'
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
    users:
    - 579d052-function-rollout-rollback/a
    - 579d052-function-rollout-rollback/b
    - 579d052-function-rollout-rollback/c
    - 579d052-function-rollout-rollback/canary
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImEiCiJzdWJzY3JpcHRpb25OYW1lIjogImZzLWEiCg==
    digest-key: R0c2TFlFUEQzTUVRTVE1NTZaWU8ySkxUTDI=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T09:18:03Z"
    labels:
      function: a
      quintet.dev/function-secret: config
    name: function-a-config
    namespace: 579d052-function-rollout-rollback
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: a
      uid: b3b78055-9e10-42d3-a876-c48c7b3f0560
    uid: 604832e8-892c-4c4f-ad32-d47fdf1642e9
  type: Opaque
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImIiCiJzdWJzY3JpcHRpb25OYW1lIjogImZzLWIiCg==
    digest-key: SEhHUTZYWVY1TjVWS0JSSUxBQTJJQ1FJUzY=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T09:18:03Z"
    labels:
      function: b
      quintet.dev/function-secret: config
    name: function-b-config
    namespace: 579d052-function-rollout-rollback
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: b
      uid: cfe95b1c-c1e2-46f6-b105-0768e8a5429d
    uid: 53892089-7e90-4bd5-8e8e-3e10fe67618a
  type: Opaque
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImMiCiJzdWJzY3JpcHRpb25OYW1lIjogImZzLWMiCg==
    digest-key: WTVIT1FFQTM1QURTSlhIVE5ZT0ZHWU9PUkw=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T09:18:03Z"
    labels:
      function: c
      quintet.dev/function-secret: config
    name: function-c-config
    namespace: 579d052-function-rollout-rollback
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: c
      uid: 83ce0fbd-0bdf-4e2d-a15e-bfcb87cf9350
    uid: 39f7eeb5-a4ef-4c4d-a4e3-4898403abcb5
  type: Opaque
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImNhbmFyeSIKInN1YnNjcmlwdGlvbk5hbWUiOiAiZnMtY2FuYXJ5Igo=
    digest-key: R1BEUzRFV1Q1R1lYSDY1REJVVEFZVkFJUlE=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T09:18:02Z"
    labels:
      function: canary
      quintet.dev/function-secret: config
    name: function-canary-config
    namespace: 579d052-function-rollout-rollback
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: canary
      uid: 1b1dbd9d-2eb5-4343-99c0-056aae215339
    uid: e3cfb5c9-ffac-4389-8cd8-dfba5680c5e6
  type: Opaque
- apiVersion: v1
  data:
    1.authNamespaces: Kg==
    1.authParams: ""
    1.authPlugin: ""
    1.image: Zmlyc3Q=
    1.serviceUrl: cHVsc2FyOi8vYnJva2VyLmludmFsaWQ6NjY1MA==
    2.authNamespaces: Kg==
    2.authParams: ""
    2.authPlugin: ""
    2.image: c2Vjb25k
    2.serviceUrl: cHVsc2FyOi8vYnJva2VyLmludmFsaWQ6NjY1MA==
    3.authNamespaces: Kg==
    3.authParams: ""
    3.authPlugin: ""
    3.image: YnJva2Vu
    3.serviceUrl: cHVsc2FyOi8vYnJva2VyLmludmFsaWQ6NjY1MA==
    4.authNamespaces: Kg==
    4.authParams: ""
    4.authPlugin: ""
    4.image: c2Vjb25k
    4.serviceUrl: cHVsc2FyOi8vYnJva2VyLmludmFsaWQ6NjY1MA==
    5.authNamespaces: Kg==
    5.authParams: ""
    5.authPlugin: ""
    5.image: dGhpcmQ=
    5.serviceUrl: cHVsc2FyOi8vYnJva2VyLmludmFsaWQ6NjY1MA==
    6.authNamespaces: Kg==
    6.authParams: ""
    6.authPlugin: ""
    6.image: YnJlYWtzLWI=
    6.serviceUrl: cHVsc2FyOi8vYnJva2VyLmludmFsaWQ6NjY1MA==
    record: eyJzb3VyY2UiOnsia2luZCI6IlBhY2thZ2UiLCJuYW1lc3BhY2UiOiI1NzlkMDUyLWZ1bmN0aW9uLXJvbGxvdXQtcm9sbGJhY2siLCJuYW1lIjoib3JkZXJzIiwidWlkIjoiZTc2ZmRiYzUtMDM5Ni00YjQ2LWJjZWUtY2RmMzYzODI3OTFjIn0sInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxODowMFoiLCJ0aXRsZSI6ImZpcnN0IiwibWFuYWdlciI6InVzZXIiLCJvdXRjb21lIjoiR29vZCJ9LHsibnVtYmVyIjoyLCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxODowNloiLCJ0aXRsZSI6InNlY29uZCIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCIsIm91dGNvbWUiOiJHb29kIn0seyJudW1iZXIiOjMsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjE4OjExWiIsInRpdGxlIjoiYnJva2VuIiwibWFuYWdlciI6ImZhdWx0cy50ZXN0Iiwib3V0Y29tZSI6IkhhbHRlZCIsImZhaWx1cmUiOiI1NzlkMDUyLWZ1bmN0aW9uLXJvbGxvdXQtcm9sbGJhY2svY2FuYXJ5OiBpdHMgY29udHJvbGxlciByZXBvcnRzIGEgZmFpbHVyZSJ9LHsibnVtYmVyIjo0LCJ0aW1lIjoiMjAyNi0xMi0zMFQwOToxODoxM1oiLCJ0aXRsZSI6InNlY29uZCIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCIsIm91dGNvbWUiOiJHb29kIn0seyJudW1iZXIiOjUsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjE4OjE2WiIsInRpdGxlIjoidGhpcmQiLCJtYW5hZ2VyIjoiZmF1bHRzLnRlc3QiLCJhcHByb3ZhbHMiOlt7IndhdmUiOjEsInRpbWUiOiIyMDI2LTEyLTMwVDA5OjE4OjE5WiIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCJ9XSwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6NiwidGltZSI6IjIwMjYtMTItMzBUMDk6MTg6MjVaIiwidGl0bGUiOiJicmVha3MtYiIsIm1hbmFnZXIiOiJmYXVsdHMudGVzdCIsIm91dGNvbWUiOiJSb2xsZWRCYWNrIiwiZmFpbHVyZSI6IjU3OWQwNTItZnVuY3Rpb24tcm9sbG91dC1yb2xsYmFjay9iOiBpdHMgY29udHJvbGxlciByZXBvcnRzIGEgZmFpbHVyZSIsInJvbGxlZEJhY2tUbyI6NX1dLCJkaWdlc3QiOiIyYmY0ZWZkNjI5Y2EyNzkzMTIwMjRmMjQ5MDliNjhhMWMzMDU1ZmI3MDIzODIwYjFjODk3ODE4ZDVkNWMxYmViIiwic3RhZ2VkIjp0cnVlLCJzZWVuQXBwcm92YWwiOiI1LzEifQ==
  kind: Secret
  metadata:
    annotations:
      quintet.dev/history-source: Package/579d052-function-rollout-rollback/orders
    creationTimestamp: "2026-12-30T09:18:01Z"
    labels:
      quintet.dev/history-of: function
    name: quintet-record-29dbf8cc39ad613b5a3d22920e22023c
    namespace: 579d052-function-rollout-rollback
    uid: c851c66a-9d00-4452-8c60-9c33822f3b66
  type: quintet.dev/rollout-record.v1
run: 579d052-function-rollout-rollback
story: function-rollout
