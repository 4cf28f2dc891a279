{{- define "common.deployment" -}}
{{- $values := .root.Values }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "common.metadata" .root | nindent 2 }}
spec:
  replicas: {{ $values.replicas }}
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
      {{- range $key, $value := pick $values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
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
            - --concurrent={{ $values.concurrent }}
            - {{ print "--zap-log-level=" $values.logLevel | quote }}
            {{- range concat (.args | default list) $values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- with concat (.env | default list) $values.extraEnv }}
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
          volumeMounts: {{- prepend (.volumeMounts | default list) (dict "name" "tmp" "mountPath" "/tmp") | toYaml | nindent 12 }}
      volumes: {{- prepend (.volumes | default list) (dict "name" "tmp" "emptyDir" dict) | toYaml | nindent 8 }}
{{- end }}
