package health

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// ReasonStuck is the reason of a verdict whose command replaces a stuck pod, because the operator may not.
const ReasonStuck = "PodStuck"

// stuckAfter spares a pod that is only restarting.
const stuckAfter = 10 * time.Second

// StuckPod is a StatefulSet's pod that is not ready and has an outdated template. Kubernetes waits for it to be
// ready before it replaces any pod, so a template that would mend it never reaches it.
type StuckPod struct {
	*corev1.Pod
	// Template is the one that it should have.
	Template *corev1.PodTemplateSpec
	// Unready is how long it has not been ready. Unless it is Failing, it may only be slow to start.
	Unready time.Duration
	Failing bool
}

// Verdict says that the StatefulSet waits for the pod.
func (p StuckPod) Verdict() Verdict {
	return Verdict{
		Reason: "PodNotReady", Cause: fmt.Sprintf("pod %s/%s is not ready, so its StatefulSet will not update it", p.Namespace, p.Name),
		Command: fmt.Sprintf("kubectl describe pod -n %s %s", p.Namespace, p.Name),
	}
}

// stuckPod returns the pod that a StatefulSet waits for, if replacing that pod could end the wait.
func stuckPod(set *appsv1.StatefulSet, pods []corev1.Pod, window Window, events []corev1.Event) *StuckPod {
	// With the policy Parallel, Kubernetes replaces a pod whether it is ready or not.
	if set.Spec.UpdateStrategy.Type != appsv1.RollingUpdateStatefulSetStrategyType || set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement {
		return nil
	}
	pod, position := firstUnready(set, pods)
	if pod == nil || leaving(*pod) || pod.Labels[appsv1.StatefulSetRevisionLabel] == set.Status.UpdateRevision {
		return nil
	}
	rolling := set.Spec.UpdateStrategy.RollingUpdate
	if rolling != nil && position < ptr.Deref(rolling.Partition, 0) {
		return nil
	}
	// Without rollingUpdate, Kubernetes remakes all outdated pods but the last on their old template. Such a pod reads
	// its Secrets anew, which helps once. A second time would never end.
	if rolling == nil && pod.Labels[appsv1.StatefulSetRevisionLabel] == set.Status.CurrentRevision &&
		position < set.Status.CurrentReplicas-1 && window.made(pod) {
		return nil
	}
	unready := window.Now.Sub(later(conditionOf(pod, corev1.PodReady).LastTransitionTime.Time, pod.CreationTimestamp.Time))
	if unready < stuckAfter {
		return nil
	}
	// Its trouble may be older than the change, which is meant to end it.
	failing := troubleOf(pod, Window{Now: window.Now}, events).Failing
	return &StuckPod{Pod: pod, Template: &set.Spec.Template, Unready: unready, Failing: failing}
}

// firstUnready returns the only pod that may be replaced, since Kubernetes remakes none that comes after it. The pod
// is nil if it is missing, or if all are ready.
func firstUnready(set *appsv1.StatefulSet, pods []corev1.Pod) (_ *corev1.Pod, position int32) {
	start := ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
	for position = range ptr.Deref(set.Spec.Replicas, 1) {
		name := fmt.Sprint(set.Name, "-", start+position)
		i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Name == name })
		if i < 0 {
			break
		}
		if leaving(pods[i]) || conditionOf(&pods[i], corev1.PodReady).Status != corev1.ConditionTrue {
			return &pods[i], position
		}
	}
	return nil, 0
}
