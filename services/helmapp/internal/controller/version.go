package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
	"github.com/quintet-dev/quintet/services/helmapp/internal/observe"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

// +kubebuilder:rbac:groups=application.kubesphere.io,resources=helmapplicationversions,verbs=get;list;watch;patch;delete
// +kubebuilder:rbac:groups=application.kubesphere.io,resources=helmapplicationversions/status,verbs=patch

type versionReconciler struct {
	cluster
	reporter *status.Reporter
	// store is nil without a bucket.
	store         *bucket.Bucket
	recent        *archive.Cache
	retryInterval time.Duration
	// checks bounds how many packages are being unpacked.
	checks *semaphore.Weighted
	// fileNames keeps two versions from being given the same file name at once.
	fileNames keymutex.KeyMutex
}

func (r *versionReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	v := &plan.Version{}
	if err := r.Get(ctx, req.NamespacedName, v); apierrors.IsNotFound(err) {
		r.reporter.Forget(req.NamespacedName)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	if v.DeletionTimestamp != nil {
		return r.finalize(ctx, v)
	}
	if !plan.Live(v) {
		return reconcile.Result{}, nil
	}

	facts := plan.VersionFacts{HasBucket: r.store != nil}
	if err := r.observePackage(ctx, v, &facts); err != nil {
		return reconcile.Result{}, err
	}
	next, err := r.apply(ctx, v, facts)
	if err != nil {
		return reconcile.Result{}, err
	}
	if next.Outcome.State == status.StateReady && plan.Imported(v, next.Next) {
		// The event of that write brings the version back for its conditions.
		return reconcile.Result{}, nil
	}
	return r.report(ctx, next.Next, next.Outcome)
}

func (r *versionReconciler) observePackage(ctx context.Context, v *plan.Version, facts *plan.VersionFacts) error {
	if !plan.NeedsPackage(v, facts.HasBucket) {
		return nil
	}
	// What goes to a bucket is read afresh, as no guard covers that write.
	if data, known := r.recent.Get(v.Spec.CachedDataSum); known && !facts.HasBucket {
		v.Spec.Data = data
	} else if plan.Inline(v) {
		if err := r.reread(ctx, v); err != nil {
			return err
		}
	}
	if err := r.checks.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.checks.Release(1)
	facts.Package, facts.PackageErr = observe.Package(ctx, v, r.store)
	return nil
}

func (r *versionReconciler) apply(ctx context.Context, v *plan.Version, facts plan.VersionFacts) (next plan.VersionPlan, err error) {
	if plan.WantsClaim(v) {
		r.fileNames.LockKey(plan.FileName(v))
		defer r.fileNames.UnlockKey(plan.FileName(v)) //nolint:errcheck // always nil
	}
	if facts.PackageErr == nil {
		if facts.Rivals, err = r.observeRivals(ctx, v); err != nil {
			return next, err
		}
	}
	if facts.App, err = observe.Origin(ctx, r.cache, v.AppID()); err != nil {
		return next, err
	}
	facts.Now = time.Now()

	next = plan.ForVersion(v, facts)
	if next.Move {
		switch err := r.move(ctx, v, facts.Package.Bytes); {
		case apierrors.IsConflict(err):
			return next, err
		case err != nil:
			next.Outcome = unavailable(v, err)
		default:
			plan.MarkMoved(next.Next)
		}
	}
	return next, r.change(ctx, v, next.Next)
}

// observeRivals confirms the rivals of a version that wants its file name, as the cache may not show that one has just got it.
func (r *versionReconciler) observeRivals(ctx context.Context, v *plan.Version) ([]plan.Version, error) {
	rivals, err := r.versionsBy(ctx, byFileName, plan.FileName(v))
	for i := 0; i < len(rivals) && err == nil && plan.WantsClaim(v); i++ {
		if rivals[i].Name != v.Name {
			err = r.reread(ctx, rivals[i].DeepCopy())
		}
	}
	return rivals, err
}

func (r *versionReconciler) move(ctx context.Context, v *plan.Version, data []byte) error {
	keys := plan.BucketKeys(v)
	if err := r.store.Put(ctx, keys[0], data); err != nil || len(keys) == 1 {
		return err
	}
	// Had the workspace been changed back by now, the former key would be the one in use.
	if err := r.reread(ctx, v.DeepCopy()); err != nil {
		return err
	}
	return r.store.Delete(ctx, keys[1:]...)
}

// finalize lets a version go once its app no longer shows it and its package has left the bucket.
func (r *versionReconciler) finalize(ctx context.Context, v *plan.Version) (reconcile.Result, error) {
	if !slices.Contains(v.Finalizers, v1alpha1.VersionFinalizer) {
		return reconcile.Result{}, nil
	}
	family, err := r.cachedFamily(ctx, v.AppID())
	if err != nil || !family.Settled() {
		return reconcile.Result{}, err
	}
	if r.store != nil {
		// By now the key could belong to a successor with the same name.
		if err := r.reread(ctx, v); err != nil {
			return reconcile.Result{}, err
		}
		if err := r.store.Delete(ctx, plan.BucketKeys(v)...); err != nil {
			return r.report(ctx, v, unavailable(v, err))
		}
	}
	return reconcile.Result{}, r.dropFinalizer(ctx, v, v1alpha1.VersionFinalizer)
}

func unavailable(v *plan.Version, err error) status.Outcome {
	return plan.Unreadable(v, fmt.Errorf("%w: %w", plan.ErrBucketUnavailable, err), true)
}

func (r *versionReconciler) report(ctx context.Context, v *plan.Version, outcome status.Outcome) (reconcile.Result, error) {
	plan.DropData(v)
	next := v.DeepCopy()
	next.Status = plan.VersionStatus(v, outcome, time.Now())
	if err := r.reporter.Report(ctx, v, next); err != nil {
		return reconcile.Result{}, staleIfGone("report on", v, err)
	}
	outage := outcome.Reason == plan.ReasonBucketUnavailable
	if outage && status.Of(v.Status.Conditions).Reason != outcome.Reason {
		r.reporter.Event(next, corev1.EventTypeWarning, outcome.Reason, outcome.Message)
	}
	// Nothing tells us when a bucket comes back or an object in it is repaired.
	if outage || (r.store != nil && !plan.Inline(v) && !plan.Checked(v, true)) {
		return reconcile.Result{RequeueAfter: r.retryInterval}, nil
	}
	return reconcile.Result{}, nil
}
