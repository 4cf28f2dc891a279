# Upgrades of one release. TestUpgrades plans each without a cluster. TestPlanAgreesWithFlux in test/e2e plans each too,
# lets the real Flux do it, and compares. NS is the release's namespace.
#
#   before, after   The chart's one template. beforeFiles and afterFiles are its other files
#   spec            Fields of the HelmRelease's spec
#   setup           Objects that exist before the install. withdraw is deleted after it
#   byHand          Fields that a person then sets on one live object. byServer are those that the API server sets
#   dangers         The classes that the plan must have, and no others
#   shows, hides    Text that the plan must have, or must not have although the new manifest does
#   unchanged       The plan must have no change
#   notInComments   Text that the plan has, but not with -o markdown
#   fails           A part of Flux's message. Without it the upgrade succeeds
#   deleted, kept   Arguments of kubectl get, for objects that go and that stay
#   becomes         Arguments of kubectl get, and a part of what that prints afterwards

# Secrets
- name: a password by its name
  spec: |
    values: {smtp: {password: hunter2-Zq9, host: mail.tenant.test}}
  before: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web,
        image: "web:1"}]}}}}
  after: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web,
        image: "web:2", env: [{name: A, value: "{{ .Values.smtp.password }}"}, {name: B, value: "{{ .Values.smtp.host }}"}]}]}}}}
  shows: ['web:2']
  hides: [hunter2-Zq9]
  notInComments: [mail.tenant.test]

- name: a password by the name beside it
  spec: |
    values: {env: [{name: DB_PASSWORD, value: hunter2-Zq9}, {name: MODE, value: careful}]}
  before: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web,
        image: "web:1"}]}}}}
  after: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web,
        image: "web:1", env: {{ toJson .Values.env }} }]}}}}
  hides: [hunter2-Zq9]
  notInComments: [careful]

- name: a header made from what a Secret holds as a hash
  spec: |
    values: {login: hunter2-Zq9}
  before: |
    {apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {auth: '{{ htpasswd "admin" .Values.login }}'}}
    ---
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web,
        image: "web:1"}]}}}}
  after: |
    {apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {auth: '{{ htpasswd "admin" .Values.login }}'}}
    ---
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web,
        image: "web:2", livenessProbe: {httpGet: {port: 80,
          httpHeaders: [{name: Authorization, value: 'Basic {{ print "admin:" .Values.login | b64enc }}'}]}}}]}}}}
  shows: ['web:2', Authorization]
  hides: ['YWRtaW46aHVudGVyMi1acTk=']

- name: a value that only the old chart puts into a Secret
  spec: |
    values: {login: hunter2-Zq9}
  before: |
    {apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {auth: '{{ htpasswd "admin" .Values.login }}'}}
    ---
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web,
        image: "web:1"}]}}}}
  after: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web,
        image: "web:2", livenessProbe: {httpGet: {port: 80,
          httpHeaders: [{name: Authorization, value: 'Basic {{ print "admin:" .Values.login | b64enc }}'}]}}}]}}}}
  dangers: [ObjectDeleted]
  shows: ['web:2']
  hides: ['YWRtaW46aHVudGVyMi1acTk=']
  deleted: [secret/web]

- name: a default that the chart puts into a Secret
  beforeFiles:
    values.yaml: |
      {login: hunter2-Zq9}
  afterFiles:
    values.yaml: |
      {login: hunter2-Zq9}
  before: |
    {apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {url: "db://me:{{ .Values.login }}@db"}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  after: |
    {apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {url: "db://me:{{ .Values.login }}@db"}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: "{{ .Values.login }}"}}
  hides: [hunter2-Zq9]

- name: an image that is called as the user is
  spec: |
    values: {user: rabbitmq}
  before: |
    {apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {user: "{{ .Values.user }}"}}
    ---
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web,
        image: "example.test/rabbitmq:1"}]}}}}
  after: |
    {apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {user: "{{ .Values.user }}"}}
    ---
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web,
        image: "example.test/rabbitmq:2"}]}}}}
  shows: ['example.test/rabbitmq:2']

- name: the name of a Secret that is looked up, and a switch
  spec: |
    values: {fullname: billing, mode: replicated}
  byServer: |
    {kind: Secret, metadata: {name: billing}, data: {pin: cGlu}}
  before: |
    {{- $old := lookup "v1" "Secret" .Release.Namespace .Values.fullname }}
    {apiVersion: v1, kind: Secret, metadata: {name: "{{ .Values.fullname }}"},
      data: {pin: "{{ dig "data" "pin" (randAlpha 8 | b64enc) $old }}"
        {{- if eq .Values.mode "replicated" }}, peer: cGVlcg== {{ end }} }}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  after: |
    {{- $old := lookup "v1" "Secret" .Release.Namespace .Values.fullname }}
    {apiVersion: v1, kind: Secret, metadata: {name: "{{ .Values.fullname }}"},
      data: {pin: "{{ dig "data" "pin" (randAlpha 8 | b64enc) $old }}"
        {{- if eq .Values.mode "replicated" }}, peer: cGVlcg== {{ end }} }}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: "{{ .Values.fullname }}", c: "{{ .Values.mode }}"}}
  shows: [replicated]
  notInComments: [billing]

- name: a value that a Secret took at first and now keeps
  spec: |
    values: {login: hunter2-Zq9}
  byServer: |
    {kind: Secret, metadata: {name: web}, data: {a: aHVudGVyMi1acTk=}}
  before: |
    {{- $old := lookup "v1" "Secret" .Release.Namespace "web" }}
    {apiVersion: v1, kind: Secret, metadata: {name: web}, data: {a: {{ dig "data" "a" (b64enc .Values.login) $old }} }}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  after: |
    {{- $old := lookup "v1" "Secret" .Release.Namespace "web" }}
    {apiVersion: v1, kind: Secret, metadata: {name: web}, data: {a: {{ dig "data" "a" (b64enc .Values.login) $old }} }}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: "{{ .Values.login }}"}}
  hides: [hunter2-Zq9]

- name: what else is only in the cluster
  setup: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: site}, data: {city: looked-up}}
  spec: |
    values: {users: {a-tenants-key: true}}, commonMetadata: {labels: {team: a-common-label}},
    postRenderers: [{kustomize: {patches: [{target: {name: new}, patch: '[{"op": "add", "path": "/data/p", "value": "a-patch"}]'}]}}]
  before: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: from-the-chart}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: new}, data: {city: '{{ (lookup "v1" "ConfigMap" .Release.Namespace "site").data.city }}',
      users: '{{ keys .Values.users }}'}}
  shows: [from-the-chart]
  notInComments: [looked-up, a-tenants-key, a-common-label, a-patch]

# Hooks and the resource policy
- name: a claim becomes a hook
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  after: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {helm.sh/hook: pre-install}},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  dangers: [VolumeDeleted]
  deleted: [pvc/data]

- name: a claim is a hook that now runs at upgrades
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {helm.sh/hook: pre-install}},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  after: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {helm.sh/hook: "pre-install, pre-upgrade", helm.sh/resource-policy: keep}},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  dangers: [VolumeDeleted]
  deleted: [pvc/data]

- name: a claim stops being a hook
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {helm.sh/hook: pre-install}},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  after: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  kept: [pvc/data]

- name: a claim is kept by hand
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  byHand: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {helm.sh/resource-policy: keep}}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  shows: [abandon]
  kept: [pvc/data]

- name: a claim is kept by its manifest
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {helm.sh/resource-policy: keep}},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  shows: [abandon]
  kept: [pvc/data]

- name: a claim is kept by its manifest alone
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {helm.sh/resource-policy: keep}},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  byHand: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {helm.sh/resource-policy: null}}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  dangers: [VolumeDeleted]
  deleted: [pvc/data]

# APIs
- name: an API that is not served
  before: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
    ---
    {apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1}}
  dangers: [MissingAPI]
  fails: no matches for kind

- name: a kind whose CRD comes in crds/
  before: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  afterFiles:
    crds/rack.yaml: |
      {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: racks.NS.example.test},
        spec: {group: NS.example.test, scope: Namespaced, names: {kind: Rack, plural: racks},
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
    ---
    {{ if .Capabilities.APIVersions.Has "NS.example.test/v1/Rack" }}{apiVersion: NS.example.test/v1, kind: Rack, metadata: {name: a}}{{ end }}
  shows: ['"kind":"Rack"']
  becomes:
    racks.NS.example.test -o name: /a

- name: a kind whose CRD is skipped
  spec: |
    upgrade: {disableWait: true, crds: Skip}
  before: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  afterFiles:
    crds/rack.yaml: |
      {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: racks.NS.example.test},
        spec: {group: NS.example.test, scope: Namespaced, names: {kind: Rack, plural: racks},
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
    ---
    {apiVersion: NS.example.test/v1, kind: Rack, metadata: {name: a}}
  dangers: [MissingAPI]
  fails: no matches for kind

- name: a kind whose CRD is a template
  before: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
    ---
    {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: racks.NS.example.test},
      spec: {group: NS.example.test, scope: Namespaced, names: {kind: Rack, plural: racks},
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
    ---
    {apiVersion: NS.example.test/v1, kind: Rack, metadata: {name: a}}
  dangers: [MissingAPI]
  fails: no matches for kind

- name: an API of the old manifest is gone
  setup: |
    {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: racks.NS.example.test},
      spec: {group: NS.example.test, scope: Namespaced, names: {kind: Rack, plural: racks},
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  withdraw: crd/racks.NS.example.test
  before: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
    ---
    {apiVersion: NS.example.test/v1, kind: Rack, metadata: {name: a}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  dangers: [MissingAPI, ObjectDeleted]
  fails: current release manifest

- name: an API that the old chart chose is gone
  setup: |
    {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: racks.NS.example.test},
      spec: {group: NS.example.test, scope: Namespaced, names: {kind: Rack, plural: racks},
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  withdraw: crd/racks.NS.example.test
  before: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
    ---
    {{ if .Capabilities.APIVersions.Has "NS.example.test/v1" }}{apiVersion: NS.example.test/v1, kind: Rack, metadata: {name: a}}{{ end }}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  dangers: [MissingAPI]
  fails: current release manifest

- name: a CRD in crds/ changes
  beforeFiles:
    crds/rack.yaml: |
      {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: racks.NS.example.test},
        spec: {group: NS.example.test, scope: Namespaced, names: {kind: Rack, plural: racks},
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  afterFiles:
    crds/rack.yaml: |
      {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: racks.NS.example.test},
        spec: {group: NS.example.test, scope: Namespaced, names: {kind: Rack, plural: racks, categories: [stock]},
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  before: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  shows: [spec.names.categories]
  becomes:
    crd/racks.NS.example.test -o jsonpath=[{.spec.names.categories}]: stock

- name: a CRD in crds/ stays under client-side apply
  spec: |
    install: {disableWait: true, serverSideApply: false}
  beforeFiles:
    crds/rack.yaml: |
      {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: racks.NS.example.test},
        spec: {group: NS.example.test, scope: Namespaced, names: {kind: Rack, plural: racks},
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  afterFiles:
    crds/rack.yaml: |
      {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: racks.NS.example.test},
        spec: {group: NS.example.test, scope: Namespaced, names: {kind: Rack, plural: racks, categories: [stock]},
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  before: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  unchanged: true
  becomes:
    crd/racks.NS.example.test -o jsonpath=[{.spec.names.categories}]: "[]"

- name: a CRD leaves crds/
  spec: |
    upgrade: {disableWait: true, crds: CreateReplace}
  beforeFiles:
    crds/rack.yaml: |
      {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: racks.NS.example.test},
        spec: {group: NS.example.test, scope: Namespaced, names: {kind: Rack, plural: racks},
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  before: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  unchanged: true
  kept: [crd/racks.NS.example.test]

# Identity
- name: a random name
  before: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: "web-{{ randAlphaNum 5 | lower }}", labels: {app: web}}, data: {a: b}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: "web-{{ randAlphaNum 5 | lower }}", labels: {app: web}}, data: {a: b}}
  dangers: [ObjectDeleted]
  shows: ['(generated)']
  deleted: ['configmap -l app=web']

- name: a stray namespace goes
  before: |
    {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS, namespace: stray}}
  after: |
    {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS}}
  kept: [clusterrole/NS]

# Immutable fields
- name: a claim template is spelt out
  before: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  after: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {podManagementPolicy: OrderedReady,
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}, volumeMode: Filesystem}}]}}
  kept: [statefulset/db]

- name: a claim template grows
  before: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  after: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]}}
  dangers: [ImmutableField]
  fails: updates to statefulset spec

- name: other defaults are spelt out
  before: |
    {apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {a: b}}
    ---
    {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: web}, roleRef: {kind: Role, name: web}}
  after: |
    {apiVersion: v1, kind: Secret, metadata: {name: web}, type: Opaque, stringData: {a: b}}
    ---
    {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: web}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: web}}
  kept: [secret/web, rolebinding/web]

- name: a Service becomes headless
  before: |
    {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
  byServer: |
    {kind: Service, metadata: {name: web}, spec: {clusterIP: 10.0.0.9}}
  after: |
    {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: None, ports: [{port: 80}]}}
  dangers: [ImmutableField]
  fails: may not change once set

- name: a Service stops naming its address
  before: |
    {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: None, ports: [{port: 80}]}}
  after: |
    {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
  kept: [service/web]

- name: a claim names the class that it has
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  byServer: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: simulated}}
  after: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: simulated}}
  kept: [pvc/data]

- name: a claim names another class
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  byServer: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: simulated}}
  after: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: slow}}
  dangers: [ImmutableField]
  fails: spec is immutable

# Storage
- name: a claim shrinks
  setup: |
    {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NS}, provisioner: example.test/none, allowVolumeExpansion: true}
    ---
    {apiVersion: v1, kind: PersistentVolume, metadata: {name: NS},
      spec: {storageClassName: NS, capacity: {storage: 2Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /none}}}
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}, storageClassName: NS}}
  after: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: NS}}
  dangers: [ImmutableField]
  fails: can not be less than

- name: a claim was enlarged by hand
  setup: |
    {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NS}, provisioner: example.test/none, allowVolumeExpansion: true}
    ---
    {apiVersion: v1, kind: PersistentVolume, metadata: {name: NS},
      spec: {storageClassName: NS, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /none}}}
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: NS}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  byHand: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {resources: {requests: {storage: 2Gi}}}}
  after: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: NS}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: c}}
  dangers: [ImmutableField]
  fails: can not be less than

- name: a claim grows
  setup: |
    {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NS}, provisioner: example.test/none, allowVolumeExpansion: true}
    ---
    {apiVersion: v1, kind: PersistentVolume, metadata: {name: NS},
      spec: {storageClassName: NS, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /none}}}
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: NS}}
  after: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}, storageClassName: NS}}
  kept: [pvc/data]

- name: a claim grows in a class that cannot
  setup: |
    {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NS}, provisioner: example.test/none, allowVolumeExpansion: false}
    ---
    {apiVersion: v1, kind: PersistentVolume, metadata: {name: NS},
      spec: {storageClassName: NS, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /none}}}
  before: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: NS}}
  after: |
    {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}, storageClassName: NS}}
  dangers: [ImmutableField]
  fails: must support resize

- name: a StatefulSet goes with its claims
  before: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 1, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete},
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  dangers: [VolumeDeleted]
  deleted: [pvc/data-db-0]

- name: a StatefulSet goes and leaves its claims
  before: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 1, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete},
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  after: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
  dangers: [ObjectDeleted]
  deleted: [statefulset/db]
  kept: [pvc/data-db-0]

- name: a StatefulSet is scaled down with its claims
  before: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 2, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete},
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  after: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 1, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete},
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  dangers: [VolumeDeleted]
  deleted: [pvc/data-db-1]
  kept: [pvc/data-db-0]

- name: a StatefulSet was scaled up by hand
  before: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 1, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete},
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  byHand: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 2}}
  after: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 1, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete},
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  dangers: [VolumeDeleted]
  deleted: [pvc/data-db-1]

- name: a StatefulSet is scaled down and leaves its claims
  before: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 2, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete},
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  after: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 1, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete},
      selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
      volumeClaimTemplates: [{metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  kept: [pvc/data-db-1]
