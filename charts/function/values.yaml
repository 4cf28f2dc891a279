pulsar:
  # The broker, such as pulsar://pulsar-proxy.pulsar:6650. Until it is set, only
  # Functions whose own Secret names a broker run.
  serviceUrl: ""
  # Shared credentials, such as org.apache.pulsar.client.impl.auth.AuthenticationToken and token:...
  # authParams is a string even when it holds JSON. The chart puts both in a Secret.
  authPlugin: ""
  authParams: ""
  # A Secret of yours, in the release's namespace, with the keys authPlugin and authParams, to use instead.
  # Label it quintet.dev/function-secret=credentials, and a change to it reaches the Functions at once.
  existingSecret: ""
  # Namespaces whose Functions get the shared credentials: names, or patterns such as team-*. Credentials need this
  # list, since whoever can make a Function there can read them. ["*"] means all.
  authNamespaces: []

# Namespaces whose Packages may be used from other namespaces: names or patterns.
sharedPackageNamespaces: ["*"]

# What a source does unless its own quintet.dev/ annotations say otherwise. Empty keeps the built-in setting.
rollouts:
  # A count or a percentage. Setting it stages every source; one can opt out with the value "unlimited".
  maxInFlight: ""
  maxFailures: ""
  targetTimeout: ""
  soak: ""
  # How long the targets are still watched after the last soak.
  bake: ""
  # The minutes in which targets may start to move, such as "CRON_TZ=Europe/Berlin * 9-16 * * MON-FRI".
  window: ""
  # halt or rollback.
  onFailure: ""

prometheus:
  # The server that answers the queries of metric checks.
  url: ""
  # The header X-Scope-OrgID, for Mimir and Cortex.
  tenant: ""
  # Secrets in the release's namespace, with the keys token and ca.crt.
  tokenSecret: ""
  caSecret: ""

notifications:
  # A Secret in the release's namespace whose key "url" is a webhook, such as Slack's or Mattermost's. It is told
  # when a rollout halts, is rolled back, awaits approval or completes.
  urlSecret: ""

# The values below are shared by all charts and are generated from charts/common/values.yaml.
image:
  repository: ghcr.io/quintet-dev/function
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
  # Serve /metrics over HTTPS, to callers bound to the ClusterRole quintet-function-metrics-reader.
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
