# Steps of one group that run at the same time.
workflowParallelism: 10
# Leave a failed rollout in place, unless its group sets spec.remediation.
disableRemediation: false
# Time that each attempt of a step gets on top of its timeout.
stepGrace: 30s

# Where Flux gets the parts of split charts.
staging:
  # The DNS suffix of the cluster's Services.
  clusterDomain: cluster.local
  # A ChartMuseum to push to. If neither it nor repoURLSecret is set, the operator serves the parts itself.
  repoURL: ""
  # A Secret in this namespace whose key "url" holds that address, for one with a user name and password.
  repoURLSecret: ""

# The Jobs of custom and keptn steps.
executor:
  # An existing ServiceAccount in this namespace. If empty, the chart creates appgroup-executor, which has no rights.
  serviceAccountName: ""
  keptnImage: azureorkestra/keptn-executor:v0.1.0

# The values below are shared by all charts and are generated from charts/common/values.yaml.
image:
  repository: ghcr.io/quintet-dev/appgroup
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
