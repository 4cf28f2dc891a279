package plan

import (
	"slices"
	"time"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// Action is a kind of write.
type Action string

// The actions.
const (
	// Rest writes nothing: the step says how the app stands.
	Rest Action = "Rest"
	// Settle writes nothing, and has nothing to report yet.
	Settle Action = "Settle"
	// Acknowledge removes the sync annotation.
	Acknowledge Action = "Acknowledge"
	// Store writes values and the record that goes with them.
	Store Action = "Store"
	// Note writes only the record.
	Note Action = "Note"
	// Repair brings what derives from the store in line with it.
	Repair Action = "Repair"
	// Restart restarts one target and copies the revision to it.
	Restart Action = "Restart"
)

// Step is the next thing to do for an app. Which fields are set depends on the action.
type Step struct {
	Action Action

	Record Record
	// Values go to a Secret; Updates to an AppEnv's list.
	Values  map[string]string
	Updates []EntryUpdate

	// Target is the name of the target to restart.
	Target          string
	BurstRefilledAt time.Time

	Outcome status.Outcome
	// After is when to look again without waiting for an event, or zero.
	After time.Duration
}

// Turn is what a decision needs besides the observed app.
type Turn struct {
	Pace
	Now time.Time
	// Unsettled is what remains of the settle window.
	Unsettled time.Duration
	// Slot is set when every staged source lets the app move. Its mark is zero for a move that proves nothing.
	Slot *rollout.Mark
	// Token is an unused revision.
	Token string
}

// Next returns the one step to take now. Once it is written, observe its result and ask again.
func (r *Resolved) Next(turn Turn) Step {
	record := r.Record
	switch {
	case suspend.Requested(r.Env):
		return rest(Suspended("this AppEnv"))
	case r.Env.Annotations[v1alpha1.SyncAnnotation] != "":
		return Step{Action: Acknowledge}
	case r.Blocked != nil:
		// A Secret of someone else's is not watched, so only time shows that it has gone.
		return Step{Action: Rest, Outcome: *r.Blocked, After: 30 * time.Second}
	case len(record.Owed) > 0 && len(r.stillOwed()) == 0:
		record.Owed = nil
		return Step{Action: Note, Record: record}
	case r.NeedsRepair:
		return Step{Action: Repair}
	}

	held := r.holdValues(turn)
	if step, ok := r.store(turn, held != nil); ok {
		return step
	}
	if turn.Unsettled > 0 {
		return Step{Action: Settle, After: turn.Unsettled}
	}
	for i := range r.Targets {
		t := &r.Targets[i]
		if !r.owes(t) || t.Unusable != nil {
			continue
		}
		wait := r.holdRestart(t, turn)
		if wait == nil {
			return Step{Action: Restart, Target: t.Name, Record: record, BurstRefilledAt: turn.refilledAt(t, turn.Now).Add(turn.RestartInterval)}
		}
		if held == nil {
			held = wait
		} else if held.After <= 0 {
			held.After = wait.After
		}
	}
	if mark, changed := r.remark(turn.Now); changed {
		if record.Mark = mark; mark.IsZero() {
			record.MovedFor = nil
		}
		return Step{Action: Note, Record: record}
	}
	if held != nil {
		return *held
	}
	return rest(r.atRest())
}

func rest(outcome status.Outcome) Step { return Step{Action: Rest, Outcome: outcome} }

// outdated reports whether the store differs from what it should hold.
func (r *Resolved) outdated() bool {
	if r.InSecret {
		return r.Stored == nil || len(r.Changed()) > 0 || !slices.Equal(r.Record.RestartOn, r.restartOn())
	}
	updates, _ := r.entryUpdates(false)
	return len(updates) > 0
}

// holdValues returns the wait that keeps the store on its present values, if any. The values wait as a set,
// so that an app never runs on half of a change.
func (r *Resolved) holdValues(turn Turn) *Step {
	switch {
	case r.Invalid():
		return new(rest(r.problems()))
	case r.Stored == nil || !r.outdated():
		return nil
	case turn.Unsettled > 0:
		return &Step{Action: Settle}
	case turn.Slot == nil && len(r.Staged()) > 0:
		return new(rest(waitingForSlots(r.Staged())))
	case !r.InSecret:
		// Olares reads the list only when asked, so it is enough to hold the request.
		return nil
	}
	// Any pod that starts reads the Secret, so it changes only when the restart can follow.
	return r.holdPace(turn, r.Restarts()...)
}

func (r *Resolved) holdRestart(t *Target, turn Turn) *Step {
	switch {
	case !r.InSecret && slices.ContainsFunc(r.Variables, Variable.storedBad):
		return new(rest(r.problems()))
	case t.Suspended:
		return new(rest(Suspended(t.Name)))
	case t.Busy != nil:
		return new(rest(*t.Busy))
	}
	return r.holdPace(turn, t)
}

// storedBad reports whether the AppEnv's own list has no good value for the variable to fall back on.
func (v Variable) storedBad() bool {
	return v.Problem != "" && (v.ValueFrom == nil || (v.Required && v.Effective() == ""))
}

func (r *Resolved) holdPace(turn Turn, targets ...*Target) *Step {
	if left := r.BatchUntil.Sub(turn.Now); left > 0 {
		return &Step{Action: Rest, After: left, Outcome: status.Reconciling("BatchEdit",
			"Waiting for the Lease %s/%s to end", r.Env.UserNamespace(), v1alpha1.BatchLeaseName)}
	}
	for _, t := range targets {
		if left := turn.restartDelay(t, turn.Now); left > 0 {
			return &Step{Action: Rest, After: left, Outcome: status.Reconciling("RateLimited",
				"%s has restarted several times in a row; it gets the latest values within %s", t.Name, turn.RestartInterval)}
		}
	}
	return nil
}

// store returns the write of values that is due. While they are held, an AppEnv's list still gets the
// references that have never had a value, which Olares' installer is about to read.
func (r *Resolved) store(turn Turn, held bool) (Step, bool) {
	step := Step{Action: Store, Record: r.Record, Values: r.Values}
	if r.InSecret {
		if held || !r.outdated() {
			return Step{}, false
		}
		step.Record.RestartOn = r.restartOn()
	} else {
		step.Updates, step.Values = r.entryUpdates(held)
		urgent := slices.ContainsFunc(step.Updates, func(u EntryUpdate) bool { return r.Variables[u.Index].first })
		if len(step.Updates) == 0 || (turn.Unsettled > 0 && !urgent) {
			return Step{}, false
		}
	}

	if affected := r.affectedBy(step.Values); len(affected) > 0 {
		owed := r.stillOwed()
		for _, t := range affected {
			owed = append(owed, t.Name)
		}
		step.Record.Revision, step.Record.Owed = turn.Token, distinct(owed)
	}
	if !held && turn.Slot != nil && !turn.Slot.IsZero() {
		movedFor := slices.Clone(r.Record.MovedFor)
		for _, source := range r.Staged() {
			movedFor = append(movedFor, source.String())
		}
		step.Record.Mark = rollout.Mark{MovedAt: turn.Now, WasUnhealthy: turn.Slot.WasUnhealthy}
		step.Record.MovedFor = distinct(movedFor)
	}
	return step, true
}
