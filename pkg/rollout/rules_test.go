package rollout_test

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

// This file holds the rules that the simulator checks. They rest on what the model's targets really did, and on what
// the operator wrote. None reads the step's own state.

// noticed is how long the operator may take to learn of something: the cache's lag, a probe, and a lost write or two.
const noticed = maxLag + 3

// truth is what has really happened to a target.
type truth struct {
	// flights are its last moves, by source.
	flights [2]flight
	// disturbed is when a user last suspended, scaled or deleted it, or undid that.
	disturbed int
	// excusable means that it has been broken by something else than a revision on trial.
	excusable [2]bool
	// unwellSince is when it was last healthy or idle, and crashingSince when it was last not crashing.
	unwellSince, crashingSince int
	// unread means that this process's last try to read its pods, since its last move, failed.
	unread [2]bool
}

type flight struct {
	value, attempt, at int
	// open lasts until the target has soaked, failed or been set aside. proved means that it soaked on new pods.
	open, proved bool
}

// audit is what has really happened to a source.
type audit struct {
	// attempt counts its changes and retries, and pushed is the time of the last.
	attempt, pushed int
	approved        []int
	promoted        bool
	// calmSince is when a user or a fault last stirred things, and wellSince when a target was last unwell or lacked the value.
	calmSince, wellSince int
	// proofsGone counts the proofs of targets that were deleted since.
	proofsGone int
	// surelyGood is the last value that every target ran well for long enough. called are those that the record calls good.
	surelyGood int
	called     map[int]bool
	// took counts, by value, the targets that were ever moved to it.
	took map[int]int
}

func (t *target) aside() bool { return t.suspended || t.idle || t.gone || t.stalled }

func (c *cluster) watch(t *target) {
	up, since, failing := c.pods(t)
	if t.health == health.Healthy || t.health == health.Idle {
		t.unwellSince = c.now
	}
	if !failing || t.idle {
		t.crashingSince = c.now
	}
	for _, s := range c.sources {
		f := &t.flights[s.index]
		soaked := up && c.now >= max(since, f.at)+soak
		f.proved = f.proved || (f.at > 0 && soaked && !t.inert && !t.idle)
		f.open = f.open && !soaked && !failing && !t.aside() && c.now < f.at+timeout
		t.excusable[s.index] = t.excusable[s.index] || t.broken
		for _, other := range c.sources {
			value := t.holds[other.index]
			t.excusable[s.index] = t.excusable[s.index] || (other.effects[value].harmful() && (other != s || s.called[value]))
		}
	}
}

func (c *cluster) count(matches func(*target) bool) (n int) {
	for _, t := range c.targets {
		if matches(t) {
			n++
		}
	}
	return n
}

// checkWrite is called with what a target is about to become.
func (c *cluster) checkWrite(t *target, next object, moved []*source) {
	for _, s := range c.sources {
		value, latest := next.holds[s.index], s.stored.Latest()
		stopped := latest != nil && (latest.Outcome == history.Halted || latest.Outcome == history.RolledBack) && s.stored.LastGood() != nil
		if t.gone && stopped && value == number(s.stored.Data[latest.Number], "value") && !s.called[value] {
			c.failf("rule 5: %s was remade on %s's value %d, which is %s", t.name, s.name, value, latest.Outcome)
		}
		if t.gone {
			if t.flights[s.index].proved {
				s.proofsGone++
			}
			t.flights[s.index] = flight{}
		}
	}
	for _, s := range moved {
		value := next.holds[s.index]
		s.took[value]++
		t.flights[s.index] = flight{value: value, attempt: s.attempt, at: c.now, open: !t.idle && s.policy.Staged() && !s.promoted}
		if value != s.value {
			c.checkRollback(s, t, value)
		} else if s.policy.Staged() && !s.promoted {
			c.checkMove(s, t, moved)
		}
	}
}

func (c *cluster) checkRollback(s *source, t *target, value int) {
	if !s.called[value] || value < s.surelyGood {
		c.failf("rule 5: %s was rolled back to %s's value %d, and the last good one is %d", t.name, s.name, value, s.surelyGood)
	}
}

func (c *cluster) checkMove(s *source, t *target, moved []*source) {
	if slices.Contains(s.policy.Gates(), t.wave) && !slices.Contains(s.approved, t.wave) {
		c.failf("approval: %s moved for %s before wave %d was approved", t.name, s.name, t.wave)
	}
	if t.idle {
		return
	}
	tried := func(o *target) bool { return o.flights[s.index].attempt == s.attempt }
	inFlight, limit := c.count(func(o *target) bool { return tried(o) && o.flights[s.index].open }), s.policy.Cap(len(c.targets))
	if inFlight > limit {
		c.failf("cap: %d targets are in flight for %s, and the cap is %d", inFlight, s.name, limit)
	}
	if s.proofs(c) < inFlight-1 && s.policy.Grow {
		c.failf("rule 1: %d targets are in flight for %s after %d proofs", inFlight, s.name, s.proofs(c))
	}
	if t.wave > 0 && s.proofs(c) == 0 && inFlight > 1 && c.count(func(o *target) bool { return o.wave < t.wave }) > 0 {
		c.failf("rule 1: wave %d of %s starts with %d targets, though nothing is proven", t.wave, s.name, inFlight)
	}
	for _, o := range c.targets {
		settled := o.disturbed+noticed < s.pushed && !o.aside()
		if settled && o.wave < t.wave && (o.holds[s.index] != s.value || (tried(o) && o.flights[s.index].open)) {
			c.failf("waves: %s moved for %s before %s was done", t.name, s.name, o.name)
		}
	}

	blamed := func(o *target) bool {
		return tried(o) && !o.inert && !o.idle && !o.excusable[s.index] && o.disturbed < o.flights[s.index].at
	}
	if harmed := c.count(blamed); s.effects[s.value] >= hangs && harmed > limit+s.policy.MaxFailures {
		c.failf("rule 2: %d targets got %s's value %d, which never works", harmed, s.name, s.value)
	}
	// A pod's crashes may have to be read twice, and a restart loses a reading.
	down := c.count(func(o *target) bool {
		return blamed(o) && c.now-max(o.crashingSince, o.flights[s.index].at, s.calmSince, o.blindUntil) > 2*noticed
	})
	if down > s.policy.MaxFailures {
		c.failf("rule 3: %s moved for %s, though %d targets are crashing on that value", t.name, s.name, down)
	}
	for _, other := range c.sources {
		if f := t.flights[other.index]; f.open && !slices.Contains(moved, other) && !t.excusable[other.index] && t.flightIsOwn(other) {
			c.failf("rule 6: %s moved for %s while in flight for %s", t.name, s.name, other.name)
		}
	}
}

// flightIsOwn leaves out a move that a later change of the same source has overtaken, which nobody needs to prove.
func (t *target) flightIsOwn(s *source) bool {
	return t.flights[s.index].attempt == s.attempt && number(s.wanted.Data, "value") == t.holds[s.index]
}

func (s *source) proofs(c *cluster) int {
	return s.proofsGone + c.count(func(o *target) bool { return o.flights[s.index].value == s.value && o.flights[s.index].proved })
}

// checkRecord is called with a record that is about to be stored.
func (c *cluster) checkRecord(s *source, record *history.Record) {
	for _, entry := range record.Revisions {
		value := number(record.Data[entry.Number], "value")
		if before := s.stored.Find(entry.Number); entry.Outcome != history.Good || (before != nil && before.Outcome == history.Good) {
			continue
		}
		down := c.count(func(t *target) bool {
			up, _, _ := c.pods(t)
			return t.holds[s.index] == value && s.effects[value].harmful() && !up && !t.aside() && !t.excusable[s.index] &&
				c.now-max(t.unwellSince, t.disturbed, t.shortUntil) > maxLag
		})
		lacking := c.count(func(t *target) bool { return t.holds[s.index] != value && !t.aside() && c.now-t.disturbed > noticed })
		if entry.Number > 1 && (down > s.policy.MaxFailures || lacking > 0) {
			c.failf("rule 4: %s's value %d is called good, though %d targets are down on it and %d lack it", s.name, value, down, lacking)
		}
		s.called[value] = true
		// A target that fails on it now was failing before, though it may be moved within this second.
		for _, t := range c.targets {
			c.watch(t)
		}
	}
}

// checkSource is called every second.
func (c *cluster) checkSource(s *source) {
	running := 0
	for _, t := range c.targets {
		unwell := c.now-t.unwellSince > maxLag+1 || t.unread[s.index]
		if s.status.Healthy.Status == metav1.ConditionTrue && unwell && !s.due && !t.aside() && t.behind == 0 {
			c.failf("rule 7: %s is called healthy, though %s is unwell or unread", s.name, t.name)
		}
		if !t.aside() {
			running++
		}
		if t.excusable[s.index] || (!t.suspended && !t.stalled && (t.holds[s.index] != s.value || t.unwellSince < c.now)) {
			s.wellSince = c.now
		}
	}
	if c.loss == 0 && running > 0 && !s.effects[s.value].harmful() && c.now-max(s.wellSince, s.calmSince) > 3*soak+bake+4*noticed {
		if s.surelyGood = s.value; !s.called[s.value] && s.status.Phase == rollout.Complete && s.stored.Latest().Outcome != history.RolledBack {
			c.failf("rule 4: every target has long run %s's value %d, and it is %s", s.name, s.value, s.stored.Latest().State())
		} else if !s.called[s.value] {
			s.surelyGood = 0
		}
	}
}

// checkEnd is called once the disturbances have long stopped.
func (c *cluster) checkEnd() {
	for _, s := range c.sources {
		latest, phase := s.stored.Latest(), s.status.Phase
		blameless := c.count(func(t *target) bool { return t.excusable[s.index] }) == 0
		lacking := func(value int) int {
			return c.count(func(t *target) bool { return t.holds[s.index] != value && !t.suspended && !t.stalled })
		}
		exposed := c.count(func(t *target) bool { return !t.aside() && !t.inert && t.disturbed < s.pushed })
		switch {
		case phase != rollout.Complete && phase != rollout.Halted:
			c.failf("rule 6: %s is still %s: %s", s.name, phase, s.status.Outcome.Message)
		case !blameless:
		case !s.effects[s.value].harmful() && (lacking(s.value) > 0 || phase != rollout.Complete):
			c.failf("end: %s's value %d is harmless, and did not reach every target: %s", s.name, s.value, s.status.Outcome.Message)
		case latest.Outcome == history.RolledBack && lacking(number(s.stored.Data[latest.RolledBackTo], "value")) > 0:
			c.failf("rule 5: the rollback of %s left targets behind: %s", s.name, s.status.Outcome.Message)
		case s.effects[s.value].harmful() && exposed > s.policy.MaxFailures && latest.Failure == "":
			c.failf("rule 3: %s's value %d is harmful, and is %s", s.name, s.value, latest.State())
		}
	}
}
