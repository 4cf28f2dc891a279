package controller

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// container gives a release a StatefulSet of one pod, and returns a function that plays its kubelet and controller.
func (s *story) container(release string) (report func(restarts int32, up bool)) {
	s.Helper()
	selector := map[string]string{"app": release}
	spec := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: release}}}
	set := &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: release, Labels: map[string]string{
			health.ReleaseNameLabel: release, health.ReleaseNamespaceLabel: s.name,
		}},
		Spec: appsv1.StatefulSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: selector},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: selector}, Spec: spec},
		},
	}
	s.create(set)
	owner := metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))
	pod := &corev1.Pod{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: s.name, Name: release + "-0", Labels: selector, OwnerReferences: []metav1.OwnerReference{*owner},
	}}
	s.create(pod)
	report = func(restarts int32, up bool) {
		now := metav1.NewTime(testenv.ClockOf(s.T).Now().Add(time.Second))
		container := corev1.ContainerStatus{Name: "main", RestartCount: restarts, Ready: up}
		ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: now}
		set.Status = appsv1.StatefulSetStatus{ObservedGeneration: 1, Replicas: 1, UpdatedReplicas: 1}
		if restarts > 0 {
			container.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 17, FinishedAt: now}
		}
		if up {
			container.State.Running, ready.Status = &corev1.ContainerStateRunning{StartedAt: now}, corev1.ConditionTrue
			set.Status.ReadyReplicas, set.Status.AvailableReplicas = 1, 1
		} else {
			container.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
		}
		pod.Status.ContainerStatuses, pod.Status.Conditions = []corev1.ContainerStatus{container}, []corev1.PodCondition{ready}
		require.NoError(s, env.Client.Status().Update(s.Context(), pod))
		require.NoError(s, env.Client.Status().Update(s.Context(), set))
	}
	report(0, true)
	return report
}

func (s *story) awaitHealth(want metav1.ConditionStatus, part string) {
	s.Helper()
	env.WaitFor(s, s.group, func(c *assert.CollectT) {
		assert.Equal(c, want, s.condition(health.Condition).Status)
		assert.Contains(c, s.condition(health.Condition).Message, part)
	})
}

func TestAStepSoaks(t *testing.T) {
	s := start(t)
	db := s.app("db", "1.0.0")
	s.install(db, s.app("api", "1.0.0", "db"), s.app("web", "1.0.0", "api"))
	api := s.container("api")
	s.annotate(s.group, rollout.SoakAnnotation, "1h")

	t.Log("only what has changed soaks, and a crash while the operator is down starts that again")
	s.set(db, s.app("api", "2.0.0", "db"), s.app("web", "1.0.0", "api"))
	s.reaches(status.StateReconciling, "Rolling out api (soaking).")
	s.pass(50 * time.Minute)
	s.op.Stop()
	api(1, true)
	s.run()
	s.pass(50 * time.Minute)
	s.reaches(status.StateReconciling, "Rolling out api (soaking).")
	s.pass(11 * time.Minute)
	s.reaches(status.StateReady)
	s.happened("api 2.0.0", "api ready")

	t.Log("a crash loop fails the step before its dependant moves, and its cause outlasts the rollback")
	s.set(db, s.app("api", "3.0.0", "db"), s.app("web", "3.0.0", "api"))
	s.reaches(status.StateReconciling, "(soaking)")
	api(3, false)
	s.reaches(status.StateStalled, "Rolled back to generation 2")
	s.happened("api 3.0.0", "api ready", "api 2.0.0", "api ready")
	api(0, true)
	s.pass(time.Minute)
	s.awaitHealth(metav1.ConditionTrue, "")
	s.reaches(status.StateStalled,
		"Failed at api: container main of pod "+s.name+"/api-0 keeps crashing (CrashLoopBackOff, exit code 17)")
}

func TestTheDefaultSoak(t *testing.T) {
	s := start(t, "--workflow-parallelism=1")
	s.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name}})
	api := s.container("api")
	shop := func(version string) []v1alpha1.Application {
		return []v1alpha1.Application{s.app("config", version), s.app("api", version, "config"), s.app("web", version, "api")}
	}

	t.Log("on a first install only Ready waits, and crashes from before Helm was done are forgiven")
	api(3, true)
	s.pass(2 * time.Second)
	s.set(shop("1.0.0")...)
	s.happened("config 1.0.0", "config ready", "api 1.0.0", "api ready", "web 1.0.0", "web ready")
	s.pass(20 * time.Second)
	s.reaches(status.StateReconciling, "Rolling out api (soaking).")
	s.pass(11 * time.Second)
	s.reaches(status.StateReady)

	t.Log("in an upgrade the dependant waits, though not for a release without pods")
	s.set(shop("2.0.0")...)
	s.reaches(status.StateReconciling, "Rolling out api (soaking).")
	s.pass(20 * time.Second)
	s.happened("config 2.0.0", "config ready", "api 2.0.0", "api ready")
	s.pass(11 * time.Second)
	s.reaches(status.StateReady)
	s.happened("web 2.0.0", "web ready")

	t.Log("a container that crashes after 4 s never reaches the dependant")
	s.set(shop("3.0.0")...)
	s.reaches(status.StateReconciling, "Rolling out api (soaking).")
	s.pass(4 * time.Second)
	api(4, false)
	s.reaches(status.StateStalled, "keeps crashing", "Rolled back to generation 2")
	assert.NotContains(t, s.flux.forget(), "web 3.0.0")

	t.Log("whoever turns Helm's wait off gets no soak unasked")
	impatient := shop("4.0.0")
	impatient[1].Spec.Release.Upgrade = &v1alpha1.Upgrade{Wait: v1alpha1.Wait{DisableWait: true}}
	s.install(impatient...)
}

func TestHealthyFollowsThePodsOfASettledGroup(t *testing.T) {
	s := start(t)
	s.install(s.app("api", "1.0.0"), s.app("web", "1.0.0"))
	api := s.container("api")
	s.pass(time.Minute)
	s.awaitHealth(metav1.ConditionTrue, "No release is failing.")

	api(2, false)
	s.awaitHealth(metav1.ConditionFalse, "Failing: 1 of 2 releases. api: container main of pod "+s.name+"/api-0 keeps crashing")
	assert.Equal(t, health.ReasonFailing, s.condition(health.Condition).Reason)
	s.reaches(status.StateReady)

	t.Log("a moment between two crashes is no recovery, even to a new process")
	api(3, true)
	s.run()
	s.op.RequireQuiet(t)
	assert.Empty(t, s.op.Writes())
	s.pass(time.Minute)
	s.awaitHealth(metav1.ConditionTrue, "")
	assert.Empty(t, s.flux.read())
}
