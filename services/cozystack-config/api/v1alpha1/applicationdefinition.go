package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ApplicationDefinition keeps the HelmReleases of one type of application on one chart source.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.application.kind`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Moved",type=integer,JSONPath=`.status.rollout.moved`
// +kubebuilder:printcolumn:name="Healthy",type=integer,JSONPath=`.status.rollout.healthy`
// +kubebuilder:printcolumn:name="Failed",type=integer,JSONPath=`.status.rollout.failed`
// +kubebuilder:printcolumn:name="Waiting",type=integer,JSONPath=`.status.rollout.waiting`
// +kubebuilder:printcolumn:name="Chart",type=string,JSONPath=`.status.chart`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ApplicationDefinition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ApplicationDefinitionSpec `json:"spec,omitzero"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status DefinitionStatus `json:"status,omitzero"`
}

// GetStatus implements Definition.
func (d *ApplicationDefinition) GetStatus() *DefinitionStatus { return &d.Status }

// ApplicationDefinitionList is a list of ApplicationDefinitions.
//
// +kubebuilder:object:root=true
type ApplicationDefinitionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ApplicationDefinition `json:"items"`
}

// ApplicationDefinitionSpec describes a type of application.
type ApplicationDefinitionSpec struct {
	// Application names the type.
	Application Application `json:"application"`
	// Release is what the type's HelmReleases are kept on.
	Release ApplicationRelease `json:"release"`

	Presentation `json:",inline"`
}

// ApplicationRelease is what an ApplicationDefinition sets on its releases.
type ApplicationRelease struct {
	// ChartRef is copied to each release.
	ChartRef *ChartReference `json:"chartRef"`
	// Labels are set on each release. None is ever removed.
	Labels map[string]string `json:"labels,omitempty"`
	// Prefix starts the names of the releases that Cozystack creates.
	Prefix string `json:"prefix"`
	// WaitStrategy is how Flux waits for a release's objects. With
	// healthCheckExprs it is "poller" unless given.
	// +kubebuilder:validation:Enum=poller;legacy
	WaitStrategy string `json:"waitStrategy,omitempty"`
	// HealthCheckExprs are copied to each release.
	HealthCheckExprs []HealthCheck `json:"healthCheckExprs,omitempty"`
}

// ChartReference points to a Flux source that holds one chart.
type ChartReference struct {
	// APIVersion of the source.
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind of the source.
	// +kubebuilder:validation:Enum=OCIRepository;HelmChart;ExternalArtifact
	Kind string `json:"kind"`
	// Name of the source.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Namespace of the source. Without it the definition changes no release.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`
}

// HealthCheck tells Flux how to judge the objects of one kind.
type HealthCheck struct {
	// APIVersion of the objects.
	APIVersion string `json:"apiVersion"`
	// Kind of the objects.
	Kind string `json:"kind"`
	// Current is a CEL expression that is true for a healthy object.
	Current string `json:"current"`
	// InProgress is a CEL expression that is true for one that is still changing.
	InProgress string `json:"inProgress,omitempty"`
	// Failed is a CEL expression that is true for one that has failed.
	Failed string `json:"failed,omitempty"`
}
