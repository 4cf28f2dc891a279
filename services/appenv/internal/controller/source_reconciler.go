package controller

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// sourceReconciler reports on SystemEnvs and UserEnvs, and decides whose turn it is in their rollouts.
// It writes to no app.
type sourceReconciler struct {
	client                       client.Client
	observer                     observe.Observer
	slots                        *slots
	apps                         *operator.Inbox
	systemReporter, userReporter *status.Reporter
}

func (r *sourceReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	before, reporter := client.Object(&v1alpha1.SystemEnv{}), r.systemReporter
	if req.Namespace != "" {
		before, reporter = &v1alpha1.UserEnv{}, r.userReporter
	}
	if err := r.client.Get(ctx, req.NamespacedName, before); apierrors.IsNotFound(err) {
		r.slots.forget(req.NamespacedName)
		r.slots.pacer.Note(req.NamespacedName, 0)
		reporter.Forget(req.NamespacedName)
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	after := before.DeepCopyObject().(client.Object)
	source, next := observe.SourceOf(after)
	wasEdited := next.ObservedGeneration > 0 && next.ObservedGeneration != after.GetGeneration()

	outcome, result, err := r.assess(ctx, source, next)
	if err != nil {
		return ctrl.Result{}, err
	}
	r.slots.pacer.Note(req.NamespacedName, int(next.Apps))
	next.ObservedGeneration = after.GetGeneration()
	outcome.Apply(&next.Conditions, after.GetGeneration())
	if err := reporter.Report(ctx, before, after); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if wasEdited && next.Apps > 0 && outcome.State == status.StateReady {
		reporter.Event(after, corev1.EventTypeNormal, "Changed", fmt.Sprintf("%s was edited; apps that use it: %d", source.EnvName, next.Apps))
	}
	return result, nil
}

// assess fills in the status's counts and, for a staged source, wakes the apps whose turn it is.
func (r *sourceReconciler) assess(ctx context.Context, source *plan.Source, next *v1alpha1.SourceStatus) (status.Outcome, ctrl.Result, error) {
	peers, err := r.peers(ctx, source)
	if err != nil {
		return status.Outcome{}, ctrl.Result{}, err
	}
	fault := source.Fault(peers)
	if fault != nil || !source.Policy.Staged() {
		r.slots.forget(source.Key)
		users, err := r.users(ctx, source)
		next.Apps, next.Rollout = int32(len(users)), nil
		if fault != nil {
			return *fault, ctrl.Result{}, err
		}
		return status.Ready("Available", "Changes reach all apps at once"), ctrl.Result{}, err
	}

	decision, err := r.slots.decide(ctx, source, func() ([]rollout.Target, error) { return r.targets(ctx, source) })
	if err != nil {
		return status.Outcome{}, ctrl.Result{}, err
	}
	for _, move := range decision.Moves {
		namespace, name, _ := strings.Cut(move.Name, "/")
		r.apps.Add(types.NamespacedName{Namespace: namespace, Name: name})
	}
	next.Apps, next.Rollout = decision.Counts.Total, &decision.Counts
	return decision.Outcome(), ctrl.Result{RequeueAfter: decision.RequeueAfter}, nil
}

func (r *sourceReconciler) peers(ctx context.Context, source *plan.Source) ([]plan.Source, error) {
	return indexed(r.client)(ctx, source.Key.Namespace, []string{source.EnvName})
}

// users returns the AppEnvs for which the source wins.
func (r *sourceReconciler) users(ctx context.Context, source *plan.Source) ([]*v1alpha1.AppEnv, error) {
	referrers, err := dependants(ctx, r.client, sourceDependency(source.Key.Namespace, source.EnvName))
	if err != nil {
		return nil, err
	}
	var users []*v1alpha1.AppEnv
	for i := range referrers {
		if uses, err := r.observer.Uses(ctx, &referrers[i], source); err != nil {
			return nil, err
		} else if uses {
			users = append(users, &referrers[i])
		}
	}
	return users, nil
}

func (r *sourceReconciler) targets(ctx context.Context, source *plan.Source) ([]rollout.Target, error) {
	users, err := r.users(ctx, source)
	if err != nil {
		return nil, err
	}
	targets := make([]rollout.Target, len(users))
	for i, env := range users {
		snapshot, err := r.observer.Observe(ctx, env)
		if err != nil {
			return nil, err
		}
		// The cache may have moved on to a later value, and the decision must be about one value throughout.
		for j := range snapshot.Sources {
			if snapshot.Sources[j].Key == source.Key {
				snapshot.Sources[j] = *source
			}
		}
		targets[i] = plan.Resolve(snapshot.App).RolloutTarget(source)
	}
	return targets, nil
}
