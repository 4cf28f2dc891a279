// Package v1alpha1 holds the two kinds in which Cozystack describes a type of application.
//
// The JSON encoding of each spec is the input of the config hash. Reordering its
// fields, or changing what is omitted when empty, restarts users' API servers.
//
// +kubebuilder:object:generate=true
// +groupName=cozystack.io
package v1alpha1

import (
	"embed"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds of this package.
const (
	ApplicationDefinitionKind       = "ApplicationDefinition"
	CozystackResourceDefinitionKind = "CozystackResourceDefinition"
)

// The API group and version, and the resources in it.
var (
	GroupVersion                 = schema.GroupVersion{Group: "cozystack.io", Version: "v1alpha1"}
	ApplicationDefinitions       = GroupVersion.WithResource("applicationdefinitions")
	CozystackResourceDefinitions = GroupVersion.WithResource("cozystackresourcedefinitions")
)

// CRDs holds the generated CustomResourceDefinitions, under crds/.
//
//go:embed crds/*.yaml
var CRDs embed.FS

// AddToScheme registers the kinds of this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&ApplicationDefinition{}, &ApplicationDefinitionList{},
		&CozystackResourceDefinition{}, &CozystackResourceDefinitionList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
