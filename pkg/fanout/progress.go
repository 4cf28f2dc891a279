package fanout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
)

// ReasonRecordFailed is that of a source whose record of revisions cannot be read or written.
const ReasonRecordFailed = "RecordFailed"

const (
	warningCondition = "Warning"
	// A report may pass over all targets, so the pause between two grows with their number.
	minPause, pausePerTarget, maxPause = 50 * time.Millisecond, time.Millisecond, 2 * time.Second
)

// Progress is what a source has to report.
type Progress struct {
	rollout.Status
	// Record is as it was saved, and must not be changed. It is nil if there is no revision, or it cannot be saved.
	Record *history.Record
	Wanted rollout.Revision
	// Refused are the targets to which the API server refuses a write.
	Refused []string
	// Warnings stop nothing. A service may add its own.
	Warnings []finding.Finding
}

// Apply sets the conditions Healthy and Warning. The service applies the outcome.
func (p *Progress) Apply(conditions *[]metav1.Condition, generation int64) {
	if p.Healthy.Type == "" {
		meta.RemoveStatusCondition(conditions, health.Condition)
	} else {
		p.Healthy.ObservedGeneration = generation
		meta.SetStatusCondition(conditions, p.Healthy)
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

// report tells users of a step, at once if the record or the phase has changed. It returns when the next pass is due.
func (r run) report(ctx context.Context, stored *history.Record, out rollout.Output) (next time.Time, err error) {
	now, decided := r.mgr.Clock.Now(), !out.Record.Equal(stored)
	r.mu.Lock()
	if !decided && r.reported != nil && r.reported.Phase == r.rollout.Phase() && now.Before(r.reportAfter) {
		r.mu.Unlock()
		r.PassAfter(r.key.kind, r.key.NamespacedName, r.reportAfter.Sub(now))
		return out.Next, nil
	}
	p := &Progress{Status: r.rollout.Status(r.key.String()), Record: out.Record, Wanted: out.Wanted, Warnings: rollout.Fragile(r.object)}
	warm := r.rollout.Warm()
	r.mu.Unlock()

	r.announce(ctx, stored, p)
	if !warm {
		return out.Next, r.publishCopy(ctx, out.Record.History, nil)
	}
	r.setReported(new(p.Status))
	r.addRefusals(p)
	r.reportAfter = now.Add(min(minPause+time.Duration(p.Counts.Total)*pausePerTarget, maxPause))
	if err = r.writeStatus(ctx, p); err == nil {
		err = r.publishCopy(ctx, out.Record.History, p)
	}
	return out.Next, err
}

func (r run) setReported(s *rollout.Status) {
	r.shared.Lock()
	defer r.shared.Unlock()
	r.reported = s
}

func (r run) addRefusals(p *Progress) {
	r.shared.Lock()
	defer r.shared.Unlock()
	for name, problem := range r.problems {
		if problem.refusal != "" && problem.revision == p.Wanted.Number {
			p.Refused = append(p.Refused, name)
		}
	}
	slices.Sort(p.Refused)
	if len(p.Refused) == 0 {
		return
	}
	if p.Outcome.State != status.StateStalled {
		p.Outcome.State, p.Outcome.Reason = status.StateStalled, r.options.RefusedReason
	}
	p.Outcome.Message += fmt.Sprintf(". Retrying with backoff: %s. For %s: %s", rollout.Names(p.Refused), p.Refused[0], r.problems[p.Refused[0]].refusal)
}

func (r run) reportRecordFailure(ctx context.Context, failure error) error {
	p := &Progress{Status: rollout.Status{Outcome: guard.Stalled(ReasonRecordFailed, failure)}}
	if r.reported != nil {
		p.Counts = r.reported.Counts
	}
	if r.live != nil {
		return r.publishCopy(ctx, history.History{}, p)
	}
	return r.writeStatus(ctx, p)
}

func (r run) writeStatus(ctx context.Context, progress *Progress) error {
	after, err := r.Report(ctx, progress)
	if after != nil && (err == nil || guard.Refused(err)) {
		err = errors.Join(err, client.IgnoreNotFound(r.reporter.Report(ctx, r.object, after)))
	}
	if apierrors.IsNotFound(err) && !guard.Refused(err) {
		return nil
	}
	return err
}
