package plan

import (
	"slices"
	"time"

	"github.com/quintet-dev/quintet/pkg/rollout"
)

// Name identifies the app in a rollout.
func (a *App) Name() string { return a.Env.Namespace + "/" + a.Env.Name }

// Used returns the distinct sources that the app takes a value from.
func (r *Resolved) Used() []*Source {
	return r.sources(func(*Variable) bool { return true })
}

// Changing returns the sources whose present value would replace one that the app has.
func (r *Resolved) Changing() []*Source {
	return r.sources(func(v *Variable) bool { return !v.first && !v.hidden && r.Stored[v.EnvName] != v.Wanted })
}

// Staged returns the sources from each of which the app needs a slot before its values may change.
func (r *Resolved) Staged() []*Source {
	return slices.DeleteFunc(r.Changing(), func(s *Source) bool { return !s.Policy.Staged() })
}

func (r *Resolved) sources(include func(*Variable) bool) []*Source {
	var sources []*Source
	for i := range r.Variables {
		if v := &r.Variables[i]; v.Source != nil && include(v) && !slices.Contains(sources, v.Source) {
			sources = append(sources, v.Source)
		}
	}
	return sources
}

// RolloutTarget describes the app to the rollout of one of its sources.
func (r *Resolved) RolloutTarget(source *Source) rollout.Target {
	target := rollout.NewTarget(r.Name(), r.Env)
	target.Mark, target.Health = r.Record.Mark, r.health()
	target.Current = !slices.ContainsFunc(r.Changing(), func(s *Source) bool { return s.Key == source.Key })
	// An app that cannot move must not be given a slot that it would never use.
	target.Suspended = r.Obstacle() != nil || slices.ContainsFunc(r.Targets, func(t Target) bool { return t.Suspended })

	switch {
	case !target.Current && len(r.Restarts()) == 0:
		target.Health = rollout.Idle
	case target.Current && !slices.Contains(r.Record.MovedFor, source.String()):
		target.Mark = rollout.Mark{}
	// Store and targets come from different caches, so a verdict here may be on the previous values. Only
	// what the app's own pass has confirmed and noted in the mark frees a slot or halts the rollout.
	case !target.Mark.IsZero() && target.Health == rollout.Healthy:
		target.Health = rollout.Progressing
	case !target.Mark.IsZero() && target.Health == rollout.Failed:
		target.Health = rollout.Unready
	}
	return target
}

// health is that of the app's worst target.
func (a *App) health() rollout.Health {
	order := []rollout.Health{rollout.Idle, rollout.Healthy, rollout.Progressing, rollout.Unready, rollout.Failed}
	worst := 0
	for i := range a.Targets {
		t := &a.Targets[i]
		health := t.Health
		if a.owes(t) && health != rollout.Idle {
			health = rollout.Progressing
		}
		if t.Unusable == nil {
			worst = max(worst, slices.Index(order, health))
		}
	}
	return order[worst]
}

// remark returns the mark that the app should carry instead of its present one, if any.
func (r *Resolved) remark(now time.Time) (rollout.Mark, bool) {
	if r.Record.Mark.IsZero() {
		return rollout.Mark{}, false
	}
	var policy rollout.Policy
	for _, source := range r.Used() {
		if source.Policy.Staged() && slices.Contains(r.Record.MovedFor, source.String()) {
			policy = rollout.Policy{MaxInFlight: 1, TargetTimeout: source.Policy.TargetTimeout}
		}
	}
	return rollout.Remark(policy, rollout.Target{Current: true, Health: r.health(), Mark: r.Record.Mark}, now)
}
