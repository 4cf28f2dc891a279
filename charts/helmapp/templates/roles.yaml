{{- $name := include "common.name" . }}
{{- /* The API server has no verbs publish, review and administer. The admission policy asks for them. */}}
{{- range $role, $verb := dict "publisher" "publish" "reviewer" "review" "administrator" "administer" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- include "common.labels" $ | nindent 4 }}
rules:
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplications, helmapplicationversions, helmcategories]
    verbs: [get, list, watch]
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplicationversions/status]
    verbs: [get, update, patch]
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplicationversions]
    verbs: [{{ $verb }}]
  {{- if ne $role "reviewer" }}
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplications, helmapplicationversions{{ if eq $role "administrator" }}, helmcategories{{ end }}]
    verbs: [create, update, patch, delete]
  {{- end }}
{{- end }}
