package preview

import (
	"cmp"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/split"
)

// ReleaseChange is a HelmRelease before and after a step. Before is nil for an install, and After for a removal.
// Unlike the rest of a Result, it holds values.
type ReleaseChange struct {
	Before, After *helmv2.HelmRelease
	// Repository is the source that the operator would make for After, and Archive the part that it would stage.
	Repository *sourcev1.HelmRepository
	Archive    []byte
	// Version, if set, is the version or range to take from After's OCIRepository, in place of the one that it selects.
	Version string
}

// addSteps describes the rollout that the record has begun, wave by wave.
func (r *Result) addSteps(site plan.Site, record *plan.Record, stored map[string]*helmv2.HelmRelease, parts []split.Part) {
	waves, last := plan.Waves(record.Plan.Releases), 0
	for _, release := range plan.InOrder(record.Plan.Releases) {
		step, change := describe(record, release, waves[release.Key()]), ReleaseChange{Before: stored[release.Key()]}
		step.Action, step.To, last = Leave, release.Chart.SourceVersion, step.Wave
		if release.Deploys() && change.Before == nil {
			step.Action, step.From, change.After = Install, "", site.HelmRelease(release)
		} else if release.Deploys() {
			change.After, step.Fields = site.Update(change.Before, release, record.Good, "")
			if len(step.Fields) > 0 {
				step.Action = Upgrade
			}
		}
		r.Steps = append(r.Steps, step)
		if step.Action != Leave {
			change.setSource(site, release.Chart, parts)
			r.Releases = append(r.Releases, change)
		}
	}

	dropped := slices.DeleteFunc(record.Inventory.Releases(), func(release *plan.Release) bool { return waves[release.Key()] > 0 })
	toRemove, depths := record.ToRemove(record.Forward), plan.Waves(dropped)
	slices.SortStableFunc(dropped, func(a, b *plan.Release) int { return depths[b.Key()] - depths[a.Key()] })
	for _, release := range dropped {
		step := describe(record, release, last+1+depths[dropped[0].Key()]-depths[release.Key()])
		step.Action = Prune
		if !slices.Contains(toRemove, release) {
			step.Action, step.Jobs = Keep, nil
		} else if before := stored[release.Key()]; before != nil {
			r.Releases = append(r.Releases, ReleaseChange{Before: before})
		}
		r.Steps = append(r.Steps, step)
	}
}

func describe(record *plan.Record, release *plan.Release, wave int) Step {
	step := Step{Wave: wave, Application: release.App, Subchart: release.Subchart, Release: release.Key(), After: release.After}
	if entry := record.Inventory[release.Key()]; entry != nil {
		step.From = cmp.Or(entry.Chart.SourceVersion, entry.Chart.Version)
	}
	for _, executor := range release.Workflow {
		if executor.Type == v1alpha1.CustomExecutor || executor.Type == v1alpha1.KeptnExecutor {
			step.Jobs = append(step.Jobs, executor.Name)
		}
	}
	return step
}

func (c *ReleaseChange) setSource(site plan.Site, chart plan.Chart, parts []split.Part) {
	switch source := chart.Source; {
	case source.Staged:
		for _, part := range parts {
			if part.Name == chart.Name && part.Version == chart.Version {
				c.Archive = part.Archive
			}
		}
	case source.Ref.Name == "":
		c.Repository = site.HelmRepository(source)
	case source.Ref.Kind == sourcev1.OCIRepositoryKind && source.Digest == "":
		// The operator's pinned copy does not exist yet, so the user's own stands in.
		c.After.Spec.ChartRef.Name = source.Ref.Name
		if plan.OCIReference(chart) != nil {
			c.Version = chart.Version
		}
	}
}
