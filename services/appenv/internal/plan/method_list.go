package plan

import (
	"slices"
	"unicode/utf8"

	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/rules"
)

// InList delivers as Olares expects: the store is the AppEnv's own list.
var InList Method = inList{}

type inList struct{}

func (inList) recall(_ *App, v *Variable) (string, bool) {
	return v.Effective(), v.ValueFrom.Status == "" || v.ValueFrom.Status == v1alpha1.ReferencePending
}

func (inList) problem(v *Variable, checker *rules.Checker) string {
	if !utf8.ValidString(v.Wanted) {
		return "is not UTF-8 text, which a value in envs must be"
	}
	own := v.Variable
	if v.ValueFrom != nil {
		// Here the entry's type is only a copy of what its source's type once was.
		own.Type = ""
	}
	return textOf(checker.Check(&own, v.Wanted))
}

func (inList) outdated(r *Resolved) bool {
	updates, _ := r.entryUpdates(false)
	return len(updates) > 0
}

// Olares reads the list only when asked, so it is enough to hold the request.
func (inList) holdStore(*Resolved, Turn) *Step { return nil }

// Users write the list too, so it may have no good value for a variable to fall back on.
func (inList) holdRestarts(r *Resolved) *Step {
	for _, v := range r.Variables {
		if v.Problem != "" && (v.ValueFrom == nil || (v.Required && v.Effective() == "")) {
			return new(rest(r.problems()))
		}
	}
	return nil
}

// While the values are held, the list still gets the references that have never had one, which Olares' installer
// is about to read.
func (inList) store(r *Resolved, turn Turn, held bool) (Step, bool) {
	step := Step{Action: Store, Record: r.Record}
	step.Updates, step.Values = r.entryUpdates(held)
	urgent := slices.ContainsFunc(step.Updates, func(u EntryUpdate) bool { return r.Variables[u.Index].first })
	return step, len(step.Updates) > 0 && (turn.Unsettled == 0 || urgent)
}

// Olares is owed its request until it can take it.
func (inList) owesUnusable() bool { return true }

// The commonest fan-out starts from the cache: a SystemEnv's change, stored in an AppEnv that owes nothing. The write
// is guarded, so its success proves the AppEnv current. Every other step rests on several objects agreeing.
func (inList) Needs(r *Resolved, step Step) Freshness {
	if r.beginsUnstaged(step) && !slices.ContainsFunc(r.Changing(), func(s *Source) bool { return s.Key.Kind != SystemEnv }) {
		return Cached
	}
	return FreshDelivery
}

func (inList) RereadAfter(*Resolved, Step) bool { return false }

// EntryUpdate is the new content of one reference in an AppEnv's list.
type EntryUpdate struct {
	Index               int
	Value, Type, Status string
}

// entryUpdates returns the references that are out of date, and the values that the list holds once they are
// updated. With onlyFirst, a reference that has been resolved before keeps its value.
func (r *Resolved) entryUpdates(onlyFirst bool) ([]EntryUpdate, map[string]string) {
	var updates []EntryUpdate
	values := make(map[string]string, len(r.Variables))
	for i, v := range r.Variables {
		values[v.EnvName] = v.Effective()
		if v.ValueFrom == nil {
			continue
		}
		current := EntryUpdate{i, v.Value, v.Type, v.ValueFrom.Status}
		next := current
		if v.Missing() {
			next.Status = v1alpha1.ReferenceNotFound
		} else if (!onlyFirst && !v.held()) || (v.first && v.Problem == "") {
			next = EntryUpdate{i, v.given, v.Source.Type, v1alpha1.ReferenceSynced}
			values[v.EnvName] = v.Wanted
		}
		if next != current {
			updates = append(updates, next)
		}
	}
	return updates, values
}

// EffectiveValues returns the values in an AppEnv's list as Olares reads them.
func EffectiveValues(env *v1alpha1.AppEnv) map[string]string {
	values := make(map[string]string, len(env.Envs))
	for i := range env.Envs {
		values[env.Envs[i].EnvName] = env.Envs[i].Effective()
	}
	return values
}
