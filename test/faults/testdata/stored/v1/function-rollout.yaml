act: roll out
done:
- 'restart Deployment/function-canary: second'
- 'restart Deployment/function-a: second'
inFlight:
  Deployment/function-a: 'restart Deployment/function-a: second'
objects:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      quintet.dev/moved-at: "2026-12-25T12:25:37.81146186Z"
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"a"},"annotations":{"quintet.dev/package":"v1-function-rollout/orders","quintet.dev/package-image":"second"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"a"}},"template":{"metadata":{"labels":{"function":"a"},"annotations":{"quintet.dev/config-digest":"2b8a6cd5d334dd5c984be6b8cfc045c6"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-a-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"second","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: v1-function-rollout/orders
      quintet.dev/package-image: second
    creationTimestamp: "2026-12-25T12:25:33Z"
    generation: 2
    labels:
      function: a
    name: function-a
    namespace: v1-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: a
      uid: c4cb4acb-cd4f-4eff-bcfb-5f3af72fa347
    uid: 84befe2d-08cd-402e-8b0e-bd5d7d603233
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
          quintet.dev/config-digest: 2b8a6cd5d334dd5c984be6b8cfc045c6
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
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"b"},"annotations":{"quintet.dev/package":"v1-function-rollout/orders","quintet.dev/package-image":"first"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"b"}},"template":{"metadata":{"labels":{"function":"b"},"annotations":{"quintet.dev/config-digest":"67f0119c5eebcc4ee8ef302da5f138a1"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-b-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"first","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: v1-function-rollout/orders
      quintet.dev/package-image: first
    creationTimestamp: "2026-12-25T12:25:34Z"
    generation: 1
    labels:
      function: b
    name: function-b
    namespace: v1-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: b
      uid: be88feb4-41e6-4c00-bc3e-63a81d958286
    uid: 9bbb820d-6181-411b-ad94-4c585f1e5a3a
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
          quintet.dev/config-digest: 67f0119c5eebcc4ee8ef302da5f138a1
        labels:
          function: b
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
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"c"},"annotations":{"quintet.dev/package":"v1-function-rollout/orders","quintet.dev/package-image":"first"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"c"}},"template":{"metadata":{"labels":{"function":"c"},"annotations":{"quintet.dev/config-digest":"70b1cbb64c4b048917a42bd9e7e41896"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-c-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"first","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: v1-function-rollout/orders
      quintet.dev/package-image: first
    creationTimestamp: "2026-12-25T12:25:34Z"
    generation: 1
    labels:
      function: c
    name: function-c
    namespace: v1-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: c
      uid: 3957703b-7d72-4653-ab19-644cd11f0296
    uid: d5b181ca-92b1-43a6-9bb9-62aa112343ec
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
          quintet.dev/config-digest: 70b1cbb64c4b048917a42bd9e7e41896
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
      quintet.dev/owned-fields: '{"metadata":{"labels":{"function":"canary"},"annotations":{"quintet.dev/package":"v1-function-rollout/orders","quintet.dev/package-image":"second"}},"spec":{"replicas":1,"selector":{"matchLabels":{"function":"canary"}},"template":{"metadata":{"labels":{"function":"canary"},"annotations":{"quintet.dev/config-digest":"7ac8f8f0717f46af95234dfd72b2a88f"}},"spec":{"volumes":[{"name":"function-config","secret":{"secretName":"function-canary-config","items":[{"key":"config.yaml","path":"config.yaml"}],"defaultMode":292}}],"containers":[{"name":"function","image":"second","env":[{"name":"FS_CONFIG_PATH","value":"/config/config.yaml"}],"resources":{},"volumeMounts":[{"name":"function-config","readOnly":true,"mountPath":"/config"}]}]}},"strategy":{}}}'
      quintet.dev/package: v1-function-rollout/orders
      quintet.dev/package-image: second
    creationTimestamp: "2026-12-25T12:25:33Z"
    generation: 3
    labels:
      function: canary
    name: function-canary
    namespace: v1-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: canary
      uid: 53039b13-cfb2-4f80-b39b-a683bdda20a9
    uid: e5df6461-d8a9-45d7-b01c-227dce01dea4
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
          quintet.dev/config-digest: 7ac8f8f0717f46af95234dfd72b2a88f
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
    creationTimestamp: "2026-12-25T12:25:32Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v1-function-rollout
      package: orders
      quintet.dev/wave: "1"
    name: a
    namespace: v1-function-rollout
    uid: c4cb4acb-cd4f-4eff-bcfb-5f3af72fa347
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
    - lastTransitionTime: "2026-12-25T12:25:35Z"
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
    creationTimestamp: "2026-12-25T12:25:32Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v1-function-rollout
      package: orders
      quintet.dev/wave: "1"
    name: b
    namespace: v1-function-rollout
    uid: be88feb4-41e6-4c00-bc3e-63a81d958286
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
    - lastTransitionTime: "2026-12-25T12:25:35Z"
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
    creationTimestamp: "2026-12-25T12:25:32Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v1-function-rollout
      package: orders
      quintet.dev/wave: "1"
    name: c
    namespace: v1-function-rollout
    uid: 3957703b-7d72-4653-ab19-644cd11f0296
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
    - lastTransitionTime: "2026-12-25T12:25:36Z"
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
    creationTimestamp: "2026-12-25T12:25:32Z"
    generation: 1
    labels:
      faults.quintet.dev/run: v1-function-rollout
      package: orders
      quintet.dev/wave: "0"
    name: canary
    namespace: v1-function-rollout
    uid: 53039b13-cfb2-4f80-b39b-a683bdda20a9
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
    - lastTransitionTime: "2026-12-25T12:25:37Z"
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
    creationTimestamp: "2026-12-25T12:25:30Z"
    labels:
      faults.quintet.dev/run: v1-function-rollout
      kubernetes.io/metadata.name: v1-function-rollout
    name: v1-function-rollout
    uid: 62302659-3fc7-4adb-adac-1558131bc571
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
    creationTimestamp: "2026-12-25T12:25:30Z"
    finalizers:
    - quintet.dev/package-protection
    generation: 2
    labels:
      faults.quintet.dev/run: v1-function-rollout
    name: orders
    namespace: v1-function-rollout
    uid: 2b461e4a-a2be-4256-ad3b-d68c8bb60dcb
  spec:
    functionType:
      cloud:
        image: second
    modules:
      enrich: {}
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T12:25:37Z"
      message: Rollout in progress
      observedGeneration: 2
      reason: RollingOut
      status: Unknown
      type: Ready
    - lastTransitionTime: "2026-12-25T12:25:37Z"
      message: Rollout in progress
      observedGeneration: 2
      reason: RollingOut
      status: "True"
      type: Reconciling
    observedGeneration: 2
    rollout:
      failed: 0
      healthy: 0
      moved: 1
      total: 4
      waiting: 3
    users:
    - v1-function-rollout/a
    - v1-function-rollout/b
    - v1-function-rollout/c
    - v1-function-rollout/canary
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImEiCiJzdWJzY3JpcHRpb25OYW1lIjogImZzLWEiCg==
    digest-key: SVMyNTdDREozNFpPSkI2TllEWDdZUDZXMlM=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-25T12:25:33Z"
    labels:
      function: a
      quintet.dev/function-secret: config
    name: function-a-config
    namespace: v1-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: a
      uid: c4cb4acb-cd4f-4eff-bcfb-5f3af72fa347
    uid: 4413da8d-8f2f-4d78-b71c-131fefb2847c
  type: Opaque
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImIiCiJzdWJzY3JpcHRpb25OYW1lIjogImZzLWIiCg==
    digest-key: MkpSWFFZSE5MTzNGV05TNFQ3TUhCWUJNT1c=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-25T12:25:33Z"
    labels:
      function: b
      quintet.dev/function-secret: config
    name: function-b-config
    namespace: v1-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: b
      uid: be88feb4-41e6-4c00-bc3e-63a81d958286
    uid: 6485f136-9981-4b1c-a643-856bbfaf9041
  type: Opaque
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImMiCiJzdWJzY3JpcHRpb25OYW1lIjogImZzLWMiCg==
    digest-key: WFlDRUU0TUxETVZUUlNJSFJDVTJIQ0pNQ0E=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-25T12:25:33Z"
    labels:
      function: c
      quintet.dev/function-secret: config
    name: function-c-config
    namespace: v1-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: c
      uid: 3957703b-7d72-4653-ab19-644cd11f0296
    uid: 559e5771-54ac-4239-b547-cfaf5af7629a
  type: Opaque
- apiVersion: v1
  data:
    config.yaml: ImNvbmZpZyI6CiAgInJlZ2lvbiI6ICJldSIKIm1vZHVsZSI6ICJlbnJpY2giCiJwYWNrYWdlIjogIm9yZGVycyIKInB1bHNhciI6CiAgImF1dGhQYXJhbXMiOiAiIgogICJhdXRoUGx1Z2luIjogIiIKICAic2VydmljZVVybCI6ICJwdWxzYXI6Ly9icm9rZXIuaW52YWxpZDo2NjUwIgoic291cmNlcyI6CiAgLSAicHVsc2FyIjoKICAgICAgInRvcGljIjogImNhbmFyeSIKInN1YnNjcmlwdGlvbk5hbWUiOiAiZnMtY2FuYXJ5Igo=
    digest-key: VzZVRUI0QzNJNUlJVjRTVFJWWU5RUExNTjU=
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-25T12:25:33Z"
    labels:
      function: canary
      quintet.dev/function-secret: config
    name: function-canary-config
    namespace: v1-function-rollout
    ownerReferences:
    - apiVersion: fs.functionstream.github.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Function
      name: canary
      uid: 53039b13-cfb2-4f80-b39b-a683bdda20a9
    uid: 7595611f-87c3-48a6-af37-efa790d5b8f0
  type: Opaque
run: v1-function-rollout
story: function-rollout
