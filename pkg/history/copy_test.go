package history

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestAStoredCopyWithAStatusOpens(t *testing.T) {
	text, err := os.ReadFile("testdata/copy-with-status.v1.yaml")
	require.NoError(t, err)
	var stored corev1.ConfigMap
	require.NoError(t, yaml.UnmarshalStrict(text, &stored))
	history, ok := parseCopy(&stored)
	require.True(t, ok)
	assert.Equal(t, stored.Name, Store{}.CopyKey(history.Source).Name)
	assert.Equal(t, Good, history.Latest().Outcome)
	assert.Equal(t, "41", history.Status.ObservedVersion)
	assert.Equal(t, "RolloutComplete", history.Status.Conditions[0].Reason)
	assert.Equal(t, Counts{Total: 2, Moved: 2, Healthy: 2}, history.Status.Rollout)

	stored.Data[statusKey] = "damaged"
	history, ok = parseCopy(&stored)
	assert.True(t, ok, "the revisions are still there")
	assert.Nil(t, history.Status)
}
