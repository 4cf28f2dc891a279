package operator

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/guard"
)

const (
	// firstRetry gives the cache time to receive the write that we lost to.
	firstRetry = 50 * time.Millisecond
	// lastRetry is how late a policy or quota that has been mended is noticed, as no watch reports that.
	lastRetry = 30 * time.Second
	// longestRest is how long even an event must wait after a refusal. Reporting one is itself an event.
	longestRest = 2 * time.Second
)

// Complete builds a controller whose lost and refused writes are retried.
func (m *Manager) Complete(b *builder.Builder, r reconcile.Reconciler) error {
	r = retryConflicts(r)
	if m.options.Intercept != nil {
		r = m.options.Intercept(b, r)
	}
	return b.Complete(r)
}

// retryConflicts repeats, with backoff, a pass that lost a guarded write or had one refused. With a cache, losing
// is ordinary and is neither logged nor counted. A reconciler reports a refusal in its object's status, with
// [guard.Stalled], and then returns it.
func retryConflicts(r reconcile.Reconciler) reconcile.Reconciler {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, lastRetry)
	var restUntil sync.Map
	return reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
		if until, resting := restUntil.Load(req); resting {
			if left := time.Until(until.(time.Time)); left > 0 {
				return reconcile.Result{RequeueAfter: left}, nil
			}
			restUntil.Delete(req)
		}
		result, err := r.Reconcile(ctx, req)
		if !guard.Refused(err) && !apierrors.IsConflict(err) {
			backoff.Forget(req)
			return result, err
		}
		wait := backoff.When(req)
		if guard.Refused(err) {
			ctrl.LoggerFrom(ctx).Info("Retrying with backoff", "cause", guard.Cause(err))
			restUntil.Store(req, time.Now().Add(min(wait, longestRest)))
		}
		return reconcile.Result{RequeueAfter: wait}, nil
	})
}
