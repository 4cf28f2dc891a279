// Package v1alpha1 holds the Function and Package kinds. They accept every
// manifest written for FunctionStream's operator, in either of its shapes.
//
// +kubebuilder:object:generate=true
// +groupName=fs.functionstream.github.io
package v1alpha1

import (
	"embed"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of both kinds.
var GroupVersion = schema.GroupVersion{Group: "fs.functionstream.github.io", Version: "v1alpha1"}

// The resources that serve the two kinds.
var (
	FunctionResource = GroupVersion.WithResource("functions")
	PackageResource  = GroupVersion.WithResource("packages")
)

// CRDs holds the generated definitions, under crds/.
//
//go:embed crds/*.yaml
var CRDs embed.FS

// AddToScheme registers both kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Function{}, &FunctionList{}, &Package{}, &PackageList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
