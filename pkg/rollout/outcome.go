package rollout

import (
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
)

// maxRecorded bounds each list of targets in the record. A failure past it still counts, by the target's mark.
const maxRecorded = 200

// Phase is where a rollout stands. Its text is the reason of the source's condition.
type Phase string

// The phases.
const (
	// Complete means that no target is waiting or in flight.
	Complete Phase = ReasonComplete
	Rolling  Phase = ReasonRolling
	// Halted means that more targets have failed than the policy allows.
	Halted Phase = ReasonHalted
	// Invalid means that a malformed annotation or label holds the rollout.
	Invalid          Phase = ReasonInvalid
	Suspended        Phase = ReasonSuspended
	AwaitingApproval Phase = ReasonAwaitingApproval
	OutsideWindow    Phase = ReasonOutsideWindow
)

// Phase is that of the last step.
func (r *Rollout) Phase() Phase { return r.phase }

func (r *Rollout) findPhase() Phase {
	wave, gated := r.openWave()
	switch staged := r.policy.Staged(); {
	case r.policy.Suspended:
		return Suspended
	case r.policy.Err != nil || (staged && len(r.invalid) > 0):
		return Invalid
	case staged && r.halts+len(r.failedAndGone()) > r.policy.MaxFailures:
		return Halted
	case staged && gated:
		return AwaitingApproval
	case staged && r.queue.Len()+len(r.granted) > 0 && r.policy.Window != "" && !opensAt(r.policy.Window, r.now).Equal(r.now):
		return OutsideWindow
	case r.states[Waiting] > 0 || r.waves[wave].open > 0:
		return Rolling
	}
	return Complete
}

// openWave returns the lowest wave with a running target that waits or is in flight, and whether it awaits approval.
// The idle targets come after all of those, and need the approval of their wave too.
func (r *Rollout) openWave() (wave int, gated bool) {
	gates := r.policy.Gates()
	unapproved := func(wave int) bool { return slices.Contains(gates, wave) && !r.approved(wave) }
	wave, idle := math.MaxInt, math.MaxInt
	for number, w := range r.waves {
		if w.open > 0 {
			wave = min(wave, number)
		} else if w.idle > 0 && unapproved(number) {
			idle = min(idle, number)
		}
	}
	if r.waves[wave].open > 0 {
		return wave, r.waves[wave].queued > 0 && unapproved(wave)
	}
	return idle, r.waves[idle].idle > 0
}

// failedAndGone names the failures on record that no target shows, as it was deleted or remade. They still count.
func (r *Rollout) failedAndGone() (names []string) {
	for name, failure := range r.record.Failed {
		if t := r.tracks[name]; (t == nil || !t.Current) && !r.lifted(failure) {
			names = append(names, name)
		}
	}
	return names
}

// noteTarget records a failure or a recovery, and counts a proof.
func (r *Rollout) noteTarget(t *track) {
	recorded, onRecord := r.record.Failed[t.Name]
	switch {
	case t.halts && (onRecord || len(r.record.Failed) < maxRecorded) && (t.evidence != nil || t.timedOut):
		if onRecord && !r.lifted(recorded) && (recorded.Timeout == 0 || !t.crashing()) {
			break
		}
		failure := history.Failure{Cause: plain(r.cause(t).Cause)}
		if t.timedOut {
			failure.Timeout = r.policy.TargetTimeout
		}
		if r.edit().Failed == nil {
			r.record.Failed = map[string]history.Failure{}
		}
		r.record.Failed[t.Name] = failure
	// A lifted failure stays until the mark has lost it too, or the mark would bring it back.
	case onRecord && t.Current && !t.failing && (t.proven || !t.Mark.Failed):
		delete(r.edit().Failed, t.Name)
	}

	if !t.Current || !t.proven || t.failing || !t.Mark.of(r.id) {
		return
	}
	// A release that runs the same pods as before has shown nothing, and nor has a target that was gone or idle when it was read.
	if e := t.evidence; !t.widened && (e == nil || e.Replaced || (e.Pods == 0 && e.State == health.Healthy)) {
		r.proofs[t.Wave]++
	}
	t.widened = true
	if r.failingBefore(t) {
		r.edit().FailingBefore = slices.DeleteFunc(slices.Clone(r.record.FailingBefore), func(name string) bool { return name == t.Name })
	}
}

// bakeLength has a soak added where the targets had none of their own.
func (r *Rollout) bakeLength() time.Duration {
	if r.record.Staged {
		return r.policy.Bake
	}
	return r.policy.Soak + r.policy.Bake
}

// sound is the one rule for a good revision, which also takes time: see [Rollout.noteOutcome] and [Rollout.close].
func (r *Rollout) sound() bool {
	return r.pending == 0 && r.faults+len(r.failedAndGone()) <= r.policy.MaxFailures && (r.states[Proven] > 0 || len(r.tracks) == 0)
}

// noteOutcome records what has become of the latest revision.
func (r *Rollout) noteOutcome() {
	latest := *r.record.Latest()
	if latest.Final() || r.phase == Suspended || r.phase == Invalid {
		return
	}
	next, wave := latest, 0
	next.Wave, next.BakingSince = nil, metav1.Time{}
	switch good := r.record.LastGood(); {
	case r.phase == Halted && r.policy.RollBackOnFailure && good != nil && r.canReturn && !r.record.Data[good.Number].Equal(r.wanted.Data):
		r.fail(&next, history.RolledBack)
		next.RolledBackTo, next.FailedAt = good.Number, stamp(r.now)
		r.edit().Failed = nil
	case r.phase == Halted:
		r.fail(&next, history.Halted)
	case r.phase == AwaitingApproval:
		wave, _ = r.openWave()
		next.Outcome, next.Wave, next.Failure, next.FailedAt = history.AwaitingApproval, &wave, "", metav1.Time{}
	case r.faults > r.policy.MaxFailures || (latest.Outcome == history.Failed && (r.pending > 0 || !r.Warm())):
		r.fail(&next, history.Failed)
	default:
		next.Outcome, next.BakingSince, next.Failure, next.FailedAt = history.Pending, latest.BakingSince, "", metav1.Time{}
		done := r.phase == Complete && r.sound()
		// The first revision has no bake, unless it has no targets: those are often made a moment after their source.
		if done && ((latest.Number == 1 && len(r.tracks) > 0) || r.bakeLength() == 0 || (r.bakeOver && r.unread == 0)) {
			next.Outcome = history.Good
		} else if done && next.BakingSince.IsZero() {
			next.BakingSince = stamp(r.now.Add(time.Second - 1)) // rounded up, so that no bake is cut short
		}
	}
	if next.Outcome != latest.Outcome || !next.BakingSince.Equal(&latest.BakingSince) || (latest.Wave != nil && *latest.Wave != wave) {
		*r.edit().Latest() = next
	}
}

// fail lets the first report stand, or each further target that fails would cost a write.
func (r *Rollout) fail(entry *history.Entry, outcome history.Outcome) {
	if entry.Outcome != outcome {
		failed := append(r.failing.names(func(t *track) bool { return t.state == Failed && !t.excused }), r.failedAndGone()...)
		slices.Sort(failed)
		entry.Outcome, entry.FailedAt, r.failedFirst = outcome, stamp(r.now), failed
		entry.Failure = plain(explain(failed, health.Verdict{Cause: r.causeOf(failed[0]).Cause}))
	}
}

// close judges the latest revision because the next has come, and notes who was failing already.
func (r *Rollout) close() {
	latest := r.record.Latest()
	soaked := r.record.Staged || r.policy.Soak == 0 || (!latest.BakingSince.IsZero() && !r.now.Before(latest.BakingSince.Add(r.policy.Soak)))
	// We did not bring the first revision, and one workload that is always broken must not leave all others with no way back.
	mostlyWorks := latest.Number == 1 && r.states[Proven] > r.pending+r.faults
	if !latest.Final() && ((r.sound() && soaked) || mostlyWorks) {
		latest = r.edit().Latest()
		latest.Outcome, latest.Failure, latest.FailedAt = history.Good, "", metav1.Time{}
	}
	onGood := latest.Final() || latest.Number == 1
	before := r.tracks.names(func(t *track) bool {
		return t.failedOnGood() || (t.crashing() && t.Current && onGood && !t.halts) || (r.failingBefore(t) && !t.proven)
	})
	r.edit().FailingBefore = before[:min(len(before), maxRecorded)]
	r.out.Behind = r.tracks.names(func(t *track) bool { return !t.Current && !t.New })
}
