package observe

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

const (
	// HelmChart is the kind that resolves a range.
	HelmChart = "HelmChart"
	// PinLabel is "true" on the operator's own HelmCharts and OCIRepositories.
	PinLabel = "quintet.dev/pinned"
)

var (
	sourceGroup = schema.GroupVersion{Group: "source.toolkit.fluxcd.io", Version: "v1"}
	// Sources are the resources that pins need, by kind.
	Sources = map[string]schema.GroupVersionResource{
		HelmChart: sourceGroup.WithResource("helmcharts"), plan.OCIRepository: sourceGroup.WithResource("ocirepositories"),
	}
)

// Source is one of Flux's. It is unstructured so that a copy loses no field of a later Flux, such as one that verifies.
type Source struct{ *unstructured.Unstructured }

// NewSource returns one that has only its identity.
func NewSource(kind, namespace, name string) Source {
	source := Source{&unstructured.Unstructured{}}
	source.SetGroupVersionKind(sourceGroup.WithKind(kind))
	source.SetNamespace(namespace)
	source.SetName(name)
	return source
}

// Text returns a field, or is empty.
func (s Source) Text(path ...string) string {
	text, _, _ := unstructured.NestedString(s.Object, path...)
	return text
}

// Ours reports whether the operator made it.
func (s Source) Ours() bool { return s.GetLabels()[PinLabel] == "true" }

// Revision returns that of the artifact, or else says why there is none to trust.
func (s Source) Revision() (string, *status.Outcome) {
	var state struct {
		ObservedGeneration int64              `json:"observedGeneration"`
		Conditions         []metav1.Condition `json:"conditions"`
	}
	fields, _ := s.Object["status"].(map[string]any)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &state) // its schema has this shape
	title, revision := fmt.Sprintf("%s %s/%s", s.GetKind(), s.GetNamespace(), s.GetName()), s.Text("status", "artifact", "revision")
	switch ready := meta.FindStatusCondition(state.Conditions, "Ready"); {
	case ready != nil && ready.Status == metav1.ConditionFalse && ready.ObservedGeneration == s.GetGeneration():
		return "", new(status.Stalled(plan.ReasonChartUnresolved, "No release is changed while %s fails with %s: %s",
			title, ready.Reason, status.Truncate(ready.Message, 512)))
	case revision == "" || state.ObservedGeneration != s.GetGeneration():
		return "", new(status.Reconciling(plan.ReasonResolving, "Waiting for Flux to fetch %s", title))
	}
	return revision, nil
}

// Digest returns the digest in an OCIRepository's revision.
func Digest(revision string) string { return revision[strings.LastIndex(revision, "@")+1:] }

// CanPin reports whether a cache has the kind of source with which the definition would be pinned.
func (c Cluster) CanPin(d *plan.Definition) bool {
	if d.Chart.ByRef {
		return c.ServedSources[plan.OCIRepository]
	}
	return c.ServedSources[HelmChart]
}

// Source reads one. If there is none, it has no resourceVersion.
func (c Cluster) Source(ctx context.Context, kind, namespace, name string) (Source, error) {
	source := NewSource(kind, namespace, name)
	if c.Cached && !c.ServedSources[kind] {
		return source, nil
	}
	err := c.Reader.Get(ctx, client.ObjectKeyFromObject(source), source.Unstructured)
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return source, nil
	}
	return source, err
}

// ListSources returns those of one kind.
func (c Cluster) ListSources(ctx context.Context, kind string, options ...client.ListOption) ([]Source, error) {
	if c.Cached && !c.ServedSources[kind] {
		return nil, nil
	}
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(sourceGroup.WithKind(kind + "List"))
	err := c.Reader.List(ctx, &list, options...)
	sources := make([]Source, len(list.Items))
	for i := range list.Items {
		sources[i] = Source{&list.Items[i]}
	}
	return sources, err
}

// Resolve returns the definition with the chart that its releases are to be on, or else says why that is not known.
// Without a cache it is a preview, and does not wait for what the operator has yet to create.
func (c Cluster) Resolve(ctx context.Context, d *plan.Definition) (*plan.Definition, *status.Outcome, error) {
	ref := d.Chart.Source
	if !d.Follows() {
		return d, nil, nil
	} else if ref.Kind != plan.OCIRepository {
		return c.resolveRange(ctx, d)
	}
	original, err := c.Source(ctx, ref.Kind, ref.Namespace, ref.Name)
	if err != nil {
		return nil, nil, err
	} else if original.GetResourceVersion() == "" {
		return nil, new(status.Stalled(plan.ReasonChartUnresolved, "No release is changed until %s exists", d.Chart)), nil
	}
	revision, fault := original.Revision()
	if fault != nil {
		return nil, fault, nil
	}
	digest := Digest(revision)
	if original.Text("spec", "ref", "digest") != "" {
		return d.WithDigest(ref.Name, digest), nil, nil
	}
	pinned, err := c.Source(ctx, ref.Kind, ref.Namespace, plan.CopyName(ref.Name, digest))
	if err != nil {
		return nil, nil, err
	}
	exists := pinned.GetResourceVersion() != ""
	if exists && (!pinned.Ours() || pinned.Text("spec", "ref", "digest") != digest) {
		return nil, new(status.Stalled(plan.ReasonChartUnresolved,
			"No release is changed while the name of the OCIRepository %s/%s is taken: delete it", ref.Namespace, pinned.GetName())), nil
	}
	if _, fault := pinned.Revision(); fault != nil && c.Cached {
		return nil, fault, nil
	}
	return d.WithDigest(pinned.GetName(), digest), nil, nil
}

func (c Cluster) resolveRange(ctx context.Context, d *plan.Definition) (*plan.Definition, *status.Outcome, error) {
	resolver, err := c.Source(ctx, HelmChart, d.Chart.Source.Namespace, d.ResolverName())
	if err != nil {
		return nil, nil, err
	}
	version, fault := resolver.Revision()
	if fault == nil {
		return d.WithVersion(version), nil, nil
	} else if c.Cached || resolver.GetResourceVersion() != "" {
		return nil, fault, nil
	}
	// A release that follows the range has a HelmChart that has resolved it.
	others, err := c.ListSources(ctx, HelmChart, client.InNamespace(d.Chart.Source.Namespace))
	for _, other := range others {
		version, fault := other.Revision()
		if fault == nil && other.Text("spec", "chart") == d.Chart.Name && other.Text("spec", "version") == d.Chart.Version &&
			other.Text("spec", "sourceRef", "name") == d.Chart.Source.Name {
			if files, _, _ := unstructured.NestedStringSlice(other.Object, "spec", "valuesFiles"); len(files) > 0 {
				version, _, _ = strings.Cut(version, "+")
			}
			return d.WithVersion(version), nil, nil
		}
	}
	return d, nil, err
}
