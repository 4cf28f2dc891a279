package survey

import (
	"context"
	"fmt"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

// CheckNotInstalled refuses a release that Helm already has. Flux would take it over, and one day uninstall it.
func (s Surveyor) CheckNotInstalled(ctx context.Context, release *plan.Release) error {
	found, err := s.hasHelmRelease(ctx, release.Namespace, release.HelmName)
	if found {
		return plan.Refuse("the Helm release %s in namespace %s was installed by hand or by another tool; uninstall it, "+
			"or use another release.releaseName",
			release.HelmName, release.Namespace)
	}
	return err
}

// Occupied reports whether a namespace has a HelmRelease or a Helm release, whoever it belongs to.
func (s Surveyor) Occupied(ctx context.Context, namespace string) (bool, error) {
	var releases helmv2.HelmReleaseList
	if err := s.Reader.List(ctx, &releases, client.InNamespace(namespace), client.Limit(1)); err != nil {
		return false, fmt.Errorf("list HelmReleases in namespace %s: %w", namespace, err)
	}
	if len(releases.Items) > 0 {
		return true, nil
	}
	return s.hasHelmRelease(ctx, namespace, "")
}

// hasHelmRelease reports whether Helm has the named release in a namespace, or any if the name is empty.
func (s Surveyor) hasHelmRelease(ctx context.Context, namespace, name string) (bool, error) {
	text := "owner=helm,status notin (uninstalled,superseded)"
	if name != "" {
		text += ",name=" + name
	}
	selector, err := labels.Parse(text)
	if err != nil {
		return false, fmt.Errorf("select Helm's records: %w", err)
	}
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	err = s.Reader.List(ctx, &list, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: selector})
	if err != nil {
		return false, fmt.Errorf("list Helm's records in namespace %s: %w", namespace, err)
	}
	return len(list.Items) > 0, nil
}
