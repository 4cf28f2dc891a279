{{- if or .Values.pulsar.authPlugin .Values.pulsar.authParams }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "function.authSecret" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "common.labels" . | nindent 4 }}
    quintet.dev/function-secret: credentials
data:
  authPlugin: {{ .Values.pulsar.authPlugin | b64enc | quote }}
  authParams: {{ .Values.pulsar.authParams | b64enc | quote }}
{{- end }}
