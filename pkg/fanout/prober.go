package fanout

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/flowcontrol"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

const readTimeout = 30 * time.Second

// prober reads pods straight from the API server, at a limited rate, so that no operator caches them all.
type prober struct {
	mgr *operator.Manager
	// limits has the probes a second for targets in flight, and for the others, which only explain.
	limits map[bool]flowcontrol.RateLimiter
	// prometheus is nil without --prometheus-url.
	prometheus promv1.API
	superseded func(target string, pod health.StuckPod) bool
}

func newProber(mgr *operator.Manager, flags prometheusFlags, options Options) (*prober, error) {
	api, err := flags.connect()
	return &prober{mgr: mgr, prometheus: api, superseded: options.Superseded, limits: map[bool]flowcontrol.RateLimiter{
		true: flowcontrol.NewTokenBucketRateLimiter(50, 100), false: flowcontrol.NewTokenBucketRateLimiter(10, 20),
	}}, err
}

// answer never fails: what cannot be read is evidence that proves nothing.
func (p *prober) answer(ctx context.Context, probe rollout.Probe) rollout.Evidence {
	t := probe.Target
	found := rollout.Evidence{
		Target: t.Name, Urgent: probe.Urgent, Version: probe.Version, At: p.mgr.Clock.Now(), State: t.Health, Checked: len(probe.Checks) > 0,
	}
	if len(t.Workloads)+len(probe.Checks) == 0 {
		return found
	}
	if err := guard.Recovered(func() error { return p.readPods(ctx, probe, &found) })(); err != nil {
		if ctx.Err() == nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot read a target's pods", "target", t.Name)
		}
		found.Unproven = "its pods cannot be read; see the operator's log"
	}
	for _, name := range probe.Checks {
		if found.Failing {
			break
		}
		switch result := p.check(ctx, name, t.Name); {
		case result.failed:
			found.Add(health.Verdict{Failing: true, Reason: reasonCheckFailed, Cause: fmt.Sprintf("check %s fails", name)})
		case result.problem != "" && found.Unproven == "":
			found.Unproven = fmt.Sprintf("check %s cannot pass: %s", name, result.problem)
		}
	}
	if len(t.Workloads) == 0 || found.Unproven != "" {
		found.State = t.Health
	}
	return found
}

func (p *prober) readPods(ctx context.Context, probe rollout.Probe, found *rollout.Evidence) error {
	if err := p.limits[probe.Urgent].Wait(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	found.At = p.mgr.Clock.Now()
	probe.Window.Now = found.At
	report, err := health.Inspect(ctx, p.mgr.GetAPIReader(), probe.Window, probe.Target.Workloads...)
	found.Verdict, found.State = report.Verdict, report.State
	for _, pod := range report.Stuck {
		if probe.Replaces(pod, p.superseded != nil && p.superseded(found.Target, pod)) {
			return p.replace(ctx, pod, probe.AfterFailure, found)
		}
	}
	return err
}

// replace evicts a stuck pod. If it may not, it adds to the evidence what the user can do.
func (p *prober) replace(ctx context.Context, stuck health.StuckPod, revisionFailed bool, found *rollout.Evidence) error {
	pod := stuck.Pod
	unchanged := metav1.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion}
	eviction := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{Preconditions: &unchanged}}
	err := p.mgr.GetClient().SubResource("eviction").Create(ctx, pod, eviction)
	obstacle := budgetIn(err)
	if obstacle != "" && revisionFailed {
		// A budget whose only replica is the broken one refuses for good, and must not block the way back.
		err = p.mgr.GetClient().Delete(ctx, pod, client.Preconditions(unchanged))
	}
	switch {
	case err == nil:
		ctrl.LoggerFrom(ctx).Info("Replaced a StatefulSet's pod that was stuck on a superseded revision", "pod", client.ObjectKeyFromObject(pod))
	case guard.Lost(err):
	case obstacle == "" && !apierrors.IsForbidden(err):
		return err
	case !found.Failing:
		found.Reason, found.Command = health.ReasonStuck, fmt.Sprintf("kubectl delete pod -n %s %s", pod.Namespace, pod.Name)
		found.Cause = fmt.Sprintf("%s, and %s", stuck.Verdict().Cause, cmp.Or(obstacle, "the operator may not evict it"))
	}
	return nil
}

// budgetIn says which disruption budget has refused an eviction, or is empty.
func budgetIn(err error) string {
	if cause, refused := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause); refused {
		// The API server gives the name only in its message.
		name, _, _ := strings.Cut(strings.TrimPrefix(cause.Message, "The disruption budget "), " ")
		return fmt.Sprintf("PodDisruptionBudget %s refuses its eviction", name)
	}
	if err != nil && strings.Contains(err.Error(), "more than one PodDisruptionBudget") {
		return "it cannot be evicted, as it has more than one PodDisruptionBudget"
	}
	return ""
}
