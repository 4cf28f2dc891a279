// Package plan holds the operator's decisions as pure functions: which definition
// owns a release, what is written to it, and when the API server restarts.
package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

// Definition is the one model that both kinds are decoded into. It is read-only.
type Definition struct {
	// Object may be shared with the cache.
	Object v1alpha1.Definition
	Kind   string
	Name   string

	Application v1alpha1.Application
	Chart       Chart
	Policy      rollout.Policy
	// Selector picks releases that have no kind label. If it is empty, none.
	Selector map[string]string
	// Err says why the definition can write to no release.
	Err error
	// Desired changes whenever what is written to releases may.
	Desired string
	// Revision is what the definition hands to its releases.
	Revision history.Data
	// PinByDefault applies where the definition has no pin annotation.
	PinByDefault bool

	// digest is that of the OCI artifact that the chart is pinned to, if it is.
	digest       string
	spec         any
	prefix       string
	labels       map[string]string
	waitStrategy string
	healthChecks []v1alpha1.HealthCheck
	// platformValues is false for definitions from a time before that Secret.
	platformValues bool
}

// Chart is what releases are kept on.
type Chart struct {
	// ByRef means that Source is the chart itself, not a repository that holds Name.
	ByRef   bool
	Source  v1alpha1.ChartReference
	Name    string
	Version string
}

func (c Chart) String() string {
	source := c.Source.Kind + "/" + c.Source.Namespace + "/" + c.Source.Name
	switch {
	case c.ByRef:
		return source
	case c.Version == "":
		return c.Name + " from " + source
	default:
		return c.Name + "@" + c.Version + " from " + source
	}
}

// Decode builds the model of a definition of either kind.
func Decode(obj v1alpha1.Definition) *Definition {
	d := &Definition{Object: obj, Name: obj.GetName(), Policy: rollout.PolicyOf(obj)}
	switch obj := obj.(type) {
	case *v1alpha1.ApplicationDefinition:
		d.decodeApplication(&obj.Spec)
	case *v1alpha1.CozystackResourceDefinition:
		d.decodeResource(&obj.Spec)
	}
	d.PinByDefault = PinsByDefault(d.Policy)
	d.Err, d.Revision = d.validate(), revisionOf(d)
	d.Desired = fmt.Sprint(obj.GetUID(), "/", obj.GetGeneration(), "/", d.Chart.Version)
	return d
}

func (d *Definition) decodeApplication(spec *v1alpha1.ApplicationDefinitionSpec) {
	release := spec.Release
	d.Kind, d.spec, d.Application = v1alpha1.ApplicationDefinitionKind, spec, spec.Application
	d.labels, d.platformValues = release.Labels, true
	d.waitStrategy, d.healthChecks = release.WaitStrategy, release.HealthCheckExprs
	if len(d.healthChecks) > 0 {
		// Flux evaluates the expressions under no other strategy.
		d.waitStrategy = cmp.Or(d.waitStrategy, "poller")
	}
	d.Chart.ByRef = true
	if release.ChartRef != nil {
		d.Chart.Source = *release.ChartRef
	}
}

func (d *Definition) decodeResource(spec *v1alpha1.CozystackResourceDefinitionSpec) {
	release := spec.Release
	d.Kind, d.spec, d.Application = v1alpha1.CozystackResourceDefinitionKind, spec, spec.Application
	d.Selector, d.prefix = release.Labels, release.Prefix
	switch {
	case release.Chart != nil:
		source := release.Chart.SourceRef
		d.platformValues = true
		d.Chart = Chart{
			Source:  v1alpha1.ChartReference{Kind: source.Kind, Name: source.Name, Namespace: source.Namespace},
			Name:    release.Chart.Name,
			Version: d.pinnedVersion(),
		}
	case release.ChartRef != nil:
		// The schema defaults the kind to HelmRepository, which Flux does not accept in a chartRef.
		source := release.ChartRef.SourceRef
		d.Chart = Chart{ByRef: true, Source: v1alpha1.ChartReference{Kind: "ExternalArtifact", Name: source.Name, Namespace: source.Namespace}}
	}
}

func (d *Definition) pinnedVersion() string {
	return strings.TrimSpace(d.Object.GetAnnotations()[v1alpha1.ChartVersionAnnotation])
}

// ID is Kind/name.
func (d *Definition) ID() string { return d.Kind + "/" + d.Name }

// Warnings describe the settings that have no effect.
func (d *Definition) Warnings() (found []finding.Finding) {
	ignored := func(annotation, why string) {
		found = append(found, finding.Finding{
			Path: finding.Annotation(annotation), Warning: true, Message: "annotation " + annotation + " is ignored: " + why,
		})
	}
	switch {
	case d.pinnedVersion() == "":
	case d.Chart.ByRef:
		ignored(v1alpha1.ChartVersionAnnotation, "with a chartRef, the source sets the version")
	case d.Chart.Source.Kind != helmRepository:
		ignored(v1alpha1.ChartVersionAnnotation, "Flux takes whatever version is in the "+d.Chart.Source.Kind)
	}
	if d.pinAnnotation() == "true" && !d.canPin() {
		ignored(v1alpha1.PinAnnotation, "only a chart in a HelmRepository or an OCIRepository can be pinned")
	}
	return found
}

func (d *Definition) validate() error {
	source := d.Chart.Source
	if source.Kind == "" || source.Name == "" || source.Namespace == "" {
		return finding.At("spec.release", "spec.release needs the kind, name and namespace of the chart's source")
	}
	if !d.Chart.ByRef {
		if err := d.Chart.validateInRepository(); err != nil {
			return err
		}
	}
	if err := d.validatePin(); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(d.labels)) {
		if faults := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(d.labels[key])...); len(faults) > 0 {
			return finding.At("spec.release.labels."+key, "spec.release.labels[%.80q] is not a valid label: %s", key, faults[0])
		}
	}
	return nil
}

func (c Chart) validateInRepository() error {
	if c.Name == "" {
		return finding.At("spec.release.chart.name", "spec.release.chart.name is empty")
	}
	if !slices.Contains([]string{helmRepository, "GitRepository", "Bucket"}, c.Source.Kind) {
		return finding.At("spec.release.chart.sourceRef.kind",
			"spec.release.chart.sourceRef.kind is %.40q: use HelmRepository, GitRepository or Bucket", c.Source.Kind)
	}
	if c.Version != "" {
		if _, err := semver.NewConstraint(c.Version); err != nil {
			return finding.At(finding.Annotation(v1alpha1.ChartVersionAnnotation),
				"annotation %s is %.40q: use a semantic version or range", v1alpha1.ChartVersionAnnotation, c.Version)
		}
	}
	return nil
}
