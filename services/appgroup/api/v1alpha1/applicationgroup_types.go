package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ApplicationGroup is a graph of Helm releases that is installed and upgraded in order, rolled back as a whole
// and removed in reverse.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=ag;appgroup
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Progress",type=string,JSONPath=`.status.progress`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="RolledBack",type=string,JSONPath=`.status.conditions[?(@.type=="RollbackWorkflowSucceeded")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ApplicationGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ApplicationGroupSpec `json:"spec,omitempty"`
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status ApplicationGroupStatus `json:"status,omitzero"`
}

// ApplicationGroupList is a list of ApplicationGroups.
//
// +kubebuilder:object:root=true
type ApplicationGroupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ApplicationGroup `json:"items"`
}

// Duration is a Go duration, such as 90s or 5m. It is kept as text, so that a mistyped one stalls its own group
// and cannot stop the others from being read.
type Duration string

// Remediation is what happens after a rollout fails.
//
// +kubebuilder:validation:Enum=Rollback;None
type Remediation string

const (
	// RemediationRollback returns to the last success, or removes a first rollout.
	RemediationRollback Remediation = "Rollback"
	// RemediationNone leaves a failed rollout in place.
	RemediationNone Remediation = "None"
)

// RollbackOrder is the order in which a rollback returns releases to the last success.
//
// +kubebuilder:validation:Enum=DependenciesFirst;DependantsFirst
type RollbackOrder string

const (
	// DependenciesFirst is the order of a rollout.
	DependenciesFirst RollbackOrder = "DependenciesFirst"
	// DependantsFirst undoes the failed rollout from its last step to its first.
	DependantsFirst RollbackOrder = "DependantsFirst"
)

// SourcePlacement says where a group puts the HelmRepositories that it makes.
//
// +kubebuilder:validation:Enum=Shared;ReleaseNamespace
type SourcePlacement string

const (
	// SharedSources are in the operator's namespace, or beside their credentials.
	SharedSources SourcePlacement = "Shared"
	// ReleaseNamespaceSources are beside the releases that use them.
	ReleaseNamespaceSources SourcePlacement = "ReleaseNamespace"
)

// ApplicationGroupSpec lists the applications of a group.
type ApplicationGroupSpec struct {
	// Applications are ordered by their dependencies alone.
	// +kubebuilder:validation:MinItems=1
	Applications []Application `json:"applications,omitempty"`
	// Interval is the time between safety checks of a settled group. It defaults to 5m.
	Interval Duration `json:"interval,omitempty"`
	// Remediation is Rollback, to undo a failed rollout, or None, to leave it in place.
	// It defaults to Rollback unless the operator runs with --disable-remediation.
	Remediation Remediation `json:"remediation,omitempty"`
	// RollbackOrder is DependenciesFirst, the default, or DependantsFirst, under which new code never runs on an old
	// dependency.
	RollbackOrder RollbackOrder `json:"rollbackOrder,omitempty"`
	// SourcePlacement is Shared, the default, or ReleaseNamespace, for a Flux that runs with --no-cross-namespace-refs.
	SourcePlacement SourcePlacement `json:"sourcePlacement,omitempty"`
}

// Application is one chart in a group.
type Application struct {
	// Name is unique in the group.
	Name string `json:"name"`
	// Dependencies name the applications that must have finished before this one starts.
	Dependencies []string `json:"dependencies,omitempty"`
	// WaitFor names objects that must be ready before a rollout starts this application.
	// +kubebuilder:validation:MaxItems=20
	WaitFor []WaitFor `json:"waitFor,omitempty"`
	// Prune, if false, keeps the application when it is dropped from the group,
	// when its rollout is undone and when the group is deleted.
	Prune *bool `json:"prune,omitempty"`
	// Spec says what to install. A group with an application that lacks it is refused.
	Spec *ApplicationSpec `json:"spec,omitempty"`
}

// WaitFor is an object that an application waits for. The operator needs the right to get it.
type WaitFor struct {
	// APIVersion is the object's, such as cert-manager.io/v1.
	APIVersion string `json:"apiVersion"`
	// Kind is the object's.
	Kind string `json:"kind"`
	// Name is the object's.
	Name string `json:"name"`
	// Namespace defaults to the application's target namespace.
	Namespace string `json:"namespace,omitempty"`
	// ReadyExpr is a CEL expression over the object's fields, such as status.phase == 'Bound'.
	// Without it the object is ready by the rules of kstatus.
	// +kubebuilder:validation:MaxLength=4096
	ReadyExpr string `json:"readyExpr,omitempty"`
}

// ApplicationSpec says which chart to install, and how.
type ApplicationSpec struct {
	// Chart is where the chart comes from.
	Chart ChartRef `json:"chart"`
	// Release holds the namespace, the values and Helm's options.
	Release Release `json:"release"`
	// Subcharts, if not empty, makes each enabled dependency of the chart a release of its own, and orders them.
	Subcharts []Subchart `json:"subcharts,omitempty"`
	// Workflow lists the steps that run for each release. It defaults to one helmrelease step.
	Workflow []Executor `json:"workflow,omitempty"`
}

// ChartRef names a chart in a repository.
type ChartRef struct {
	// URL is a Helm repository, http:// or https://, or a registry path, oci://. Set either this or sourceRef.
	// +optional
	URL string `json:"url,omitempty"`
	// SourceRef names a source of Flux's that exists already, in place of url and authSecretRef.
	SourceRef *SourceReference `json:"sourceRef,omitempty"`
	// Name is the chart's name in the repository.
	Name string `json:"name"`
	// Version is a version or a range. It is resolved once for each generation of the group.
	// +kubebuilder:default="*"
	Version string `json:"version,omitempty"`
	// AuthSecretRef names a Secret with any of username, password, tls.crt, tls.key, ca.crt and, for a registry,
	// .dockerconfigjson.
	// Only name and namespace are read; the namespace defaults to "default", or under sourcePlacement:
	// ReleaseNamespace to the release's.
	AuthSecretRef *corev1.ObjectReference `json:"authSecretRef,omitempty"`
}

// SourceReference names a HelmRepository or an OCIRepository.
type SourceReference struct {
	// Kind is HelmRepository or OCIRepository.
	// +kubebuilder:validation:Enum=HelmRepository;OCIRepository
	Kind string `json:"kind"`
	// Name is the source's.
	Name string `json:"name"`
	// Namespace defaults to the application's target namespace.
	Namespace string `json:"namespace,omitempty"`
}

// Subchart orders one dependency of a split chart.
type Subchart struct {
	// Name is the dependency's alias if it has one, otherwise its name.
	Name string `json:"name"`
	// Dependencies name the subcharts that go first. Naming the chart itself puts this subchart after the parent,
	// which otherwise goes last.
	Dependencies []string `json:"dependencies,omitempty"`
}

// ExecutorType is the kind of a step.
//
// +kubebuilder:validation:Enum=helmrelease;keptn;custom
type ExecutorType string

const (
	// HelmReleaseExecutor writes the HelmRelease and waits for Flux.
	HelmReleaseExecutor ExecutorType = "helmrelease"
	// KeptnExecutor runs a Keptn quality gate as a Job.
	KeptnExecutor ExecutorType = "keptn"
	// CustomExecutor runs the user's container as a Job.
	CustomExecutor ExecutorType = "custom"
)

// Executor is one step of a release.
type Executor struct {
	// Name is unique in the workflow.
	Name string `json:"name"`
	// Dependencies name the steps of the same workflow that go first.
	Dependencies []string `json:"dependencies,omitempty"`
	// Type defaults to helmrelease.
	Type ExecutorType `json:"type,omitempty"`
	// Image is the container of a custom step. The step's arguments follow the container's own.
	Image *corev1.Container `json:"image,omitempty"`
	// Params is an object: a custom step receives its data, and a keptn step its configMapRef.
	Params *apiextensionsv1.JSON `json:"params,omitempty"`
}

// ApplicationGroupStatus shows where a rollout stands. The operator never reads a decision back from it.
type ApplicationGroupStatus struct {
	// ObservedGeneration is the last generation that was started or refused.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// LastSucceededGeneration is the last generation that was rolled out in full.
	LastSucceededGeneration int64 `json:"lastSucceededGeneration,omitempty"`
	// LastHandledRetry is the last value of the quintet.dev/retry annotation that was acted on.
	LastHandledRetry string `json:"lastHandledRetry,omitempty"`
	// Progress counts the releases that have finished, out of all, as in 3/7.
	Progress string `json:"progress,omitempty"`
	// Conditions are Ready, Reconciling and Stalled, and one for each run.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Applications follows the order of the spec.
	Applications []ApplicationStatus `json:"applications,omitempty"`
}

// ApplicationStatus shows an application's main release and its subcharts.
type ApplicationStatus struct {
	// Name is the application's.
	// +optional
	Name        string `json:"name"`
	ChartStatus `json:",inline"`
	// Subcharts has an entry for each subchart that is a release of its own.
	Subcharts map[string]ChartStatus `json:"subcharts,omitempty"`
}

// Step is where one release stands.
type Step string

// The steps of a release.
const (
	StepPending     Step = "Pending"
	StepProgressing Step = "Progressing"
	StepReady       Step = "Ready"
	StepNotReady    Step = "NotReady"
	StepFailed      Step = "Failed"
	StepRollingBack Step = "RollingBack"
	StepRolledBack  Step = "RolledBack"
	StepRemoving    Step = "Removing"
	StepRemoved     Step = "Removed"
	StepKept        Step = "Kept"
)

// ChartStatus shows one release.
type ChartStatus struct {
	// Release is the HelmRelease, as namespace/name.
	Release string `json:"release,omitempty"`
	// Step is Pending, Progressing, Ready, NotReady, Failed, RollingBack, RolledBack, Removing, Removed or Kept.
	Step Step `json:"step,omitempty"`
	// Version is the version that the spec asks for, or a subchart's bundled version.
	Version string `json:"version,omitempty"`
	// PinnedVersion is what the chart's version resolved to. After a rollback it is the version returned to.
	PinnedVersion string `json:"pinnedVersion,omitempty"`
	// Staged is true for the parts of a split chart, which Flux takes from the staging repository.
	Staged bool `json:"staged,omitempty"`
	// Error is what went wrong, in the words of the repository, Helm or the Job.
	Error string `json:"error,omitempty"`
	// Conditions are copied from the HelmRelease.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
