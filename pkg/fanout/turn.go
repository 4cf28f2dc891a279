package fanout

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

// Turn is one target's dealings with one source, for one pass of the target's reconciler.
type Turn struct {
	// Revision is what the target should hold: the source's own, or after a rollback the last good one. The target keeps
	// what it has until Move says yes. One that has nothing to keep takes Initial at once.
	Revision, Initial rollout.Revision
	Policy            rollout.Policy
	// Stopped means that the source's present revision has halted or was rolled back.
	Stopped bool

	fleet  *Fleet
	source *sourceState
	target string
}

// KeyOf splits a target's name at the first slash.
func KeyOf(target string) types.NamespacedName {
	namespace, name, _ := strings.Cut(target, "/")
	return types.NamespacedName{Namespace: namespace, Name: name}
}

// TurnOf returns the turn of the named target.
func (f *Fleet) TurnOf(ctx context.Context, source Source, target string) (*Turn, error) {
	s := f.stateOf(sourceKey{source.Kind, client.ObjectKeyFromObject(source.Object)})
	turn := &Turn{Revision: source.Revision, Initial: source.Revision, Policy: f.PolicyOf(source.Object), fleet: f, source: s, target: target}
	record, err := f.recordOf(ctx, s, source.Object)
	if errors.Is(err, history.ErrUnreadable) {
		// It may say that this revision was rolled back, so nobody moves. The source's status names the remedy.
		turn.Policy.Suspended = true
		return turn, nil
	} else if err != nil {
		return nil, err
	}
	turn.Revision, turn.Initial = rollout.Wanted(record, source.Revision)
	turn.Stopped = turn.Revision.Number > 0 && record.Latest().Stopped()
	return turn, nil
}

// Move reports whether the target may take the revision now, and returns the mark to write with it. Ask just before
// the write, since the mark starts the timeout. After a no, the target is woken when its turn comes.
func (t *Turn) Move(present rollout.Mark) (rollout.Mark, bool) {
	mark, granted := Move(present, t)
	return mark, len(granted) > 0
}

// Move is [Turn.Move] for a target that lacks the revisions of several sources. It returns those to take in one write.
func Move(present rollout.Mark, turns ...*Turn) (mark rollout.Mark, granted []*Turn) {
	if len(turns) == 0 {
		return present, nil
	}
	f, mark, offers := turns[0].fleet, present, 0
	answers := make([]rollout.Answer, len(turns))
	for i, t := range turns {
		answers[i] = t.ask(present)
		if answers[i].Now {
			offers++
		}
	}
	// A revision's time is cut to whole seconds.
	for _, i := range rollout.Choose(answers, f.options.Settle+time.Second) {
		t, taken := turns[i], false
		t.source.mu.Lock()
		mark, taken = t.source.rollout.Take(t.target, t.Revision, mark, f.mgr.Clock.Now())
		t.source.mu.Unlock()
		if taken {
			granted = append(granted, t)
		}
	}
	if len(granted) < offers {
		// It waits for another source, which tells nobody if it stops rolling.
		f.Inbox.AddAfter(KeyOf(turns[0].target), time.Second)
	}
	return mark, granted
}

func (t *Turn) ask(present rollout.Mark) rollout.Answer {
	t.source.mu.Lock()
	defer t.source.mu.Unlock()
	answer := t.source.rollout.Ask(t.target, t.Revision, present)
	// The suspension may be newer than the last step. A source that cannot save its record must keep no other waiting.
	if t.Policy.Suspended || (t.source.unsaved && !answer.Now) {
		return rollout.Answer{}
	}
	return answer
}

// UpdateMark returns the mark that a target which does not move should carry instead of its present one, if any.
// own is its own verdict, which must agree with what the source saw.
func (t *Turn) UpdateMark(present rollout.Mark, own health.State) (rollout.Mark, bool) {
	t.source.mu.Lock()
	defer t.source.mu.Unlock()
	return t.source.rollout.MarkFor(t.target, present, own)
}

// Trouble returns what the target's pods show, if anything is wrong. reported is the cause that the target's status
// gives now, if it says that they are failing. A new process lets that stand until it has read them itself.
func (t *Turn) Trouble(reported string) health.Verdict {
	s := t.source
	s.mu.Lock()
	defer s.mu.Unlock()
	verdict, read := s.rollout.Trouble(t.target)
	if read || s.rollout.Warm() || reported == "" {
		return verdict
	}
	s.unsure = append(s.unsure, t.target)
	return health.Verdict{Failing: true, Cause: reported}
}

// Done reports how the pass's writes ended. If they were refused, the source says so, and the target keeps its slot:
// the next one would fare no better.
func (t *Turn) Done(err error) {
	switch {
	case err == nil:
		t.report(nil)
	case guard.Refused(err):
		t.report(&problem{refusal: guard.Cause(err), revision: t.Revision.Number})
	}
}

// Stalled is Done for a target that a problem of its own keeps from any revision. The rollout passes it by.
func (t *Turn) Stalled() { t.report(&problem{}) }

func (t *Turn) report(p *problem) {
	s := t.source
	t.fleet.shared.Lock()
	before, had := s.problems[t.target]
	delete(s.problems, t.target)
	if p != nil {
		s.problems[t.target] = *p
	}
	t.fleet.shared.Unlock()
	if had != (p != nil) || (had && before != *p) {
		t.fleet.Notify(s.key.kind, s.key.NamespacedName, t.target)
	}
}
