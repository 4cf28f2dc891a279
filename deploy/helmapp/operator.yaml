# Generated from the chart helmapp with its default values.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: quintet-helmapp
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: helmapp
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-helmapp
rules:
  - apiGroups:
    - apiextensions.k8s.io
    resourceNames:
    - helmapplications.application.kubesphere.io
    - helmapplicationversions.application.kubesphere.io
    - helmcategories.application.kubesphere.io
    resources:
    - customresourcedefinitions
    verbs:
    - list
    - watch
  - apiGroups:
    - application.kubesphere.io
    resources:
    - helmapplications
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - application.kubesphere.io
    resources:
    - helmapplications/status
    - helmapplicationversions/status
    - helmcategories/status
    verbs:
    - patch
  - apiGroups:
    - application.kubesphere.io
    resources:
    - helmapplicationversions
    verbs:
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - application.kubesphere.io
    resources:
    - helmcategories
    verbs:
    - create
    - list
    - patch
    - watch
  - apiGroups:
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
    - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: helmapp
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-helmapp-metrics-auth
rules:
  - apiGroups:
    - authentication.k8s.io
    resources:
    - tokenreviews
    verbs:
    - create
  - apiGroups:
    - authorization.k8s.io
    resources:
    - subjectaccessreviews
    verbs:
    - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quintet-helmapp-metrics-reader
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quintet-helmapp-administrator
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplications, helmapplicationversions, helmcategories]
    verbs: [get, list, watch]
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplicationversions/status]
    verbs: [get, update, patch]
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplicationversions]
    verbs: [administer]
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplications, helmapplicationversions, helmcategories]
    verbs: [create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quintet-helmapp-publisher
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplications, helmapplicationversions, helmcategories]
    verbs: [get, list, watch]
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplicationversions/status]
    verbs: [get, update, patch]
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplicationversions]
    verbs: [publish]
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplications, helmapplicationversions]
    verbs: [create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: quintet-helmapp-reviewer
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplications, helmapplicationversions, helmcategories]
    verbs: [get, list, watch]
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplicationversions/status]
    verbs: [get, update, patch]
  - apiGroups: [application.kubesphere.io]
    resources: [helmapplicationversions]
    verbs: [review]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: helmapp
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-helmapp
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-helmapp
subjects:
  - kind: ServiceAccount
    name: quintet-helmapp
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: helmapp
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-helmapp-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: quintet-helmapp-metrics-auth
subjects:
  - kind: ServiceAccount
    name: quintet-helmapp
    namespace: "quintet-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: helmapp
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-helmapp-leader-election
  namespace: quintet-system
rules:
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - create
  - apiGroups:
    - coordination.k8s.io
    resourceNames:
    - helmapp.quintet.dev
    resources:
    - leases
    verbs:
    - get
    - update
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - create
    - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: helmapp
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: 0.1.0
  name: quintet-helmapp-leader-election
  namespace: quintet-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: quintet-helmapp-leader-election
subjects:
  - kind: ServiceAccount
    name: quintet-helmapp
    namespace: "quintet-system"
---
apiVersion: v1
kind: Service
metadata:
  name: quintet-helmapp
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
  ports:
    - name: repo
      port: 8080
      targetPort: repo
    - name: metrics
      port: 8443
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: quintet-helmapp
  namespace: "quintet-system"
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: "helmapp"
      app.kubernetes.io/part-of: quintet
  template:
    metadata:
      labels:
        app.kubernetes.io/name: helmapp
        app.kubernetes.io/part-of: quintet
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: quintet-helmapp
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: "ghcr.io/quintet-dev/helmapp:0.1.0"
          imagePullPolicy: "IfNotPresent"
          args:
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
            - --concurrent=16
            - "--zap-log-level=info"
            - "--repo-bind-address=:8080"
            - "--repo-cache-mib=32"
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: MEMORY_LIMIT_MIB
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: 1Mi}
            - name: GOMEMLIMIT
              value: $(MEMORY_LIMIT_MIB)000000
          ports:
            - containerPort: 8081
              name: probes
            - containerPort: 8080
              name: repo
            - containerPort: 8443
              name: metrics
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 20m
              memory: 96Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /tmp
              name: tmp
      volumes:
        - emptyDir: {}
          name: tmp
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: quintet-helmapp-versions
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [application.kubesphere.io]
        apiVersions: [v1alpha1]
        operations: ["CREATE","UPDATE"]
        resources: ["helmapplicationversions"]
  matchConditions:
    - name: not-exempt
      expression: "!(request.userInfo.username in [\"system:serviceaccount:quintet-system:quintet-helmapp\"])"
    - name: not-the-garbage-collector
      expression: >-
        request.operation != 'UPDATE' || !(request.userInfo.username in
        ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager'])
  variables:
    - name: rights
      expression: authorizer.group('application.kubesphere.io').resource('helmapplicationversions')
    - name: workspaces
      expression: authorizer.group('application.kubesphere.io').resource('workspaces')
    - name: newLabels
      expression: "object != null && has(object.metadata.labels) ? object.metadata.labels : {}"
    - name: newAnnotations
      expression: "object != null && has(object.metadata.annotations) ? object.metadata.annotations : {}"
    - name: newState
      expression: "object == null || object.?status.?state.orValue('') == '' ? 'draft' : object.status.state"
    - name: newRepo
      expression: variables.newLabels[?'application.kubesphere.io/repo-id'].orValue('')
    - name: newWorkspace
      expression: >-
        variables.newLabels[?'kubesphere.io/workspace'].orValue('') == '' && request.resource.resource == 'helmapplications' ?
        variables.newLabels[?'kubesphere.io/workspace-origin'].orValue('') :
        variables.newLabels[?'kubesphere.io/workspace'].orValue('')
    - name: oldLabels
      expression: "oldObject != null && has(oldObject.metadata.labels) ? oldObject.metadata.labels : {}"
    - name: oldAnnotations
      expression: "oldObject != null && has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : {}"
    - name: oldState
      expression: "oldObject == null || oldObject.?status.?state.orValue('') == '' ? 'draft' : oldObject.status.state"
    - name: oldRepo
      expression: variables.oldLabels[?'application.kubesphere.io/repo-id'].orValue('')
    - name: oldWorkspace
      expression: >-
        variables.oldLabels[?'kubesphere.io/workspace'].orValue('') == '' && request.resource.resource == 'helmapplications' ?
        variables.oldLabels[?'kubesphere.io/workspace-origin'].orValue('') :
        variables.oldLabels[?'kubesphere.io/workspace'].orValue('')
    - name: administrator
      expression: >-
        variables.rights.check('administer').allowed() ||
        (variables.oldWorkspace != '' && (object == null || variables.newRepo == variables.oldRepo) &&
        variables.workspaces.name(variables.oldWorkspace).check('administer').allowed())
    - name: editable
      expression: variables.oldState in ['draft', 'rejected']
    - name: data
      expression: dyn(object).?spec.?data.orValue('')
  validations:
    - expression: >-
        variables.editable || (object.?spec == oldObject.?spec &&
        dyn(object.metadata).?ownerReferences == dyn(oldObject.metadata).?ownerReferences &&
        ['application.kubesphere.io/app-id', 'kubesphere.io/workspace'].all(k, variables.newLabels[?k] == variables.oldLabels[?k]))
      messageExpression: >-
        'the spec, the app and workspace labels and the owner references change only in draft or rejected, and this version is ' + variables.oldState
    - expression: >-
        oldObject == null || oldObject.?spec.?digest.orValue('') == '' || oldObject.?spec.?name.orValue('') == '' ||
        object.?spec.?name == oldObject.?spec.?name
      message: a package can be replaced only by a chart of the same name, so spec.name must stay
    - expression: >-
        size(variables.data) < 1398104 || (size(variables.data) == 1398104 && variables.data.endsWith('==')) ||
        (oldObject != null && variables.data == dyn(oldObject).?spec.?data.orValue(''))
      message: spec.data may hold 1 MiB; a larger package belongs in the bucket
    - expression: >-
        variables.newAnnotations.all(k, !k.startsWith('store.quintet.dev/') || variables.newAnnotations[?k] == variables.oldAnnotations[?k]) &&
        (variables.editable || variables.oldAnnotations.all(k, !k.startsWith('store.quintet.dev/') || k in variables.newAnnotations ||
        (k == 'store.quintet.dev/checked' && variables.administrator)))
      message: only the operator writes the annotations under store.quintet.dev
    - expression: (variables.newRepo == variables.oldRepo && variables.oldRepo in ['', 'repo-helm']) || variables.administrator
      reason: Forbidden
      message: changing the label application.kubesphere.io/repo-id, or a version from another repository, needs the role quintet-helmapp-administrator
    - expression: >-
        variables.newAnnotations[?'kubesphere.io/creator'] == variables.oldAnnotations[?'kubesphere.io/creator'] ||
        (oldObject == null && variables.newAnnotations['kubesphere.io/creator'] == request.userInfo.username)
      messageExpression: >-
        'the annotation kubesphere.io/creator can only be set at creation, and only to your own name, ' + request.userInfo.username
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: quintet-helmapp-apps
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [application.kubesphere.io]
        apiVersions: [v1alpha1]
        operations: ["CREATE","UPDATE"]
        resources: ["helmapplications"]
  matchConditions:
    - name: not-exempt
      expression: "!(request.userInfo.username in [\"system:serviceaccount:quintet-system:quintet-helmapp\"])"
    - name: not-the-garbage-collector
      expression: >-
        request.operation != 'UPDATE' || !(request.userInfo.username in
        ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager'])
  variables:
    - name: rights
      expression: authorizer.group('application.kubesphere.io').resource('helmapplicationversions')
    - name: workspaces
      expression: authorizer.group('application.kubesphere.io').resource('workspaces')
    - name: newLabels
      expression: "object != null && has(object.metadata.labels) ? object.metadata.labels : {}"
    - name: newAnnotations
      expression: "object != null && has(object.metadata.annotations) ? object.metadata.annotations : {}"
    - name: newState
      expression: "object == null || object.?status.?state.orValue('') == '' ? 'draft' : object.status.state"
    - name: newRepo
      expression: variables.newLabels[?'application.kubesphere.io/repo-id'].orValue('')
    - name: newWorkspace
      expression: >-
        variables.newLabels[?'kubesphere.io/workspace'].orValue('') == '' && request.resource.resource == 'helmapplications' ?
        variables.newLabels[?'kubesphere.io/workspace-origin'].orValue('') :
        variables.newLabels[?'kubesphere.io/workspace'].orValue('')
    - name: oldLabels
      expression: "oldObject != null && has(oldObject.metadata.labels) ? oldObject.metadata.labels : {}"
    - name: oldAnnotations
      expression: "oldObject != null && has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : {}"
    - name: oldState
      expression: "oldObject == null || oldObject.?status.?state.orValue('') == '' ? 'draft' : oldObject.status.state"
    - name: oldRepo
      expression: variables.oldLabels[?'application.kubesphere.io/repo-id'].orValue('')
    - name: oldWorkspace
      expression: >-
        variables.oldLabels[?'kubesphere.io/workspace'].orValue('') == '' && request.resource.resource == 'helmapplications' ?
        variables.oldLabels[?'kubesphere.io/workspace-origin'].orValue('') :
        variables.oldLabels[?'kubesphere.io/workspace'].orValue('')
    - name: administrator
      expression: >-
        variables.rights.check('administer').allowed() ||
        (variables.oldWorkspace != '' && (object == null || variables.newRepo == variables.oldRepo) &&
        variables.workspaces.name(variables.oldWorkspace).check('administer').allowed())
  validations:
    - expression: (variables.newRepo == '' && variables.oldRepo == '') || variables.administrator
      reason: Forbidden
      message: writing a store copy, or any app with the label application.kubesphere.io/repo-id, needs the role quintet-helmapp-administrator
    - expression: >-
        variables.newAnnotations[?'kubesphere.io/creator'] == variables.oldAnnotations[?'kubesphere.io/creator'] ||
        (oldObject == null && variables.newAnnotations['kubesphere.io/creator'] == request.userInfo.username)
      messageExpression: >-
        'the annotation kubesphere.io/creator can only be set at creation, and only to your own name, ' + request.userInfo.username
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: quintet-helmapp-deletion
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [application.kubesphere.io]
        apiVersions: [v1alpha1]
        operations: ["DELETE"]
        resources: ["helmapplications","helmapplicationversions"]
  matchConditions:
    - name: not-exempt
      expression: "!(request.userInfo.username in [\"system:serviceaccount:quintet-system:quintet-helmapp\"])"
    - name: not-the-garbage-collector
      expression: >-
        request.operation != 'UPDATE' || !(request.userInfo.username in
        ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager'])
  variables:
    - name: rights
      expression: authorizer.group('application.kubesphere.io').resource('helmapplicationversions')
    - name: workspaces
      expression: authorizer.group('application.kubesphere.io').resource('workspaces')
    - name: newLabels
      expression: "object != null && has(object.metadata.labels) ? object.metadata.labels : {}"
    - name: newAnnotations
      expression: "object != null && has(object.metadata.annotations) ? object.metadata.annotations : {}"
    - name: newState
      expression: "object == null || object.?status.?state.orValue('') == '' ? 'draft' : object.status.state"
    - name: newRepo
      expression: variables.newLabels[?'application.kubesphere.io/repo-id'].orValue('')
    - name: newWorkspace
      expression: >-
        variables.newLabels[?'kubesphere.io/workspace'].orValue('') == '' && request.resource.resource == 'helmapplications' ?
        variables.newLabels[?'kubesphere.io/workspace-origin'].orValue('') :
        variables.newLabels[?'kubesphere.io/workspace'].orValue('')
    - name: oldLabels
      expression: "oldObject != null && has(oldObject.metadata.labels) ? oldObject.metadata.labels : {}"
    - name: oldAnnotations
      expression: "oldObject != null && has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : {}"
    - name: oldState
      expression: "oldObject == null || oldObject.?status.?state.orValue('') == '' ? 'draft' : oldObject.status.state"
    - name: oldRepo
      expression: variables.oldLabels[?'application.kubesphere.io/repo-id'].orValue('')
    - name: oldWorkspace
      expression: >-
        variables.oldLabels[?'kubesphere.io/workspace'].orValue('') == '' && request.resource.resource == 'helmapplications' ?
        variables.oldLabels[?'kubesphere.io/workspace-origin'].orValue('') :
        variables.oldLabels[?'kubesphere.io/workspace'].orValue('')
    - name: administrator
      expression: >-
        variables.rights.check('administer').allowed() ||
        (variables.oldWorkspace != '' && (object == null || variables.newRepo == variables.oldRepo) &&
        variables.workspaces.name(variables.oldWorkspace).check('administer').allowed())
  validations:
    - expression: (variables.oldRepo == '' && !(variables.oldState in ['active', 'suspended'])) || variables.administrator
      reason: Forbidden
      message: deleting a published version, its app or a store copy needs the role quintet-helmapp-administrator
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: quintet-helmapp-review
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [application.kubesphere.io]
        apiVersions: [v1alpha1]
        operations: ["UPDATE"]
        resources: ["helmapplicationversions/status"]
  matchConditions:
    - name: not-exempt
      expression: "!(request.userInfo.username in [\"system:serviceaccount:quintet-system:quintet-helmapp\"])"
    - name: not-the-garbage-collector
      expression: >-
        request.operation != 'UPDATE' || !(request.userInfo.username in
        ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager'])
  variables:
    - name: rights
      expression: authorizer.group('application.kubesphere.io').resource('helmapplicationversions')
    - name: workspaces
      expression: authorizer.group('application.kubesphere.io').resource('workspaces')
    - name: newLabels
      expression: "object != null && has(object.metadata.labels) ? object.metadata.labels : {}"
    - name: newAnnotations
      expression: "object != null && has(object.metadata.annotations) ? object.metadata.annotations : {}"
    - name: newState
      expression: "object == null || object.?status.?state.orValue('') == '' ? 'draft' : object.status.state"
    - name: newRepo
      expression: variables.newLabels[?'application.kubesphere.io/repo-id'].orValue('')
    - name: newWorkspace
      expression: >-
        variables.newLabels[?'kubesphere.io/workspace'].orValue('') == '' && request.resource.resource == 'helmapplications' ?
        variables.newLabels[?'kubesphere.io/workspace-origin'].orValue('') :
        variables.newLabels[?'kubesphere.io/workspace'].orValue('')
    - name: oldLabels
      expression: "oldObject != null && has(oldObject.metadata.labels) ? oldObject.metadata.labels : {}"
    - name: oldAnnotations
      expression: "oldObject != null && has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : {}"
    - name: oldState
      expression: "oldObject == null || oldObject.?status.?state.orValue('') == '' ? 'draft' : oldObject.status.state"
    - name: oldRepo
      expression: variables.oldLabels[?'application.kubesphere.io/repo-id'].orValue('')
    - name: oldWorkspace
      expression: >-
        variables.oldLabels[?'kubesphere.io/workspace'].orValue('') == '' && request.resource.resource == 'helmapplications' ?
        variables.oldLabels[?'kubesphere.io/workspace-origin'].orValue('') :
        variables.oldLabels[?'kubesphere.io/workspace'].orValue('')
    - name: administrator
      expression: >-
        variables.rights.check('administer').allowed() ||
        (variables.oldWorkspace != '' && (object == null || variables.newRepo == variables.oldRepo) &&
        variables.workspaces.name(variables.oldWorkspace).check('administer').allowed())
    - name: moved
      expression: variables.newState != variables.oldState
    - name: verb
      expression: >-
        {
          'draft submitted': 'publish', 'rejected submitted': 'publish', 'submitted draft': 'publish', 'passed active': 'publish',
          'submitted passed': 'review', 'submitted rejected': 'review',
          'active suspended': 'administer', 'suspended active': 'administer'
        }[?(variables.oldState + ' ' + variables.newState)].orValue('')
    - name: newAudit
      expression: >-
        object.?status.?audit.orValue([]).map(r, {
          'time': string(int(timestamp(r.time))), 'state': string(r.?state.orValue('')), 'message': string(r.?message.orValue('')),
          'operator': string(r.?operator.orValue('')), 'operatorType': string(r.?operatorType.orValue('')), 'revision': string(r.?revision.orValue(''))
        })
    - name: oldAudit
      expression: >-
        oldObject.?status.?audit.orValue([]).map(r, {
          'time': string(int(timestamp(r.time))), 'state': string(r.?state.orValue('')), 'message': string(r.?message.orValue('')),
          'operator': string(r.?operator.orValue('')), 'operatorType': string(r.?operatorType.orValue('')), 'revision': string(r.?revision.orValue(''))
        })
  validations:
    - expression: "!variables.moved || variables.verb != ''"
      messageExpression: "'a version cannot go from ' + variables.oldState + ' to ' + variables.newState"
    - expression: >-
        variables.verb == '' || variables.rights.check(variables.verb).allowed() ||
        (variables.oldWorkspace != '' && variables.workspaces.name(variables.oldWorkspace).check(variables.verb).allowed())
      reason: Forbidden
      messageExpression: >-
        'going from ' + variables.oldState + ' to ' + variables.newState + ' needs the role quintet-helmapp-' +
        {'publish': 'publisher', 'review': 'reviewer', 'administer': 'administrator'}[variables.verb]
    - expression: "!variables.moved || !has(object.metadata.deletionTimestamp)"
      message: the version is being deleted
    - expression: >-
        variables.moved || (variables.newAudit == variables.oldAudit && object.?status.?state == oldObject.?status.?state)
      message: status.audit changes only together with status.state, which cannot be removed
    - expression: >-
        !variables.moved || (size(variables.newAudit) == (size(variables.oldAudit) < 10 ? size(variables.oldAudit) + 1 : 10) &&
        [1, 2, 3, 4, 5, 6, 7, 8, 9].all(i, i >= size(variables.newAudit) || variables.newAudit[i] == variables.oldAudit[i - 1]))
      message: a change of state must add one record at the front of status.audit and keep the newest ten as they are
    - expression: >-
        !variables.moved || size(variables.newAudit) == 0 ||
        (variables.newAudit[0].state == variables.newState && variables.newAudit[0].operator == request.userInfo.username)
      messageExpression: >-
        'the new audit record must have the state ' + variables.newState + ' and the operator ' + request.userInfo.username
    - expression: >-
        !variables.moved || size(variables.newAudit) == 0 ||
        size(variables.newAudit[0].message + variables.newAudit[0].operatorType + variables.newAudit[0].revision) <= 4096
      message: an audit record may hold 4096 characters
    - expression: >-
        !variables.moved || variables.newState != 'passed' || size(variables.newAudit) == 0 ||
        variables.newAudit[0].revision == dyn(object.metadata).uid + '/' + string(dyn(object.metadata).generation)
      message: >-
        the record of a pass must give the revision that you reviewed, as "<metadata.uid>/<metadata.generation>";
        if it does, the version has changed since and needs another look
    - expression: >-
        !variables.moved || variables.newState != 'passed' || object.?spec.?digest.orValue('') != '' || object.?spec.?data.hasValue()
      message: the version has no package to pass, or its digest has not been recorded yet
    - expression: >-
        object.?status.?conditions.orValue([]) == oldObject.?status.?conditions.orValue([]) &&
        object.?status.?observedGeneration == oldObject.?status.?observedGeneration
      message: only the operator writes status.conditions and status.observedGeneration
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: quintet-helmapp-versions
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: quintet-helmapp-versions
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: quintet-helmapp-apps
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: quintet-helmapp-apps
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: quintet-helmapp-deletion
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: quintet-helmapp-deletion
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: quintet-helmapp-review
  labels:
    app.kubernetes.io/name: "helmapp"
    app.kubernetes.io/part-of: quintet
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: quintet-helmapp-review
  validationActions: [Deny]
