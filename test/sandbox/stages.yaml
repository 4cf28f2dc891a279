# How kwok plays the kubelet. A pod runs at once, and one that is meant to end does so, unless an image's name
# contains "broken": then a long-running pod never starts, and one that is meant to end fails.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: node-join
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
      - {key: '.status.conditions.[].type', operator: NotIn, values: [Ready]}
  next:
    statusTemplate: |
      capacity: &room {cpu: "10000", memory: 100Ti, ephemeral-storage: 100Ti, pods: "50000"}
      allocatable: *room
      conditions:
        - {type: Ready, status: "True", reason: Simulated}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-run
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .status.phase, operator: In, values: [Pending]}
      - {key: .spec.restartPolicy, operator: In, values: [Always]}
      - {key: '.spec.containers.[].image | select(contains("broken"))', operator: DoesNotExist}
  next:
    statusTemplate: |
      phase: Running
      startTime: {{ Now | Quote }}
      podIP: {{ index (PodIPsWith .spec.nodeName false .metadata.uid .metadata.name .metadata.namespace) 0 | Quote }}
      conditions:
        - {type: Ready, status: "True", lastTransitionTime: {{ Now | Quote }}}
      containerStatuses:
      {{- range .spec.containers }}
        - {name: {{ Quote .name }}, image: {{ Quote .image }}, ready: true, state: {running: {startedAt: {{ Now | Quote }}}}}
      {{- end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-end
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .status.phase, operator: In, values: [Pending]}
      - {key: .spec.restartPolicy, operator: NotIn, values: [Always]}
  next:
    statusTemplate: |
      {{- $phase := "Succeeded" }}
      containerStatuses:
      {{- range .spec.containers }}
        - name: {{ Quote .name }}
          image: {{ Quote .image }}
          state:
          {{- if contains "broken" .image }}
          {{- $phase = "Failed" }}
            terminated: {exitCode: 1, reason: Error, message: simulated failure of a broken image}
          {{- else }}
            terminated: {exitCode: 0, reason: Completed}
          {{- end }}
      {{- end }}
      phase: {{ $phase }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-remove
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: Exists}
  next:
    delete: true
---
# The controller manager binds a claim once a volume names it.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: volume-provision
spec:
  resourceRef: {apiGroup: v1, kind: PersistentVolumeClaim}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .spec.storageClassName, operator: In, values: [simulated]}
      - {key: .spec.volumeName, operator: DoesNotExist}
  steps:
    - apply:
        template: |
          apiVersion: v1
          kind: PersistentVolume
          metadata: {name: simulated-{{ .metadata.uid }}}
          spec:
            storageClassName: simulated
            accessModes: [ReadWriteOnce, ReadOnlyMany, ReadWriteMany]
            capacity: {storage: {{ Quote .spec.resources.requests.storage }}}
            hostPath: {path: /simulated}
            claimRef: {namespace: {{ Quote .metadata.namespace }}, name: {{ Quote .metadata.name }}, uid: {{ Quote .metadata.uid }}}
