apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://{{.Socket}}
cgroupRoot: /{{.Cgroup}}
enforceNodeAllocatable: []
failSwapOn: false
failCgroupV1: false
# Nothing outside the namespaces can reach the kubelet.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
clusterDNS: [{{.NodeIP}}]
clusterDomain: cluster.local
resolvConf: ""
maxPods: 250
# The images cannot be pulled again, and the host's disk is not ours to free.
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 1Mi}
podLogsDir: {{.Dir}}/logs/pods
volumePluginDir: {{.Dir}}/volume-plugins
