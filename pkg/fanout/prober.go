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
)

const readTimeout = 30 * time.Second

// look is one reading of a target's pods and checks.
type look struct {
	// target is namespace/name or namespace/Kind/name.
	target    string
	workloads []health.Ref
	checks    []string
	window    health.Window
	// urgent means that a rollout waits for the answer.
	urgent bool
	// superseded says whether our change outdated a stuck pod. It is nil if no pod may be replaced.
	superseded func(health.StuckPod) bool
	// revisionFailed means that the revision which the outdated pods run has failed.
	revisionFailed bool
	// timeout is the source's target-timeout.
	timeout time.Duration
}

// evidence is what one look at a target's pods and metrics found.
type evidence struct {
	health.Verdict
	// state is the objects' own verdict, read from the API server.
	state health.State
	at    time.Time
	// unproven says why the target can neither pass nor fail: a check has no data, or the pods cannot be read.
	unproven string
	// checked means that the checks were run, which they are only while the target calls itself healthy.
	checked bool
}

// prober reads pods straight from the API server, at a limited rate, so that no operator caches them all.
type prober struct {
	mgr *operator.Manager
	// limits has the looks a second for targets in flight, and for the others, which only explain.
	limits map[bool]flowcontrol.RateLimiter
	// prometheus is nil without --prometheus-url.
	prometheus promv1.API
}

func newProber(mgr *operator.Manager, flags prometheusFlags) (*prober, error) {
	api, err := flags.connect()
	return &prober{mgr: mgr, prometheus: api, limits: map[bool]flowcontrol.RateLimiter{
		true: flowcontrol.NewTokenBucketRateLimiter(50, 100), false: flowcontrol.NewTokenBucketRateLimiter(10, 20),
	}}, err
}

// look never fails: what cannot be read is evidence that proves nothing.
func (p *prober) look(ctx context.Context, job look) *evidence {
	found := &evidence{at: p.mgr.Clock.Now(), checked: len(job.checks) > 0}
	err := guard.Recovered(func() error {
		if err := p.limits[job.urgent].Wait(ctx); err != nil {
			return err
		}
		found.at = p.mgr.Clock.Now()
		return p.readPods(ctx, job, found)
	})()
	if err != nil {
		if ctx.Err() == nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot read a target's pods", "target", job.target)
		}
		found.unproven = "its pods cannot be read; see the operator's log"
	}
	for _, name := range job.checks {
		if found.Failing {
			break
		}
		switch result := p.check(ctx, name, job.target); {
		case result.failed:
			found.Add(health.Verdict{Failing: true, Reason: reasonCheckFailed, Cause: fmt.Sprintf("check %s fails", name)})
		case result.problem != "" && found.unproven == "":
			found.unproven = fmt.Sprintf("check %s cannot pass: %s", name, result.problem)
		}
	}
	return found
}

func (p *prober) readPods(ctx context.Context, job look, found *evidence) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	job.window.Now = found.at
	report, err := health.Inspect(ctx, p.mgr.GetAPIReader(), job.window, job.workloads...)
	if found.Verdict, found.state = report.Verdict, report.State; err != nil || job.superseded == nil {
		return err
	}
	for _, pod := range report.Stuck {
		// Any other pod may only be slow to start.
		if job.superseded(pod) && (pod.Failing || job.revisionFailed || pod.Unready >= job.timeout) {
			return p.replace(ctx, pod, job.revisionFailed, found)
		}
	}
	return nil
}

// replace evicts a stuck pod. If it may not, it adds to the evidence what the user can do.
func (p *prober) replace(ctx context.Context, stuck health.StuckPod, revisionFailed bool, found *evidence) error {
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
