package controller

import (
	"cmp"
	"context"
	"errors"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

// inspect keeps the status true after a run has succeeded. With repair it also writes back what has drifted,
// in order; no Job runs and nothing is rolled back.
func (p *pass) inspect(ctx context.Context, repair bool) error {
	run := p.Record.Current()
	if run == nil || run.Phase != plan.Succeeded || p.Record.Generation != p.Group.Generation {
		return nil
	}
	cached := p.surveyor
	cached.Reader = p.client
	var errs []error
	for _, release := range plan.InOrder(p.Record.Target(run).All()) {
		if !release.Deploys() {
			continue
		}
		if repair {
			errs = append(errs, p.ensureSource(ctx, "", release.Chart.Source))
		}
		// An earlier version of the operator, or someone else, may have made a release that shares the HelmChart.
		if err := cached.CheckNamesakes(ctx, p.site, release, nil); isRefusal(err) {
			p.Unhealthy[release.Key()] = err.Error()
			continue
		}
		if p.checkRelease(release, p.Releases[release.Key()]).Phase == plan.Succeeded {
			continue
		}
		// The cache may be behind, so bad news is checked.
		blocked := slices.ContainsFunc(release.After, func(key string) bool { return p.Unhealthy[key] != "" })
		seen, err := p.recheck(ctx, release, repair && !blocked)
		if isRefusal(err) {
			seen.Problem = err.Error()
		} else {
			errs = append(errs, err)
		}
		if seen.Phase != plan.Succeeded {
			p.Unhealthy[release.Key()] = cmp.Or(seen.Problem, "waiting for Flux")
		}
	}
	return errors.Join(errs...)
}

func (p *pass) recheck(ctx context.Context, release *plan.Release, repair bool) (plan.Observation, error) {
	if repair {
		return p.applyRelease(ctx, "", release)
	}
	stored, err := p.readRelease(ctx, release)
	return p.checkRelease(release, stored), err
}

// checkRelease judges a HelmRelease, which may be nil, without touching it.
func (p *pass) checkRelease(release *plan.Release, stored *helmv2.HelmRelease) plan.Observation {
	if stored == nil {
		return waiting("HelmRelease %s is missing", release.Key())
	}
	if next, _ := p.site.Update(stored, release, p.Record.Good, ""); next != nil {
		return waiting("HelmRelease %s differs from the plan", release.Key())
	}
	return plan.Judge(stored)
}
