package command

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/cli/internal/lint"
	"github.com/quintet-dev/quintet/cli/internal/plan"
	"github.com/quintet-dev/quintet/cli/internal/progress"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/status"
)

func (s *subject) readPods(ctx context.Context, firstHealthy time.Time) (progress.Pods, error) {
	typed, err := lint.Typed(s.kind, s.obj.Object)
	if err != nil {
		return progress.Pods{}, err
	}
	return progress.ReadPods(ctx, s.Client, plan.EnvOptions(s.operator), typed, health.Window{FirstHealthy: firstHealthy, Now: time.Now()})
}

// addDetails adds the present revision, if it can be read, and to a row in trouble what its targets' pods show.
func (r *statusRun) addDetails(ctx context.Context, s *subject, row *progress.Row) {
	if lint.IsSource(s.kind) && row.Reason != progress.ReasonPending && s.readHistory(ctx) == nil {
		row.Revision = new(progress.RevisionOf(*s.Latest()))
	}
	if row.Unhealthy() && row.Targets == nil {
		pods, err := s.readPods(ctx, time.Time{})
		row.Targets = pods.Troubled
		if err != nil {
			r.errOut.Line(view.Yellow, "warning: some pods cannot be read: %s", explain(err))
		}
	}
}

// soak is the wait of --healthy, for a change that no rollout has soaked.
type soak struct {
	length time.Duration
	// firstHealthy is when the object was first ready and healthy. began moves on each time that a pod breaks.
	firstHealthy, began, lastBreak time.Time
}

func newSoak(s *subject) *soak {
	policy := plan.Defaults(s.operator).PolicyOf(s.obj)
	if policy.Staged() && lint.IsSource(s.kind) {
		return &soak{}
	}
	return &soak{length: policy.Soak}
}

// look reports whether the wait is over, for better or worse. If the pods fail, it says so in the row.
func (w *soak) look(ctx context.Context, s *subject, row *progress.Row) (done bool, err error) {
	switch {
	case row.Failed() || (row.Unhealthy() && row.Health.Reason == health.ReasonFailing):
		return true, nil
	case row.State != status.StateReady || (row.Health != nil && row.Health.Status != metav1.ConditionTrue):
		w.began = time.Time{}
		return false, nil
	case w.firstHealthy.IsZero():
		w.firstHealthy = time.Now()
	}
	pods, err := s.readPods(ctx, w.firstHealthy)
	if err != nil {
		return false, err
	}
	if pods.Failing() {
		row.Targets = pods.Troubled
		row.Health = &progress.Health{Status: metav1.ConditionFalse, Reason: health.ReasonFailing, Message: "Its pods are failing"}
		return true, nil
	}
	if w.began.IsZero() || !pods.StableSince.Equal(w.lastBreak) {
		w.began, w.lastBreak = time.Now(), pods.StableSince
	}
	return len(pods.Troubled) == 0 && time.Since(w.began) >= w.length, nil
}
