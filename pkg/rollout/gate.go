package rollout

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Source identifies the object whose change is rolled out.
type Source struct {
	Kind, Namespace, Name string
	// Revision is any text that changes when the value for the targets does. It
	// stays in memory.
	Revision string
}

func (s Source) identity() Source {
	s.Revision = ""
	return s
}

// Gate keeps the cap while the cache lags behind the controller's own writes.
//
// A target that it lets move keeps its slot until the cache shows it moved,
// whatever became of the write. When that memory is of no use, in a new process
// or after the source changed, the Gate first waits for the cache to catch up.
//
// It is safe for concurrent use, but one source is decided by one goroutine at
// a time, as a work queue ensures.
type Gate struct {
	catchUp  func(context.Context) error
	caughtUp atomic.Bool

	mu     sync.Mutex
	grants map[Source]grants
}

// grants are the slots handed out for one revision of a source.
type grants struct {
	revision string
	// reserved may have been written, and so hold a slot.
	reserved map[string]bool
	// open may be written now. A halt closes a slot that it cannot take back.
	open map[string]Mark
}

// NewGate returns a Gate. catchUp returns once the cache shows every mark that
// the API server holds: see [CatchUp].
func NewGate(catchUp func(context.Context) error) *Gate {
	return &Gate{catchUp: catchUp, grants: map[Source]grants{}}
}

// Decide observes the targets, calls [Decide], and records the slots and metrics.
func (g *Gate) Decide(ctx context.Context, source Source, policy Policy, now time.Time,
	observe func() ([]Target, error),
) (Decision, error) {
	if revoked := g.revokeOutdated(source); policy.MaxInFlight > 0 && (revoked || !g.caughtUp.Load()) {
		if err := g.catchUp(ctx); err != nil {
			return Decision{}, fmt.Errorf("wait for the cache to show earlier moves: %w", err)
		}
		g.caughtUp.Store(true)
	}
	targets, err := observe()
	if err != nil {
		return Decision{}, err
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	before := g.grants[source.identity()]
	after := grants{revision: source.Revision, reserved: map[string]bool{}, open: map[string]Mark{}}
	for i := range targets {
		t := &targets[i]
		t.reserved = before.revision == source.Revision && before.reserved[t.Name] &&
			!t.Current && !t.Suspended && t.Health != Idle
		if t.reserved {
			after.reserved[t.Name] = true
		}
	}
	decision := Decide(policy, targets, now)
	if policy.Staged() {
		for _, step := range decision.Moves {
			after.open[step.Name] = step.Mark
			if !step.Mark.IsZero() {
				after.reserved[step.Name] = true
			}
		}
	}
	g.grants[source.identity()] = after
	recordMetrics(source, decision)
	return decision, nil
}

// revokeOutdated closes the slots of an earlier revision, and reports whether
// any of them may hide a write.
func (g *Gate) revokeOutdated(source Source) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	held := g.grants[source.identity()]
	if held.revision == source.Revision {
		return false
	}
	clear(held.open)
	return len(held.reserved) > 0
}

// Slot reports whether the last decision on this revision of a staged source
// lets the target move, and the mark to write with the move.
func (g *Gate) Slot(source Source, target string) (Mark, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	held := g.grants[source.identity()]
	mark, open := held.open[target]
	if !open || held.revision != source.Revision {
		return Mark{}, false
	}
	return mark, true
}

// Release gives back a slot that is known to be unused. A target that needs a
// slot from several sources calls it when one says no, so that two such targets
// cannot wait for each other.
func (g *Gate) Release(source Source, target string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	held := g.grants[source.identity()]
	delete(held.reserved, target)
	delete(held.open, target)
}

// Forget drops the slots and metrics of a source that is gone.
func (g *Gate) Forget(source Source) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.grants[source.identity()].reserved) > 0 {
		// Another source may inherit targets whose moves the cache has yet to show.
		g.caughtUp.Store(false)
	}
	delete(g.grants, source.identity())
	forgetMetrics(source)
}
