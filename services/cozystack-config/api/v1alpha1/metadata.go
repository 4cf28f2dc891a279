package v1alpha1

// Labels that tie a HelmRelease to a definition.
const (
	// KindLabel holds the definition's spec.application.kind.
	KindLabel = "apps.cozystack.io/application.kind"
	// GroupLabel must hold ApplicationGroup.
	GroupLabel = "apps.cozystack.io/application.group"
	// NameLabel holds the instance's name. It selects nothing.
	NameLabel = "apps.cozystack.io/application.name"

	// ApplicationGroup is the API group of Cozystack's applications.
	ApplicationGroup = "apps.cozystack.io"
)

// Annotations on a definition.
const (
	// PinAnnotation, "true" on a definition, holds its releases on the exact version or the digest that its chart
	// resolves to, so that a new one is rolled out like any other change. That is the default for a staged definition.
	PinAnnotation = "quintet.dev/pin"
	// ChartVersionAnnotation pins the chart version of a definition that uses spec.release.chart.
	ChartVersionAnnotation = "quintet.dev/chart-version"
	// AllowRestartAnnotation, set to "true", lets the API server restart although the definition fails the checks.
	AllowRestartAnnotation = "quintet.dev/allow-restart"
	// AllowReinstallAnnotation, set to "true", lets releases move although Flux is too old to rename a chart in place.
	AllowReinstallAnnotation = "quintet.dev/allow-reinstall"
)

// Annotations that the operator keeps on a HelmRelease.
const (
	// OwnerAnnotation names the definition of a release that was recognised by its chart.
	OwnerAnnotation = "quintet.dev/definition"
	// OwnedFieldsAnnotation lists the optional spec fields that the operator set, and so may clear.
	OwnedFieldsAnnotation = "quintet.dev/owned-fields"
)

// Annotations that the operator keeps on the restart target.
const (
	// ConfigHashAnnotation, on the pod template, is the hash of the definitions' specs.
	ConfigHashAnnotation = "cozystack.io/config-hash"
	// StartupDigestAnnotation is the digest of the annotations that the API server reads when it starts.
	StartupDigestAnnotation = "quintet.dev/startup-digest"
)

// PlatformValuesSecret is the Secret that releases take the platform's values from, where it exists.
const PlatformValuesSecret = "cozystack-values"
