package plan

import (
	"encoding/json"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// applied returns what an apply of file makes of stored. It works this out here, and not by a dry run, so that a
// plan needs no right to write and no namespace that has yet to be created.
func applied(stored, file *unstructured.Unstructured) *unstructured.Unstructured {
	given := file.DeepCopy().Object
	delete(given, "status")
	metadata, _ := given["metadata"].(map[string]any)
	maps.DeleteFunc(metadata, func(key string, _ any) bool {
		return key != "name" && key != "namespace" && key != "labels" && key != "annotations"
	})
	unstructured.RemoveNestedField(metadata, "annotations", corev1.LastAppliedConfigAnnotation)

	result, previous := stored.DeepCopy(), lastApplied(stored)
	// The metadata is shared with other writers, whose entries outlast a file that drops all of its own.
	for _, key := range []string{"labels", "annotations"} {
		if metadata[key] == nil {
			metadata[key] = map[string]any{}
		}
	}
	delete(previous, "status")
	if previousMetadata, ok := previous["metadata"].(map[string]any); ok {
		maps.DeleteFunc(previousMetadata, func(key string, _ any) bool { return metadata[key] == nil })
	}
	merge(result.Object, previous, given)
	return result
}

// merge writes given into stored, and removes what previous had and given has not. Lists are replaced whole.
func merge(stored, previous, given map[string]any) {
	for key := range previous {
		if _, kept := given[key]; !kept {
			delete(stored, key)
		}
	}
	for key, value := range given {
		switch value := value.(type) {
		case nil:
			delete(stored, key)
		case map[string]any:
			into, isMap := stored[key].(map[string]any)
			if !isMap {
				into = map[string]any{}
			}
			before, _ := previous[key].(map[string]any)
			merge(into, before, value)
			stored[key] = into
		default:
			stored[key] = runtime.DeepCopyJSONValue(value)
		}
	}
}

// lastApplied returns the fields that the last apply set: by kubectl's annotation, or else
// those of the server-side manager that has most. Only the keys matter.
func lastApplied(stored *unstructured.Unstructured) (fields map[string]any) {
	if json.Unmarshal([]byte(stored.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &fields) == nil {
		return fields
	}
	var most []byte
	for _, entry := range stored.GetManagedFields() {
		if entry.Operation != metav1.ManagedFieldsOperationApply || entry.Subresource != "" || entry.FieldsV1 == nil {
			continue
		}
		if owned, _ := entry.FieldsV1.MarshalJSON(); len(owned) > len(most) {
			most = owned
		}
	}
	_ = json.Unmarshal(most, &fields) // an object that was never applied has none
	return fieldNames(fields)
}

// fieldNames turns a set of managed fields, whose keys are "f:<name>", into a tree of names.
func fieldNames(set map[string]any) map[string]any {
	names := map[string]any{}
	for key, value := range set {
		if name, isField := strings.CutPrefix(key, "f:"); isField {
			below, _ := value.(map[string]any)
			names[name] = fieldNames(below)
		}
	}
	return names
}
