package rollout

import (
	"math"
	"slices"
	"time"

	"github.com/quintet-dev/quintet/pkg/health"
)

// gate is what the present offers rest on. When it changes, those that nobody has taken are made anew.
type gate struct {
	phase     Phase
	staged    bool
	wave, cap int
}

// capOf is the number of slots. Only proof widens a rollout.
func (r *Rollout) capOf(wave int) int {
	slots, proofs, previous := r.policy.Cap(len(r.tracks)), 0, math.MinInt
	for number := range r.waves {
		proofs += r.proofs[number]
		if number < wave {
			previous = max(previous, number)
		}
	}
	switch _, follows := r.waves[previous]; {
	case r.rollingBack:
	case follows && r.proofs[previous]+r.proofs[wave] == 0:
		return 1
	case r.policy.Grow:
		return min(slots, proofs+1)
	}
	return slots
}

// offer lets the next targets move.
func (r *Rollout) offer() {
	wave, _ := r.openWave()
	before := r.gate
	r.gate = gate{phase: r.phase, staged: r.policy.Staged(), wave: wave, cap: r.capOf(wave)}
	if !r.gate.staged {
		if before.staged || before.phase == "" {
			r.out.Granted = r.tracks.names(func(t *track) bool { return !t.Current })
		}
		return
	}
	// Two sources that share targets must come to offer the same one, so an offer gives way to a target that ranks higher.
	if r.gate != before || r.requeued {
		for _, t := range r.granted.sorted() {
			r.setOffer(t, t.taken && (r.phase == Rolling || (t.returns && r.phase == Halted)))
		}
	}
	r.requeued = false
	if r.phase == Rolling || r.phase == Halted {
		for _, t := range r.returning.sorted() {
			r.setOffer(t, true)
		}
	}
	if r.phase != Rolling {
		return
	}

	var chosen []*track
	slots, trying := r.slots, r.trying
	r.queue.Ascend(func(p place) bool {
		t := r.tracks[p.name]
		switch {
		case p.rank == rankIdle && r.waves[wave].open == 0:
			chosen = append(chosen, t)
		case p.rank == rankIdle || p.wave != wave || trying >= r.gate.cap || t.unexplained() || (p.rank == rankHealthy && slots >= r.gate.cap):
			return false
		// A target that is still in flight for an earlier revision has a slot already.
		case (t.slot || slots < r.gate.cap) && !t.busy:
			chosen, trying = append(chosen, t), trying+1
			if !t.slot {
				slots++
			}
		}
		return true
	})
	for _, t := range chosen {
		r.setOffer(t, true)
	}
}

func (r *Rollout) setOffer(t *track, offered bool) {
	t.offered = offered
	if offered {
		r.granted[t.Name], r.out.Granted = t, append(r.out.Granted, t.Name)
		if t.rank != rankIdle && !r.record.Staged && !r.record.Latest().Final() {
			r.edit().Staged = true
		}
		if _, recorded := r.record.Failed[t.Name]; recorded {
			delete(r.edit().Failed, t.Name) // it was remade, and now gets another try
		}
	}
	r.update(t)
}

// busy reports whether the target is in flight for another source. It is for one at a time, so that blame is clear.
func (m Mark) busy(source string) bool {
	return !m.Failed && slices.ContainsFunc(m.sources(), func(other string) bool { return other != source })
}

// Answer is what one source says to a target that lacks its revision.
type Answer struct {
	// Now means that the target may move. Soon means that it will get to, unless something goes wrong.
	Now, Soon bool
	// Since is when the revision came. It is zero until the source has had a step for it.
	Since time.Time
	// Staged means that the move takes a slot, and Rollback that it waits for no other source.
	Staged, Rollback bool
	// Taken means that the move has been tried, so the slot stays with this target. It then waits for no other source,
	// whose own slot may be held by a different one.
	Taken bool
}

// Ask reports whether a target that carries the mark may take a revision.
func (r *Rollout) Ask(target string, revision Revision, mark Mark) Answer {
	if !r.described || (revision.Number != r.wanted.Number && r.gate.staged) || !revision.Data.Equal(r.wanted.Data) {
		return Answer{Soon: true}
	}
	t, staged := r.tracks[target], r.gate.staged
	return Answer{
		Now:  !staged || (t != nil && t.offered && (r.rollingBack || !mark.busy(r.id))),
		Soon: r.phase == Rolling && !r.rollingBack && (t == nil || t.open), Since: r.wanted.Since, Staged: staged, Rollback: r.rollingBack,
		Taken: t != nil && t.taken,
	}
}

// Choose returns which sources' revisions a target takes now, by their place in answers. Sources do not wait for each
// other, except that changes which came within the given time share one restart while both are rolling.
func Choose(answers []Answer, together time.Duration) (chosen []int) {
	with := func(a, b Answer) bool { return b.Since.IsZero() || a.Since.Sub(b.Since).Abs() <= together }
	for i, a := range answers {
		waits := !a.Taken && slices.ContainsFunc(answers, func(b Answer) bool { return !b.Now && b.Soon && with(a, b) })
		// A target is in flight for one staged change at a time, and a rollback goes first.
		yields := a.Staged && slices.ContainsFunc(answers, func(b Answer) bool {
			return b.Now && b.Staged && (b.Rollback || (b.Since.Before(a.Since) && !with(a, b)))
		})
		if a.Now && (a.Rollback || (!waits && !yields)) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// Take uses an answer that said Now, and returns the mark to write with the move in place of the present one. From
// then on the target holds a slot until it is seen to have moved, whatever becomes of the write.
func (r *Rollout) Take(target string, revision Revision, present Mark, now time.Time) (Mark, bool) {
	t, others := r.tracks[target], present.Keep(func(source string) bool { return source != r.id })
	switch {
	case !r.Ask(target, revision, Mark{}).Now:
		return present, false
	case !r.gate.staged || t.rank == rankIdle:
		return others, true
	}
	t.taken = true
	// What the last change broke is not excused, or each bad fix would break one more batch.
	excused := t.failedOnGood() || r.failingBefore(t) || (t.Mark.of(r.id) && t.Mark.WasUnhealthy && !t.proven)
	// Trouble that this source's own last move has caused is no concern of the others.
	unready := r.id != "" && !excused && t.calmSince.IsZero() && (!t.Mark.of(r.id) || t.Mark.WasUnready)
	return others.Join(Mark{MovedAt: now, WasUnhealthy: excused, WasUnready: unready, For: r.id}), true
}

// MarkFor returns the mark that a target which does not move should carry instead of its present one, if any. The
// caller's view of the target must agree with the step's.
func (r *Rollout) MarkFor(target string, present Mark, own health.State) (Mark, bool) {
	t := r.tracks[target]
	if !r.described || t == nil || t.mark == t.Mark || t.Health != own || !present.of(r.id) ||
		!present.MovedAt.Equal(t.Mark.MovedAt) || present.Failed != t.Mark.Failed {
		return present, false
	}
	if !t.mark.of(r.id) {
		return present.Keep(func(source string) bool { return source != r.id }), true
	}
	present.Failed = t.mark.Failed
	return present, true
}

// Trouble returns what a target's pods were last found to show, and whether they have been read.
func (r *Rollout) Trouble(target string) (health.Verdict, bool) {
	if t := r.tracks[target]; t != nil && t.evidence != nil {
		return t.evidence.Verdict, true
	}
	return health.Verdict{}, false
}
