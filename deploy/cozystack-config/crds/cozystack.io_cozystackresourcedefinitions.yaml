---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: cozystackresourcedefinitions.cozystack.io
spec:
  group: cozystack.io
  names:
    kind: CozystackResourceDefinition
    listKind: CozystackResourceDefinitionList
    plural: cozystackresourcedefinitions
    singular: cozystackresourcedefinition
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.application.kind
      name: Kind
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.rollout.moved
      name: Moved
      type: integer
    - jsonPath: .status.rollout.healthy
      name: Healthy
      type: integer
    - jsonPath: .status.rollout.failed
      name: Failed
      type: integer
    - jsonPath: .status.rollout.waiting
      name: Waiting
      type: integer
    - jsonPath: .status.chart
      name: Chart
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          CozystackResourceDefinition keeps the HelmReleases of one type of application on one chart.
          Cozystack used it before v1.0. It is the kind that can name a chart in a repository.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: CozystackResourceDefinitionSpec describes a type of application.
            properties:
              application:
                description: Application names the type.
                properties:
                  kind:
                    description: |-
                      Kind of the application. It selects the HelmReleases that carry it in the
                      label apps.cozystack.io/application.kind.
                    type: string
                  openAPISchema:
                    description: OpenAPISchema is the schema of the application's
                      values, as JSON text. It may be empty.
                    type: string
                  plural:
                    description: Plural resource name, such as "redises".
                    type: string
                  singular:
                    description: Singular resource name, such as "redis".
                    type: string
                required:
                - kind
                - openAPISchema
                - plural
                - singular
                type: object
              dashboard:
                description: Dashboard is the type's entry in Cozystack's dashboard.
                properties:
                  category:
                    description: Category groups entries.
                    type: string
                  description:
                    description: Description is one line for the catalogue.
                    type: string
                  icon:
                    description: Icon is an SVG image in base64.
                    type: string
                  keysOrder:
                    description: KeysOrder lists field paths in the order of the form.
                    items:
                      items:
                        type: string
                      type: array
                    type: array
                  module:
                    description: Module marks a part of a tenant.
                    type: boolean
                  name:
                    description: Name is a fixed name for the instance.
                    type: string
                  plural:
                    description: Plural title.
                    type: string
                  singular:
                    description: Singular title.
                    type: string
                  singularResource:
                    description: SingularResource marks a type with only one instance.
                    type: boolean
                  tabs:
                    description: Tabs to show for an instance.
                    items:
                      description: DashboardTab is a tab on an application's page.
                      enum:
                      - workloads
                      - ingresses
                      - services
                      - secrets
                      - yaml
                      type: string
                    type: array
                  tags:
                    description: Tags are words to search by.
                    items:
                      type: string
                    type: array
                  weight:
                    description: Weight orders the entry among others.
                    type: integer
                required:
                - category
                - plural
                - singular
                type: object
              ingresses:
                description: Ingresses that Cozystack shows to the application's users.
                properties:
                  exclude:
                    description: Exclude hides the objects that match any entry, included
                      or not.
                    items:
                      description: ResourceSelector matches objects by label and name.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                        resourceNames:
                          description: ResourceNames are the names to match. Cozystack
                            expands templates in them.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                  include:
                    description: Include shows the objects that match any entry.
                    items:
                      description: ResourceSelector matches objects by label and name.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                        resourceNames:
                          description: ResourceNames are the names to match. Cozystack
                            expands templates in them.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                type: object
              release:
                description: Release is what the type's HelmReleases are kept on.
                properties:
                  chart:
                    description: Chart is a chart in a repository. The annotation
                      quintet.dev/chart-version pins its version.
                    properties:
                      name:
                        description: Name of the chart, or its path in a GitRepository
                          or Bucket.
                        type: string
                      sourceRef:
                        description: SourceRef is a HelmRepository, GitRepository
                          or Bucket.
                        properties:
                          kind:
                            default: HelmRepository
                            description: Kind of the source.
                            type: string
                          name:
                            description: Name of the source.
                            type: string
                          namespace:
                            default: cozy-public
                            description: Namespace of the source.
                            type: string
                        required:
                        - kind
                        - name
                        - namespace
                        type: object
                    required:
                    - name
                    - sourceRef
                    type: object
                  chartRef:
                    description: ChartRef is a chart in an ExternalArtifact.
                    properties:
                      sourceRef:
                        description: SourceRef names the ExternalArtifact. Its kind
                          is not used.
                        properties:
                          kind:
                            default: HelmRepository
                            description: Kind of the source.
                            type: string
                          name:
                            description: Name of the source.
                            type: string
                          namespace:
                            default: cozy-public
                            description: Namespace of the source.
                            type: string
                        required:
                        - kind
                        - name
                        - namespace
                        type: object
                    required:
                    - sourceRef
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels select the releases that have no apps.cozystack.io/application.kind
                      label.
                    type: object
                  prefix:
                    description: Prefix starts the names of the releases that Cozystack
                      creates.
                    type: string
                required:
                - prefix
                type: object
                x-kubernetes-validations:
                - message: set exactly one of chart and chartRef
                  rule: has(self.chart) != has(self.chartRef)
              secrets:
                description: Secrets that Cozystack shows to the application's users.
                properties:
                  exclude:
                    description: Exclude hides the objects that match any entry, included
                      or not.
                    items:
                      description: ResourceSelector matches objects by label and name.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                        resourceNames:
                          description: ResourceNames are the names to match. Cozystack
                            expands templates in them.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                  include:
                    description: Include shows the objects that match any entry.
                    items:
                      description: ResourceSelector matches objects by label and name.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                        resourceNames:
                          description: ResourceNames are the names to match. Cozystack
                            expands templates in them.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                type: object
              services:
                description: Services that Cozystack shows to the application's users.
                properties:
                  exclude:
                    description: Exclude hides the objects that match any entry, included
                      or not.
                    items:
                      description: ResourceSelector matches objects by label and name.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                        resourceNames:
                          description: ResourceNames are the names to match. Cozystack
                            expands templates in them.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                  include:
                    description: Include shows the objects that match any entry.
                    items:
                      description: ResourceSelector matches objects by label and name.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                        resourceNames:
                          description: ResourceNames are the names to match. Cozystack
                            expands templates in them.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                type: object
            required:
            - application
            - release
            type: object
          status:
            default:
              observedGeneration: -1
            description: DefinitionStatus says where a definition's releases stand.
            properties:
              chart:
                description: Chart is the chart that the status describes, with its
                  pinned version if there is one.
                type: string
              conditions:
                description: Conditions are Ready, Reconciling, Stalled, Healthy and
                  Warning.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              conflictsWith:
                description: ConflictsWith names the definitions that claim the same
                  kind or release, as Kind/name.
                items:
                  type: string
                type: array
              failedReleases:
                description: FailedReleases names the first 50 releases that fail
                  or cannot be updated, as namespace/name.
                items:
                  type: string
                type: array
              observedGeneration:
                description: ObservedGeneration is the generation that the status
                  describes.
                format: int64
                type: integer
              rollout:
                description: Rollout counts the definition's releases.
                properties:
                  failed:
                    description: Failed is the number of moved targets that report
                      a failure or timed out.
                    format: int32
                    type: integer
                  healthy:
                    description: Healthy is the number of moved targets that work
                      with it.
                    format: int32
                    type: integer
                  moved:
                    description: Moved is the number of targets that hold the current
                      value.
                    format: int32
                    type: integer
                  skipped:
                    description: Skipped is the number of targets that do not move
                      because they are suspended or stalled.
                    format: int32
                    type: integer
                  soaking:
                    description: Soaking is the number of moved targets that work,
                      and must go on doing so before the next ones move.
                    format: int32
                    type: integer
                  total:
                    description: Total is the number of targets.
                    format: int32
                    type: integer
                  waiting:
                    description: Waiting is the number of targets that have yet to
                      move.
                    format: int32
                    type: integer
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
