# Generated from the chart cozystack-config with its default values.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: quintet-cozystack-config
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "cozystack-config"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: cozystack-config
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-cozystack-config-stuck-pods
rules:
  - apiGroups:
    - ""
    resources:
    - pods/eviction
    verbs:
    - create
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: cozystack-config
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-cozystack-config
rules:
  - apiGroups:
    - ""
    resources:
    - events
    - pods
    verbs:
    - list
  - apiGroups:
    - ""
    resourceNames:
    - cozystack-values
    resources:
    - secrets
    verbs:
    - list
    - watch
  - apiGroups:
    - apiextensions.k8s.io
    resourceNames:
    - applicationdefinitions.cozystack.io
    - cozystackresourcedefinitions.cozystack.io
    - helmcharts.source.toolkit.fluxcd.io
    - helmreleases.helm.toolkit.fluxcd.io
    - ocirepositories.source.toolkit.fluxcd.io
    resources:
    - customresourcedefinitions
    verbs:
    - list
    - watch
  - apiGroups:
    - apps
    resourceNames:
    - cozystack-api
    resources:
    - daemonsets
    - deployments
    verbs:
    - list
    - patch
    - watch
  - apiGroups:
    - apps
    resources:
    - daemonsets
    - deployments
    - statefulsets
    verbs:
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - replicasets
    verbs:
    - list
  - apiGroups:
    - cozystack.io
    resources:
    - applicationdefinitions
    - cozystackresourcedefinitions
    verbs:
    - list
    - watch
  - apiGroups:
    - cozystack.io
    resources:
    - applicationdefinitions/status
    - cozystackresourcedefinitions/status
    verbs:
    - patch
  - apiGroups:
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
    - patch
  - apiGroups:
    - helm.toolkit.fluxcd.io
    resources:
    - helmreleases
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - source.toolkit.fluxcd.io
    resources:
    - helmcharts
    verbs:
    - create
    - delete
    - get
    - list
    - watch
  - apiGroups:
    - source.toolkit.fluxcd.io
    resources:
    - ocirepositories
    verbs:
    - create
    - delete
    - list
    - patch
    - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: cozystack-config
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-cozystack-config-metrics-auth
rules:
  - apiGroups:
    - authentication.k8s.io
    resources:
    - tokenreviews
    verbs:
    - create
  - apiGroups:
    - authorization.k8s.io
    resources:
    - subjectaccessreviews
    verbs:
    - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quintet-cozystack-config-metrics-reader
  labels:
    app.kubernetes.io/name: "cozystack-config"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: cozystack-config
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-cozystack-config-stuck-pods
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-cozystack-config-stuck-pods
subjects:
  - kind: ServiceAccount
    name: quintet-cozystack-config
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: cozystack-config
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-cozystack-config
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-cozystack-config
subjects:
  - kind: ServiceAccount
    name: quintet-cozystack-config
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: cozystack-config
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-cozystack-config-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-cozystack-config-metrics-auth
subjects:
  - kind: ServiceAccount
    name: quintet-cozystack-config
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: cozystack-config
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-cozystack-config
  namespace: quintet-system
rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - create
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - ""
    resources:
    - secrets
    verbs:
    - create
    - delete
    - get
    - list
    - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: cozystack-config
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-cozystack-config-leader-election
  namespace: quintet-system
rules:
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - create
  - apiGroups:
    - coordination.k8s.io
    resourceNames:
    - cozystack-config.quintet.dev
    resources:
    - leases
    verbs:
    - get
    - update
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - create
    - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: cozystack-config
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-cozystack-config
  namespace: quintet-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: quintet-cozystack-config
subjects:
  - kind: ServiceAccount
    name: quintet-cozystack-config
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: cozystack-config
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-cozystack-config-leader-election
  namespace: quintet-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: quintet-cozystack-config-leader-election
subjects:
  - kind: ServiceAccount
    name: quintet-cozystack-config
    namespace: "quintet-system"
---
apiVersion: v1
kind: Service
metadata:
  name: quintet-cozystack-config
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "cozystack-config"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: "cozystack-config"
    app.kubernetes.io/part-of: quintet
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quintet-cozystack-config
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "cozystack-config"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: "cozystack-config"
      app.kubernetes.io/part-of: quintet
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cozystack-config
        app.kubernetes.io/part-of: quintet
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: quintet-cozystack-config
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: "ghcr.io/quintet-dev/cozystack-config:0.1.0"
          imagePullPolicy: "IfNotPresent"
          args:
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
            - --concurrent=16
            - "--zap-log-level=info"
            - "--restart-kind=auto"
            - "--restart-namespace=cozy-system"
            - "--restart-name=cozystack-api"
            - "--debounce=5s"
            - "--debounce-max-wait=1m"
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: MEMORY_LIMIT_MIB
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: 1Mi}
            - name: GOMEMLIMIT
              value: $(MEMORY_LIMIT_MIB)000000
          ports:
            - containerPort: 8081
              name: probes
            - containerPort: 8443
              name: metrics
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 20m
              memory: 96Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /tmp
              name: tmp
      volumes:
        - emptyDir: {}
          name: tmp
