package plan

import (
	"slices"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

// Name identifies the app in a rollout.
func (a *App) Name() string { return a.Env.Namespace + "/" + a.Env.Name }

// Used returns the distinct sources that the app takes a value from.
func (r *Resolved) Used() []*Source {
	return r.sources(func(*Variable) bool { return true }, func(s *Source) bool { return s.Key.HoldsData() })
}

// Changing returns the sources whose present value would replace one that the app has.
func (r *Resolved) Changing() []*Source {
	return r.sources(func(v *Variable) bool { return !v.first && !v.hidden && r.differs(v) }, r.dropsKey)
}

func (r *Resolved) differs(v *Variable) bool {
	stored, had := r.Stored[v.EnvName]
	return !had || stored != v.Wanted
}

// Staged returns the sources from each of which the app needs a slot before its values may change.
func (r *Resolved) Staged() []*Source { return slices.DeleteFunc(r.Changing(), unstaged) }

func unstaged(s *Source) bool { return !s.Policy.Staged() }

// Holding returns the app as it resolves if it keeps what it has from the given sources.
func (r *Resolved) Holding(held []*Source) *Resolved {
	app := r.App
	app.Sources = slices.Clone(app.Sources)
	for i := range app.Sources {
		app.Sources[i].held = slices.Contains(held, &r.Sources[i])
	}
	return Resolve(app)
}

// sources returns those of the chosen variables, and those that are chosen themselves.
func (r *Resolved) sources(include func(*Variable) bool, also func(*Source) bool) []*Source {
	var sources []*Source
	for i := range r.Variables {
		if v := &r.Variables[i]; v.Source != nil && include(v) && !slices.Contains(sources, v.Source) {
			sources = append(sources, v.Source)
		}
	}
	for i := range r.Sources {
		if s := &r.Sources[i]; also(s) && !slices.Contains(sources, s) {
			sources = append(sources, s)
		}
	}
	return sources
}

// RolloutTarget describes the app to the rollout of one of its sources.
func (r *Resolved) RolloutTarget(source *Source) rollout.Target {
	target := rollout.NewTarget(r.Name(), r.Env)
	target.Mark, target.Health, target.Workloads, target.New = r.Record.Mark, r.health(), r.Workloads(), r.Stored == nil
	target.Current = !target.New && !slices.ContainsFunc(r.Changing(), func(s *Source) bool { return s.Key == source.Key })
	// An app that cannot move must not be given a slot that it would never use.
	target.Suspended = target.Suspended || slices.ContainsFunc(r.Targets, func(t Target) bool { return t.Suspended })
	target.Stalled = r.Obstacle() != nil
	if !target.Current && len(r.Restarts()) == 0 {
		target.Health = health.Idle
	}
	// A restart that waits for its target runs on the clock. One that waits for the operator's own write does not.
	target.RestartPending = len(r.Record.Owed) > 0 && !slices.ContainsFunc(r.Targets, func(t Target) bool {
		return r.owes(&t) && (t.Busy != nil || t.Suspended || t.Unusable != nil)
	})
	return target
}

// Workloads returns what runs the app's pods, or nothing while a restart is owed: they would be the old ones.
func (a *App) Workloads() (refs []health.Ref) {
	for _, t := range a.Targets {
		if t.Workload != nil && len(a.Record.Owed) == 0 {
			refs = append(refs, *t.Workload)
		}
	}
	return refs
}

// health is that of the app's worst target.
func (a *App) health() health.State {
	worst := health.Idle
	for i := range a.Targets {
		t := &a.Targets[i]
		state := t.Health
		if a.owes(t) && state != health.Idle {
			state = health.Progressing
		}
		if t.Unusable == nil {
			worst = health.Worse(worst, state)
		}
	}
	return worst
}
