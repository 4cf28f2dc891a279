{{- $pulsar := .Values.pulsar }}
{{- $args := list (print "--shared-package-namespaces=" (join "," .Values.sharedPackageNamespaces)) }}
{{- with $pulsar.authNamespaces }}
{{- $args = append $args (print "--pulsar-auth-namespaces=" (join "," .)) }}
{{- end }}
{{- $env := list (dict "name" "PULSAR_SERVICE_URL" "value" $pulsar.serviceUrl) }}
{{- with include "function.authSecret" . }}
{{- if not $pulsar.authNamespaces }}
{{- fail "shared Pulsar credentials need pulsar.authNamespaces: the namespaces that may read them, or * for all" }}
{{- end }}
{{- $args = append $args (print "--pulsar-auth-secret=" .) }}
{{- $env = append $env (dict "name" "PULSAR_AUTH_PLUGIN" "valueFrom" (dict "secretKeyRef" (dict "name" . "key" "authPlugin"))) }}
{{- $env = append $env (dict "name" "PULSAR_AUTH_PARAMS" "valueFrom" (dict "secretKeyRef" (dict "name" . "key" "authParams"))) }}
{{- end }}
{{ include "common.operator" (dict "root" . "rollouts" true "args" $args "env" $env) }}
