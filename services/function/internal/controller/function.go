package controller

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/observe"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// maxStarted is far more new Functions than the cache of Secrets is ever behind.
const maxStarted = 2048

type functionReconciler struct {
	*shared
	reporter *status.Reporter
	// warned holds the last warning about each Function that has one, for a CRD that does not store conditions.
	warned sync.Map
	// started holds the UIDs of the Functions that were last let start. starting makes that decision one at a time.
	started  *lru.Cache
	starting sync.Mutex
}

func (r *functionReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	fn, err := observe.Find[v1alpha1.Function](ctx, r.client, req.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	if fn == nil || fn.DeletionTimestamp != nil {
		r.reporter.Forget(req.NamespacedName)
		r.warned.Delete(req.NamespacedName)
		return ctrl.Result{}, nil
	}
	in, turn, err := r.observe(ctx, fn)
	if errors.Is(err, guard.ErrStale) {
		// The event for our own last write is on its way.
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}

	steps, err := r.plan(ctx, &in)
	if err != nil {
		return ctrl.Result{}, err
	}
	deployment, reason, writeErr := r.apply(ctx, in, steps, turn)

	var result ctrl.Result
	var outcome status.Outcome
	switch {
	case guard.Refused(writeErr):
		outcome = guard.Stalled(reason, writeErr)
	case guard.Lost(writeErr):
		return ctrl.Result{}, guard.ErrStale
	case writeErr != nil:
		return ctrl.Result{}, writeErr
	case steps.Blocked != nil:
		outcome = *steps.Blocked
		// A Secret in the way may lack our label, and then no watch shows it go.
		if outcome.Reason == v1alpha1.ReasonSecretConflict {
			result.RequeueAfter = blindRetry
		}
	default:
		outcome = plan.WorkloadOutcome(deployment, turn.Trouble(plan.ReportedFailure(fn)))
	}
	switch {
	case turn == nil:
	case steps.Blocked != nil && plan.OwnFault(steps.Blocked.Reason), writeErr != nil && !plan.RevisionRefused(in):
		turn.Stalled()
	default:
		turn.Done(writeErr)
	}
	err = r.report(ctx, fn, plan.FunctionStatus(fn, deployment, outcome, plan.Warnings(in)))
	return result, errors.Join(writeErr, client.IgnoreNotFound(err))
}

// observe returns the input at the revision that the Function should hold. Without a usable Package there is no turn.
func (r *functionReconciler) observe(ctx context.Context, fn *v1alpha1.Function) (in plan.Input, turn *fanout.Turn, err error) {
	in = r.index.complete(plan.Input{FreshKey: []byte(rand.Text())}, fn)
	if r.client.Current(fn) != nil || (in.Deployment != nil && r.client.Current(in.Deployment) != nil) ||
		(in.Secret != nil && r.client.Current(in.Secret) != nil) {
		return in, nil, guard.ErrStale
	}
	if in.Package, err = observe.Find[v1alpha1.Package](ctx, r.client, fn.PackageKey(), client.UnsafeDisableDeepCopy); err != nil {
		return in, nil, err
	}
	if in.Settings, err = r.settings(ctx); err != nil || in.Package == nil {
		return in, nil, err
	}
	if in.Secret == nil {
		// The cache may lag, and never shows a Secret without our label.
		in.Secret, err = observe.Find[corev1.Secret](ctx, r.live, client.ObjectKey{Namespace: fn.Namespace, Name: plan.SecretName(fn)})
	}
	if err != nil || in.Package.Image() == "" || !in.Settings.MayUsePackage(fn) {
		return in, nil, err
	}

	if turn, err = r.fleet.TurnOf(ctx, sourceOf(in.Package, in.Settings), plan.NameOf(fn)); err != nil {
		return in, nil, err
	}
	if plan.HeldImage(fn, in.Deployment) == "" {
		return in.At(turn.Initial.Data), turn, nil
	}
	in = in.At(turn.Revision.Data)
	if plan.Behind(in) {
		mark, mayMove := turn.Move(rollout.MarkOf(in.Deployment))
		in.Mark, in.Hold = mark, !mayMove
	}
	return in, turn, nil
}

// plan adds the peers to the input, and decides. Of two new Functions that want one subscription, only the first starts.
func (r *functionReconciler) plan(ctx context.Context, in *plan.Input) (plan.Steps, error) {
	if in.Secret == nil {
		r.starting.Lock()
		defer r.starting.Unlock()
	}
	peers, err := r.indexed(ctx, byClaim, plan.RivalClaims(in.Function)...)
	if err != nil {
		return plan.Steps{}, err
	}
	for i := range peers {
		_, started := r.started.Get(peers[i].UID)
		in.Peers = append(in.Peers, r.index.complete(plan.Input{Started: started}, &peers[i]))
	}
	steps := plan.Function(*in)
	if steps.Create != nil {
		r.started.Add(in.Function.UID, nil)
	}
	return steps, nil
}

func (r *functionReconciler) report(ctx context.Context, fn *v1alpha1.Function, next v1alpha1.FunctionStatus) error {
	after := *fn
	after.Status = next
	err := r.reporter.Report(ctx, fn, &after)
	if err != nil {
		return err
	}
	key, warning := client.ObjectKeyFromObject(fn), warningIn(next)
	if warning.Message == "" {
		r.warned.Delete(key)
	} else if said, _ := r.warned.Swap(key, warning.Message); said != warning.Message && warning.Message != warningIn(fn.Status).Message {
		r.reporter.Event(fn, corev1.EventTypeWarning, warning.Reason, warning.Message)
	}
	return nil
}

func warningIn(s v1alpha1.FunctionStatus) metav1.Condition {
	if condition := meta.FindStatusCondition(s.Conditions, v1alpha1.WarningCondition); condition != nil {
		return *condition
	}
	return metav1.Condition{}
}
