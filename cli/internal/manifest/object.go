package manifest

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/pkg/rollout"
	appenv "github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// Object is an object and its place in a file.
type Object struct {
	*unstructured.Unstructured
	Kind *kinds.Kind
	File string

	node        *yaml.Node
	linesBefore int
}

// Finding places a message at the line of a field, such as spec.items[0].name, or of its nearest parent that exists.
func (o Object) Finding(severity Severity, path, format string, args ...any) Finding {
	_, line := find(o.node, path)
	return Finding{o.File, o.linesBefore + line, severity, fmt.Sprintf(format, args...)}
}

// Spelling returns a scalar as the file has it, so 1.10 and not 1.1.
func (o Object) Spelling(path string) string {
	node, _ := find(o.node, path)
	return node.Value
}

// Title names the object for people.
func (o Object) Title() string { return o.Kind.Title(o.GetNamespace(), o.GetName()) }

// add files a value under Objects, Skipped or Findings. obj has its place and nothing else.
func (in *Input) add(obj Object, value any) {
	if value == nil {
		return
	}
	fail := func(path, format string, args ...any) {
		in.Findings = append(in.Findings, obj.Finding(Error, path, format, args...))
	}
	fields, isMap := value.(map[string]any)
	if !isMap {
		fail("", "this is not a Kubernetes object, which is a map with apiVersion and kind")
		return
	}
	obj.Unstructured = &unstructured.Unstructured{Object: fields}
	obj.Kind = kinds.Of(obj.GroupVersionKind())
	// What SOPS has encrypted is not the data that would be applied.
	for _, kind := range kinds.Data {
		if kind.GroupVersionKind == obj.GroupVersionKind() && fields["sops"] == nil {
			obj.Kind = kind
		}
	}
	if !in.checkRepeats(obj) {
		return
	}
	switch items, hasItems := fields["items"].([]any); {
	case obj.GetKind() == "":
		fail("kind", "the object has no kind")
	case hasItems && strings.HasSuffix(obj.GetKind(), "List"):
		in.addItems(obj, items)
	case obj.GetAPIVersion() == "":
		fail("apiVersion", "the object has no apiVersion")
	case obj.Kind != nil && obj.Kind.HoldsData() && !meantAsSource(obj):
		in.Unlabelled, in.Skipped = append(in.Unlabelled, obj), in.Skipped+1
	case obj.Kind != nil:
		in.Objects = append(in.Objects, obj)
	default:
		if path, meant := misspeltKind(obj); meant != "" {
			fail(path, "there is no %.60s in %.80s; did you mean %s?", obj.GetKind(), obj.GetAPIVersion(), meant)
		} else {
			in.Skipped, in.NewAPIs = in.Skipped+1, append(in.NewAPIs, helmchart.Object{Body: fields}.DefinedAPIs()...)
		}
	}
}

func hasSourceLabel(obj Object) bool {
	return obj.GetLabels()[rollout.StagedLabel]+obj.GetLabels()[appenv.SourceLabel] != ""
}

// meantAsSource finds a Secret or ConfigMap with the label of a source, or whose label is missing or misplaced.
func meantAsSource(obj Object) bool {
	annotations := obj.GetAnnotations()
	return hasSourceLabel(obj) || annotations[rollout.StagedLabel]+annotations[appenv.SourceLabel]+
		annotations[appenv.ShareWithAnnotation]+annotations[rollout.MaxInFlightAnnotation] != ""
}

// checkRepeats refuses what kubectl would settle silently for the last of two keys.
// In an unrelated object it looks only at the top, where a lost separator could hide one of ours.
func (in *Input) checkRepeats(obj Object) (clean bool) {
	before := len(in.Findings)
	eachRepeat(obj.node, obj.Kind != nil && (!obj.Kind.HoldsData() || hasSourceLabel(obj)), func(first, again *yaml.Node) {
		message := fmt.Sprintf("%.60q is already set on line %d", resolve(again).Value, obj.linesBefore+first.Line)
		if again.Value == "apiVersion" {
			message += "; is a --- missing between two objects?"
		}
		if len(in.Findings) == before {
			in.Findings = append(in.Findings, Finding{obj.File, obj.linesBefore + again.Line, Error, message})
		}
	})
	return len(in.Findings) == before
}

func (in *Input) addItems(list Object, items []any) {
	nodes, _ := find(list.node, "items")
	for i, item := range items {
		// The items of a typed list may leave their type out.
		if fields, ok := item.(map[string]any); ok && fields["kind"] == nil && fields["apiVersion"] == nil {
			fields["apiVersion"], fields["kind"] = list.GetAPIVersion(), strings.TrimSuffix(list.GetKind(), "List")
		}
		node, _ := find(nodes, fmt.Sprint(i))
		in.add(Object{File: list.File, node: node, linesBefore: list.linesBefore}, item)
	}
}

// misspeltKind tells a mistyped kind of ours from an unrelated one, as skipping it would hide the mistake.
func misspeltKind(obj Object) (path, meant string) {
	const edits = 2
	given, _ := schema.ParseGroupVersion(obj.GetAPIVersion()) // a malformed one has no group
	kind, candidates := obj.GetKind(), kinds.All()
	if meantAsSource(obj) && obj.Object["sops"] == nil {
		candidates = kinds.Reported()
	}
	var siblings []string
	for _, known := range candidates {
		if known.Kind == kind && (given.Group == "" || kinds.NearestWithin(edits, given.Group, []string{known.Group}) != "") {
			return "apiVersion", known.GroupVersion().String()
		}
		if known.Group == given.Group {
			siblings = append(siblings, known.Kind)
		}
	}
	return "kind", kinds.NearestWithin(edits, kind, siblings)
}
