{{- define "pod" }}
selector: {matchLabels: {app: {{ . }}}}
template:
  metadata: {labels: {app: {{ . }}}}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: flags
  labels: {quintet.dev/staged: "true"}
  annotations: {quintet.dev/soak: 2s, note: {{ .Values.note | quote }}}
data:
  COLOUR: red
  {{- with .Values.feature }}
  FEATURE: {{ . }}
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {note: {{ .Values.note | quote }}}}
spec:
  {{- include "pod" "web" | indent 2 }}
    spec:
      initContainers:
        - {name: init, image: "example.test/workload:1", args: [migrate], envFrom: [{secretRef: {name: db}}]}
      containers:
        - name: main
          image: example.test/workload:1
          env:
            - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: PASSWORD}}}
            - {name: COLOUR, valueFrom: {configMapKeyRef: {name: flags, key: COLOUR}}}
            {{- if .Values.feature }}
            - {name: FEATURE, valueFrom: {configMapKeyRef: {name: flags, key: FEATURE}}}
            {{- end }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: queue, annotations: {note: {{ .Values.note | quote }}}}
spec:
  {{- include "pod" "queue" | indent 2 }}
    spec:
      containers:
        - name: main
          image: example.test/workload:1
          envFrom: [{secretRef: {name: db}}]
          readinessProbe: {httpGet: {path: /readyz, port: 8080}, periodSeconds: 1}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, labels: {quintet.dev/wave: "1"}, annotations: {note: {{ .Values.note | quote }}}}
spec:
  {{- include "pod" "agent" | indent 2 }}
    spec:
      containers:
        - name: main
          image: example.test/workload:1
          volumeMounts: [{name: plain, mountPath: /mnt/plain}, {name: projected, mountPath: /mnt/projected}]
      volumes:
        - {name: plain, secret: {secretName: db}}
        - {name: projected, projected: {sources: [{secret: {name: db}}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "0 0 * * *"
  suspend: true
  jobTemplate:
    spec:
      template:
        metadata: {labels: {app: nightly}}
        spec:
          restartPolicy: Never
          containers: [{name: main, image: "example.test/workload:1", envFrom: [{secretRef: {name: db}}]}]
