package controller

import (
	"context"
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// definitionReconciler decides and reports the rollouts of one kind of definition. It writes only their status.
type definitionReconciler struct {
	*shared
	kind     string
	reporter *status.Reporter
	restarts bool
	pacer    rollout.Pacer
}

func setupDefinitions(mgr *operator.Manager, state *shared, resource schema.GroupVersionResource, restarts bool) error {
	r := &definitionReconciler{shared: state, kind: mgr.APIs[resource].Kind.Kind, reporter: mgr.Reporter(resource), restarts: restarts}
	b := ctrl.NewControllerManagedBy(mgr).Named(resource.Resource).WatchesRawSource(state.definitionQueues[r.kind])
	for _, kind := range state.cluster.Kinds {
		b = b.Watches(observe.NewDefinition(kind), handler.EnqueueRequestsFromMapFunc(r.affectedBy), builder.WithPredicates(operator.Edited))
	}
	// A pass may have compared with a cached status that an earlier pass had already replaced.
	b = b.Watches(observe.NewDefinition(r.kind), handler.Funcs{
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q operator.Queue) { r.queueSoon(q, e.ObjectNew.GetName()) },
	})
	if state.gate != nil {
		b = b.Watches(&helmv2.HelmRelease{}, handler.Funcs{
			CreateFunc: func(ctx context.Context, e event.CreateEvent, q operator.Queue) { r.queueClaimants(ctx, q, e.Object) },
			DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q operator.Queue) { r.queueClaimants(ctx, q, e.Object) },
			UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q operator.Queue) {
				if operator.Edited.Update(e) || plan.Health(e.ObjectOld.(*helmv2.HelmRelease)) != plan.Health(e.ObjectNew.(*helmv2.HelmRelease)) {
					r.queueClaimants(ctx, q, e.ObjectOld, e.ObjectNew)
				}
			},
		})
	}
	return b.Complete(operator.RetryConflicts(r))
}

func (r *definitionReconciler) affectedBy(ctx context.Context, obj client.Object) []reconcile.Request {
	catalog, err := r.catalog(ctx)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot read the definitions")
		return nil
	}
	changed := plan.Decode(obj.(v1alpha1.Definition))
	var requests []reconcile.Request
	for _, d := range catalog.Affected(changed) {
		if d.Kind == r.kind {
			requests = append(requests, definitionRequest(d.Name))
		}
	}
	return requests
}

func (r *definitionReconciler) queueClaimants(ctx context.Context, q operator.Queue, releases ...client.Object) {
	catalog, err := r.catalog(ctx)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot read the definitions")
		return
	}
	for _, release := range releases {
		for _, claim := range catalog.Claims(release.(*helmv2.HelmRelease)) {
			if claim.Kind == r.kind {
				r.queueSoon(q, claim.Name)
			}
		}
	}
}

func (r *definitionReconciler) queueSoon(q operator.Queue, name string) {
	request := definitionRequest(name)
	q.AddAfter(request, r.pacer.Pause(request.NamespacedName))
}

func (r *definitionReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	catalog, err := r.catalog(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	d := catalog.Get(r.kind, req.Name)
	found := plan.Findings{Restarts: r.restarts}
	var result reconcile.Result
	switch {
	case r.gate == nil:
	case d == nil || !catalog.Governs(d):
		r.gate.Forget(rollout.Source{Kind: r.kind, Name: req.Name})
		r.pacer.Note(req.NamespacedName, 0)
	default:
		if result.RequeueAfter, err = r.roll(ctx, catalog, d, &found); err != nil {
			return reconcile.Result{}, err
		}
	}
	if d == nil {
		r.reporter.Forget(req.NamespacedName)
		return reconcile.Result{}, nil
	}

	after := d.Object.DeepCopyObject().(v1alpha1.Definition)
	*after.GetStatus() = catalog.Status(d, found)
	if err := r.reporter.Report(ctx, d.Object, after); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	return result, nil
}

// roll decides the rollout, hands the writes to the release loop, and returns when to look again.
func (r *definitionReconciler) roll(ctx context.Context, catalog *plan.Catalog, d *plan.Definition, found *plan.Findings) (time.Duration, error) {
	now := time.Now()
	decision, err := r.gate.Decide(ctx, d.Source(), d.Policy, now, func() ([]rollout.Target, error) {
		candidates, err := r.cluster.Candidates(ctx, d)
		if err != nil {
			return nil, err
		}
		withValues, err := r.cluster.PlatformValues(ctx)
		found.Fleet = catalog.Fleet(d, candidates, withValues)
		return found.Fleet.Targets, err
	})
	if err != nil {
		return 0, err
	}
	r.pacer.Note(definitionRequest(d.Name).NamespacedName, len(found.Fleet.Targets))

	var due []client.ObjectKey
	for _, step := range slices.Concat(decision.Moves, decision.Remarks) {
		due = append(due, releaseKey(step.Name))
	}
	for _, name := range found.Fleet.Unsynced {
		due = append(due, releaseKey(name))
	}
	r.releaseQueue.Add(due...)

	var recheck time.Duration
	found.Decision = &decision
	found.Troubles, recheck = r.writes.troubles(d.Desired, found.Fleet.Targets, now)
	return soonest(decision.RequeueAfter, recheck), nil
}
