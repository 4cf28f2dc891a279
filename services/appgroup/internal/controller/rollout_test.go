package controller

import (
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

func (s *story) awaitEvent(kind, reason string) {
	s.Helper()
	testenv.Eventually(s, func(c *assert.CollectT) {
		var seen []string
		for _, event := range env.Events(c, s.group) {
			seen = append(seen, event.Type+" "+event.Reason)
		}
		assert.Contains(c, seen, kind+" "+reason)
	})
}

func TestDependantWaitsForTheNewVersionOfItsDependency(t *testing.T) {
	s := start(t)
	other := s.app("other", "1.0.0")
	s.install(s.app("app", "1.0.0", "migrate"), s.app("migrate", "1.0.0"), other)
	s.awaitEvent(corev1.EventTypeNormal, v1alpha1.EventSuccess)

	s.flux.hold("migrate")
	s.set(s.app("app", "2.0.0", "migrate"), s.app("migrate", "2.0.0"), other)
	s.reaches(status.StateReconciling, "Rolling out migrate.")
	s.op.RequireQuiet(t)
	s.happened("migrate 2.0.0")
	assert.Equal(t, "1/3", s.group.Status.Progress)
	assert.Equal(t, []string{"app Pending 2.0.0", "migrate Progressing 2.0.0", "other Ready 1.0.0"}, s.steps())

	s.flux.free("migrate")
	s.reaches(status.StateReady)
	s.happened("migrate ready", "app 2.0.0", "app ready")
	assert.Equal(t, "3/3", s.group.Status.Progress)
	assert.EqualValues(t, 2, s.group.Status.LastSucceededGeneration)
	assert.Equal(t, metav1.ConditionTrue, s.condition(v1alpha1.ForwardCondition).Status)
	assert.Equal(t, "Ready", s.group.Status.Applications[0].Conditions[0].Type)
	assert.Empty(t, s.writesTo("/helmreleases/other"), "a release that did not change")
}

func TestFailedUpgradeReturnsEverythingAndRemovesWhatItAdded(t *testing.T) {
	s := start(t)
	s.install(s.app("a", "1.0.0"), s.app("b", "1.0.0", "a"))
	s.set(s.app("a", "2.0.0"), s.app("added", "1.0.0", "a"), broken(s.app("b", "2.0.0", "added")), s.app("never", "1.0.0", "b"))
	s.reaches(status.StateStalled, "Failed at b: the pod never started. Rolled back to generation 1.")
	s.happened("a 2.0.0", "a ready", "added 1.0.0", "added ready", "b 2.0.0", "b failed",
		"a 1.0.0", "a ready", "b 1.0.0", "b ready", "added deleting", "added gone")

	assert.Equal(t, []string{"a RolledBack 1.0.0", "added Removed 1.0.0", "b RolledBack 1.0.0", "never Pending 1.0.0"}, s.steps())
	assert.Equal(t, "the pod never started", s.group.Status.Applications[2].Error)
	assert.Equal(t, v1alpha1.ReasonWorkflowFailed, s.condition("Ready").Reason)
	assert.Equal(t, metav1.ConditionFalse, s.condition(v1alpha1.ForwardCondition).Status)
	assert.Equal(t, metav1.ConditionTrue, s.condition(v1alpha1.RollbackCondition).Status)
	assert.EqualValues(t, 2, s.group.Generation, "the spec is never written")
	assert.Nil(t, s.release("b").Spec.Values)
	s.awaitEvent(corev1.EventTypeWarning, v1alpha1.EventError)

	t.Log("a restart neither tries nor remediates again")
	s.run()
	s.op.RequireQuiet(t)
	assert.Empty(t, s.op.Writes())
}

func TestDroppedChainIsUninstalledLastToFirst(t *testing.T) {
	s := start(t)
	stays := s.app("stays", "1.0.0")
	s.install(stays, s.app("a", "1.0.0"), s.app("b", "1.0.0", "a"), s.app("c", "1.0.0", "b"))
	s.flux.hold("c")
	s.set(stays)
	s.reaches(status.StateReconciling, "Removing c.")
	s.op.RequireQuiet(t)
	s.happened("c deleting")
	s.flux.free("c")
	s.reaches(status.StateReady)
	s.happened("c gone", "b deleting", "b gone", "a deleting", "a gone")
}

func TestAnApplicationWithANewChartKeepsItsRelease(t *testing.T) {
	s := start(t)
	s.install(s.app("db", "1.0.0"))
	first, next := s.release("db"), s.app("db-ha", "2.0.0")
	next.Name = "db"
	s.set(next)
	s.reaches(status.StateReady)
	s.happened("db 2.0.0", "db ready")
	release := s.release("db")
	assert.Equal(t, []any{first.UID, "db", "db-ha"}, []any{release.UID, release.Spec.ReleaseName, release.Spec.Chart.Spec.Chart})

	t.Log("a new release name is a new release, and the old one goes afterwards")
	next.Spec.Release.ReleaseName = "next"
	s.set(next)
	s.reaches(status.StateReady)
	s.happened("next 2.0.0", "next ready", "db deleting", "db gone")
}

func TestStalledChartFailsTheStepOnceTheIndexIsFresh(t *testing.T) {
	s := start(t)
	s.set(withValues(s.app("web", "1.0.0"), `{"unsourced":true}`))
	s.reaches(status.StateReconciling, "the HelmChart is not ready")
	var repositories sourcev1.HelmRepositoryList
	require.Equal(t, 1, s.count(&repositories))
	repository := &repositories.Items[0]
	chart := &sourcev1.HelmChart{
		ObjectMeta: metav1.ObjectMeta{Namespace: repository.Namespace, Name: s.name + "-web"},
		Spec: sourcev1.HelmChartSpec{Chart: "web", Version: "1.0.0", SourceRef: sourcev1.LocalHelmChartSourceReference{
			Kind: "HelmRepository", Name: repository.Name,
		}},
	}
	s.create(chart)
	conditions := func(kind string) []metav1.Condition {
		return []metav1.Condition{
			{
				Type: kind, Status: metav1.ConditionTrue, Reason: "R", Message: "not an archive", ObservedGeneration: 1,
				LastTransitionTime: metav1.Now(),
			},
		}
	}
	chart.Status = sourcev1.HelmChartStatus{Conditions: conditions("Stalled"), ObservedSourceArtifactRevision: "r"}
	require.NoError(t, env.Client.Status().Update(t.Context(), chart))
	repository.Status.Conditions = conditions("Ready")
	repository.Status.LastHandledReconcileAt = repository.Annotations["reconcile.fluxcd.io/requestedAt"]
	repository.Status.Artifact = &fluxmeta.Artifact{Revision: "r", Digest: "sha256:0", LastUpdateTime: metav1.Now()}
	require.NoError(t, env.Client.Status().Update(t.Context(), repository))

	s.annotate(s.release("web"), "example.com/nudge", "1")
	s.reaches(status.StateStalled, "Failed at web: not an archive")
}

func TestFailedFirstRolloutIsReversedAndCanBeRetried(t *testing.T) {
	s := start(t)
	api := s.app("api", "1.0.0", "db")
	api.Spec.Chart.Version = "1.x"
	s.set(kept(s.app("db", "1.0.0")), api, broken(s.app("web", "1.0.0", "api")))
	s.reaches(status.StateStalled, "The releases that it created were removed")
	s.happened("db 1.0.0", "db ready", "api 1.0.0", "api ready", "web 1.0.0", "web failed", "web deleting",
		"web gone", "api deleting", "api gone")
	assert.Equal(t, metav1.ConditionTrue, s.condition(v1alpha1.ReverseCondition).Status)
	assert.Equal(t, []string{"db Kept 1.0.0", "api Removed 1.0.0", "web Removed 1.0.0"}, s.steps())

	t.Log("a retry keeps the generation's pins")
	s.charts.publish("api", "1.1.0", nil)
	s.flux.change(func() { s.flux.cured = true })
	s.annotate(s.group, v1alpha1.RetryAnnotation, "1")
	s.reaches(status.StateReady)
	s.happened("api 1.0.0", "api ready", "web 1.0.0", "web ready")
	assert.Equal(t, "1", s.group.Status.LastHandledRetry)
	assert.Empty(t, s.condition(v1alpha1.ReverseCondition))
}

func TestRetryResetsAReleaseThatWasLeftFailed(t *testing.T) {
	s := start(t)
	s.group.Spec.Remediation = v1alpha1.RemediationNone
	s.set(broken(s.app("web", "1.0.0")))
	s.reaches(status.StateStalled, "Nothing was undone")
	s.happened("web 1.0.0", "web failed")

	s.annotate(s.group, v1alpha1.RetryAnnotation, "1")
	s.happened("web 1.0.0", "web failed")
	env.WaitFor(s, s.group, func(c *assert.CollectT) { assert.Equal(c, "1", s.group.Status.LastHandledRetry) })
	s.reaches(status.StateStalled, "Nothing was undone")
	s.flux.change(func() { s.flux.cured = true })
	s.annotate(s.group, v1alpha1.RetryAnnotation, "2")
	s.reaches(status.StateReady)
	assert.EqualValues(t, 1, s.release("web").Generation)
}

func TestARetryDuringARunIsHonouredWhenItEnds(t *testing.T) {
	s := start(t)
	s.group.Spec.Remediation = v1alpha1.RemediationNone
	retryDuring := func(app v1alpha1.Application, value string) {
		s.flux.hold("web")
		s.set(app)
		s.happened("web " + app.Spec.Chart.Version)
		s.annotate(s.group, v1alpha1.RetryAnnotation, value)
		s.pass(time.Second)
		s.flux.free("web")
	}
	retryDuring(broken(s.app("web", "1.0.0")), "1")
	s.happened("web failed", "web 1.0.0", "web failed")
	s.reaches(status.StateStalled, "Nothing was undone")
	assert.Equal(t, "1", s.group.Status.LastHandledRetry)

	t.Log("a success answers the request")
	retryDuring(s.app("web", "2.0.0"), "2")
	s.reaches(status.StateReady)
	s.happened("web ready")
	assert.Equal(t, "2", s.group.Status.LastHandledRetry)
}

func TestRollbackSaysWhenTheOldVersionIsGone(t *testing.T) {
	s := start(t)
	s.install(s.app("web", "1.0.0"))
	s.charts.change(func() { delete(s.charts.archives, "web@1.0.0") })
	s.flux.hold("web")
	s.set(broken(s.app("web", "2.0.0")))
	s.reaches(status.StateReconciling,
		`Warning: if this rollout fails it may not be possible to roll back: application "web" must return to version 1.0.0`)
	s.awaitEvent(corev1.EventTypeWarning, v1alpha1.EventRollbackAtRisk)
	s.flux.free("web")
	s.reaches(status.StateStalled,
		`The rollback failed too: application "web" must return to version 1.0.0 of chart web, which is no longer in `+s.charts.URL)
	assert.Equal(t, metav1.ConditionFalse, s.condition(v1alpha1.RollbackCondition).Status)
	assert.Equal(t, []string{"web@2.0.0"}, s.releases())
}

func TestNewSpecSupersedes(t *testing.T) {
	op := start(t).op
	t.Run("a rollout", func(t *testing.T) {
		s := newStory(t, op)
		s.install(s.app("a", "1.0.0"), s.app("b", "1.0.0", "a"))
		s.flux.hold("a")
		s.set(s.app("a", "2.0.0"), s.app("b", "2.0.0", "a"))
		s.happened("a 2.0.0")
		s.set(s.app("a", "3.0.0"), s.app("b", "3.0.0", "a"))
		s.happened("a 3.0.0")
		s.flux.free("a")
		s.reaches(status.StateReady)
		s.happened("a ready", "b 3.0.0", "b ready")
	})
	t.Run("a rollback, which a refused spec does not stop", func(t *testing.T) {
		s := newStory(t, op)
		s.install(s.app("a", "1.0.0"), s.app("b", "1.0.0", "a"))
		s.flux.hold("b")
		s.set(s.app("a", "2.0.0"), broken(s.app("b", "2.0.0", "a")))
		s.happened("a 2.0.0", "a ready", "b 2.0.0")
		s.flux.hold("a")
		s.flux.free("b")
		s.happened("b failed", "a 1.0.0")
		s.reaches(status.StateReconciling, "Rolling back a.")
		assert.Equal(t, metav1.ConditionFalse, s.condition("Ready").Status)

		s.set(s.app("a", "3.0.0", "nobody"))
		s.reaches(status.StateStalled, "not defined")
		s.flux.hold("b")
		s.flux.free("a")
		s.happened("a ready", "b 1.0.0")

		s.set(s.app("a", "3.0.0"), s.app("b", "3.0.0", "a"))
		s.happened("a 3.0.0", "a ready", "b 3.0.0")
		s.flux.free("b")
		s.reaches(status.StateReady)
		assert.Empty(t, s.condition(v1alpha1.RollbackCondition))
	})
	t.Run("a reversal", func(t *testing.T) {
		s := newStory(t, op)
		s.flux.hold("b")
		s.set(s.app("a", "1.0.0"), broken(s.app("b", "1.0.0", "a")))
		s.happened("a 1.0.0", "a ready", "b 1.0.0")
		release := s.release("b")
		s.edit(release, func() { release.Finalizers = append(release.Finalizers, "example.com/slow") })
		s.flux.free("b")
		s.reaches(status.StateReconciling, "held by the finalizer example.com/slow")
		s.flux.forget()

		s.set(s.app("a", "1.0.0"), s.app("b", "2.0.0", "a"))
		s.reaches(status.StateReconciling, "Rolling out b")
		s.edit(release, func() { release.Finalizers = nil })
		s.reaches(status.StateReady)
		assert.NotContains(t, s.flux.forget(), "a deleting")
		assert.Equal(t, []string{"a@1.0.0", "b@2.0.0"}, s.releases())
	})
}

func TestRunningStepsFinishAndNoOthersStartAfterAFailure(t *testing.T) {
	s := start(t, "--workflow-parallelism=2", "--disable-remediation")
	s.flux.hold("a")
	s.set(s.app("a", "1.0.0"), broken(s.app("b", "1.0.0")), s.app("c", "1.0.0"))
	s.reaches(status.StateReconciling, "Failed at b", "Rolling out a.")
	s.flux.free("a")
	s.reaches(status.StateStalled)
	assert.Equal(t, []string{"a Ready 1.0.0", "b Failed 1.0.0", "c Pending 1.0.0"}, s.steps())
	assert.Equal(t, []string{"a@1.0.0", "b@1.0.0"}, s.releases())
}

func TestSettledGroupWritesOnlyDifferences(t *testing.T) {
	s := start(t)
	app := withValues(s.app("web", "1.0.0"), `{"z":1,"dropped":null,"a":"<&>"}`)
	app.Spec.Release.Upgrade = &v1alpha1.Upgrade{
		Action: v1alpha1.Action{Timeout: "90s"}, Remediation: &v1alpha1.UpgradeRetries{Strategy: "uninstall"},
	}
	s.install(app)
	s.run()
	s.op.RequireQuiet(t)
	assert.Empty(t, s.op.Writes())

	t.Log("drift is written back, and fields that others set survive")
	release := s.release("web")
	s.edit(release, func() { release.Spec.Values, release.Spec.MaxHistory = rawJSON(`{"z":2}`), new(9) })
	env.WaitFor(t, release, func(c *assert.CollectT) {
		assert.Equal(c, map[string]any{"z": 1.0, "dropped": nil, "a": "<&>"}, release.GetValues())
	})
	assert.Equal(t, 9, *release.Spec.MaxHistory)
	s.op.RequireQuiet(t)
	s.reaches(status.StateReady)

	t.Log("a deleted release comes back, and the status tells the truth meanwhile")
	s.flux.hold("web")
	s.delete(release)
	s.reaches(status.StateReconciling, "No longer ready: web")
	assert.Equal(t, "0/1", s.group.Status.Progress)
	s.flux.free("web")
	deleted := release.UID
	env.WaitFor(t, release, func(c *assert.CollectT) { assert.NotEqual(c, deleted, release.UID) })
	s.reaches(status.StateReady)
}

func TestIntervalRestoresWhatIsNotWatched(t *testing.T) {
	s := start(t)
	s.group.Spec.Interval = "1s"
	s.install(s.app("web", "1.0.0"))
	s.op.RequireQuiet(t)
	var repositories sourcev1.HelmRepositoryList
	require.Equal(t, 1, s.count(&repositories))
	s.delete(&repositories.Items[0])
	env.WaitFor(t, &repositories.Items[0], func(*assert.CollectT) {})
}

func TestSuspend(t *testing.T) {
	s := start(t)
	s.install(s.app("web", "1.0.0"))
	s.annotate(s.group, suspend.Annotation, "true")
	s.set(s.app("web", "2.0.0"))
	s.reaches(status.StateReconciling, "Suspended by the annotation")

	release := s.release("web")
	s.annotate(release, suspend.Annotation, "true")
	s.annotate(s.group, suspend.Annotation, "false")
	s.reaches(status.StateReconciling, "HelmRelease "+s.name+"/web is suspended")
	assert.Equal(t, []string{"web@1.0.0"}, s.releases())
	s.annotate(release, suspend.Annotation, "false")
	s.reaches(status.StateReady)

	t.Log("deletion proceeds")
	s.annotate(release, suspend.Annotation, "true")
	s.annotate(s.group, suspend.Annotation, "true")
	s.remove()
	assert.Zero(t, s.count(&helmv2.HelmReleaseList{}))
}
