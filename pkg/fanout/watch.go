package fanout

import (
	"time"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

const (
	// explainAfter leaves an ordinary restart unexplained, and so costs an unstaged change nothing.
	explainAfter = 5 * time.Second
	// recheckAfter is how often the loop asks whether unhealthy targets that had no pods to read have some now.
	recheckAfter = 30 * time.Second
	// The pods are read less often the longer a target's state stays the same.
	minInterval      = 2 * time.Second
	inFlightInterval = 15 * time.Second
	maxInterval      = 5 * time.Minute
)

// watch follows one change to one target. It decides, and does no I/O. Losing it only makes a soak start again.
type watch struct {
	// changed is when the change was made.
	changed time.Time
	// inFlight means that it was a staged move, which the target has yet to prove.
	inFlight bool
	// state is the target's own verdict, and stateSince when that last changed.
	state      health.State
	stateSince time.Time
	// firstHealthy starts the soak. healthySince starts it again after a break that no pod can show.
	firstHealthy, healthySince time.Time

	evidence *evidence
	// due is when to look next, unless a look is running.
	due     time.Time
	running bool
}

// judge returns the target as the rollout should see it: failed if its pods or checks say so, and in flight until
// it has soaked.
func (w *watch) judge(t rollout.Target, policy rollout.Policy, now time.Time) rollout.Target {
	w.follow(t.Health, now)
	checked := t.Current && len(policy.Checks()) > 0
	switch {
	case t.Health == health.Idle:
	case w.evidence != nil && w.evidence.Failing:
		t.Health = health.Failed
	case !w.inFlight && t.Health == health.Unready && now.Sub(w.stateSince) >= policy.TargetTimeout:
		// A StatefulSet or a DaemonSet never reports a failure itself.
		t.Health = health.Failed
	case !w.inFlight || (policy.Soak == 0 && !checked) || w.firstHealthy.IsZero():
	default:
		// A soak that has begun may finish after the timeout, but one that keeps breaking must end too.
		t.Deadline = w.firstHealthy.Add(policy.Soak + policy.TargetTimeout)
		if t.Health == health.Healthy && !w.soaked(policy.Soak, checked) {
			t.Health, t.Soaking = health.Progressing, true
		}
	}
	return t
}

// follow notes the target's own verdict. A change of it brings the next look forward.
func (w *watch) follow(state health.State, now time.Time) {
	if w.stateSince.IsZero() || state != w.state {
		w.state, w.stateSince = state, now
		wait := explainAfter
		if w.inFlight || w.evidence != nil {
			wait = minInterval / 2
		}
		w.lookBy(now.Add(wait))
	}
	switch doubt := w.evidence != nil && (w.evidence.Failing || w.evidence.unproven != ""); {
	case state == health.Unready || state == health.Failed || doubt:
		w.healthySince = time.Time{}
	case state == health.Healthy && w.healthySince.IsZero():
		w.healthySince = now
	}
	if state == health.Healthy && w.firstHealthy.IsZero() {
		w.firstHealthy = now
	}
}

// soaked reports whether a look at the end of an unbroken soak has found nothing wrong, and otherwise plans that look.
func (w *watch) soaked(soak time.Duration, checked bool) bool {
	start := w.firstHealthy
	if seen := w.evidence; seen != nil {
		if seen.unproven != "" || (checked && !seen.checked) {
			return false
		}
		// Pods tell a crash from scaling or an eviction. The target's own verdict, and a check, cannot.
		if seen.Pods == 0 || checked {
			start = w.healthySince
		}
		if seen.StableSince.After(start) {
			start = seen.StableSince
		}
		// With no soak to wait out, a check's pass is final although it came a moment before the pass that saw it.
		if soak == 0 || !seen.at.Before(start.Add(soak)) {
			return true
		}
	}
	w.lookBy(start.Add(soak))
	return false
}

func (w *watch) lookBy(deadline time.Time) {
	if w.due.IsZero() || deadline.Before(w.due) {
		w.due = deadline
	}
}

// take stores what a look found, and plans the next one.
func (w *watch) take(found *evidence) {
	longest := maxInterval
	if w.inFlight {
		longest = inFlightInterval
	}
	interval := min(longest, max(minInterval, found.at.Sub(w.stateSince)/4))
	w.evidence, w.running, w.due = found, false, found.at.Add(interval)
}

// cause says what is wrong with the target, or is empty.
func (w *watch) cause() string {
	switch {
	case w == nil || w.evidence == nil:
		return ""
	case w.evidence.Cause != "":
		return w.evidence.String()
	}
	return w.evidence.unproven
}
