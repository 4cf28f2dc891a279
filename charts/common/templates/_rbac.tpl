{{- define "common.rbac" -}}
{{- $name := include "common.name" . }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "common.metadata" . | nindent 2 }}
{{- range .Files.Get "generated/role.yaml" | splitList "---\n" | compact }}
{{- $role := fromYaml . }}
{{ include "common.boundRole" (dict "root" $ "kind" $role.kind "name" $name "rules" $role.rules) }}
{{- end }}
{{ include "common.boundRole" (dict "root" . "kind" "Role" "name" (print $name "-leader-election") "rules" (list
  (dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "verbs" (list "create"))
  (dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "verbs" (list "get" "update")
    "resourceNames" (list (print .Chart.Name ".quintet.dev")))
  (dict "apiGroups" (list "") "resources" (list "events") "verbs" (list "create" "patch")))) }}
{{- if .Values.metrics.enabled }}
{{ include "common.boundRole" (dict "root" . "kind" "ClusterRole" "name" (print $name "-metrics-auth") "rules" (list
  (dict "apiGroups" (list "authentication.k8s.io") "resources" (list "tokenreviews") "verbs" (list "create"))
  (dict "apiGroups" (list "authorization.k8s.io") "resources" (list "subjectaccessreviews") "verbs" (list "create")))) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-metrics-reader
  labels: {{- include "common.labels" . | nindent 4 }}
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
{{- end }}
{{- end }}

{{/* A Role or ClusterRole and its binding to the operator. It takes a dict: root, kind, name, rules. */}}
{{- define "common.boundRole" -}}
{{- $metadata := dict "name" .name "labels" (include "common.labels" .root | fromYaml) }}
{{- if eq .kind "Role" }}
{{- $_ := set $metadata "namespace" .root.Release.Namespace }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: {{ .name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "common.name" .root }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}
