package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/staging"
	"github.com/quintet-dev/quintet/services/appgroup/internal/survey"
)

const (
	byOwner          = "owner"
	byOwnerReference = "ownerReference"

	// maxErrorDelay bounds how late a deadline is noticed while errors keep a group in backoff.
	maxErrorDelay = 30 * time.Second
)

func configureCache(env operator.Env, options *ctrl.Options) error {
	ours := labels.SelectorFromSet(labels.Set{v1alpha1.HeritageLabel: v1alpha1.Heritage})
	options.Cache.ByObject = map[client.Object]cache.ByObject{
		&helmv2.HelmRelease{}: {Transform: slim, Label: ours},
		&batchv1.Job{}:        {Transform: slim, Label: ours, Namespaces: map[string]cache.Config{env.Namespace: {}}},
	}
	maps.Copy(options.Cache.ByObject, health.CacheWorkloads())
	return nil
}

func slim(item any) (any, error) {
	switch obj := item.(type) {
	case *helmv2.HelmRelease:
		if health.MayHavePods(obj) {
			obj.Status.Inventory = nil
		} else {
			obj.Status.Inventory.Entries = nil
		}
		obj.Status.History = obj.Status.History[:min(len(obj.Status.History), 1)]
	case *batchv1.Job:
		obj.Spec = batchv1.JobSpec{}
	}
	return operator.Slim(item)
}

func setup(ctx context.Context, mgr *operator.Manager, opts options) error {
	apis, err := discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return fmt.Errorf("create a discovery client: %w", err)
	}
	if err := addIndexes(ctx, mgr.GetFieldIndexer()); err != nil {
		return err
	}
	workloads, err := health.IndexWorkloads(ctx, mgr.GetCache())
	if err != nil {
		return err
	}
	// This opens a port, which only a manager that starts will close. So it follows all that a change of CRDs can fail.
	store, err := staging.Setup(mgr, mgr.Namespace, opts.staging)
	if err != nil {
		return err
	}
	events := orkestraEvents{mgr.GetEventRecorder("appgroup-controller")}
	r := &reconciler{
		clock: mgr.Clock, notifier: mgr.Notifier, reports: lru.New(plan.MaxReleases), failing: newFailingGauge(), workloads: workloads,
		history: history.Store{Reader: mgr.GetAPIReader(), Writer: mgr.GetClient(), Namespace: mgr.Namespace, Operator: mgr.Name()},
		options: opts, client: mgr.GetClient(), live: mgr.GetAPIReader(), apis: mgr.APIs, store: store, runs: newRunCounter(),
		tasks:    &tasks{ctx: ctx, finished: make(chan event.GenericEvent)},
		reporter: status.NewReporter(mgr.GetClient(), events, mgr.APIs[v1alpha1.ApplicationGroups]),
	}
	r.surveyor = survey.Surveyor{
		Reader: r.live, Namespace: mgr.Namespace, Archives: opts.staging.Archives(), DisableRemediation: opts.disableRemediation,
		NamespaceExists: r.namespaceExists, Cluster: func() (helmchart.Cluster, error) { return helmchart.Discover(apis) },
		PruneRelease: mgr.APIs[helmReleases].Prune,
	}
	mgr.Collect(r.reporter, r.runs, r.failing)
	if err := mgr.Add(r.tasks); err != nil {
		return err
	}

	watches := ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.ApplicationGroup{}, builder.OnlyMetadata, builder.WithPredicates(operator.Edited)).
		Watches(&helmv2.HelmRelease{}, handler.EnqueueRequestsFromMapFunc(owningGroup)).
		Watches(&batchv1.Job{}, handler.EnqueueRequestsFromMapFunc(owningGroup)).
		WatchesRawSource(source.Channel(r.tasks.finished, &handler.EnqueueRequestForObject{})).
		WithOptions(controller.Options{
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](20*time.Millisecond, maxErrorDelay),
		})
	workloads.Watch(watches, r.groupOfRelease)
	return mgr.Complete(watches, r)
}

func addIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	owner := func(obj client.Object) []string { return []string{plan.Owner(obj)} }
	return errors.Join(
		indexer.IndexField(ctx, &helmv2.HelmRelease{}, byOwner, owner),
		indexer.IndexField(ctx, &batchv1.Job{}, byOwner, owner),
		indexer.IndexField(ctx, namespaceMetadata(), byOwnerReference, func(obj client.Object) (uids []string) {
			for _, ref := range obj.GetOwnerReferences() {
				uids = append(uids, string(ref.UID))
			}
			return uids
		}),
	)
}

func owningGroup(_ context.Context, obj client.Object) []reconcile.Request {
	name := cmp.Or(obj.GetAnnotations()[v1alpha1.GroupAnnotation], plan.Owner(obj))
	if name == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: name}}}
}
