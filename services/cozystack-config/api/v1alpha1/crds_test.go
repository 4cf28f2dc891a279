package v1alpha1_test

import (
	"os"
	"testing"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

func TestCRDsAreSupersetsOfUpstreams(t *testing.T) {
	ours := testenv.ReadCRDs(t, v1alpha1.CRDs)
	for _, version := range []string{"v0.41.11", "refactor-engine", "v1.0.0", "v1.6.2", "main"} {
		t.Run(version, func(t *testing.T) {
			theirs := testenv.ReadCRDs(t, os.DirFS(testenv.Upstream(t, "cozystack-config", "crds", version)))
			testenv.RequireSuperset(t, ours, theirs[0])
		})
	}
}
