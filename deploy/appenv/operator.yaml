# Generated from the chart appenv with its default values.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: quintet-appenv
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "appenv"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: appenv
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appenv-stuck-pods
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
    app.kubernetes.io/name: appenv
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appenv
rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    - secrets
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
    - patch
    - watch
  - apiGroups:
    - ""
    resources:
    - serviceaccounts
    verbs:
    - list
    - watch
  - apiGroups:
    - admissionregistration.k8s.io
    resourceNames:
    - quintet-revisions
    resources:
    - mutatingadmissionpolicybindings
    verbs:
    - list
    - watch
  - apiGroups:
    - apiextensions.k8s.io
    resourceNames:
    - appenvs.sys.bytetrade.io
    - applicationmanagers.app.bytetrade.io
    - helmreleases.helm.toolkit.fluxcd.io
    - systemenvs.sys.bytetrade.io
    - userenvs.sys.bytetrade.io
    resources:
    - customresourcedefinitions
    verbs:
    - list
    - watch
  - apiGroups:
    - app.bytetrade.io
    resources:
    - applicationmanagers
    verbs:
    - get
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
    - coordination.k8s.io
    resourceNames:
    - env-batch-lock
    resources:
    - leases
    verbs:
    - get
    - list
    - watch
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
    - sys.bytetrade.io
    resources:
    - appenvs
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - sys.bytetrade.io
    resources:
    - appenvs/status
    - systemenvs/status
    - userenvs/status
    verbs:
    - patch
  - apiGroups:
    - sys.bytetrade.io
    resources:
    - systemenvs
    - userenvs
    verbs:
    - list
    - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: appenv
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appenv-metrics-auth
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
  name: quintet-appenv-metrics-reader
  labels:
    app.kubernetes.io/name: "appenv"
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
    app.kubernetes.io/name: appenv
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appenv-stuck-pods
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-appenv-stuck-pods
subjects:
  - kind: ServiceAccount
    name: quintet-appenv
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: appenv
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appenv
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-appenv
subjects:
  - kind: ServiceAccount
    name: quintet-appenv
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: appenv
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appenv-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-appenv-metrics-auth
subjects:
  - kind: ServiceAccount
    name: quintet-appenv
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: appenv
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appenv
  namespace: quintet-system
rules:
  - apiGroups:
    - ""
    resources:
    - secrets
    verbs:
    - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: appenv
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appenv-leader-election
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
    - appenv.quintet.dev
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
    app.kubernetes.io/name: appenv
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appenv
  namespace: quintet-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: quintet-appenv
subjects:
  - kind: ServiceAccount
    name: quintet-appenv
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: appenv
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-appenv-leader-election
  namespace: quintet-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: quintet-appenv-leader-election
subjects:
  - kind: ServiceAccount
    name: quintet-appenv
    namespace: "quintet-system"
---
apiVersion: v1
kind: Service
metadata:
  name: quintet-appenv
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "appenv"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: "appenv"
    app.kubernetes.io/part-of: quintet
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quintet-appenv
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "appenv"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: "appenv"
      app.kubernetes.io/part-of: quintet
  template:
    metadata:
      labels:
        app.kubernetes.io/name: appenv
        app.kubernetes.io/part-of: quintet
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: quintet-appenv
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: "ghcr.io/quintet-dev/appenv:0.1.0"
          imagePullPolicy: "IfNotPresent"
          args:
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
            - --concurrent=16
            - "--zap-log-level=info"
            - "--settle=1s"
            - "--settle-max=0s"
            - "--restart-interval=30s"
            - "--trust-app-owner=false"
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
---
# RBAC cannot confine a right to one label or annotation, so this does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: quintet-appenv
  labels:
    app.kubernetes.io/name: "appenv"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [namespaces]}
      - {apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [secrets, configmaps]}
  matchConditions:
    # In any namespace, since kustomize can move the operator and would not rewrite this.
    - name: the-operator
      expression: request.userInfo.username.matches('^system:serviceaccount:[^:]+:quintet-appenv$')
  validations:
    - message: the operator may change only the label and the annotation quintet.dev/revisions of a Namespace
      expression: >-
        request.operation != 'UPDATE' || (
          object.metadata.?labels.orValue({}).transformMap(k, v, k != 'quintet.dev/revisions', v) ==
            oldObject.metadata.?labels.orValue({}).transformMap(k, v, k != 'quintet.dev/revisions', v) &&
          object.metadata.?annotations.orValue({}).transformMap(k, v, k != 'quintet.dev/revisions', v) ==
            oldObject.metadata.?annotations.orValue({}).transformMap(k, v, k != 'quintet.dev/revisions', v) &&
          object.metadata.?finalizers.orValue([]) == oldObject.metadata.?finalizers.orValue([]) &&
          dyn(object.metadata).?ownerReferences.orValue([]) == dyn(oldObject.metadata).?ownerReferences.orValue([]))
    - message: the operator may delete only its own copies and records
      expression: >-
        request.operation != 'DELETE' ||
          oldObject.metadata.?labels.orValue({}).exists(k, k in ['quintet.dev/copy', 'quintet.dev/history-of'])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: quintet-appenv
  labels:
    app.kubernetes.io/name: "appenv"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: quintet-appenv
  validationActions: [Deny]
