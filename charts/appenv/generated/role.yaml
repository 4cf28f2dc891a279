---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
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
kind: Role
metadata:
  name: quintet-appenv
  namespace: quintet-system
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - update
