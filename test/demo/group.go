package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// tiers are the releases of the group, in the order that they depend on each other.
var tiers = []string{"database", "cache", "api", "web"}

func shop() *appgroup.ApplicationGroup {
	return &appgroup.ApplicationGroup{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}
}

func (s *stage) installGroup(ctx context.Context) (string, error) {
	return strings.Join(tiers, " > ") + "; the cache is split out of the api chart, and a Job calls web",
		s.expectOneAtATime(ctx, tiers, "created", "ready", func() error {
			if err := s.apply(ctx, "demo/group.yaml"); err != nil {
				return err
			}
			if err := s.awaitState(ctx, shop(), status.StateReady); err != nil {
				return err
			}
			return s.awaitAnswer(ctx, "shop", "web", "/metrics", "workload_requests_total [1-9]")
		})
}

func (s *stage) breakGroup(ctx context.Context) (string, error) {
	group := shop()
	return "database went to 2.0.0, web 2.0.0 failed its migration, both are back on 1.0.0", inOrder(
		func() error {
			return s.planAndApply(ctx, "demo/group.yaml", "database, version: 1.0.0", "database, version: 2.0.0", "web, version: 1.0.0", "web, version: 2.0.0")
		},
		func() error {
			return s.await(ctx, group, func() error {
				return errors.Join(inState(group, status.StateStalled),
					expect("rolled back", meta.IsStatusConditionTrue(group.Status.Conditions, "RollbackWorkflowSucceeded"), true))
			})
		},
		func() error { return s.awaitRestarts(ctx, "shop", "database", 2) }, // forward, then back
		func() error { return s.expectImage(ctx, "shop", "database", "registry.example.com/database:1.0") },
		func() error { return s.awaitDeployed(ctx, "shop", "web", "web@1.0.0") },
	)
}

func (s *stage) deleteGroup(ctx context.Context) (string, error) {
	reversed := slices.Clone(tiers)
	slices.Reverse(reversed)
	return strings.Join(reversed, " > "), s.expectOneAtATime(ctx, reversed, "deleting", "gone", func() error {
		group := shop()
		if err := s.Client.Delete(ctx, group); err != nil {
			return err
		}
		return s.explain(group, retry(ctx, func() error {
			return expect("gone", apierrors.IsNotFound(s.Client.Get(ctx, client.ObjectKeyFromObject(group), group)), true)
		}))
	})
}

// expectOneAtATime watches the group's releases during act. Each must begin and end before the next begins.
func (s *stage) expectOneAtATime(ctx context.Context, order []string, begin, end string, act func() error) error {
	var releases helmv2.HelmReleaseList
	if err := s.Client.List(ctx, &releases, client.InNamespace("shop")); err != nil {
		return err
	}
	// The API server ends a watch that is read too slowly, as this one is during act.
	watcher, err := watchtools.NewRetryWatcherWithContext(ctx, releases.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, from metav1.ListOptions) (watch.Interface, error) {
			return s.Client.Watch(ctx, &releases, &client.ListOptions{Namespace: "shop", Raw: &from})
		},
	})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	if err := act(); err != nil {
		return err
	}

	var want, got []string
	for _, tier := range order {
		want = append(want, tier+" "+begin, tier+" "+end)
	}
	for event := range watcher.ResultChan() {
		release, ok := event.Object.(*helmv2.HelmRelease)
		if !ok {
			break
		}
		tier, what := release.Name[strings.LastIndex(release.Name, "-")+1:], milestone(event.Type, release)
		if line := fmt.Sprint(tier, " ", what); (what == begin || what == end) && !slices.Contains(got, line) {
			got = append(got, line)
		}
		if len(got) == len(want) {
			break
		}
	}
	return expect("order", got, want)
}

func milestone(event watch.EventType, release *helmv2.HelmRelease) string {
	switch {
	case event == watch.Added:
		return "created"
	case event == watch.Deleted:
		return "gone"
	case release.DeletionTimestamp != nil:
		return "deleting"
	case inState(release, status.StateReady) == nil:
		return "ready"
	}
	return ""
}

// awaitDeployed waits until a release is ready on a chart, given as name@version.
func (s *stage) awaitDeployed(ctx context.Context, namespace, name, chart string) error {
	release := &helmv2.HelmRelease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	return s.await(ctx, release, func() error {
		// Flux writes its conditions before its history.
		if err := errors.Join(inState(release, status.StateReady), expect("has a history", len(release.Status.History) > 0, true)); err != nil {
			return err
		}
		return expect("chart", release.Status.History.Latest().VersionedChartName(), chart)
	})
}
