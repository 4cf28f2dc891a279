package controller

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// refusedRetry is the wait after a write that the API server refused, as a quota or a policy does.
const refusedRetry = 30 * time.Second

// appReconciler delivers the values of AppEnvs.
type appReconciler struct {
	client       client.Client
	cached, live observe.Observer
	pace         plan.Pace
	slots        *slots
	sources      *operator.Inbox
	backlog      backlog
	reporter     *status.Reporter
	restarts     *prometheus.CounterVec
	// memories holds a *memory for each AppEnv.
	memories sync.Map
}

func (r *appReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	env := &v1alpha1.AppEnv{}
	err := r.client.Get(ctx, req.NamespacedName, env)
	if apierrors.IsNotFound(err) || (err == nil && !env.DeletionTimestamp.IsZero()) {
		r.forget(req.NamespacedName)
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	memory := r.recall(req.NamespacedName)
	r.backlog.resume(memory)
	if memory.hasSeenNewerThan(env) {
		// The event for the newer version is on its way.
		return ctrl.Result{}, nil
	}
	snapshot, err := r.cached.Observe(ctx, env)
	if err != nil {
		return ctrl.Result{}, err
	}
	app := plan.Resolve(snapshot.App)
	r.tellSources(memory, app)
	r.warn(ctx, memory, app)
	r.backlog.note(memory, app)

	app, step, err := r.deliver(ctx, memory, snapshot, app)
	if err == nil && step.Action == plan.Rest {
		memory.window.End()
		if r.backlog.postpones(memory, app, step) {
			return afterTheRest, nil
		}
		err = r.report(ctx, memory, app, step.Outcome)
	}
	if err != nil {
		// Whatever was deleted under us sends an event of its own.
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{RequeueAfter: step.After}, nil
}

// deliver takes steps until none is left, and returns the last, which writes nothing.
func (r *appReconciler) deliver(ctx context.Context, memory *memory, snapshot *observe.Snapshot, app *plan.Resolved,
) (*plan.Resolved, plan.Step, error) {
	confirmed := false
	// A pass needs one write for each target and a few for the store. More means that something undoes them.
	for range 2*len(app.Targets) + 12 {
		step := r.next(memory, app)
		if step.Action == plan.Rest || step.Action == plan.Settle {
			return app, step, nil
		}
		var err error
		if confirmed || safeFromCache(app, step) {
			err = r.apply(ctx, snapshot, step)
			// A target that was missing may have appeared, and read the Secret, just before it was written.
			confirmed = step.Action != plan.Store || !app.InSecret ||
				!slices.ContainsFunc(app.Targets, func(t plan.Target) bool { return t.Unusable != nil })
		} else {
			snapshot, err = r.observeLive(ctx, app.Env)
			confirmed = true
		}
		if outcome, refused := refusal(err); refused {
			return app, plan.Step{Action: plan.Rest, Outcome: outcome, After: refusedRetry}, nil
		} else if err != nil {
			return app, step, err
		}
		memory.version = snapshot.Env.ResourceVersion
		app = plan.Resolve(snapshot.App)
	}
	return app, plan.Step{}, errors.New("writes do not take effect: check for an admission webhook that undoes them")
}

func (r *appReconciler) next(memory *memory, app *plan.Resolved) plan.Step {
	turn := plan.Turn{Pace: r.pace, Now: time.Now(), Token: rand.Text()}
	if turn.Unsettled = memory.window.Observe(app, r.pace, turn.Now); turn.Unsettled == 0 {
		turn.Slot = r.slots.take(app.Name(), app.Staged())
	}
	return app.Next(turn)
}

// safeFromCache reports whether a step may be taken without first reading the app from the API server.
//
// That holds for the start of the commonest fan-out: a SystemEnv's change, stored in an AppEnv that owes nothing.
// The write is guarded, so its success proves the AppEnv current. Every other step rests on several objects
// agreeing (a record and a target, or a lease and UserEnvs), which separate caches do not promise.
func safeFromCache(app *plan.Resolved, step plan.Step) bool {
	return step.Action == plan.Store && !app.InSecret && len(app.Record.Owed) == 0 &&
		!slices.ContainsFunc(app.Changing(), func(s *plan.Source) bool { return s.Layer() == v1alpha1.LayerUser || s.Policy.Staged() })
}

func (r *appReconciler) observeLive(ctx context.Context, cached *v1alpha1.AppEnv) (*observe.Snapshot, error) {
	env := &v1alpha1.AppEnv{}
	if err := r.live.Reader.Get(ctx, client.ObjectKeyFromObject(cached), env); err != nil {
		return nil, fmt.Errorf("read the AppEnv: %w", err)
	}
	return r.live.Observe(ctx, env)
}

func (r *appReconciler) apply(ctx context.Context, snapshot *observe.Snapshot, step plan.Step) error {
	if err := snapshot.Apply(ctx, r.client, step); err != nil {
		return &writeError{step, err}
	}
	if step.Action == plan.Restart {
		kind, _, _ := strings.Cut(step.Target, "/")
		r.restarts.WithLabelValues(kind).Inc()
		ctrl.LoggerFrom(ctx).Info("Asked for a restart", "target", step.Target)
	}
	return nil
}

func (r *appReconciler) report(ctx context.Context, memory *memory, app *plan.Resolved, outcome status.Outcome) error {
	before := &v1alpha1.AppEnv{ObjectMeta: app.Env.ObjectMeta, Status: app.Env.Status}
	after := &v1alpha1.AppEnv{ObjectMeta: app.Env.ObjectMeta, Status: app.Status(outcome)}
	err := r.reporter.Report(ctx, before, after)
	memory.version = after.ResourceVersion
	return err
}
