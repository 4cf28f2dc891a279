package rollout

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
)

// Counts is the progress of a rollout, for a source's status.
type Counts = history.Counts

// Reasons for a source's conditions and Events.
const (
	ReasonComplete         = "RolloutComplete"
	ReasonRolling          = "RollingOut"
	ReasonHalted           = "RolloutHalted"
	ReasonInvalid          = "InvalidRollout"
	ReasonSuspended        = "Suspended"
	ReasonAwaitingApproval = "AwaitingApproval"
	ReasonOutsideWindow    = "OutsideWindow"
	ReasonRolledBack       = "RolledBack"
)

// Status is what a source has to report. After a rollback, it is about the last good revision. Its lists are sorted.
type Status struct {
	Phase Phase
	// Staged is false if the revision reaches all targets at once.
	Staged bool
	// Wave is the one that is moving, or that awaits approval.
	Wave   int
	Counts Counts
	States map[State]int
	// Failed count towards a halt. Unhealthy fail with the revision too, and do not.
	Failed, Unhealthy []string
	// FailedFirst had failed when the revision got its outcome, if this process saw that. A rollback does not clear it.
	FailedFirst []string
	// Failing is the number of all targets that do not work, whichever revision they hold.
	Failing int
	// Outcome is the source's condition. Its message leaves progress to Counts, so it changes only when there is news.
	Outcome status.Outcome
	Healthy metav1.Condition
}

// Status sums up the last step. reference is how the CLI is told of the source.
func (r *Rollout) Status(reference string) Status {
	s := Status{
		Phase: r.phase, Staged: r.policy.Staged(), States: maps.Clone(r.states), Failing: len(r.failing), FailedFirst: r.failedFirst,
		Counts: Counts{
			Total: int32(len(r.tracks)), Moved: int32(r.current), Healthy: int32(r.healthy), Failed: int32(r.states[Failed]),
			Waiting: int32(r.states[Waiting]), Skipped: int32(len(r.skipped)),
			Soaking: int32(len(r.inFlight.names(func(t *track) bool { return t.state == Soaking }))),
		},
		Failed:    r.failing.names(func(t *track) bool { return t.halts }),
		Unhealthy: r.failing.names(func(t *track) bool { return t.current && !t.halts }),
	}
	if s.Staged {
		s.Failed = slices.Sorted(slices.Values(append(s.Failed, r.failedAndGone()...)))
	}
	if wave, _ := r.openWave(); r.waves[wave].targets > 0 {
		s.Wave = wave
	}
	s.Outcome, s.Healthy = r.outcome(&s, reference), r.healthyCondition(&s)
	return s
}

func (r *Rollout) outcome(s *Status, reference string) status.Outcome {
	latest, state := r.record.Latest(), status.StateReconciling
	var headline, detail string
	switch s.Phase {
	case Suspended:
		headline = "Rollout suspended: remove the annotation " + suspend.Annotation + " to resume"
	case Invalid:
		err := r.policy.Err
		if err == nil {
			err = r.invalid.sorted()[0].Err
		}
		state, headline = status.StateStalled, fmt.Sprint("Rollout held: ", err)
	case Halted:
		state, headline = status.StateStalled, "Rollout halted: fix or revert the change, or raise "+MaxFailuresAnnotation
		detail = explain(s.Failed[:1], r.causeOf(s.Failed[0]))
		if r.policy.RollBackOnFailure && !r.canReturn {
			detail += "; writing the last good revision again would not undo it"
		} else if r.policy.RollBackOnFailure && !r.rollingBack {
			detail += "; there is no other good revision to roll back to"
		}
	case AwaitingApproval:
		headline = fmt.Sprintf("Wave %d awaits approval", s.Wave)
		detail = fmt.Sprintf(`run quintet approve %s, or set the annotation %s to "%d/%d"`, reference, ApprovedAnnotation, latest.Number, s.Wave)
	case OutsideWindow:
		headline = "The window opens at " + opensAt(r.policy.Window, r.now).Format(time.RFC3339)
		detail = "in an emergency, run quintet promote " + reference
	case Rolling:
		headline = "Rollout in progress"
		if slow := r.inFlight.names(func(t *track) bool { return t.evidence.trouble().Cause != "" }); len(slow) > 0 {
			detail = "waiting for " + explain(slow[:1], r.tracks[slow[0]].evidence.trouble())
		}
	case Complete:
		state, headline = status.StateReady, "Rollout complete"
	}
	parts := []string{headline}
	note := func(label string, names []string) {
		if len(names) > 0 {
			parts = append(parts, label+": "+Names(names))
		}
	}
	note("failed", s.Failed)
	note("unhealthy", s.Unhealthy)
	note("suspended and skipped", r.skipped.names(func(t *track) bool { return t.Suspended }))
	note("stalled and skipped", r.skipped.names(func(t *track) bool { return !t.Suspended }))
	if detail != "" {
		parts = append(parts, detail)
	}
	if r.rollingBack {
		return r.rolledBack(parts, reference)
	}
	parts = append(parts, latest.String())
	if latest.State() == history.Baking {
		parts[len(parts)-1] += " is baking"
	}
	return status.Outcome{State: state, Reason: string(s.Phase), Message: strings.Join(parts, "; ")}
}

// rolledBack is the outcome during a rollback and after it. parts tell of the rollback itself.
func (r *Rollout) rolledBack(parts []string, reference string) status.Outcome {
	latest, tense, rest := r.record.Latest(), "is being", ". The rollback: "+strings.Join(parts, "; ")
	if r.phase == Complete {
		tense = "was"
	}
	if (r.phase == Complete || r.phase == Rolling) && len(parts) == 1 {
		rest = ""
	}
	return status.Stalled(ReasonRolledBack, "The change to %s %s rolled back to %s; failed: %s. Change the source, or run quintet retry %s%s",
		latest, tense, rolledBackTo(r.record), latest.Failure, reference, rest)
}

func (r *Rollout) healthyCondition(s *Status) metav1.Condition {
	failing, reason := append(r.failing.names(func(t *track) bool { return t.halts }), s.Unhealthy...), health.ReasonFailing
	if len(failing) == 0 {
		reason = health.ReasonFailingBefore
	}
	failing = append(failing, r.failing.names(func(t *track) bool { return !t.current })...)
	condition := metav1.Condition{Type: health.Condition, Status: metav1.ConditionTrue, Reason: health.ReasonHealthy, Message: "No target is failing"}
	if len(failing) > 0 {
		condition.Status, condition.Reason = metav1.ConditionFalse, reason
		condition.Message = fmt.Sprintf("%d of %d targets failing: %s", len(failing), len(r.tracks), explain(failing, r.causeOf(failing[0])))
	} else if r.unsettled > 0 {
		condition.Status, condition.Reason = metav1.ConditionUnknown, health.ReasonProgressing
		condition.Message = "No target is failing, and some have yet to become healthy"
	}
	return condition
}

func (r *Rollout) causeOf(failed string) health.Verdict {
	if t := r.tracks[failed]; t != nil && t.failing {
		return r.cause(t)
	}
	return health.Verdict{Cause: r.record.Failed[failed].Cause}
}

// explain names failed targets, and says why the first one did.
func explain(failed []string, cause health.Verdict) string {
	if len(failed) == 1 {
		return fmt.Sprintf("%s: %s", failed[0], cause)
	}
	return fmt.Sprintf("%s; %s: %s", Names(failed), failed[0], cause)
}

// Names lists the first few names, so that a message stays short for any fleet.
func Names(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
