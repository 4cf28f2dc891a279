{{ include "common.operator" (dict "root" .) }}
