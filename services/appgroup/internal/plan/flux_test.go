package plan

import (
	"encoding/json"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestEveryHelmOptionReachesFlux(t *testing.T) {
	const common = "timeout: 1m30s, disableHooks: true"
	const wait = common + ", disableWait: true, disableWaitForJobs: true"
	const apply = wait + ", crds: CreateReplace, disableOpenAPIValidation: true"
	const retries = "retries: 2, ignoreTestFailures: false, remediateLastFailure: false"
	release := releaseOf(t, `release: {
  install: {`+apply+`, createNamespace: true, replace: true, skipCRDs: true, remediation: {`+retries+`}},
  upgrade: {`+apply+`, cleanupOnFail: true, force: true, preserveValues: true, remediation: {`+retries+`, strategy: uninstall}},
  rollback: {`+wait+`, cleanupOnFail: true, force: true, recreate: true},
  uninstall: {`+common+`, keepHistory: true}}`)
	fields := func(value any) (tree map[string]any) {
		text, err := json.Marshal(value)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &tree))
		return tree
	}
	ours, flux := fields(release.Options), fields(site.HelmRelease(release).Spec)
	for _, action := range []string{"install", "upgrade", "rollback", "uninstall"} {
		assert.Subset(t, flux[action], ours[action], action)
	}
}

func TestHelmRepository(t *testing.T) {
	public := site.HelmRepository(Source{URL: "https://example.com"})
	assert.Equal(t, "system", public.Namespace)
	private := site.HelmRepository(Source{URL: "oci://example.com/charts", SecretNamespace: "team", SecretName: "login", TLS: true})
	assert.Equal(t, "team", private.Namespace)
	assert.Equal(t, sourcev1.HelmRepositorySpec{
		URL: "oci://example.com/charts", Type: "oci", Interval: public.Spec.Interval, CertSecretRef: &fluxmeta.LocalObjectReference{Name: "login"},
	}, private.Spec)
}

func conditionAt(generation int64, kind string, value metav1.ConditionStatus, reason string) metav1.Condition {
	return metav1.Condition{Type: kind, Status: value, Reason: reason, Message: reason, ObservedGeneration: generation}
}

func TestJudge(t *testing.T) {
	type hr = helmv2.HelmRelease
	failed := func(r *hr) {
		r.Status.Conditions = []metav1.Condition{
			conditionAt(2, "Ready", "False", "RollbackSucceeded"), conditionAt(2, "Released", "False", "UpgradeFailed"),
		}
	}
	stalled := func(r *hr) {
		failed(r)
		r.Status.Conditions = append(r.Status.Conditions, conditionAt(2, "Stalled", "True", "RetriesExceeded"))
	}
	for name, tc := range map[string]struct {
		change  func(*hr)
		phase   Phase
		problem string
	}{
		"ready": {func(*hr) {}, Succeeded, ""},
		"ready during a routine check": {func(r *hr) {
			r.Status.Conditions = append(r.Status.Conditions, conditionAt(2, "Reconciling", "True", "Progressing"))
		}, Succeeded, ""},
		"ready with an OCI digest":        {func(r *hr) { r.Status.History[0].ChartVersion = "1.0.0+abc" }, Succeeded, ""},
		"ready for an earlier generation": {func(r *hr) { r.Status.Conditions[0].ObservedGeneration = 1 }, Running, ""},
		"not observed":                    {func(r *hr) { r.Status.ObservedGeneration = 1 }, Running, ""},
		"the source lags":                 {func(r *hr) { r.Status.History[0].ChartVersion = "0.9.0" }, Running, ""},
		"an earlier staging of the version": {func(r *hr) {
			r.Spec.Chart.Spec.Version, r.Status.History[0].ChartVersion = "1.0.0+new", "1.0.0+old"
		}, Running, ""},
		"being deleted":                  {func(r *hr) { r.DeletionTimestamp = new(metav1.Now()) }, Running, ""},
		"between attempts":               {failed, Running, "UpgradeFailed"},
		"given up":                       {stalled, Failed, "UpgradeFailed"},
		"the previous attempt's verdict": {func(r *hr) { stalled(r); r.Status.LastAttemptedGeneration = 1 }, Running, "UpgradeFailed"},
		"a reset that Flux has not seen": {func(r *hr) {
			stalled(r)
			r.Annotations[helmv2.ResetRequestAnnotation], r.Annotations[fluxmeta.ReconcileRequestAnnotation] = "run", "run"
		}, Running, "UpgradeFailed"},
		"denied before any attempt": {func(r *hr) {
			r.Status.LastAttemptedGeneration, r.Status.Conditions = 0, []metav1.Condition{conditionAt(2, "Stalled", "True", "AccessDenied")}
		}, Failed, "AccessDenied"},
	} {
		release := site.HelmRelease(releaseOf(t, ""))
		release.Generation, release.Status = 2, helmv2.HelmReleaseStatus{
			ObservedGeneration: 2, LastAttemptedGeneration: 2, Conditions: []metav1.Condition{conditionAt(2, "Ready", "True", "Any")},
			History: helmv2.Snapshots{{Status: "deployed", ChartVersion: "1.0.0"}},
		}
		tc.change(release)
		assert.Equal(t, Observation{Phase: tc.phase, Problem: tc.problem, Launched: true}, Judge(release), name)
	}
}

func TestChartFailureIgnoresAnOldIndex(t *testing.T) {
	release := releaseOf(t, "")
	chart := &sourcev1.HelmChart{Spec: sourcev1.HelmChartSpec{Version: "1.0.0"}, Status: sourcev1.HelmChartStatus{
		ObservedSourceArtifactRevision: "old", Conditions: []metav1.Condition{conditionAt(0, "Stalled", "True", "NoSuchVersion")},
	}}
	repository := &sourcev1.HelmRepository{Status: sourcev1.HelmRepositoryStatus{
		Artifact: &fluxmeta.Artifact{Revision: "old"}, Conditions: []metav1.Condition{conditionAt(0, "Ready", "True", "Any")},
	}}
	assert.Empty(t, ChartFailure(release, chart, repository, "run"), "the index has not been read again")
	repository.Status.LastHandledReconcileAt, repository.Status.Artifact.Revision = "run", "new"
	assert.Empty(t, ChartFailure(release, chart, repository, "run"), "the chart has not seen the new index")
	chart.Status.ObservedSourceArtifactRevision = "new"
	assert.Equal(t, "NoSuchVersion", ChartFailure(release, chart, repository, "run"))
}

func TestDeadlineAllowsForEveryAttempt(t *testing.T) {
	for options, want := range map[string]time.Duration{
		"":                                      5*time.Minute + time.Second,
		"timeout: 10s":                          11 * time.Second,
		"timeout: 10s, install: {timeout: 20s}": 21 * time.Second,
		"timeout: 10s, upgrade: {remediation: {retries: 2}}":                 (3*11 + 3*10) * time.Second,
		"timeout: 10s, install: {remediation: {retries: -1}}":                (6*11 + 6*10) * time.Second,
		"timeout: 10s, install: {remediation: {remediateLastFailure: true}}": 21 * time.Second,
	} {
		step := &Step{Action: Install, Release: releaseOf(t, "release: {"+options+"}")}
		assert.Equal(t, want, step.budget(time.Second), options)
	}
}
