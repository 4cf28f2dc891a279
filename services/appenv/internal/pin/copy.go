package pin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

const (
	// CopyLabel is "v1" on a copy.
	CopyLabel = "quintet.dev/copy"
	// copyOfAnnotation is the name of a copy's source.
	copyOfAnnotation = "quintet.dev/copy-of"

	// BinaryKeys, in a revision of a ConfigMap, lists the keys that are in binaryData, which no variable can read.
	// No ConfigMap can have a key that starts with two dots. It is a stored format.
	BinaryKeys = "..binary"

	// TokenLength is that of each half of a copy's suffix. All copies of one [Entry] share the first half.
	TokenLength = 5
)

// Content returns what pods can read of a Secret or ConfigMap. It shares memory with the object.
func Content(obj client.Object) history.Data {
	data := history.Data{}
	switch obj := obj.(type) {
	case *corev1.Secret:
		maps.Copy(data, obj.Data)
	case *corev1.ConfigMap:
		for key, text := range obj.Data {
			data[key] = []byte(text)
		}
		maps.Copy(data, obj.BinaryData)
		if len(obj.BinaryData) > 0 {
			data[BinaryKeys] = []byte(strings.Join(slices.Sorted(maps.Keys(obj.BinaryData)), ","))
		}
	}
	return data
}

// Values returns a revision without [BinaryKeys].
func Values(revision history.Data) history.Data {
	if revision[BinaryKeys] != nil {
		revision = maps.Clone(revision)
		delete(revision, BinaryKeys)
	}
	return revision
}

// Labelled reports whether a Secret or ConfigMap is staged for the workloads that read it.
func Labelled(obj client.Object) bool { return obj.GetLabels()[rollout.StagedLabel] == "true" }

// ReasonRefused is that of a source with a [Refusal].
const ReasonRefused = "CannotStage"

// Refusal says why a labelled object cannot be staged, or is empty.
func Refusal(source client.Object) string {
	if secret, ok := source.(*corev1.Secret); ok && Labelled(secret) && secret.Type == corev1.SecretTypeServiceAccountToken {
		return "A ServiceAccount's token cannot be copied, since Kubernetes fills each such Secret itself: remove the label " + rollout.StagedLabel
	}
	return ""
}

// NewCopy returns the copy of one of a source's revisions. It has no owner, since a container cannot restart without it.
func NewCopy(source client.Object, name string, revision history.Data) client.Object {
	meta := metav1.ObjectMeta{
		Namespace: source.GetNamespace(), Name: name,
		Labels: map[string]string{CopyLabel: Version}, Annotations: map[string]string{copyOfAnnotation: source.GetName()},
	}
	if secret, ok := source.(*corev1.Secret); ok {
		return &corev1.Secret{ObjectMeta: meta, Immutable: new(true), Type: secret.Type, Data: maps.Clone(revision)}
	}
	copied := &corev1.ConfigMap{ObjectMeta: meta, Immutable: new(true), Data: map[string]string{}, BinaryData: map[string][]byte{}}
	binary := strings.Split(string(revision[BinaryKeys]), ",")
	for key, value := range Values(revision) {
		if slices.Contains(binary, key) {
			copied.BinaryData[key] = value
		} else {
			copied.Data[key] = string(value)
		}
	}
	return copied
}

// IsCopy is false for what a user has made out of a copy under another name, which is theirs to keep.
func IsCopy(obj client.Object) bool {
	suffix, named := strings.CutPrefix(obj.GetName(), prefix(obj.GetAnnotations()[copyOfAnnotation]))
	return named && len(suffix) == 2*TokenLength && obj.GetLabels()[CopyLabel] == Version
}

func prefix(source string) string {
	const longest = validation.DNS1123SubdomainMaxLength - 1 - 2*TokenLength
	return strings.TrimRight(fmt.Sprintf("%.*s", longest, source), ".") + "-"
}

// Copies are those of one namespace that exist.
type Copies map[Ref]client.Object

// Holds reports whether the source has a copy of that name, with that content.
func (c Copies) Holds(source Ref, name string, revision history.Data) bool {
	copied := c[source.Sibling(name)]
	return copied != nil && revision != nil && Content(copied).Equal(revision)
}
