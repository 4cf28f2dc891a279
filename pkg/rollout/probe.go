package rollout

import (
	"cmp"
	"time"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
)

const (
	// explainAfter leaves an ordinary restart unexplained, and so costs an unstaged change nothing.
	explainAfter = 5 * time.Second
	// The pods are read less often the longer a target's own verdict stays the same.
	minInterval, urgentInterval, maxInterval = 2 * time.Second, 15 * time.Second, 5 * time.Minute
)

// maxProbes is how many may run at a time, by urgency. The limits are one source's, so a slow check holds up no other.
var maxProbes = [...]int{dueSlowly: 4, dueUrgently: 16}

func laneOf(urgent bool) probeState {
	if urgent {
		return dueUrgently
	}
	return dueSlowly
}

type probeState int

const (
	notDue probeState = iota
	dueSlowly
	dueUrgently
	running
)

// Probe asks for a target's pods to be read, and its checks to be run.
type Probe struct {
	Target Target
	Window health.Window
	Checks []string
	// Urgent means that a decision waits for the answer.
	Urgent bool
	// Good is the last good revision, if it matters whether the target holds it.
	Good Revision
	// ReplaceStuck allows a stuck pod to be replaced. AfterFailure means that the revision before this one has failed.
	ReplaceStuck, AfterFailure bool
	Version                    int

	timeout time.Duration
}

// Replaces reports whether to replace a stuck pod. superseded means that an unstaged move has outdated it.
func (p Probe) Replaces(pod health.StuckPod, superseded bool) bool {
	superseded = superseded || pod.CreationTimestamp.Time.Before(p.Target.Mark.MovedAt)
	// Any other pod may only be slow to start.
	return p.ReplaceStuck && superseded && (pod.Failing || p.AfterFailure || pod.Unready >= p.timeout)
}

// Evidence answers a probe. What cannot be read is evidence too, which proves nothing.
type Evidence struct {
	// Target, Urgent and Version are the probe's.
	Target  string
	Urgent  bool
	Version int
	// At is when the reading began.
	At time.Time
	health.Verdict
	// State is the target's own verdict, as the API server had it.
	State health.State
	// Unproven says why the target can neither pass nor fail: a check has no data, or the pods cannot be read.
	Unproven string
	Checked  bool
	// OnGood means that the target holds the probe's good revision.
	OnGood bool
}

func (e *Evidence) doubtful() bool { return e != nil && (e.Failing || e.Unproven != "") }

func (e *Evidence) trouble() health.Verdict {
	if e == nil {
		return health.Verdict{}
	}
	verdict := e.Verdict
	verdict.Cause = cmp.Or(verdict.Cause, e.Unproven)
	return verdict
}

// learn takes in what a probe found.
func (r *Rollout) learn(t *track, e Evidence) {
	t.probe = notDue
	if e.Version < t.changeVersion {
		return
	}
	if was := t.evidence.trouble(); was.Cause != e.trouble().Cause || was.Failing != e.Failing {
		r.out.Wake = append(r.out.Wake, t.Name)
	}
	// What a target ran before the first revision was not our doing either.
	e.OnGood = e.OnGood || (r.latest == 1 && !t.Current && t.Mark.IsZero())
	t.evidence = &e
	if e.doubtful() {
		t.calmSince = time.Time{}
	} else if t.calmSince.IsZero() && t.Health == health.Healthy {
		t.calmSince = r.now
	}
	// Pods that have broken have to last a soak again.
	if e.doubtful() || !e.At.After(e.StableSince.Add(r.policy.Soak)) {
		t.soakAgain(r.now)
	}
}

// unexplained reports whether the target is unhealthy and has yet to be probed. A move would hide that it was failing.
func (t *track) unexplained() bool {
	return (t.Health == health.Unready && t.evidence == nil) || (t.Health == health.Failed && !t.fresh())
}

// urgent reports whether a decision may rest on what the target's pods show.
func (r *Rollout) urgent(t *track) bool {
	if !r.policy.Staged() {
		return false
	}
	return t.Mark.of(r.id) || r.blamed(t) || (t.queued && broken(t.Health)) || (r.baking && r.record.Staged && t.Current && !t.proven)
}

// probeDue is when to probe the target next, or zero.
func (r *Rollout) probeDue(t *track) time.Time {
	e, urgent := t.evidence, r.urgent(t)
	troubled := broken(t.Health) || e.doubtful()
	unproven := !t.proven && (urgent || (r.baking && t.Current && !t.firstHealthy.IsZero()))
	// Whatever the last probe found is still being reported, until another finds it gone.
	reported := e != nil && e.Cause != ""
	switch {
	case t.probe >= laneOf(urgent) || t.Health == health.Idle:
		return time.Time{}
	case t.unread && (e == nil || e.At.Before(r.bakeEnd)):
		return r.now
	case !troubled && !unproven && !reported && (t.Health != health.Progressing || t.proven):
		return time.Time{}
	case t.Health == health.Progressing && len(t.Workloads) == 0 && e == nil: // it has no pods yet
		return time.Time{}
	// A failure is confirmed at once. So is trouble that a new process finds, of which the last one may have known more.
	case !t.fresh() && (t.Health == health.Failed || ((troubled || urgent) && t.healthSince.Equal(r.started))), urgent && t.queued && t.unexplained():
		return r.now
	}
	wait, longest := explainAfter, maxInterval
	if urgent {
		longest = urgentInterval
	}
	if urgent || e != nil {
		wait = minInterval / 2
	}
	due := t.healthSince.Add(wait)
	if t.fresh() && !e.At.Before(t.healthSince) {
		if len(t.Workloads) == 0 && !r.checked(t) && !unproven {
			return time.Time{} // there is nothing to read
		}
		due = e.At.Add(min(longest, max(minInterval, e.At.Sub(t.healthSince)/4)))
	}
	end := r.soakEnd(t)
	if unproven && t.Health == health.Healthy && !end.IsZero() && end.Before(due) && (!t.fresh() || e.At.Before(end)) && !e.doubtful() {
		return end
	}
	return due
}

// probe returns the probe for a target whose turn it is.
func (r *Rollout) probe(t *track, urgent bool) Probe {
	p := Probe{
		Target: t.Target, Window: health.Window{Changed: t.changed, FirstHealthy: t.firstHealthy}, Urgent: urgent, Version: t.version,
		ReplaceStuck: t.Current && !t.Suspended && !r.policy.Suspended, AfterFailure: r.rollingBack, timeout: r.policy.TargetTimeout,
	}
	if r.checked(t) && t.Health == health.Healthy {
		p.Checks = r.policy.Checks()
	}
	latest := r.record.Latest()
	if previous := r.record.Find(latest.Number - 1); previous != nil && previous.Failure != "" {
		p.AfterFailure = true
	}
	// Until a revision is good, the first one stands in for it: we did not bring it.
	if good := cmp.Or(r.record.LastGood(), r.record.Find(1)); good != nil && r.canReturn && (good != latest || latest.Outcome == history.Good) {
		p.Good = returnTo(r.record, good, r.present)
	}
	return p
}

// startProbes hands out those that are due, as far as the limits allow.
func (r *Rollout) startProbes() {
	for _, lane := range []probeState{dueUrgently, dueSlowly} {
		for r.probes[lane] < maxProbes[lane] && len(r.due[lane]) > 0 {
			t := r.due[lane][0]
			r.due[lane] = r.due[lane][1:]
			if t.probe == lane {
				t.probe = running
				r.probes[lane]++
				r.out.Probes = append(r.out.Probes, r.probe(t, lane == dueUrgently))
			}
		}
	}
}
