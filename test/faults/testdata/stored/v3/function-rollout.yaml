act: roll out
done:
- 'restart Deployment/function-canary: second'
- 'restart Deployment/function-b: second'
- 'restart Deployment/function-a: second'
inFlight:
  Deployment/function-a: 'restart Deployment/function-a: second'
  Deployment/function-b: 'restart Deployment/function-b: second'
objects:
- apiVersion: v1
  data:
    history.v1.json: |-
      {
        "source": {
          "kind": "Package",
          "namespace": "v3-function-rollout",
          "name": "orders",
          "uid": "5bba46de-d679-4f25-9fd5-95bdb791282f"
        },
        "revisions": [
          {
            "number": 1,
            "time": "2026-12-30T09:51:58Z",
            "title": "first",
            "manager": "user",
            "outcome": "Good"
          },
          {
            "number": 2,
            "time": "2026-12-30T09:52:00Z",
            "title": "second",
            "manager": "faults.test",
            "outcome": "Pending"
          }
        ]
      }
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-30T09:51:58Z"
    labels:
      quintet.dev/history-of: function
    name: quintet-history-5bba46de-d679-4f25-9fd5-95bdb791282f
    namespace: v3-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      kind: Package
      name: orders
      uid: 5bba46de-d679-4f25-9fd5-95bdb791282f
    uid: fe436db1-815c-4373-9d4b-89bca8ac15d1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-30T09:52:00.656120948Z"
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"a"},"annotations":{"quintet.dev/package":"v3-function-rollout/orders","quintet.dev/package-image":"second"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"a"}},"template":{"metadata":{"labels":{"function":"a"},"annotations":{"quintet.dev/config-digest":"2c96eb2942fa3112c2e5e9e71a7e5b29"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-a-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"second","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: v3-function-rollout/orders
      quintet.dev/package-image: second
    creationTimestamp: "2026-12-30T09:51:59Z"
    generation: 2
    labels:
      function: a
    name: function-a
    namespace: v3-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: a
      uid: a0cfecc4-9216-4685-a572-4122a432b39b
    uid: 849fde2c-abcb-4475-845d-7e906dfdc4d2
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
          quintet.dev/config-digest: 2c96eb2942fa3112c2e5e9e71a7e5b29
        labels:
          function: a
      spec:
        containers:
        - env:
          - name: FS_CONFIG_PATH
            value: /config/config.yaml
          image: second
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
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-30T09:52:00.653319164Z"
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"b"},"annotations":{"quintet.dev/package":"v3-function-rollout/orders","quintet.dev/package-image":"second"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"b"}},"template":{"metadata":{"labels":{"function":"b"},"annotations":{"quintet.dev/config-digest":"44bceeac9b46161ea71f6045e729bcc4"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-b-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"second","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: v3-function-rollout/orders
      quintet.dev/package-image: second
    creationTimestamp: "2026-12-30T09:51:59Z"
    generation: 2
    labels:
      function: b
    name: function-b
    namespace: v3-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: b
      uid: 0d04b829-ef0a-4917-ac8f-5f079062bfd9
    uid: 6512ee74-f680-47bb-a8b2-be35581ef491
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
          quintet.dev/config-digest: 44bceeac9b46161ea71f6045e729bcc4
        labels:
          function: b
      spec:
        containers:
        - env:
          - name: FS_CONFIG_PATH
            value: /config/config.yaml
          image: second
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
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"c"},"annotations":{"quintet.dev/package":"v3-function-rollout/orders","quintet.dev/package-image":"first"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"c"}},"template":{"metadata":{"labels":{"function":"c"},"annotations":{"quintet.dev/config-digest":"e21ec9edb747eb2b04aaaab0132c14c5"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-c-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"first","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: v3-function-rollout/orders
      quintet.dev/package-image: first
    creationTimestamp: "2026-12-30T09:51:59Z"
    generation: 1
    labels:
      function: c
    name: function-c
    namespace: v3-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: c
      uid: a72442f4-d6a7-4181-8ce5-782945bb3d87
    uid: 95bf500f-b220-45b5-8f86-be725194eb45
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
          quintet.dev/config-digest: e21ec9edb747eb2b04aaaab0132c14c5
        labels:
          function: c
      spec:
        containers:
        - env:
          - name: FS_CONFIG_PATH
            value: /config/config.yaml
          image: first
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
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"canary"},"annotations":{"quintet.dev/package":"v3-function-rollout/orders","quintet.dev/package-image":"second"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"canary"}},"template":{"metadata":{"labels":{"function":"canary"},"annotations":{"quintet.dev/config-digest":"0e76691cc15eb3f5e4b400ed9f601cad"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-canary-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"second","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: v3-function-rollout/orders
      quintet.dev/package-image: second
    creationTimestamp: "2026-12-30T09:51:59Z"
    generation: 3
    labels:
      function: canary
    name: function-canary
    namespace: v3-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: canary
      uid: c07f1f48-8542-4798-bed4-db920d6b16b8
    uid: cd4ac5e2-6ee4-4529-8e5d-5f1d422e7ebc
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
          quintet.dev/config-digest: 0e76691cc15eb3f5e4b400ed9f601cad
        labels:
          function: canary
      spec:
        containers:
        - env:
          - name: FS_CONFIG_PATH
            value: /config/config.yaml
          image: second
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
    observedGeneration: 3
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: fs.functionstream.github.io/v1alpha1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-30T09:51:58Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v3-function-rollout
      package: orders
      quintet.dev/wave: "1"
    name: a
    namespace: v3-function-rollout
    uid: a0cfecc4-9216-4685-a572-4122a432b39b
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
    - lastTransitionTime: "2026-12-30T09:51:59Z"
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
    creationTimestamp: "2026-12-30T09:51:58Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v3-function-rollout
      package: orders
      quintet.dev/wave: "1"
    name: b
    namespace: v3-function-rollout
    uid: 0d04b829-ef0a-4917-ac8f-5f079062bfd9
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
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-30T09:51:59Z"
      message: All pods of Deployment function-b are up to date and available
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    selector: function=b
    updatedReplicas: 1
- apiVersion: fs.functionstream.github.io/v1alpha1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-30T09:51:59Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v3-function-rollout
      package: orders
      quintet.dev/wave: "1"
    name: c
    namespace: v3-function-rollout
    uid: a72442f4-d6a7-4181-8ce5-782945bb3d87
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
    - lastTransitionTime: "2026-12-30T09:51:59Z"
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
    creationTimestamp: "2026-12-30T09:51:58Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v3-function-rollout
      package: orders
      quintet.dev/wave: "0"
    name: canary
    namespace: v3-function-rollout
    uid: c07f1f48-8542-4798-bed4-db920d6b16b8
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
    - lastTransitionTime: "2026-12-30T09:52:00Z"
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
    creationTimestamp: "2026-12-30T09:51:57Z"
    labels:
      faults.quintet.dev/run: v3-function-rollout
      kubernetes.io/metadata.name: v3-function-rollout
    name: v3-function-rollout
    uid: 7ad7037d-535e-491c-ab6e-f701d89a3f60
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: fs.functionstream.github.io/v1alpha1
  kind: Package
  metadata:
    annotations:
      quintet.dev/max-in-flight: "2"
    creationTimestamp: "2026-12-30T09:51:57Z"
    finalizers:
    - quintet.dev/package-protection
    generation: 2
    labels:
      faults.quintet.dev/run: v3-function-rollout
    name: orders
    namespace: v3-function-rollout
    uid: 5bba46de-d679-4f25-9fd5-95bdb791282f
  spec:
    functionType:
      cloud:
        image: second
    modules:
      enrich: {}
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T09:52:00Z"
      message: Rollout in progress; revision 2 (second)
      observedGeneration: 2
      reason: RollingOut
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-30T09:52:00Z"
      message: No target is failing, and some have yet to become healthy
      observedGeneration: 2
      reason: Progressing
      status: Unknown
      type: Healthy
    - lastTransitionTime: "2026-12-30T09:52:00Z"
      message: Rollout in progress; revision 2 (second)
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
    users:
    - v3-function-rollout/a
    - v3-function-rollout/b
    - v3-function-rollout/c
    - v3-function-rollout/canary
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImEiCiJzdWJzY3JpcHRpb25OYW1lIjogImZzLWEiCg==
    digest-key: TkM1U1pKN0lFUkFRTjJDRFpWSFNDUEUyUVI=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T09:51:59Z"
    labels:
      function: a
      quintet.dev/function-secret: config
    name: function-a-config
    namespace: v3-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: a
      uid: a0cfecc4-9216-4685-a572-4122a432b39b
    uid: fae28e3b-db64-4bf6-ad77-dc9240ac7d20
  type: Opaque
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImIiCiJzdWJzY3JpcHRpb25OYW1lIjogImZzLWIiCg==
    digest-key: TVZSQUJZUURRTVpLMk5aT0EyNjU1R0c2RFM=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T09:51:59Z"
    labels:
      function: b
      quintet.dev/function-secret: config
    name: function-b-config
    namespace: v3-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: b
      uid: 0d04b829-ef0a-4917-ac8f-5f079062bfd9
    uid: 3f925e20-9357-4b5e-bc74-fe4c44c9cc32
  type: Opaque
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImMiCiJzdWJzY3JpcHRpb25OYW1lIjogImZzLWMiCg==
    digest-key: R1FIVUsyV0JLUkU1TldTWURKRkdIVVdFSVo=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T09:51:59Z"
    labels:
      function: c
      quintet.dev/function-secret: config
    name: function-c-config
    namespace: v3-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: c
      uid: a72442f4-d6a7-4181-8ce5-782945bb3d87
    uid: 8c6127e1-b5fa-48cd-a7f5-759e14813be8
  type: Opaque
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImNhbmFyeSIKInN1YnNjcmlwdGlvbk5hbWUiOiAiZnMtY2FuYXJ5Igo=
    digest-key: T1lHUFZHQVkzN01ZQ1pWU0I1NjZNRDRNTUY=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T09:51:59Z"
    labels:
      function: canary
      quintet.dev/function-secret: config
    name: function-canary-config
    namespace: v3-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: canary
      uid: c07f1f48-8542-4798-bed4-db920d6b16b8
    uid: 5cff9272-26ce-4932-b569-3658e64b68cf
  type: Opaque
- apiVersion: v1
  data:
    record.v2: eyJzb3VyY2UiOnsia2luZCI6IlBhY2thZ2UiLCJuYW1lc3BhY2UiOiJ2My1mdW5jdGlvbi1yb2xsb3V0IiwibmFtZSI6Im9yZGVycyIsInVpZCI6IjViYmE0NmRlLWQ2NzktNGYyNS05ZmQ1LTk1YmRiNzkxMjgyZiJ9LCJyZXZpc2lvbnMiOlt7Im51bWJlciI6MSwidGltZSI6IjIwMjYtMTItMzBUMDk6NTE6NThaIiwidGl0bGUiOiJmaXJzdCIsIm1hbmFnZXIiOiJ1c2VyIiwib3V0Y29tZSI6Ikdvb2QifSx7Im51bWJlciI6MiwidGltZSI6IjIwMjYtMTItMzBUMDk6NTI6MDBaIiwidGl0bGUiOiJzZWNvbmQiLCJtYW5hZ2VyIjoiZmF1bHRzLnRlc3QiLCJvdXRjb21lIjoiUGVuZGluZyJ9XSwibmFtZXNwYWNlVUlEIjoiN2FkNzAzN2QtNTM1ZS00OTFjLWFiNmUtZjcwMWQ4OWEzZjYwIiwiZGlnZXN0IjoiMWU5YzIwOTNmODBlNTIxZjk3Mzg2NWY4MDI0ZmJkNGY4ODU5Yjc3YTc1MDhkY2RlNzQzNzU1Y2UxY2I4Mzc4NCIsIm1vdmVkSW5TdGFnZXMiOnRydWUsImRhdGEiOnsiMSI6eyJhdXRoTmFtZXNwYWNlcyI6IktnPT0iLCJhdXRoUGFyYW1zIjoiIiwiYXV0aFBsdWdpbiI6IiIsImltYWdlIjoiWm1seWMzUT0iLCJzZXJ2aWNlVXJsIjoiY0hWc2MyRnlPaTh2WW5KdmEyVnlMbWx1ZG1Gc2FXUTZOalkxTUE9PSJ9LCIyIjp7ImF1dGhOYW1lc3BhY2VzIjoiS2c9PSIsImF1dGhQYXJhbXMiOiIiLCJhdXRoUGx1Z2luIjoiIiwiaW1hZ2UiOiJjMlZqYjI1ayIsInNlcnZpY2VVcmwiOiJjSFZzYzJGeU9pOHZZbkp2YTJWeUxtbHVkbUZzYVdRNk5qWTFNQT09In19fQ==
  kind: Secret
  metadata:
    annotations:
      quintet.dev/history-source: Package/v3-function-rollout/orders
    creationTimestamp: "2026-12-30T09:51:58Z"
    labels:
      quintet.dev/history-of: function
    name: quintet-record-7bda44fb32224a44d720b370a68114de
    namespace: v3-function-rollout
    uid: 56ba28b1-af8c-4c6c-b6ac-860d89ea4736
  type: quintet.dev/rollout-record.v1
run: v3-function-rollout
story: function-rollout
