---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: userenvs.sys.bytetrade.io
spec:
  group: sys.bytetrade.io
  names:
    categories:
    - all
    kind: UserEnv
    listKind: UserEnvList
    plural: userenvs
    shortNames:
    - userenv
    singular: userenv
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .envName
      name: Env name
      type: string
    - jsonPath: .editable
      name: Editable
      priority: 1
      type: boolean
    - jsonPath: .required
      name: Required
      priority: 1
      type: boolean
    - jsonPath: .status.apps
      name: Apps
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: UserEnv is one user's value, in the namespace user-space-<user>.
          It hides a SystemEnv of the same envName.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          default:
            description: Default stands in when the value is empty.
            type: string
          description:
            description: Description is help text for people.
            type: string
          editable:
            description: Editable tells Olares' settings page whether to offer an
              edit. The operator does not read it.
            type: boolean
          envName:
            description: EnvName is the variable's name. References match it exactly,
              letter case included.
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
          multiSelect:
            description: MultiSelect makes the value a list, of which each entry is
              checked by itself.
            type: boolean
          options:
            description: Options lists the permitted values.
            items:
              description: Option is one permitted value.
              properties:
                title:
                  description: Title is a label for people.
                  type: string
                value:
                  description: Value is what the variable may be set to.
                  type: string
              required:
              - title
              - value
              type: object
            type: array
          regex:
            description: Regex must match somewhere in the value. Look-ahead is supported.
            type: string
          remoteOptions:
            description: |-
              RemoteOptions is the address of further permitted values. The operator never fetches it, and so does not
              check the options of a variable that sets it.
            pattern: ^https?://
            type: string
          required:
            description: Required, on a reference, holds the app's values back for
              as long as the source is missing.
            type: boolean
          splitter:
            description: Splitter separates the entries of such a list. It is a comma
              when empty.
            type: string
          status:
            default:
              observedGeneration: -1
            description: Status is written by the operator.
            properties:
              apps:
                description: Apps counts the AppEnvs that take a value from this source.
                format: int32
                type: integer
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
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              rollout:
                description: Rollout is the progress of a staged rollout. It is absent
                  when changes reach all apps at once.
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
          title:
            description: Title is a label for people.
            type: string
          type:
            description: Type is checked when it is int, bool, url, ip, domain, email
              or quantity. Any other type accepts every value.
            type: string
          value:
            description: Value is the chosen value.
            type: string
        required:
        - envName
        type: object
    served: true
    storage: true
    subresources:
      status: {}
