package plan

import (
	"encoding/json"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// fieldOwnership maps each optional field of a HelmRelease's spec that the group owns to what it held before.
// It is stored on the HelmRelease, so that a field and its ownership change in one write.
type fieldOwnership map[string]any

func ownedFields(options v1alpha1.Release) fieldOwnership {
	owned := fieldOwnership{}
	for field, set := range map[string]bool{
		"valuesFrom":         options.ValuesFrom != nil,
		"serviceAccountName": options.ServiceAccountName != "",
		"test":               options.Test != nil,
		"driftDetection":     options.DriftDetection != nil,
		"postRenderers":      options.PostRenderers != nil,
	} {
		if set {
			owned[field] = nil
		}
	}
	return owned
}

func (f fieldOwnership) annotate(release *helmv2.HelmRelease) {
	if len(f) > 0 {
		text, _ := json.Marshal(f) // it came from JSON
		release.Annotations[v1alpha1.OwnedFieldsAnnotation] = string(text)
	}
}

func setOptionalFields(release *helmv2.HelmRelease, options v1alpha1.Release) {
	spec := &release.Spec
	spec.ValuesFrom, spec.PostRenderers = orZero(options.ValuesFrom), orZero(options.PostRenderers)
	spec.ServiceAccountName, spec.DriftDetection = options.ServiceAccountName, options.DriftDetection
	if options.Test != nil {
		spec.Test = sameFields[helmv2.Test](options.Test)
		if orZero(spec.Test.Timeout).Duration == 0 {
			spec.Test.Timeout = nil
		}
	}
	ownedFields(options).annotate(release)
}

// handOver returns the optional fields that the group owns from now on, and what those that it gives up return to.
// have is the stored spec.
func handOver(stored *helmv2.HelmRelease, release *Release, good *Plan, have map[string]any) (owned, givenUp fieldOwnership) {
	_ = json.Unmarshal([]byte(stored.Annotations[v1alpha1.OwnedFieldsAnnotation]), &givenUp) // none, or damaged: nothing was owned
	owned = ownedFields(release.Options)
	for field := range owned {
		owned[field] = have[field]
		if displaced, already := givenUp[field]; already {
			owned[field] = displaced
			delete(givenUp, field)
		}
	}
	for field := range givenUp {
		// If the last success did not set the field, it ran on what was set by hand, and needs that back.
		if _, settled := ownedFields(orZero(byKey(good.All())[release.Key()]).Options)[field]; settled {
			givenUp[field] = nil
		}
	}
	return owned, givenUp
}
