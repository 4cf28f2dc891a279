package fanout

import (
	"context"
	"maps"
	"slices"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/notify"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

// announced is how far this process has told a rollout.
type announced struct {
	revision, wave int
	phase          rollout.Phase
	event          notify.Event
}

// announce logs the milestones of a rollout, and notifies of some. before is the record as it was before the step.
func (r run) announce(ctx context.Context, before *history.Record, p *Progress) {
	latest, last := p.Record.Latest(), r.announced
	r.announced = announced{latest.Number, p.Wave, p.Phase, eventOf(latest, p.Phase)}
	r.notify(before, last, p)
	log := ctrl.LoggerFrom(ctx).WithValues("source", r.key.String(), "revision", latest.Number)
	was := before.Find(latest.Number)
	if was == nil {
		log.Info("Rollout started", "title", latest.Title, "targets", p.Counts.Total, "staged", p.Staged)
		was, last = &history.Entry{Outcome: history.Pending}, announced{revision: latest.Number}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Record.Failed)) {
		if _, known := before.Failed[name]; !known {
			log.Info("Target failed", "target", name, "cause", p.Record.Failed[name].Cause)
		}
	}
	switch {
	case latest.Outcome == history.RolledBack && was.Outcome != history.RolledBack:
		log.Info("Rolling back", "to", latest.RolledBackTo, "failed", latest.Failure)
	case last.revision == 0: // a new process has no news
	case p.Phase == rollout.Rolling && p.Staged && (last.phase != p.Phase || last.wave != p.Wave):
		log.Info("Wave started", "wave", p.Wave)
	case (p.Phase != rollout.Rolling && last.phase != p.Phase) || latest.State() != was.State():
		log.Info(p.Outcome.Message, "state", latest.State())
	}
}

// eventOf returns what people should be told of a revision, or nothing.
func eventOf(entry *history.Entry, phase rollout.Phase) notify.Event {
	switch state := entry.State(); {
	// The first is also for a rollback whose own targets fail.
	case phase == rollout.Halted && state == history.RolledBack, phase == rollout.Invalid && state == history.Rolling, state == history.Halted:
		return notify.Halted
	case state == history.RolledBack:
		return notify.RolledBack
	case state == history.Failed:
		return notify.Failed
	case state == history.AwaitingApproval:
		return notify.AwaitingApproval
	// A source's first revision is no change, and installing an operator would report every source.
	case (state == history.Baking || state == history.Good) && entry.Number > 1:
		return notify.Completed
	}
	return ""
}

func (r run) notify(before *history.Record, last announced, p *Progress) {
	latest, now := p.Record.Latest(), r.announced
	// A new process takes the record for what has been told.
	if told := before.Latest(); last.revision == 0 && told != nil {
		last = announced{revision: told.Number, wave: p.Wave, event: eventOf(told, p.Phase)}
	}
	repeated := last.revision == now.revision && last.event == now.event && (now.event != notify.AwaitingApproval || last.wave == now.wave)
	if now.event == "" || repeated {
		return
	}
	message := notify.Message{
		Event: now.event, Time: r.mgr.Clock.Now().UTC(), Kind: r.key.kind, Namespace: r.key.Namespace, Name: r.key.Name,
		Revision: latest.Number, Title: latest.Title, Wave: latest.Wave,
	}
	switch {
	case now.event == notify.Halted && latest.Outcome != history.Halted:
		message.Cause, message.FailedTargets = p.Outcome.Message, p.Failed
	case now.event != notify.Completed && now.event != notify.AwaitingApproval:
		message.Cause, message.FailedTargets, message.RolledBackTo = latest.Failure, p.FailedFirst, latest.RolledBackTo
	}
	r.mgr.Notifier.Send(message)
}
