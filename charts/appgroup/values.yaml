# Steps of one group that run at the same time.
workflowParallelism: 10
# Leave a failed rollout in place, unless its group sets spec.remediation.
disableRemediation: false
# Time that a step gets on top of its timeout, to recover from an error that Flux does not give up on.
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

notifications:
  # A Secret in the release's namespace whose key "url" is a webhook, such as Slack's or Mattermost's. It is told
  # when a rollout halts, is rolled back, awaits approval or completes.
  urlSecret: ""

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
podDisruptionBudget:
  # Let a drain evict one replica at a time.
  enabled: false
# Node labels to spread the replicas over where possible, such as kubernetes.io/hostname or topology.kubernetes.io/zone.
spreadOver: []

# Objects of one kind that are reconciled at the same time.
concurrent: 16
# error, info, debug, or a verbosity from 1 to 6.
logLevel: info
extraArgs: []
extraEnv: []

metrics:
  # Serve /metrics over HTTPS, to callers bound to the ClusterRole quintet-appgroup-metrics-reader.
  enabled: true
  # A Secret with tls.crt, tls.key and ca.crt for the Service's name. Without one the certificate is self-signed.
  tlsSecret: ""
  # These two need the Prometheus Operator. Their labels are for its selectors.
  serviceMonitor:
    enabled: false
    interval: 1m
    labels: {}
  alerts:
    enabled: false
    labels: {}
  # A ConfigMap with a Grafana dashboard. It covers all operators, so enable it in one chart only.
  dashboard:
    enabled: false
    labels: {}

networkPolicy:
  enabled: false
  # The peers that may reach the metrics port, and those that may reach any other served port. Empty allows all.
  metricsFrom: []
  from: []
  # Egress rules. Empty allows all; otherwise they must cover DNS and the API server.
  egress: []

# The limit is twice what an operator may use with 10,000 objects.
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
topologySpreadConstraints: []
priorityClassName: ""
