package faults

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// fault is what goes wrong in a run. Every hook is optional.
type fault struct {
	name string
	// optional means that the run may end before the fault's moment, as the number of writes varies a little.
	optional bool
	// standby runs two replicas with leader election.
	standby bool
	// beforeRollout is called, with the run's lock, just before the user starts the main rollout.
	beforeRollout func(*run)
	// answer returns a status code with which to refuse a request, or 0 to pass it on.
	answer func(r *run, req *http.Request) int
	// lag returns the delay of a resource's events.
	lag func(r *run, resource string) time.Duration
	// landed is called, with the run's lock, after each write that took effect. It returns true to lose the reply.
	landed func(*run, *layer) bool
}

func (r *run) answer(req *http.Request) int {
	if r.fault.answer == nil {
		return 0
	}
	return r.fault.answer(r, req)
}

func (r *run) lag(resource string) time.Duration {
	if r.fault.lag == nil {
		return 0
	}
	return r.fault.lag(r, resource)
}

// once returns a landed hook that strikes at the first write at which the moment has come.
func once(moment func(*run) bool, strike func(*run, *layer) bool) func(*run, *layer) bool {
	return func(r *run, l *layer) bool {
		if !moment(r) || r.struck.Swap(true) {
			return false
		}
		r.log("the fault strikes")
		return strike(r, l)
	}
}

func atWrite(k int) func(*run) bool { return func(r *run) bool { return r.writes >= k } }

func sever(_ *run, l *layer) bool {
	l.severed.Store(true)
	return true
}

// crash kills the operator when its k-th write has taken effect, before it hears so.
func crash(k int, optional bool) fault {
	return fault{name: fmt.Sprintf("crash-at-%03d", k), optional: optional, landed: once(atWrite(k), sever)}
}

// sometimes is true once in n calls, but only three times from one side effect to the next: a longer streak
// would only test how long the operator's backoff is.
func (r *run) sometimes(n int) bool {
	if r.roll(n) != 0 || r.blows.Add(1) > 3 {
		return false
	}
	r.struck.Store(true)
	return true
}

func lostReplies(round int) fault {
	return fault{name: fmt.Sprint("lost-replies-", round), landed: func(r *run, _ *layer) bool { return r.sometimes(3) }}
}

func refusals(round int) fault {
	codes := []int{http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusConflict}
	return fault{name: fmt.Sprint("refusals-", round), answer: func(r *run, req *http.Request) int {
		switch {
		case req.Method != http.MethodGet && r.sometimes(3):
			return codes[r.roll(3)]
		case req.Method == http.MethodGet && r.sometimes(12):
			return codes[r.roll(2)]
		}
		return 0
	}}
}

// conflicts answers every other write to each object with 409, although no change, and so no event, follows.
func conflicts() fault {
	var refused sync.Map
	return fault{name: "conflicts", answer: func(r *run, req *http.Request) int {
		if req.Method == http.MethodGet {
			return 0
		}
		if _, again := refused.LoadAndDelete(req.URL.Path); again {
			return 0
		}
		refused.Store(req.URL.Path, true)
		r.struck.Store(true)
		return http.StatusConflict
	}}
}

// lagging delays the events of the given resources. With none given, each watch gets a delay of its own.
func lagging(name string, resources ...string) fault {
	const longest = 400 * time.Millisecond
	return fault{name: "lagging-" + name, lag: func(r *run, resource string) time.Duration {
		if len(resources) > 0 && !slices.Contains(resources, resource) {
			return 0
		}
		r.struck.Store(true)
		if len(resources) > 0 {
			return longest
		}
		return time.Duration(r.roll(3)) * longest / 2
	}}
}

// droppedWatches lets every watch go silent for a while, and then ends it.
func droppedWatches(name string, moment func(*run) bool, expire bool) fault {
	return fault{name: name, landed: once(moment, func(_ *run, l *layer) bool {
		stalled := l.stall()
		time.AfterFunc(6*patience, func() { l.drop(stalled, expire) })
		return false
	})}
}

// failover kills the leader in mid-rollout. The standby's watches of the stale resources are silent from before
// the rollout until a while after it has taken over.
func failover(name string, stale ...string) fault {
	return fault{name: name, standby: true, landed: once((*run).midway, sever), beforeRollout: func(r *run) {
		if len(stale) == 0 {
			return
		}
		standby := r.replicas[1]
		stalled := standby.stall(stale...)
		go func() {
			for !standby.elected.Load() && r.t.Context().Err() == nil {
				time.Sleep(pollInterval)
			}
			time.Sleep(15 * patience)
			for _, w := range stalled {
				w.stalled.Store(false)
			}
		}()
	}}
}

// faultsOf lists the runs of a story that takes the given number of writes. The slowest come first.
func faultsOf(s *story, writes int) []fault {
	faults := []fault{
		failover("failover-to-stale-sources", s.sources...),
		lagging("targets", s.targets...),
		droppedWatches("missed-events", (*run).midway, true),
		lostReplies(1),
		refusals(1),
		conflicts(),
	}
	// The last writes may be merged into fewer.
	certain := writes * 2 / 3
	if !*long {
		random := rand.New(rand.NewPCG(*seed, uint64(len(s.name))))
		early := 1 + random.IntN(certain/2)
		return append(faults, crash(early, false), crash(certain/2+1+random.IntN(certain-certain/2), false))
	}
	faults = append(faults,
		failover("failover"),
		failover("failover-to-stale-targets", s.targets...),
		lagging("sources", s.sources...),
		droppedWatches("dropped-watches", (*run).midway, false),
	)
	for round := 2; round <= 4; round++ {
		faults = append(faults, lostReplies(round), refusals(round), lagging(fmt.Sprint("all-", round)),
			droppedWatches(fmt.Sprint("missed-events-", round), atWrite(certain*(round-1)/3), true))
	}
	for k := 1; k <= writes; k++ {
		faults = append(faults, crash(k, k > certain))
	}
	return faults
}

// outcome is how a story ends when nothing goes wrong.
type outcome struct {
	state  string
	writes int
}

// outcomes holds a *outcome for each story that has been told without faults.
var outcomes sync.Map

// undisturbed tells a story without faults, and shows that a new process then has nothing to write.
func undisturbed(t *testing.T, s *story) *outcome {
	if known, ok := outcomes.Load(s); ok {
		return known.(*outcome)
	}
	r := newRun(t, s, fault{})
	r.play()
	state := r.finish("")
	r.locked(func() { r.finished = true })
	r.replicas[0].kill()
	r.finish(state)
	r.replicas[0].kill()
	result := &outcome{state: state}
	r.locked(func() { result.writes = r.writes })
	t.Logf("without faults the story takes %d writes", result.writes)
	outcomes.Store(s, result)
	return result
}

func (f fault) test(t *testing.T, s *story, want *outcome) {
	r := newRun(t, s, f)
	r.play()
	r.finish(want.state)
	if !r.struck.Load() && f.optional {
		t.Skip("the run ended correctly before the fault's moment")
	}
	require.True(t, r.struck.Load(), "the fault never happened")
}

// eachStory runs a subtest for each story, all at once. t.Parallel would allow only one for each core.
func eachStory(t *testing.T, test func(*testing.T, *story)) {
	var tests sync.WaitGroup
	for _, s := range stories(t) {
		tests.Go(func() { t.Run(s.name, func(t *testing.T) { test(t, s) }) })
	}
	tests.Wait()
}

func TestFaults(t *testing.T) {
	slots := make(chan struct{}, *width)
	eachStory(t, func(t *testing.T, s *story) {
		want := undisturbed(t, s)
		var tests sync.WaitGroup
		for _, f := range faultsOf(s, want.writes) {
			// A failover spends its time waiting for the Lease to run out.
			if !f.standby {
				slots <- struct{}{}
			}
			tests.Go(func() {
				t.Run(f.name, func(t *testing.T) { f.test(t, s, want) })
				if !f.standby {
					<-slots
				}
			})
		}
		tests.Wait()
	})
}

// The API server dies when every story has made a write in mid-rollout and not yet heard so.
func TestAPIServerRestart(t *testing.T) {
	var arrivals, tests sync.WaitGroup
	down := make(chan struct{})
	for _, s := range stories(t) {
		arrivals.Add(1)
		arrive := sync.OnceFunc(arrivals.Done)
		tests.Go(func() {
			defer arrive()
			t.Run(s.name, func(t *testing.T) {
				fault{landed: once((*run).midway, func(*run, *layer) bool {
					arrive()
					<-down
					return true
				})}.test(t, s, undisturbed(t, s))
			})
		})
	}
	arrivals.Wait()
	apiDown.Store(true)
	close(down)
	err := box.RestartAPIServer(t.Context())
	apiDown.Store(false)
	tests.Wait()
	require.NoError(t, err)
}
