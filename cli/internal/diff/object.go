// Package diff compares rendered Kubernetes objects field by field, and prints the differences.
package diff

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// Object is one rendered object.
type Object struct {
	helmchart.Object
	// Namespace is empty for an object in the release's own namespace, or in none.
	Namespace string
	// Shown is what may be printed of Body: the same tree, with some values replaced and some keys left out.
	Shown map[string]any
}

// NewObject returns an object of which everything may be printed.
func NewObject(body map[string]any) Object {
	return Object{Object: helmchart.Object{Body: body}, Shown: body}
}

// ShownText returns the string at a path, or what stands for it.
func (o Object) ShownText(path ...string) string {
	if o.Text(path...) == "" {
		return ""
	}
	return cmp.Or(NewObject(o.Shown).Text(path...), Withheld)
}

// GroupKind leaves out the API version, as a new one is the same object.
func (o Object) GroupKind() schema.GroupKind {
	return schema.FromAPIVersionAndKind(o.Text("apiVersion"), o.Text("kind")).GroupKind()
}

// Key identifies the object within its release. Helm keeps hooks apart, so an object that becomes one is deleted.
func (o Object) Key() string {
	return fmt.Sprintf("%s/%s/%s %t", o.GroupKind(), o.Namespace, o.Text("metadata", "name"), o.IsHook())
}

// IsHook reports whether Helm runs the object on an event, and keeps it out of the release's manifest.
func (o Object) IsHook() bool { return o.HookEvents() != nil }

// IsSecret reports whether the object is a core Secret.
func (o Object) IsSecret() bool { return o.GroupKind() == schema.GroupKind{Kind: "Secret"} }

// ByKey indexes objects. Of several with one key, the last is kept.
func ByKey(objects []Object) map[string]Object {
	indexed := make(map[string]Object, len(objects))
	for _, o := range objects {
		indexed[o.Key()] = o
	}
	return indexed
}
