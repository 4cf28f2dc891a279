package plan

import (
	"fmt"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// messageOf returns what may be repeated of a HelmRelease's condition. Flux's errors can quote values, and a group's
// status, Events and history are read by people who may not read the release's Secrets.
func messageOf(release *helmv2.HelmRelease, condition metav1.Condition) string {
	harmless := strings.HasSuffix(condition.Reason, "Succeeded") ||
		condition.Reason == sourceNotReady || condition.Reason == helmv2.ArtifactFailedReason
	// A failure of an earlier spec may be about a Secret that this one no longer names.
	earlierFailure := condition.Status == metav1.ConditionFalse && condition.ObservedGeneration != release.Generation
	if harmless || (!hasSecretValues(release) && !earlierFailure) {
		return condition.Message
	}
	return fmt.Sprintf("%s (Flux's message may quote a Secret; see the HelmRelease, or kubectl events -n %s --for helmrelease/%s)",
		condition.Reason, release.Namespace, release.Name)
}

func hasSecretValues(release *helmv2.HelmRelease) bool {
	return release.Annotations[v1alpha1.SecretValuesAnnotation] == "true" ||
		slices.ContainsFunc(release.Spec.ValuesFrom, func(ref helmv2.ValuesReference) bool { return ref.Kind == "Secret" })
}
