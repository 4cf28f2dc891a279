package observe

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

func TestCompleteWaitsOnlyForASourceThatExists(t *testing.T) {
	for name, tc := range map[string]struct {
		cached, live []string
		reads        int
		waits        bool
	}{
		"the cache has every name": {cached: []string{"HOST", "PORT"}, live: []string{"HOST", "PORT"}},
		"a name has no source":     {cached: []string{"HOST"}, live: []string{"HOST"}, reads: 1},
		"the cache is behind":      {cached: []string{"HOST"}, live: []string{"HOST", "PORT"}, reads: 1, waits: true},
	} {
		holding := func(names []string, reads *int) Lookup {
			return func(_ context.Context, _ string, wanted []string) (sources []plan.Source, _ error) {
				*reads++
				for _, name := range names {
					if slices.Contains(wanted, name) {
						sources = append(sources, plan.Source{Variable: &v1alpha1.Variable{EnvName: name}})
					}
				}
				return sources, nil
			}
		}
		var reads int
		sources, err := Complete(holding(tc.cached, new(int)), holding(tc.live, &reads))(t.Context(), "", []string{"HOST", "PORT"})
		assert.Equal(t, tc.reads, reads, name)
		if tc.waits {
			assert.True(t, apierrors.IsConflict(err), name)
		} else {
			assert.NoError(t, err, name)
			assert.Len(t, sources, len(tc.cached), name)
		}
	}
}
