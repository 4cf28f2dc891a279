package controller

import (
	"context"
	"slices"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// turns holds an app's turn with each source that it refers to.
type turns map[plan.Key]*fanout.Turn

// takeTurns also gives each of the app's sources the policy and the revision that the fleet has for it.
func takeTurns(ctx context.Context, fleet *fanout.Fleet, app *plan.App) (turns, error) {
	all := make(turns, len(app.Sources))
	for i := range app.Sources {
		source := &app.Sources[i]
		present := fanout.Source{Kind: source.Key.Kind, Object: source.Object, Revision: fanout.Revision{Data: source.Revision()}}
		turn, err := fleet.TurnOf(ctx, present, app.Name())
		if err != nil {
			return nil, err
		}
		source.Hand(turn.Revision.Data)
		source.Policy, all[source.Key] = turn.Policy, turn
	}
	return all, nil
}

// slot returns the mark to move with, or nil unless every staged source that has changed lets the app move.
func (t turns) slot(app *plan.Resolved) *rollout.Mark {
	var needed []*fanout.Turn
	for _, source := range app.Staged() {
		needed = append(needed, t[source.Key])
	}
	if mark, mayMove := fanout.MoveAll(needed...); mayMove {
		return &mark
	}
	return nil
}

func (t turns) remarks(app *plan.Resolved) map[string]rollout.Mark {
	if app.Record.Mark.IsZero() {
		return nil
	}
	remarks := map[string]rollout.Mark{}
	for _, source := range app.Used() {
		if mark, changed := t[source.Key].Remark(app.Record.Mark, app.RolloutTarget(source).Health); changed {
			remarks[source.String()] = mark
		}
	}
	return remarks
}

// failure returns why the app's pods fail, or is empty.
func (t turns) failure(app *plan.Resolved) string {
	for _, source := range app.Used() {
		if pods := t[source.Key].Trouble(plan.ReportedFailure(app.Env)); pods.Failing {
			return pods.String()
		}
	}
	return ""
}

// done tells the sources how the pass ended. Only those whose change may be held up hear of a refusal.
func (t turns) done(app *plan.Resolved, err error) {
	underWay := len(app.Record.Owed) > 0 || !app.Record.Mark.IsZero()
	for _, source := range app.Used() {
		if underWay || slices.Contains(app.Changing(), source) {
			t[source.Key].Done(err)
		} else {
			t[source.Key].Done(nil)
		}
	}
}
