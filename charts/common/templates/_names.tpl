{{/*
The name of the operator's objects. It leaves out the release name, as a cluster runs each operator once:
a second release then fails on the clash instead of fighting the first.
*/}}
{{- define "common.name" -}}
quintet-{{ .Chart.Name }}
{{- end }}

{{- define "common.selectorLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name | quote }}
app.kubernetes.io/part-of: quintet
{{- end }}

{{- define "common.labels" -}}
{{ include "common.selectorLabels" . }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service | quote }}
{{- end }}

{{/* The metadata of a namespaced object that is named after the operator. */}}
{{- define "common.metadata" -}}
name: {{ include "common.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "common.labels" . | nindent 2 }}
{{- end }}

{{/* The same, with more labels. It takes a dict: root, labels. */}}
{{- define "common.labelledMetadata" -}}
{{- merge (include "common.metadata" .root | fromYaml) (dict "labels" (.labels | default dict)) | toYaml }}
{{- end }}
