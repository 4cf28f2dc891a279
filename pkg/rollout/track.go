package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
)

// track is what a rollout remembers of one target.
type track struct {
	Target
	// changed is when its latest change was made. What happened earlier is not that change's fault.
	changed time.Time
	// healthSince is when its own verdict last changed, firstHealthy when that first was Healthy after the change, and
	// calmSince when it last was Healthy again after a break or a time idle. It is zero until then.
	healthSince, firstHealthy, calmSince time.Time
	// proven holds from the end of a soak until the next break.
	proven bool
	// brokeAt is when it last stopped being proven.
	brokeAt time.Time
	// widened means that its proof of the present revision has been counted.
	widened bool

	// version grows with each change and each break, so that evidence from before one is known as such.
	version, changeVersion int
	evidence               *Evidence
	probe                  probeState

	// offered means that it may move now, and taken that it may have done so, though it is not seen to.
	offered, taken bool
	// standing is what the tally holds for it.
	standing
}

// standing is all that a target adds to the rollout as a whole.
type standing struct {
	state   State
	current bool
	healthy bool
	wave    int
	// rank orders the waiting targets of a wave.
	rank int
	// queued means that it needs a grant to move.
	queued, hasOffer bool
	// busy means that it has to wait for another source.
	busy bool
	// slot means that it counts against the cap, and trying that it does so for the present revision.
	slot, trying bool
	// open means that it keeps later waves waiting.
	open bool
	// returns means that a rollback moves it at once.
	returns bool
	// failing says that it does not work, on any revision. excused says that this is not the revision's fault.
	failing, excused, timedOut bool
	// halts means that its failure counts towards a halt.
	halts bool
	// pending means that it stands in the way of a good revision, and unread that the bake's end waits for its pods.
	pending, unread bool
	// unsettled keeps the condition Healthy from being True.
	unsettled bool
	invalid   bool
	// mark is the one that it should carry.
	mark Mark
	// next is when to judge it again without news.
	next time.Time
}

// The ranks. The change may be the fix of the first two. The idle go last, since moving them proves nothing.
const (
	rankFailing = iota
	rankUnready
	rankMarked
	rankHealthy
	rankIdle
)

// rankOf rests on nothing that only one source knows, so that all put their shared targets in the same order.
func rankOf(t *Target) int {
	switch {
	case t.Health == health.Idle:
		return rankIdle
	case t.Health == health.Failed || t.Mark.Failed:
		return rankFailing
	case t.Health == health.Unready:
		return rankUnready
	case !t.Mark.IsZero():
		return rankMarked
	}
	return rankHealthy
}

// observe takes in a new description. sameRevision means that the last one was for the same revision.
func (r *Rollout) observe(t *track, seen Target, sameRevision bool) {
	first := t.healthSince.IsZero()
	remarked := !seen.Mark.IsZero() && !seen.Mark.MovedAt.Equal(t.Mark.MovedAt)
	if first || remarked || (seen.Current && !t.Current && sameRevision) {
		t.changed = seen.Mark.MovedAt
		if seen.Mark.IsZero() && seen.Current && r.record.Latest().Number > 1 {
			t.changed = r.wanted.Since
		}
		r.version++
		t.version, t.changeVersion, t.evidence, t.proven = r.version, r.version, nil, false
		t.healthSince, t.firstHealthy, t.calmSince = r.now, time.Time{}, time.Time{}
	}
	if seen.Health != t.Health || len(seen.Workloads) != len(t.Workloads) {
		t.healthSince = r.now
		if broken(seen.Health) {
			r.version++
			t.version, t.calmSince = r.version, time.Time{}
			t.soakAgain(r.now)
		}
	}
	t.Target = seen
	if seen.Health == health.Idle {
		t.calmSince = time.Time{}
	}
	if seen.Health == health.Healthy {
		// A target that no grant moved has no soak of its own. The bake is its test.
		if t.firstHealthy.IsZero() {
			t.firstHealthy, t.proven = r.now, !seen.Mark.of(r.id) && !r.blamed(t) && !t.evidence.doubtful()
		}
		if t.calmSince.IsZero() && !t.evidence.doubtful() {
			t.calmSince = r.now
		}
	}
	if seen.Current || seen.New || seen.Health == health.Idle || t.skipped() {
		t.taken = false
	}
}

func (t *track) soakAgain(now time.Time) {
	if t.proven {
		t.proven, t.brokeAt = false, now
	}
}

func broken(state health.State) bool { return state == health.Unready || state == health.Failed }

func (t *track) skipped() bool { return t.Suspended || t.Stalled }

// fresh reports whether the evidence is from after the target's last break.
func (t *track) fresh() bool { return t.evidence != nil && t.evidence.Version == t.version }

// crashing reports whether the target plainly does not work. Its own verdict may come from a cache that has yet to show
// its move, so a probe has to confirm that.
func (t *track) crashing() bool {
	return t.Health != health.Idle && t.evidence != nil &&
		(t.evidence.Failing || (t.Health == health.Failed && t.fresh() && t.evidence.State == health.Failed))
}

// blamed reports whether a failure of the target is on record.
func (r *Rollout) blamed(t *track) bool {
	if failure, recorded := r.record.Failed[t.Name]; recorded {
		return !r.lifted(failure)
	}
	// Nobody writes to a suspended target, so its mark still says failed after it has recovered.
	return t.Mark.Failed && t.Mark.of(r.id) && !t.Suspended
}

// lifted reports whether the target that ran out of time has since been given more.
func (r *Rollout) lifted(failure history.Failure) bool {
	return failure.Timeout > 0 && r.policy.TargetTimeout > failure.Timeout
}

// checked reports whether the target has to pass metric checks.
func (r *Rollout) checked(t *track) bool {
	return r.policy.checks != "" && t.Current && (t.Mark.of(r.id) || r.blamed(t))
}

// soakEnd is when the target will have been stable for a soak, or zero if it is not stable.
func (r *Rollout) soakEnd(t *track) time.Time {
	// Pods tell a crash from scaling or an eviction. The target's own verdict, and a check, cannot.
	start := t.calmSince
	if e := t.evidence; e != nil && e.Pods > 0 && !r.checked(t) {
		start = t.firstHealthy
	}
	if start.IsZero() {
		return start
	}
	if e := t.evidence; e != nil && e.StableSince.After(start) {
		start = e.StableSince
	}
	return start.Add(r.policy.Soak)
}

// soaked reports whether a probe at the end of an unbroken soak has found nothing wrong.
func (r *Rollout) soaked(t *track) bool {
	e, end, checked := t.evidence, r.soakEnd(t), r.checked(t)
	switch {
	case end.IsZero() || e.doubtful() || t.Health == health.Failed:
		return false
	case t.Health != health.Healthy:
		// A proven target that only scales stays proven.
		return !t.Mark.of(r.id) && !r.blamed(t) && t.fresh() && e.Pods > 0 && e.At.After(end)
	case r.ownVerdictProves(t):
		return true
	}
	return t.fresh() && (e.Checked || !checked) && (r.policy.Soak == 0 || !e.At.Before(end))
}

// ownVerdictProves reports whether the policy takes a target's first health as final.
func (r *Rollout) ownVerdictProves(t *track) bool {
	return r.policy.Soak == 0 && !r.checked(t) && !r.policy.Grow
}

// deadline is when the target fails unless it has proved healthy, or zero.
func (r *Rollout) deadline(t *track) time.Time {
	timeout := r.policy.TargetTimeout
	switch marked := t.Mark.of(r.id) && r.policy.Staged(); {
	case t.RestartPending || t.Health == health.Idle || (t.proven && (marked || t.Health != health.Unready)):
	case marked && t.firstHealthy.IsZero():
		return t.Mark.MovedAt.Add(timeout)
	case marked && t.brokeAt.After(t.firstHealthy):
		// A proven target can keep its mark for hours, as when it is suspended. So its time runs from the break.
		return t.brokeAt.Add(r.policy.Soak + timeout)
	case marked:
		// A soak that has begun may finish after the timeout, but one that keeps breaking must end too.
		return t.firstHealthy.Add(r.policy.Soak + timeout)
	case t.Health == health.Unready:
		// A StatefulSet or a DaemonSet never reports a failure itself.
		return t.healthSince.Add(timeout)
	}
	return time.Time{}
}

// judge returns where the target stands now.
func (r *Rollout) judge(t *track) standing {
	t.proven = t.proven || r.soaked(t)
	s := standing{current: t.Current, wave: t.Wave, mark: t.Mark, invalid: t.Err != nil && !t.Stranger}
	marked, idle := t.Mark.of(r.id) && r.policy.Staged(), t.Health == health.Idle
	deadline := r.deadline(t)
	s.timedOut = !deadline.IsZero() && !r.now.Before(deadline)
	if !s.timedOut {
		s.next = deadline
	}
	s.failing = t.crashing() || s.timedOut || (r.blamed(t) && !t.proven && r.policy.Staged() && (t.Current || marked))
	s.timedOut = s.timedOut && !t.crashing()
	s.unsettled = !t.skipped() && !t.Current

	// A mark stays until its target has proved itself, and after a failure, so that a bad fix stops on the same targets.
	switch {
	case !t.Mark.of(r.id) || t.Suspended:
	case !marked || (!s.failing && (idle || t.proven || (!t.Current && t.Health == health.Healthy))):
		s.mark = t.Mark.Keep(func(source string) bool { return source != r.id })
	default:
		// Other sources read a shared mark too, and must not take a failure from before this move for their own.
		s.mark.Failed = s.failing && (t.Mark.Failed || t.crashing() || s.timedOut || !t.Mark.busy(r.id))
	}
	// The slot is held until the mark is gone: a new process would have to repeat a soak, and find more targets in flight
	// than the cap. Where there are several sources, the mark may also come from another cache than the target's health.
	released := t.proven && r.ownVerdictProves(t) && t.Mark.For == ""
	inFlight := marked && !released && !s.failing && !idle && !t.skipped()
	s.slot = inFlight
	if t.Current {
		r.judgeMoved(t, &s, inFlight)
	} else {
		r.judgeWaiting(t, &s)
	}
	s.hasOffer = t.offered && s.queued
	granted := t.taken || (s.hasOffer && s.rank != rankIdle)
	s.trying = granted || (s.slot && t.Current)
	s.slot = s.slot || granted
	return s
}

func (r *Rollout) judgeWaiting(t *track, s *standing) {
	if t.skipped() {
		s.state = Skipped
		return
	}
	s.state, s.queued, s.pending, s.rank = Waiting, !t.New, true, rankOf(&t.Target)
	s.busy = t.Mark.busy(r.id) && !r.rollingBack
	s.open = s.queued && s.rank != rankIdle
	// What the bad revision has broken, or is still being tried on, has nothing to lose.
	s.returns = s.open && r.rollingBack && (s.failing || t.Mark.of(r.id)) && !t.failedOnGood()
}

// failedOnGood reports whether the target fails on a good revision: it crashes, or its mark says that it timed out
// in another source's rollout.
func (t *track) failedOnGood() bool {
	return t.evidence != nil && t.evidence.OnGood && (t.crashing() || (t.Mark.Failed && broken(t.Health)))
}

func (r *Rollout) failingBefore(t *track) bool {
	_, found := slices.BinarySearch(r.record.FailingBefore, t.Name)
	return found
}

func (r *Rollout) judgeMoved(t *track, s *standing, inFlight bool) {
	ours := t.Mark.of(r.id)
	// A target that worked until another source moved it is that source's to answer for. One that also holds the last
	// good revision was not changed by this one.
	workedBefore := r.record.Staged && !t.Mark.IsZero() && !t.Mark.WasUnhealthy && !t.Mark.WasUnready
	s.excused = t.Stranger || r.failingBefore(t) || (ours && t.Mark.WasUnhealthy) || (!ours && !r.blamed(t) && (workedBefore || t.failedOnGood()))
	switch {
	case s.failing:
		s.state = Failed
	case t.Health == health.Idle:
		s.state = Idle
	case inFlight && t.Health == health.Healthy:
		s.state = Soaking
	case inFlight:
		s.state = Moving
	case t.proven || (!r.baking && t.Health == health.Healthy):
		s.state = Proven
	case t.skipped():
		s.state = Skipped
	case t.firstHealthy.IsZero():
		s.state = Moving
	default:
		s.state = Soaking
	}
	s.open = inFlight
	s.halts = s.failing && !s.excused && r.policy.Staged() && (ours || r.blamed(t) || (r.baking && r.record.Staged))
	s.healthy = t.Health == health.Healthy && !inFlight && !s.failing
	s.unsettled = s.state != Idle && (!s.healthy || t.evidence.doubtful())
	// A restart begins the timeout anew. Until it ends, a skipped target that is still unready keeps the revision Failed.
	s.pending = s.state == Skipped && t.Health == health.Unready && !s.excused && r.record.Latest().Outcome == history.Failed
	if r.baking && !s.excused && !t.skipped() {
		s.pending = s.state == Moving || s.state == Soaking
		s.unread = s.state == Proven && r.bakeOver && (t.Health != health.Healthy || t.evidence == nil || t.evidence.At.Before(r.bakeEnd))
		// A proven target that has broken takes a slot again, so that the change spreads no faster until that is clear.
		s.slot = s.slot || (s.state == Soaking && r.record.Staged)
	}
}

// cause says why a failing target does not work. Only live evidence has a command, as the pod that it names may go.
func (r *Rollout) cause(t *track) health.Verdict {
	found := t.evidence.trouble()
	if t.crashing() {
		found = t.evidence.Verdict // that its pods cannot be read is not why it fails
	}
	recorded, onRecord := r.record.Failed[t.Name]
	switch {
	case t.crashing() && found.Cause != "":
	case onRecord && (recorded.Timeout == 0 || !t.timedOut):
		return health.Verdict{Cause: recorded.Cause}
	case !t.timedOut:
		found.Cause = cmp.Or(found.Cause, "its controller reports a failure")
	case found.Cause == "" && !t.firstHealthy.IsZero() && t.Mark.of(r.id):
		found.Cause = "it has not stayed healthy for a whole soak"
	default:
		found.Cause = strings.TrimSuffix(fmt.Sprintf("it is not healthy within %s: %s", r.policy.TargetTimeout, found.Cause), ": ")
	}
	return found
}
