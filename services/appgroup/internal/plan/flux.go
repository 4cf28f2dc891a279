package plan

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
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
}

// Meta returns the metadata of an object that belongs to the group.
func (s Site) Meta(key types.NamespacedName) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: key.Namespace, Name: key.Name,
		Labels: Labels(s.Group), Annotations: map[string]string{v1alpha1.GroupAnnotation: s.Group},
	}
}

// SourceKey names the HelmRepository of a source. It sits beside the user's Secret, which so needs no copy.
func (s Site) SourceKey(source Source) types.NamespacedName {
	if source.Staged {
		return types.NamespacedName{Namespace: s.Namespace, Name: uniqueName(s.Group, s.Group) + "-staged"}
	}
	identity := fmt.Sprintf("%s %s %s %t %t", s.Group, source.URL, source.SecretName, source.BasicAuth, source.TLS)
	key := types.NamespacedName{Namespace: s.Namespace, Name: uniqueName(s.Group, identity)}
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
				SourceRef: helmv2.CrossNamespaceObjectReference{Kind: sourcev1.HelmRepositoryKind, Namespace: source.Namespace, Name: source.Name},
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
	if options.Values != nil && len(options.Values.Raw) > 0 {
		spec.Values = options.Values.DeepCopy()
	}
	for _, timeout := range []**metav1.Duration{&spec.Install.Timeout, &spec.Upgrade.Timeout, &spec.Rollback.Timeout, &spec.Uninstall.Timeout} {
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

// sameFields converts options to Flux's type, whose JSON is a superset of ours. Only a bad duration could make
// that fail, and the spec has been validated.
func sameFields[T any](options any) *T {
	var converted T
	text, _ := json.Marshal(options)
	_ = json.Unmarshal(text, &converted)
	return &converted
}

// Patch is a JSON patch. A merge patch would not do: it cannot set a value to null, which to Helm means
// "drop the chart's default".
type Patch []Operation

// Operation is one edit in a Patch.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

func (p *Patch) set(path string, have, want any) {
	switch {
	case reflect.DeepEqual(have, want):
	case reflect.ValueOf(want).IsZero():
		*p = append(*p, Operation{Op: "remove", Path: path})
	default:
		*p = append(*p, Operation{Op: "add", Path: path, Value: want})
	}
}

// SpecPatch brings the fields that the group owns in line. Others, such as suspend and postRenderers, stay.
func SpecPatch(stored, wanted *helmv2.HelmRelease) Patch {
	var patch Patch
	have, want := stored.Spec, wanted.Spec
	patch.set("/spec/chart", have.Chart, want.Chart)
	patch.set("/spec/chartRef", have.ChartRef, want.ChartRef)
	patch.set("/spec/interval", have.Interval, want.Interval)
	patch.set("/spec/timeout", have.Timeout, want.Timeout)
	patch.set("/spec/releaseName", have.ReleaseName, want.ReleaseName)
	patch.set("/spec/targetNamespace", have.TargetNamespace, want.TargetNamespace)
	patch.set("/spec/install", have.Install, want.Install)
	patch.set("/spec/upgrade", have.Upgrade, want.Upgrade)
	patch.set("/spec/rollback", have.Rollback, want.Rollback)
	patch.set("/spec/uninstall", have.Uninstall, want.Uninstall)
	if !sameJSON(have.Values, want.Values) {
		patch.set("/spec/values", have.Values, want.Values)
	}
	return patch
}

func sameJSON(a, b *apiextensionsv1.JSON) bool {
	var left, right any
	_, _ = json.Unmarshal(orZero(a).Raw, &left), json.Unmarshal(orZero(b).Raw, &right) // no text is null
	// Floats hide a change in the last digits of a long integer, which is what Helm does too.
	return reflect.DeepEqual(left, right)
}

// MetadataPatch adds the wanted labels and annotations, and drops the mark of a release that is no longer kept.
func MetadataPatch(stored, wanted metav1.Object) Patch {
	var patch Patch
	add := func(path string, have, want map[string]string) {
		if len(have) == 0 && len(want) > 0 {
			patch = append(patch, Operation{Op: "add", Path: path, Value: want})
			return
		}
		for key, value := range want {
			patch.set(path+"/"+strings.ReplaceAll(key, "/", "~1"), have[key], value)
		}
	}
	add("/metadata/labels", stored.GetLabels(), wanted.GetLabels())
	add("/metadata/annotations", stored.GetAnnotations(), wanted.GetAnnotations())
	if key := v1alpha1.PruneAnnotation; wanted.GetAnnotations()[key] == "" {
		patch.set("/metadata/annotations/"+strings.ReplaceAll(key, "/", "~1"), stored.GetAnnotations()[key], "")
	}
	return patch
}

// ReleasePatch returns all that a step of the given run has to change in a stored HelmRelease.
// Outside a run the ID is empty, and only differences are written.
func ReleasePatch(stored, wanted *helmv2.HelmRelease, runID string) Patch {
	patch := SpecPatch(stored, wanted)
	wanted = &helmv2.HelmRelease{ObjectMeta: *wanted.ObjectMeta.DeepCopy()}
	switch {
	case runID == "":
	case len(patch) > 0:
		// Without this Flux takes half a minute over a new source. It also shows that this run made the attempt.
		wanted.Annotations[fluxmeta.ReconcileRequestAnnotation] = runID
	case failing(stored) && stored.Annotations[fluxmeta.ReconcileRequestAnnotation] != runID:
		// An earlier run left this spec failed, and Flux would not try it again.
		wanted.Annotations[fluxmeta.ReconcileRequestAnnotation] = runID
		wanted.Annotations[helmv2.ResetRequestAnnotation] = runID
	}
	return append(patch, MetadataPatch(stored, wanted)...)
}

// RepositoryPatch brings the fields of a HelmRepository that the group owns in line.
func RepositoryPatch(stored, wanted *sourcev1.HelmRepository) Patch {
	patch := MetadataPatch(stored, wanted)
	patch.set("/spec/url", stored.Spec.URL, wanted.Spec.URL)
	patch.set("/spec/type", stored.Spec.Type, wanted.Spec.Type)
	patch.set("/spec/insecure", stored.Spec.Insecure, wanted.Spec.Insecure)
	patch.set("/spec/secretRef", stored.Spec.SecretRef, wanted.Spec.SecretRef)
	patch.set("/spec/certSecretRef", stored.Spec.CertSecretRef, wanted.Spec.CertSecretRef)
	return patch
}
