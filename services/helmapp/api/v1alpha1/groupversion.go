// Package v1alpha1 holds the kinds of the app store: apps, their versions and categories.
//
// +kubebuilder:object:generate=true
// +groupName=application.kubesphere.io
package v1alpha1

import (
	"embed"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of every kind in this package.
var GroupVersion = schema.GroupVersion{Group: "application.kubesphere.io", Version: "v1alpha1"}

// CRDs holds the generated CustomResourceDefinitions, under crds/.
//
//go:embed crds/*.yaml
var CRDs embed.FS

// AddToScheme registers the kinds of this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&HelmApplication{}, &HelmApplicationList{},
		&HelmApplicationVersion{}, &HelmApplicationVersionList{},
		&HelmCategory{}, &HelmCategoryList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
