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
		present := fanout.Source{Kind: source.Key.Kind, Object: source.Object, Revision: rollout.Revision{Data: source.Revision()}}
		turn, err := fleet.TurnOf(ctx, present, app.Name())
		if err != nil {
			return nil, err
		}
		initial := *source
		initial.Hand(turn.Initial.Data)
		source.Hand(turn.Revision.Data)
		source.Policy, source.Initial, all[source.Key] = turn.Policy, &initial, turn
	}
	return all, nil
}

// move returns the sources whose change the app must not take yet, and the mark to move with if it may take any.
func (t turns) move(app *plan.Resolved) (held []*plan.Source, _ *rollout.Mark) {
	var asked []*fanout.Turn
	changing := app.Changing()
	for _, source := range changing {
		asked = append(asked, t[source.Key])
	}
	mark, granted := fanout.Move(app.Record.Mark, asked...)
	held = slices.DeleteFunc(changing, func(s *plan.Source) bool { return slices.Contains(granted, t[s.Key]) })
	if len(granted) == 0 {
		return held, nil
	}
	return held, &mark
}

// mark returns the one that the app should carry if it does not move. A source that it no longer uses has no say.
func (t turns) mark(app *plan.Resolved) rollout.Mark {
	mark, used := app.Record.Mark, app.Used()
	if mark.IsZero() {
		return mark
	}
	for _, source := range used {
		mark, _ = t[source.Key].UpdateMark(mark, app.RolloutTarget(source).Health)
	}
	return mark.Keep(func(name string) bool {
		return slices.ContainsFunc(used, func(s *plan.Source) bool { return s.String() == name })
	})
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
