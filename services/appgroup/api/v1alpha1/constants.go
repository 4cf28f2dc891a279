package v1alpha1

const prefix = "orkestra.azure.microsoft.com/"

// Metadata of a group.
const (
	// Finalizer holds a group until its releases are gone.
	Finalizer = prefix + "finalizer"
	// RetryAnnotation, given a fresh value, tries a failed generation or a failed removal again.
	RetryAnnotation = "quintet.dev/retry"
	// RemediationAnnotation stands in for spec.remediation where Orkestra's CRD is installed.
	RemediationAnnotation = "quintet.dev/remediation"
	// RollbackOrderAnnotation stands in for spec.rollbackOrder where Orkestra's CRD is installed.
	RollbackOrderAnnotation = "quintet.dev/rollback-order"
	// KeepAnnotation lists, with commas, applications to treat as if they had prune: false.
	KeepAnnotation = "quintet.dev/keep"
	// LastSuccessfulAnnotation is where Orkestra stored the last spec that it rolled out in full.
	LastSuccessfulAnnotation = prefix + "last-successful-appgroup"
)

// Metadata of the objects that a group creates.
const (
	// OwnerLabel holds the group's name, shortened if a label cannot hold it.
	OwnerLabel = prefix + "owner"
	// HeritageLabel always holds Heritage.
	HeritageLabel = prefix + "heritage"
	// Heritage is the value of HeritageLabel.
	Heritage = "orkestra"
	// ChartLabel holds a release's chart name, or a subchart's release name.
	ChartLabel = prefix + "chart"
	// ParentChartAnnotation holds the application's name on a subchart's release.
	ParentChartAnnotation = prefix + "parent-chart"
	// GroupAnnotation holds the group's full name.
	GroupAnnotation = "quintet.dev/appgroup"
	// ApplicationAnnotation holds the application's name.
	ApplicationAnnotation = "quintet.dev/application"
	// SubchartAnnotation holds the subchart's name or alias.
	SubchartAnnotation = "quintet.dev/subchart"
	// SplitAnnotation holds, on every part of a split application, the name of the parent's release.
	SplitAnnotation = "quintet.dev/split-from"
	// PruneAnnotation is "false" on a release that is never uninstalled.
	PruneAnnotation = "quintet.dev/prune"
	// OwnedFieldsAnnotation holds, on a HelmRelease, a JSON map from each optional field that the group has set to what
	// the field held before.
	OwnedFieldsAnnotation = "quintet.dev/owned-fields"
	// SecretValuesAnnotation is "true" on a HelmRelease that has had values from a Secret, which Flux's errors may quote.
	SecretValuesAnnotation = "quintet.dev/secret-values"
	// RunLabel tells which run a Job belongs to.
	RunLabel = "quintet.dev/run"
	// CreatedByLabel holds, on a namespace, the UID of the group that made it.
	CreatedByLabel = "quintet.dev/created-by-appgroup"
)

// Condition types, besides Ready, Reconciling and Stalled.
const (
	// ForwardCondition follows the rollout of the spec.
	ForwardCondition = "ForwardWorkflowSucceeded"
	// RollbackCondition follows the return to the last success.
	RollbackCondition = "RollbackWorkflowSucceeded"
	// ReverseCondition follows the removal of a failed first rollout, or of a deleted group.
	ReverseCondition = "ReverseWorkflowSucceeded"
)

// Condition reasons.
const (
	ReasonProgressing      = "Progressing"
	ReasonSucceeded        = "Succeeded"
	ReasonFailed           = "Failed"
	ReasonSuspended        = "Suspended"
	ReasonChartPullFailed  = "ChartPullFailed"
	ReasonPlanFailed       = "WorkflowTemplateGenerationFailed"
	ReasonWorkflowFailed   = "WorkflowFailed"
	ReasonTerminating      = "Terminating"
	ReasonReleaseNotReady  = "ReleaseNotReady"
	ReasonRecordUnreadable = "RecordUnreadable"
)

// Event reasons.
const (
	EventSuccess = "ReconcileSuccess"
	EventError   = "ReconcileError"
	// EventRollbackAtRisk warns, as a rollout starts, that it could not be undone.
	EventRollbackAtRisk = "RollbackAtRisk"
)
