package v1alpha1

// Labels, annotations and finalizers.
const (
	// FunctionLabel is the whole selector of a Function's Deployment.
	FunctionLabel = "function"
	// PackageLabel names a Function's Package. It is informational.
	PackageLabel = "package"

	// SecretLabel makes a Secret visible to the operator, which watches no others.
	SecretLabel = "quintet.dev/function-secret"
	// SecretLabelCredentials is SecretLabel's value on a Secret of Pulsar credentials.
	SecretLabelCredentials = "credentials"
	// SecretLabelConfig is SecretLabel's value on a generated config Secret.
	SecretLabelConfig = "config"

	// ConfigDigestAnnotation on the pod template restarts pods when their config changes.
	ConfigDigestAnnotation = "quintet.dev/config-digest"
	// PackageAnnotation on a Deployment is the namespace/name of the Package that its image came from.
	PackageAnnotation = "quintet.dev/package"
	// PackageImageAnnotation on a Deployment is the Package image that it has been given.
	PackageImageAnnotation = "quintet.dev/package-image"
	// OwnedFieldsAnnotation on a Deployment records the fields that the operator set.
	OwnedFieldsAnnotation = "quintet.dev/owned-fields"

	// PackageFinalizer holds a Package while Functions use it.
	PackageFinalizer = "quintet.dev/package-protection"
)

// Keys of a Secret of Pulsar credentials.
const (
	ServiceURLKey = "serviceUrl"
	AuthPluginKey = "authPlugin"
	AuthParamsKey = "authParams"
)

// ConfigKey is the key of the runtime's file in a Function's config Secret.
const ConfigKey = "config.yaml"

// Reasons of a Function's Ready condition.
const (
	ReasonAvailable                = "Available"
	ReasonScaledToZero             = "ScaledToZero"
	ReasonProgressing              = "Progressing"
	ReasonSuspended                = "Suspended"
	ReasonPodsRefused              = "PodsRefused"
	ReasonPodsFailing              = "PodsFailing"
	ReasonProgressDeadlineExceeded = "ProgressDeadlineExceeded"
	ReasonInvalidSpec              = "InvalidSpec"
	ReasonInvalidPatch             = "InvalidPatch"
	ReasonPackageNotFound          = "PackageNotFound"
	ReasonPackageNotShared         = "PackageNotShared"
	ReasonImageMissing             = "ImageMissing"
	ReasonCredentialsUnusable      = "CredentialsUnusable"
	ReasonServiceURLMissing        = "ServiceURLMissing"
	ReasonConfigTooLarge           = "ConfigTooLarge"
	ReasonDeploymentConflict       = "DeploymentConflict"
	ReasonDeploymentRefused        = "DeploymentRefused"
	ReasonSecretConflict           = "SecretConflict"
	ReasonSecretRefused            = "SecretRefused"
)

// ReasonInUse is the reason of a deleted Package that Functions still hold.
const ReasonInUse = "InUse"

// WarningCondition is present and true while a Function has findings that do not stop it.
const WarningCondition = "Warning"

// Reasons of a Function's warnings.
const (
	ReasonUndeclaredModule      = "UndeclaredModule"
	ReasonRequiredConfigMissing = "RequiredConfigMissing"
	ReasonNoInputTopic          = "NoInputTopic"
	ReasonEmptyTopic            = "EmptyTopic"
	ReasonSinkFeedsSource       = "SinkFeedsSource"
	ReasonSharedSubscription    = "SharedSubscription"
	ReasonCredentialsWithheld   = "CredentialsWithheld"
)

// ShareWithAnnotation on a Package is a label selector for the other namespaces whose Functions can halt its rollout.
const ShareWithAnnotation = "quintet.dev/share-with"
