package fanout

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
)

// ReasonRecordFailed is that of a source whose record of revisions cannot be read or written.
const ReasonRecordFailed = "RecordFailed"

const warningCondition = "Warning"

// Progress is what a source has to report. After a rollback, the decision is about the last good revision.
type Progress struct {
	rollout.Decision
	Outcome status.Outcome
	// Staged is false if changes reach all targets at once.
	Staged bool
	// Revision names the present one, as in "revision 4".
	Revision string
	// Refused are the targets to which the API server refuses a write.
	Refused []string
	// Warnings stop nothing. A service may add its own.
	Warnings []finding.Finding

	healthy *metav1.Condition
}

// Apply sets the conditions Healthy and Warning. The service applies the outcome.
func (p *Progress) Apply(conditions *[]metav1.Condition, generation int64) {
	if p.healthy == nil {
		meta.RemoveStatusCondition(conditions, health.Condition)
	} else {
		p.healthy.ObservedGeneration = generation
		meta.SetStatusCondition(conditions, *p.healthy)
	}
	if len(p.Warnings) == 0 {
		meta.RemoveStatusCondition(conditions, warningCondition)
		return
	}
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type: warningCondition, Status: metav1.ConditionTrue, ObservedGeneration: generation,
		Reason: "Unprotected", Message: finding.Join(p.Warnings...).Error(),
	})
}

// progress is nil while a new process has yet to read the pods, since it would unsay what the last one found.
func (r *run) progress() *Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.state
	if !s.warm {
		return nil
	}
	p := &Progress{
		Decision: r.decision, Staged: r.policy.Staged(), Revision: r.record.Latest().String(),
		Refused: slices.Sorted(maps.Keys(s.refusals)), Warnings: rollout.Fragile(r.obj), healthy: r.healthyCondition(),
	}
	p.Outcome = r.outcome()
	if len(p.Refused) > 0 {
		refusal := fmt.Sprintf("Retrying with backoff: %s. For %s: %s", rollout.Names(p.Refused), p.Refused[0], s.refusals[p.Refused[0]])
		if p.Outcome.State != status.StateStalled {
			p.Outcome.State, p.Outcome.Reason = status.StateStalled, r.options.RefusedReason
		}
		p.Outcome.Message += ". " + refusal
	}
	return p
}

func (r *run) outcome() status.Outcome {
	d, latest := r.decision, r.record.Latest()
	isStuck := func(name string) bool { return r.state.stuck[name] }
	stuck := slices.DeleteFunc(slices.Clone(d.Skipped), func(name string) bool { return !isStuck(name) })
	d.Skipped = slices.DeleteFunc(slices.Clone(d.Skipped), isStuck)

	outcome := d.Outcome()
	add := func(format string, args ...any) { outcome.Message += "; " + fmt.Sprintf(format, args...) }
	if len(stuck) > 0 {
		add("stalled and skipped: %s", rollout.Names(stuck))
	}
	switch waiting := r.firstWaiting(); {
	case d.Phase == rollout.Halted:
		add("%s: %s", d.Failed[0], r.causeOf(d.Failed[0]))
		if r.policy.RollBackOnFailure {
			add("there is no other good revision to roll back to")
		}
	case d.Phase == rollout.AwaitingApproval:
		add(`run quintet approve %s, or set the annotation %s to "%d/%d"`, r.reference(), rollout.ApprovedAnnotation, latest.Number, d.Wave)
	case d.Phase == rollout.Rolling && waiting != "":
		add("waiting for %s: %s", waiting, r.state.watches[waiting].cause())
	}
	if !r.policy.RollingBack {
		add("%s", latest)
		return outcome
	}

	tense, rest := "is being", ". The rollback: "+outcome.Message
	if d.Phase == rollout.Complete {
		tense = "was"
	}
	if (d.Phase == rollout.Complete || d.Phase == rollout.Rolling) && !strings.Contains(outcome.Message, ";") {
		rest = ""
	}
	return status.Stalled(rollout.ReasonRolledBack,
		"The change to %s %s rolled back to %s; failed: %s. Change the source, or run quintet retry %s%s",
		latest, tense, r.record.Find(latest.RolledBackTo), latest.Failure, r.reference(), rest)
}

// reference is how the CLI is told of the source.
func (r *run) reference() string {
	key := r.state.key
	if key.Namespace == "" {
		return strings.ToLower(key.kind) + "/" + key.Name
	}
	return fmt.Sprintf("%s/%s -n %s", strings.ToLower(key.kind), key.Name, key.Namespace)
}

// firstWaiting names a target in flight that is known to be held up, or is empty.
func (r *run) firstWaiting() (first string) {
	for name, w := range r.state.watches {
		if w.inFlight && w.cause() != "" && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

// explain names failed targets, and says why the first one did.
func (r *run) explain(failed []string) string {
	if len(failed) == 1 {
		return failed[0] + ": " + r.causeOf(failed[0])
	}
	return fmt.Sprintf("%s; %s: %s", rollout.Names(failed), failed[0], r.causeOf(failed[0]))
}

func (r *run) causeOf(failed string) string {
	w := r.state.watches[failed]
	switch {
	case w == nil:
		return "it has failed"
	case w.evidence != nil && w.evidence.Failing:
		return w.cause()
	case w.state == health.Healthy && w.cause() == "":
		return "it has not stayed healthy for a whole soak"
	// A mark keeps a failure that the target has stopped reporting.
	case w.state == health.Failed || (w.inFlight && r.now.Sub(w.changed) < r.policy.TargetTimeout):
		if w.evidence != nil && w.evidence.Cause != "" {
			return w.evidence.String()
		}
		return "its controller reports a failure"
	}
	return strings.TrimSuffix(fmt.Sprintf("it is not healthy within %s: %s", r.policy.TargetTimeout, w.cause()), ": ")
}

func (r *run) healthyCondition() *metav1.Condition {
	d := r.decision
	failing, reason := slices.Concat(d.Failed, d.Unhealthy), health.ReasonFailing
	if len(failing) == 0 {
		reason = health.ReasonFailingBefore
	}
	var before []string
	settled := true
	for i := range r.targets {
		t := &r.targets[i]
		if !t.Current && (t.Health == health.Failed || t.Mark.Failed) {
			before = append(before, t.Name)
		}
		settled = settled && (t.Current || t.Suspended) && (t.Health == health.Healthy || t.Health == health.Idle)
	}
	slices.Sort(before)
	failing = append(failing, before...)
	r.state.failing = len(failing)

	condition := &metav1.Condition{Type: health.Condition, Status: metav1.ConditionTrue, Reason: health.ReasonHealthy,
		Message: "No target is failing"}
	if len(failing) > 0 {
		condition.Status, condition.Reason = metav1.ConditionFalse, reason
		condition.Message = fmt.Sprintf("%d of %d targets failing: %s", len(failing), len(r.targets), r.explain(failing))
	} else if !settled {
		condition.Status, condition.Reason = metav1.ConditionUnknown, health.ReasonProgressing
		condition.Message = "No target is failing, and some have yet to become healthy"
	}
	return condition
}

// milestone is how far the log has told a rollout.
type milestone struct {
	revision, wave int
	phase          rollout.Phase
	outcome        history.Outcome
	failed         map[string]bool
}

func (r *run) logMilestones(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	d, latest, last := r.decision, r.record.Latest(), r.state.logged
	next := milestone{revision: latest.Number, wave: d.Wave, phase: d.Phase, outcome: latest.Outcome, failed: map[string]bool{}}
	log := ctrl.LoggerFrom(ctx).WithValues("source", r.reference(), "revision", latest.Number)
	if before := r.stored.Latest(); before == nil || before.Number != latest.Number {
		log.Info("Rollout started", "title", latest.Title, "targets", d.Counts.Total, "staged", r.policy.Staged())
		last = milestone{revision: latest.Number}
	}
	for _, name := range d.Failed {
		if next.failed[name] = true; !last.failed[name] {
			log.Info("Target failed", "target", name, "cause", r.causeOf(name))
		}
	}
	r.state.logged = next
	switch {
	case last.revision == 0: // a new process has no news
	case latest.Outcome == history.RolledBack && last.outcome != history.RolledBack:
		log.Info("Rolling back", "to", latest.RolledBackTo, "failed", latest.Failure)
	case d.Phase == rollout.Rolling && r.policy.Staged() && (last.phase != d.Phase || last.wave != d.Wave):
		log.Info("Wave started", "wave", d.Wave)
	case d.Phase != rollout.Rolling && last.phase != d.Phase:
		log.Info(d.Message(), "rollback", r.policy.RollingBack)
	}
}

// failingCollector exposes how many targets of each source fail, in a rollout or after one.
type failingCollector struct{ *Fleet }

var failingMetric = prometheus.NewDesc("quintet_source_failing_targets",
	"Targets of a source that are failing, whether or not a rollout is under way.", []string{"kind", "namespace", "name"}, nil)

func (failingCollector) Describe(out chan<- *prometheus.Desc) { out <- failingMetric }

func (c failingCollector) Collect(out chan<- prometheus.Metric) {
	var metrics []prometheus.Metric
	c.mu.Lock()
	for key, s := range c.sources {
		metrics = append(metrics, prometheus.MustNewConstMetric(failingMetric, prometheus.GaugeValue, float64(s.failing), key.kind,
			key.Namespace, key.Name))
	}
	c.mu.Unlock()
	for _, metric := range metrics {
		out <- metric
	}
}
