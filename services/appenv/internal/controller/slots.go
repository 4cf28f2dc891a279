package controller

import (
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// slots passes rollout slots from sources to apps. An app takes all that it needs or none, and each decision
// first withdraws the offers that were not taken. As all sources rank apps alike, two apps cannot each end up
// holding a slot that the other needs.
type slots struct {
	gate  *rollout.Gate
	pacer rollout.Pacer

	mu sync.Mutex
	// offers says, for each source and each app that it lets move, whether the app has taken the slot.
	offers map[types.NamespacedName]map[string]bool
}

func newSlots(mgr ctrl.Manager) *slots {
	inAppEnvs := rollout.CatchUp(mgr.GetAPIReader(), mgr.GetClient(), &v1alpha1.AppEnv{})
	inSecrets := rollout.CatchUp(mgr.GetAPIReader(), mgr.GetClient(), &corev1.Secret{}, ownSecrets)
	return &slots{
		gate:   rollout.NewGate(func(ctx context.Context) error { return errors.Join(inAppEnvs(ctx), inSecrets(ctx)) }),
		offers: map[types.NamespacedName]map[string]bool{},
	}
}

func gateSource(source *plan.Source) rollout.Source {
	return rollout.Source{Kind: source.Kind(), Namespace: source.Key.Namespace, Name: source.Key.Name, Revision: source.Revision}
}

func (s *slots) decide(ctx context.Context, source *plan.Source, observe func() ([]rollout.Target, error)) (rollout.Decision, error) {
	decision, err := s.gate.Decide(ctx, gateSource(source), source.Policy, time.Now(), func() ([]rollout.Target, error) {
		defer s.withdraw(source)
		return observe()
	})
	if err != nil {
		return decision, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	offers := make(map[string]bool, len(decision.Moves))
	for _, move := range decision.Moves {
		offers[move.Name] = s.offers[source.Key][move.Name]
	}
	s.offers[source.Key] = offers
	return decision, nil
}

func (s *slots) withdraw(source *plan.Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for app, taken := range s.offers[source.Key] {
		if !taken {
			s.gate.Release(gateSource(source), app)
		}
	}
}

// take returns the mark to move with, or nil unless every source lets the app move.
func (s *slots) take(app string, sources []*plan.Source) *rollout.Mark {
	if len(sources) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	mark := &rollout.Mark{}
	for _, source := range sources {
		offered, open := s.gate.Slot(gateSource(source), app)
		// The policy may be newer than the decision.
		if !open || source.Policy.Suspended || source.Policy.Err != nil {
			mark = nil
			break
		}
		if !offered.IsZero() {
			mark = &offered
		}
	}
	for _, source := range sources {
		if s.offers[source.Key] == nil {
			s.offers[source.Key] = map[string]bool{}
		}
		if _, offered := s.offers[source.Key][app]; offered || mark != nil {
			s.offers[source.Key][app] = mark != nil
		}
	}
	return mark
}

// forget drops a source that is gone or no longer staged.
func (s *slots) forget(key types.NamespacedName) {
	s.gate.Forget(gateSource(&plan.Source{Key: key}))
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.offers, key)
}
