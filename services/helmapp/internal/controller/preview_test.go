package controller

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/charttest"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
	"github.com/quintet-dev/quintet/services/helmapp/preview"
)

func TestPreviewsAgreeWithWhatThenHappens(t *testing.T) {
	w := newWorld(t)
	app := w.app("web")
	versions := []*plan.Version{
		w.release(w.version("web", "1.0.0")),
		w.version("web", "1.0.0", withName("twice")),
		w.version("web", "2.0.0", withData(charttest.Chart("db", "2.0.0"))),
		w.release(w.version("web", "0.9.0", func(v *plan.Version) { v.Spec.ChartMetadata = v1alpha1.ChartMetadata{} })),
	}
	var expected []preview.Version
	for _, v := range versions {
		result, err := preview.ForVersion(t.Context(), env.Client, v)
		require.NoError(t, err)
		expected = append(expected, result)
	}
	w.start()
	for i, reason := range []string{"Served", "VersionTaken", "MetadataMismatch", "Served"} {
		w.waitReason(versions[i], reason)
	}
	listed, err := preview.List(t.Context(), env.Client)
	require.NoError(t, err)
	require.ElementsMatch(t, expected, listed)
	assert.Equal(t, []string{"2.0.0", "0.9.0"}, []string{listed[0].Version, listed[3].Version})

	app.Annotations = map[string]string{v1alpha1.CleanupAnnotation: v1alpha1.CleanupOngoing}
	result, err := preview.ForApp(t.Context(), env.Client, app)
	require.NoError(t, err)
	assert.Equal(t, []any{false, []string{"twice", "web-2.0.0"}}, []any{result.Deleted, result.DeletedVersions})
	w.removeWorkspace(app)
	env.WaitGone(t, versions[1])
	env.WaitGone(t, versions[2])
	w.waitApp("web", result.State, result.LatestVersion)
}
