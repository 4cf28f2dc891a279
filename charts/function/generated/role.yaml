---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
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
kind: Role
metadata:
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
