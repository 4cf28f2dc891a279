package helmchart

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// TemplatePosition finds the file and line in an error of Render, for a message that must not quote the rest.
var TemplatePosition = regexp.MustCompile(`[\w./-]+/templates/[\w./-]+(:\d+)?`)

// Render returns a chart's manifests and hooks, in file order. functions replace Helm's own of the same names.
func Render(ctx context.Context, c *chart.Chart, scope common.Values, functions template.FuncMap) ([]Object, error) {
	// Sprig's own two return a map's contents in random order, so that two renderings could not be compared.
	all := template.FuncMap{"keys": sortedKeys, "values": sortedValues}
	maps.Copy(all, functions)
	files, err := engine.Engine{CustomTemplateFuncs: all}.RenderWithContext(ctx, c, scope)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	return parse(files)
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}

// CRDs returns the objects in the crds/ folders of a chart and its subcharts.
func CRDs(c *chart.Chart) ([]Object, error) {
	files := map[string]string{}
	for _, crd := range c.CRDObjects() {
		files[crd.Filename] = string(crd.File.Data)
	}
	return parse(files)
}

func parse(files map[string]string) (objects []Object, err error) {
	for _, file := range slices.Sorted(maps.Keys(files)) {
		documents := releaseutil.SplitManifests(files[file])
		for i := range len(documents) {
			var body map[string]any
			if err := yaml.Unmarshal([]byte(documents[fmt.Sprint("manifest-", i)]), &body); err != nil {
				return nil, fmt.Errorf("YAML parse error on %s: %w", file, err)
			}
			for _, item := range Flatten(body) {
				objects = append(objects, Object{file, item})
			}
		}
	}
	return objects, nil
}

// Flatten returns the items of a list, or else the object itself. Like Helm, it takes anything with items for a list.
func Flatten(body map[string]any) (objects []map[string]any) {
	items, isList := body["items"].([]any)
	if !isList && len(body) > 0 {
		return []map[string]any{body}
	}
	for _, item := range items {
		fields, _ := item.(map[string]any)
		objects = append(objects, Flatten(fields)...)
	}
	return objects
}

// Object is one rendered object.
type Object struct {
	// File starts with the chart's name.
	File string
	Body map[string]any
}

// Field returns the value at a path, or nil.
func (o Object) Field(path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(o.Body, path...)
	return value
}

// Text returns the string at a path, or "".
func (o Object) Text(path ...string) string {
	text, _ := o.Field(path...).(string)
	return text
}

// API returns the entry of a cluster's APIVersions that the object needs.
func (o Object) API() string { return path.Join(o.Text("apiVersion"), o.Text("kind")) }

// DefinedAPIs lists what the object, if it is a CRD, adds to a cluster's APIVersions.
func (o Object) DefinedAPIs() (apis []string) {
	versions, _ := o.Field("spec", "versions").([]any)
	for _, item := range versions {
		if version, _ := item.(map[string]any); version["served"] == true && o.Text("kind") == "CustomResourceDefinition" {
			groupVersion := path.Join(o.Text("spec", "group"), fmt.Sprint(version["name"]))
			apis = append(apis, groupVersion, path.Join(groupVersion, o.Text("spec", "names", "kind")))
		}
	}
	return apis
}

// HookEvents returns the events on which Helm runs the object, or nil if it is not a hook.
// Helm takes an object whose annotation is empty for a hook too, and never runs it.
func (o Object) HookEvents() []string {
	events, isHook := o.Field("metadata", "annotations", "helm.sh/hook").(string)
	if !isHook {
		return nil
	}
	return strings.Split(strings.NewReplacer(" ", "", "\n", "", "test-success", "test").Replace(strings.ToLower(events)), ",")
}
