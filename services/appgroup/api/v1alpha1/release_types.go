package v1alpha1

import (
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Release holds what goes into an application's HelmReleases.
type Release struct {
	// TargetNamespace holds the HelmRelease and the workloads. It is created if it does not exist, and never deleted.
	// A group with an application that lacks it is refused.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	TargetNamespace string `json:"targetNamespace,omitempty"`
	// ReleaseName defaults to the name that the application's release has, or else to the chart's.
	// Set it to install one chart twice in a namespace.
	// +kubebuilder:validation:MaxLength=53
	ReleaseName string `json:"releaseName,omitempty"`
	// Interval is how often Flux checks the release.
	// +kubebuilder:default="5m"
	Interval Duration `json:"interval,omitempty"`
	// Timeout limits each Kubernetes operation of a Helm action, each Job and each waitFor. It defaults to 5m.
	Timeout Duration `json:"timeout,omitempty"`
	// Values are the chart's values.
	Values *apiextensionsv1.JSON `json:"values,omitempty"`
	// Install tunes Helm's install.
	Install *Install `json:"install,omitempty"`
	// Upgrade tunes Helm's upgrade, which a rollback of the group also uses.
	Upgrade *Upgrade `json:"upgrade,omitempty"`
	// Rollback tunes the Helm rollback that Flux makes between attempts to upgrade.
	Rollback *Rollback `json:"rollback,omitempty"`
	// Uninstall tunes Helm's uninstall.
	Uninstall *Uninstall `json:"uninstall,omitempty"`

	// The group owns each of the following fields of a HelmRelease only while it is set here. So an empty list is not
	// the same as none: it clears what was set by hand.

	// ValuesFrom names Secrets and ConfigMaps in the target namespace, which Flux merges under the values.
	ValuesFrom *[]helmv2.ValuesReference `json:"valuesFrom,omitempty"`
	// ServiceAccountName is the ServiceAccount in the target namespace with whose rights Flux runs Helm.
	// +kubebuilder:validation:MaxLength=253
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// Test runs the chart's tests after each install and upgrade. A failed test fails the step.
	Test *Test `json:"test,omitempty"`
	// DriftDetection makes Flux report or correct changes to the release's objects.
	DriftDetection *helmv2.DriftDetection `json:"driftDetection,omitempty"`
	// PostRenderers patch what the chart renders.
	PostRenderers *[]helmv2.PostRenderer `json:"postRenderers,omitempty"`
}

// Test tunes Helm's test.
type Test struct {
	// Enable turns the tests on.
	Enable bool `json:"enable,omitempty"`
	// Timeout replaces the release's timeout for the tests.
	Timeout Duration `json:"timeout,omitempty"`
	// IgnoreFailures lets the step succeed although a test has failed.
	IgnoreFailures bool `json:"ignoreFailures,omitempty"`
	// Filters choose tests by name.
	Filters []helmv2.Filter `json:"filters,omitempty"`
}

// Action holds the options of every Helm action.
type Action struct {
	// Timeout replaces the release's timeout for this action.
	Timeout Duration `json:"timeout,omitempty"`
	// DisableHooks skips the chart's hooks.
	DisableHooks bool `json:"disableHooks,omitempty"`
}

// Wait holds the options of the actions that wait for workloads.
type Wait struct {
	// DisableWait ends the action without waiting for the workloads.
	DisableWait bool `json:"disableWait,omitempty"`
	// DisableWaitForJobs ends the action without waiting for the chart's Jobs.
	DisableWaitForJobs bool `json:"disableWaitForJobs,omitempty"`
}

// Manifests holds the options of the actions that apply a chart.
type Manifests struct {
	// CRDs says what to do with the chart's crds folder.
	// +kubebuilder:validation:Enum=Skip;Create;CreateReplace
	CRDs string `json:"crds,omitempty"`
	// DisableOpenAPIValidation applies manifests without checking them against the cluster's schemas.
	DisableOpenAPIValidation bool `json:"disableOpenAPIValidation,omitempty"`
}

// Install tunes Helm's install.
type Install struct {
	Action    `json:",inline"`
	Wait      `json:",inline"`
	Manifests `json:",inline"`
	// CreateNamespace is passed to Flux. The group creates the namespace in any case.
	CreateNamespace bool `json:"createNamespace,omitempty"`
	// Replace reuses the name of an uninstalled release whose history was kept.
	Replace bool `json:"replace,omitempty"`
	// SkipCRDs is accepted by Flux, which ignores it. Use crds: Skip.
	SkipCRDs bool `json:"skipCRDs,omitempty"`
	// Remediation says how Flux retries a failed install.
	Remediation *Retries `json:"remediation,omitempty"`
}

// Upgrade tunes Helm's upgrade.
type Upgrade struct {
	Action    `json:",inline"`
	Wait      `json:",inline"`
	Manifests `json:",inline"`
	// CleanupOnFail deletes what a failed upgrade created.
	CleanupOnFail bool `json:"cleanupOnFail,omitempty"`
	// Force replaces objects where it would patch them. Flux ignores it under server-side apply.
	Force bool `json:"force,omitempty"`
	// PreserveValues merges the values into those of the last release.
	PreserveValues bool `json:"preserveValues,omitempty"`
	// Remediation says how Flux retries a failed upgrade.
	Remediation *UpgradeRetries `json:"remediation,omitempty"`
}

// Retries says how Flux retries an action before the step fails.
type Retries struct {
	// Retries is the number of further attempts. A negative number retries five times.
	Retries int `json:"retries,omitempty"`
	// IgnoreTestFailures keeps a failed Helm test from counting as a failure.
	IgnoreTestFailures *bool `json:"ignoreTestFailures,omitempty"`
	// RemediateLastFailure makes Flux undo the last attempt too.
	RemediateLastFailure *bool `json:"remediateLastFailure,omitempty"`
}

// UpgradeRetries says how Flux retries an upgrade.
type UpgradeRetries struct {
	Retries `json:",inline"`
	// Strategy is how Flux undoes an attempt. It defaults to rollback.
	// +kubebuilder:validation:Enum=rollback;uninstall
	Strategy string `json:"strategy,omitempty"`
}

// Rollback tunes Helm's rollback.
type Rollback struct {
	Action `json:",inline"`
	Wait   `json:",inline"`
	// CleanupOnFail deletes what a failed rollback created.
	CleanupOnFail bool `json:"cleanupOnFail,omitempty"`
	// Force replaces objects where it would patch them.
	Force bool `json:"force,omitempty"`
	// Recreate is passed to Flux, where it no longer has an effect.
	Recreate bool `json:"recreate,omitempty"`
}

// Uninstall tunes Helm's uninstall.
type Uninstall struct {
	Action `json:",inline"`
	// KeepHistory keeps Helm's record of the release.
	KeepHistory bool `json:"keepHistory,omitempty"`
}
