package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

const maxListedUsers = 50

// OwnFault reports whether the reason that blocks a Function is a problem of its own, so that a rollout should pass it by.
// A fault of the Package is not: when that is mended, the first Function to notice must not jump the queue.
// The rollout sees a suspension for itself.
func OwnFault(reason string) bool {
	return !slices.Contains([]string{v1alpha1.ReasonPackageNotFound, v1alpha1.ReasonImageMissing, v1alpha1.ReasonSuspended}, reason)
}

// RevisionRefused reports whether a refused write is the revision's fault, which it is if nothing else was to change.
func RevisionRefused(in Input) bool {
	in.Hold = true
	steps := Function(in)
	return steps.Create == nil && steps.Patch == nil && steps.Secret == nil
}

// NameOf identifies a Function in a rollout, and in its Package's status.
func NameOf(fn *v1alpha1.Function) string { return fn.Namespace + "/" + fn.Name }

// Uses reports whether the Function counts as a user of the Package that it names.
func (s Settings) Uses(fn *v1alpha1.Function) bool {
	return fn.DeletionTimestamp == nil && s.MayUsePackage(fn)
}

// Target describes a Function to its Package's rollout. The wave is on the Function. The mark is on the
// Deployment, so that it is written together with the restart.
func Target(in Input) rollout.Target {
	target := rollout.NewTarget(NameOf(in.Function), in.Function)
	target.New = HeldImage(in.Function, in.Deployment) == ""
	target.Current = !target.New && !Behind(in)
	target.Suspended = target.Suspended || (owned(in.Function, in.Deployment) != nil && suspend.Requested(in.Deployment))
	target.Mark = rollout.Mark{}
	if !target.New {
		target.Mark, target.Health = rollout.MarkOf(in.Deployment), health.Of(in.Deployment)
	}
	if d := in.Deployment; !target.New && health.MayHavePods(d) {
		target.Workloads = []health.Ref{{Kind: "Deployment", Namespace: d.Namespace, Name: d.Name}}
	}
	return target
}

// SharedWith selects the other namespaces whose Functions can halt the Package's rollout. Anyone may be able to make a
// Function that fails, so an empty or malformed annotation selects none.
func SharedWith(pkg *v1alpha1.Package) labels.Selector {
	selector, err := labels.Parse(pkg.Annotations[v1alpha1.ShareWithAnnotation])
	if err != nil || selector.Empty() {
		return labels.Nothing()
	}
	return selector
}

// StrangerWarnings tells a Package's owner of the namespaces whose failures do not count.
func StrangerWarnings(namespaces []string) []finding.Finding {
	if len(namespaces) == 0 {
		return nil
	}
	warning := finding.At(finding.Annotation(v1alpha1.ShareWithAnnotation),
		"a failing Function in %s does not halt the rollout until the annotation %s is a selector that matches its namespace",
		rollout.Names(slices.Compact(slices.Sorted(slices.Values(namespaces)))), v1alpha1.ShareWithAnnotation)
	warning.Warning = true
	return []finding.Finding{warning}
}

// PackageStatus returns the status to publish, with the rollout's outcome unless the Package has a problem of its own.
func PackageStatus(pkg *v1alpha1.Package, users []string, counts rollout.Counts, outcome status.Outcome) v1alpha1.PackageStatus {
	users = slices.Sorted(slices.Values(users))
	if problem := CheckImage(pkg); problem != nil {
		outcome, counts = *problem, rollout.Counts{Total: int32(len(users)), Skipped: int32(len(users))}
	}
	if pkg.DeletionTimestamp != nil && len(users) > 0 {
		outcome = status.Stalled(v1alpha1.ReasonInUse, "The Package is deleted once no Function uses it: delete or change %s",
			rollout.Names(users))
	}
	next := v1alpha1.PackageStatus{
		ObservedGeneration: pkg.Generation,
		Conditions:         slices.Clone(pkg.Status.Conditions),
		Users:              users[:min(len(users), maxListedUsers)],
		Rollout:            new(v1alpha1.RolloutStatus(counts)),
	}
	outcome.Apply(&next.Conditions, pkg.Generation)
	return next
}
