// Package v1alpha1 holds the AppEnv, SystemEnv and UserEnv kinds. They accept the manifests of Olares, so their
// fields sit beside metadata instead of under a spec.
//
// +kubebuilder:object:generate=true
// +groupName=sys.bytetrade.io
package v1alpha1

import (
	"embed"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of the kinds in this package.
var GroupVersion = schema.GroupVersion{Group: "sys.bytetrade.io", Version: "v1alpha1"}

// CRDs holds the generated CustomResourceDefinitions, under crds/.
//
//go:embed crds/*.yaml
var CRDs embed.FS

// AddToScheme registers the kinds in this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&AppEnv{}, &AppEnvList{}, &SystemEnv{}, &SystemEnvList{}, &UserEnv{}, &UserEnvList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
