package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/status"
)

// Reasons that helm-controller gives and its API module does not export.
const (
	retriesExceeded = "RetriesExceeded"
	sourceNotReady  = "SourceNotReady"
)

const maxProblemBytes = 1024

func shorten(problem string) string { return status.Truncate(problem, maxProblemBytes) }

func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// current returns a condition if it has the given status and speaks of this generation.
func current(conditions []metav1.Condition, generation int64, kind string, value metav1.ConditionStatus) *metav1.Condition {
	condition := meta.FindStatusCondition(conditions, kind)
	if condition == nil || condition.ObservedGeneration != generation || condition.Status != value {
		return nil
	}
	return condition
}

func condition(release *helmv2.HelmRelease, kind string, value metav1.ConditionStatus) *metav1.Condition {
	return current(release.Status.Conditions, release.Generation, kind, value)
}

// Judge says how Flux is doing with a HelmRelease that has the wanted spec.
func Judge(release *helmv2.HelmRelease) Observation {
	seen := Observation{Phase: Running, Launched: true}
	reset := release.Annotations[helmv2.ResetRequestAnnotation]
	resetting := reset != release.Status.LastHandledResetAt && reset == release.Annotations[fluxmeta.ReconcileRequestAnnotation] && reset != ""
	stalled := condition(release, fluxmeta.StalledCondition, metav1.ConditionTrue)

	switch {
	// A write during a hung upgrade gets the previous attempt's verdict stamped with the new generation.
	case stalled != nil && !resetting && (stalled.Reason != retriesExceeded || release.Status.LastAttemptedGeneration == release.Generation):
		seen.Phase, seen.Problem = Failed, cmp.Or(helmError(release), stalled.Message)
	case ready(release):
		seen.Phase = Succeeded
	case release.Spec.Suspend:
		seen.Problem = "the HelmRelease has spec.suspend set"
	default:
		seen.Problem = helmError(release)
	}
	return seen
}

func ready(release *helmv2.HelmRelease) bool {
	history := release.Status.History
	return release.DeletionTimestamp == nil && release.Status.ObservedGeneration == release.Generation &&
		condition(release, fluxmeta.ReadyCondition, metav1.ConditionTrue) != nil &&
		len(history) > 0 && history[0] != nil && history[0].Status == "deployed" &&
		release.Spec.Chart != nil && sameVersion(history[0].ChartVersion, release.Spec.Chart.Spec.Version)
}

// sameVersion allows for loose spelling, and for the digest that Flux appends to an OCI chart's version.
func sameVersion(deployed, wanted string) bool {
	if deployed == wanted {
		return true
	}
	have, haveErr := semver.NewVersion(deployed)
	want, wantErr := semver.NewVersion(wanted)
	if haveErr != nil || wantErr != nil || !have.Equal(want) {
		return false
	}
	return want.Metadata() == "" || want.Metadata() == have.Metadata()
}

func failing(release *helmv2.HelmRelease) bool {
	return condition(release, fluxmeta.StalledCondition, metav1.ConditionTrue) != nil ||
		condition(release, fluxmeta.ReadyCondition, metav1.ConditionFalse) != nil
}

// helmError prefers Released, since after a remediation Ready speaks of that instead.
func helmError(release *helmv2.HelmRelease) string {
	if released := condition(release, helmv2.ReleasedCondition, metav1.ConditionFalse); released != nil {
		return released.Message
	}
	if notReady := condition(release, fluxmeta.ReadyCondition, metav1.ConditionFalse); notReady != nil {
		return notReady.Message
	}
	return ""
}

// Backlog is how long Flux may stay busy with a HelmRelease's present spec before it looks at a new one.
func Backlog(release *helmv2.HelmRelease) time.Duration {
	if ready(release) || condition(release, fluxmeta.StalledCondition, metav1.ConditionTrue) != nil {
		return 0
	}
	timeout := release.GetTimeout()
	return max(release.GetInstall().GetTimeout(timeout).Duration, release.GetUpgrade().GetTimeout(timeout).Duration)
}

// AwaitsChart reports whether Flux is waiting for the HelmRelease's chart.
func AwaitsChart(release *helmv2.HelmRelease) bool {
	return orZero(condition(release, fluxmeta.ReadyCondition, metav1.ConditionFalse)).Reason == sourceNotReady
}

// ChartFailure returns why Flux has given up on a release's chart, or "". A HelmChart also stalls on an index that
// is merely old, so only a verdict on the index that was read for this run counts.
func ChartFailure(release *Release, chart *sourcev1.HelmChart, repository *sourcev1.HelmRepository, runID string) string {
	stalled := current(chart.Status.Conditions, chart.Generation, fluxmeta.StalledCondition, metav1.ConditionTrue)
	index := repository.Status.Artifact
	if stalled == nil || chart.Spec.Version != release.Chart.Version || chart.Spec.SourceRef.Name != repository.Name ||
		repository.Status.LastHandledReconcileAt != runID || index == nil || index.Revision != chart.Status.ObservedSourceArtifactRevision ||
		current(repository.Status.Conditions, repository.Generation, fluxmeta.ReadyCondition, metav1.ConditionTrue) == nil {
		return ""
	}
	return stalled.Message
}

// RemovalProblem says what keeps a HelmRelease from going, or "" if Flux is simply at work.
func RemovalProblem(release *helmv2.HelmRelease) string {
	others := slices.DeleteFunc(slices.Clone(release.Finalizers), func(name string) bool { return name == helmv2.HelmReleaseFinalizer })
	if notReady := meta.FindStatusCondition(release.Status.Conditions, fluxmeta.ReadyCondition); orZero(notReady).Reason == helmv2.UninstallFailedReason {
		return notReady.Message
	}
	if len(others) > 0 && len(others) == len(release.Finalizers) {
		return fmt.Sprintf("HelmRelease %s/%s is held by the finalizer %s", release.Namespace, release.Name, strings.Join(others, ", "))
	}
	return ""
}
