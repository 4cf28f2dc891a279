package plan

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

const maxListedUsers = 50

// Obstacle is why a Function does not take its Package's image when it may.
type Obstacle int

const (
	// NoObstacle means that it does.
	NoObstacle Obstacle = iota
	// Stuck is a problem of the Function's own, which a rollout passes by.
	Stuck
	// ImageRefused means that the API server objects to the image itself. The
	// Function keeps its slot, since the next one would fare no better.
	ImageRefused
)

// ObstacleOf classifies what blocks a Function. A fault of the Package is no
// obstacle: when it is mended, the first Function to notice must not jump the queue.
func ObstacleOf(blocked status.Outcome) Obstacle {
	if blocked.Reason == v1alpha1.ReasonPackageNotFound || blocked.Reason == v1alpha1.ReasonImageMissing {
		return NoObstacle
	}
	return Stuck
}

// ObstacleAfterRefusal blames the image for a refused write if nothing else was to change.
func ObstacleAfterRefusal(in Input) Obstacle {
	held := HeldImage(in.Function, in.Deployment)
	if held == "" {
		return Stuck
	}
	in.Package = in.Package.DeepCopy()
	in.Package.Spec.FunctionType.Cloud.Image = held
	if steps := Function(in); steps.Patch != nil || steps.Secret != nil {
		return Stuck
	}
	return ImageRefused
}

// User is a Function that uses a Package.
type User struct {
	Function *v1alpha1.Function
	// Deployment is whatever has the generated name, or nil.
	Deployment *appsv1.Deployment
	Obstacle   Obstacle
}

// Name identifies the user in a rollout, and in the Package's status.
func (u User) Name() string {
	return u.Function.Namespace + "/" + u.Function.Name
}

func (u User) suspended() bool {
	return suspend.Requested(u.Function) || (owned(u.Function, u.Deployment) != nil && suspend.Requested(u.Deployment))
}

// Uses reports whether the Function counts as a user of the Package that it names.
func (s Settings) Uses(fn *v1alpha1.Function) bool {
	return fn.DeletionTimestamp == nil && s.MayUsePackage(fn)
}

// Source identifies the Package's image as the change to roll out.
func Source(pkg *v1alpha1.Package) rollout.Source {
	return rollout.Source{Kind: "Package", Namespace: pkg.Namespace, Name: pkg.Name, Revision: pkg.Image()}
}

// Targets describes each user to the rollout. The wave is on the Function. The
// mark is on the Deployment, so that it is written together with the image.
func Targets(pkg *v1alpha1.Package, users []User) []rollout.Target {
	targets := make([]rollout.Target, len(users))
	for i, user := range users {
		target := rollout.NewTarget(user.Name(), user.Function)
		held := HeldImage(user.Function, user.Deployment)
		target.New = held == ""
		target.Current = !target.New && held == pkg.Image()
		target.Suspended = user.suspended() || (!target.Current && (user.Obstacle == Stuck || pkg.Image() == ""))
		target.Mark = rollout.Mark{}
		if !target.New {
			target.Mark = rollout.MarkOf(user.Deployment)
			target.Health = rollout.DeploymentHealth(user.Deployment)
		}
		targets[i] = target
	}
	return targets
}

// PackageOutcome is the rollout's outcome, unless the Package has a problem of its own.
func PackageOutcome(pkg *v1alpha1.Package, users []User, decision rollout.Decision) status.Outcome {
	if pkg.DeletionTimestamp != nil && len(users) > 0 {
		return status.Stalled(v1alpha1.ReasonInUse, "The Package is deleted once no Function uses it: delete or change %s",
			rollout.Names(names(users, func(User) bool { return true })))
	}
	if problem := CheckImage(pkg); problem != nil {
		return *problem
	}
	behind := func(u User) bool { return HeldImage(u.Function, u.Deployment) != pkg.Image() }
	refused := names(users, func(u User) bool { return u.Obstacle == ImageRefused && behind(u) })
	if len(refused) > 0 && decision.Phase == rollout.Rolling {
		return status.Stalled(rollout.ReasonHalted, "Rollout halted: the API server refuses the image for %s, whose conditions give the cause",
			rollout.Names(refused))
	}
	decision.Skipped = names(users, func(u User) bool { return u.suspended() && behind(u) })
	outcome := decision.Outcome()
	if stuck := names(users, func(u User) bool { return u.Obstacle == Stuck && !u.suspended() && behind(u) }); len(stuck) > 0 {
		outcome.Message += "; stalled and skipped: " + rollout.Names(stuck)
	}
	return outcome
}

// PackageStatus returns the status to publish.
func PackageStatus(pkg *v1alpha1.Package, users []User, decision rollout.Decision) v1alpha1.PackageStatus {
	all := names(users, func(User) bool { return true })
	next := v1alpha1.PackageStatus{
		ObservedGeneration: pkg.Generation,
		Conditions:         slices.Clone(pkg.Status.Conditions),
		Users:              all[:min(len(all), maxListedUsers)],
		Rollout:            new(v1alpha1.RolloutStatus(decision.Counts)),
	}
	PackageOutcome(pkg, users, decision).Apply(&next.Conditions, pkg.Generation)
	return next
}

func names(users []User, keep func(User) bool) []string {
	var kept []string
	for _, user := range users {
		if keep(user) {
			kept = append(kept, user.Name())
		}
	}
	slices.Sort(kept)
	return kept
}
