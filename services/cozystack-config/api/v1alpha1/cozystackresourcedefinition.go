package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CozystackResourceDefinition keeps the HelmReleases of one type of application on one chart.
// Cozystack used it before v1.0. It is the kind that can name a chart in a repository.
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
type CozystackResourceDefinition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec CozystackResourceDefinitionSpec `json:"spec,omitzero"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status DefinitionStatus `json:"status,omitzero"`
}

// GetStatus implements Definition.
func (d *CozystackResourceDefinition) GetStatus() *DefinitionStatus { return &d.Status }

// CozystackResourceDefinitionList is a list of CozystackResourceDefinitions.
//
// +kubebuilder:object:root=true
type CozystackResourceDefinitionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []CozystackResourceDefinition `json:"items"`
}

// CozystackResourceDefinitionSpec describes a type of application.
type CozystackResourceDefinitionSpec struct {
	// Application names the type.
	Application Application `json:"application"`
	// Release is what the type's HelmReleases are kept on.
	Release ResourceRelease `json:"release"`

	Presentation `json:",inline"`
}

// ResourceRelease is what a CozystackResourceDefinition sets on its releases.
//
// +kubebuilder:validation:XValidation:rule="has(self.chart) != has(self.chartRef)",message="set exactly one of chart and chartRef"
type ResourceRelease struct {
	// Chart is a chart in a repository. The annotation quintet.dev/chart-version pins its version.
	Chart *RepositoryChart `json:"chart,omitempty"`
	// ChartRef is a chart in an ExternalArtifact.
	ChartRef *ArtifactChart `json:"chartRef,omitempty"`
	// Labels select the releases that have no apps.cozystack.io/application.kind label.
	Labels map[string]string `json:"labels,omitempty"`
	// Prefix starts the names of the releases that Cozystack creates.
	Prefix string `json:"prefix"`
}

// RepositoryChart is a chart that Flux looks up in a repository.
type RepositoryChart struct {
	// Name of the chart, or its path in a GitRepository or Bucket.
	Name string `json:"name"`
	// SourceRef is a HelmRepository, GitRepository or Bucket.
	SourceRef SourceReference `json:"sourceRef"`
}

// ArtifactChart is a chart that Flux takes from an ExternalArtifact.
type ArtifactChart struct {
	// SourceRef names the ExternalArtifact. Its kind is not used.
	SourceRef SourceReference `json:"sourceRef"`
}

// SourceReference points to a Flux source.
type SourceReference struct {
	// Kind of the source.
	// +kubebuilder:default=HelmRepository
	Kind string `json:"kind"`
	// Name of the source.
	Name string `json:"name"`
	// Namespace of the source.
	// +kubebuilder:default=cozy-public
	Namespace string `json:"namespace"`
}
