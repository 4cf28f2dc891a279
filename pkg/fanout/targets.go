package fanout

import (
	"context"
	"maps"
	"time"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

// Looks that one source may have running at a time. The limits are its own, so a slow check holds up no other source.
const (
	inFlightLooks = 16
	otherLooks    = 4
)

// judgeTargets adds to the targets what their pods and their reconciler have shown, and finds the marks to change.
// Fleet.mu is held.
func (r *run) judgeTargets(ctx context.Context) {
	s := r.state
	if s.firstPass.IsZero() {
		s.firstPass = r.now
	}
	r.remarks = map[string]remark{}
	known := make(map[string]bool, len(s.watches)+len(s.refusals)+len(s.stuck))
	budget := map[bool]int{true: inFlightLooks, false: otherLooks}
	for _, w := range s.watches {
		if w.running {
			budget[w.inFlight]--
		}
	}
	for i := range r.targets {
		t := &r.targets[i]
		t.Suspended = t.Suspended || (s.stuck[t.Name] && !t.Current)
		own := t.Health
		w := r.watchOf(t)
		if w != nil {
			*t = w.judge(*t, r.policy, r.now)
			r.lookIfDue(ctx, t, w, budget)
		}
		if w != nil || s.stuck[t.Name] || s.refusals[t.Name] != "" {
			known[t.Name] = true
		}
		if !t.Mark.IsZero() {
			r.planRemark(t, own)
		}
	}

	maps.DeleteFunc(s.refusals, func(name, _ string) bool { return !known[name] })
	maps.DeleteFunc(s.stuck, func(name string, _ bool) bool { return !known[name] })
	waiting := false
	for name, w := range s.watches {
		if !known[name] {
			r.dropWatch(name)
		}
		waiting = waiting || (known[name] && w.running && w.evidence == nil)
	}
	if !s.warm && waiting && r.now.Sub(s.firstPass) < explainAfter {
		r.again = soonest(r.again, explainAfter)
	} else if !s.warm {
		r.warmUp()
	}
}

// warmUp ends the time in which targets go on reporting what the last process found.
func (r *run) warmUp() {
	for _, name := range r.state.unsure {
		r.Inbox.Add(KeyOf(name))
	}
	r.state.warm, r.state.unsure = true, nil
}

// watchOf returns the watch over the target's latest change, or nil if the target needs none.
func (r *run) watchOf(t *rollout.Target) *watch {
	s := r.state
	w, inFlight := s.watches[t.Name], r.policy.Staged() && !t.Mark.IsZero()
	var changed time.Time
	switch latest := r.record.Latest(); {
	case inFlight:
		changed = t.Mark.MovedAt
	case !t.Current && w != nil && !w.inFlight:
		changed = w.changed
	case t.Current && latest.Number > 1:
		changed = latest.Time.Time
	}
	sampled := s.proof.sample[t.Name]
	sound := t.Health == health.Idle || (t.Health == health.Healthy && (w == nil || w.evidence == nil || !w.evidence.Failing))
	if w != nil && (!w.changed.Equal(changed) || (sound && !inFlight && !sampled)) {
		r.dropWatch(t.Name)
		w, sound = nil, t.Health == health.Idle || t.Health == health.Healthy
	}
	if w == nil && (inFlight || sampled || !sound) {
		w = &watch{changed: changed, inFlight: inFlight}
		// A new process has yet to learn what the last one knew.
		if sampled || s.firstPass.Equal(r.now) {
			w.due = r.now
		}
		s.watches[t.Name] = w
	}
	return w
}

func (r *run) dropWatch(name string) {
	if r.state.watches[name].cause() != "" {
		r.Inbox.Add(KeyOf(name))
	}
	delete(r.state.watches, name)
}

// planRemark notes the change of mark that the target is due. Where its verdict must not count before it is in the
// mark, the target stays in flight until then.
func (r *run) planRemark(t *rollout.Target, own health.State) {
	if mark, changed := rollout.Remark(r.policy, *t, r.now); changed {
		r.remarks[t.Name] = remark{from: t.Mark, to: mark, state: own}
	}
	switch {
	case !r.policy.Staged():
	// The proof of a soak is in memory. Were the slot given away before the mark is gone, a crash would pass the cap.
	case t.Health == health.Healthy && (r.options.MarksApart || r.policy.Soak > 0 || len(r.policy.Checks()) > 0):
		t.Health, t.Unsent = health.Progressing, true
	case t.Health == health.Failed && r.options.MarksApart && !t.Mark.Failed:
		t.Health = health.Unready
	}
}

func (r *run) lookIfDue(ctx context.Context, t *rollout.Target, w *watch, budget map[bool]int) {
	switch wait := w.due.Sub(r.now); {
	case w.running || t.Health == health.Idle:
		return
	case w.inFlight && t.Current && t.Health == health.Healthy && !r.state.proof.sample[t.Name]:
		return // it has proved itself, and only its mark is left to remove
	case !w.inFlight && !r.state.proof.sample[t.Name] && w.cause() == "" && len(r.Workloads(t.Name)) == 0:
		// A timer for each of a thousand such targets would keep the loop busy with nothing to read.
		r.again = soonest(r.again, recheckAfter)
		return
	case wait > 0:
		r.again = soonest(r.again, wait)
		return
	case budget[w.inFlight] <= 0:
		return // the end of a running look starts the next pass
	}
	job := look{
		target: t.Name, workloads: r.Workloads(t.Name), urgent: w.inFlight, timeout: r.policy.TargetTimeout,
		window:     health.Window{Changed: w.changed, FirstHealthy: w.firstHealthy},
		superseded: r.supersededBy(*t),
	}
	if w.inFlight && t.Current && w.state == health.Healthy {
		job.checks = r.policy.Checks()
	}
	if len(job.workloads)+len(job.checks) == 0 {
		// There is nothing to read, so the target's own verdict is all the evidence.
		w.take(&evidence{at: r.now})
		r.again = soonest(r.again, w.due.Sub(r.now))
		if w.inFlight || r.state.proof.sample[t.Name] {
			r.again = soonest(r.again, time.Millisecond)
		}
		return
	}
	budget[w.inFlight]--
	w.running = true
	f, key := r.Fleet, r.state.key
	go func() {
		found := f.prober.look(ctx, job)
		f.mu.Lock()
		defer f.mu.Unlock()
		before := w.cause()
		wasFailing := w.evidence != nil && w.evidence.Failing
		if w.take(found); w.cause() != before || found.Failing != wasFailing {
			f.Inbox.Add(KeyOf(job.target))
		}
		f.Notify(key.kind, key.NamespacedName, 0)
	}()
}

// supersededBy returns the test for a stuck pod that may be deleted, or nil if the target is to be left alone.
func (r *run) supersededBy(t rollout.Target) func(health.StuckPod) bool {
	if t.Suspended || r.policy.Suspended || !t.Current {
		return nil
	}
	known := r.options.Superseded
	return func(pod health.StuckPod) bool {
		return pod.CreationTimestamp.Time.Before(t.Mark.MovedAt) || (known != nil && known(t.Name, pod))
	}
}
