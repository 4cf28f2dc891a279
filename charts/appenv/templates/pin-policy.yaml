{{- $version := "" }}
{{- range list "v1beta1" "v1" }}
{{- if $.Capabilities.APIVersions.Has (printf "admissionregistration.k8s.io/%s/MutatingAdmissionPolicy" .) }}
{{- $version = . }}
{{- end }}
{{- end }}
{{- if and .Values.pinPods $version }}
# Points each new pod at one revision of the staged Secrets and ConfigMaps that it reads. The Namespace lists the copies:
#
#   Secret.db SINCE NEXT COPY=KEY,KEY COPY=KEY,KEY
#   skip StatefulSet/queue ServiceAccount/locked
#
# A pod gets the copy that its template names, if that is listed, and otherwise the first. The list is no parameter
# of the policy, since a parameter goes stale once a policy is reinstalled.
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicy
metadata:
  name: quintet-revisions
  labels: {{- include "common.labels" . | nindent 4 }}
spec:
  # A fault here must never keep a pod from being made.
  failurePolicy: Ignore
  # A webhook may add a container that reads a source.
  reinvocationPolicy: IfNeeded
  matchConstraints:
    namespaceSelector:
      matchLabels: {quintet.dev/revisions: v1}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  variables:
    - name: lines
      expression: >-
        namespaceObject.metadata.annotations['quintet.dev/revisions'].split('\n')
          .transformMapEntry(i, line, {line.substring(0, line.indexOf(' ')): line})
    - name: pins
      expression: object.metadata.?annotations[?'quintet.dev/revisions'].orValue('').split(',')
    # The pod's workload, as a list of one. It is empty for a pod that nothing of ours could ever replace.
    - name: owner
      expression: >-
        object.metadata.?ownerReferences.orValue([]).filter(o, o.?controller.orValue(false)).map(o,
          o.apiVersion + '/' + o.kind in ['apps/v1/StatefulSet', 'apps/v1/DaemonSet', 'batch/v1/Job'] ? o.kind + '/' + o.name :
          o.kind == 'ReplicaSet' && o.name.endsWith('-' + object.metadata.?labels[?'pod-template-hash'].orValue('?')) ?
            'Deployment/' + o.name.substring(0, o.name.lastIndexOf('-')) : '').filter(name, name != '')
    - name: skipped
      expression: >-
        variables.owner.size() == 0 || variables.lines[?'skip'].orValue('').split(' ').exists(name,
          name == variables.owner[0] || name == 'ServiceAccount/' + object.spec.?serviceAccountName.orValue('default'))
    # CEL has no flatten() here, so nested lists are merged as maps from a JSON pointer.
    - name: containers
      expression: >-
        {'containers': object.spec.containers, 'initContainers': object.spec.?initContainers.orValue([])}
          .transformMapEntry(field, all, all.transformMapEntry(i, c, {'/spec/' + field + '/' + string(i): c}))
    - name: references
      expression: >-
        [
          variables.containers.transformMapEntry(at, c, c.?env.orValue([]).transformMapEntry(i, e, {
            ?(at + '/env/' + string(i) + '/valueFrom/secretKeyRef/name'): e.?valueFrom.?secretKeyRef,
            ?(at + '/env/' + string(i) + '/valueFrom/configMapKeyRef/name'): e.?valueFrom.?configMapKeyRef})),
          variables.containers.transformMapEntry(at, c, c.?envFrom.orValue([]).transformMapEntry(i, e, {
            ?(at + '/envFrom/' + string(i) + '/secretRef/name'): e.?secretRef,
            ?(at + '/envFrom/' + string(i) + '/configMapRef/name'): e.?configMapRef})),
          object.spec.?volumes.orValue([]).transformMapEntry(i, v, {
            ?('/spec/volumes/' + string(i) + '/secret/secretName'): v.?secret,
            ?('/spec/volumes/' + string(i) + '/configMap/name'): v.?configMap}),
          object.spec.?volumes.orValue([]).transformMapEntry(i, v, v.?projected.?sources.orValue([]).transformMapEntry(j, s, {
            ?('/spec/volumes/' + string(i) + '/projected/sources/' + string(j) + '/secret/name'): s.?secret,
            ?('/spec/volumes/' + string(i) + '/projected/sources/' + string(j) + '/configMap/name'): s.?configMap}))
        ].transformMapEntry(i, found, found)
    - name: sources
      expression: >-
        variables.references.transformMap(at, r,
          (at.contains('configMap') ? 'ConfigMap.' : 'Secret.') + r.?secretName.orValue(r.?name.orValue('')))
    # For each source that the pod reads: [copy], or [copy, key, key...] if its keys are listed.
    - name: held
      expression: >-
        variables.lines.transformMap(source, line, variables.sources.exists(at, read, read == source),
          (line.split(' ').transformList(i, word, i >= 2 && source + '=' + word.split('=')[0] in variables.pins, word) +
            [line.split(' ')[3]])[0].replace('=', ',').split(','))
    # A pod that needs a key which its copy lacks could never start, so it reads the source.
    - name: outgrown
      expression: >-
        variables.sources.transformList(at, source,
          source in variables.held && variables.held[source].size() > 1 && !variables.references[at].?optional.orValue(false) &&
            (at.contains('KeyRef') ? [variables.references[at]] : variables.references[at].?items.orValue([]))
              .exists(item, !(item.key in variables.held[source])),
          source)
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          variables.sources.transformList(at, source,
            !variables.skipped && source in variables.held && !(source in variables.outgrown),
            JSONPatch{op: 'replace', path: at, value: variables.held[source][0]})
---
apiVersion: admissionregistration.k8s.io/{{ $version }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: quintet-revisions
  labels: {{- include "common.labels" . | nindent 4 }}
spec:
  policyName: quintet-revisions
{{- end }}
