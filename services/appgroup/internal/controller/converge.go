package controller

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/survey"
)

// converge takes the current run, and any that follows from it, as far as they can go without waiting.
func (p *pass) converge(ctx context.Context) error {
	for run := p.Record.Current(); run.Active(); run = p.Record.Current() {
		if run.Phase == plan.Checking {
			waiting, err := p.prepareRollback(ctx, run)
			if waiting || err != nil {
				return err
			}
		} else {
			steps := p.Record.Steps()
			err := p.walk(ctx, run, steps)
			if err != nil || len(steps.Running()) > 0 {
				return err
			}
			p.Record.Advance(p.Group, steps, plan.Remediates(p.Group, p.disableRemediation))
		}
		p.records.upToDate = false
		if !run.Active() {
			p.records.ended = append(p.records.ended, run)
			p.Record.HandleRetry(p.Group)
		}
	}
	return nil
}

func (p *pass) prepareRollback(ctx context.Context, run *plan.Run) (waiting bool, err error) {
	// The task reads the record for itself.
	err = p.records.save(ctx)
	if err != nil {
		return true, err
	}
	switch result := p.prepare(plan.Rollback, run.ID, survey.Surveyor.RollbackPlan); {
	case result.proposal != nil:
		p.Record.Checked(p.Group, result.proposal.Plan, nil)
	case isRefusal(result.err):
		p.Record.Checked(p.Group, nil, result.err)
	default:
		if p.Blocker == nil {
			p.Blocker = result.err
		}
		return true, nil
	}
	p.tasks.drop(taskKey{p.Group.Name, plan.Rollback})
	return false, nil
}

// walk looks at each running step once, and starts the steps that this lets through.
func (p *pass) walk(ctx context.Context, run *plan.Run, steps *plan.Steps) error {
	var errs []error
	for batch := steps.Running(); ; {
		for _, step := range batch {
			seen, err := p.drive(ctx, run, step, steps.State(step))
			if err != nil {
				seen = observeError(step, err)
			}
			if err != nil && seen.Phase == plan.Running {
				errs = append(errs, err)
			}
			steps.Observe(step, seen, p.clock.Now(), p.grace)
		}
		batch = steps.Start(p.parallelism, p.clock.Now())
		if len(batch) == 0 {
			if err := p.prefetch(ctx, run.ID, steps.Next()); err != nil {
				ctrl.LoggerFrom(ctx).Error(err, "A chart is not fetched ahead of its release")
			}
			return errors.Join(errs...)
		}
		p.records.upToDate = false
	}
}

// drive makes whatever write a step still lacks, and says how the step is doing. It can be repeated at any time.
func (p *pass) drive(ctx context.Context, run *plan.Run, step *plan.Step, state *plan.StepState) (plan.Observation, error) {
	switch {
	case step.Action == plan.Wait:
		return p.awaitObjects(ctx, step.Release)
	case !step.Deploys():
		return p.runJob(ctx, run, step, state)
	case step.Action == plan.Delete:
		return p.removeRelease(ctx, run, step.Release)
	default:
		seen, err := p.deploy(ctx, run.ID, step.Release, state)
		if err == nil {
			seen = p.withPods(ctx, run, step.Release, state, seen)
		}
		return seen, err
	}
}

// observeError fails a step only for an answer that would not change. An API server in trouble is no reason to
// roll a group back, and nothing is a reason to abandon a release.
func observeError(step *plan.Step, err error) plan.Observation {
	seen := plan.Observation{Phase: plan.Running, Problem: err.Error()}
	rejected := isRefusal(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsRequestEntityTooLargeError(err)
	switch {
	case rejected && (step.Action == plan.Install || !step.Deploys()):
		seen.Phase = plan.Failed
	case guard.Lost(err):
		seen.Problem, seen.Held = "", true
	case !apierrors.IsForbidden(err):
		seen.Held = true
	}
	return seen
}
