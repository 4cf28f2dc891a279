package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// templateAnnotation carries an object's template through kustomize.
const templateAnnotation = "quintet.dev/template"

// postRender does what Flux does to Helm's output: the release's post-renderers, its common metadata, and the labels
// that name the HelmRelease. It drops the test hooks of a release that runs no tests.
func postRender(objects []helmchart.Object, release *helmv2.HelmRelease) (_ []helmchart.Object, err error) {
	var untouched []helmchart.Object
	objects = slices.DeleteFunc(objects, func(o helmchart.Object) bool {
		unused := slices.Equal(o.HookEvents(), []string{"test"}) && !release.GetTest().Enable
		skipped := o.HookEvents() != nil && release.GetPostRenderStrategy() == helmv2.PostRenderStrategyNoHooks
		if skipped && !unused {
			untouched = append(untouched, o)
		}
		return unused || skipped
	})
	seen := map[string]bool{}
	for _, o := range objects {
		identity := path.Join(o.API(), o.Text("metadata", "namespace"), o.Text("metadata", "name"))
		if seen[identity] && o.HookEvents() == nil {
			return nil, fmt.Errorf("%s %s is rendered twice, which Flux refuses", o.Text("kind"), o.Text("metadata", "name"))
		}
		seen[identity] = true
	}
	for _, renderer := range release.Spec.PostRenderers {
		if renderer.Kustomize == nil || len(objects) == 0 {
			continue
		}
		if objects, err = kustomize(objects, renderer.Kustomize); err != nil {
			return nil, fmt.Errorf("a post-renderer fails: %w", err)
		}
	}
	origin := map[string]string{
		helmv2.GroupVersion.Group + "/name": release.Name, helmv2.GroupVersion.Group + "/namespace": release.Namespace,
	}
	for _, o := range objects {
		// Helm's trip through a post-renderer drops annotations that are empty.
		metadata, _ := o.Body["metadata"].(map[string]any)
		if annotations, _ := metadata["annotations"].(map[string]any); len(annotations) == 0 {
			delete(metadata, "annotations")
		}
		if common := release.Spec.CommonMetadata; common != nil {
			addMetadata(o.Body, "labels", common.Labels)
			addMetadata(o.Body, "annotations", common.Annotations)
		}
		addMetadata(o.Body, "labels", origin)
	}
	return append(objects, untouched...), nil
}

func addMetadata(body map[string]any, field string, entries map[string]string) {
	metadata, found := body["metadata"].(map[string]any)
	if !found || len(entries) == 0 {
		return
	}
	merged := map[string]any{}
	existing, _ := metadata[field].(map[string]any)
	maps.Copy(merged, existing)
	for key, value := range entries {
		merged[key] = value
	}
	metadata[field] = merged
}

func kustomize(objects []helmchart.Object, changes *helmv2.Kustomize) ([]helmchart.Object, error) {
	var documents [][]byte
	for _, o := range objects {
		addMetadata(o.Body, "annotations", map[string]string{templateAnnotation: o.File})
		text, err := yaml.Marshal(o.Body)
		if err != nil {
			return nil, err
		}
		documents = append(documents, text)
	}
	// Flux's patches and images have the field names of kustomize's own.
	config, err := json.Marshal(map[string]any{
		"resources": []string{"helm.yaml"}, "patches": changes.Patches, "images": changes.Images,
	})
	files := filesys.MakeFsInMemory()
	err = errors.Join(err,
		files.WriteFile("kustomization.yaml", config), files.WriteFile("helm.yaml", bytes.Join(documents, []byte("---\n"))))
	if err != nil {
		return nil, err
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
	if err != nil {
		return nil, err
	}
	var patched []helmchart.Object
	for _, resource := range built.Resources() {
		text, err := resource.MarshalJSON()
		var body map[string]any
		if err := errors.Join(err, utiljson.Unmarshal(text, &body)); err != nil {
			return nil, err
		}
		patched = append(patched, helmchart.Object{File: resource.GetAnnotations()[templateAnnotation], Body: body})
		unstructured.RemoveNestedField(body, "metadata", "annotations", templateAnnotation)
	}
	return patched, nil
}
