package plan

import (
	"cmp"
	"reflect"
	"time"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// podsAfter is how long a step runs before its pods are read to explain it. Most steps end sooner.
const podsAfter = 10 * time.Second

// defaultSoak outlasts the kubelet's first back-off, so a container that keeps crashing does so twice within it.
const defaultSoak = 30 * time.Second

// Soak returns how long a release that a rollout has changed must stay healthy, and whether the group says so itself.
func Soak(group *v1alpha1.ApplicationGroup) (soak time.Duration, explicit bool, err error) {
	text, explicit := group.Annotations[rollout.SoakAnnotation]
	if !explicit {
		return defaultSoak, false, nil
	}
	if soak, err = time.ParseDuration(text); err != nil || soak < 0 {
		return 0, true, finding.At(finding.Annotation(rollout.SoakAnnotation),
			"annotation %s is %q; use a duration such as 0s, 30s or 5m", rollout.SoakAnnotation, text)
	}
	return soak, true, nil
}

// WaitsForPods reports whether Helm waits for a release's pods. If the user has turned that off, they may not exist yet,
// or be unable to start before a later step.
func (r *Record) WaitsForPods(release *Release) bool {
	if orZero(r.Inventory[release.Key()]).Fresh {
		return !orZero(release.Options.Install).DisableWait
	}
	return !orZero(release.Options.Upgrade).DisableWait
}

// installing reports whether the group has nothing yet that a bad release could harm.
func (r *Record) installing() bool {
	for _, entry := range r.Inventory {
		if !entry.Fresh {
			return false
		}
	}
	return r.Good == nil
}

// Unproven reports whether a release differs from the last success. Whether this run wrote to it is not enough: a retry,
// or a new spec, can follow a run that wrote it and never finished the soak.
func (r *Record) Unproven(release *Release) bool {
	good := byKey(r.Good.All())[release.Key()]
	return good == nil || good.Chart != release.Chart || !reflect.DeepEqual(good.Options, release.Options)
}

// NeedsPods reports whether a step's pods should be read: to soak it, or to say why it is slow or has failed.
// While its workloads show no trouble a soak reads them only at its start and end, since they remember a crash.
func (state *StepState) NeedsPods(seen Observation, trouble bool, now time.Time) bool {
	if seen.Phase == Succeeded {
		return seen.Soak > 0 && (trouble || state.Cause != "" || now.Sub(state.FirstHealthy) >= seen.Soak)
	}
	return seen.Launched && (seen.Phase == Failed || state.overdue(now) || now.Sub(state.Started) >= podsAfter)
}

// Window is the time for which a step answers. Many charts crash until their own database is up, so the default soak
// leaves to Helm what happened before the release was ready.
func (state *StepState) Window(seen Observation, explicitSoak bool, now time.Time) health.Window {
	window := health.Window{Changed: state.Started, FirstHealthy: state.FirstHealthy, Now: now}
	if seen.Phase == Succeeded && !explicitSoak {
		window.Changed = cmp.Or(state.FirstHealthy, now)
	}
	return window
}

// weighPods corrects Flux's verdict on a step by what its pods show.
func (state *StepState) weighPods(seen Observation, now time.Time) Observation {
	pods := orZero(seen.Pods)
	// Flux's own remediation replaces the failing pods, so their cause has to outlive them.
	if pods.Cause != "" || (pods.Pods > 0 && seen.FailedAttempts == 0) {
		state.Cause = pods.Cause
	}
	if seen.Phase == Succeeded && seen.Soak > 0 {
		if state.FirstHealthy.IsZero() {
			state.FirstHealthy, state.Deadline = now.UTC(), time.Time{}
		}
		state.Cause, seen.Held = pods.Cause, pods.Cause == ""
		if !seen.Held || seen.Pods == nil || now.Sub(state.FirstHealthy) < seen.Soak || now.Sub(pods.StableSince) < seen.Soak {
			seen.Phase = Running
		}
	} else if seen.Launched {
		state.FirstHealthy = time.Time{}
	}
	// Without a soak the verdict is Helm's alone, for which pods may crash for as long as they are ready in the end.
	if seen.Soak > 0 && pods.Failing {
		seen.Phase = Failed
	}
	// A failure is kept after a rollback has removed the pod, so only a running step gives a command.
	if seen.Phase == Running && pods.Cause != "" {
		seen.Problem = join("; ", pods.String(), seen.Problem)
	} else if seen.Phase != Succeeded {
		seen.Problem = join("; ", state.Cause, seen.Problem)
	}
	return seen
}
