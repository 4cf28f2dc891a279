package controller

import (
	"context"
	"fmt"
	"slices"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

// A new release's HelmChart is made while its dependencies install, so that Flux has the chart when its turn comes.
// helm-controller then takes the HelmChart over, and labels it with the release's name.

// prefetch makes the HelmCharts of the releases that come next.
func (p *pass) prefetch(ctx context.Context, runID string, releases []*plan.Release) error {
	for _, release := range releases {
		key := p.site.HelmChartKey(release)
		if key.Name == "" || p.mayHaveNamesake(ctx, release) {
			continue
		}
		if err := p.readPrefetched(ctx); err != nil {
			return err
		}
		if p.prefetched[key] != nil {
			continue
		}
		if err := p.beforeWrite(ctx, runID, release); err != nil {
			return err
		}
		chart := p.site.HelmChart(release)
		if err := p.client.Create(ctx, chart); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("create HelmChart %s: %w", key, err)
		}
	}
	return nil
}

func (p *pass) mayHaveNamesake(ctx context.Context, release *plan.Release) bool {
	return slices.ContainsFunc(p.site.Namesakes(release), func(key client.ObjectKey) bool {
		return p.namespaceExists(ctx, key.Namespace)
	})
}

// readPrefetched lists, once in a pass, the HelmCharts of any group that Flux has not taken over.
func (p *pass) readPrefetched(ctx context.Context) error {
	if p.prefetched != nil {
		return nil
	}
	selector, err := labels.Parse(plan.PrefetchedLabel + ",!" + health.ReleaseNameLabel)
	if err != nil {
		return err
	}
	var charts sourcev1.HelmChartList
	if err := p.live.List(ctx, &charts, client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return fmt.Errorf("list HelmCharts: %w", err)
	}
	p.prefetched = map[client.ObjectKey]*sourcev1.HelmChart{}
	for i := range charts.Items {
		p.prefetched[client.ObjectKeyFromObject(&charts.Items[i])] = &charts.Items[i]
	}
	return nil
}

// clearPrefetched removes a HelmChart that was made for another plan. helm-controller would correct it, but might
// first install what its cache still shows.
func (p *pass) clearPrefetched(ctx context.Context, release *plan.Release) (inTheWay bool, err error) {
	if err := p.readPrefetched(ctx); err != nil {
		return false, err
	}
	chart := p.prefetched[p.site.HelmChartKey(release)]
	if chart == nil || (chart.DeletionTimestamp == nil && plan.SameChart(chart, p.site.HelmChart(release))) {
		return false, nil
	}
	if chart.DeletionTimestamp == nil {
		err = p.client.Delete(ctx, chart, client.Preconditions{ResourceVersion: &chart.ResourceVersion})
	}
	return true, client.IgnoreNotFound(err)
}

// leftPrefetched returns the group's HelmCharts whose release never came.
func (p *pass) leftPrefetched(ctx context.Context) (left []client.Object, err error) {
	p.prefetched = nil
	err = p.readPrefetched(ctx)
	for _, chart := range p.prefetched {
		if plan.Owner(chart) == plan.LabelValue(p.Group.Name) && chart.DeletionTimestamp == nil {
			left = append(left, chart)
		}
	}
	return left, err
}
