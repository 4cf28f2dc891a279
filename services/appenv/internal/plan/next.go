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

	// Target is the name of the target to restart, and Now the time of that.
	Target          string
	Now             time.Time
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
	// Held are the sources whose change the app must not take yet.
	Held []*Source
	// Slot is the mark to move with, if the change of any source may be taken. Mark, if set, is the one to carry otherwise.
	Slot, Mark *rollout.Mark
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
		// The timeout starts now: a refusal may have come between the store's write and the restarts.
		if !record.Mark.IsZero() {
			record.Mark.MovedAt = turn.Now
		}
		return Step{Action: Note, Record: record}
	case r.NeedsRepair:
		return Step{Action: Repair}
	}

	// An unstaged change is held only for a moment, or to share a restart, so all else waits for it.
	if len(turn.Held) > 0 && !slices.ContainsFunc(turn.Held, unstaged) {
		r = r.Holding(turn.Held)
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
			refilledAt := turn.refilledAt(t, turn.Now).Add(turn.RestartInterval)
			return Step{Action: Restart, Target: t.Name, Now: turn.Now, Record: record, BurstRefilledAt: refilledAt}
		}
		if held == nil {
			held = wait
		} else if held.After <= 0 {
			held.After = wait.After
		}
	}
	switch {
	case turn.Mark != nil && *turn.Mark != record.Mark:
		record.Mark = *turn.Mark
		return Step{Action: Note, Record: record}
	case held != nil:
		return *held
	case len(turn.Held) > 0:
		return rest(waitingForSlots(turn.Held))
	}
	return rest(r.atRest())
}

func rest(outcome status.Outcome) Step { return Step{Action: Rest, Outcome: outcome} }

// holdValues returns the wait that keeps the store on its present values, if any. The values wait as a set,
// so that an app never runs on half of a change.
func (r *Resolved) holdValues(turn Turn) *Step {
	switch {
	case r.Invalid():
		return new(rest(r.problems()))
	case r.Stored == nil || !r.Method.outdated(r):
		return nil
	case turn.Unsettled > 0 || (slices.ContainsFunc(turn.Held, unstaged) && len(r.Staged()) == 0):
		return &Step{Action: Settle}
	case slices.ContainsFunc(turn.Held, unstaged):
		return new(rest(waitingForSlots(r.Staged())))
	}
	return r.Method.holdStore(r, turn)
}

func (r *Resolved) holdRestart(t *Target, turn Turn) *Step {
	switch wait := r.Method.holdRestarts(r); {
	case wait != nil:
		return wait
	case t.Suspended:
		return new(rest(Suspended(t.Name)))
	case t.Busy != nil:
		return new(rest(*t.Busy))
	}
	return r.holdPace(turn, t)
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

// store returns the write of values that is due, with the record of what it calls for.
func (r *Resolved) store(turn Turn, held bool) (Step, bool) {
	step, due := r.Method.store(r, turn, held)
	if !due {
		return Step{}, false
	}
	if affected := r.affectedBy(step.Values); len(affected) > 0 {
		owed := r.stillOwed()
		for _, t := range affected {
			owed = append(owed, t.Name)
		}
		step.Record.Revision, step.Record.Owed = turn.Token, distinct(owed)
	}
	if !held && turn.Slot != nil {
		step.Record.Mark = *turn.Slot
	}
	return step, true
}
