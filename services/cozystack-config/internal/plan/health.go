package plan

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/rollout"
)

// waitingReasons accompany Ready=False while Flux waits for something, as it does briefly on most moves.
var waitingReasons = []string{"SourceNotReady", "ArtifactFailed", "DependencyNotReady", "Progressing", "ProgressingWithRetry"}

// Health judges a release by what Flux has said about its present generation.
func Health(release *helmv2.HelmRelease) rollout.Health {
	current := func(kind string, status metav1.ConditionStatus) *metav1.Condition {
		c := meta.FindStatusCondition(release.Status.Conditions, kind)
		if c == nil || c.Status != status || c.ObservedGeneration != release.Generation {
			return nil
		}
		return c
	}
	stalled, notReady := current("Stalled", metav1.ConditionTrue), current("Ready", metav1.ConditionFalse)
	// An edit during a hung upgrade gets that upgrade's failure stamped with the new generation.
	attempted := release.Status.LastAttemptedGeneration
	earlierAttempt := attempted > 0 && attempted < release.Generation

	switch {
	case release.Spec.Suspend:
		return rollout.Idle
	case stalled != nil && (stalled.Reason != "RetriesExceeded" || !earlierAttempt):
		return rollout.Failed
	case notReady != nil && (earlierAttempt || slices.Contains(waitingReasons, notReady.Reason)):
		return rollout.Unready
	case notReady != nil:
		return rollout.Failed
	case current("Ready", metav1.ConditionTrue) != nil && release.Status.ObservedGeneration == release.Generation && !lagsBehindPin(release):
		return rollout.Healthy
	default:
		return rollout.Progressing
	}
}

// lagsBehindPin catches Flux calling a release Ready before its source has fetched the version asked for.
func lagsBehindPin(release *helmv2.HelmRelease) bool {
	chart := ChartOf(release)
	if chart.Source.Kind != "HelmRepository" || len(release.Status.History) == 0 || release.Status.History[0] == nil {
		return false
	}
	deployed := release.Status.History[0].ChartVersion
	if deployed == chart.Version {
		return false
	}
	pinned, err := semver.StrictNewVersion(strings.TrimPrefix(chart.Version, "v"))
	if err != nil {
		return false // a range
	}
	version, err := semver.NewVersion(deployed)
	return err == nil && !version.Equal(pinned)
}
