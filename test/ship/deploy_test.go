package ship

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox"
)

func kustomize(t *testing.T, dir string) string {
	t.Helper()
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
	require.NoError(t, err)
	text, err := resources.AsYaml()
	require.NoError(t, err)
	return string(text)
}

func TestABaseIsItsChartWithoutHelmsLabels(t *testing.T) {
	eachChart(t, func(t *testing.T, c chart) {
		want := c.render(t).objects
		for _, obj := range want {
			for _, label := range []string{"app.kubernetes.io/instance", "app.kubernetes.io/managed-by"} {
				unstructured.RemoveNestedField(obj.Object, "metadata", "labels", label)
				unstructured.RemoveNestedField(obj.Object, "spec", "template", "metadata", "labels", label)
			}
		}
		// The file is compared, not the build: kustomize adds line breaks to folded text.
		assert.ElementsMatch(t, want, testenv.ReadObjects(t, testenv.Path(t, "deploy", c.Name(), "operator.yaml")))
		assert.Len(t, decode(t, kustomize(t, testenv.Path(t, "deploy", c.Name()))), len(want), "deleting the base must leave the CRDs")
		assert.Len(t, decode(t, kustomize(t, testenv.Path(t, "deploy", c.Name(), "crds"))), len(crdsOf(t, c.Name())))
	})
}

// applyManifests installs operators with no Helm release, and removes all but their CRDs when the test ends.
func applyManifests(t *testing.T, manifests string) {
	t.Helper()
	t.Cleanup(func() {
		for _, obj := range decode(t, manifests) {
			if obj.GetKind() != "CustomResourceDefinition" && obj.GetKind() != "Namespace" {
				assert.NoError(t, client.IgnoreNotFound(box.Client.Delete(context.Background(), obj)))
			}
		}
	})
	require.NoError(t, box.Apply(t.Context(), manifests))
}

func TestTheBasesInstallWorkingOperators(t *testing.T) {
	useSandbox(t)
	var bases []*unstructured.Unstructured
	for _, name := range sandbox.Operators {
		manifests := kustomize(t, testenv.Path(t, "deploy", name, "crds")) + "---\n" + kustomize(t, testenv.Path(t, "deploy", name))
		bases = append(bases, decode(t, manifests)...)
		if slices.Contains(operators, name) {
			applyManifests(t, manifests)
		}
	}
	all := decode(t, kustomize(t, testenv.Path(t, "deploy", "all"))+"---\n"+kustomize(t, testenv.Path(t, "deploy", "all", "crds")))
	require.Equal(t, "Namespace", all[0].GetKind())
	require.ElementsMatch(t, bases, all[1:])
	require.NoError(t, dryRun(t, all[0]))

	together(t, "each", func(t *testing.T, name string) {
		require.NoError(t, box.Operator(name).Start(t.Context()))
		defer box.Operator(name).Stop()
		reconciles(t, name)
		rolledOut(t, name, 1)
	})

	// This is the one time that all CRDs and admission policies are there, and no operator is at work.
	if len(operators) == len(sandbox.Operators) {
		t.Run("the examples in the docs and the NOTES are valid", checkExamples)
	}
}
