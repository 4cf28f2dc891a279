package fanout

import (
	"context"
	"maps"
	"slices"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

// announced is how far this process has told a rollout.
type announced struct {
	revision, wave int
	phase          rollout.Phase
}

// announce logs the milestones of a rollout. before is the record as it was before the step.
func (r run) announce(ctx context.Context, before *history.Record, p *Progress) {
	latest, last := p.Record.Latest(), r.announced
	r.announced = announced{latest.Number, p.Wave, p.Phase}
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
