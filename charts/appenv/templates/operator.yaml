{{- $args := list
  (print "--settle=" .Values.settle)
  (print "--settle-max=" .Values.settleMax)
  (print "--restart-interval=" .Values.restartInterval)
  (print "--trust-app-owner=" .Values.trustAppOwner) }}
{{- $env := list }}
{{- with $nats := .Values.nats }}
{{- if .host }}
{{- $env = list (dict "name" "NATS_HOST" "value" .host) (dict "name" "NATS_PORT" "value" (.port | int | toString)) }}
{{- if .existingSecret }}
{{- range $name, $key := dict "NATS_USERNAME" .usernameKey "NATS_PASSWORD" .passwordKey }}
{{- $env = append $env (dict "name" $name "valueFrom" (dict "secretKeyRef" (dict "name" $nats.existingSecret "key" $key))) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{ include "common.operator" (dict "root" . "rollouts" true "args" $args "env" $env) }}
