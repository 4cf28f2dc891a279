{{/* The name of the Secret with the shared Pulsar credentials; empty if there are none. */}}
{{- define "function.authSecret" -}}
{{- $pulsar := .Values.pulsar }}
{{- if or $pulsar.authPlugin $pulsar.authParams }}
{{- if $pulsar.existingSecret }}
{{- fail "set either pulsar.existingSecret, or pulsar.authPlugin and pulsar.authParams" }}
{{- end }}
{{- include "common.name" . }}-pulsar
{{- else }}
{{- $pulsar.existingSecret }}
{{- end }}
{{- end }}
