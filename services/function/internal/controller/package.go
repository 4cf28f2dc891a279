package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/observe"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

type packageReconciler struct {
	*shared
	reporter *status.Reporter
}

func (r *packageReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	pkg, err := observe.Find[v1alpha1.Package](ctx, r.client, req.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	if pkg == nil {
		r.reporter.Forget(req.NamespacedName)
		r.pacer.Note(req.NamespacedName, 0)
		r.gate.Forget(plan.Source(&v1alpha1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name}}))
		return ctrl.Result{}, nil
	}

	var users []plan.User
	policy := rollout.PolicyOf(pkg)
	decision, err := r.gate.Decide(ctx, plan.Source(pkg), policy, time.Now(), func() (_ []rollout.Target, err error) {
		users, err = r.users(req.NamespacedName)
		return plan.Targets(pkg, users), err
	})
	if err != nil {
		return ctrl.Result{}, err
	}
	r.pacer.Note(req.NamespacedName, len(users))
	if released, err := r.protect(ctx, pkg, len(users) > 0); released || err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if err := r.advance(ctx, req.NamespacedName, policy, decision, users); err != nil {
		return ctrl.Result{}, err
	}

	after := *pkg
	after.Status = plan.PackageStatus(pkg, users, decision)
	if err := r.reporter.Report(ctx, pkg, &after); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{RequeueAfter: decision.RequeueAfter}, nil
}

func (r *packageReconciler) users(pkg types.NamespacedName) ([]plan.User, error) {
	users, err := r.userIndex.of(pkg)
	users = slices.DeleteFunc(users, func(user plan.User) bool { return !r.options.settings.Uses(user.Function) })
	for i := range users {
		users[i].Obstacle = r.obstacles.get(client.ObjectKeyFromObject(users[i].Function))
	}
	return users, err
}

// advance wakes the Functions whose turn has come, and brings the marks up to date.
func (r *packageReconciler) advance(ctx context.Context, pkg types.NamespacedName, policy rollout.Policy, decision rollout.Decision, users []plan.User) error {
	if !policy.Staged() {
		// The change to the Package has woken them all.
		decision.Moves = nil
	}
	if len(decision.Moves)+len(decision.Remarks) == 0 {
		return nil
	}
	byName := make(map[string]plan.User, len(users))
	for _, user := range users {
		byName[user.Name()] = user
	}
	var movers []types.NamespacedName
	for _, move := range decision.Moves {
		// One that was refused tries again by its own timer.
		if user := byName[move.Name]; user.Obstacle == plan.NoObstacle {
			movers = append(movers, client.ObjectKeyFromObject(user.Function))
		}
	}
	r.functionQueue.Add(movers...)

	var failures []error
	for _, remark := range decision.Remarks {
		failures = append(failures, r.remark(ctx, pkg, byName[remark.Name].Deployment, remark.Mark))
	}
	return errors.Join(failures...)
}

func (r *packageReconciler) remark(ctx context.Context, pkg types.NamespacedName, cached *appsv1.Deployment, mark rollout.Mark) error {
	marked := cached.DeepCopy()
	mark.Apply(marked)
	err := r.client.Patch(ctx, marked, guard.Patch(cached))
	switch {
	case apierrors.IsConflict(err):
		// An event need not follow: admission and proxies answer so too.
		r.packageQueue.AddAfter(pkg, r.pacer.Pause(pkg))
	case client.IgnoreNotFound(err) != nil:
		return fmt.Errorf("mark Deployment %s/%s: %w", cached.Namespace, cached.Name, err)
	}
	return nil
}

// protect keeps the finalizer on the Package until it is deleted and may go. It
// reports whether the operator has let go of it.
func (r *packageReconciler) protect(ctx context.Context, pkg *v1alpha1.Package, used bool) (released bool, err error) {
	deleted := pkg.DeletionTimestamp != nil
	if deleted {
		if held, err := r.held(ctx, pkg, used); held || err != nil {
			return false, err
		}
	}
	next := pkg.DeepCopy()
	if (deleted && controllerutil.RemoveFinalizer(next, v1alpha1.PackageFinalizer)) ||
		(!deleted && !suspend.Requested(pkg) && controllerutil.AddFinalizer(next, v1alpha1.PackageFinalizer)) {
		if err := r.client.Patch(ctx, next, guard.Patch(pkg)); err != nil {
			return false, fmt.Errorf("write the finalizer: %w", err)
		}
		pkg.ResourceVersion = next.ResourceVersion
	}
	return deleted, nil
}

func (r *packageReconciler) held(ctx context.Context, pkg *v1alpha1.Package, used bool) (bool, error) {
	namespace := &metav1.PartialObjectMetadata{}
	namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	if err := r.client.Get(ctx, client.ObjectKey{Name: pkg.Namespace}, namespace); client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("read the namespace: %w", err)
	}
	if namespace.DeletionTimestamp != nil {
		return false, nil
	}
	if used {
		return true, nil
	}
	// Letting go cannot be undone, and the cache may lack a Function that was just made.
	err := observe.EachFunction(ctx, r.live, func(fn *v1alpha1.Function) {
		used = used || (fn.PackageKey() == client.ObjectKeyFromObject(pkg) && r.options.settings.Uses(fn))
	})
	if used {
		// That Function may also leave before the cache ever shows it.
		r.packageQueue.AddAfter(client.ObjectKeyFromObject(pkg), blindRetry)
	}
	return used, err
}
