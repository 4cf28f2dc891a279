package controller

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

// The API is tested here to share this package's API server.
func TestCRDIsASupersetOfOrkestras(t *testing.T) {
	theirs := testenv.ReadCRDs(t, os.DirFS(testenv.Upstream(t, "appgroup", "crds")))
	testenv.RequireSuperset(t, testenv.ReadCRDs(t, v1alpha1.CRDs), theirs[0])
}

func TestOrkestrasExamplesRoundTripAndAreValid(t *testing.T) {
	for _, file := range []string{"simple-bookinfo.yaml", "custom-generic-bookinfo.yaml", "keptn-bookinfo.yaml"} {
		example := testenv.ReadObjects(t, testenv.Upstream(t, "appgroup", "examples", file))[0]
		env.RequireRoundTrip(t, example)
		text, err := example.MarshalJSON()
		require.NoError(t, err)
		var group v1alpha1.ApplicationGroup
		require.NoError(t, json.Unmarshal(text, &group))
		assert.Empty(t, plan.Validate(&group), file)
	}
	invalid := testenv.ReadObjects(t, testenv.Upstream(t, "appgroup", "examples", "simple-bookinfo-multi-executors.yaml"))[0]
	assert.ErrorContains(t, env.Client.Create(t.Context(), invalid, client.DryRunAll), "image")
}
