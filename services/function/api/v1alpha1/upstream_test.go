package v1alpha1_test

import (
	"os"
	"testing"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

func TestCRDsAreSupersetsOfBothUpstreamShapes(t *testing.T) {
	ours := testenv.ReadCRDs(t, v1alpha1.CRDs)
	for _, theirs := range testenv.ReadCRDs(t, os.DirFS(testenv.Upstream(t, "function", "crds"))) {
		testenv.RequireSuperset(t, ours, theirs)
	}
}
