// Package fleet finds out what changes to many HelmReleases do, and says each distinct thing once.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/cli/internal/render"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
	grouppreview "github.com/quintet-dev/quintet/services/appgroup/preview"
)

// Change is one HelmRelease before and after a plan.
type Change = grouppreview.ReleaseChange

// chartOnly reports an After that stands for no release, and is there only to have its chart checked.
func chartOnly(change Change) bool { return change.Before == nil && change.After.Name == "" }

// Options choose how deep to look.
type Options struct {
	// Diff renders each release. Without it, only the charts' versions and names are checked.
	Diff   bool
	Limits render.Limits
	// NewAPIs are those of the CRDs that are applied with the changes.
	NewAPIs []string
	// Published is as in [render.Setting].
	Published map[string]bool
	// Progress, if set, is told how many releases are done.
	Progress func(done, total int)
}

const (
	// batchSize bounds how many releases' differences are in memory before they are merged with like ones.
	batchSize = 64
	// parallel is above the number of rendering workers, so that they do not wait for downloads.
	parallel = 8
)

type examiner struct {
	charts *charts
	// pool is nil without Options.Diff.
	pool *render.Pool
}

// Examine only reads. What it may not read is in the report, and is no error.
func Examine(ctx context.Context, c *cluster.Cluster, changes []Change, options Options) (*Report, error) {
	e := examiner{charts: newCharts(c)}
	if options.Diff && len(changes) > 0 {
		served, err := helmchart.Discover(c.Discovery)
		if err != nil {
			return nil, err
		}
		served.APIVersions = append(served.APIVersions, options.NewAPIs...)
		e.pool = render.NewPool(options.Limits, render.Setting{Cluster: served, Published: options.Published}, reader(c.Client))
		defer e.pool.Close()
	}
	progress := options.Progress
	if progress == nil {
		progress = func(int, int) {}
	}
	defer progress(len(changes), len(changes))
	merged, done := newMerger(), 0
	for batch := range slices.Chunk(changes, batchSize) {
		progress(done, len(changes))
		found := make([][]item, len(batch))
		workers, ctx := errgroup.WithContext(ctx)
		workers.SetLimit(parallel)
		for i, change := range batch {
			workers.Go(func() (err error) {
				found[i], err = e.examine(ctx, change)
				return err
			})
		}
		if err := workers.Wait(); err != nil {
			return nil, err
		}
		for i, change := range batch {
			merged.add(memberOf(change), found[i])
		}
		done += len(batch)
	}
	return merged.report(), nil
}

// reader lets templates and valuesFrom read the cluster with the caller's rights.
func reader(c client.Reader) render.ReadFunc {
	return func(ctx context.Context, query render.Query) (text []byte, err error) {
		object, list := &unstructured.Unstructured{}, &unstructured.UnstructuredList{}
		var read interface{ MarshalJSON() ([]byte, error) }
		if query.Name != "" {
			object.SetAPIVersion(query.APIVersion)
			object.SetKind(query.Kind)
			read, err = object, c.Get(ctx, client.ObjectKey{Namespace: query.Namespace, Name: query.Name}, object)
		} else {
			list.SetAPIVersion(query.APIVersion)
			list.SetKind(query.Kind + "List")
			read, err = list, c.List(ctx, list, client.InNamespace(query.Namespace))
		}
		switch {
		case client.IgnoreNotFound(err) != nil:
			return nil, errors.New(cluster.Reason(err))
		case err != nil:
			return nil, nil
		}
		return read.MarshalJSON()
	}
}

func (e examiner) examine(ctx context.Context, change Change) (items []item, err error) {
	running := deployed(change.Before)
	var job render.Job
	var next *chart
	if change.After != nil && (e.pool != nil || running == nil || !sameChart(change)) {
		if next, err = e.charts.next(ctx, change, running); err != nil {
			return []item{chartProblem(err)}, nil
		}
	}
	if reason := reinstallReason(change, running, next); reason != "" {
		job.Reinstall, items = true, append(items, finding(render.Reinstall, "Flux uninstalls the release and installs it anew, "+reason))
	}
	if e.pool == nil || chartOnly(change) {
		return items, nil
	}
	remote := func(release *helmv2.HelmRelease) bool { return release != nil && release.Spec.KubeConfig != nil }
	if remote(change.Before) || remote(change.After) {
		return append(items, finding(unread, "it has a kubeConfig, and so runs in another cluster")), nil
	}

	var previous *chart
	if running != nil {
		if previous, err = e.charts.running(ctx, change.Before, running); err == nil {
			job.Before, err = previous.release(change.Before, running.Version)
		}
		if err != nil {
			return append(items, finding(unread, "the chart that runs now: "+err.Error())), nil
		}
	}
	if next != nil {
		revision := 1
		if running != nil && !job.Reinstall {
			revision = change.Before.Status.History.Latest().Version + 1
		}
		if job.After, err = next.release(change.After, revision); err != nil {
			return append(items, chartProblem(err)), nil
		}
	}
	result, err := e.pool.Run(ctx, job)
	return slices.Concat(items, itemsOf(result), caveats(change, running, next)), err
}

func itemsOf(result render.Result) (items []item) {
	switch {
	case result.Unread != "":
		return []item{finding(unread, result.Unread)}
	case result.After.Failure != "":
		return []item{finding(render.RenderFailure, "fails to render: "+result.After.Failure)}
	case result.Before.Failure != "":
		return []item{finding(unread, "what runs now does not render, so nothing can be compared: "+result.Before.Failure)}
	case len(result.Changes) == 0:
		items = append(items, finding(unchanged, ""))
	}
	for _, change := range result.Changes {
		items = append(items, item{class: difference, Change: change})
	}
	for _, danger := range result.Dangers {
		items = append(items, item{class: danger.Class, message: danger.Message, unless: danger.Unless})
	}
	for _, api := range result.NewAPIs {
		items = append(items, finding(newAPI, api))
	}
	for _, text := range result.Notes {
		items = append(items, finding(note, text))
	}
	return items
}

func caveats(change Change, running *helmv2.Snapshot, next *chart) (items []item) {
	if next != nil && next.caveat != "" {
		items = append(items, finding(note, next.caveat))
	}
	if running != nil && !meta.IsStatusConditionTrue(change.Before.Status.Conditions, "Ready") {
		items = append(items, finding(note, "it is not ready, so what runs may differ from the values that it is compared with"))
	}
	return items
}

func chartProblem(err error) item {
	if errors.Is(err, errNoSuchChart) {
		return finding(render.MissingChart, err.Error())
	}
	return finding(unread, "the new chart: "+err.Error())
}

// deployed returns the revision whose objects are in the cluster, or nil if nothing is installed.
func deployed(release *helmv2.HelmRelease) *helmv2.Snapshot {
	if release == nil {
		return nil
	}
	latest := release.Status.History.Latest()
	if latest == nil || latest.Status == "uninstalled" {
		return nil
	}
	for _, snapshot := range release.Status.History {
		if snapshot.Status == "deployed" {
			return snapshot
		}
	}
	return latest
}

// reinstallReason follows helm-controller, which uninstalls a release whose Helm release would have another identity.
func reinstallReason(change Change, running *helmv2.Snapshot, next *chart) string {
	before, after := change.Before, change.After
	switch {
	case running == nil || after == nil:
		return ""
	case render.ReleaseName(after) != render.ReleaseName(before) || after.GetReleaseNamespace() != before.GetReleaseNamespace() ||
		after.GetStorageNamespace() != before.GetStorageNamespace():
		return "as its name or namespace changes"
	case next != nil && next.name != running.ChartName &&
		after.GetUpgrade().GetChartNameChangeStrategy() != helmv2.ChartNameChangeStrategyInPlaceUpdate:
		return fmt.Sprintf("as the chart's name changes from %s to %s; upgrade.chartNameChangeStrategy: InPlaceUpdate prevents that",
			running.ChartName, next.name)
	}
	return ""
}

// item is one thing that is true of one release: a difference in an object, or else a message.
type item struct {
	class render.Class
	diff.Change
	message string
	// unless is an API that ends a danger, if the plan brings it.
	unless string
}

func finding(class render.Class, message string) item { return item{class: class, message: message} }
