package preview_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/preview"
)

func reasons(findings []preview.Finding) (all []string) {
	for _, finding := range findings {
		all = append(all, finding.Reason)
	}
	return all
}

func TestLint(t *testing.T) {
	var fn v1alpha1.Function
	require.NoError(t, yaml.UnmarshalStrict([]byte(`{metadata: {name: fn}, spec: {package: pkg, module: run, sources: [{pulsar: {topic: in}}]}}`), &fn))
	assert.Equal(t, preview.Report{}, preview.LintFunction(&fn, nil))

	var pkg v1alpha1.Package
	pkg.Annotations = map[string]string{rollout.MaxInFlightAnnotation: "0"}
	assert.Equal(t, []string{v1alpha1.ReasonImageMissing, rollout.ReasonInvalid}, reasons(preview.LintPackage(&pkg).Errors))

	fn.Labels = map[string]string{rollout.WaveLabel: "first"}
	fn.Spec.Patches = []v1alpha1.Patch{{Patch: "spec: {replica: 1}"}}
	report := preview.LintFunction(&fn, &pkg)
	assert.Equal(t, []string{v1alpha1.ReasonInvalidPatch, rollout.ReasonInvalid}, reasons(report.Errors))
	assert.Equal(t, []string{v1alpha1.ReasonUndeclaredModule}, reasons(report.Warnings))
}
