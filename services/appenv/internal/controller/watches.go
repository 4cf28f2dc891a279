package controller

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/olares"
)

// edited leaves out a source's status writes, which would otherwise wake all of its apps.
var edited = builder.WithPredicates(operator.Edited)

func watchApps(ctx context.Context, mgr *operator.Manager, b *builder.Builder, r *appReconciler, sourceCache cache.Cache,
	workloads *health.Workloads,
) error {
	sources := enqueueDependants(r.client, func(obj client.Object) string {
		source, _ := observe.SourceOf(obj)
		return dependencyOn(source)
	})
	b.For(&v1alpha1.AppEnv{}).
		Watches(&v1alpha1.SystemEnv{}, sources, edited).
		Watches(&v1alpha1.UserEnv{}, sources, edited)
	for _, empty := range observe.DataKinds {
		b = b.WatchesRawSource(source.Kind(sourceCache, empty(), sources))
	}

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
		}), builder.WithPredicates(predicate.Funcs{DeleteFunc: r.rememberDeleted}))
	}
	workloads.Watch(b, func(ctx context.Context, release client.ObjectKey) (apps []ctrl.Request) {
		envs, _ := dependants(ctx, r.client, dependency("HelmRelease", release.Namespace, release.Name)) // fails only once stopped
		for i := range envs {
			apps = append(apps, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&envs[i])})
		}
		return apps
	})
	return nil
}

// enqueueDependants wakes the AppEnvs that depend on an object, under its old key and its new one.
func enqueueDependants(reader client.Reader, keyOf func(client.Object) string) handler.EventHandler {
	enqueue := func(ctx context.Context, q operator.Queue, key string) {
		envs, err := dependants(ctx, reader, key)
		if err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Could not find the AppEnvs to wake", "dependency", key)
		}
		apps := make([]types.NamespacedName, len(envs))
		for i := range envs {
			apps[i] = client.ObjectKeyFromObject(&envs[i])
		}
		operator.Enqueue(q, apps...)
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q operator.Queue) {
			// At the start every AppEnv is queued anyway.
			if !e.IsInInitialList {
				enqueue(ctx, q, keyOf(e.Object))
			}
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q operator.Queue) {
			enqueue(ctx, q, keyOf(e.ObjectNew))
			if old := keyOf(e.ObjectOld); old != keyOf(e.ObjectNew) {
				enqueue(ctx, q, old)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q operator.Queue) { enqueue(ctx, q, keyOf(e.Object)) },
	}
}
