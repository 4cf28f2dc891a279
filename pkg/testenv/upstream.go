package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Upstream returns a path under UPSTREAM_DIR, and skips the test if that is not set.
func Upstream(t testing.TB, elem ...string) string {
	t.Helper()
	dir := os.Getenv("UPSTREAM_DIR")
	if dir == "" {
		t.Skip("UPSTREAM_DIR is not set: this test reads the upstream projects' own files, which are not part of the repository")
	}
	return filepath.Join(dir, filepath.Join(elem...))
}

// RequireSuperset checks that theirs has a namesake in ours with the same names and scope, and with every
// version, subresource and field, each of the same type.
func RequireSuperset(t testing.TB, ours []*apiextensionsv1.CustomResourceDefinition, theirs *apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	i := slices.IndexFunc(ours, func(crd *apiextensionsv1.CustomResourceDefinition) bool { return crd.Name == theirs.Name })
	require.NotEqual(t, -1, i, "we have no CRD %s", theirs.Name)
	our := ours[i].Spec
	assert.Equal(t, theirs.Spec.Scope, our.Scope)
	assert.Equal(t, theirs.Spec.Names.Kind, our.Names.Kind)
	assert.Subset(t, our.Names.ShortNames, theirs.Spec.Names.ShortNames)
	assert.Subset(t, our.Names.Categories, theirs.Spec.Names.Categories)

	for _, their := range theirs.Spec.Versions {
		j := slices.IndexFunc(our.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == their.Name })
		require.NotEqual(t, -1, j, "%s has no version %s", theirs.Name, their.Name)
		if their.Subresources != nil && their.Subresources.Status != nil {
			require.NotNil(t, our.Versions[j].Subresources)
			assert.NotNil(t, our.Versions[j].Subresources.Status)
		}
		require.Empty(t, schemaGaps(theirs.Spec.Names.Kind, our.Versions[j].Schema.OpenAPIV3Schema, their.Schema.OpenAPIV3Schema))
	}
}

// schemaGaps lists what theirs can hold and ours cannot.
func schemaGaps(path string, ours, theirs *apiextensionsv1.JSONSchemaProps) []string {
	keepsUnknown := func(s *apiextensionsv1.JSONSchemaProps) bool {
		return s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields
	}
	switch {
	case ours == nil:
		return []string{path + " is missing"}
	case ours.Type != theirs.Type || ours.XIntOrString != theirs.XIntOrString:
		return []string{fmt.Sprintf("%s has type %q, not %q", path, ours.Type, theirs.Type)}
	case keepsUnknown(theirs) && !keepsUnknown(ours):
		return []string{path + " drops unknown fields"}
	}
	var gaps []string
	for name, their := range theirs.Properties {
		var our *apiextensionsv1.JSONSchemaProps
		if property, ok := ours.Properties[name]; ok {
			our = &property
		}
		gaps = append(gaps, schemaGaps(path+"."+name, our, &their)...)
	}
	if theirs.Items != nil {
		gaps = append(gaps, schemaGaps(path+"[]", ours.Items.Schema, theirs.Items.Schema)...)
	}
	if values := theirs.AdditionalProperties; values != nil && values.Schema != nil {
		var our *apiextensionsv1.JSONSchemaProps
		if ours.AdditionalProperties != nil {
			our = ours.AdditionalProperties.Schema
		}
		gaps = append(gaps, schemaGaps(path+".*", our, values.Schema)...)
	}
	slices.Sort(gaps)
	return gaps
}

// RequireRoundTrip stores a copy of obj, status included, checks that all of it is read back, and deletes it.
// A namespaced object goes to a new namespace.
func (e *Env) RequireRoundTrip(t testing.TB, obj *unstructured.Unstructured) {
	t.Helper()
	stored := obj.DeepCopy()
	stored.SetResourceVersion("")
	namespaced, err := e.Client.IsObjectNamespaced(stored)
	require.NoError(t, err)
	if namespaced {
		stored.SetNamespace(e.Namespace(t))
	}
	require.NoError(t, e.Client.Create(t.Context(), stored, client.FieldValidation("Strict")))
	if status, _ := obj.Object["status"].(map[string]any); len(status) > 0 {
		stored.Object["status"] = runtime.DeepCopyJSON(status)
		require.NoError(t, e.Client.Status().Update(t.Context(), stored, client.FieldValidation("Strict")))
	}
	require.NoError(t, e.Client.Get(t.Context(), client.ObjectKeyFromObject(stored), stored))
	require.NoError(t, e.Client.Delete(t.Context(), stored))

	want := obj.DeepCopy().Object
	delete(want, "metadata")
	require.Empty(t, lostValues(obj.GetName(), want, stored.Object))
}

// lostValues lists the paths in want that got lacks or has changed. got may hold more, as defaults add fields.
func lostValues(path string, want, got any) []string {
	var lost []string
	switch want := want.(type) {
	case nil: // to the API server, null means absent
	case map[string]any:
		got, _ := got.(map[string]any)
		for key, value := range want {
			lost = append(lost, lostValues(path+"."+key, value, got[key])...)
		}
	case []any:
		got, _ := got.([]any)
		if len(got) != len(want) {
			return []string{path}
		}
		for i := range want {
			lost = append(lost, lostValues(fmt.Sprintf("%s[%d]", path, i), want[i], got[i])...)
		}
	default:
		if !reflect.DeepEqual(want, got) {
			return []string{path}
		}
	}
	return lost
}
