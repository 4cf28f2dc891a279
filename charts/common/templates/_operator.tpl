{{/*
All that an operator needs: CRDs, RBAC, Deployment and Service. It takes a dict:
  root                        the chart's context
  args, env                   added to the container's
  ports                       container ports (name, containerPort), which the Service exposes under the same numbers
  volumes, volumeMounts       added to the pod's; /tmp is always writable
*/}}
{{- define "common.operator" -}}
{{- $ports := .ports | default list }}
{{- if .root.Values.metrics.enabled }}
{{- $ports = append $ports (dict "name" "metrics" "containerPort" 8443) }}
{{- end }}
{{- $operator := set (omit . "ports") "ports" $ports }}
{{ include "common.crds" .root }}
{{ include "common.rbac" .root }}
{{ include "common.deployment" $operator }}
{{ include "common.service" $operator }}
{{- end }}

{{/* CRDs are templated, because Helm never upgrades those in crds/. */}}
{{- define "common.crds" -}}
{{- if .Values.crds.enabled }}
{{- range $path, $_ := .Files.Glob "generated/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata "labels" (include "common.labels" $ | fromYaml) }}
{{- if $.Values.crds.keep }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
{{- end }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}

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
