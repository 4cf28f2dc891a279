# Generated from the chart appgroup with its default values.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: appgroup-executor
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "appgroup"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: quintet-appgroup
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "appgroup"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: appgroup
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appgroup
rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - get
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
    - create
    - delete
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
    - get
    - list
  - apiGroups:
    - apiextensions.k8s.io
    resourceNames:
    - applicationgroups.orkestra.azure.microsoft.com
    - helmcharts.source.toolkit.fluxcd.io
    - helmreleases.helm.toolkit.fluxcd.io
    - helmrepositories.source.toolkit.fluxcd.io
    - ocirepositories.source.toolkit.fluxcd.io
    resources:
    - customresourcedefinitions
    verbs:
    - list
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
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - orkestra.azure.microsoft.com
    resources:
    - applicationgroups
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - orkestra.azure.microsoft.com
    resources:
    - applicationgroups/status
    verbs:
    - patch
  - apiGroups:
    - source.toolkit.fluxcd.io
    resources:
    - helmcharts
    verbs:
    - create
    - delete
    - get
    - list
  - apiGroups:
    - source.toolkit.fluxcd.io
    resources:
    - helmrepositories
    - ocirepositories
    verbs:
    - create
    - delete
    - get
    - list
    - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: appgroup
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appgroup-metrics-auth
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
  name: quintet-appgroup-metrics-reader
  labels:
    app.kubernetes.io/name: "appgroup"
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
    app.kubernetes.io/name: appgroup
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appgroup
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-appgroup
subjects:
  - kind: ServiceAccount
    name: quintet-appgroup
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: appgroup
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appgroup-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-appgroup-metrics-auth
subjects:
  - kind: ServiceAccount
    name: quintet-appgroup
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: appgroup
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appgroup
  namespace: quintet-system
rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - create
    - patch
  - apiGroups:
    - ""
    resources:
    - secrets
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - create
    - delete
    - get
    - list
    - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: appgroup
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appgroup-leader-election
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
    - appgroup.quintet.dev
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
    app.kubernetes.io/name: appgroup
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appgroup
  namespace: quintet-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: quintet-appgroup
subjects:
  - kind: ServiceAccount
    name: quintet-appgroup
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: appgroup
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appgroup-leader-election
  namespace: quintet-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: quintet-appgroup-leader-election
subjects:
  - kind: ServiceAccount
    name: quintet-appgroup
    namespace: "quintet-system"
---
apiVersion: v1
kind: Service
metadata:
  name: quintet-appgroup
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "appgroup"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: "appgroup"
    app.kubernetes.io/part-of: quintet
  ports:
    - name: staging
      port: 8090
      targetPort: staging
    - name: metrics
      port: 8443
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quintet-appgroup
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "appgroup"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: "appgroup"
      app.kubernetes.io/part-of: quintet
  template:
    metadata:
      labels:
        app.kubernetes.io/name: appgroup
        app.kubernetes.io/part-of: quintet
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: quintet-appgroup
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: "ghcr.io/quintet-dev/appgroup:0.1.0"
          imagePullPolicy: "IfNotPresent"
          args:
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
            - --concurrent=16
            - "--zap-log-level=info"
            - "--workflow-parallelism=10"
            - "--disable-remediation=false"
            - "--step-grace=30s"
            - "--executor-service-account=appgroup-executor"
            - "--keptn-image=azureorkestra/keptn-executor:v0.1.0"
            - "--staging-bind-address=:8090"
            - "--staging-advertise-url=http://quintet-appgroup.quintet-system.svc.cluster.local:8090"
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
            - containerPort: 8090
              name: staging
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
