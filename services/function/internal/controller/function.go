package controller

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/observe"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// blindRetry is the pause before another try at what no watch reports: an
// admission rule or a quota, or a Secret without our label that is in the way.
const blindRetry = 30 * time.Second

type functionReconciler struct {
	*shared
	reporter *status.Reporter
	// warned stands in for the Warning condition where the CRD does not store it.
	warned memory[string]
}

func (r *functionReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	fn, err := observe.Find[v1alpha1.Function](ctx, r.client, req.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	if fn == nil || fn.DeletionTimestamp != nil {
		r.reporter.Forget(req.NamespacedName)
		r.obstacles.swap(req.NamespacedName, plan.NoObstacle)
		r.warned.swap(req.NamespacedName, "")
		return ctrl.Result{}, nil
	}
	in, err := r.observe(ctx, fn)
	if err != nil {
		return ctrl.Result{}, err
	}

	steps := plan.Function(in)
	deployment, err := r.apply(ctx, in, steps)

	var result ctrl.Result
	var outcome status.Outcome
	var refused *refusal
	obstacle := plan.NoObstacle
	switch {
	case errors.As(err, &refused):
		outcome, obstacle = status.Stalled(refused.reason, "%v", refused), plan.ObstacleAfterRefusal(in)
		result.RequeueAfter = blindRetry
	case err != nil:
		return ctrl.Result{}, err
	case steps.Blocked != nil:
		outcome, obstacle = *steps.Blocked, plan.ObstacleOf(*steps.Blocked)
		if outcome.Reason == v1alpha1.ReasonSecretConflict {
			result.RequeueAfter = blindRetry
		}
	default:
		outcome = plan.WorkloadOutcome(deployment)
	}
	if r.obstacles.swap(req.NamespacedName, obstacle) != obstacle {
		r.packageQueue.AddAfter(fn.PackageKey(), r.pacer.Pause(fn.PackageKey()))
	}
	if err := r.report(ctx, fn, plan.FunctionStatus(fn, deployment, outcome, plan.Warnings(in))); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return result, nil
}

func (r *functionReconciler) observe(ctx context.Context, fn *v1alpha1.Function) (plan.Input, error) {
	in, err := observe.Workload(ctx, r.client, fn)
	if err != nil {
		return in, err
	}
	if in.Settings, err = r.settings(ctx); err != nil {
		return in, err
	}
	if in.Peers, err = r.indexed(ctx, byClaim, plan.RivalClaims(fn)...); err != nil {
		return in, err
	}
	if ref := fn.Spec.PulsarSecretRef; ref != nil {
		if in.Credentials, err = observe.Find[corev1.Secret](ctx, r.client, client.ObjectKey{Namespace: fn.Namespace, Name: ref.Name}); err != nil {
			return in, err
		}
	}
	if in.Package != nil {
		if mark, open := r.gate.Slot(plan.Source(in.Package), client.ObjectKeyFromObject(fn).String()); open {
			in.Slot = &mark
		}
	}

	key := client.ObjectKey{Namespace: fn.Namespace, Name: plan.SecretName(fn)}
	if in.Secret, err = observe.Find[corev1.Secret](ctx, r.client, key, client.UnsafeDisableDeepCopy); err == nil && in.Secret == nil && in.Package != nil {
		// The cache may lag, and never shows a Secret without our label.
		in.Secret, err = observe.Find[corev1.Secret](ctx, r.live, key)
	}
	in.FreshKey = []byte(rand.Text())
	return in, err
}

func (r *functionReconciler) report(ctx context.Context, fn *v1alpha1.Function, next v1alpha1.FunctionStatus) error {
	after := *fn
	after.Status = next
	if err := r.reporter.Report(ctx, fn, &after); err != nil {
		return err
	}
	warning := warningIn(next)
	if said := r.warned.swap(client.ObjectKeyFromObject(fn), warning.Message); warning.Message != "" &&
		warning.Message != said && warning.Message != warningIn(fn.Status).Message {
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
