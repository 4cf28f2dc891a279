package staged

import (
	"context"
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
)

// wish is what passes between a source's rollout and the keeper.
type wish struct {
	pin.Wish
	// first and last are the oldest and the newest change of Wanted that may have no copy yet.
	first, last time.Time
	// completed is when the rollout ended, or zero while it is under way.
	completed time.Time
	// refusal is that of the keeper's last write for the source, and direct names the pods that read the source itself.
	refusal error
	direct  []string
}

// wish hands the keeper what a rollout needs, and returns what the keeper has found.
func (s *Stager) wish(next pin.Wish, complete bool) wish {
	s.mu.Lock()
	defer s.mu.Unlock()
	namespace, ref := next.Source.GetNamespace(), pin.RefOf(next.Source)
	known, found := s.wishes[namespace][ref]
	if wasComplete := !known.completed.IsZero(); found && known.Equal(next) && complete == wasComplete {
		return known
	}
	now := s.Clock.Now()
	known.completed = time.Time{}
	if complete {
		known.completed = now
	}
	if !found || !known.Wanted.Equal(next.Wanted) {
		if now.Sub(known.last) > s.Pace.Settle || now.Sub(known.first) > s.Pace.SettleMax {
			known.first = now
		}
		known.last = now
	}
	known.Wish = next
	if s.wishes[namespace] == nil {
		s.wishes[namespace] = map[pin.Ref]wish{}
	}
	s.wishes[namespace][ref] = known
	s.keeper.Add(types.NamespacedName{Name: namespace})
	return known
}

// tell changes what a source's status says of the keeper's findings.
func (s *Stager) tell(namespace string, source pin.Ref, edit func(*wish)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, found := s.wishes[namespace][source]; found {
		before := fmt.Sprint(known.refusal, known.direct)
		edit(&known)
		s.wishes[namespace][source] = known
		if kind, name := source.Split(); before != fmt.Sprint(known.refusal, known.direct) {
			s.Fleet.PassAfter(kind, types.NamespacedName{Namespace: namespace, Name: name}, 0)
		}
	}
}

// wishesIn returns those of the sources that still have the label.
func (s *Stager) wishesIn(ctx context.Context, namespace string) map[pin.Ref]wish {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.wishes[namespace], func(ref pin.Ref, _ wish) bool { return s.source(ctx, namespace, ref) == nil })
	if len(s.wishes[namespace]) == 0 {
		delete(s.wishes, namespace)
	}
	return maps.Clone(s.wishes[namespace])
}
