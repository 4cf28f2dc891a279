package preview

import (
	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// CheckFunction returns what can be said of a Function without a cluster. With its Package, which may be nil,
// it also checks the module and its config.
func CheckFunction(fn *v1alpha1.Function, pkg *v1alpha1.Package) []finding.Finding {
	in := withStandIns(plan.Input{Function: fn, Package: pkg})
	found := finding.In(rollout.NewTarget(fn.Name, fn).Err)
	if problem := plan.CheckAlone(in); problem != nil {
		found = append(found, finding.At(problem.Path, "%s", problem.Message))
	}
	for _, warning := range plan.Warnings(in) {
		found = append(found, finding.Finding{Path: warning.Path, Message: warning.Message, Warning: true})
	}
	return found
}

// CheckPackage returns what can be said of a Package without a cluster.
func CheckPackage(pkg *v1alpha1.Package) []finding.Finding {
	found := finding.In(rollout.PolicyOf(pkg).Err)
	if problem := plan.CheckImage(pkg); problem != nil {
		found = append(found, finding.At("spec.functionType.cloud.image", "%s", problem.Message))
	}
	return found
}
