package fanout

import (
	"context"
	"fmt"
	"slices"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
			found.Failing, found.Reason, found.Cause, found.Command = true, reasonCheckFailed, fmt.Sprintf("check %s fails", name), ""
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
	// One at a time, as the StatefulSet would replace them.
	i := slices.IndexFunc(report.Stuck, job.superseded)
	if i < 0 {
		return nil
	}
	pod := report.Stuck[i].Pod
	err = p.mgr.GetClient().Delete(ctx, pod, client.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion})
	switch {
	case err == nil:
		ctrl.LoggerFrom(ctx).Info("Deleted a StatefulSet's pod that was stuck on a superseded revision", "pod", client.ObjectKeyFromObject(pod))
	case apierrors.IsForbidden(err) && !found.Failing:
		found.Command = ""
		found.Reason, found.Cause = "PodStuck", fmt.Sprintf("pod %[1]s/%[2]s is not ready, so its StatefulSet will not update it; "+
			"run kubectl delete pod -n %[1]s %[2]s", pod.Namespace, pod.Name)
	case !guard.Lost(err) && !apierrors.IsForbidden(err):
		return err
	}
	return nil
}
