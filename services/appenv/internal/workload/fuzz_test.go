package workload

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Targets are stored as a list of their names, so each must read back as itself.
func FuzzParseTargets(f *testing.F) {
	for _, annotation := range []string{"Deployment/web, statefulset/db,", "HelmRelease/a/b", "/", ""} {
		f.Add(annotation)
	}
	f.Fuzz(func(t *testing.T, annotation string) {
		refs, err := ParseTargets(annotation)
		if err != nil {
			require.Less(t, len(err.Error()), 1024, "the message has to fit an Event")
			return
		}
		var names []string
		for _, ref := range refs {
			require.Contains(t, Kinds, ref.Kind)
			names = append(names, ref.String())
		}
		again, err := ParseTargets(strings.Join(names, ","))
		require.NoError(t, err)
		require.Equal(t, refs, again)
	})
}
