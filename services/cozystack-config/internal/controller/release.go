package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// cacheLag is how soon to look again at a cache that is behind.
const cacheLag = 100 * time.Millisecond

var helmReleaseKind = helmv2.GroupVersion.WithKind(helmv2.HelmReleaseKind)

var errNoEffect = errors.New("the API server did not store the change: Flux's CRD may be too old for a field, or admission may undo it")

// releaseReconciler makes every write to a release.
type releaseReconciler struct {
	*shared
	client client.Client
	live   client.Reader
}

func setupReleases(ctx context.Context, mgr *operator.Manager, state *shared) error {
	if err := mgr.GetFieldIndexer().IndexField(ctx, &helmv2.HelmRelease{}, observe.KindIndex, observe.KindOf); err != nil {
		return fmt.Errorf("index HelmReleases: %w", err)
	}
	state.gate = rollout.NewGate(rollout.CatchUp(mgr.GetAPIReader(), mgr.GetClient(), &helmv2.HelmRelease{}))
	r := &releaseReconciler{shared: state, client: mgr.GetClient(), live: mgr.GetAPIReader()}
	// Releases are visited at start-up anyway, so only a Secret that comes later is news.
	secretArrived := predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList },
		UpdateFunc: func(event.UpdateEvent) bool { return false },
	}
	return ctrl.NewControllerManagedBy(mgr).
		For(&helmv2.HelmRelease{}, builder.WithPredicates(operator.Edited)).
		WatchesMetadata(observe.Secret(), handler.EnqueueRequestsFromMapFunc(r.releasesBeside), builder.WithPredicates(secretArrived)).
		WatchesRawSource(&state.releaseQueue).
		Complete(operator.RetryConflicts(r))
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
		r.writes.forget(req.String())
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	last := r.writes.get(req.String())
	if last.replaced == release.ResourceVersion {
		// The cache has yet to show our last write, so another could only conflict.
		return reconcile.Result{RequeueAfter: cacheLag}, nil
	}
	catalog, err := r.catalog(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	claims := catalog.Claims(release)
	if len(claims) != 1 {
		return reconcile.Result{}, nil
	}
	owner := claims[0]
	sync, err := r.observe(ctx, owner.Definition, release)
	if err != nil {
		return reconcile.Result{}, err
	}
	patch := owner.Patch(release, sync)
	if patch == nil {
		if last.Failure != "" {
			last.Failure = ""
			r.record(owner.Definition, release, last)
		}
		return reconcile.Result{}, nil
	}
	return r.apply(ctx, owner, release, patch, last)
}

func (r *releaseReconciler) observe(ctx context.Context, d *plan.Definition, release *helmv2.HelmRelease) (plan.Sync, error) {
	err := r.client.Get(ctx, client.ObjectKey{Namespace: release.Namespace, Name: v1alpha1.PlatformValuesSecret}, observe.Secret())
	if client.IgnoreNotFound(err) != nil {
		return plan.Sync{}, fmt.Errorf("look for the Secret %s: %w", v1alpha1.PlatformValuesSecret, err)
	}
	sync := plan.Sync{HasPlatformValues: err == nil, MayMove: !d.Policy.Staged()}

	target := d.Target(release)
	if mark, open := r.gate.Slot(d.Source(), target.Name); open && !target.Current {
		sync.MayMove, sync.Mark = true, &mark
	} else if mark, changed := rollout.Remark(d.Policy, target, time.Now()); changed {
		sync.Mark = &mark
	}
	return sync, nil
}

func (r *releaseReconciler) apply(ctx context.Context, owner plan.Claim, release *helmv2.HelmRelease, patch plan.Patch, last write) (reconcile.Result, error) {
	desired := owner.Desired
	// Keeping the rollout's marks is no sign of a fight.
	bookkeeping := patch.OnlyMarks()
	if wait := last.Wait(desired, time.Now()); wait > 0 && (last.Failure != "" || !bookkeeping) {
		return reconcile.Result{RequeueAfter: wait}, nil
	}

	err := r.write(ctx, release, patch)
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || ctx.Err() != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	next := last
	if err != nil || !bookkeeping {
		next.Attempts = last.After(desired, err, time.Now())
	}
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot update the release", "definition", owner.ID())
		r.record(owner.Definition, release, next)
		return reconcile.Result{RequeueAfter: max(next.Wait(desired, time.Now()), time.Millisecond)}, nil
	}
	ctrl.LoggerFrom(ctx).V(1).Info("Updated the release", "definition", owner.ID())
	next.replaced, next.Failure = release.ResourceVersion, ""
	r.record(owner.Definition, release, next)
	return reconcile.Result{}, nil
}

// record remembers a write, and tells the definition if that starts or ends some trouble.
func (r *releaseReconciler) record(d *plan.Definition, release *helmv2.HelmRelease, next write) {
	name, now := plan.NameOf(release), time.Now()
	news := r.writes.get(name).Trouble(now) != next.Trouble(now)
	r.writes.set(name, next)
	if news {
		r.definitionQueues[d.Kind].AddAfter(client.ObjectKey{Name: d.Name}, rollout.MinPause)
	}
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
		return errNoEffect
	}
	return err
}
