package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// sources describes each kind of source to the fleet.
type sources struct {
	observer   observe.Observer
	fleet      *fanout.Fleet
	events     *status.Reporter
	servesApps bool
}

func (s sources) observe(ctx context.Context, obj client.Object) (fanout.Pass, error) {
	source, _ := observe.SourceOf(obj)
	peers, err := s.peers(ctx, source)
	fault := source.Fault(peers)
	pass := fanout.Pass{
		Targets: func(ctx context.Context, revision rollout.Revision, only ...string) ([]rollout.Target, error) {
			wanted := *source
			wanted.Hand(revision.Data)
			return s.targets(ctx, &wanted, only)
		},
		Report: func(ctx context.Context, progress *fanout.Progress) (client.Object, error) {
			return s.report(ctx, source, fault, progress)
		},
	}
	if fault == nil {
		pass.Revision.Data = source.Revision()
	}
	return pass, err
}

func (s sources) report(ctx context.Context, source *plan.Source, fault *status.Outcome, progress *fanout.Progress) (client.Object, error) {
	if _, err := source.Audience(); err != nil {
		progress.Warnings = append(progress.Warnings, finding.In(err)...)
	}
	if source.Key.HoldsData() {
		return nil, nil
	}
	after := source.Object.DeepCopyObject().(client.Object)
	_, next := observe.SourceOf(after)
	wasEdited := next.ObservedGeneration > 0 && next.ObservedGeneration != after.GetGeneration()
	next.ObservedGeneration, next.Apps, next.Rollout = after.GetGeneration(), progress.Counts.Total, nil
	outcome := progress.Outcome
	switch {
	case fault != nil:
		users, err := s.users(ctx, source)
		if err != nil {
			return nil, err
		}
		outcome, next.Apps = *fault, int32(len(users))
	case progress.Staged:
		next.Rollout = &progress.Counts
	case outcome.State != status.StateStalled:
		outcome = status.Ready("Available", "Changes reach all apps at once; %s", progress.Record.Latest())
	}
	outcome.Apply(&next.Conditions, after.GetGeneration())
	progress.Apply(&next.Conditions, after.GetGeneration())
	if wasEdited && next.Apps > 0 && outcome.State == status.StateReady {
		s.events.Event(after, corev1.EventTypeNormal, "Changed",
			fmt.Sprintf("%s was edited; apps that use it: %d; %s", source.EnvName, next.Apps, progress.Record.Latest()))
	}
	return after, nil
}

func (s sources) peers(ctx context.Context, source *plan.Source) ([]plan.Source, error) {
	if source.Key.HoldsData() {
		return nil, nil
	}
	return indexed(s.observer.Reader)(ctx, source.Key.Namespace, []string{source.EnvName})
}

// watchPeers wakes the sources of the same name, of which another may now be the one that is used.
func (s sources) watchPeers(kind string, empty client.Object) func(*builder.Builder) {
	withPeers := s.fleet.Notifying(kind, func(ctx context.Context, obj client.Object) (requests []reconcile.Request) {
		source, _ := observe.SourceOf(obj)
		peers, err := s.peers(ctx, source)
		if err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Could not find the sources of the same name", "source", source.Key)
		}
		for _, peer := range peers {
			requests = append(requests, reconcile.Request{NamespacedName: peer.Key.NamespacedName})
		}
		return requests
	})
	return func(b *builder.Builder) { b.Watches(empty, withPeers, edited) }
}

// users returns the AppEnvs for which the source wins: all, or those among the named.
func (s sources) users(ctx context.Context, source *plan.Source, only ...string) (_ []*v1alpha1.AppEnv, err error) {
	if !s.servesApps {
		return nil, nil
	}
	var referrers []v1alpha1.AppEnv
	if len(only) == 0 {
		referrers, err = dependants(ctx, s.observer.Reader, dependencyOn(source))
	}
	for _, name := range only {
		var env v1alpha1.AppEnv
		err = errors.Join(err, client.IgnoreNotFound(s.observer.Reader.Get(ctx, fanout.KeyOf(name), &env)))
		if slices.Contains(dependencies(&env), dependencyOn(source)) {
			referrers = append(referrers, env)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.observer.Users(ctx, referrers, source)
}

func (s sources) targets(ctx context.Context, source *plan.Source, only []string) ([]rollout.Target, error) {
	users, err := s.users(ctx, source, only...)
	if err != nil {
		return nil, err
	}
	targets := make([]rollout.Target, len(users))
	for i, env := range users {
		snapshot, err := s.observer.Observe(ctx, env)
		if err == nil && len(snapshot.Sources) > 1 {
			_, err = takeTurns(ctx, s.fleet, &snapshot.App)
		}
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
