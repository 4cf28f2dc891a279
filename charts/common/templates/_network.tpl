{{- define "common.service" -}}
{{- if .ports }}
---
apiVersion: v1
kind: Service
metadata: {{- include "common.metadata" .root | nindent 2 }}
spec:
  selector: {{- include "common.selectorLabels" .root | nindent 4 }}
  ports:
    {{- range .ports }}
    - name: {{ .name }}
      port: {{ .containerPort }}
      targetPort: {{ .name }}
    {{- end }}
{{- end }}
{{- end }}

{{/* The probes need no rule: a pod's own node can always reach it. */}}
{{- define "common.networkPolicy" -}}
{{- $policy := .root.Values.networkPolicy | default dict }}
{{- if $policy.enabled }}
{{- $ingress := list }}
{{- range .ports }}
{{- $rule := dict "ports" (list (dict "protocol" "TCP" "port" .containerPort)) }}
{{- with ternary $policy.metricsFrom $policy.from (eq .name "metrics") }}
{{- $_ := set $rule "from" . }}
{{- end }}
{{- $ingress = append $ingress $rule }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "common.metadata" .root | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "common.selectorLabels" .root | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  ingress: {{- toYaml $ingress | nindent 4 }}
  {{- with $policy.egress }}
  egress: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
