---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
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
kind: Role
metadata:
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
