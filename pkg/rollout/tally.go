package rollout

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/utils/third_party/forked/golang/btree"
)

type set map[string]*track

func (s set) names(keep func(*track) bool) []string {
	var names []string
	for name, t := range s {
		if keep(t) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (s set) sorted() []*track {
	return slices.SortedFunc(maps.Values(s), func(a, b *track) int { return cmp.Compare(a.Name, b.Name) })
}

// tally sums up the targets' standings as they change, so that a step need not pass over those that have no news.
type tally struct {
	states map[State]int
	waves  map[int]waveTally
	// These count the targets whose standing says so. faults are the failures that are the revision's.
	current, healthy, slots, trying, pending, unread, unsettled, faults, halts int

	failing, skipped, invalid, inFlight, returning set
	// queue has the targets that wait for a grant, in their order, and timers those that have a next time.
	queue  *btree.BTree[place]
	timers *btree.BTree[timer]
}

type waveTally struct{ targets, open, queued, idle int }

type place struct {
	wave, rank int
	name       string
}

func (a place) compare(b place) int {
	return cmp.Or(cmp.Compare(a.rank/rankIdle, b.rank/rankIdle), cmp.Compare(a.wave, b.wave), cmp.Compare(a.rank, b.rank), cmp.Compare(a.name, b.name))
}

type timer struct {
	at   time.Time
	name string
}

func newTally() tally {
	return tally{
		states: map[State]int{}, waves: map[int]waveTally{}, failing: set{}, skipped: set{}, invalid: set{}, inFlight: set{}, returning: set{},
		queue:  btree.New(16, func(a, b place) bool { return a.compare(b) < 0 }),
		timers: btree.New(16, func(a, b timer) bool { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.name, b.name)) < 0 }),
	}
}

// count adds a target's standing if n is 1, and takes it out if n is -1.
func (y *tally) count(t *track, n int) {
	s := &t.standing
	if s.state == "" {
		return
	}
	add := func(sum *int, counts bool) {
		if counts {
			*sum += n
		}
	}
	y.states[s.state] += n
	add(&y.current, s.current)
	add(&y.healthy, s.healthy)
	add(&y.slots, s.slot)
	add(&y.trying, s.trying)
	add(&y.pending, s.pending)
	add(&y.unread, s.unread)
	add(&y.unsettled, s.unsettled)
	add(&y.faults, s.state == Failed && !s.excused)
	add(&y.halts, s.halts)

	wave := y.waves[s.wave]
	add(&wave.targets, true)
	add(&wave.open, s.open)
	add(&wave.queued, s.queued && s.open)
	add(&wave.idle, s.queued && !s.open)
	y.waves[s.wave] = wave
	if wave.targets == 0 {
		delete(y.waves, s.wave)
	}

	list := func(members set, belongs bool) {
		if belongs && n > 0 {
			members[t.Name] = t
		} else if belongs {
			delete(members, t.Name)
		}
	}
	list(y.failing, s.failing)
	list(y.skipped, s.state == Skipped && !s.current)
	list(y.invalid, s.invalid)
	list(y.inFlight, s.open && s.current)
	list(y.returning, s.returns && !s.hasOffer)
	index(y.queue, place{s.wave, s.rank, t.Name}, s.queued && !s.hasOffer, n)
	index(y.timers, timer{s.next, t.Name}, !s.next.IsZero(), n)
}

func index[T any](tree *btree.BTree[T], item T, belongs bool, n int) {
	if belongs && n > 0 {
		tree.ReplaceOrInsert(item)
	} else if belongs {
		tree.Delete(item)
	}
}
