# Generated from the chart function with its default values.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: quintet-function
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "function"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: function
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-function
rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    - secrets
    verbs:
    - create
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - ""
    resources:
    - events
    - pods
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - namespaces
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apiextensions.k8s.io
    resourceNames:
    - functions.fs.functionstream.github.io
    - packages.fs.functionstream.github.io
    resources:
    - customresourcedefinitions
    verbs:
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - deployments
    verbs:
    - create
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - apps
    resources:
    - replicasets
    verbs:
    - list
  - apiGroups:
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
    - patch
  - apiGroups:
    - fs.functionstream.github.io
    resources:
    - functions
    - packages
    verbs:
    - list
    - patch
    - watch
  - apiGroups:
    - fs.functionstream.github.io
    resources:
    - functions/finalizers
    verbs:
    - update
  - apiGroups:
    - fs.functionstream.github.io
    resources:
    - functions/status
    - packages/status
    verbs:
    - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: function
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-function-metrics-auth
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
  name: quintet-function-metrics-reader
  labels:
    app.kubernetes.io/name: "function"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quintet-function-edit
  labels:
    app.kubernetes.io/name: "function"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [fs.functionstream.github.io]
    resources: [functions]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quintet-function-view
  labels:
    app.kubernetes.io/name: "function"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [fs.functionstream.github.io]
    resources: [packages]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: function
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-function
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-function
subjects:
  - kind: ServiceAccount
    name: quintet-function
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: function
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-function-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-function-metrics-auth
subjects:
  - kind: ServiceAccount
    name: quintet-function
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: function
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-function
  namespace: quintet-system
rules:
  - apiGroups:
    - ""
    resources:
    - secrets
    verbs:
    - delete
    - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: function
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-function-leader-election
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
    - function.quintet.dev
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
    app.kubernetes.io/name: function
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-function
  namespace: quintet-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: quintet-function
subjects:
  - kind: ServiceAccount
    name: quintet-function
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: function
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-function-leader-election
  namespace: quintet-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: quintet-function-leader-election
subjects:
  - kind: ServiceAccount
    name: quintet-function
    namespace: "quintet-system"
---
apiVersion: v1
kind: Service
metadata:
  name: quintet-function
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "function"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: "function"
    app.kubernetes.io/part-of: quintet
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quintet-function
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "function"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: "function"
      app.kubernetes.io/part-of: quintet
  template:
    metadata:
      labels:
        app.kubernetes.io/name: function
        app.kubernetes.io/part-of: quintet
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: quintet-function
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: "ghcr.io/quintet-dev/function:0.1.0"
          imagePullPolicy: "IfNotPresent"
          args:
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
            - --concurrent=16
            - "--zap-log-level=info"
            - "--shared-package-namespaces=*"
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
            - name: PULSAR_SERVICE_URL
              value: ""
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
