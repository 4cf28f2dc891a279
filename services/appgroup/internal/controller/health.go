package controller

import (
	"cmp"
	"context"
	"errors"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

const (
	// troubleRecheck is how often the pods of a release in trouble are read, and how long what they showed is reused.
	troubleRecheck = 10 * time.Second
	// maxInspections limits those reads in one pass. The others follow in the next.
	maxInspections = 10
)

func refOf(release *plan.Release) health.Ref {
	return health.Ref{Kind: helmv2.HelmReleaseKind, Namespace: release.Namespace, Name: release.Name}
}

// withPods adds to Flux's verdict on a step the soak that it needs, and what its pods show.
func (p *pass) withPods(
	ctx context.Context, run *plan.Run, release *plan.Release, state *plan.StepState, seen plan.Observation,
) plan.Observation {
	soak, explicit, err := plan.Soak(p.Group)
	stored, ready, helmWaits := p.Releases[release.Key()], seen.Phase == plan.Succeeded, p.Record.WaitsForPods(release)
	switch {
	case run.Kind != plan.Forward || !seen.Launched:
		// A rollback does not soak, since to fail it halfway would only make things worse.
	case err != nil && ready:
		return held("%v", err)
	case !explicit && (!ready || !helmWaits), ready && !health.MayHavePods(stored):
	case p.Record.Unproven(release) || (stored != nil && plan.WrittenBy(stored, run.ID)):
		seen.Soak = soak
	}
	now, workloads := p.clock.Now(), health.Healthy
	if ready && seen.Soak > 0 {
		workloads = p.workloads.Trouble(ctx, stored)
	}
	if !state.NeedsPods(seen, workloads != health.Healthy, now) {
		return seen
	}
	report, err := health.Inspect(ctx, p.live, state.Window(seen, explicit, now), refOf(release))
	switch {
	case err == nil && ready && helmWaits && report.State == health.Healthy && report.Pods == 0:
		// Helm has waited for all pods, so the release has none.
		seen.Soak = 0
	case err == nil:
		seen.Pods = &report.Verdict
	case ready:
		return held("%v", err)
	}
	if report.Failing {
		p.Failing[release.Key()] = report.String()
	}
	return seen
}

// checkHealth finds the installed releases that are failing. It reads pods only where the cached workloads, or the last
// status, show trouble: a container that keeps crashing looks well between two crashes.
func (p *pass) checkHealth(ctx context.Context) (errs error) {
	failedBefore := map[string]bool{}
	if meta.IsStatusConditionFalse(p.Group.Status.Conditions, health.Condition) {
		for _, app := range p.Group.Status.Applications {
			failedBefore[app.Release] = app.Error != ""
			for _, subchart := range app.Subcharts {
				failedBefore[subchart.Release] = subchart.Error != ""
			}
		}
	}
	running, inspections := p.Record.Running(), 0
	for _, release := range p.Record.Inventory.Releases() {
		key, stored := release.Key(), p.Releases[release.Key()]
		if stored == nil || stored.DeletionTimestamp != nil || running[key] {
			continue
		}
		workloads := p.workloads.Trouble(ctx, stored)
		failed := health.Of(stored) == health.Failed || workloads == health.Failed
		p.Unready[key] = workloads == health.Unready
		if !failed && !p.Unready[key] && !failedBefore[key] {
			continue
		}
		p.inTrouble = true
		report, known := p.reports.Get(stored.UID)
		last, _ := report.(podReport)
		if inspections < maxInspections &&
			(!known || last.generation != stored.Generation || p.clock.Since(last.read) >= troubleRecheck) {
			inspections++
			found, err := health.Inspect(ctx, p.live, health.Window{Now: p.clock.Now()}, refOf(release))
			errs = errors.Join(errs, err)
			last = podReport{found.Verdict, stored.Generation, p.clock.Now()}
			p.reports.Add(stored.UID, last)
		}
		if failed || (last.Failing && last.generation == stored.Generation) {
			p.Failing[key] = cmp.Or(last.String(), plan.Judge(stored).Problem, "a workload has made no progress")
		}
	}
	return errs
}

// podReport is what a release's pods showed when they were last read.
type podReport struct {
	health.Verdict
	generation int64
	read       time.Time
}

func (r *reconciler) groupOfRelease(ctx context.Context, key client.ObjectKey) []reconcile.Request {
	release := &helmv2.HelmRelease{}
	if r.client.Get(ctx, key, release) != nil {
		return nil
	}
	return owningGroup(ctx, release)
}
