{{- if not .Values.executor.serviceAccountName }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: appgroup-executor
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "common.labels" . | nindent 4 }}
{{- end }}
