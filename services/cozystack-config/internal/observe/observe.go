// Package observe reads what the plan package decides on, from a cache or straight from the API server.
package observe

import (
	"context"
	"fmt"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// KindIndex is the cache's index of releases, by the values of KindOf.
const KindIndex = "applicationKind"

// noKind is not a valid label value, so it is no release's kind.
const noKind = "-"

// HelmReleases is Flux's resource.
var HelmReleases = helmv2.GroupVersion.WithResource("helmreleases")

// KindOf returns a release's entry in KindIndex.
func KindOf(release client.Object) []string {
	if kind, labelled := release.GetLabels()[v1alpha1.KindLabel]; labelled {
		return []string{kind}
	}
	return []string{noKind}
}

// Cluster reads one cluster. What it returns may be shared with a cache, and must not be changed.
type Cluster struct {
	Reader client.Reader
	// Cached means that Reader has KindIndex, and holds no Secrets but the platform's.
	Cached bool
	// Kinds are the served kinds of definition.
	Kinds []string
	// ServedSources are the kinds among [Sources] that a cache has.
	ServedSources map[string]bool
}

// NewDefinition returns an empty definition of a kind.
func NewDefinition(kind string) v1alpha1.Definition {
	if kind == v1alpha1.ApplicationDefinitionKind {
		return &v1alpha1.ApplicationDefinition{}
	}
	return &v1alpha1.CozystackResourceDefinition{}
}

// Definitions returns all definitions.
func (c Cluster) Definitions(ctx context.Context) ([]v1alpha1.Definition, error) {
	var applications v1alpha1.ApplicationDefinitionList
	var resources v1alpha1.CozystackResourceDefinitionList
	for _, kind := range c.Kinds {
		var list client.ObjectList = &resources
		if kind == v1alpha1.ApplicationDefinitionKind {
			list = &applications
		}
		if err := c.Reader.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, fmt.Errorf("list %ss: %w", kind, err)
		}
	}
	definitions := make([]v1alpha1.Definition, 0, len(applications.Items)+len(resources.Items))
	for i := range applications.Items {
		definitions = append(definitions, &applications.Items[i])
	}
	for i := range resources.Items {
		definitions = append(definitions, &resources.Items[i])
	}
	return definitions, nil
}

// Candidates returns the releases whose labels could make them d's.
func (c Cluster) Candidates(ctx context.Context, d *plan.Definition) ([]helmv2.HelmRelease, error) {
	labelled, err := c.releases(ctx, d.Application.Kind, selection.Equals, nil)
	if err != nil || len(d.Selector) == 0 {
		return labelled, err
	}
	unlabelled, err := c.releases(ctx, noKind, selection.DoesNotExist, d.Selector)
	return append(labelled, unlabelled...), err
}

func (c Cluster) releases(ctx context.Context, kind string, operator selection.Operator, carried labels.Set) ([]helmv2.HelmRelease, error) {
	selector, valid := selectorFor(kind, operator, carried)
	if !valid {
		return nil, nil
	}
	opts := []client.ListOption{client.MatchingLabelsSelector{Selector: selector}, client.UnsafeDisableDeepCopy}
	if c.Cached {
		opts = append(opts, client.MatchingFields{KindIndex: kind})
	}
	var list helmv2.HelmReleaseList
	if err := c.Reader.List(ctx, &list, opts...); err != nil {
		return nil, fmt.Errorf("list HelmReleases: %w", err)
	}
	return list.Items, nil
}

// selectorFor returns false for labels that no object can carry, which a definition is free to list.
func selectorFor(kind string, operator selection.Operator, carried labels.Set) (labels.Selector, bool) {
	var values []string
	if operator == selection.Equals {
		values = []string{kind}
	}
	byKind, kindErr := labels.NewRequirement(v1alpha1.KindLabel, operator, values)
	selector, err := labels.ValidatedSelectorFromSet(carried)
	if kindErr != nil || err != nil {
		return nil, false
	}
	return selector.Add(*byKind), true
}

// Secret returns an empty Secret of which only the metadata is read.
func Secret() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
}

// PlatformValues returns the namespaces that have the platform's Secret.
func (c Cluster) PlatformValues(ctx context.Context) (map[string]bool, error) {
	var secrets metav1.PartialObjectMetadataList
	secrets.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	opts := []client.ListOption{client.UnsafeDisableDeepCopy}
	if !c.Cached {
		opts = append(opts, client.MatchingFields{"metadata.name": v1alpha1.PlatformValuesSecret})
	}
	if err := c.Reader.List(ctx, &secrets, opts...); err != nil {
		return nil, fmt.Errorf("list the Secrets named %s: %w", v1alpha1.PlatformValuesSecret, err)
	}
	namespaces := make(map[string]bool, len(secrets.Items))
	for i := range secrets.Items {
		namespaces[secrets.Items[i].Namespace] = true
	}
	return namespaces, nil
}

// SlimRelease is a cache transform that keeps only what the plan package reads:
// no values, inventory, or history beyond the deployed version.
func SlimRelease(item any) (any, error) {
	full, ok := item.(*helmv2.HelmRelease)
	if !ok {
		return item, nil
	}
	slim := &helmv2.HelmRelease{
		TypeMeta: full.TypeMeta,
		ObjectMeta: metav1.ObjectMeta{
			Name: full.Name, Namespace: full.Namespace, UID: full.UID, Labels: full.Labels,
			ResourceVersion: full.ResourceVersion, Generation: full.Generation,
			CreationTimestamp: full.CreationTimestamp, DeletionTimestamp: full.DeletionTimestamp,
		},
		Spec: helmv2.HelmReleaseSpec{
			Chart: full.Spec.Chart, ChartRef: full.Spec.ChartRef, Suspend: full.Spec.Suspend, ValuesFrom: full.Spec.ValuesFrom,
			WaitStrategy: full.Spec.WaitStrategy, HealthCheckExprs: full.Spec.HealthCheckExprs, TargetNamespace: full.Spec.TargetNamespace,
		},
		Status: health.SlimStatus(&full.Status),
	}
	if strategy := full.GetUpgrade().ChartNameChangeStrategy; strategy != "" {
		slim.Spec.Upgrade = &helmv2.Upgrade{ChartNameChangeStrategy: strategy}
	}
	for key, value := range full.Annotations {
		if strings.HasPrefix(key, "quintet.dev/") || key == fluxmeta.ReconcileRequestAnnotation {
			metav1.SetMetaDataAnnotation(&slim.ObjectMeta, key, value)
		}
	}
	return slim, nil
}
