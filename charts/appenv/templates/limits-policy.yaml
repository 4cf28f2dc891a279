# RBAC cannot confine a right to one label or annotation, so this does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "common.name" . }}
  labels: {{- include "common.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [namespaces]}
      - {apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [secrets, configmaps]}
  matchConditions:
    # In any namespace, since kustomize can move the operator and would not rewrite this.
    - name: the-operator
      expression: request.userInfo.username.matches('^system:serviceaccount:[^:]+:{{ include "common.name" . }}$')
  validations:
    - message: the operator may change only the label and the annotation quintet.dev/revisions of a Namespace
      expression: >-
        request.operation != 'UPDATE' || (
          object.metadata.?labels.orValue({}).transformMap(k, v, k != 'quintet.dev/revisions', v) ==
            oldObject.metadata.?labels.orValue({}).transformMap(k, v, k != 'quintet.dev/revisions', v) &&
          object.metadata.?annotations.orValue({}).transformMap(k, v, k != 'quintet.dev/revisions', v) ==
            oldObject.metadata.?annotations.orValue({}).transformMap(k, v, k != 'quintet.dev/revisions', v) &&
          object.metadata.?finalizers.orValue([]) == oldObject.metadata.?finalizers.orValue([]) &&
          dyn(object.metadata).?ownerReferences.orValue([]) == dyn(oldObject.metadata).?ownerReferences.orValue([]))
    - message: the operator may delete only its own copies and records
      expression: >-
        request.operation != 'DELETE' ||
          oldObject.metadata.?labels.orValue({}).exists(k, k in ['quintet.dev/copy', 'quintet.dev/history-of'])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "common.name" . }}
  labels: {{- include "common.labels" . | nindent 4 }}
spec:
  policyName: {{ include "common.name" . }}
  validationActions: [Deny]
