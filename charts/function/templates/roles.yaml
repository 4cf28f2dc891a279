{{- /*
Only what gives a tenant no new power. A Function's config is secret, so view does not get it. Writing a Function
hands out the shared Pulsar credentials, and writing a Package chooses the code that other namespaces run.
*/}}
{{- range $role, $resource := dict "view" "packages" "edit" "functions" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "common.name" $ }}-{{ $role }}
  labels:
    {{- include "common.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  - apiGroups: [fs.functionstream.github.io]
    resources: [{{ $resource }}]
    verbs: [get, list, watch]
{{- end }}
