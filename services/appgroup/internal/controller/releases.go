package controller

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

func waiting(format string, args ...any) plan.Observation {
	return plan.Observation{Phase: plan.Running, Problem: fmt.Sprintf(format, args...)}
}

// held is waiting, with no deadline.
func held(format string, args ...any) plan.Observation {
	seen := waiting(format, args...)
	seen.Held = true
	return seen
}

func suspended(release *plan.Release) plan.Observation {
	return held("HelmRelease %s is suspended by the annotation %s", release.Key(), suspend.Annotation)
}

// uninstalling waits for Flux to remove a HelmRelease. The clock runs only while something is in the way.
func uninstalling(stored *helmv2.HelmRelease) plan.Observation {
	problem := plan.RemovalProblem(stored)
	return plan.Observation{
		Phase: plan.Running, Problem: problem, Held: problem == "",
		ExpectedFor: stored.GetTimeout().Duration, Delay: "Flux's helm-controller is still uninstalling it, or is down",
	}
}

// readRelease returns the HelmRelease as the API server has it, or nil. The status shows the same copy.
func (p *pass) readRelease(ctx context.Context, release *plan.Release) (*helmv2.HelmRelease, error) {
	stored := &helmv2.HelmRelease{}
	if err := p.live.Get(ctx, release.ObjectKey(), stored); apierrors.IsNotFound(err) {
		delete(p.Releases, release.Key())
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read HelmRelease %s: %w", release.Key(), err)
	}
	if plan.CheckOwner(p.Group.Name, stored) == nil {
		p.Releases[release.Key()] = stored
	}
	return stored, nil
}

// deploy is a run's step for a HelmRelease. At the step's deadline it asks Flux to try once more.
func (p *pass) deploy(ctx context.Context, runID string, release *plan.Release, state *plan.StepState) (plan.Observation, error) {
	seen, err := p.applyRelease(ctx, runID, release)
	stored := p.Releases[release.Key()]
	if err != nil || seen.Phase != plan.Running || !seen.Launched || stored == nil {
		return seen, err
	}
	if !seen.Held && plan.AwaitsChart(stored) {
		seen, err = p.judgeSource(ctx, runID, release, stored)
		if err != nil {
			return seen, err
		}
	}
	token := state.LastRequest(runID, p.clock.Now())
	if seen.Phase != plan.Running || seen.Held || (token != "" && token == stored.Status.LastHandledReconcileAt) {
		return seen, nil
	}
	seen.Unconfirmed = true
	if token == "" || suspend.Requested(stored) {
		return seen, nil
	}
	seen.Problem = cmp.Or(seen.Problem, seen.Delay) + " (Flux's helm-controller was asked to try once more, and has not answered)"
	return seen, p.edit(ctx, stored, func() { metav1.SetMetaDataAnnotation(&stored.ObjectMeta, fluxmeta.ReconcileRequestAnnotation, token) })
}

// applyRelease makes the HelmRelease match the release, and says how Flux is doing. Outside a run, runID is empty.
func (p *pass) applyRelease(ctx context.Context, runID string, release *plan.Release) (plan.Observation, error) {
	cached := p.Releases[release.Key()]
	if seen, ok := p.site.JudgeCached(cached, release, p.Record.Good, runID); ok {
		return seen, nil
	}
	if cached == nil && runID != "" && p.isVacant(ctx, release.Namespace) {
		return p.createRelease(ctx, runID, release)
	}
	stored, err := p.readRelease(ctx, release)
	if err != nil {
		return plan.Observation{}, err
	}
	if stored == nil {
		return p.createRelease(ctx, runID, release)
	}
	if err := plan.CheckOwner(p.Group.Name, stored); err != nil {
		return plan.Observation{}, err
	}
	if stored.DeletionTimestamp != nil {
		seen := uninstalling(stored)
		seen.Problem = cmp.Or(seen.Problem, "waiting for the previous release to be uninstalled")
		return seen, nil
	}

	next, _ := p.site.Update(stored, release, p.Record.Good, runID)
	if next == nil {
		return plan.Judge(stored), nil
	}
	if suspend.Requested(stored) {
		return suspended(release), nil
	}
	err = p.beforeWrite(ctx, runID, release)
	if err != nil {
		return plan.Observation{}, err
	}
	err = p.edit(ctx, stored, func() { *stored = *next })
	if err != nil {
		return plan.Observation{}, fmt.Errorf("write HelmRelease %s: %w", release.Key(), err)
	}
	return plan.Judge(stored), nil
}

func (p *pass) createRelease(ctx context.Context, runID string, release *plan.Release) (plan.Observation, error) {
	usable, err := p.ensureUsable(ctx, release.Namespace)
	if err != nil || !usable {
		return waiting("waiting for namespace %s to finish terminating", release.Namespace), err
	}
	// Minutes may have passed since the plan was checked.
	if entry := p.Record.Inventory[release.Key()]; (entry == nil || entry.Fresh) && !p.vacant[release.Namespace] {
		if err := p.surveyor.CheckNotInstalled(ctx, release); err != nil {
			return plan.Observation{}, err
		}
	}
	err = p.beforeWrite(ctx, runID, release)
	if err != nil {
		return plan.Observation{}, err
	}
	if p.mayHaveNamesake(ctx, release) {
		p.creating.Lock()
		defer p.creating.Unlock()
		if err := p.surveyor.CheckNamesakes(ctx, p.site, release, nil); err != nil {
			return plan.Observation{}, err
		}
	}
	if inTheWay, err := p.clearPrefetched(ctx, release); inTheWay || err != nil {
		return held("waiting for Flux's source-controller to remove HelmChart %s", p.site.HelmChartKey(release)), err
	}
	wanted := p.site.HelmRelease(release)
	if runID != "" {
		wanted.Annotations[fluxmeta.ReconcileRequestAnnotation] = runID
	}
	err = p.client.Create(ctx, wanted)
	if err != nil {
		return plan.Observation{}, fmt.Errorf("create HelmRelease %s: %w", release.Key(), err)
	}
	return plan.Judge(wanted), nil
}

func (p *pass) beforeWrite(ctx context.Context, runID string, release *plan.Release) error {
	err := p.records.saveBeforeWrite(ctx)
	if err != nil {
		return err
	}
	return p.ensureSource(ctx, runID, release.Chart.Source)
}

// removeRelease deletes the HelmRelease, and succeeds once Flux has uninstalled it.
func (p *pass) removeRelease(ctx context.Context, run *plan.Run, release *plan.Release) (plan.Observation, error) {
	stored, err := p.readRelease(ctx, release)
	switch {
	case err != nil:
		return plan.Observation{}, err
	case stored == nil || plan.CheckOwner(p.Group.Name, stored) != nil:
		return plan.Observation{Phase: plan.Succeeded}, nil
	case stored.DeletionTimestamp != nil:
		return uninstalling(stored), nil
	case suspend.Requested(stored) && run.Kind != plan.Teardown:
		return suspended(release), nil
	}
	err = p.records.saveBeforeWrite(ctx)
	if err != nil {
		return plan.Observation{}, err
	}
	// One with Orkestra's early labels is not watched until it has the present ones.
	err = p.edit(ctx, stored, func() { maps.Copy(stored.Labels, plan.Labels(p.Group.Name)) })
	if err != nil {
		return plan.Observation{}, fmt.Errorf("label HelmRelease %s: %w", release.Key(), err)
	}
	if stored.Spec.Suspend {
		return waiting("HelmRelease %s has spec.suspend set, so Flux would leave its workloads behind; resume it", release.Key()), nil
	}
	err = p.client.Delete(ctx, stored, client.Preconditions{UID: &stored.UID, ResourceVersion: &stored.ResourceVersion})
	if client.IgnoreNotFound(err) != nil {
		return plan.Observation{}, fmt.Errorf("delete HelmRelease %s: %w", release.Key(), err)
	}
	if err != nil || len(stored.Finalizers) == 0 {
		return plan.Observation{Phase: plan.Succeeded}, nil
	}
	return plan.Observation{Phase: plan.Running, Held: true}, nil
}
