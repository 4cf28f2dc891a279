package survey

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

// checkTimeout is short, because a rollout or a rollback waits for the check.
const checkTimeout = 10 * time.Second

// RollbackPlan returns the plan that a rollback returns to. The error is a *plan.Refusal if there is none.
func (s Surveyor) RollbackPlan(ctx context.Context, group *v1alpha1.ApplicationGroup, record *plan.Record) (*Proposal, error) {
	if record.Good != nil {
		// Only a clear no stops the rollback. If a repository does not answer, Flux may yet get through.
		reverted := record.Reverted()
		for i, err := range s.findOldCharts(ctx, s.newSession(nil, reverted), reverted) {
			if errors.Is(err, chartrepo.ErrNotFound) {
				return nil, plan.Refuse("%s", withdrawn(reverted[i]))
			}
		}
		return &Proposal{Plan: record.Good}, nil
	}
	last, err := plan.OrkestraSuccess(group)
	if err != nil {
		return nil, err
	}
	if last == nil {
		return nil, plan.Refuse("Orkestra's record of the last success has been removed from the group")
	}
	last.SourcePlacement = group.Spec.SourcePlacement
	proposal, err := s.propose(ctx, s.newSession(last.Applications, nil), group, record, last)
	if errors.Is(err, chartrepo.ErrNotFound) {
		return nil, plan.Refuse("a chart of the last success is no longer in its repository: %v", err)
	} else if err != nil {
		return nil, err
	}
	proposal.Plan.Generation = group.Status.LastSucceededGeneration
	return proposal, nil
}

// rollbackRisks says which of the releases could not be returned to.
func (s Surveyor) rollbackRisks(ctx context.Context, session *chartrepo.Session, releases []*plan.Release) (risks []string) {
	for i, err := range s.findOldCharts(ctx, session, releases) {
		if errors.Is(err, chartrepo.ErrNotFound) {
			risks = append(risks, withdrawn(releases[i]))
		} else if err != nil {
			risks = append(risks, fmt.Sprintf("application %q: version %s cannot be looked up: %v", releases[i].App,
				releases[i].Chart.Version, err))
		}
	}
	return risks
}

func withdrawn(release *plan.Release) string {
	chart := release.Chart
	return fmt.Sprintf("application %q must return to version %s of chart %s, which is no longer in %s",
		release.App, chart.Version, chart.Name, chart.Source)
}

// findOldCharts looks each release's chart up again, and returns an error or nil for each.
func (s Surveyor) findOldCharts(ctx context.Context, session *chartrepo.Session, releases []*plan.Release) []error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return inParallel(len(releases), func(i int) (err error) {
		if source := releases[i].Chart.Source; !source.Staged && (source.Ref.Name == "" || s.AskFlux != nil) {
			_, _, err = s.pull(ctx, session, releases[i].Chart, false)
		}
		return err
	})
}
