package controller

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// appReconciler delivers the values of AppEnvs.
type appReconciler struct {
	client    *guard.Client
	clock     clock.PassiveClock
	observers map[plan.Freshness]observe.Observer
	pace      plan.Pace
	fleet     *fanout.Fleet
	reporter  *status.Reporter
	restarts  *prometheus.CounterVec
	// memories holds a *memory for each AppEnv.
	memories sync.Map
	deleted  *lru.Cache
}

// pass is one app, as it was last read or written.
type pass struct {
	*memory
	snapshot *observe.Snapshot
	app      *plan.Resolved
	turns    turns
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
	p := &pass{memory: r.recall(req.NamespacedName)}
	if err = r.client.Current(env); err == nil {
		err = r.observe(ctx, p, plan.Cached, env)
	}
	if errors.Is(err, guard.ErrStale) {
		// The event for our own last write is on its way.
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	r.tellSources(p.memory, p.app)
	r.warn(ctx, p.memory, p.app)

	step, err := r.deliver(ctx, p)
	if guard.Refused(err) {
		step = plan.Step{Action: plan.Rest, Outcome: guard.Stalled(guard.ReasonRefused, err)}
	}
	if step.Action == plan.Rest {
		p.window.End()
		p.turns.done(p.app, err)
		err = errors.Join(err, r.report(ctx, p, step.Outcome))
	}
	if apierrors.IsNotFound(err) && !guard.Refused(err) {
		// Whatever was deleted under us sends an event of its own.
		return ctrl.Result{}, nil
	}
	return ctrl.Result{RequeueAfter: step.After}, err
}

func (r *appReconciler) observe(ctx context.Context, p *pass, freshness plan.Freshness, env *v1alpha1.AppEnv) (err error) {
	if p.snapshot, err = r.observers[freshness].Observe(ctx, env); err != nil {
		return err
	}
	if p.turns, err = takeTurns(ctx, r.fleet, &p.snapshot.App); err != nil {
		return err
	}
	r.recallDeleted(&p.snapshot.App)
	p.app = plan.Resolve(p.snapshot.App)
	return nil
}

// deliver takes steps until none is left, and returns the last, which writes nothing.
func (r *appReconciler) deliver(ctx context.Context, p *pass) (_ plan.Step, err error) {
	have := plan.Cached
	// A pass needs one write for each target and a few for the store. More means that something undoes them.
	for range 2*len(p.app.Targets) + 12 {
		step := r.next(p)
		if step.Action == plan.Rest || step.Action == plan.Settle {
			return step, nil
		}
		if need := p.app.Method.Needs(p.app, step); have < need {
			have = need
			err = r.reread(ctx, p, need)
		} else {
			// The write is guarded, so its success confirms what it rests on.
			have = plan.FreshDelivery
			if p.app.Method.RereadAfter(p.app, step) {
				have = plan.Cached
			}
			err = r.apply(ctx, p, step)
		}
		if err != nil {
			return plan.Step{}, err
		}
	}
	return plan.Step{}, guard.NoEffect("the values", "writes do not take effect: check for an admission webhook that undoes them")
}

func (r *appReconciler) next(p *pass) plan.Step {
	turn := plan.Turn{Pace: r.pace, Now: r.clock.Now(), Token: rand.Text(), Mark: new(p.turns.mark(p.app))}
	turn.Unsettled = p.window.Observe(p.app, r.pace, turn.Now)
	if turn.Unsettled == 0 && p.app.Obstacle() == nil {
		turn.Held, turn.Slot = p.turns.move(p.app)
	}
	return p.app.Next(turn)
}

func (r *appReconciler) reread(ctx context.Context, p *pass, freshness plan.Freshness) error {
	env := &v1alpha1.AppEnv{}
	if err := r.observers[freshness].Reader.Get(ctx, client.ObjectKeyFromObject(p.app.Env), env); err != nil {
		return fmt.Errorf("read the AppEnv: %w", err)
	}
	return r.observe(ctx, p, freshness, env)
}

func (r *appReconciler) apply(ctx context.Context, p *pass, step plan.Step) error {
	err := p.snapshot.Apply(ctx, r.client, step)
	if err != nil {
		return err
	}
	p.app = plan.Resolve(p.snapshot.App)
	if step.Action == plan.Restart {
		kind, _, _ := strings.Cut(step.Target, "/")
		r.restarts.WithLabelValues(kind).Inc()
		ctrl.LoggerFrom(ctx).Info("Asked for a restart", "target", step.Target)
	}
	return nil
}

func (r *appReconciler) report(ctx context.Context, p *pass, outcome status.Outcome) error {
	env := p.app.Env
	p.app.Failure = p.turns.failure(p.app)
	before := &v1alpha1.AppEnv{ObjectMeta: env.ObjectMeta, Status: env.Status}
	after := &v1alpha1.AppEnv{ObjectMeta: env.ObjectMeta, Status: p.app.Status(outcome)}
	return r.reporter.Report(ctx, before, after)
}
