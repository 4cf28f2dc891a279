package controller

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/utils/keymutex"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

const (
	concurrentChecks = 4
	fileNameLocks    = 1024
)

func setupVersions(mgr *operator.Manager, c cluster, store *bucket.Bucket, recent *archive.Cache, retryInterval time.Duration) error {
	r := &versionReconciler{
		cluster: c, reporter: mgr.Reporter(versionResource), store: store, recent: recent, retryInterval: retryInterval,
		checks: semaphore.NewWeighted(concurrentChecks), fileNames: keymutex.NewHashed(fileNameLocks),
	}
	r.reporter.Quiet = true

	// All of an app's versions care whether it exists. Only those being deleted wait for its status.
	comesOrGoes := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() || e.ObjectOld.(*plan.App).IsCopy() != e.ObjectNew.(*plan.App).IsCopy()
	}}
	ofOrigin := func(app *plan.App, v *plan.Version) bool { return app.Name == v.AppID() }
	deleted := func(_ *plan.App, v *plan.Version) bool { return v.DeletionTimestamp != nil }
	return ctrl.NewControllerManagedBy(mgr).Named("helmapplicationversion").
		Watches(&plan.Version{}, importsLast(itself)).
		Watches(&plan.Version{}, handler.EnqueueRequestsFromMapFunc(r.rivalsOf)).
		Watches(&plan.App{}, r.versionsOfApp(ofOrigin), builder.WithPredicates(comesOrGoes)).
		Watches(&plan.App{}, r.versionsOfApp(deleted)).
		Complete(operator.RetryConflicts(r))
}

// importsLast has the news of an imported version wait for all other work. A start on a full store then serves
// every version before it writes their conditions, and holds up no new release.
func importsLast(affected handler.MapFunc) handler.EventHandler {
	ordinary := handler.EnqueueRequestsFromMapFunc(affected)
	update := func(ctx context.Context, e event.UpdateEvent, q operator.Queue) {
		if !plan.Imported(e.ObjectOld.(*plan.Version), e.ObjectNew.(*plan.Version)) {
			ordinary.Update(ctx, e, q)
			return
		}
		for _, req := range append(affected(ctx, e.ObjectOld), affected(ctx, e.ObjectNew)...) {
			operator.EnqueueAt(q, operator.LastPriority, req.NamespacedName)
		}
	}
	return handler.Funcs{CreateFunc: ordinary.Create, UpdateFunc: update, DeleteFunc: ordinary.Delete}
}

func itself(_ context.Context, obj client.Object) []reconcile.Request {
	return []reconcile.Request{request(obj.GetName())}
}

func (r *versionReconciler) rivalsOf(ctx context.Context, obj client.Object) []reconcile.Request {
	return r.requests(ctx, byFileName, plan.FileName(obj.(*plan.Version)), func(v *plan.Version) bool { return v.Name != obj.GetName() })
}

func (r *versionReconciler) versionsOfApp(match func(*plan.App, *plan.Version) bool) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, obj client.Object) []reconcile.Request {
		app := obj.(*plan.App)
		return r.requests(ctx, byApp, app.AppID(), func(v *plan.Version) bool { return match(app, v) })
	})
}

func (r *versionReconciler) requests(ctx context.Context, index, value string, match func(*plan.Version) bool) []reconcile.Request {
	versions, err := r.versionsBy(ctx, index, value)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the versions that a change affects")
	}
	var requests []reconcile.Request
	for i := range versions {
		if match(&versions[i]) {
			requests = append(requests, request(versions[i].Name))
		}
	}
	return requests
}
