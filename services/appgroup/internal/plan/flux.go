package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// indexInterval can be long, as each run asks Flux to read the index again.
const indexInterval = time.Hour

// Site says on whose behalf, and where, objects are made.
type Site struct {
	Group string
	// Namespace is the operator's.
	Namespace string
	// PruneRelease, if set, removes from a HelmRelease the fields that the cluster's Flux is too old to store.
	PruneRelease func(object map[string]any)
}

// Meta returns the metadata of an object that belongs to the group.
func (s Site) Meta(key types.NamespacedName) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: key.Namespace, Name: key.Name,
		Labels: Labels(s.Group), Annotations: map[string]string{v1alpha1.GroupAnnotation: s.Group},
	}
}

// SourceKey names the Flux object of a source. It sits beside the user's Secret, so that the Secret needs no copy.
func (s Site) SourceKey(source Source) types.NamespacedName {
	namespace := cmp.Or(source.Ref.Namespace, source.Namespace, s.Namespace)
	switch {
	case source.Staged:
		return types.NamespacedName{Namespace: namespace, Name: uniqueName(s.Group, s.Group) + "-staged"}
	case source.Ref.Kind == sourcev1.HelmRepositoryKind:
		return types.NamespacedName{Namespace: namespace, Name: source.Ref.Name}
	case source.Ref.Kind == sourcev1.OCIRepositoryKind:
		return types.NamespacedName{Namespace: namespace, Name: uniqueName(s.Group, join(" ", s.Group, source.Ref.Name, source.Digest))}
	}
	identity := fmt.Sprintf("%s %s %s %t %t", s.Group, source.URL, source.SecretName, source.BasicAuth, source.TLS)
	key := types.NamespacedName{Namespace: namespace, Name: uniqueName(s.Group, identity)}
	if source.BasicAuth || source.TLS {
		key.Namespace = source.SecretNamespace
	}
	return key
}

// HelmRepository returns the Flux object for a source.
func (s Site) HelmRepository(source Source) *sourcev1.HelmRepository {
	repository := &sourcev1.HelmRepository{
		ObjectMeta: s.Meta(s.SourceKey(source)),
		Spec:       sourcev1.HelmRepositorySpec{URL: source.URL, Interval: metav1.Duration{Duration: indexInterval}},
	}
	if strings.HasPrefix(source.URL, "oci://") {
		repository.Spec.Type, repository.Spec.Insecure = sourcev1.HelmRepositoryTypeOCI, source.PlainHTTP
	}
	if source.BasicAuth {
		repository.Spec.SecretRef = &fluxmeta.LocalObjectReference{Name: source.SecretName}
	}
	if source.TLS {
		repository.Spec.CertSecretRef = &fluxmeta.LocalObjectReference{Name: source.SecretName}
	}
	return repository
}

// HelmRelease returns the Flux object for a release. It spells out the CRD's defaults, so that it can be compared
// with a stored one.
func (s Site) HelmRelease(release *Release) *helmv2.HelmRelease {
	source, options := s.SourceKey(release.Chart.Source), release.Options
	object := &helmv2.HelmRelease{
		TypeMeta:   metav1.TypeMeta{APIVersion: helmv2.GroupVersion.String(), Kind: helmv2.HelmReleaseKind},
		ObjectMeta: s.Meta(release.ObjectKey()),
		Spec: helmv2.HelmReleaseSpec{
			Chart: &helmv2.HelmChartTemplate{Spec: helmv2.HelmChartTemplateSpec{
				Chart: release.Chart.Name, Version: release.Chart.Version, ReconcileStrategy: sourcev1.ReconcileStrategyChartVersion,
				SourceRef: helmv2.CrossNamespaceObjectReference{
					Kind: sourcev1.HelmRepositoryKind, Namespace: source.Namespace, Name: source.Name,
				},
			}},
			Interval:        metav1.Duration{Duration: durationOf(options.Interval)},
			Timeout:         &metav1.Duration{Duration: durationOf(options.Timeout)},
			ReleaseName:     release.HelmName,
			TargetNamespace: release.Namespace,
			Install:         sameFields[helmv2.Install](options.Install),
			Upgrade:         sameFields[helmv2.Upgrade](options.Upgrade),
			Rollback:        sameFields[helmv2.Rollback](options.Rollback),
			Uninstall:       sameFields[helmv2.Uninstall](options.Uninstall),
		},
	}
	spec := &object.Spec
	if kind := release.Chart.Source.Ref.Kind; kind == sourcev1.OCIRepositoryKind {
		spec.Chart, spec.ChartRef = nil, &helmv2.CrossNamespaceSourceReference{
			Kind: kind, Namespace: source.Namespace, Name: source.Name,
		}
	}
	setOptionalFields(object, options)
	if options.Values != nil && len(options.Values.Raw) > 0 {
		spec.Values = options.Values.DeepCopy()
	}
	timeouts := []**metav1.Duration{&spec.Install.Timeout, &spec.Upgrade.Timeout, &spec.Rollback.Timeout, &spec.Uninstall.Timeout}
	for _, timeout := range timeouts {
		if orZero(*timeout).Duration == 0 {
			*timeout = nil
		}
	}
	// Under the other strategy, which a Flux feature gate makes the default, a failure is never final.
	spec.Install.Strategy = &helmv2.InstallStrategy{Name: string(helmv2.ActionStrategyRemediateOnFailure)}
	spec.Upgrade.Strategy = &helmv2.UpgradeStrategy{Name: string(helmv2.ActionStrategyRemediateOnFailure)}
	// Otherwise Flux takes over objects that others made, and later deletes them.
	spec.Install.DisableTakeOwnership, spec.Upgrade.DisableTakeOwnership = true, true
	// Otherwise a new chart name uninstalls the release, out of order and even if it is to be kept.
	spec.Upgrade.ChartNameChangeStrategy = helmv2.ChartNameChangeStrategyInPlaceUpdate
	// Otherwise the release is gone, and its dependencies follow, while its pods still run.
	spec.Uninstall.DeletionPropagation = new("foreground")

	object.Labels[v1alpha1.ChartLabel] = LabelValue(release.Chart.Name)
	object.Annotations[v1alpha1.ApplicationAnnotation] = release.App
	if release.SplitFrom != "" {
		object.Annotations[v1alpha1.SplitAnnotation] = release.SplitFrom
	}
	if release.Subchart != "" {
		object.Labels[v1alpha1.ChartLabel] = release.Name
		object.Annotations[v1alpha1.ParentChartAnnotation] = release.App
		object.Annotations[v1alpha1.SubchartAnnotation] = release.Subchart
	}
	if release.Keep {
		object.Annotations[v1alpha1.PruneAnnotation] = "false"
	}
	return object
}

// sameFields converts by way of JSON, such as our options to Flux's, which are a superset.
// Only a bad duration could make that fail, and the spec has been validated.
func sameFields[T any](options any) *T {
	var converted T
	text, _ := json.Marshal(options)
	_ = json.Unmarshal(text, &converted)
	return &converted
}

// CheckChartChanges refuses a new chart for an installed release if Flux is too old to upgrade that in place.
func (s Site) CheckChartChanges(releases []*Release, known Inventory) error {
	for _, release := range releases {
		entry := orZero(known[release.Key()])
		if !entry.Deployed || !release.Deploys() || entry.Chart.Name == "" || entry.Chart.Name == release.Chart.Name {
			continue
		}
		if upgrade, _ := s.storable(s.HelmRelease(release).Spec)["upgrade"].(map[string]any); upgrade["chartNameChangeStrategy"] == nil {
			return Refuse("application %q: to go from chart %s to %s, this Flux would uninstall the release with its volumes; "+
				"upgrade helm-controller to 1.6, or set another release.releaseName to replace the release",
				release.App, entry.Chart.Name, release.Chart.Name)
		}
	}
	return nil
}

// storable returns the fields of a spec that the cluster's Flux can store. Any other would be a difference for ever.
func (s Site) storable(spec helmv2.HelmReleaseSpec) map[string]any {
	fields := *sameFields[map[string]any](spec)
	if s.PruneRelease != nil {
		s.PruneRelease(map[string]any{"spec": fields})
	}
	return fields
}
