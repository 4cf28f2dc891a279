{{- $restart := .Values.restart }}
{{- $resources := dict "auto" (list "daemonsets" "deployments") "Deployment" (list "deployments") "DaemonSet" (list "daemonsets") "none" list }}
{{- if not (hasKey $resources $restart.kind) }}
{{- fail (printf "restart.kind is %q: use auto, Deployment, DaemonSet or none" $restart.kind) }}
{{- end }}
{{ include "common.operator" (dict "root" . "rollouts" true "args" (list
  (print "--restart-kind=" $restart.kind)
  (print "--restart-namespace=" $restart.namespace)
  (print "--restart-name=" $restart.name)
  (print "--debounce=" $restart.debounce)
  (print "--debounce-max-wait=" $restart.maxWait))) }}
{{- /* The generated role covers the default name. This is a ClusterRole as the target's namespace may not exist yet. */}}
{{- if and (ne $restart.kind "none") (ne $restart.name "cozystack-api") }}
{{ include "common.boundRole" (dict "root" . "kind" "ClusterRole" "name" (print (include "common.name" .) "-restart") "rules" (list
  (dict "apiGroups" (list "apps") "resources" (get $resources $restart.kind) "resourceNames" (list $restart.name)
    "verbs" (list "list" "watch" "patch")))) }}
{{- end }}
