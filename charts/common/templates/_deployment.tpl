{{- define "common.deployment" -}}
{{- $values := .root.Values }}
{{- $args := .args | default list }}
{{- $volumes := prepend (.volumes | default list) (dict "name" "tmp" "emptyDir" dict) }}
{{- $mounts := prepend (.volumeMounts | default list) (dict "name" "tmp" "mountPath" "/tmp") }}
{{- if and $values.metrics.enabled $values.metrics.tlsSecret }}
{{- $args = append $args "--metrics-cert-path=/etc/metrics-cert" }}
{{- $volumes = append $volumes (dict "name" "metrics-cert" "secret" (dict "secretName" $values.metrics.tlsSecret)) }}
{{- $mounts = append $mounts (dict "name" "metrics-cert" "mountPath" "/etc/metrics-cert" "readOnly" true) }}
{{- end }}
{{- with ($values.notifications).urlSecret }}
{{- $args = append $args "--notify-url-file=/etc/notify/url" }}
{{- /* Optional, as a missing webhook must not keep the operator from rolling back. */}}
{{- $volumes = append $volumes (dict "name" "notify" "secret" (dict "secretName" . "optional" true)) }}
{{- $mounts = append $mounts (dict "name" "notify" "mountPath" "/etc/notify" "readOnly" true) }}
{{- end }}
{{- $scheduling := pick $values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- $spreading := $values.topologySpreadConstraints | default list }}
{{- range $values.spreadOver }}
{{- $spreading = append $spreading (dict "topologyKey" . "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway"
  "labelSelector" (dict "matchLabels" (include "common.selectorLabels" $.root | fromYaml))
  "matchLabelKeys" (list "pod-template-hash")) }}
{{- end }}
{{- $_ := set $scheduling "topologySpreadConstraints" $spreading }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "common.metadata" .root | nindent 2 }}
spec:
  replicas: {{ int $values.replicas }}
  selector:
    matchLabels: {{- include "common.selectorLabels" .root | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "common.labels" .root | fromYaml) $values.podLabels | toYaml | nindent 8 }}
      {{- with $values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "common.name" .root }}
      securityContext: {{- toYaml $values.podSecurityContext | nindent 8 }}
      {{- range $key, $value := $scheduling }}
      {{- if $value }}
      {{ $key }}: {{- toYaml $value | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: manager
          {{- with $values.image }}
          image: {{ ternary (printf "%s:%s" .repository (.tag | default $.root.Chart.AppVersion)) (printf "%s@%s" .repository .digest) (empty .digest) | quote }}
          imagePullPolicy: {{ .pullPolicy | quote }}
          {{- end }}
          args:
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --metrics-bind-address={{ ternary ":8443" "0" $values.metrics.enabled }}
            - --concurrent={{ int $values.concurrent }}
            - {{ print "--zap-log-level=" $values.logLevel | quote }}
            {{- range concat $args ($values.extraArgs | default list) }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- $named := list }}
            {{- range $values.extraEnv }}
            {{- $named = append $named .name }}
            {{- end }}
            {{- if not (has "GOMEMLIMIT" $named) }}
            - name: MEMORY_LIMIT_MIB
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: 1Mi}
            {{- /* A million bytes for each MiB leaves 5% of the limit for what Go does not count. */}}
            - name: GOMEMLIMIT
              value: $(MEMORY_LIMIT_MIB)000000
            {{- end }}
            {{- with concat (.env | default list) ($values.extraEnv | default list) }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports: {{- prepend .ports (dict "name" "probes" "containerPort" 8081) | toYaml | nindent 12 }}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 5
          resources: {{- toYaml $values.resources | nindent 12 }}
          securityContext: {{- toYaml $values.securityContext | nindent 12 }}
          volumeMounts: {{- toYaml $mounts | nindent 12 }}
      volumes: {{- toYaml $volumes | nindent 8 }}
{{- end }}

{{- define "common.disruptionBudget" -}}
{{- if (.Values.podDisruptionBudget).enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "common.metadata" . | nindent 2 }}
spec:
  {{- /* Unlike minAvailable, this never blocks a drain when there is one replica. */}}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "common.selectorLabels" . | nindent 6 }}
{{- end }}
{{- end }}
