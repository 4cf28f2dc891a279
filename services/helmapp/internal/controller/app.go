package controller

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

// +kubebuilder:rbac:groups=application.kubesphere.io,resources=helmapplications,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=application.kubesphere.io,resources=helmapplications/status,verbs=patch

// appReconciler is keyed by app id, so that one pass sees an app (the origin) and its store copy together.
type appReconciler struct {
	cluster
	reporter   *status.Reporter
	operations *prometheus.CounterVec
}

func setupApps(mgr *operator.Manager, c cluster) error {
	r := &appReconciler{cluster: c, reporter: mgr.Reporter(appResource)}
	r.reporter.Quiet = true
	r.operations = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "ks_cm_helm_application_operation_total", Help: "Apps and store copies that were created or deleted.",
	}, []string{"verb", "name", "appstore"})
	mgr.Collect(r.operations)
	only := prometheus.NewRegistry()
	only.MustRegister(r.operations)
	if err := mgr.AddMetricsServerExtraHandler("/kapis/metrics", promhttp.HandlerFor(only, promhttp.HandlerOpts{})); err != nil {
		return err
	}
	return mgr.Complete(ctrl.NewControllerManagedBy(mgr).Named("helmapplication").
		Watches(&plan.App{}, handler.EnqueueRequestsFromMapFunc(familiesOfApp), builder.WithPredicates(notOwnRefusal)).
		Watches(&plan.Version{}, importsLast(familyOfVersion)), r)
}

// familiesOfApp gives two ids for an origin that has the name of another app's copy.
func familiesOfApp(_ context.Context, obj client.Object) []reconcile.Request {
	return slices.Compact([]reconcile.Request{
		request(obj.(*plan.App).AppID()), request(strings.TrimSuffix(obj.GetName(), v1alpha1.CopySuffix)),
	})
}

func familyOfVersion(_ context.Context, obj client.Object) []reconcile.Request {
	if id := obj.(*plan.Version).AppID(); id != "" {
		return []reconcile.Request{request(id)}
	}
	return nil
}

func (r *appReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	family, err := r.cachedFamily(ctx, req.Name)
	if err == nil && (family.CleanupRequested() || finalizing(family.Origin)) {
		// What follows deletes data, and the cache may not show a release yet.
		family, err = r.liveFamily(ctx, req.Name)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	if family.Origin == nil {
		r.reporter.Forget(req.NamespacedName)
	}
	if family.Copy == nil && family.Namesake == nil {
		r.reporter.Forget(request(req.Name + v1alpha1.CopySuffix).NamespacedName)
	}
	err = r.converge(ctx, &family)
	if err != nil && !guard.Refused(err) {
		return reconcile.Result{}, err
	}
	// The status comes last, so that an app never says that it is in the store before its copy is.
	reportErr := r.report(ctx, family, err)
	return reconcile.Result{}, cmp.Or(reportErr, err)
}

// converge leaves in family what is stored, and empties it if there is nothing left to report on.
func (r *appReconciler) converge(ctx context.Context, family *plan.Family) error {
	for _, step := range []func(context.Context, *plan.Family) error{r.finalize, r.sync, r.cleanUp} {
		err := step(ctx, family)
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *appReconciler) sync(ctx context.Context, family *plan.Family) error {
	cached := family.Origin
	if cached != nil && plan.Live(cached) {
		prepared := plan.Prepared(cached)
		err := r.write(ctx, cached, prepared)
		if err != nil {
			return err
		}
		family.Origin = prepared
	}
	next := family.NextCopy()
	if next == nil || reflect.DeepEqual(family.Copy, next) {
		return nil
	}
	// A copy of a stale origin would stay until the next release, so the origin is read again unless it was just written.
	if cached != nil && cached.ResourceVersion == family.Origin.ResourceVersion {
		if err := r.reread(ctx, family.Origin); err != nil {
			return err
		}
	}
	err := r.write(ctx, family.Copy, next)
	if err != nil {
		return err
	}
	family.Copy = next
	return nil
}

// write creates or changes an app. next receives what is stored.
func (r *appReconciler) write(ctx context.Context, before, next *plan.App) error {
	var err error
	if before == nil {
		err = staleIfGone("create", next, r.Create(ctx, next))
	} else {
		err = r.change(ctx, before, next)
	}
	if err == nil && (before == nil || !slices.Contains(before.Finalizers, v1alpha1.AppFinalizer)) {
		r.count("creation", next)
	}
	return err
}

// report writes the status of the origin and of the copy. A refusal, if there is one, stalls the first of them.
func (r *appReconciler) report(ctx context.Context, family plan.Family, refusal error) error {
	for _, app := range []*plan.App{family.Origin, family.Copy} {
		if app == nil || (!plan.Live(app) && (refusal == nil || !finalizing(app))) {
			continue
		}
		outcome := family.Outcome(app)
		if refusal != nil {
			outcome, refusal = guard.Stalled(guard.ReasonRefused, refusal), nil
		}
		next := app.DeepCopy()
		next.Status = family.Status(app, outcome, r.clock.Now())
		err := writeStatus(ctx, r.reporter, app, next)
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *appReconciler) count(verb string, app *plan.App) {
	r.operations.WithLabelValues(verb, app.Spec.Name, strconv.FormatBool(app.IsCopy())).Inc()
}
