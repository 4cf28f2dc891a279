package preview

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

func TestCheck(t *testing.T) {
	for text, test := range map[string]struct {
		into client.Object
		want []string
	}{
		`{envName: A, type: int, value: "1"}`: {&v1alpha1.SystemEnv{}, nil},
		`{metadata: {annotations: {quintet.dev/max-in-flight: few}}, envName: A, type: int, value: secret}`: {
			&v1alpha1.SystemEnv{}, []string{"metadata.annotations.quintet.dev/max-in-flight", "value"}},
		`{metadata: {namespace: default}, envName: A}`:                      {&v1alpha1.UserEnv{}, []string{"metadata.namespace"}},
		`{envs: [{envName: a b, required: true, valueFrom: {envName: A}}]}`: {&v1alpha1.AppEnv{}, nil},
		`{metadata: {annotations: {quintet.dev/deliver-to: web}}, envs: [{envName: a b}, {envName: B, type: ip, value: secret}]}`: {
			&v1alpha1.AppEnv{}, []string{"metadata.annotations.quintet.dev/deliver-to", "envs[0]", "envs[1]"}},
	} {
		require.NoError(t, yaml.UnmarshalStrict([]byte(text), test.into))
		var paths []string
		for _, finding := range Check(test.into) {
			paths = append(paths, finding.Path)
			assert.NotContains(t, finding.Message, "secret")
		}
		assert.Equal(t, test.want, paths, text)
	}
}
