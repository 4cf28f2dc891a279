---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quintet-helmapp
rules:
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - helmapplications.application.kubesphere.io
  - helmapplicationversions.application.kubesphere.io
  - helmcategories.application.kubesphere.io
  resources:
  - customresourcedefinitions
  verbs:
  - list
  - watch
- apiGroups:
  - application.kubesphere.io
  resources:
  - helmapplications
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - application.kubesphere.io
  resources:
  - helmapplications/status
  - helmapplicationversions/status
  - helmcategories/status
  verbs:
  - patch
- apiGroups:
  - application.kubesphere.io
  resources:
  - helmapplicationversions
  verbs:
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - application.kubesphere.io
  resources:
  - helmcategories
  verbs:
  - create
  - list
  - patch
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
