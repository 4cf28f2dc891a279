package faults

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

// The methods in this file need the run's lock.

func named(kind schema.GroupVersionKind, namespace, name string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(kind)
	obj.SetNamespace(namespace)
	obj.SetName(name)
	return obj
}

func (r *run) key(kind, name string) string {
	return kind + "/" + strings.ReplaceAll(name, r.id, "$run")
}

func (r *run) keyOf(obj *unstructured.Unstructured) string {
	return r.key(obj.GetKind(), obj.GetName())
}

// refresh reads an object that has been written. One that does not exist is nil.
func (r *run) refresh(obj *unstructured.Unstructured) (before, after *unstructured.Unstructured) {
	key := r.keyOf(obj)
	r.rendered = ""
	before, after = r.objects[key], named(obj.GroupVersionKind(), obj.GetNamespace(), obj.GetName())
	switch err := box.Client.Get(r.ctx(), client.ObjectKeyFromObject(after), after); {
	case apierrors.IsNotFound(err):
		delete(r.objects, key)
		r.gone[key] = true
		return before, nil
	case err != nil:
		r.violate("cannot read %s: %v", key, err)
	}
	r.objects[key] = after
	return before, after
}

// apply creates or updates objects as a user. They get the run's namespace and label.
func (r *run) apply(manifests string) {
	objects, err := testenv.DecodeObjects(r.expand(manifests))
	require.NoError(r.t, err)
	for _, obj := range objects {
		if namespaced, err := box.Client.IsObjectNamespaced(obj); namespaced && err == nil {
			obj.SetNamespace(r.id)
		}
		require.NoError(r.t, unstructured.SetNestedField(obj.Object, r.id, "metadata", "labels", runLabel))
		require.NoError(r.t, box.Client.Apply(r.ctx(), client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner("user"),
			client.ForceOwnership))
		if before, _ := r.refresh(obj); before == nil && endings[obj.GetKind()] != nil {
			r.inFlight[r.keyOf(obj)] = "the user's creation of " + r.keyOf(obj)
		}
	}
}

// patch applies a merge patch, written as YAML. One that starts with the status goes to that subresource.
func (r *run) patch(key, format string, args ...any) {
	text := r.expand(fmt.Sprintf(format, args...))
	body, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(r.t, err, text)
	require.Contains(r.t, r.objects, key)
	obj, patch := r.objects[key].DeepCopy(), client.RawPatch(types.MergePatchType, body)
	if strings.HasPrefix(text, "status:") {
		err = box.Client.Status().Patch(r.ctx(), obj, patch)
	} else {
		err = box.Client.Patch(r.ctx(), obj, patch)
	}
	require.NoError(r.t, err, key)
	r.refresh(obj)
}

func (r *run) remove(key string) {
	require.NoError(r.t, box.Client.Delete(r.ctx(), r.objects[key]))
	r.refresh(r.objects[key])
}

// field returns a value as text, which is empty if the value or the object is missing.
func field(obj *unstructured.Unstructured, path ...string) string {
	if obj == nil {
		return ""
	}
	var value any = obj.Object
	for _, step := range path {
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		fields, _ := value.(map[string]any)
		if value = fields[step]; value == nil {
			return ""
		}
	}
	return fmt.Sprint(value)
}

// readiness returns the Ready condition, if it speaks of the present generation.
func readiness(obj *unstructured.Unstructured) (status, reason string) {
	if obj == nil {
		return "", ""
	}
	conditions, _, _ := unstructured.NestedSlice(obj.Object, "status", "conditions")
	for _, item := range conditions {
		c := &unstructured.Unstructured{Object: item.(map[string]any)}
		if field(c, "type") == "Ready" && field(c, "observedGeneration") == field(obj, "metadata", "generation") {
			return field(c, "status"), field(c, "reason")
		}
	}
	return "", ""
}

// withStatus returns an object. A Secret gets the status from its history, if that speaks of its present version.
func (r *run) withStatus(key string) *unstructured.Unstructured {
	obj := r.objects[key]
	if obj == nil || obj.GetKind() != "Secret" {
		return obj
	}
	var status map[string]any
	require.NoError(r.t, yaml.Unmarshal([]byte(field(r.objects["ConfigMap/quintet-history-"+string(obj.GetUID())], "data", "status.v1.json")), &status))
	if obj = obj.DeepCopy(); status["observedVersion"] == obj.GetResourceVersion() {
		obj.Object["status"] = status
	}
	return obj
}

func (r *run) ready(key string) bool {
	status, _ := readiness(r.withStatus(key))
	return status == string(metav1.ConditionTrue)
}

func (r *run) reports(key, reason string) bool {
	_, reported := readiness(r.withStatus(key))
	return reported == reason
}

func summary(obj *unstructured.Unstructured) string {
	if status, reason := readiness(obj); status != "" {
		return fmt.Sprintf(" (Ready=%s, %s)", status, reason)
	}
	return ""
}

// accidental matches versions, times, UIDs, random tokens, the names of copies, and digests of those or of the run's name.
var accidental = regexp.MustCompile(`"observedVersion": "\d+"|\bdb-[a-z0-9]{10}\b|` +
	`\d{4}-\d\d-\d\dT[\d:.]+Z|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(/\d+)?|\b[A-Z2-7]{26}\b|\b[0-9a-f]{8,}\b`)

func (r *run) mask(text string) string {
	return accidental.ReplaceAllString(strings.ReplaceAll(text, r.id, "$run"), "X")
}

// state returns all of the run's objects as text, without what may differ between two correct runs.
func (r *run) state() string {
	if r.rendered != "" {
		return r.rendered
	}
	var documents []string
	for _, obj := range r.objects {
		// A copy that is no longer listed goes after two minutes, which a run may or may not last.
		if obj.GetLabels()["quintet.dev/copy"] != "" && !strings.Contains(revisionsOf(r.objects["Namespace/$run"]), obj.GetName()+"=") {
			continue
		}
		plain := obj.DeepCopy().Object
		if obj.GetKind() == "Secret" {
			data, _ := plain["data"].(map[string]any)
			for key := range data {
				data[key] = secretValue(obj, key)
			}
		}
		text, err := yaml.Marshal(r.essence(plain))
		require.NoError(r.t, err)
		documents = append(documents, string(text))
	}
	slices.Sort(documents)
	r.rendered = strings.Join(documents, "---\n")
	return r.rendered
}

func (r *run) essence(value any) any {
	switch value := value.(type) {
	case string:
		return r.mask(value)
	case []any:
		for i := range value {
			value[i] = r.essence(value[i])
		}
	case map[string]any:
		// These count writes, and how many a run takes depends on what the operator happened to see together.
		for _, counter := range []string{"managedFields", "resourceVersion", "generation", "observedGeneration"} {
			delete(value, counter)
		}
		if conditions, ok := value["conditions"].([]any); ok {
			slices.SortFunc(conditions, func(a, b any) int {
				return strings.Compare(fmt.Sprint(a.(map[string]any)["type"]), fmt.Sprint(b.(map[string]any)["type"]))
			})
		}
		masked := make(map[string]any, len(value))
		for key := range value {
			masked[strings.ReplaceAll(key, r.id, "$run")] = r.essence(value[key])
		}
		return masked
	}
	return value
}

// base64Value matches a JSON object that a revision holds, compressed or not.
var base64Value = regexp.MustCompile(`:"(eyJ|KLUv/)[A-Za-z0-9+/=]+"`)

var unpacker, _ = zstd.NewReader(nil)

// secretValue returns a Secret's value in a form that can be compared.
func secretValue(secret *unstructured.Unstructured, key string) any {
	data, _ := base64.StdEncoding.DecodeString(field(secret, "data", key))
	var record map[string]any
	if plain, err := unpacker.DecodeAll(data, nil); err == nil && len(plain) > 0 && yaml.Unmarshal(plain, &record) == nil {
		return record
	}
	if key == "record.v2" {
		// The revisions' data has the run's name in it, which could not be masked as base64.
		return base64Value.ReplaceAllStringFunc(string(data), func(quoted string) string {
			plain, _ := base64.StdEncoding.DecodeString(strings.Trim(quoted, `:"`))
			if unpacked, err := unpacker.DecodeAll(plain, nil); err == nil {
				plain = unpacked
			}
			return ":" + string(plain)
		})
	}
	if key == "chunk" {
		// Staged charts are checked by downloading them.
		return "an archive"
	}
	return string(data)
}
