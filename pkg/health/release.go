package health

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// waitingReasons accompany Ready=False while Flux waits for something, as it does briefly on most changes.
var waitingReasons = []string{"SourceNotReady", "ArtifactFailed", "DependencyNotReady", "Progressing", "ProgressingWithRetry"}

// release is Failed from the first failed attempt, because Flux can be told to retry for ever. See [GaveUp].
func release(r *helmv2.HelmRelease) State {
	notReady := condition(r, fluxmeta.ReadyCondition, metav1.ConditionFalse)
	switch {
	case r.Spec.Suspend:
		return Idle
	case requestPending(r):
		return Progressing
	case GaveUp(r):
		return Failed
	case notReady != nil && (earlierAttempt(r) || slices.Contains(waitingReasons, notReady.Reason)):
		return Unready
	case notReady != nil:
		return Failed
	case condition(r, fluxmeta.ReadyCondition, metav1.ConditionTrue) != nil && r.Status.ObservedGeneration == r.Generation && !lagsBehindPin(r):
		return Healthy
	default:
		return Progressing
	}
}

// GaveUp reports whether Flux has stopped trying the release's present spec.
func GaveUp(r *helmv2.HelmRelease) bool {
	stalled := condition(r, fluxmeta.StalledCondition, metav1.ConditionTrue)
	return stalled != nil && !requestPending(r) && (stalled.Reason != "RetriesExceeded" || !earlierAttempt(r))
}

// requestPending matters because new values in a Secret, or a retry, leave the generation as it was.
func requestPending(r *helmv2.HelmRelease) bool {
	request := r.Annotations[fluxmeta.ReconcileRequestAnnotation]
	return request != "" && request != r.Status.LastHandledReconcileAt
}

// earlierAttempt catches an edit during a hung upgrade: Flux stamps that upgrade's failure with the new generation.
func earlierAttempt(r *helmv2.HelmRelease) bool {
	return r.Status.LastAttemptedGeneration > 0 && r.Status.LastAttemptedGeneration < r.Generation
}

// condition returns one that has the given status and speaks of the present generation, or nil.
func condition(r *helmv2.HelmRelease, kind string, status metav1.ConditionStatus) *metav1.Condition {
	c := meta.FindStatusCondition(r.Status.Conditions, kind)
	if c == nil || c.Status != status || c.ObservedGeneration != r.Generation {
		return nil
	}
	return c
}

// lagsBehindPin catches Flux calling a release Ready before its source has fetched the version asked for.
func lagsBehindPin(r *helmv2.HelmRelease) bool {
	if r.Spec.Chart == nil || r.Spec.Chart.Spec.SourceRef.Kind != "HelmRepository" || len(r.Status.History) == 0 || r.Status.History[0] == nil {
		return false
	}
	wanted, deployed := r.Spec.Chart.Spec.Version, r.Status.History[0].ChartVersion
	if deployed == wanted {
		return false
	}
	pinned, err := semver.StrictNewVersion(strings.TrimPrefix(wanted, "v"))
	if err != nil {
		return false // a range
	}
	version, err := semver.NewVersion(deployed)
	return err == nil && !version.Equal(pinned)
}

// SlimStatus returns as much of a release's status as [Of] reads, for a cache to keep. The cache must also keep
// spec.suspend, spec.chart, spec.targetNamespace and the annotation that requests a reconciliation.
func SlimStatus(full *helmv2.HelmReleaseStatus) helmv2.HelmReleaseStatus {
	slim := helmv2.HelmReleaseStatus{
		ObservedGeneration: full.ObservedGeneration, LastAttemptedGeneration: full.LastAttemptedGeneration,
		ReconcileRequestStatus: full.ReconcileRequestStatus,
	}
	for _, c := range full.Conditions {
		if c.Type == fluxmeta.ReadyCondition || c.Type == fluxmeta.StalledCondition {
			c.Message = ""
			slim.Conditions = append(slim.Conditions, c)
		}
	}
	if len(full.History) > 0 && full.History[0] != nil {
		slim.History = helmv2.Snapshots{{ChartVersion: full.History[0].ChartVersion}}
	}
	return slim
}
