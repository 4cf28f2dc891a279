# The values below are shared by all charts and are generated from charts/common/values.yaml.
image:
  repository: ghcr.io/quintet-dev/appenv
  # Defaults to the chart's appVersion.
  tag: ""
  # Used instead of the tag when set.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

crds:
  # Turn off where a host platform owns the CRDs.
  enabled: true
  # Keep the CRDs, and so your objects, when the chart is uninstalled.
  keep: true

# One replica leads; the others take over when it stops.
replicas: 1
# Objects of one kind that are reconciled at the same time.
concurrent: 16
# error, info, debug, or a verbosity from 1 to 6.
logLevel: info
extraArgs: []
extraEnv: []

metrics:
  # Serve /metrics over HTTPS, to callers bound to the ClusterRole <name>-metrics-reader.
  enabled: true

resources:
  requests:
    cpu: 20m
    memory: 96Mi
  limits:
    memory: 512Mi
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
