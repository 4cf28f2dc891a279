package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// Release holds what goes into an application's HelmReleases.
type Release struct {
	// TargetNamespace holds the HelmRelease and the workloads. It is created if it does not exist.
	// A group with an application that lacks it is refused.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	TargetNamespace string `json:"targetNamespace,omitempty"`
	// ReleaseName defaults to the chart's name. Set it to install one chart twice in a namespace.
	// +kubebuilder:validation:MaxLength=53
	ReleaseName string `json:"releaseName,omitempty"`
	// Interval is how often Flux checks the release.
	// +kubebuilder:default="5m"
	Interval Duration `json:"interval,omitempty"`
	// Timeout limits each Helm action and each Job. It defaults to 5m.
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
	// SkipCRDs is the older form of crds: Skip.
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
	// Retries is the number of further attempts. A negative number retries until the step's deadline.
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
