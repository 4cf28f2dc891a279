package split

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// inferOrder reports what equal manifests do not settle: the order in which they arrive, and who owns them.
func inferOrder(parts []Part, rendered []rendering, namespace string) *Result {
	result := &Result{Parts: parts}
	warn := func(format string, args ...any) {
		result.Warnings = append(result.Warnings, fmt.Sprintf(format, args...))
	}
	last := len(parts) - 1
	ofParent := rendered[last].objects

	for i, part := range parts[:last] {
		parts[i].NeedsFromParent = needed(rendered[i].objects, ofParent, namespace)
		if reverse := needed(ofParent, rendered[i].objects, namespace); len(parts[i].NeedsFromParent) > 0 && len(reverse) > 0 {
			warn("subchart %s needs the parent's %s, and the parent needs its %s: whichever goes first waits in vain, "+
				"unless the release sets disableWait",
				part.Subchart, parts[i].NeedsFromParent[0], reverse[0])
		}
	}
	for _, o := range ofParent {
		for _, event := range o.HookEvents() {
			if last > 0 && (event == "pre-install" || event == "pre-upgrade") {
				warn("the parent's %s hook %s runs after the subcharts, except those that depend on the parent", event, title(o))
				break
			}
		}
	}

	owners := map[reference]string{}
	for i, part := range parts {
		for _, o := range rendered[i].objects {
			// Helm gives hooks and the contents of crds/ no owner.
			if len(o.HookEvents()) > 0 || !strings.Contains(o.File, "/templates/") {
				continue
			}
			id := referenceTo(o, namespace)
			if owner, taken := owners[id]; taken && owner != part.Subchart {
				warn("%s is rendered by both %s and %s, but only one release can own it", title(o), partName(owner), partName(part.Subchart))
			}
			owners[id] = part.Subchart
			parts[i].Objects = append(parts[i].Objects, id.kind+" "+path.Join(id.namespace, id.name))
		}
	}
	result.Warnings = slices.Compact(result.Warnings)
	return result
}

// reference names an object, or with kind "API" a group and kind that a CRD defines.
type reference struct{ kind, namespace, name string }

// needed lists the providers without which some consumer cannot be created or start.
func needed(consumers, providers []helmchart.Object, namespace string) []string {
	wanted := map[reference]bool{}
	for _, o := range consumers {
		if slices.Contains(o.HookEvents(), "test") {
			continue
		}
		group, _, _ := strings.Cut(o.Text("apiVersion"), "/")
		own := referenceTo(o, namespace).namespace
		wanted[reference{kind: "API", name: group + "/" + o.Text("kind")}] = true
		wanted[reference{kind: "Namespace", name: o.Text("metadata", "namespace")}] = own != namespace
		podReferences(o.Body, false, func(kind, name string) { wanted[newReference(kind, own, name)] = true })
	}
	found := map[string]bool{}
	for _, o := range providers {
		id := referenceTo(o, namespace)
		if id.kind == "CustomResourceDefinition" {
			id = reference{kind: "API", name: o.Text("spec", "group") + "/" + o.Text("spec", "names", "kind")}
		}
		if wanted[id] {
			found[title(o)] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// podFields maps a field of a pod spec to the kind that it refers to.
var podFields = map[string]string{
	"secret": "Secret", "secretRef": "Secret", "secretKeyRef": "Secret", "imagePullSecrets": "Secret",
	"configMap": "ConfigMap", "configMapRef": "ConfigMap", "configMapKeyRef": "ConfigMap",
	"persistentVolumeClaim": "PersistentVolumeClaim",
	"serviceAccountName":    "ServiceAccount",
	"priorityClassName":     "PriorityClass",
}

// podReferences finds pod specs at any depth, so it needs no list of workload kinds.
func podReferences(value any, inPod bool, found func(kind, name string)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			podReferences(item, inPod, found)
		}
	case map[string]any:
		inPod = inPod || value["containers"] != nil
		for field, item := range value {
			if kind, ok := podFields[field]; ok && inPod {
				referredNames(item, func(name string) { found(kind, name) })
			}
			podReferences(item, inPod, found)
		}
	}
}

func referredNames(value any, found func(name string)) {
	switch value := value.(type) {
	case string:
		found(value)
	case []any:
		for _, item := range value {
			referredNames(item, found)
		}
	case map[string]any:
		if optional, _ := value["optional"].(bool); !optional {
			referredNames([]any{value["name"], value["secretName"], value["claimName"]}, found)
		}
	}
}

func newReference(kind, namespace, name string) reference {
	if kind == "Namespace" || kind == "PriorityClass" {
		namespace = ""
	}
	return reference{kind, namespace, name}
}

func referenceTo(o helmchart.Object, defaultNamespace string) reference {
	return newReference(o.Text("kind"), cmp.Or(o.Text("metadata", "namespace"), defaultNamespace), o.Text("metadata", "name"))
}
