// Package served tells an operator which custom resources the cluster serves, and in what shape.
// A host platform may own a CRD, so neither its presence nor its schema can be assumed.
package served

import (
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// API is one served version of a custom resource.
type API struct {
	Kind schema.GroupVersionKind
	// HasStatus reports whether there is a status subresource.
	HasStatus bool

	schema   *structural.Structural
	revision string
}

// APIs holds the resources that are served; one that is not has no entry.
type APIs map[schema.GroupVersionResource]API

// Has reports whether the resource is served.
func (a APIs) Has(resource schema.GroupVersionResource) bool {
	_, ok := a[resource]
	return ok
}

// Prune removes from a whole object, in place, the fields that the API server would not store.
func (a API) Prune(object map[string]any) {
	pruning.Prune(object, a.schema, true)
}

// Stores reports whether the API server would keep a field.
func (a API) Stores(path ...string) bool {
	probe := map[string]any{}
	_ = unstructured.SetNestedField(probe, "", path...) // an empty map has nothing in the way
	a.Prune(probe)
	_, kept, _ := unstructured.NestedFieldNoCopy(probe, path...)
	return kept
}

// FromCRD describes a version of crd. It returns false if that version cannot be used yet.
func FromCRD(crd *apiextensionsv1.CustomResourceDefinition, version string) (API, bool, error) {
	if !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
		return API{}, false, nil
	}
	for _, v := range crd.Spec.Versions {
		if v.Name != version || !v.Served || v.Schema == nil {
			continue
		}
		var props apiextensions.JSONSchemaProps
		err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(v.Schema.OpenAPIV3Schema, &props, nil)
		if err != nil {
			return API{}, false, fmt.Errorf("read the schema of CRD %s: %w", crd.Name, err)
		}
		shape, err := structural.NewStructural(&props)
		if err != nil {
			return API{}, false, fmt.Errorf("read the schema of CRD %s: %w", crd.Name, err)
		}
		return API{
			Kind:      schema.GroupVersionKind{Group: crd.Spec.Group, Version: version, Kind: crd.Spec.Names.Kind},
			HasStatus: v.Subresources != nil && v.Subresources.Status != nil,
			schema:    shape,
			revision:  fmt.Sprintf("%s/%d", crd.UID, crd.Generation),
		}, true, nil
	}
	return API{}, false, nil
}
