package plan

import (
	"fmt"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/api/meta"
)

// WaitsForChart reports whether Flux waits for the release's HelmChart, and may not notice when that is ready. Only a
// new chart version wakes helm-controller. Otherwise it takes 30 s, or a request to reconcile.
func WaitsForChart(release *helmv2.HelmRelease) bool {
	ready, chart := meta.FindStatusCondition(release.Status.Conditions, fluxmeta.ReadyCondition), ChartOf(release)
	return ready != nil && ready.Reason == "SourceNotReady" && ready.ObservedGeneration == release.Generation &&
		release.Spec.Chart != nil && !release.Spec.Suspend && (!chart.exact() || chart.Version == deployedVersion(release)) &&
		release.Annotations[fluxmeta.ReconcileRequestAnnotation] != nudgeFor(release)
}

// Nudge returns the request to reconcile, of which there is one for each generation.
func Nudge(release *helmv2.HelmRelease) (patch Patch) {
	patch.annotate(release, fluxmeta.ReconcileRequestAnnotation, nudgeFor(release))
	return patch
}

func nudgeFor(release *helmv2.HelmRelease) string {
	return fmt.Sprint("quintet-generation-", release.Generation)
}
