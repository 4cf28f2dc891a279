package plan

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// requiredFields are the fields of a HelmRelease's spec that the group always owns.
var requiredFields = []string{
	"chart", "chartRef", "interval", "timeout", "releaseName", "targetNamespace", "install", "upgrade", "rollback", "uninstall", "values",
}

// Update returns a stored HelmRelease as a step of the given run has to leave it, and the fields of its spec that change.
// Those that the group does not own, such as suspend, stay. next is nil if there is nothing to write.
//
// good is the last success. Outside a run the ID is empty, and only differences are written.
func (s Site) Update(stored *helmv2.HelmRelease, release *Release, good *Plan, runID string) (next *helmv2.HelmRelease, fields []string) {
	wanted := s.HelmRelease(release)
	// Floats hide a change in the last digits of a long integer, which is what Helm does too.
	have, want := *sameFields[map[string]any](stored.Spec), s.storable(wanted.Spec)
	owned, givenUp := handOver(stored, release, good, have)
	owned.annotate(wanted)
	maps.Copy(want, givenUp)
	for _, field := range slices.Concat(requiredFields, slices.Sorted(maps.Keys(owned)), slices.Sorted(maps.Keys(givenUp))) {
		if !reflect.DeepEqual(have[field], want[field]) {
			have[field], fields = want[field], append(fields, field)
		}
	}

	annotations := labels.Merge(stored.Annotations, nil)
	delete(annotations, v1alpha1.PruneAnnotation)
	delete(annotations, v1alpha1.OwnedFieldsAnnotation)
	maps.Copy(annotations, wanted.Annotations)
	if len(fields) > 0 && hasSecretValues(stored) {
		// Flux's conditions and Helm's history outlast a reference that is taken away.
		annotations[v1alpha1.SecretValuesAnnotation] = "true"
	}
	switch {
	case runID == "":
	case len(fields) > 0:
		// Without this Flux takes half a minute over a new source. It also shows that this run made the attempt.
		annotations[fluxmeta.ReconcileRequestAnnotation] = runID
	case failing(stored) && !WrittenBy(stored, runID):
		// An earlier run left this spec failed, and Flux would not try it again.
		annotations[fluxmeta.ReconcileRequestAnnotation], annotations[helmv2.ResetRequestAnnotation] = runID, runID
	}
	merged := labels.Merge(stored.Labels, wanted.Labels)
	if len(fields) == 0 && maps.Equal(annotations, stored.Annotations) && maps.Equal(merged, stored.Labels) {
		return nil, nil
	}
	next = stored.DeepCopy()
	next.Labels, next.Annotations, next.Spec = merged, annotations, *sameFields[helmv2.HelmReleaseSpec](have)
	return next, fields
}

// WrittenBy reports whether the given run has asked Flux to act on a HelmRelease.
func WrittenBy(release *helmv2.HelmRelease, runID string) bool {
	requester, _, _ := strings.Cut(release.Annotations[fluxmeta.ReconcileRequestAnnotation], "@")
	return requester == runID
}
