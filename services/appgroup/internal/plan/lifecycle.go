package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// Current returns the run that began last, or nil.
func (r *Record) Current() *Run {
	if r.Undo != nil {
		return r.Undo
	}
	return r.Forward
}

// Active reports whether the run exists and has not ended.
func (run *Run) Active() bool { return run != nil && run.Phase != Succeeded && run.Phase != Failed }

// Is reports whether the run exists and is of the given kind.
func (run *Run) Is(kind RunKind) bool { return run != nil && run.Kind == kind }

func (run *Run) count(phase Phase) (steps int) {
	for _, state := range run.Steps {
		if state.Phase == phase {
			steps++
		}
	}
	return steps
}

// Target returns the plan that a run converges to, which is nil for one that only removes.
func (r *Record) Target(run *Run) *Plan {
	switch {
	case run.Is(Forward):
		return r.Plan
	case run.Is(Rollback):
		return r.Good
	}
	return nil
}

func (r *Record) newRun(kind RunKind, phase Phase) *Run {
	return &Run{ID: r.newRunID(), Kind: kind, Phase: phase, Steps: map[string]*StepState{}}
}

func (r *Record) newRunID() string {
	r.Runs++
	return fmt.Sprintf("%s-%d-%d", hash(string(r.UID), 8), r.Generation, r.Runs)
}

// Begin starts to roll out the group's plan, in place of whatever was running. Entries of known that the inventory
// lacks are adopted.
func (r *Record) Begin(group *v1alpha1.ApplicationGroup, plan *Plan, known Inventory) {
	r.adopt(known)
	r.Format = Format
	r.Generation, r.Retry, r.Plan = group.Generation, group.Annotations[v1alpha1.RetryAnnotation], plan
	r.Forward, r.Undo = r.newRun(Forward, Applying), nil
	r.align(plan)
	for _, release := range plan.Releases {
		if entry := r.Inventory[release.Key()]; entry != nil {
			entry.Keep = release.Keep
		}
	}
	r.Protect(group)
}

func (r *Record) adopt(known Inventory) {
	for key, entry := range known {
		if r.Inventory[key] == nil {
			r.Inventory[key] = entry
		}
	}
}

// align gives the inventory all of a plan's edges at once. A mixture of two plans' edges could hold a cycle.
func (r *Record) align(plan *Plan) {
	for _, release := range plan.Releases {
		if entry := r.Inventory[release.Key()]; entry != nil {
			entry.App, entry.After = release.App, release.After
		}
	}
}

// Protect marks what the group now says to keep, even if its spec was refused or came with its deletion.
// Only a new rollout takes the mark away.
func (r *Record) Protect(group *v1alpha1.ApplicationGroup) {
	kept := keptApps(group)
	for _, release := range slices.Concat(r.Inventory.Releases(), r.Plan.All()) {
		release.Keep = release.Keep || kept[release.App]
	}
	for _, release := range r.Good.All() {
		if entry := r.Inventory[release.Key()]; entry != nil {
			release.Keep = entry.Keep
		}
	}
}

// HandleRetry starts a failed rollout or teardown again if the group asks with a fresh value. While the run has not
// failed the request stands, and a success answers it.
func (r *Record) HandleRetry(group *v1alpha1.ApplicationGroup) {
	switch {
	case !r.retried(group) || r.Generation != group.Generation:
	case r.Undo.Is(Teardown):
		r.TearDown(group, nil)
	case r.Forward == nil:
	case r.Forward.Phase == Failed || r.Forward.count(Failed) > 0:
		r.Begin(group, r.Plan, nil)
	case !r.Forward.Active():
		r.Retry = group.Annotations[v1alpha1.RetryAnnotation]
	}
}

func (r *Record) retried(group *v1alpha1.ApplicationGroup) bool {
	value := group.Annotations[v1alpha1.RetryAnnotation]
	return value != "" && value != r.Retry
}

// TearDown starts to remove everything. A teardown that has failed starts again on a retry, or on an edit, which
// may repair the workflow that failed.
func (r *Record) TearDown(group *v1alpha1.ApplicationGroup, known Inventory) {
	again := r.Undo.Is(Teardown)
	if again && (r.Undo.Phase != Failed || (r.Generation == group.Generation && !r.retried(group))) {
		return
	}
	if again && r.Generation != group.Generation && len(ValidateSpec(&group.Spec)) == 0 {
		for _, app := range group.Spec.Applications {
			for _, entry := range r.Inventory {
				if entry.App == app.Name {
					entry.Workflow = app.Spec.Workflow
				}
			}
		}
	}
	r.adopt(known)
	r.Generation, r.Retry = group.Generation, group.Annotations[v1alpha1.RetryAnnotation]
	r.Plan, r.Good, r.Forward = nil, nil, nil
	r.Undo = r.newRun(Teardown, Removing)
}

// Checked ends the first phase of a rollback with the plan to return to, or with the reason that it cannot be done.
func (r *Record) Checked(group *v1alpha1.ApplicationGroup, good *Plan, blocker error) {
	if blocker != nil {
		r.Undo.Phase, r.Undo.Failure = Failed, blocker.Error()
		return
	}
	r.Good, r.Undo.Phase = good, Applying
	if rollbackOrder(group) == v1alpha1.DependantsFirst {
		r.Undo.Phase = Reverting
	}
	r.align(good)
	r.Protect(group)
}

// Advance ends the current run's phase, once its steps are neither running nor able to start.
// remediate says whether a failed rollout is undone.
func (r *Record) Advance(group *v1alpha1.ApplicationGroup, steps *Steps, remediate bool) {
	run := r.Current()
	switch {
	case run.Phase == Reverting:
		// What failed may have needed its dependencies back. A new ID lets its Jobs and Helm actions run again.
		maps.DeleteFunc(run.Steps, func(_ string, state *StepState) bool { return state.Phase != Succeeded })
		run.ID, run.Phase = r.newRunID(), Applying
	case run.count(Failed) > 0 || !steps.Complete():
		rollout := run.Kind == Forward && run.Phase == Applying
		run.Phase, run.Failure = Failed, steps.failure()
		if rollout && remediate {
			r.Undo = r.remediation(group)
		}
	case run.Phase == Applying:
		run.Phase = Removing
		if run.Kind == Forward {
			r.Good = r.Plan
			for _, release := range r.Plan.Releases {
				if entry := r.Inventory[release.Key()]; entry != nil {
					entry.Fresh = false
				}
			}
		}
	default:
		run.Phase, run.Steps = Succeeded, map[string]*StepState{}
	}
}

func (r *Record) remediation(group *v1alpha1.ApplicationGroup) *Run {
	if last, err := OrkestraSuccess(group); r.Good != nil || last != nil || err != nil {
		return r.newRun(Rollback, Checking)
	}
	return r.newRun(Reversal, Removing)
}

// ToRemove returns the releases that a run removes.
func (r *Record) ToRemove(run *Run) []*Release {
	wanted := byKey(r.Target(run).All())
	return slices.DeleteFunc(r.Inventory.Releases(), func(release *Release) bool {
		undoing := run.Kind == Rollback || run.Kind == Reversal
		return wanted[release.Key()] != nil || release.Keep || (undoing && !r.Inventory[release.Key()].Fresh)
	})
}

// Reverted returns the releases of the last success whose chart has been replaced since.
func (r *Record) Reverted() []*Release {
	return slices.DeleteFunc(slices.Clone(r.Good.All()), func(release *Release) bool {
		entry := r.Inventory[release.Key()]
		return !release.Deploys() || (entry != nil && entry.Chart == release.Chart)
	})
}

// Replaced returns the releases of the last success whose chart a plan would replace.
func (r *Record) Replaced(next *Plan) []*Release {
	planned := byKey(next.Releases)
	return slices.DeleteFunc(slices.Clone(r.Good.All()), func(release *Release) bool {
		successor := planned[release.Key()]
		return !release.Deploys() || successor == nil || successor.Chart == release.Chart
	})
}

// KeepsFailedJobs reports whether a run is the latest rollout or what undid it. Its failed Jobs stay, for their logs.
func (r *Record) KeepsFailedJobs(runID string) bool {
	return runID == orZero(r.Forward).ID || runID == orZero(r.Undo).ID
}

// Charts returns the charts that Flux has been given, or may yet be.
func (r *Record) Charts() []Chart {
	var charts []Chart
	for _, release := range slices.Concat(r.Plan.All(), r.Good.All(), r.Inventory.Releases()) {
		charts = append(charts, release.Chart)
	}
	return charts
}
