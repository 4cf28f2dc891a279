package preview_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/preview"
)

// paths marks a warning with a question mark.
func paths(findings []finding.Finding) (all []string) {
	for _, found := range findings {
		all = append(all, found.Path+map[bool]string{true: "?"}[found.Warning])
	}
	return all
}

func TestCheck(t *testing.T) {
	var fn v1alpha1.Function
	require.NoError(t, yaml.UnmarshalStrict([]byte(`{metadata: {name: fn}, spec: {package: pkg, module: run, sources: [{pulsar: {topic: in}}]}}`), &fn))
	assert.Empty(t, preview.CheckFunction(&fn, nil))

	var pkg v1alpha1.Package
	pkg.Annotations = map[string]string{rollout.MaxInFlightAnnotation: "0"}
	assert.Equal(t, []string{finding.Annotation(rollout.MaxInFlightAnnotation), "spec.functionType.cloud.image"},
		paths(preview.CheckPackage(&pkg)))

	fn.Labels = map[string]string{rollout.WaveLabel: "first"}
	fn.Spec.Patches = []v1alpha1.Patch{{Patch: "spec: {replica: 1}"}}
	assert.Equal(t, []string{finding.Label(rollout.WaveLabel), "spec.patches[0]", "spec.module?"}, paths(preview.CheckFunction(&fn, &pkg)))
}
