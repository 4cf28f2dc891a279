{{/* Adds the flags and volumes of staged rollouts to the dict that common.operator took, and renders their RBAC. */}}
{{- define "common.rollouts" -}}
{{- $rollouts := .root.Values.rollouts | default dict }}
{{- $prometheus := .root.Values.prometheus | default dict }}
{{- $args := .args | default list }}
{{- range $name, $value := omit $rollouts "replaceStuckPods" }}
{{- if ne (toString $value) "" }}
{{- $args = append $args (printf "--default-%s=%v" (kebabcase $name) $value) }}
{{- end }}
{{- end }}
{{- with $prometheus.url }}
{{- $args = append $args (print "--prometheus-url=" .) }}
{{- end }}
{{- with $prometheus.tenant }}
{{- $args = append $args (print "--prometheus-tenant=" .) }}
{{- end }}
{{- range $kind, $file := dict "token" "token" "ca" "ca.crt" }}
{{- with get $prometheus (print $kind "Secret") }}
{{- $name := print "prometheus-" $kind }}
{{- $args = append $args (printf "--%s-file=/etc/%s/%s" $name $name $file) }}
{{- $_ := set $ "volumes" (append ($.volumes | default list) (dict "name" $name "secret" (dict "secretName" .))) }}
{{- $_ := set $ "volumeMounts" (append ($.volumeMounts | default list) (dict "name" $name "mountPath" (print "/etc/" $name) "readOnly" true)) }}
{{- end }}
{{- end }}
{{- $_ := set . "args" $args }}
{{- if $rollouts.replaceStuckPods }}
{{ include "common.boundRole" (dict "root" .root "kind" "ClusterRole" "name" (print (include "common.name" .root) "-stuck-pods") "rules" (list
  (dict "apiGroups" (list "") "resources" (list "pods/eviction") "verbs" (list "create"))
  (dict "apiGroups" (list "") "resources" (list "pods") "verbs" (list "delete")))) }}
{{- end }}
{{- end }}
