package controller

import (
	"context"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/olares"
)

// largeFanOut is the number of apps from which a change yields to smaller ones.
const largeFanOut = 100

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// edited leaves out a source's status writes, which would otherwise wake all of its apps.
var edited = builder.WithPredicates(predicate.Or[client.Object](
	predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{},
	// After a broken watch, a deletion and a creation can arrive as one update.
	predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() }},
))

func watchApps(ctx context.Context, mgr *operator.Manager, r *appReconciler, wake *queue) error {
	sources := enqueueDependants(r.client, func(obj client.Object) string {
		source, _ := observe.SourceOf(obj)
		return sourceDependency(source.Key.Namespace, source.EnvName)
	})
	b := ctrl.NewControllerManagedBy(mgr).For(&v1alpha1.AppEnv{}).WatchesRawSource(wake).
		Watches(&v1alpha1.SystemEnv{}, sources, edited).
		Watches(&v1alpha1.UserEnv{}, sources, edited)

	byName := servedTargets(mgr.Env)
	byName["Secret"], byName["Namespace"], byName["Lease"] = &corev1.Secret{}, &corev1.Namespace{}, &coordinationv1.Lease{}
	if mgr.APIs.Has(olares.Resource) {
		byName["ApplicationManager"] = &olares.ApplicationManager{}
	}
	for kind, obj := range byName {
		// Asking now makes the readiness probe wait for this cache too.
		if _, err := mgr.GetCache().GetInformer(ctx, obj); err != nil {
			return err
		}
		b = b.Watches(obj, enqueueDependants(r.client, func(obj client.Object) string {
			return dependency(kind, obj.GetNamespace(), obj.GetName())
		}))
	}
	return b.Complete(operator.RetryConflicts(r))
}

// enqueueDependants wakes the AppEnvs that depend on an object, under its old key and its new one.
func enqueueDependants(reader client.Reader, keyOf func(client.Object) string) handler.EventHandler {
	enqueue := func(ctx context.Context, q requestQueue, key string) {
		envs, err := dependants(ctx, reader, key)
		if err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Could not find the AppEnvs to wake", "dependency", key)
		}
		for i := range envs {
			request := reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&envs[i])}
			if ranked, ok := q.(priorityqueue.PriorityQueue[reconcile.Request]); ok && len(envs) >= largeFanOut {
				ranked.AddWithOpts(priorityqueue.AddOpts{Priority: new(handler.LowPriority)}, request)
			} else {
				q.Add(request)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q requestQueue) {
			// At the start every AppEnv is queued anyway.
			if !e.IsInInitialList {
				enqueue(ctx, q, keyOf(e.Object))
			}
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q requestQueue) {
			enqueue(ctx, q, keyOf(e.ObjectNew))
			if old := keyOf(e.ObjectOld); old != keyOf(e.ObjectNew) {
				enqueue(ctx, q, old)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q requestQueue) { enqueue(ctx, q, keyOf(e.Object)) },
	}
}

// watchSources serves both kinds with one controller: a request without a namespace is for a SystemEnv.
func watchSources(mgr *operator.Manager, r *sourceReconciler, wake *queue) error {
	withPeers := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, obj client.Object) []reconcile.Request {
		source, _ := observe.SourceOf(obj)
		peers, err := r.peers(ctx, source)
		if err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Could not find the sources of the same name", "source", source.Key)
		}
		requests := []reconcile.Request{{NamespacedName: source.Key}}
		for _, peer := range peers {
			requests = append(requests, reconcile.Request{NamespacedName: peer.Key})
		}
		return requests
	})
	// A change of status waits, or each write of the counts would lead straight to the next pass.
	paced := handler.Funcs{UpdateFunc: func(_ context.Context, e event.UpdateEvent, q requestQueue) {
		key := client.ObjectKeyFromObject(e.ObjectNew)
		q.AddAfter(reconcile.Request{NamespacedName: key}, r.slots.pacer.Pause(key))
	}}
	return ctrl.NewControllerManagedBy(mgr).Named("source").WatchesRawSource(wake).
		Watches(&v1alpha1.SystemEnv{}, withPeers, edited).Watches(&v1alpha1.SystemEnv{}, paced).
		Watches(&v1alpha1.UserEnv{}, withPeers, edited).Watches(&v1alpha1.UserEnv{}, paced).
		Complete(operator.RetryConflicts(r))
}

// queue lets one controller wake the other. Calls before that one starts are dropped, as it begins with all objects.
type queue struct{ started atomic.Pointer[requestQueue] }

// Start implements source.Source.
func (q *queue) Start(_ context.Context, started requestQueue) error {
	q.started.Store(&started)
	return nil
}

func (q *queue) wake(key types.NamespacedName, after time.Duration) {
	if started := q.started.Load(); started != nil {
		(*started).AddAfter(reconcile.Request{NamespacedName: key}, after)
	}
}

// waiting is the number of objects that are due for a pass.
func (q *queue) waiting() int {
	if started := q.started.Load(); started != nil {
		return (*started).Len()
	}
	return 0
}
