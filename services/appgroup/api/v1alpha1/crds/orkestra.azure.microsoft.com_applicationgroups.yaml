---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: applicationgroups.orkestra.azure.microsoft.com
spec:
  group: orkestra.azure.microsoft.com
  names:
    kind: ApplicationGroup
    listKind: ApplicationGroupList
    plural: applicationgroups
    shortNames:
    - ag
    - appgroup
    singular: applicationgroup
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.progress
      name: Progress
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .status.conditions[?(@.type=="RollbackWorkflowSucceeded")].status
      name: RolledBack
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ApplicationGroup is a graph of Helm releases that is installed and upgraded in order, rolled back as a whole
          and removed in reverse.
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
            description: ApplicationGroupSpec lists the applications of a group.
            properties:
              applications:
                description: Applications are ordered by their dependencies alone.
                items:
                  description: Application is one chart in a group.
                  properties:
                    dependencies:
                      description: Dependencies name the applications that must have
                        finished before this one starts.
                      items:
                        type: string
                      type: array
                    name:
                      description: Name is unique in the group.
                      type: string
                    prune:
                      description: |-
                        Prune, if false, keeps the application when it is dropped from the group,
                        when its rollout is undone and when the group is deleted.
                      type: boolean
                    spec:
                      description: Spec says what to install. A group with an application
                        that lacks it is refused.
                      properties:
                        chart:
                          description: Chart is where the chart comes from.
                          properties:
                            authSecretRef:
                              description: |-
                                AuthSecretRef names a Secret with any of username, password, tls.crt, tls.key, ca.crt and, for a registry,
                                .dockerconfigjson.
                                Only name and namespace are read; the namespace defaults to "default", or under sourcePlacement:
                                ReleaseNamespace to the release's.
                              properties:
                                apiVersion:
                                  description: API version of the referent.
                                  type: string
                                fieldPath:
                                  description: |-
                                    If referring to a piece of an object instead of an entire object, this string
                                    should contain a valid JSON/Go field access statement, such as desiredState.manifest.containers[2].
                                    For example, if the object reference is to a container within a pod, this would take on a value like:
                                    "spec.containers{name}" (where "name" refers to the name of the container that triggered
                                    the event) or if no container name is specified "spec.containers[2]" (container with
                                    index 2 in this pod). This syntax is chosen only to have some well-defined way of
                                    referencing a part of an object.
                                  type: string
                                kind:
                                  description: |-
                                    Kind of the referent.
                                    More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
                                  type: string
                                name:
                                  description: |-
                                    Name of the referent.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                                namespace:
                                  description: |-
                                    Namespace of the referent.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/namespaces/
                                  type: string
                                resourceVersion:
                                  description: |-
                                    Specific resourceVersion to which this reference is made, if any.
                                    More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#concurrency-control-and-consistency
                                  type: string
                                uid:
                                  description: |-
                                    UID of the referent.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#uids
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            name:
                              description: Name is the chart's name in the repository.
                              type: string
                            sourceRef:
                              description: SourceRef names a source of Flux's that
                                exists already, in place of url and authSecretRef.
                              properties:
                                kind:
                                  description: Kind is HelmRepository or OCIRepository.
                                  enum:
                                  - HelmRepository
                                  - OCIRepository
                                  type: string
                                name:
                                  description: Name is the source's.
                                  type: string
                                namespace:
                                  description: Namespace defaults to the application's
                                    target namespace.
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                            url:
                              description: URL is a Helm repository, http:// or https://,
                                or a registry path, oci://. Set either this or sourceRef.
                              type: string
                            version:
                              default: '*'
                              description: Version is a version or a range. It is
                                resolved once for each generation of the group.
                              type: string
                          required:
                          - name
                          type: object
                        release:
                          description: Release holds the namespace, the values and
                            Helm's options.
                          properties:
                            driftDetection:
                              description: DriftDetection makes Flux report or correct
                                changes to the release's objects.
                              properties:
                                ignore:
                                  description: |-
                                    Ignore contains a list of rules for specifying which changes to ignore
                                    during diffing.
                                  items:
                                    description: |-
                                      IgnoreRule defines a rule to selectively disregard specific changes during
                                      the drift detection process.
                                    properties:
                                      paths:
                                        description: |-
                                          Paths is a list of JSON Pointer (RFC 6901) paths to be excluded from
                                          consideration in a Kubernetes object.
                                        items:
                                          type: string
                                        type: array
                                      target:
                                        description: |-
                                          Target is a selector for specifying Kubernetes objects to which this
                                          rule applies.
                                          If Target is not set, the Paths will be ignored for all Kubernetes
                                          objects within the manifest of the Helm release.
                                        properties:
                                          annotationSelector:
                                            description: |-
                                              AnnotationSelector is a string that follows the label selection expression
                                              https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                              It matches with the resource annotations.
                                            type: string
                                          group:
                                            description: |-
                                              Group is the API group to select resources from.
                                              Together with Version and Kind it is capable of unambiguously identifying and/or selecting resources.
                                              https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                            type: string
                                          kind:
                                            description: |-
                                              Kind of the API Group to select resources from.
                                              Together with Group and Version it is capable of unambiguously
                                              identifying and/or selecting resources.
                                              https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                            type: string
                                          labelSelector:
                                            description: |-
                                              LabelSelector is a string that follows the label selection expression
                                              https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                              It matches with the resource labels.
                                            type: string
                                          name:
                                            description: Name to match resources with.
                                            type: string
                                          namespace:
                                            description: Namespace to select resources
                                              from.
                                            type: string
                                          version:
                                            description: |-
                                              Version of the API Group to select resources from.
                                              Together with Group and Kind it is capable of unambiguously identifying and/or selecting resources.
                                              https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                            type: string
                                        type: object
                                    required:
                                    - paths
                                    type: object
                                  type: array
                                mode:
                                  description: |-
                                    Mode defines how differences should be handled between the Helm manifest
                                    and the manifest currently applied to the cluster.
                                    If not explicitly set, it defaults to DiffModeDisabled.
                                  enum:
                                  - enabled
                                  - warn
                                  - disabled
                                  type: string
                              type: object
                            install:
                              description: Install tunes Helm's install.
                              properties:
                                crds:
                                  description: CRDs says what to do with the chart's
                                    crds folder.
                                  enum:
                                  - Skip
                                  - Create
                                  - CreateReplace
                                  type: string
                                createNamespace:
                                  description: CreateNamespace is passed to Flux.
                                    The group creates the namespace in any case.
                                  type: boolean
                                disableHooks:
                                  description: DisableHooks skips the chart's hooks.
                                  type: boolean
                                disableOpenAPIValidation:
                                  description: DisableOpenAPIValidation applies manifests
                                    without checking them against the cluster's schemas.
                                  type: boolean
                                disableWait:
                                  description: DisableWait ends the action without
                                    waiting for the workloads.
                                  type: boolean
                                disableWaitForJobs:
                                  description: DisableWaitForJobs ends the action
                                    without waiting for the chart's Jobs.
                                  type: boolean
                                remediation:
                                  description: Remediation says how Flux retries a
                                    failed install.
                                  properties:
                                    ignoreTestFailures:
                                      description: IgnoreTestFailures keeps a failed
                                        Helm test from counting as a failure.
                                      type: boolean
                                    remediateLastFailure:
                                      description: RemediateLastFailure makes Flux
                                        undo the last attempt too.
                                      type: boolean
                                    retries:
                                      description: Retries is the number of further
                                        attempts. A negative number retries five times.
                                      type: integer
                                  type: object
                                replace:
                                  description: Replace reuses the name of an uninstalled
                                    release whose history was kept.
                                  type: boolean
                                skipCRDs:
                                  description: 'SkipCRDs is accepted by Flux, which
                                    ignores it. Use crds: Skip.'
                                  type: boolean
                                timeout:
                                  description: Timeout replaces the release's timeout
                                    for this action.
                                  type: string
                              type: object
                            interval:
                              default: 5m
                              description: Interval is how often Flux checks the release.
                              type: string
                            postRenderers:
                              description: PostRenderers patch what the chart renders.
                              items:
                                description: PostRenderer contains a Helm PostRenderer
                                  specification.
                                properties:
                                  kustomize:
                                    description: Kustomization to apply as PostRenderer.
                                    properties:
                                      images:
                                        description: |-
                                          Images is a list of (image name, new name, new tag or digest)
                                          for changing image names, tags or digests. This can also be achieved with a
                                          patch, but this operator is simpler to specify.
                                        items:
                                          description: Image contains an image name,
                                            a new name, a new tag or digest, which
                                            will replace the original name and tag.
                                          properties:
                                            digest:
                                              description: |-
                                                Digest is the value used to replace the original image tag.
                                                If digest is present NewTag value is ignored.
                                              type: string
                                            name:
                                              description: Name is a tag-less image
                                                name.
                                              type: string
                                            newName:
                                              description: NewName is the value used
                                                to replace the original name.
                                              type: string
                                            newTag:
                                              description: NewTag is the value used
                                                to replace the original tag.
                                              type: string
                                          required:
                                          - name
                                          type: object
                                        type: array
                                      patches:
                                        description: |-
                                          Strategic merge and JSON patches, defined as inline YAML objects,
                                          capable of targeting objects based on kind, label and annotation selectors.
                                        items:
                                          description: |-
                                            Patch contains an inline StrategicMerge or JSON6902 patch, and the target the patch should
                                            be applied to.
                                          properties:
                                            patch:
                                              description: |-
                                                Patch contains an inline StrategicMerge patch or an inline JSON6902 patch with
                                                an array of operation objects.
                                              type: string
                                            target:
                                              description: Target points to the resources
                                                that the patch document should be
                                                applied to.
                                              properties:
                                                annotationSelector:
                                                  description: |-
                                                    AnnotationSelector is a string that follows the label selection expression
                                                    https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                                    It matches with the resource annotations.
                                                  type: string
                                                group:
                                                  description: |-
                                                    Group is the API group to select resources from.
                                                    Together with Version and Kind it is capable of unambiguously identifying and/or selecting resources.
                                                    https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                                  type: string
                                                kind:
                                                  description: |-
                                                    Kind of the API Group to select resources from.
                                                    Together with Group and Version it is capable of unambiguously
                                                    identifying and/or selecting resources.
                                                    https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                                  type: string
                                                labelSelector:
                                                  description: |-
                                                    LabelSelector is a string that follows the label selection expression
                                                    https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                                    It matches with the resource labels.
                                                  type: string
                                                name:
                                                  description: Name to match resources
                                                    with.
                                                  type: string
                                                namespace:
                                                  description: Namespace to select
                                                    resources from.
                                                  type: string
                                                version:
                                                  description: |-
                                                    Version of the API Group to select resources from.
                                                    Together with Group and Kind it is capable of unambiguously identifying and/or selecting resources.
                                                    https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                                  type: string
                                              type: object
                                          required:
                                          - patch
                                          type: object
                                        type: array
                                    type: object
                                type: object
                              type: array
                            releaseName:
                              description: |-
                                ReleaseName defaults to the name that the application's release has, or else to the chart's.
                                Set it to install one chart twice in a namespace.
                              maxLength: 53
                              type: string
                            rollback:
                              description: Rollback tunes the Helm rollback that Flux
                                makes between attempts to upgrade.
                              properties:
                                cleanupOnFail:
                                  description: CleanupOnFail deletes what a failed
                                    rollback created.
                                  type: boolean
                                disableHooks:
                                  description: DisableHooks skips the chart's hooks.
                                  type: boolean
                                disableWait:
                                  description: DisableWait ends the action without
                                    waiting for the workloads.
                                  type: boolean
                                disableWaitForJobs:
                                  description: DisableWaitForJobs ends the action
                                    without waiting for the chart's Jobs.
                                  type: boolean
                                force:
                                  description: Force replaces objects where it would
                                    patch them.
                                  type: boolean
                                recreate:
                                  description: Recreate is passed to Flux, where it
                                    no longer has an effect.
                                  type: boolean
                                timeout:
                                  description: Timeout replaces the release's timeout
                                    for this action.
                                  type: string
                              type: object
                            serviceAccountName:
                              description: ServiceAccountName is the ServiceAccount
                                in the target namespace with whose rights Flux runs
                                Helm.
                              maxLength: 253
                              type: string
                            targetNamespace:
                              description: |-
                                TargetNamespace holds the HelmRelease and the workloads. It is created if it does not exist, and never deleted.
                                A group with an application that lacks it is refused.
                              maxLength: 63
                              minLength: 1
                              type: string
                            test:
                              description: Test runs the chart's tests after each
                                install and upgrade. A failed test fails the step.
                              properties:
                                enable:
                                  description: Enable turns the tests on.
                                  type: boolean
                                filters:
                                  description: Filters choose tests by name.
                                  items:
                                    description: Filter holds the configuration for
                                      individual Helm test filters.
                                    properties:
                                      exclude:
                                        description: Exclude specifies whether the
                                          named test should be excluded.
                                        type: boolean
                                      name:
                                        description: Name is the name of the test.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                ignoreFailures:
                                  description: IgnoreFailures lets the step succeed
                                    although a test has failed.
                                  type: boolean
                                timeout:
                                  description: Timeout replaces the release's timeout
                                    for the tests.
                                  type: string
                              type: object
                            timeout:
                              description: Timeout limits each Kubernetes operation
                                of a Helm action, each Job and each waitFor. It defaults
                                to 5m.
                              type: string
                            uninstall:
                              description: Uninstall tunes Helm's uninstall.
                              properties:
                                disableHooks:
                                  description: DisableHooks skips the chart's hooks.
                                  type: boolean
                                keepHistory:
                                  description: KeepHistory keeps Helm's record of
                                    the release.
                                  type: boolean
                                timeout:
                                  description: Timeout replaces the release's timeout
                                    for this action.
                                  type: string
                              type: object
                            upgrade:
                              description: Upgrade tunes Helm's upgrade, which a rollback
                                of the group also uses.
                              properties:
                                cleanupOnFail:
                                  description: CleanupOnFail deletes what a failed
                                    upgrade created.
                                  type: boolean
                                crds:
                                  description: CRDs says what to do with the chart's
                                    crds folder.
                                  enum:
                                  - Skip
                                  - Create
                                  - CreateReplace
                                  type: string
                                disableHooks:
                                  description: DisableHooks skips the chart's hooks.
                                  type: boolean
                                disableOpenAPIValidation:
                                  description: DisableOpenAPIValidation applies manifests
                                    without checking them against the cluster's schemas.
                                  type: boolean
                                disableWait:
                                  description: DisableWait ends the action without
                                    waiting for the workloads.
                                  type: boolean
                                disableWaitForJobs:
                                  description: DisableWaitForJobs ends the action
                                    without waiting for the chart's Jobs.
                                  type: boolean
                                force:
                                  description: Force replaces objects where it would
                                    patch them. Flux ignores it under server-side
                                    apply.
                                  type: boolean
                                preserveValues:
                                  description: PreserveValues merges the values into
                                    those of the last release.
                                  type: boolean
                                remediation:
                                  description: Remediation says how Flux retries a
                                    failed upgrade.
                                  properties:
                                    ignoreTestFailures:
                                      description: IgnoreTestFailures keeps a failed
                                        Helm test from counting as a failure.
                                      type: boolean
                                    remediateLastFailure:
                                      description: RemediateLastFailure makes Flux
                                        undo the last attempt too.
                                      type: boolean
                                    retries:
                                      description: Retries is the number of further
                                        attempts. A negative number retries five times.
                                      type: integer
                                    strategy:
                                      description: Strategy is how Flux undoes an
                                        attempt. It defaults to rollback.
                                      enum:
                                      - rollback
                                      - uninstall
                                      type: string
                                  type: object
                                timeout:
                                  description: Timeout replaces the release's timeout
                                    for this action.
                                  type: string
                              type: object
                            values:
                              description: Values are the chart's values.
                              x-kubernetes-preserve-unknown-fields: true
                            valuesFrom:
                              description: ValuesFrom names Secrets and ConfigMaps
                                in the target namespace, which Flux merges under the
                                values.
                              items:
                                description: |-
                                  ValuesReference contains a reference to a resource containing Helm values,
                                  and optionally the key they can be found at.
                                properties:
                                  kind:
                                    description: Kind of the values referent, valid
                                      values are ('Secret', 'ConfigMap').
                                    enum:
                                    - Secret
                                    - ConfigMap
                                    type: string
                                  literal:
                                    description: |-
                                      Literal marks this ValuesReference as a literal value. When set in
                                      combination with TargetPath, the referenced value is merged at the target
                                      path without interpreting Helm's `--set` syntax (commas, brackets, dots,
                                      equal signs, etc.), mirroring the behavior of `helm --set-literal`. This
                                      is the only safe way to inject arbitrary file content (config files, JSON
                                      blobs, multi-line strings containing special characters) through
                                      `valuesFrom`. Has no effect when TargetPath is empty: in that mode the
                                      referenced value is always YAML-merged at the root.
                                    type: boolean
                                  name:
                                    description: |-
                                      Name of the values referent. Should reside in the same namespace as the
                                      referring resource.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  optional:
                                    description: |-
                                      Optional marks this ValuesReference as optional. When set, a not found error
                                      for the values reference is ignored, but any ValuesKey, TargetPath or
                                      transient error will still result in a reconciliation failure.
                                    type: boolean
                                  targetPath:
                                    description: |-
                                      TargetPath is the YAML dot notation path the value should be merged at. When
                                      set, the ValuesKey is expected to be a single flat value. Defaults to 'None',
                                      which results in the values getting merged at the root.
                                    maxLength: 250
                                    pattern: ^([a-zA-Z0-9_\-.\\\/]|\[[0-9]{1,5}\])+$
                                    type: string
                                  valuesKey:
                                    description: |-
                                      ValuesKey is the data key where the values.yaml or a specific value can be
                                      found at. Defaults to 'values.yaml'.
                                    maxLength: 253
                                    pattern: ^[\-._a-zA-Z0-9]+$
                                    type: string
                                required:
                                - kind
                                - name
                                type: object
                              type: array
                          type: object
                        subcharts:
                          description: Subcharts, if not empty, makes each enabled
                            dependency of the chart a release of its own, and orders
                            them.
                          items:
                            description: Subchart orders one dependency of a split
                              chart.
                            properties:
                              dependencies:
                                description: |-
                                  Dependencies name the subcharts that go first. Naming the chart itself puts this subchart after the parent,
                                  which otherwise goes last.
                                items:
                                  type: string
                                type: array
                              name:
                                description: Name is the dependency's alias if it
                                  has one, otherwise its name.
                                type: string
                            required:
                            - name
                            type: object
                          type: array
                        workflow:
                          description: Workflow lists the steps that run for each
                            release. It defaults to one helmrelease step.
                          items:
                            description: Executor is one step of a release.
                            properties:
                              dependencies:
                                description: Dependencies name the steps of the same
                                  workflow that go first.
                                items:
                                  type: string
                                type: array
                              image:
                                description: Image is the container of a custom step.
                                  The step's arguments follow the container's own.
                                properties:
                                  args:
                                    description: |-
                                      Arguments to the entrypoint.
                                      The container image's CMD is used if this is not provided.
                                      Variable references $(VAR_NAME) are expanded using the container's environment. If a variable
                                      cannot be resolved, the reference in the input string will be unchanged. Double $$ are reduced
                                      to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e. "$$(VAR_NAME)" will
                                      produce the string literal "$(VAR_NAME)". Escaped references will never be expanded, regardless
                                      of whether the variable exists or not. Cannot be updated.
                                      More info: https://kubernetes.io/docs/tasks/inject-data-application/define-command-argument-container/#running-a-command-in-a-shell
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  command:
                                    description: |-
                                      Entrypoint array. Not executed within a shell.
                                      The container image's ENTRYPOINT is used if this is not provided.
                                      Variable references $(VAR_NAME) are expanded using the container's environment. If a variable
                                      cannot be resolved, the reference in the input string will be unchanged. Double $$ are reduced
                                      to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e. "$$(VAR_NAME)" will
                                      produce the string literal "$(VAR_NAME)". Escaped references will never be expanded, regardless
                                      of whether the variable exists or not. Cannot be updated.
                                      More info: https://kubernetes.io/docs/tasks/inject-data-application/define-command-argument-container/#running-a-command-in-a-shell
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  env:
                                    description: |-
                                      List of environment variables to set in the container.
                                      Cannot be updated.
                                    items:
                                      description: EnvVar represents an environment
                                        variable present in a Container.
                                      properties:
                                        name:
                                          description: |-
                                            Name of the environment variable.
                                            May consist of any printable ASCII characters except '='.
                                          type: string
                                        value:
                                          description: |-
                                            Variable references $(VAR_NAME) are expanded
                                            using the previously defined environment variables in the container and
                                            any service environment variables. If a variable cannot be resolved,
                                            the reference in the input string will be unchanged. Double $$ are reduced
                                            to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                                            "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                                            Escaped references will never be expanded, regardless of whether the variable
                                            exists or not.
                                            Defaults to "".
                                          type: string
                                        valueFrom:
                                          description: Source for the environment
                                            variable's value. Cannot be used if value
                                            is not empty.
                                          properties:
                                            configMapKeyRef:
                                              description: Selects a key of a ConfigMap.
                                              properties:
                                                key:
                                                  description: |-
                                                    The key to select from the ConfigMap's Data field.
                                                    Keys in the BinaryData field are not currently propagated to container env vars.
                                                  type: string
                                                name:
                                                  default: ""
                                                  description: |-
                                                    Name of the referent.
                                                    This field is effectively required, but due to backwards compatibility is
                                                    allowed to be empty. Instances of this type with an empty value here are
                                                    almost certainly wrong.
                                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                                  type: string
                                                optional:
                                                  description: Specify whether the
                                                    ConfigMap or its key must be defined
                                                  type: boolean
                                              required:
                                              - key
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            fieldRef:
                                              description: |-
                                                Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                                spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                                              properties:
                                                apiVersion:
                                                  description: Version of the schema
                                                    the FieldPath is written in terms
                                                    of, defaults to "v1".
                                                  type: string
                                                fieldPath:
                                                  description: Path of the field to
                                                    select in the specified API version.
                                                  type: string
                                              required:
                                              - fieldPath
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            fileKeyRef:
                                              description: |-
                                                FileKeyRef selects a key of the env file.
                                                Requires the EnvFiles feature gate to be enabled.
                                              properties:
                                                key:
                                                  description: |-
                                                    The key within the env file. An invalid key will prevent the pod from starting.
                                                    The keys defined within a source may consist of any printable ASCII characters except '='.
                                                    During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                                  type: string
                                                optional:
                                                  default: false
                                                  description: |-
                                                    Specify whether the file or its key must be defined. If the file or key
                                                    does not exist, then the env var is not published.
                                                    If optional is set to true and the specified key does not exist,
                                                    the environment variable will not be set in the Pod's containers.

                                                    If optional is set to false and the specified key does not exist,
                                                    an error will be returned during Pod creation.
                                                  type: boolean
                                                path:
                                                  description: |-
                                                    The path within the volume from which to select the file.
                                                    Must be relative and may not contain the '..' path or start with '..'.
                                                  type: string
                                                volumeName:
                                                  description: The name of the volume
                                                    mount containing the env file.
                                                  type: string
                                              required:
                                              - key
                                              - path
                                              - volumeName
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            resourceFieldRef:
                                              description: |-
                                                Selects a resource of the container: only resources limits and requests
                                                (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                                              properties:
                                                containerName:
                                                  description: 'Container name: required
                                                    for volumes, optional for env
                                                    vars'
                                                  type: string
                                                divisor:
                                                  anyOf:
                                                  - type: integer
                                                  - type: string
                                                  description: Specifies the output
                                                    format of the exposed resources,
                                                    defaults to "1"
                                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                  x-kubernetes-int-or-string: true
                                                resource:
                                                  description: 'Required: resource
                                                    to select'
                                                  type: string
                                              required:
                                              - resource
                                              type: object
                                              x-kubernetes-map-type: atomic
                                            secretKeyRef:
                                              description: Selects a key of a secret
                                                in the pod's namespace
                                              properties:
                                                key:
                                                  description: The key of the secret
                                                    to select from.  Must be a valid
                                                    secret key.
                                                  type: string
                                                name:
                                                  default: ""
                                                  description: |-
                                                    Name of the referent.
                                                    This field is effectively required, but due to backwards compatibility is
                                                    allowed to be empty. Instances of this type with an empty value here are
                                                    almost certainly wrong.
                                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                                  type: string
                                                optional:
                                                  description: Specify whether the
                                                    Secret or its key must be defined
                                                  type: boolean
                                              required:
                                              - key
                                              type: object
                                              x-kubernetes-map-type: atomic
                                          type: object
                                      required:
                                      - name
                                      type: object
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  envFrom:
                                    description: |-
                                      List of sources to populate environment variables in the container.
                                      The keys defined within a source may consist of any printable ASCII characters except '='.
                                      When a key exists in multiple
                                      sources, the value associated with the last source will take precedence.
                                      Values defined by an Env with a duplicate key will take precedence.
                                      Cannot be updated.
                                    items:
                                      description: EnvFromSource represents the source
                                        of a set of ConfigMaps or Secrets
                                      properties:
                                        configMapRef:
                                          description: The ConfigMap to select from
                                          properties:
                                            name:
                                              default: ""
                                              description: |-
                                                Name of the referent.
                                                This field is effectively required, but due to backwards compatibility is
                                                allowed to be empty. Instances of this type with an empty value here are
                                                almost certainly wrong.
                                                More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                              type: string
                                            optional:
                                              description: Specify whether the ConfigMap
                                                must be defined
                                              type: boolean
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        prefix:
                                          description: |-
                                            Optional text to prepend to the name of each environment variable.
                                            May consist of any printable ASCII characters except '='.
                                          type: string
                                        secretRef:
                                          description: The Secret to select from
                                          properties:
                                            name:
                                              default: ""
                                              description: |-
                                                Name of the referent.
                                                This field is effectively required, but due to backwards compatibility is
                                                allowed to be empty. Instances of this type with an empty value here are
                                                almost certainly wrong.
                                                More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                              type: string
                                            optional:
                                              description: Specify whether the Secret
                                                must be defined
                                              type: boolean
                                          type: object
                                          x-kubernetes-map-type: atomic
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  image:
                                    description: |-
                                      Container image name.
                                      More info: https://kubernetes.io/docs/concepts/containers/images
                                      This field is optional to allow higher level config management to default or override
                                      container images in workload controllers like Deployments and StatefulSets.
                                    type: string
                                  imagePullPolicy:
                                    description: |-
                                      Image pull policy.
                                      One of Always, Never, IfNotPresent.
                                      Defaults to Always if :latest tag is specified, or IfNotPresent otherwise.
                                      Cannot be updated.
                                      More info: https://kubernetes.io/docs/concepts/containers/images#updating-images
                                    type: string
                                  lifecycle:
                                    description: |-
                                      Actions that the management system should take in response to container lifecycle events.
                                      Cannot be updated.
                                    properties:
                                      postStart:
                                        description: |-
                                          PostStart is called immediately after a container is created. If the handler fails,
                                          the container is terminated and restarted according to its restart policy.
                                          Other management of the container blocks until the hook completes.
                                          More info: https://kubernetes.io/docs/concepts/containers/container-lifecycle-hooks/#container-hooks
                                        properties:
                                          exec:
                                            description: Exec specifies a command
                                              to execute in the container.
                                            properties:
                                              command:
                                                description: |-
                                                  Command is the command line to execute inside the container, the working directory for the
                                                  command  is root ('/') in the container's filesystem. The command is simply exec'd, it is
                                                  not run inside a shell, so traditional shell instructions ('|', etc) won't work. To use
                                                  a shell, you need to explicitly call out to that shell.
                                                  Exit status of 0 is treated as live/healthy and non-zero is unhealthy.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            type: object
                                          httpGet:
                                            description: HTTPGet specifies an HTTP
                                              GET request to perform.
                                            properties:
                                              host:
                                                description: |-
                                                  Host name to connect to, defaults to the pod IP. You probably want to set
                                                  "Host" in httpHeaders instead.
                                                type: string
                                              httpHeaders:
                                                description: Custom headers to set
                                                  in the request. HTTP allows repeated
                                                  headers.
                                                items:
                                                  description: HTTPHeader describes
                                                    a custom header to be used in
                                                    HTTP probes
                                                  properties:
                                                    name:
                                                      description: |-
                                                        The header field name.
                                                        This will be canonicalized upon output, so case-variant names will be understood as the same header.
                                                      type: string
                                                    value:
                                                      description: The header field
                                                        value
                                                      type: string
                                                  required:
                                                  - name
                                                  - value
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              path:
                                                description: Path to access on the
                                                  HTTP server.
                                                type: string
                                              port:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                description: |-
                                                  Name or number of the port to access on the container.
                                                  Number must be in the range 1 to 65535.
                                                  Name must be an IANA_SVC_NAME.
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                description: |-
                                                  Protocol selects the wire protocol for the probe connection.
                                                  Nil defaults to HTTP/1.1.
                                                type: string
                                              scheme:
                                                description: |-
                                                  Scheme to use for connecting to the host.
                                                  Defaults to HTTP.
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          sleep:
                                            description: Sleep represents a duration
                                              that the container should sleep.
                                            properties:
                                              seconds:
                                                description: Seconds is the number
                                                  of seconds to sleep.
                                                format: int64
                                                type: integer
                                            required:
                                            - seconds
                                            type: object
                                          tcpSocket:
                                            description: |-
                                              Deprecated. TCPSocket is NOT supported as a LifecycleHandler and kept
                                              for backward compatibility. There is no validation of this field and
                                              lifecycle hooks will fail at runtime when it is specified.
                                            properties:
                                              host:
                                                description: 'Optional: Host name
                                                  to connect to, defaults to the pod
                                                  IP.'
                                                type: string
                                              port:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                description: |-
                                                  Number or name of the port to access on the container.
                                                  Number must be in the range 1 to 65535.
                                                  Name must be an IANA_SVC_NAME.
                                                x-kubernetes-int-or-string: true
                                            required:
                                            - port
                                            type: object
                                        type: object
                                      preStop:
                                        description: |-
                                          PreStop is called immediately before a container is terminated due to an
                                          API request or management event such as liveness/startup probe failure,
                                          preemption, resource contention, etc. The handler is not called if the
                                          container crashes or exits. The Pod's termination grace period countdown begins before the
                                          PreStop hook is executed. Regardless of the outcome of the handler, the
                                          container will eventually terminate within the Pod's termination grace
                                          period (unless delayed by finalizers). Other management of the container blocks until the hook completes
                                          or until the termination grace period is reached.
                                          More info: https://kubernetes.io/docs/concepts/containers/container-lifecycle-hooks/#container-hooks
                                        properties:
                                          exec:
                                            description: Exec specifies a command
                                              to execute in the container.
                                            properties:
                                              command:
                                                description: |-
                                                  Command is the command line to execute inside the container, the working directory for the
                                                  command  is root ('/') in the container's filesystem. The command is simply exec'd, it is
                                                  not run inside a shell, so traditional shell instructions ('|', etc) won't work. To use
                                                  a shell, you need to explicitly call out to that shell.
                                                  Exit status of 0 is treated as live/healthy and non-zero is unhealthy.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            type: object
                                          httpGet:
                                            description: HTTPGet specifies an HTTP
                                              GET request to perform.
                                            properties:
                                              host:
                                                description: |-
                                                  Host name to connect to, defaults to the pod IP. You probably want to set
                                                  "Host" in httpHeaders instead.
                                                type: string
                                              httpHeaders:
                                                description: Custom headers to set
                                                  in the request. HTTP allows repeated
                                                  headers.
                                                items:
                                                  description: HTTPHeader describes
                                                    a custom header to be used in
                                                    HTTP probes
                                                  properties:
                                                    name:
                                                      description: |-
                                                        The header field name.
                                                        This will be canonicalized upon output, so case-variant names will be understood as the same header.
                                                      type: string
                                                    value:
                                                      description: The header field
                                                        value
                                                      type: string
                                                  required:
                                                  - name
                                                  - value
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              path:
                                                description: Path to access on the
                                                  HTTP server.
                                                type: string
                                              port:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                description: |-
                                                  Name or number of the port to access on the container.
                                                  Number must be in the range 1 to 65535.
                                                  Name must be an IANA_SVC_NAME.
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                description: |-
                                                  Protocol selects the wire protocol for the probe connection.
                                                  Nil defaults to HTTP/1.1.
                                                type: string
                                              scheme:
                                                description: |-
                                                  Scheme to use for connecting to the host.
                                                  Defaults to HTTP.
                                                type: string
                                            required:
                                            - port
                                            type: object
                                          sleep:
                                            description: Sleep represents a duration
                                              that the container should sleep.
                                            properties:
                                              seconds:
                                                description: Seconds is the number
                                                  of seconds to sleep.
                                                format: int64
                                                type: integer
                                            required:
                                            - seconds
                                            type: object
                                          tcpSocket:
                                            description: |-
                                              Deprecated. TCPSocket is NOT supported as a LifecycleHandler and kept
                                              for backward compatibility. There is no validation of this field and
                                              lifecycle hooks will fail at runtime when it is specified.
                                            properties:
                                              host:
                                                description: 'Optional: Host name
                                                  to connect to, defaults to the pod
                                                  IP.'
                                                type: string
                                              port:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                description: |-
                                                  Number or name of the port to access on the container.
                                                  Number must be in the range 1 to 65535.
                                                  Name must be an IANA_SVC_NAME.
                                                x-kubernetes-int-or-string: true
                                            required:
                                            - port
                                            type: object
                                        type: object
                                      stopSignal:
                                        description: |-
                                          StopSignal defines which signal will be sent to a container when it is being stopped.
                                          If not specified, the default is defined by the container runtime in use.
                                          StopSignal can only be set for Pods with a non-empty .spec.os.name
                                        type: string
                                    type: object
                                  livenessProbe:
                                    description: |-
                                      Periodic probe of container liveness.
                                      Container will be restarted if the probe fails.
                                      Cannot be updated.
                                      More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                                    properties:
                                      exec:
                                        description: Exec specifies a command to execute
                                          in the container.
                                        properties:
                                          command:
                                            description: |-
                                              Command is the command line to execute inside the container, the working directory for the
                                              command  is root ('/') in the container's filesystem. The command is simply exec'd, it is
                                              not run inside a shell, so traditional shell instructions ('|', etc) won't work. To use
                                              a shell, you need to explicitly call out to that shell.
                                              Exit status of 0 is treated as live/healthy and non-zero is unhealthy.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        type: object
                                      failureThreshold:
                                        description: |-
                                          Minimum consecutive failures for the probe to be considered failed after having succeeded.
                                          Defaults to 3. Minimum value is 1.
                                        format: int32
                                        type: integer
                                      grpc:
                                        description: GRPC specifies a GRPC HealthCheckRequest.
                                        properties:
                                          mode:
                                            description: |-
                                              mode specifies the connection mode for the gRPC health probe.
                                              Set to "TLS" to use TLS without certificate verification.
                                              Set to "Plaintext" to use a plaintext (insecure) connection explicitly.
                                              If not specified, the probe uses a plaintext (insecure) connection.
                                            type: string
                                          port:
                                            description: Port number of the gRPC service.
                                              Number must be in the range 1 to 65535.
                                            format: int32
                                            type: integer
                                          service:
                                            default: ""
                                            description: |-
                                              Service is the name of the service to place in the gRPC HealthCheckRequest
                                              (see https://github.com/grpc/grpc/blob/master/doc/health-checking.md).

                                              If this is not specified, the default behavior is defined by gRPC.
                                            type: string
                                        required:
                                        - port
                                        type: object
                                      httpGet:
                                        description: HTTPGet specifies an HTTP GET
                                          request to perform.
                                        properties:
                                          host:
                                            description: |-
                                              Host name to connect to, defaults to the pod IP. You probably want to set
                                              "Host" in httpHeaders instead.
                                            type: string
                                          httpHeaders:
                                            description: Custom headers to set in
                                              the request. HTTP allows repeated headers.
                                            items:
                                              description: HTTPHeader describes a
                                                custom header to be used in HTTP probes
                                              properties:
                                                name:
                                                  description: |-
                                                    The header field name.
                                                    This will be canonicalized upon output, so case-variant names will be understood as the same header.
                                                  type: string
                                                value:
                                                  description: The header field value
                                                  type: string
                                              required:
                                              - name
                                              - value
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          path:
                                            description: Path to access on the HTTP
                                              server.
                                            type: string
                                          port:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: |-
                                              Name or number of the port to access on the container.
                                              Number must be in the range 1 to 65535.
                                              Name must be an IANA_SVC_NAME.
                                            x-kubernetes-int-or-string: true
                                          protocol:
                                            description: |-
                                              Protocol selects the wire protocol for the probe connection.
                                              Nil defaults to HTTP/1.1.
                                            type: string
                                          scheme:
                                            description: |-
                                              Scheme to use for connecting to the host.
                                              Defaults to HTTP.
                                            type: string
                                        required:
                                        - port
                                        type: object
                                      initialDelaySeconds:
                                        description: |-
                                          Number of seconds after the container has started before liveness probes are initiated.
                                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                                        format: int32
                                        type: integer
                                      periodSeconds:
                                        description: |-
                                          How often (in seconds) to perform the probe.
                                          Default to 10 seconds. Minimum value is 1.
                                        format: int32
                                        type: integer
                                      successThreshold:
                                        description: |-
                                          Minimum consecutive successes for the probe to be considered successful after having failed.
                                          Defaults to 1. Must be 1 for liveness and startup. Minimum value is 1.
                                        format: int32
                                        type: integer
                                      tcpSocket:
                                        description: TCPSocket specifies a connection
                                          to a TCP port.
                                        properties:
                                          host:
                                            description: 'Optional: Host name to connect
                                              to, defaults to the pod IP.'
                                            type: string
                                          port:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: |-
                                              Number or name of the port to access on the container.
                                              Number must be in the range 1 to 65535.
                                              Name must be an IANA_SVC_NAME.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - port
                                        type: object
                                      terminationGracePeriodSeconds:
                                        description: |-
                                          Optional duration in seconds the pod needs to terminate gracefully upon probe failure.
                                          The grace period is the duration in seconds after the processes running in the pod are sent
                                          a termination signal and the time when the processes are forcibly halted with a kill signal.
                                          Set this value longer than the expected cleanup time for your process.
                                          If this value is nil, the pod's terminationGracePeriodSeconds will be used. Otherwise, this
                                          value overrides the value provided by the pod spec.
                                          Value must be non-negative integer. The value zero indicates stop immediately via
                                          the kill signal (no opportunity to shut down).
                                          This is a beta field and requires enabling ProbeTerminationGracePeriod feature gate.
                                          Minimum value is 1. spec.terminationGracePeriodSeconds is used if unset.
                                        format: int64
                                        type: integer
                                      timeoutSeconds:
                                        description: |-
                                          Number of seconds after which the probe times out.
                                          Defaults to 1 second. Minimum value is 1.
                                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                                        format: int32
                                        type: integer
                                    type: object
                                  name:
                                    description: |-
                                      Name of the container specified as a DNS_LABEL.
                                      Each container in a pod must have a unique name (DNS_LABEL).
                                      Cannot be updated.
                                    type: string
                                  ports:
                                    description: |-
                                      List of ports to expose from the container. Not specifying a port here
                                      DOES NOT prevent that port from being exposed. Any port which is
                                      listening on the default "0.0.0.0" address inside a container will be
                                      accessible from the network.
                                      Modifying this array with strategic merge patch may corrupt the data.
                                      For more information See https://github.com/kubernetes/kubernetes/issues/108255.
                                      Cannot be updated.
                                    items:
                                      description: ContainerPort represents a network
                                        port in a single container.
                                      properties:
                                        containerPort:
                                          description: |-
                                            Number of port to expose on the pod's IP address.
                                            This must be a valid port number, 0 < x < 65536.
                                          format: int32
                                          type: integer
                                        hostIP:
                                          description: What host IP to bind the external
                                            port to.
                                          type: string
                                        hostPort:
                                          description: |-
                                            Number of port to expose on the host.
                                            If specified, this must be a valid port number, 0 < x < 65536.
                                            If HostNetwork is specified, this must match ContainerPort.
                                            Most containers do not need this.
                                          format: int32
                                          type: integer
                                        name:
                                          description: |-
                                            If specified, this must be an IANA_SVC_NAME and unique within the pod. Each
                                            named port in a pod must have a unique name. Name for the port that can be
                                            referred to by services.
                                          type: string
                                        protocol:
                                          default: TCP
                                          description: |-
                                            Protocol for port. Must be UDP, TCP, or SCTP.
                                            Defaults to "TCP".
                                          type: string
                                      required:
                                      - containerPort
                                      type: object
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - containerPort
                                    - protocol
                                    x-kubernetes-list-type: map
                                  readinessProbe:
                                    description: |-
                                      Periodic probe of container service readiness.
                                      Container will be removed from service endpoints if the probe fails.
                                      Cannot be updated.
                                      More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                                    properties:
                                      exec:
                                        description: Exec specifies a command to execute
                                          in the container.
                                        properties:
                                          command:
                                            description: |-
                                              Command is the command line to execute inside the container, the working directory for the
                                              command  is root ('/') in the container's filesystem. The command is simply exec'd, it is
                                              not run inside a shell, so traditional shell instructions ('|', etc) won't work. To use
                                              a shell, you need to explicitly call out to that shell.
                                              Exit status of 0 is treated as live/healthy and non-zero is unhealthy.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        type: object
                                      failureThreshold:
                                        description: |-
                                          Minimum consecutive failures for the probe to be considered failed after having succeeded.
                                          Defaults to 3. Minimum value is 1.
                                        format: int32
                                        type: integer
                                      grpc:
                                        description: GRPC specifies a GRPC HealthCheckRequest.
                                        properties:
                                          mode:
                                            description: |-
                                              mode specifies the connection mode for the gRPC health probe.
                                              Set to "TLS" to use TLS without certificate verification.
                                              Set to "Plaintext" to use a plaintext (insecure) connection explicitly.
                                              If not specified, the probe uses a plaintext (insecure) connection.
                                            type: string
                                          port:
                                            description: Port number of the gRPC service.
                                              Number must be in the range 1 to 65535.
                                            format: int32
                                            type: integer
                                          service:
                                            default: ""
                                            description: |-
                                              Service is the name of the service to place in the gRPC HealthCheckRequest
                                              (see https://github.com/grpc/grpc/blob/master/doc/health-checking.md).

                                              If this is not specified, the default behavior is defined by gRPC.
                                            type: string
                                        required:
                                        - port
                                        type: object
                                      httpGet:
                                        description: HTTPGet specifies an HTTP GET
                                          request to perform.
                                        properties:
                                          host:
                                            description: |-
                                              Host name to connect to, defaults to the pod IP. You probably want to set
                                              "Host" in httpHeaders instead.
                                            type: string
                                          httpHeaders:
                                            description: Custom headers to set in
                                              the request. HTTP allows repeated headers.
                                            items:
                                              description: HTTPHeader describes a
                                                custom header to be used in HTTP probes
                                              properties:
                                                name:
                                                  description: |-
                                                    The header field name.
                                                    This will be canonicalized upon output, so case-variant names will be understood as the same header.
                                                  type: string
                                                value:
                                                  description: The header field value
                                                  type: string
                                              required:
                                              - name
                                              - value
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          path:
                                            description: Path to access on the HTTP
                                              server.
                                            type: string
                                          port:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: |-
                                              Name or number of the port to access on the container.
                                              Number must be in the range 1 to 65535.
                                              Name must be an IANA_SVC_NAME.
                                            x-kubernetes-int-or-string: true
                                          protocol:
                                            description: |-
                                              Protocol selects the wire protocol for the probe connection.
                                              Nil defaults to HTTP/1.1.
                                            type: string
                                          scheme:
                                            description: |-
                                              Scheme to use for connecting to the host.
                                              Defaults to HTTP.
                                            type: string
                                        required:
                                        - port
                                        type: object
                                      initialDelaySeconds:
                                        description: |-
                                          Number of seconds after the container has started before liveness probes are initiated.
                                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                                        format: int32
                                        type: integer
                                      periodSeconds:
                                        description: |-
                                          How often (in seconds) to perform the probe.
                                          Default to 10 seconds. Minimum value is 1.
                                        format: int32
                                        type: integer
                                      successThreshold:
                                        description: |-
                                          Minimum consecutive successes for the probe to be considered successful after having failed.
                                          Defaults to 1. Must be 1 for liveness and startup. Minimum value is 1.
                                        format: int32
                                        type: integer
                                      tcpSocket:
                                        description: TCPSocket specifies a connection
                                          to a TCP port.
                                        properties:
                                          host:
                                            description: 'Optional: Host name to connect
                                              to, defaults to the pod IP.'
                                            type: string
                                          port:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: |-
                                              Number or name of the port to access on the container.
                                              Number must be in the range 1 to 65535.
                                              Name must be an IANA_SVC_NAME.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - port
                                        type: object
                                      terminationGracePeriodSeconds:
                                        description: |-
                                          Optional duration in seconds the pod needs to terminate gracefully upon probe failure.
                                          The grace period is the duration in seconds after the processes running in the pod are sent
                                          a termination signal and the time when the processes are forcibly halted with a kill signal.
                                          Set this value longer than the expected cleanup time for your process.
                                          If this value is nil, the pod's terminationGracePeriodSeconds will be used. Otherwise, this
                                          value overrides the value provided by the pod spec.
                                          Value must be non-negative integer. The value zero indicates stop immediately via
                                          the kill signal (no opportunity to shut down).
                                          This is a beta field and requires enabling ProbeTerminationGracePeriod feature gate.
                                          Minimum value is 1. spec.terminationGracePeriodSeconds is used if unset.
                                        format: int64
                                        type: integer
                                      timeoutSeconds:
                                        description: |-
                                          Number of seconds after which the probe times out.
                                          Defaults to 1 second. Minimum value is 1.
                                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                                        format: int32
                                        type: integer
                                    type: object
                                  resizePolicy:
                                    description: |-
                                      Resources resize policy for the container.
                                      This field cannot be set on ephemeral containers.
                                    items:
                                      description: ContainerResizePolicy represents
                                        resource resize policy for the container.
                                      properties:
                                        resourceName:
                                          description: |-
                                            Name of the resource to which this resource resize policy applies.
                                            Supported values: cpu, memory.
                                          type: string
                                        restartPolicy:
                                          description: |-
                                            Restart policy to apply when specified resource is resized.
                                            If not specified, it defaults to NotRequired.
                                          type: string
                                      required:
                                      - resourceName
                                      - restartPolicy
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  resources:
                                    description: |-
                                      Compute Resources required by this container.
                                      Cannot be updated.
                                      More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                    properties:
                                      claims:
                                        description: |-
                                          Claims lists the names of resources, defined in spec.resourceClaims,
                                          that are used by this container.

                                          This field depends on the
                                          DynamicResourceAllocation feature gate.

                                          This field is immutable. It can only be set for containers.
                                        items:
                                          description: ResourceClaim references one
                                            entry in PodSpec.ResourceClaims.
                                          properties:
                                            name:
                                              description: |-
                                                Name must match the name of one entry in pod.spec.resourceClaims of
                                                the Pod where this field is used. It makes that resource available
                                                inside a container.
                                              type: string
                                            request:
                                              description: |-
                                                Request is the name chosen for a request in the referenced claim.
                                                If empty, everything from the claim is made available, otherwise
                                                only the result of this request.
                                              type: string
                                          required:
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      limits:
                                        additionalProperties:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                          x-kubernetes-int-or-string: true
                                        description: |-
                                          Limits describes the maximum amount of compute resources allowed.
                                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                        type: object
                                      requests:
                                        additionalProperties:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                          x-kubernetes-int-or-string: true
                                        description: |-
                                          Requests describes the minimum amount of compute resources required.
                                          If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                                          otherwise to an implementation-defined value. Requests cannot exceed Limits.
                                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                        type: object
                                    type: object
                                  restartPolicy:
                                    description: |-
                                      RestartPolicy defines the restart behavior of individual containers in a pod.
                                      This overrides the pod-level restart policy. When this field is not specified,
                                      the restart behavior is defined by the Pod's restart policy and the container type.
                                      Additionally, setting the RestartPolicy as "Always" for the init container will
                                      have the following effect:
                                      this init container will be continually restarted on
                                      exit until all regular containers have terminated. Once all regular
                                      containers have completed, all init containers with restartPolicy "Always"
                                      will be shut down. This lifecycle differs from normal init containers and
                                      is often referred to as a "sidecar" container. Although this init
                                      container still starts in the init container sequence, it does not wait
                                      for the container to complete before proceeding to the next init
                                      container. Instead, the next init container starts immediately after this
                                      init container is started, or after any startupProbe has successfully
                                      completed.
                                    type: string
                                  restartPolicyRules:
                                    description: |-
                                      Represents a list of rules to be checked to determine if the
                                      container should be restarted on exit. The rules are evaluated in
                                      order. Once a rule matches a container exit condition, the remaining
                                      rules are ignored. If no rule matches the container exit condition,
                                      the Container-level restart policy determines the whether the container
                                      is restarted or not. Constraints on the rules:
                                      - At most 20 rules are allowed.
                                      - Rules can have the same action.
                                      - Identical rules are not forbidden in validations.
                                      When rules are specified, container MUST set RestartPolicy explicitly
                                      even it if matches the Pod's RestartPolicy.
                                    items:
                                      description: ContainerRestartRule describes
                                        how a container exit is handled.
                                      properties:
                                        action:
                                          description: |-
                                            Specifies the action taken on a container exit if the requirements
                                            are satisfied. The only possible value is "Restart" to restart the
                                            container.
                                          type: string
                                        exitCodes:
                                          description: Represents the exit codes to
                                            check on container exits.
                                          properties:
                                            operator:
                                              description: |-
                                                Represents the relationship between the container exit code(s) and the
                                                specified values. Possible values are:
                                                - In: the requirement is satisfied if the container exit code is in the
                                                  set of specified values.
                                                - NotIn: the requirement is satisfied if the container exit code is
                                                  not in the set of specified values.
                                              type: string
                                            values:
                                              description: |-
                                                Specifies the set of values to check for container exit codes.
                                                At most 255 elements are allowed.
                                              items:
                                                format: int32
                                                type: integer
                                              type: array
                                              x-kubernetes-list-type: set
                                          required:
                                          - operator
                                          type: object
                                      required:
                                      - action
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  securityContext:
                                    description: |-
                                      SecurityContext defines the security options the container should be run with.
                                      If set, the fields of SecurityContext override the equivalent fields of PodSecurityContext.
                                      More info: https://kubernetes.io/docs/tasks/configure-pod-container/security-context/
                                    properties:
                                      allowPrivilegeEscalation:
                                        description: |-
                                          AllowPrivilegeEscalation controls whether a process can gain more
                                          privileges than its parent process. This bool directly controls if
                                          the no_new_privs flag will be set on the container process.
                                          AllowPrivilegeEscalation is true always when the container is:
                                          1) run as Privileged
                                          2) has CAP_SYS_ADMIN
                                          Note that this field cannot be set when spec.os.name is windows.
                                        type: boolean
                                      appArmorProfile:
                                        description: |-
                                          appArmorProfile is the AppArmor options to use by this container. If set, this profile
                                          overrides the pod's appArmorProfile.
                                          Note that this field cannot be set when spec.os.name is windows.
                                        properties:
                                          localhostProfile:
                                            description: |-
                                              localhostProfile indicates a profile loaded on the node that should be used.
                                              The profile must be preconfigured on the node to work.
                                              Must match the loaded name of the profile.
                                              Must be set if and only if type is "Localhost".
                                            type: string
                                          type:
                                            description: |-
                                              type indicates which kind of AppArmor profile will be applied.
                                              Valid options are:
                                                Localhost - a profile pre-loaded on the node.
                                                RuntimeDefault - the container runtime's default profile.
                                                Unconfined - no AppArmor enforcement.
                                            type: string
                                        required:
                                        - type
                                        type: object
                                      capabilities:
                                        description: |-
                                          The capabilities to add/drop when running containers.
                                          Defaults to the default set of capabilities granted by the container runtime.
                                          Note that this field cannot be set when spec.os.name is windows.
                                        properties:
                                          add:
                                            description: Added capabilities
                                            items:
                                              description: Capability represent POSIX
                                                capabilities type
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          drop:
                                            description: Removed capabilities
                                            items:
                                              description: Capability represent POSIX
                                                capabilities type
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        type: object
                                      privileged:
                                        description: |-
                                          Run container in privileged mode.
                                          Processes in privileged containers are essentially equivalent to root on the host.
                                          Defaults to false.
                                          Note that this field cannot be set when spec.os.name is windows.
                                        type: boolean
                                      procMount:
                                        description: |-
                                          procMount denotes the type of proc mount to use for the containers.
                                          The default value is Default which uses the container runtime defaults for
                                          readonly paths and masked paths.
                                          Note that this field cannot be set when spec.os.name is windows.
                                        type: string
                                      readOnlyRootFilesystem:
                                        description: |-
                                          Whether this container has a read-only root filesystem.
                                          Default is false.
                                          Note that this field cannot be set when spec.os.name is windows.
                                        type: boolean
                                      runAsGroup:
                                        description: |-
                                          The GID to run the entrypoint of the container process.
                                          Uses runtime default if unset.
                                          May also be set in PodSecurityContext.  If set in both SecurityContext and
                                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                                          Note that this field cannot be set when spec.os.name is windows.
                                        format: int64
                                        type: integer
                                      runAsNonRoot:
                                        description: |-
                                          Indicates that the container must run as a non-root user.
                                          If true, the Kubelet will validate the image at runtime to ensure that it
                                          does not run as UID 0 (root) and fail to start the container if it does.
                                          If unset or false, no such validation will be performed.
                                          May also be set in PodSecurityContext.  If set in both SecurityContext and
                                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                                        type: boolean
                                      runAsUser:
                                        description: |-
                                          The UID to run the entrypoint of the container process.
                                          Defaults to user specified in image metadata if unspecified.
                                          May also be set in PodSecurityContext.  If set in both SecurityContext and
                                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                                          Note that this field cannot be set when spec.os.name is windows.
                                        format: int64
                                        type: integer
                                      seLinuxOptions:
                                        description: |-
                                          The SELinux context to be applied to the container.
                                          If unspecified, the container runtime will allocate a random SELinux context for each
                                          container.  May also be set in PodSecurityContext.  If set in both SecurityContext and
                                          PodSecurityContext, the value specified in SecurityContext takes precedence.
                                          Note that this field cannot be set when spec.os.name is windows.
                                        properties:
                                          level:
                                            description: Level is SELinux level label
                                              that applies to the container.
                                            type: string
                                          role:
                                            description: Role is a SELinux role label
                                              that applies to the container.
                                            type: string
                                          type:
                                            description: Type is a SELinux type label
                                              that applies to the container.
                                            type: string
                                          user:
                                            description: User is a SELinux user label
                                              that applies to the container.
                                            type: string
                                        type: object
                                      seccompProfile:
                                        description: |-
                                          The seccomp options to use by this container. If seccomp options are
                                          provided at both the pod & container level, the container options
                                          override the pod options.
                                          Note that this field cannot be set when spec.os.name is windows.
                                        properties:
                                          localhostProfile:
                                            description: |-
                                              localhostProfile indicates a profile defined in a file on the node should be used.
                                              The profile must be preconfigured on the node to work.
                                              Must be a descending path, relative to the kubelet's configured seccomp profile location.
                                              Must be set if type is "Localhost". Must NOT be set for any other type.
                                            type: string
                                          type:
                                            description: |-
                                              type indicates which kind of seccomp profile will be applied.
                                              Valid options are:

                                              Localhost - a profile defined in a file on the node should be used.
                                              RuntimeDefault - the container runtime default profile should be used.
                                              Unconfined - no profile should be applied.
                                            type: string
                                        required:
                                        - type
                                        type: object
                                      windowsOptions:
                                        description: |-
                                          The Windows specific settings applied to all containers.
                                          If unspecified, the options from the PodSecurityContext will be used.
                                          If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                                          Note that this field cannot be set when spec.os.name is linux.
                                        properties:
                                          gmsaCredentialSpec:
                                            description: |-
                                              GMSACredentialSpec is where the GMSA admission webhook
                                              (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                                              GMSA credential spec named by the GMSACredentialSpecName field.
                                            type: string
                                          gmsaCredentialSpecName:
                                            description: GMSACredentialSpecName is
                                              the name of the GMSA credential spec
                                              to use.
                                            type: string
                                          hostProcess:
                                            description: |-
                                              HostProcess determines if a container should be run as a 'Host Process' container.
                                              All of a Pod's containers must have the same effective HostProcess value
                                              (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                                              In addition, if HostProcess is true then HostNetwork must also be set to true.
                                            type: boolean
                                          runAsUserName:
                                            description: |-
                                              The UserName in Windows to run the entrypoint of the container process.
                                              Defaults to the user specified in image metadata if unspecified.
                                              May also be set in PodSecurityContext. If set in both SecurityContext and
                                              PodSecurityContext, the value specified in SecurityContext takes precedence.
                                            type: string
                                        type: object
                                    type: object
                                  startupProbe:
                                    description: |-
                                      StartupProbe indicates that the Pod has successfully initialized.
                                      If specified, no other probes are executed until this completes successfully.
                                      If this probe fails, the Pod will be restarted, just as if the livenessProbe failed.
                                      This can be used to provide different probe parameters at the beginning of a Pod's lifecycle,
                                      when it might take a long time to load data or warm a cache, than during steady-state operation.
                                      This cannot be updated.
                                      More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                                    properties:
                                      exec:
                                        description: Exec specifies a command to execute
                                          in the container.
                                        properties:
                                          command:
                                            description: |-
                                              Command is the command line to execute inside the container, the working directory for the
                                              command  is root ('/') in the container's filesystem. The command is simply exec'd, it is
                                              not run inside a shell, so traditional shell instructions ('|', etc) won't work. To use
                                              a shell, you need to explicitly call out to that shell.
                                              Exit status of 0 is treated as live/healthy and non-zero is unhealthy.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        type: object
                                      failureThreshold:
                                        description: |-
                                          Minimum consecutive failures for the probe to be considered failed after having succeeded.
                                          Defaults to 3. Minimum value is 1.
                                        format: int32
                                        type: integer
                                      grpc:
                                        description: GRPC specifies a GRPC HealthCheckRequest.
                                        properties:
                                          mode:
                                            description: |-
                                              mode specifies the connection mode for the gRPC health probe.
                                              Set to "TLS" to use TLS without certificate verification.
                                              Set to "Plaintext" to use a plaintext (insecure) connection explicitly.
                                              If not specified, the probe uses a plaintext (insecure) connection.
                                            type: string
                                          port:
                                            description: Port number of the gRPC service.
                                              Number must be in the range 1 to 65535.
                                            format: int32
                                            type: integer
                                          service:
                                            default: ""
                                            description: |-
                                              Service is the name of the service to place in the gRPC HealthCheckRequest
                                              (see https://github.com/grpc/grpc/blob/master/doc/health-checking.md).

                                              If this is not specified, the default behavior is defined by gRPC.
                                            type: string
                                        required:
                                        - port
                                        type: object
                                      httpGet:
                                        description: HTTPGet specifies an HTTP GET
                                          request to perform.
                                        properties:
                                          host:
                                            description: |-
                                              Host name to connect to, defaults to the pod IP. You probably want to set
                                              "Host" in httpHeaders instead.
                                            type: string
                                          httpHeaders:
                                            description: Custom headers to set in
                                              the request. HTTP allows repeated headers.
                                            items:
                                              description: HTTPHeader describes a
                                                custom header to be used in HTTP probes
                                              properties:
                                                name:
                                                  description: |-
                                                    The header field name.
                                                    This will be canonicalized upon output, so case-variant names will be understood as the same header.
                                                  type: string
                                                value:
                                                  description: The header field value
                                                  type: string
                                              required:
                                              - name
                                              - value
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          path:
                                            description: Path to access on the HTTP
                                              server.
                                            type: string
                                          port:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: |-
                                              Name or number of the port to access on the container.
                                              Number must be in the range 1 to 65535.
                                              Name must be an IANA_SVC_NAME.
                                            x-kubernetes-int-or-string: true
                                          protocol:
                                            description: |-
                                              Protocol selects the wire protocol for the probe connection.
                                              Nil defaults to HTTP/1.1.
                                            type: string
                                          scheme:
                                            description: |-
                                              Scheme to use for connecting to the host.
                                              Defaults to HTTP.
                                            type: string
                                        required:
                                        - port
                                        type: object
                                      initialDelaySeconds:
                                        description: |-
                                          Number of seconds after the container has started before liveness probes are initiated.
                                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                                        format: int32
                                        type: integer
                                      periodSeconds:
                                        description: |-
                                          How often (in seconds) to perform the probe.
                                          Default to 10 seconds. Minimum value is 1.
                                        format: int32
                                        type: integer
                                      successThreshold:
                                        description: |-
                                          Minimum consecutive successes for the probe to be considered successful after having failed.
                                          Defaults to 1. Must be 1 for liveness and startup. Minimum value is 1.
                                        format: int32
                                        type: integer
                                      tcpSocket:
                                        description: TCPSocket specifies a connection
                                          to a TCP port.
                                        properties:
                                          host:
                                            description: 'Optional: Host name to connect
                                              to, defaults to the pod IP.'
                                            type: string
                                          port:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: |-
                                              Number or name of the port to access on the container.
                                              Number must be in the range 1 to 65535.
                                              Name must be an IANA_SVC_NAME.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - port
                                        type: object
                                      terminationGracePeriodSeconds:
                                        description: |-
                                          Optional duration in seconds the pod needs to terminate gracefully upon probe failure.
                                          The grace period is the duration in seconds after the processes running in the pod are sent
                                          a termination signal and the time when the processes are forcibly halted with a kill signal.
                                          Set this value longer than the expected cleanup time for your process.
                                          If this value is nil, the pod's terminationGracePeriodSeconds will be used. Otherwise, this
                                          value overrides the value provided by the pod spec.
                                          Value must be non-negative integer. The value zero indicates stop immediately via
                                          the kill signal (no opportunity to shut down).
                                          This is a beta field and requires enabling ProbeTerminationGracePeriod feature gate.
                                          Minimum value is 1. spec.terminationGracePeriodSeconds is used if unset.
                                        format: int64
                                        type: integer
                                      timeoutSeconds:
                                        description: |-
                                          Number of seconds after which the probe times out.
                                          Defaults to 1 second. Minimum value is 1.
                                          More info: https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle#container-probes
                                        format: int32
                                        type: integer
                                    type: object
                                  stdin:
                                    description: |-
                                      Whether this container should allocate a buffer for stdin in the container runtime. If this
                                      is not set, reads from stdin in the container will always result in EOF.
                                      Default is false.
                                    type: boolean
                                  stdinOnce:
                                    description: |-
                                      Whether the container runtime should close the stdin channel after it has been opened by
                                      a single attach. When stdin is true the stdin stream will remain open across multiple attach
                                      sessions. If stdinOnce is set to true, stdin is opened on container start, is empty until the
                                      first client attaches to stdin, and then remains open and accepts data until the client disconnects,
                                      at which time stdin is closed and remains closed until the container is restarted. If this
                                      flag is false, a container processes that reads from stdin will never receive an EOF.
                                      Default is false
                                    type: boolean
                                  terminationMessagePath:
                                    description: |-
                                      Optional: Path at which the file to which the container's termination message
                                      will be written is mounted into the container's filesystem.
                                      Message written is intended to be brief final status, such as an assertion failure message.
                                      Will be truncated by the node if greater than 4096 bytes. The total message length across
                                      all containers will be limited to 12kb.
                                      Defaults to /dev/termination-log.
                                      Cannot be updated.
                                    type: string
                                  terminationMessagePolicy:
                                    description: |-
                                      Indicate how the termination message should be populated. File will use the contents of
                                      terminationMessagePath to populate the container status message on both success and failure.
                                      FallbackToLogsOnError will use the last chunk of container log output if the termination
                                      message file is empty and the container exited with an error.
                                      The log output is limited to 2048 bytes or 80 lines, whichever is smaller.
                                      Defaults to File.
                                      Cannot be updated.
                                    type: string
                                  tty:
                                    description: |-
                                      Whether this container should allocate a TTY for itself, also requires 'stdin' to be true.
                                      Default is false.
                                    type: boolean
                                  volumeDevices:
                                    description: volumeDevices is the list of block
                                      devices to be used by the container.
                                    items:
                                      description: volumeDevice describes a mapping
                                        of a raw block device within a container.
                                      properties:
                                        devicePath:
                                          description: devicePath is the path inside
                                            of the container that the device will
                                            be mapped to.
                                          type: string
                                        name:
                                          description: name must match the name of
                                            a persistentVolumeClaim in the pod
                                          type: string
                                      required:
                                      - devicePath
                                      - name
                                      type: object
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - devicePath
                                    x-kubernetes-list-type: map
                                  volumeMounts:
                                    description: |-
                                      Pod volumes to mount into the container's filesystem.
                                      Cannot be updated.
                                    items:
                                      description: VolumeMount describes a mounting
                                        of a Volume within a container.
                                      properties:
                                        bindMountOptions:
                                          description: |-
                                            bindMountOptions is the list of additional bind mount options to apply when
                                            mounting this volume into the container. Allowed values are noexec,
                                            nodev, and nosuid. These are Linux mount options and have no effect on
                                            Windows nodes.
                                            This field is not supported with image volumes.
                                            This is an alpha field and requires enabling the VolumeBindMountOptions feature gate.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: set
                                        mountPath:
                                          description: Path within the container at
                                            which the volume should be mounted.
                                          type: string
                                        mountPropagation:
                                          description: |-
                                            mountPropagation determines how mounts are propagated from the host
                                            to container and the other way around.
                                            When not set, MountPropagationNone is used.
                                            This field is beta in 1.10.
                                            When RecursiveReadOnly is set to IfPossible or to Enabled, MountPropagation must be None or unspecified
                                            (which defaults to None).
                                          type: string
                                        name:
                                          description: This must match the Name of
                                            a Volume.
                                          type: string
                                        readOnly:
                                          description: |-
                                            Mounted read-only if true, read-write otherwise (false or unspecified).
                                            Defaults to false.
                                          type: boolean
                                        recursiveReadOnly:
                                          description: |-
                                            RecursiveReadOnly specifies whether read-only mounts should be handled
                                            recursively.

                                            If ReadOnly is false, this field has no meaning and must be unspecified.

                                            If ReadOnly is true, and this field is set to Disabled, the mount is not made
                                            recursively read-only.  If this field is set to IfPossible, the mount is made
                                            recursively read-only, if it is supported by the container runtime.  If this
                                            field is set to Enabled, the mount is made recursively read-only if it is
                                            supported by the container runtime, otherwise the pod will not be started and
                                            an error will be generated to indicate the reason.

                                            If this field is set to IfPossible or Enabled, MountPropagation must be set to
                                            None (or be unspecified, which defaults to None).

                                            If this field is not specified, it is treated as an equivalent of Disabled.
                                          type: string
                                        subPath:
                                          description: |-
                                            Path within the volume from which the container's volume should be mounted.
                                            Defaults to "" (volume's root).
                                          type: string
                                        subPathExpr:
                                          description: |-
                                            Expanded path within the volume from which the container's volume should be mounted.
                                            Behaves similarly to SubPath but environment variable references $(VAR_NAME) are expanded using the container's environment.
                                            Defaults to "" (volume's root).
                                            SubPathExpr and SubPath are mutually exclusive.
                                          type: string
                                      required:
                                      - mountPath
                                      - name
                                      type: object
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - mountPath
                                    x-kubernetes-list-type: map
                                  workingDir:
                                    description: |-
                                      Container's working directory.
                                      If not specified, the container runtime's default will be used, which
                                      might be configured in the container image.
                                      Cannot be updated.
                                    type: string
                                required:
                                - name
                                type: object
                              name:
                                description: Name is unique in the workflow.
                                type: string
                              params:
                                description: 'Params is an object: a custom step receives
                                  its data, and a keptn step its configMapRef.'
                                x-kubernetes-preserve-unknown-fields: true
                              type:
                                description: Type defaults to helmrelease.
                                enum:
                                - helmrelease
                                - keptn
                                - custom
                                type: string
                            required:
                            - name
                            type: object
                          type: array
                      required:
                      - chart
                      - release
                      type: object
                    waitFor:
                      description: WaitFor names objects that must be ready before
                        a rollout starts this application.
                      items:
                        description: WaitFor is an object that an application waits
                          for. The operator needs the right to get it.
                        properties:
                          apiVersion:
                            description: APIVersion is the object's, such as cert-manager.io/v1.
                            type: string
                          kind:
                            description: Kind is the object's.
                            type: string
                          name:
                            description: Name is the object's.
                            type: string
                          namespace:
                            description: Namespace defaults to the application's target
                              namespace.
                            type: string
                          readyExpr:
                            description: |-
                              ReadyExpr is a CEL expression over the object's fields, such as status.phase == 'Bound'.
                              Without it the object is ready by the rules of kstatus.
                            maxLength: 4096
                            type: string
                        required:
                        - apiVersion
                        - kind
                        - name
                        type: object
                      maxItems: 20
                      type: array
                  required:
                  - name
                  type: object
                minItems: 1
                type: array
              interval:
                description: Interval is the time between safety checks of a settled
                  group. It defaults to 5m.
                type: string
              remediation:
                description: |-
                  Remediation is Rollback, to undo a failed rollout, or None, to leave it in place.
                  It defaults to Rollback unless the operator runs with --disable-remediation.
                enum:
                - Rollback
                - None
                type: string
              rollbackOrder:
                description: |-
                  RollbackOrder is DependenciesFirst, the default, or DependantsFirst, under which new code never runs on an old
                  dependency.
                enum:
                - DependenciesFirst
                - DependantsFirst
                type: string
              sourcePlacement:
                description: SourcePlacement is Shared, the default, or ReleaseNamespace,
                  for a Flux that runs with --no-cross-namespace-refs.
                enum:
                - Shared
                - ReleaseNamespace
                type: string
            type: object
          status:
            default:
              observedGeneration: -1
            description: ApplicationGroupStatus shows where a rollout stands. The
              operator never reads a decision back from it.
            properties:
              applications:
                description: Applications follows the order of the spec.
                items:
                  description: ApplicationStatus shows an application's main release
                    and its subcharts.
                  properties:
                    conditions:
                      description: Conditions are copied from the HelmRelease.
                      items:
                        description: Condition contains details for one aspect of
                          the current state of this API Resource.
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
                            description: status of the condition, one of True, False,
                              Unknown.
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
                    error:
                      description: Error is what went wrong, in the words of the repository,
                        Helm or the Job.
                      type: string
                    name:
                      description: Name is the application's.
                      type: string
                    pinnedVersion:
                      description: PinnedVersion is what the chart's version resolved
                        to. After a rollback it is the version returned to.
                      type: string
                    release:
                      description: Release is the HelmRelease, as namespace/name.
                      type: string
                    staged:
                      description: Staged is true for the parts of a split chart,
                        which Flux takes from the staging repository.
                      type: boolean
                    step:
                      description: Step is Pending, Progressing, Ready, NotReady,
                        Failed, RollingBack, RolledBack, Removing, Removed or Kept.
                      type: string
                    subcharts:
                      additionalProperties:
                        description: ChartStatus shows one release.
                        properties:
                          conditions:
                            description: Conditions are copied from the HelmRelease.
                            items:
                              description: Condition contains details for one aspect
                                of the current state of this API Resource.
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
                                  description: status of the condition, one of True,
                                    False, Unknown.
                                  enum:
                                  - "True"
                                  - "False"
                                  - Unknown
                                  type: string
                                type:
                                  description: type of condition in CamelCase or in
                                    foo.example.com/CamelCase.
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
                          error:
                            description: Error is what went wrong, in the words of
                              the repository, Helm or the Job.
                            type: string
                          pinnedVersion:
                            description: PinnedVersion is what the chart's version
                              resolved to. After a rollback it is the version returned
                              to.
                            type: string
                          release:
                            description: Release is the HelmRelease, as namespace/name.
                            type: string
                          staged:
                            description: Staged is true for the parts of a split chart,
                              which Flux takes from the staging repository.
                            type: boolean
                          step:
                            description: Step is Pending, Progressing, Ready, NotReady,
                              Failed, RollingBack, RolledBack, Removing, Removed or
                              Kept.
                            type: string
                          version:
                            description: Version is the version that the spec asks
                              for, or a subchart's bundled version.
                            type: string
                        type: object
                      description: Subcharts has an entry for each subchart that is
                        a release of its own.
                      type: object
                    version:
                      description: Version is the version that the spec asks for,
                        or a subchart's bundled version.
                      type: string
                  type: object
                type: array
              conditions:
                description: Conditions are Ready, Reconciling and Stalled, and one
                  for each run.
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
              lastHandledRetry:
                description: LastHandledRetry is the last value of the quintet.dev/retry
                  annotation that was acted on.
                type: string
              lastSucceededGeneration:
                description: LastSucceededGeneration is the last generation that was
                  rolled out in full.
                format: int64
                type: integer
              observedGeneration:
                description: ObservedGeneration is the last generation that was started
                  or refused.
                format: int64
                type: integer
              progress:
                description: Progress counts the releases that have finished, out
                  of all, as in 3/7.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
