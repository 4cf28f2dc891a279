package plan

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// Action is what a step does, in the words that executors receive.
type Action string

const (
	// Install also covers upgrade and rollback.
	Install Action = "install"
	// Delete uninstalls.
	Delete Action = "delete"
	// Wait waits for the release's WaitFor. It has no executor.
	Wait Action = "wait"
)

// Step is one executor's action on one release.
type Step struct {
	ID       string
	Action   Action
	Release  *Release
	Executor v1alpha1.Executor

	after []*Step
	// idle marks a step that does nothing, and only carries the order across itself.
	idle bool
}

// Deploys reports whether the step acts on the HelmRelease, and not through a Job.
func (s *Step) Deploys() bool { return s.Action != Wait && deploys(s.Executor) }

// Title names the step as the spec does.
func (s *Step) Title() string {
	if s.Deploys() || s.Action == Wait {
		return s.Release.Title()
	}
	return fmt.Sprintf("%s (executor %s)", s.Release.Title(), s.Executor.Name)
}

func stepID(action Action, release *Release, executor v1alpha1.Executor) string {
	return fmt.Sprintf("%s %s %s", action, release.Key(), executor.Name)
}

// Steps is the graph of one phase of the current run. Its methods keep the record up to date.
type Steps struct {
	record    *Record
	run       *Run
	all       []*Step
	byRelease map[string][]*Step
}

// Steps returns the graph of the current run's phase, which must be Reverting, Applying or Removing.
func (r *Record) Steps() *Steps {
	s := &Steps{record: r, run: r.Current(), byRelease: map[string][]*Step{}}
	toRemove := sync.OnceValue(func() map[string]*Release { return byKey(r.ToRemove(s.run)) })
	switch s.run.Phase {
	case Applying:
		releases := r.Target(s.run).All()
		for _, release := range releases {
			s.addInstall(release)
		}
		s.connect(releases, forward)
	case Reverting:
		good := byKey(r.Good.All())
		for _, release := range r.Plan.All() {
			if old := good[release.Key()]; old == nil {
				s.addRemoval(release, toRemove()[release.Key()] != nil)
			} else {
				for _, step := range s.addInstall(old) {
					step.idle = phaseOf(r.Forward, Install, release).Phase == ""
				}
			}
		}
		s.connect(r.Plan.All(), backward)
	default:
		releases := r.Inventory.Releases()
		for _, release := range releases {
			s.addRemoval(release, toRemove()[release.Key()] != nil)
		}
		s.connect(releases, backward)
	}
	return s
}

func forward(first, then *Step)  { then.after = append(then.after, first) }
func backward(first, then *Step) { forward(then, first) }

func (s *Steps) addInstall(release *Release) []*Step {
	steps := s.add(Install, release, release.executors(), forward)
	// A rollback does not wait: it restores what was running, whatever has become of the rest of the cluster.
	if len(release.WaitFor) > 0 && s.run.Kind == Forward {
		wait := s.add(Wait, release, []v1alpha1.Executor{{}}, forward)[0]
		for _, step := range steps {
			forward(wait, step)
		}
	}
	return steps
}

// addRemoval undoes the steps that the inventory has for a release. They are idle unless remove is set.
func (s *Steps) addRemoval(release *Release, remove bool) {
	entry := cmp.Or(s.record.Inventory[release.Key()], &Entry{Release: *release})
	executors := entry.executors()
	if entry.Deployed && !entry.Deploys() {
		// An earlier workflow wrote a HelmRelease. No executor can have the empty name.
		executors = append(slices.Clip(executors), v1alpha1.Executor{})
	}
	for _, step := range s.add(Delete, &entry.Release, executors, backward) {
		neverRan := !step.Deploys() && !slices.Contains(entry.Launched, step.Executor.Name)
		step.idle = neverRan || !remove
	}
}

// add adds a step for each executor, and calls edge for each pair that an install runs one after the other.
func (s *Steps) add(action Action, release *Release, executors []v1alpha1.Executor, edge func(first, then *Step)) []*Step {
	var steps []*Step
	for _, executor := range executors {
		steps = append(steps, &Step{ID: stepID(action, release, executor), Action: action, Release: release, Executor: executor})
	}
	for _, step := range steps {
		for _, sibling := range steps {
			if slices.Contains(step.Executor.Dependencies, sibling.Executor.Name) {
				edge(sibling, step)
			}
		}
	}
	s.all, s.byRelease[release.Key()] = append(s.all, steps...), append(s.byRelease[release.Key()], steps...)
	return steps
}

// connect calls edge for each pair of steps whose releases an install takes one after the other.
func (s *Steps) connect(releases []*Release, edge func(first, then *Step)) {
	for _, release := range releases {
		for _, step := range s.byRelease[release.Key()] {
			for _, key := range release.After {
				for _, first := range s.byRelease[key] {
					edge(first, step)
				}
			}
		}
	}
}

// State returns a step's progress, or nil if it has not started.
func (s *Steps) State(step *Step) *StepState { return s.run.Steps[step.ID] }

func (s *Steps) in(step *Step, phase Phase) bool { return orZero(s.State(step)).Phase == phase }

// Running returns the steps that have started and not ended.
func (s *Steps) Running() []*Step {
	return slices.DeleteFunc(slices.Clone(s.all), func(step *Step) bool { return !s.in(step, Running) })
}

// Running returns the keys of the releases on which a step is waiting for Flux.
func (r *Record) Running() map[string]bool {
	keys := map[string]bool{}
	if run := r.Current(); run.Active() && run.Phase != Checking {
		for _, step := range r.Steps().Running() {
			keys[step.Release.Key()] = keys[step.Release.Key()] || step.Deploys()
		}
	}
	return keys
}

// Next returns the releases that a rollout will install for the first time, and that wait for a step that is running.
func (s *Steps) Next() (releases []*Release) {
	if s.run.Kind != Forward || s.run.halted() {
		return nil
	}
	running := func(step *Step) bool { return s.in(step, Running) }
	for _, step := range s.all {
		isNew := step.Action == Install && step.Deploys() && s.record.Inventory[step.Release.Key()] == nil
		if isNew && slices.ContainsFunc(step.after, running) {
			releases = append(releases, step.Release)
		}
	}
	return releases
}

// Complete reports whether every step has succeeded.
func (s *Steps) Complete() bool {
	return !slices.ContainsFunc(s.all, func(step *Step) bool { return !step.idle && !s.in(step, Succeeded) })
}

// skipped reports whether a step will not run. While reverting, that includes the rest of a release that has failed.
func (s *Steps) skipped(step *Step) bool {
	failed := func(sibling *Step) bool { return s.in(sibling, Failed) }
	return step.idle || (s.run.Phase == Reverting && s.State(step) == nil &&
		slices.ContainsFunc(s.byRelease[step.Release.Key()], failed))
}

// halted reports whether a failure keeps further steps from starting. While reverting it does not, since a dependant
// may be unable to recover until its dependency is back.
func (run *Run) halted() bool { return run.Phase != Reverting && run.count(Failed) > 0 }

// Start starts the steps whose turn has come, so that at most limit are running, and returns them.
// Waits do not count, or they could keep out the very release that makes their object.
func (s *Steps) Start(limit int, now time.Time) []*Step {
	// A first install has nothing to protect, so only the end of the run waits for a soak.
	installing := s.record.installing()
	onlySoaks := func(step *Step) bool { return installing && !orZero(s.State(step)).FirstHealthy.IsZero() }
	for _, step := range s.Running() {
		if step.Action == Wait && s.run.halted() {
			delete(s.run.Steps, step.ID)
		} else if step.Action != Wait && !onlySoaks(step) {
			limit--
		}
	}
	if s.run.halted() {
		return nil
	}
	passed := map[*Step]bool{}
	var unblocked func(step *Step) bool
	unblocked = func(step *Step) bool {
		return !slices.ContainsFunc(step.after, func(first *Step) bool {
			if !s.skipped(first) {
				return !s.in(first, Succeeded) && !s.in(first, Failed) && !onlySoaks(first)
			}
			if _, seen := passed[first]; !seen {
				passed[first] = false
				passed[first] = unblocked(first)
			}
			return !passed[first]
		})
	}

	var started []*Step
	for _, step := range s.all {
		if (limit <= 0 && step.Action != Wait) || s.State(step) != nil || s.skipped(step) || !unblocked(step) {
			continue
		}
		s.run.Steps[step.ID] = &StepState{Phase: Running, Started: now.UTC()}
		started = append(started, step)
		if step.Action != Wait {
			limit--
		}
		if step.Action == Install {
			s.record.enter(step)
		}
	}
	return started
}

// enter notes in the inventory what a step is about to do.
func (r *Record) enter(step *Step) {
	entry := r.Inventory[step.Release.Key()]
	if entry == nil {
		entry = &Entry{Fresh: true}
		r.Inventory[step.Release.Key()] = entry
	}
	keep := entry.Keep || step.Release.Keep
	entry.Release = *step.Release
	entry.Keep = keep
	if step.Deploys() {
		entry.Deployed = true
	} else if !slices.Contains(entry.Launched, step.Executor.Name) {
		entry.Launched = append(entry.Launched, step.Executor.Name)
	}
}

func (s *Steps) describe(phase Phase) []string {
	var lines []string
	for _, step := range s.all {
		if s.in(step, phase) {
			title, state := step.Title(), s.State(step)
			if !state.FirstHealthy.IsZero() {
				title += " (soaking)"
			}
			lines = append(lines, join(": ", title, state.Problem))
		}
	}
	return lines
}

func (s *Steps) failure() string {
	if lines := s.describe(Failed); len(lines) > 0 {
		return listed(lines, "; ")
	}
	return "the recorded releases wait for each other in a cycle"
}
