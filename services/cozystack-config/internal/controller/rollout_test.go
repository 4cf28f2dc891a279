package controller

import (
	"context"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

func TestACanaryMustBeReadyForTheGenerationWritten(t *testing.T) {
	w := newWorld(t)
	d, releases := w.definition("redis", "Redis"), w.releases(3)
	canary := releases[2]
	for _, release := range releases[:2] {
		w.patch(release, `metadata: {labels: {quintet.dev/wave: "1"}}`)
	}
	w.annotate(d, `quintet.dev/max-in-flight: "2"`)
	w.moveTo(d, "v2")
	op := w.run()

	w.awaitSource(canary, "v2")
	require.Equal(t, metav1.ConditionTrue, canary.Status.Conditions[0].Status)
	assert.Equal(t, []string{"v1", "v1", "v2"}, w.sources(op))
	w.await(d, func(c *assert.CollectT) {
		assert.Equal(c, &rollout.Counts{Total: 3, Moved: 1, Waiting: 2}, d.Status.Rollout)
	})

	for _, release := range []*helmv2.HelmRelease{canary, releases[0], releases[1]} {
		w.settle(release, "v2", true)
	}
	w.awaitReason(d, rollout.ReasonComplete)
	for _, release := range releases {
		w.await(release, func(c *assert.CollectT) { assert.Empty(c, release.Annotations) })
	}
}

func TestABadChartStopsAtTheFirstBatchAndARevertHealsIt(t *testing.T) {
	w := newWorld(t)
	d, releases := w.definition("redis", "Redis"), w.releases(4)
	w.annotate(d, `quintet.dev/max-in-flight: 50%`)
	op := w.run()
	w.moveTo(d, "bad")
	w.awaitSource(releases[1], "bad")
	w.settle(releases[0], "bad", false)
	assert.Contains(t, w.awaitReason(d, rollout.ReasonHalted), plan.NameOf(releases[0]))
	w.awaitEvent(d, rollout.ReasonHalted, plan.NameOf(releases[0]))

	t.Log("neither a retry by Flux, a free slot nor a new process lifts the halt")
	w.await(releases[0], func(c *assert.CollectT) { assert.True(c, rollout.MarkOf(releases[0]).Failed) })
	releases[0].Status.Conditions[0].Status = metav1.ConditionUnknown
	require.NoError(t, env.Client.Status().Update(t.Context(), releases[0]))
	w.settle(releases[1], "bad", true)
	op.Stop()
	op = w.run()
	assert.Equal(t, []string{"bad", "bad", "v1", "v1"}, w.sources(op))

	w.moveTo(d, "v1")
	w.settle(releases[0], "v1", true)
	w.settle(releases[1], "v1", true)
	w.awaitReason(d, rollout.ReasonComplete)
	assert.Empty(t, d.Status.FailedReleases)
}

func TestAReleaseThatWasAlreadyBrokenStopsNoOther(t *testing.T) {
	w := newWorld(t)
	d, releases := w.definition("redis", "Redis"), w.releases(3)
	broken := releases[1]
	require.NoError(t, w.verdict(broken, false))
	w.annotate(d, `quintet.dev/max-in-flight: "1"`)
	w.moveTo(d, "v2")
	w.run()

	w.settle(broken, "v2", false)
	w.settle(releases[0], "v2", true)
	w.settle(releases[2], "v2", true)
	assert.Contains(t, w.awaitReason(d, rollout.ReasonComplete), plan.NameOf(broken))
	assert.Equal(t, []string{plan.NameOf(broken)}, d.Status.FailedReleases)
	assert.Equal(t, &rollout.Counts{Total: 3, Moved: 3, Healthy: 2, Failed: 1}, d.Status.Rollout)
}

func TestAMalformedPolicyHoldsAndATimeoutHalts(t *testing.T) {
	w := newWorld(t)
	d, releases := w.definition("redis", "Redis"), w.releases(2)
	w.annotate(d, "quintet.dev/max-in-flight: one")
	w.moveTo(d, "v2")
	op := w.run()
	assert.Contains(t, w.awaitReason(d, rollout.ReasonInvalid), `quintet.dev/max-in-flight is "one"`)
	assert.Equal(t, []string{"v1", "v1"}, w.sources(op))

	w.annotate(d, `quintet.dev/max-in-flight: "1"`)
	w.awaitSource(releases[0], "v2")
	testenv.ClockOf(t).Advance(rollout.DefaultTargetTimeout)
	w.awaitReason(d, rollout.ReasonHalted)
	w.annotate(d, `quintet.dev/max-failures: "1"`)
	w.awaitSource(releases[1], "v2")
}

func TestTheCapHoldsWhileTheOperatorIsKilled(t *testing.T) {
	const fleet, limit = 200, 5
	w := newWorld(t)
	d := w.definition("redis", "Redis")
	w.releases(fleet)
	var list helmv2.HelmReleaseList
	require.NoError(t, env.Client.List(t.Context(), &list, client.InNamespace(w.namespace), client.Limit(1)))
	// A watch gives every version in the order of storage, so no peak can slip between two looks.
	changes, err := env.Client.Watch(t.Context(), &list, client.InNamespace(w.namespace),
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})
	require.NoError(t, err)
	defer changes.Stop()
	w.annotate(d, `quintet.dev/max-in-flight: "5"`)
	w.moveTo(d, "v2")
	op := w.run()

	inFlight, moved := map[string]*helmv2.HelmRelease{}, map[string]bool{}
	for len(moved) < fleet || len(inFlight) > 0 {
		var change watch.Event
		select {
		case change = <-changes.ResultChan():
		case <-time.After(testenv.Timeout):
		}
		require.Equal(t, watch.Modified, change.Type, "after %d moves: %v", len(moved), change.Object)
		release := change.Object.(*helmv2.HelmRelease)
		if release.Status.ObservedGeneration == release.Generation {
			delete(inFlight, release.Name)
			continue
		}
		inFlight[release.Name], moved[release.Name] = release, true
		require.LessOrEqual(t, len(inFlight), limit)
		if len(moved) == 62 || len(moved) == 133 {
			op.Stop()
			op = w.run()
		}
		// Verdicts wait for a full batch, which leaves the operator time to overshoot.
		if len(moved)%limit == 0 {
			for _, release := range inFlight {
				require.NoError(t, w.verdict(release, true))
			}
		}
	}
	w.awaitReason(d, rollout.ReasonComplete)
	assert.Equal(t, &rollout.Counts{Total: fleet, Moved: fleet, Healthy: fleet}, d.Status.Rollout)
}

// laggingCache serves an earlier version of a release for its first reads.
type laggingCache struct {
	client.Client
	stale *helmv2.HelmRelease
	reads int
}

func (c *laggingCache) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	if c.reads++; c.reads <= 3 {
		c.stale.DeepCopyInto(obj.(*helmv2.HelmRelease))
		return nil
	}
	return c.Client.Get(ctx, key, obj, opts...)
}

func TestANewLeaderWaitsForItsCacheToShowEarlierMoves(t *testing.T) {
	w := newWorld(t)
	release := w.releases(2)[1]
	cache := &laggingCache{Client: env.Client, stale: release.DeepCopy()}
	w.annotate(release, `quintet.dev/moved-at: "2026-01-01T00:00:00Z"`)

	require.NoError(t, fanout.CatchUp(env.Client, cache, &helmv2.HelmRelease{})(t.Context()))
	assert.Equal(t, 4, cache.reads)
}

func TestABadFirstChartVersionHaltsSinceThereIsNoneToReturnTo(t *testing.T) {
	w := newWorld(t)
	d, release := &v1alpha1.CozystackResourceDefinition{}, &helmv2.HelmRelease{}
	const chart = "sourceRef: {kind: HelmRepository, name: apps, namespace: flux}"
	w.create(d, `
metadata: {name: redis, labels: {quintet.dev/staged: "true"}}
spec: {application: {kind: Redis}, release: {chart: {name: redis, %s}}}`, chart)
	w.create(release, `
metadata: {name: a, namespace: %s, labels: {%s: Redis, %s: %s}}
spec: {chart: {spec: {chart: redis, version: 1.0.0, %s}}}`, w.namespace, v1alpha1.KindLabel, v1alpha1.GroupLabel, v1alpha1.ApplicationGroup, chart)
	require.NoError(t, w.verdict(release, true))
	w.run()
	w.awaitReason(d, rollout.ReasonComplete)

	w.annotate(d, "quintet.dev/chart-version: 2.0.0")
	w.await(release, func(c *assert.CollectT) { assert.Equal(c, "2.0.0", release.Spec.Chart.Spec.Version) })
	require.NoError(t, w.verdict(release, false))
	assert.Contains(t, w.awaitReason(d, rollout.ReasonHalted), "would not undo it")
}
