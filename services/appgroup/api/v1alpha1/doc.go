// Package v1alpha1 is the ApplicationGroup API. It accepts the manifests of Azure Orkestra.
//
// +kubebuilder:object:generate=true
// +groupName=orkestra.azure.microsoft.com
package v1alpha1

import (
	"embed"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	// GroupVersion is the group and version of this package's kinds.
	GroupVersion = schema.GroupVersion{Group: "orkestra.azure.microsoft.com", Version: "v1alpha1"}
	// ApplicationGroups is the resource of ApplicationGroup.
	ApplicationGroups = GroupVersion.WithResource("applicationgroups")
)

// CRDs holds the generated CustomResourceDefinitions.
//
//go:embed crds/*.yaml
var CRDs embed.FS

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &ApplicationGroup{}, &ApplicationGroupList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
