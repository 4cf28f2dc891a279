package controller_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

// pod plays the controllers and the kubelet: it gives the Function's present template a pod that has just started.
func (w world) pod(fn *v1alpha1.Function) *corev1.Pod {
	d := w.deployment(fn)
	below := func(owner metav1.Object, kind string) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Namespace: w.ns, GenerateName: owner.GetName() + "-", Labels: d.Spec.Template.Labels,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))},
		}
	}
	set := &appsv1.ReplicaSet{ObjectMeta: below(d, "Deployment"),
		Spec: appsv1.ReplicaSetSpec{Selector: d.Spec.Selector, Template: d.Spec.Template}}
	w.create(set)
	pod := &corev1.Pod{ObjectMeta: below(set, "ReplicaSet"), Spec: d.Spec.Template.Spec}
	w.create(pod)
	w.restart(pod, 0)
	return pod
}

// restart says that the pod's container has crashed so many times, and is ready again as of now.
func (w world) restart(pod *corev1.Pod, crashes int32) {
	now := metav1.NewTime(testenv.ClockOf(w.t).Now().Add(time.Second))
	container := corev1.ContainerStatus{
		Name: "function", Ready: true, RestartCount: crashes, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
	}
	if crashes > 0 {
		container.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 17, FinishedAt: now, Message: "hunter2"}
	}
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: now}}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{container}
	require.NoError(w.t, env.Client.Status().Update(w.t.Context(), pod))
}

// soakingCanary returns once the first of two Functions is in a soak of ten minutes.
func soakingCanary(t *testing.T) (world, *testenv.Process, *v1alpha1.Package, []*v1alpha1.Function, *corev1.Pod) {
	w, op := start(t)
	pkg := w.pkg(oneAtATime)
	fleet := w.fleet(pkg, "a", "b")
	w.edit(pkg, `metadata: {annotations: {quintet.dev/soak: 10m, quintet.dev/target-timeout: 8m}}`)
	w.setImage(pkg, "app:2")
	w.runs(fleet[0], "app:2")
	pod := w.pod(fleet[0])
	w.succeed(fleet[0])
	w.counts(pkg, v1alpha1.RolloutStatus{Total: 2, Moved: 1, Soaking: 1, Waiting: 1})
	return w, op, pkg, fleet, pod
}

func TestASoakOutlastsTheTimeoutAndACrashStartsItAgain(t *testing.T) {
	w, op, pkg, fleet, pod := soakingCanary(t)
	clock := testenv.ClockOf(t)
	clock.Advance(5 * time.Minute)
	w.restart(pod, 1)
	clock.Advance(9 * time.Minute)
	op.RequireQuiet(t)
	w.counts(pkg, v1alpha1.RolloutStatus{Total: 2, Moved: 1, Soaking: 1, Waiting: 1})
	assert.Equal(t, "app:2 app:1", w.images(fleet))

	clock.Advance(2 * time.Minute)
	w.runs(fleet[1], "app:2")
}

func TestACrashLoopThatNoOperatorSawHaltsTheRollout(t *testing.T) {
	w, op, pkg, fleet, pod := soakingCanary(t)
	op.Stop()
	testenv.ClockOf(t).Advance(time.Hour)
	w.restart(pod, 3)
	op = run(t)

	cause := pod.Name + " keeps crashing (CrashLoopBackOff, exit code 17)"
	assert.Contains(t, w.packageReason(pkg, rollout.ReasonHalted), cause)
	assert.Contains(t, meta.FindStatusCondition(pkg.Status.Conditions, health.Condition).Message, "1 of 2 targets failing: "+w.ns+"/a")
	assert.Contains(t, w.reason(fleet[0], v1alpha1.ReasonPodsFailing), cause)
	op.RequireQuiet(t)
	assert.Contains(t, op.Logs(), "Target failed")
	assert.NotContains(t, op.Logs(), "hunter2")
	requireRestartWritesNothing(t, op)
	assert.Equal(t, "app:2 app:1", w.images(fleet))
}

func TestAnUnstagedChangeThatBreaksThingsIsReadyAndNotHealthy(t *testing.T) {
	w, op := start(t)
	pkg := w.pkg()
	fn := w.fleet(pkg, "a")[0]
	require.True(t, meta.IsStatusConditionTrue(pkg.Status.Conditions, health.Condition))
	w.setImage(pkg, "app:2")
	w.runs(fn, "app:2")
	pod := w.pod(fn)
	testenv.ClockOf(t).Advance(time.Minute)
	w.restart(pod, 3)
	w.setStatus(fn, func(n int32) appsv1.DeploymentStatus { return appsv1.DeploymentStatus{Replicas: n, UpdatedReplicas: n} })
	op.RequireQuiet(t)
	testenv.ClockOf(t).Advance(6 * time.Second)

	w.counts(pkg, v1alpha1.RolloutStatus{Total: 1, Moved: 1, Failed: 1})
	w.packageReason(pkg, rollout.ReasonComplete)
	assert.True(t, meta.IsStatusConditionFalse(pkg.Status.Conditions, health.Condition))
	assert.Contains(t, w.reason(fn, v1alpha1.ReasonPodsFailing), "CrashLoopBackOff")
}

func TestARefusedMoveBacksOffAndItsTimeoutStartsWhenItIsAccepted(t *testing.T) {
	w, op := start(t)
	pkg := w.pkg(oneAtATime, `metadata: {annotations: {quintet.dev/max-failures: "5"}}`)
	fleet := w.fleet(pkg, "a", "b")
	webhook := env.Refuse(t, w.ns, "deployments", http.StatusConflict)
	began := time.Now()
	w.setImage(pkg, "app:2")
	assert.Contains(t, w.packageReason(pkg, rollout.ReasonHalted), testenv.WebhookName)
	// The first six waits add up to three seconds. Without a backoff the tries would be over in a moment.
	testenv.Eventually(t, func(c *assert.CollectT) { assert.GreaterOrEqual(c, webhook.Refusals.Load(), int32(7)) })
	assert.Greater(t, time.Since(began), 2500*time.Millisecond)

	testenv.ClockOf(t).Advance(time.Hour)
	webhook.Lift()
	assert.WithinDuration(t, testenv.ClockOf(t).Now(), rollout.MarkOf(w.runs(fleet[0], "app:2")).MovedAt, testenv.Timeout)
	w.packageReason(pkg, rollout.ReasonRolling)
	op.RequireQuiet(t)
	assert.Equal(t, "app:2 app:1", w.images(fleet))
}

func TestARefusalOfTheConfigSecretQuotesNothing(t *testing.T) {
	w, op := start(t, "--pulsar-auth-params=token:abc", allNamespaces)
	env.Refuse(t, w.ns, "secrets", http.StatusForbidden)
	w.pkg()
	fn := w.function("fn")
	message := w.reason(fn, v1alpha1.ReasonSecretRefused)
	assert.Equal(t, "Retrying with backoff: the API server refused Secret "+w.ns+"/function-fn-config with 403 Forbidden, "+
		"because of the webhook "+testenv.WebhookName, message)
	w.event(fn, v1alpha1.ReasonSecretRefused)
	assert.Equal(t, message, env.Events(t, fn)[0].Note)
	assert.NotContains(t, op.Logs(), "will not have")
}

func TestWhatNoOperatorHasSeenDoesNotLookReady(t *testing.T) {
	w := newWorld(t)
	assert.EqualValues(t, -1, w.pkg().Status.ObservedGeneration)
	assert.EqualValues(t, -1, w.function("fn").Status.ObservedGeneration)
}
