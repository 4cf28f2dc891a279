package health

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// at is so many seconds after the change.
func at(seconds int) metav1.Time {
	return metav1.NewTime(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(seconds) * time.Second))
}

type podEdit func(*corev1.Pod, *corev1.ContainerStatus)

// podAt is made at a time, and is ready a second later.
func podAt(created int, edits ...podEdit) corev1.Pod {
	pod := corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "api-0", CreationTimestamp: at(created)},
		Status: corev1.PodStatus{
			Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: at(created + 1)}},
			ContainerStatuses: []corev1.ContainerStatus{{
				Name: "main", Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: at(created + 1)}},
			}},
		},
	}
	for _, edit := range edits {
		edit(&pod, &pod.Status.ContainerStatuses[0])
	}
	return pod
}

func restarted(times int32, last int) podEdit {
	return func(_ *corev1.Pod, c *corev1.ContainerStatus) {
		c.RestartCount, c.State.Running.StartedAt = times, at(last)
		c.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 17, FinishedAt: at(last), Message: "password hunter2"}
	}
}

func waiting(reason string) podEdit {
	return func(pod *corev1.Pod, c *corev1.ContainerStatus) {
		pod.Status.Conditions[0].Status, c.Ready = corev1.ConditionFalse, false
		c.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: "password hunter2"}}
	}
}

func with(kind corev1.PodConditionType, value corev1.ConditionStatus, reason string) podEdit {
	return func(pod *corev1.Pod, _ *corev1.ContainerStatus) {
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: kind, Status: value, Reason: reason})
	}
}

func initContainer(restarts int32, finished int) podEdit {
	return func(pod *corev1.Pod, _ *corev1.ContainerStatus) {
		pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "init", Ready: true, RestartCount: restarts,
			State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{FinishedAt: at(finished)}}}}
	}
}

func TestJudgePods(t *testing.T) {
	const now = 60
	for name, c := range map[string]struct {
		pods    []corev1.Pod
		reason  string
		failing bool
		since   int
	}{
		"all ready, since the last of them":         {pods: []corev1.Pod{podAt(0), podAt(4)}, since: 5},
		"one crash only starts the soak again":      {pods: []corev1.Pod{podAt(0, restarted(1, 50))}, since: 50},
		"so does a second":                          {[]corev1.Pod{podAt(0, restarted(1, 9), waiting(crashLoop))}, "PodNotReady", false, now},
		"also once it is back":                      {pods: []corev1.Pod{podAt(0, restarted(2, 58))}, since: 58},
		"or about to be":                            {[]corev1.Pod{podAt(0, restarted(2, 58), waiting(""))}, "PodNotReady", false, now},
		"a third is a loop":                         {[]corev1.Pod{podAt(0, restarted(2, 9), waiting(crashLoop))}, crashLoop, true, now},
		"but not in the first 30 s":                 {[]corev1.Pod{podAt(31, restarted(2, 45), waiting(crashLoop))}, "PodNotReady", false, now},
		"a loop while it is ready between crashes":  {[]corev1.Pod{podAt(0, restarted(3, 58))}, crashLoop, true, 58},
		"but not once it has stayed up":             {pods: []corev1.Pod{podAt(0, restarted(3, 20))}, since: 20},
		"an old pod's earlier crashes do not count": {pods: []corev1.Pod{podAt(-900, restarted(5, 58))}, since: 58},
		"unless the kubelet calls it a loop":        {[]corev1.Pod{podAt(-900, restarted(5, 58), waiting(crashLoop))}, crashLoop, true, now},
		"a loop from before the change is not fault": {
			[]corev1.Pod{podAt(-900, restarted(5, -9), waiting(crashLoop))}, "PodNotReady", false, now,
		},
		"an init container that succeeded at last": {pods: []corev1.Pod{podAt(0, initContainer(3, 1))}, since: 1},
		"the grace starts after the init containers": {
			[]corev1.Pod{podAt(0, initContainer(0, 50), waiting("CreateContainerConfigError"))}, "CreateContainerConfigError", false, now,
		},
		"a missing Secret": {
			[]corev1.Pod{podAt(0, waiting("CreateContainerConfigError"))}, "CreateContainerConfigError", true, now,
		},
		"an unschedulable pod only waits": {
			[]corev1.Pod{podAt(0, waiting(""), with(corev1.PodScheduled, corev1.ConditionFalse, "Unschedulable"))}, "Unschedulable", false, now,
		},
		"a failing pod outranks a waiting one": {
			[]corev1.Pod{podAt(0, waiting("ContainerCreating")), podAt(0, restarted(3, 59))}, crashLoop, true, now,
		},
		"a pod that scaling added changes nothing": {pods: []corev1.Pod{podAt(0), podAt(55)}, since: 1},
		"unless it crashes":                        {pods: []corev1.Pod{podAt(0), podAt(50, restarted(1, 55))}, since: 55},
		"or no older pod is left":                  {pods: []corev1.Pod{podAt(50), podAt(55)}, since: 51},
		"an evicted pod is left out": {
			pods: []corev1.Pod{podAt(0), podAt(0, restarted(4, 59), with(corev1.DisruptionTarget, corev1.ConditionTrue, ""))}, since: 1,
		},
	} {
		got := JudgePods(c.pods, Window{Changed: at(0).Time, FirstHealthy: at(10).Time, Now: at(now).Time})
		assert.Equal(t, []any{c.reason, c.failing, at(c.since).Time}, []any{got.Reason, got.Failing, got.StableSince}, name)
		assert.NotContains(t, got.Cause, "hunter2", name)
	}
}

func TestACauseNamesThePodTheExitCodeAndACommand(t *testing.T) {
	got := JudgePods([]corev1.Pod{podAt(0, restarted(3, 39))}, Window{Now: at(40).Time})
	assert.Equal(t, "container main of pod shop/api-0 keeps crashing (CrashLoopBackOff, exit code 17); "+
		"see kubectl logs -n shop api-0 -c main --previous", got.String())
}

func TestOnlyANewPodIsAReplacement(t *testing.T) {
	window := Window{Changed: at(0).Add(300 * time.Millisecond), Now: at(60).Time}
	assert.False(t, JudgePods([]corev1.Pod{podAt(-1), podAt(-900)}, window).Replaced)
	assert.True(t, JudgePods([]corev1.Pod{podAt(0), podAt(-900)}, window).Replaced)
}
