package preview

import (
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// Report is what can be said of an object without a cluster.
type Report struct {
	// Errors stall the object, or hold its rollout.
	Errors []Finding `json:"errors,omitempty"`
	// Warnings stop nothing.
	Warnings []Finding `json:"warnings,omitempty"`
}

// LintFunction checks a Function. With its Package, which may be nil, it also checks the module and its config.
func LintFunction(fn *v1alpha1.Function, pkg *v1alpha1.Package) Report {
	in := withStandIns(plan.Input{Function: fn, Package: pkg})
	report := Report{Warnings: findings(plan.Warnings(in))}
	if problem := plan.CheckAlone(in); problem != nil {
		report.Errors = append(report.Errors, Finding{problem.Reason, problem.Message})
	}
	if err := rollout.NewTarget(fn.Name, fn).Err; err != nil {
		report.Errors = append(report.Errors, Finding{rollout.ReasonInvalid, err.Error()})
	}
	return report
}

// LintPackage checks a Package.
func LintPackage(pkg *v1alpha1.Package) Report {
	var report Report
	if problem := plan.CheckImage(pkg); problem != nil {
		report.Errors = append(report.Errors, Finding{problem.Reason, problem.Message})
	}
	if err := rollout.PolicyOf(pkg).Err; err != nil {
		report.Errors = append(report.Errors, Finding{rollout.ReasonInvalid, err.Error()})
	}
	return report
}
