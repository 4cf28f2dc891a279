package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	// A container has failed after so many crashes, once it has had that long. Many crash until their database is up.
	maxCrashes = 3
	crashGrace = 30 * time.Second
	// loopOver is how long a container must stay up for its crash loop to count as ended.
	loopOver = 30 * time.Second
	// clockSkew allows for a pod that seems a little older than the change that made it.
	clockSkew = time.Minute

	crashLoop = "CrashLoopBackOff"
)

// Window says what time is being judged. Any of its times but Now may be zero.
type Window struct {
	// Changed is when the change was made. What happened earlier is not its fault.
	Changed time.Time
	// FirstHealthy is when the object was first seen Healthy after that. Later pods come from scaling or evictions.
	FirstHealthy time.Time
	Now          time.Time
}

// made reports whether a pod is no older than the change. A pod's time has whole seconds.
func (w Window) made(pod *corev1.Pod) bool {
	return !pod.CreationTimestamp.Time.Before(w.Changed.Truncate(time.Second))
}

// Verdict is what the pods of the present revision show. Its texts hold Kubernetes' reasons and never a workload's
// own words, which may quote the value that broke it. They stay the same while the trouble does.
type Verdict struct {
	// Pods is how many were judged.
	Pods int
	// Reason is Kubernetes' word for the worst trouble, and Cause a sentence about it. Both are empty if all are ready.
	Reason, Cause string
	// Command is the kubectl command that shows more. It stands apart because Cause is kept after the pod is gone.
	Command string
	// Failing means that the trouble is plain already, so that waiting for a timeout would only lose time.
	Failing bool
	// StableSince is when the pods last broke or became ready. It is zero if there are none.
	StableSince time.Time
	// Replaced means that some pod was made for the change. It is false if all are older, or there are none.
	Replaced bool
}

// String gives the cause with its command, for a message about the present state.
func (v Verdict) String() string {
	switch {
	case v.Command == "":
		return v.Cause
	case v.Reason == ReasonStuck:
		return v.Cause + "; run " + v.Command
	}
	return v.Cause + "; see " + v.Command
}

// Add takes over another verdict's trouble, if it is the first or the first that is a failure.
func (v *Verdict) Add(found Verdict) {
	if v.Reason == "" || (found.Failing && !v.Failing) {
		v.Reason, v.Cause, v.Command, v.Failing = found.Reason, found.Cause, found.Command, found.Failing
	}
}

// JudgePods judges pods of one revision. Those that are leaving are nobody's fault, and are left out. Only the
// kubelet's Events say how often a pull has failed.
func JudgePods(pods []corev1.Pod, window Window, events ...corev1.Event) Verdict {
	var verdict Verdict
	var oldestReady time.Time
	pods = slices.DeleteFunc(slices.Clone(pods), leaving)
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	for i := range pods {
		pod := &pods[i]
		verdict.Pods++
		verdict.Add(troubleOf(pod, window, events))
		verdict.Replaced = verdict.Replaced || window.made(pod)
		ready := readySince(pod, window.Now)
		if oldestReady.IsZero() || ready.Before(oldestReady) {
			oldestReady = ready
		}
		// A pod that scaling added does not start the soak again, or a busy autoscaler would never let it end.
		if window.FirstHealthy.IsZero() || !pod.CreationTimestamp.After(window.FirstHealthy) {
			verdict.StableSince = later(verdict.StableSince, ready)
		}
		for _, container := range containersOf(pod) {
			verdict.StableSince = later(verdict.StableSince, lastBreak(container, window.Now))
		}
	}
	// But some pod must have lasted, or replacing them all would wipe the evidence.
	verdict.StableSince = later(verdict.StableSince, oldestReady)
	return verdict
}

func troubleOf(pod *corev1.Pod, window Window, events []corev1.Event) Verdict {
	describe := fmt.Sprintf("kubectl describe pod -n %s %s", pod.Namespace, pod.Name)
	var waiting Verdict
	for _, c := range containersOf(pod) {
		who := fmt.Sprintf("container %s of pod %s/%s", c.Name, pod.Namespace, pod.Name)
		if end := crashLoopOf(pod, c, window); end != nil {
			reason := crashLoop
			if end.Reason == "OOMKilled" {
				reason += ", OOMKilled"
			}
			return Verdict{
				Failing: true, Reason: crashLoop, Cause: fmt.Sprintf("%s keeps crashing (%s, exit code %d)", who, reason, end.ExitCode),
				Command: fmt.Sprintf("kubectl logs -n %s %s -c %s --previous", pod.Namespace, pod.Name, c.Name),
			}
		}
		if detail, failing := cannotStart(pod, c, window, events); detail != "" {
			reason, _, _ := strings.Cut(detail, ",")
			waiting.Add(Verdict{Failing: failing, Reason: reason, Cause: fmt.Sprintf("%s cannot start (%s)", who, detail), Command: describe})
		}
	}
	switch {
	case waiting.Reason != "":
		return waiting
	case conditionOf(pod, corev1.PodScheduled).Status == corev1.ConditionFalse:
		reason := cmp.Or(conditionOf(pod, corev1.PodScheduled).Reason, corev1.PodReasonUnschedulable)
		return Verdict{Reason: reason, Cause: fmt.Sprintf("pod %s/%s has no node (%s)", pod.Namespace, pod.Name, reason), Command: describe}
	case conditionOf(pod, corev1.PodReady).Status != corev1.ConditionTrue:
		return Verdict{Reason: "PodNotReady", Cause: fmt.Sprintf("pod %s/%s is not ready", pod.Namespace, pod.Name), Command: describe}
	}
	return Verdict{}
}

// crashLoopOf returns the last end of a container that keeps crashing, or nil.
func crashLoopOf(pod *corev1.Pod, c corev1.ContainerStatus, window Window) *corev1.ContainerStateTerminated {
	end, crashes := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated), c.RestartCount
	backingOff := c.State.Waiting != nil && c.State.Waiting.Reason == crashLoop
	if c.State.Terminated != nil || backingOff {
		crashes++
	}
	// The count of a pod that is older than the change includes earlier crashes, so only the kubelet's word counts.
	older := pod.CreationTimestamp.Add(clockSkew).Before(window.Changed)
	switch {
	case end == nil || completed(c) || end.FinishedAt.Time.Before(window.Changed):
	case crashes < maxCrashes || window.Now.Sub(startOf(pod)) < crashGrace:
	case c.State.Running != nil && window.Now.Sub(c.State.Running.StartedAt.Time) >= loopOver:
	case older && !backingOff:
	default:
		return end
	}
	return nil
}

// lastBreak is when a container came back from its last crash, or now if it is down after one.
func lastBreak(c corev1.ContainerStatus, now time.Time) time.Time {
	switch {
	case completed(c) || (c.LastTerminationState.Terminated == nil && c.State.Terminated == nil):
		return time.Time{}
	case c.State.Running != nil:
		return c.State.Running.StartedAt.Time
	}
	return now
}

// completed is an init container that has done its work. The kubelet calls no other ended container ready.
func completed(c corev1.ContainerStatus) bool { return c.State.Terminated != nil && c.Ready }

// startOf is when the pod's next container could have started.
func startOf(pod *corev1.Pod) time.Time {
	start := later(pod.CreationTimestamp.Time, conditionOf(pod, corev1.PodScheduled).LastTransitionTime.Time)
	for _, c := range pod.Status.InitContainerStatuses {
		if completed(c) {
			start = later(start, c.State.Terminated.FinishedAt.Time)
		}
	}
	return start
}

func readySince(pod *corev1.Pod, now time.Time) time.Time {
	if ready := conditionOf(pod, corev1.PodReady); ready.Status == corev1.ConditionTrue {
		return ready.LastTransitionTime.Time
	}
	return now
}

func leaving(pod corev1.Pod) bool {
	return pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded ||
		conditionOf(&pod, corev1.DisruptionTarget).Status == corev1.ConditionTrue
}

func containersOf(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
