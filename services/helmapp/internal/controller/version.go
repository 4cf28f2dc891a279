package controller

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
	"github.com/quintet-dev/quintet/services/helmapp/internal/observe"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
	"github.com/quintet-dev/quintet/services/helmapp/internal/provenance"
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
	signatures    signatureOptions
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

	facts := plan.VersionFacts{HasBucket: r.store != nil, RequireSignature: r.signatures.required, Separation: r.separation}
	if err := r.observePackage(ctx, v, &facts); err != nil {
		return reconcile.Result{}, err
	}
	if err := r.observeSignature(v, &facts); err != nil {
		return reconcile.Result{}, err
	}
	next, err := r.apply(ctx, v, facts)
	if err != nil {
		return reconcile.Result{}, r.reportRefusal(ctx, v, err)
	}
	if next.Outcome.State == status.StateReady && plan.Imported(v, next.Next) {
		// The write causes another pass, at a low priority, which reports the conditions.
		return reconcile.Result{}, nil
	}
	return r.report(ctx, next.Next, next.Outcome)
}

func (r *versionReconciler) observePackage(ctx context.Context, v *plan.Version, facts *plan.VersionFacts) error {
	if !plan.NeedsPackage(v, facts.HasBucket) {
		return nil
	}
	// A package for the bucket is read again, as no resourceVersion would stop an old one from being uploaded.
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

// observeSignature reads the keyring each time, so that a changed Secret applies without a restart.
func (r *versionReconciler) observeSignature(v *plan.Version, facts *plan.VersionFacts) error {
	_, published := plan.PublishedAt(v)
	recorded := published && v.Annotations[v1alpha1.SignerAnnotation] != ""
	if r.signatures.keyring == "" || len(v.Spec.Provenance) == 0 || recorded {
		return nil
	}
	keyring, err := provenance.ReadKeyring(r.signatures.keyring)
	if err != nil {
		return err
	}
	facts.Signature.Signer, facts.Signature.Err = provenance.Signer(v.Spec.Provenance, keyring)
	return nil
}

func (r *versionReconciler) observeChartOwner(
	ctx context.Context, v *plan.Version, pkg *archive.Package,
) (*plan.ChartOwner, error) {
	if !plan.Confined(v) {
		return nil, nil
	}
	chart := v.Spec.Name
	if chart == "" && pkg != nil {
		chart = pkg.Metadata.Name
	}
	versions, err := r.versionsBy(ctx, byChart, chart)
	if err != nil {
		return nil, err
	}
	return observe.ChartOwner(ctx, r.cache, versions)
}

func (r *versionReconciler) apply(
	ctx context.Context, v *plan.Version, facts plan.VersionFacts,
) (next plan.VersionPlan, err error) {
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
	if facts.ChartOwner, err = r.observeChartOwner(ctx, v, facts.Package); err != nil {
		return next, err
	}
	facts.Now = r.clock.Now()

	next = plan.ForVersion(v, facts)
	if next.Move {
		err := r.move(ctx, v, facts.Package.Bytes)
		switch {
		case errors.Is(err, bucket.ErrUnavailable):
			next.Outcome = plan.Unreadable(v, err, true)
		case err != nil:
			return next, err
		default:
			plan.MarkMoved(next.Next)
		}
	}
	return next, r.change(ctx, v, next.Next)
}

// observeRivals returns the versions with v's file name. Before v is given that name they are read again from the API
// server, as the cache may not show that one of them has just got it.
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
	err := r.store.Put(ctx, keys[0], data)
	if err != nil || len(keys) == 1 {
		return err
	}
	// If the workspace has been changed back meanwhile, the former key is in use again and must not be deleted.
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
		err := r.store.Delete(ctx, plan.BucketKeys(v)...)
		if err != nil {
			return r.report(ctx, v, plan.Unreadable(v, err, true))
		}
	}
	err = r.dropFinalizer(ctx, v, v1alpha1.VersionFinalizer)
	return reconcile.Result{}, r.reportRefusal(ctx, v, err)
}

// reportRefusal stalls v if err is a refused write. It returns err, so that the write is tried again.
func (r *versionReconciler) reportRefusal(ctx context.Context, v *plan.Version, err error) error {
	if !guard.Refused(err) {
		return err
	}
	_, reportErr := r.report(ctx, v, guard.Stalled(guard.ReasonRefused, err))
	return cmp.Or(reportErr, err)
}

func (r *versionReconciler) report(ctx context.Context, v *plan.Version, outcome status.Outcome) (reconcile.Result, error) {
	plan.DropData(v)
	next := v.DeepCopy()
	next.Status = plan.VersionStatus(v, outcome, r.clock.Now())
	err := writeStatus(ctx, r.reporter, v, next)
	if err != nil {
		return reconcile.Result{}, err
	}
	outage := outcome.Reason == plan.ReasonBucketUnavailable
	if outage && status.Of(v.Status.Conditions).Reason != outcome.Reason {
		r.reporter.Event(next, corev1.EventTypeWarning, outcome.Reason, outcome.Message)
	}
	// No watch event follows when a bucket comes back, an object in it is repaired or the keyring gains a key.
	badObject := r.store != nil && !plan.Inline(v) && !plan.Checked(v, true)
	if outage || badObject || outcome.Reason == plan.ReasonUntrustedSigner {
		return reconcile.Result{RequeueAfter: r.retryInterval}, nil
	}
	return reconcile.Result{}, nil
}
