package preview

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/charttest"
)

// The functions that read a cluster are compared with the running operator in the controller's tests.
func TestInspect(t *testing.T) {
	small := charttest.Chart("web", "1.10")
	pkg, err := Inspect(charttest.WithTail(small))
	require.NoError(t, err)
	assert.Equal(t, []any{"web", "1.10", small, false}, []any{pkg.Metadata.Name, pkg.Metadata.Version, pkg.Bytes, pkg.NeedsBucket})

	pkg, err = Inspect(charttest.Chart("web", "1.0.0", "noise", charttest.Noise(v1alpha1.MaxInlineBytes)))
	require.NoError(t, err)
	assert.True(t, pkg.NeedsBucket)

	_, err = Inspect([]byte("name: web"))
	assert.EqualError(t, err, "not a valid chart: it is not a gzip archive")
}
