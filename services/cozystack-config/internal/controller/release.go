package controller

import (
	"context"
	"fmt"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

var helmReleaseKind = helmv2.GroupVersion.WithKind(helmv2.HelmReleaseKind)

// releaseReconciler makes every write to a release.
type releaseReconciler struct {
	*shared
	client *guard.Client
	live   client.Reader
}

func setupReleases(ctx context.Context, mgr *operator.Manager, state *shared) error {
	if err := mgr.GetFieldIndexer().IndexField(ctx, &helmv2.HelmRelease{}, observe.KindIndex, observe.KindOf); err != nil {
		return fmt.Errorf("index HelmReleases: %w", err)
	}
	r := &releaseReconciler{shared: state, client: mgr.Client, live: mgr.GetAPIReader()}
	// Releases are visited at start-up anyway, so only a Secret that comes later is news.
	secretArrived := predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList },
		UpdateFunc: func(event.UpdateEvent) bool { return false },
	}
	waitsForChart := predicate.NewPredicateFuncs(func(obj client.Object) bool { return plan.WaitsForChart(obj.(*helmv2.HelmRelease)) })
	return mgr.Complete(ctrl.NewControllerManagedBy(mgr).
		For(&helmv2.HelmRelease{}, builder.WithPredicates(predicate.Or(operator.Edited, waitsForChart))).
		WatchesMetadata(observe.Secret(), handler.EnqueueRequestsFromMapFunc(r.releasesBeside), builder.WithPredicates(secretArrived)).
		WatchesRawSource(&state.fleet.Inbox), r)
}

func (r *releaseReconciler) releasesBeside(ctx context.Context, secret client.Object) []reconcile.Request {
	var releases helmv2.HelmReleaseList
	if err := r.client.List(ctx, &releases, client.InNamespace(secret.GetNamespace()), client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list HelmReleases", "namespace", secret.GetNamespace())
	}
	requests := make([]reconcile.Request, len(releases.Items))
	for i := range releases.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&releases.Items[i])
	}
	return requests
}

func (r *releaseReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	release := &helmv2.HelmRelease{}
	if err := r.client.Get(ctx, req.NamespacedName, release, client.UnsafeDisableDeepCopy); err != nil {
		r.attempts.Delete(req.String())
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if err := r.client.Current(release); err != nil {
		return reconcile.Result{}, err
	}
	catalog, err := r.catalog(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	claims := catalog.Claims(release)
	if len(claims) != 1 || claims[0].Err != nil {
		return reconcile.Result{}, nil
	}
	owner := claims[0]
	if suspend.Requested(release) {
		r.attempts.Delete(req.String())
	}
	if owner.Definition, _, err = r.resolve(ctx, owner.Definition); err != nil || owner.Definition == nil {
		return reconcile.Result{}, err
	}
	turn, err := r.fleet.TurnOf(ctx, sourceOf(owner.Definition), req.String())
	if err != nil {
		return reconcile.Result{}, err
	}
	revision := turn.Revision
	if plan.IsNew(release, revision.Since) {
		revision = turn.Initial
	}
	if owner.Definition, err = owner.At(revision.Data); err != nil {
		return reconcile.Result{}, err
	}
	if catalog.HoldsMove(owner.Definition, release) {
		return reconcile.Result{}, nil // its rollout skips it
	}
	if r.attemptsOn(req.String()).GaveUp(owner.Desired) && !owner.Chart.UsedBy(release) {
		turn.Stalled()
		return reconcile.Result{}, nil
	}
	sync, err := r.observe(ctx, owner.Definition, release, turn)
	if err != nil {
		return reconcile.Result{}, err
	}
	result, err := r.apply(ctx, owner, release, owner.Patch(release, sync))
	turn.Done(err)
	if guard.Lost(err) {
		err = guard.ErrStale
	}
	return result, err
}

func (r *releaseReconciler) observe(ctx context.Context, d *plan.Definition, release *helmv2.HelmRelease, turn *fanout.Turn) (plan.Sync, error) {
	err := r.client.Get(ctx, client.ObjectKey{Namespace: release.Namespace, Name: v1alpha1.PlatformValuesSecret}, observe.Secret())
	if client.IgnoreNotFound(err) != nil {
		return plan.Sync{}, fmt.Errorf("look for the Secret %s: %w", v1alpha1.PlatformValuesSecret, err)
	}
	sync := plan.Sync{HasPlatformValues: err == nil}
	if !d.Chart.UsedBy(release) {
		if plan.IsNew(release, turn.Revision.Since) && !turn.Policy.Suspended {
			sync.MayMove = true
			return sync, nil
		}
		if mark, mayMove := turn.Move(rollout.MarkOf(release)); mayMove {
			sync.MayMove, sync.Mark = true, &mark
			return sync, nil
		}
	}
	if mark, changed := turn.UpdateMark(rollout.MarkOf(release), r.workloads.Of(ctx, release)); changed {
		sync.Mark = &mark
	}
	return sync, nil
}

func (r *releaseReconciler) apply(ctx context.Context, owner plan.Claim, release *helmv2.HelmRelease, patch plan.Patch) (reconcile.Result, error) {
	if patch == nil {
		return r.wakeFlux(ctx, owner, release)
	}
	// Keeping the rollout's marks is no sign of a fight.
	if patch.OnlyMarks() {
		return reconcile.Result{}, r.write(ctx, release, patch)
	}
	name, now := plan.NameOf(release), r.clock.Now()
	attempts := r.attemptsOn(name)
	if wait := attempts.Wait(owner.Desired, now); wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	upgrades := patch.Get("spec", "chart") != nil || patch.Get("spec", "chartRef") != nil
	upgrades = upgrades && !owner.SameContent(release)
	if upgrades && attempts.Desired == owner.Desired && attempts.Upgrades > 0 {
		attempts.Writer = r.lastWriterOfChart(ctx, release)
	}
	err := r.write(ctx, release, patch)
	if err != nil {
		return reconcile.Result{}, err
	}
	ctrl.LoggerFrom(ctx).V(1).Info("Updated the release", "definition", owner.ID())
	attempts = attempts.After(owner.Desired, now)
	if upgrades {
		attempts = attempts.Upgraded()
	}
	r.attempts.Store(name, attempts)
	if attempts.Fight(now) {
		r.fleet.PassAfter(owner.Kind, client.ObjectKey{Name: owner.Name}, 0)
	}
	return reconcile.Result{}, nil
}

// lastWriterOfChart asks the API server, since the cache keeps no managed fields. It is empty if that fails.
func (r *releaseReconciler) lastWriterOfChart(ctx context.Context, release *helmv2.HelmRelease) string {
	stored := &metav1.PartialObjectMetadata{}
	stored.SetGroupVersionKind(helmReleaseKind)
	_ = r.live.Get(ctx, client.ObjectKeyFromObject(release), stored)
	for _, manager := range slices.Backward(rollout.Managers(stored, "chart", "chartRef")) {
		if manager != "quintet-"+operatorName {
			return manager
		}
	}
	return ""
}

// wakeFlux ends Flux's wait for a HelmChart that is ready.
func (r *releaseReconciler) wakeFlux(ctx context.Context, owner plan.Claim, release *helmv2.HelmRelease) (reconcile.Result, error) {
	if !plan.WaitsForChart(release) || !owner.Chart.UsedBy(release) || owner.Policy.Suspended || suspend.Requested(release) {
		return reconcile.Result{}, nil
	}
	chart, err := observe.Cluster{Reader: r.live}.Source(ctx, observe.HelmChart, owner.Chart.Source.Namespace, release.GetHelmChartName())
	if err != nil || chart.GetResourceVersion() == "" {
		return reconcile.Result{}, err
	}
	switch _, fault := chart.Revision(); {
	case fault == nil:
		return reconcile.Result{}, r.write(ctx, release, plan.Nudge(release))
	case fault.Reason == plan.ReasonResolving:
		return reconcile.Result{}, guard.ErrStale // for its backoff
	}
	return reconcile.Result{}, nil
}

func (r *releaseReconciler) write(ctx context.Context, release *helmv2.HelmRelease, patch plan.Patch) error {
	if patch.Get("spec", "valuesFrom") != nil && len(release.Spec.ValuesFrom) > 0 {
		// A merge patch replaces the list, whose entries may have fields that our types lack.
		// Should this read be newer than release, the guard refuses the write.
		stored := &unstructured.Unstructured{}
		stored.SetGroupVersionKind(helmReleaseKind)
		if err := r.live.Get(ctx, client.ObjectKeyFromObject(release), stored); err != nil {
			return err
		}
		entries, _, err := unstructured.NestedSlice(stored.Object, "spec", "valuesFrom")
		if err != nil {
			return err
		}
		patch.Set(append(entries, plan.PlatformValues), "spec", "valuesFrom")
	}
	version, err := guardedPatch(ctx, r.client, helmReleaseKind, release, patch)
	if err == nil && version == release.ResourceVersion {
		return guard.NoEffect("HelmRelease "+plan.NameOf(release),
			"it did not store the change: Flux's CRD may be too old for a field, or admission may undo it")
	}
	return err
}
