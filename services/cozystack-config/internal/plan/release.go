package plan

import (
	"cmp"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

// PlatformValues is the entry that a release's valuesFrom gains.
var PlatformValues = helmv2.ValuesReference{Kind: "Secret", Name: v1alpha1.PlatformValuesSecret}

// Sync is what a release's patch depends on besides its definition.
type Sync struct {
	// MayMove lets the release change its chart.
	MayMove bool
	// Mark, if set, replaces the release's rollout mark.
	Mark *rollout.Mark
	// HasPlatformValues means that the Secret exists in the release's namespace.
	HasPlatformValues bool
}

// UsedBy reports whether the release is on the chart.
func (c Chart) UsedBy(release *helmv2.HelmRelease) bool {
	if c.ByRef {
		ref := release.Spec.ChartRef
		return ref != nil && c.isSource(ref.Kind, ref.Namespace, ref.Name)
	}
	if release.Spec.Chart == nil {
		return false
	}
	spec := &release.Spec.Chart.Spec
	return spec.Chart == c.Name && (c.Version == "" || spec.Version == c.Version) &&
		c.isSource(spec.SourceRef.Kind, spec.SourceRef.Namespace, spec.SourceRef.Name)
}

func (c Chart) isSource(kind, namespace, name string) bool {
	return kind == c.Source.Kind && namespace == c.Source.Namespace && name == c.Source.Name
}

// ChartOf returns the chart that a release is on.
func ChartOf(release *helmv2.HelmRelease) Chart {
	if ref := release.Spec.ChartRef; ref != nil {
		return Chart{ByRef: true, Source: v1alpha1.ChartReference(*ref)}
	}
	if release.Spec.Chart == nil {
		return Chart{}
	}
	spec := &release.Spec.Chart.Spec
	return Chart{Source: v1alpha1.ChartReference(spec.SourceRef), Name: spec.Chart, Version: spec.Version}
}

// Patch returns the differences to write to the claimed release.
func (c Claim) Patch(release *helmv2.HelmRelease, sync Sync) Patch {
	if c.Err != nil || c.Policy.Suspended || suspend.Requested(release) {
		return nil
	}
	var patch Patch
	if c.Evidence == ByChart {
		// The evidence is gone as soon as the definition names another chart.
		patch.annotate(release, v1alpha1.OwnerAnnotation, c.Name)
	}
	if sync.Mark != nil {
		for key, value := range sync.Mark.Annotations() {
			patch.annotate(release, key, value)
		}
	}
	if !c.Chart.UsedBy(release) {
		if !sync.MayMove {
			// The other settings may be meant for the new chart, so they wait with it.
			return patch
		}
		patch.moveTo(c.Chart, release)
		if c.Chart.mayReinstall(release) {
			patch.Set(helmv2.ChartNameChangeStrategyInPlaceUpdate, "spec", "upgrade", "chartNameChangeStrategy")
		}
	}
	if c.Evidence == ByKindLabel && c.platformValues && sync.HasPlatformValues &&
		!slices.ContainsFunc(release.Spec.ValuesFrom, isPlatformValues) {
		patch.Set(append(slices.Clone(release.Spec.ValuesFrom), PlatformValues), "spec", "valuesFrom")
	}
	patch.label(release, c.labels)
	patch.setHealthChecks(release, c.Definition)
	return patch
}

// PatchFor returns the patch that moves a release to the chart, and changes nothing else.
func (c Chart) PatchFor(release *helmv2.HelmRelease) (patch Patch) {
	patch.moveTo(c, release)
	return patch
}

// OnlyMarks reports whether the patch changes nothing but a release's rollout mark.
func (p Patch) OnlyMarks() bool {
	if p["spec"] != nil {
		return false
	}
	marks := rollout.Mark{}.Annotations()
	return !slices.ContainsFunc(p.Fields(), func(field string) bool {
		_, isMark := marks[strings.TrimPrefix(field, "metadata.annotations.")]
		return !isMark
	})
}

func (p *Patch) annotate(release *helmv2.HelmRelease, key, value string) {
	p.change(release.Annotations[key], value, "metadata", "annotations", key)
}

// moveTo sets one of chart and chartRef and removes the other, as Flux demands.
func (p *Patch) moveTo(chart Chart, release *helmv2.HelmRelease) {
	have := ChartOf(release)
	field, other, source := "chart", "chartRef", []string{"spec", "chart", "spec", "sourceRef"}
	if chart.ByRef {
		field, other, source = other, field, []string{"spec", "chartRef"}
	}
	if have.ByRef != chart.ByRef {
		have = Chart{}
		p.Set(nil, "spec", other)
	}
	p.change(have.Source.Kind, chart.Source.Kind, append(source, "kind")...)
	p.change(have.Source.Name, chart.Source.Name, append(source, "name")...)
	p.change(have.Source.Namespace, chart.Source.Namespace, append(source, "namespace")...)
	if chart.ByRef {
		p.change(have.Source.APIVersion, chart.Source.APIVersion, append(source, "apiVersion")...)
		return
	}
	p.change(have.Name, chart.Name, "spec", field, "spec", "chart")
	version := cmp.Or(chart.Version, have.Version)
	if release.Spec.Chart == nil {
		// Flux's own defaults would miss pre-releases and rebuilt charts.
		version = cmp.Or(version, ">= 0.0.0-0")
		p.Set("Revision", "spec", field, "spec", "reconcileStrategy")
	}
	p.change(have.Version, version, "spec", field, "spec", "version")
}

func isPlatformValues(ref helmv2.ValuesReference) bool {
	if ref.ValuesKey == "values.yaml" {
		ref.ValuesKey = ""
	}
	return ref == PlatformValues
}

func (p *Patch) label(release *helmv2.HelmRelease, labels map[string]string) {
	for key, want := range labels {
		value, set := release.Labels[key]
		// A shard operator reassigns the shard, and the others decide who owns the release.
		keep := key == shardLabel || key == v1alpha1.KindLabel || key == v1alpha1.GroupLabel || key == v1alpha1.NameLabel
		if !set || (value != want && !keep) {
			p.Set(want, "metadata", "labels", key)
		}
	}
}

// setHealthChecks notes the fields that it sets, so as to clear only those later.
func (p *Patch) setHealthChecks(release *helmv2.HelmRelease, d *Definition) {
	before := strings.Split(release.Annotations[v1alpha1.OwnedFieldsAnnotation], ",")
	var owned []string
	keep := func(field string, wanted, equal bool, value any) {
		ours := slices.Contains(before, field)
		switch {
		case wanted && !equal:
			p.Set(value, "spec", field)
			owned = append(owned, field)
		case wanted && ours:
			owned = append(owned, field)
		case ours:
			p.Set(nil, "spec", field)
		}
	}
	strategy := helmv2.WaitStrategy{Name: helmv2.WaitStrategyName(d.waitStrategy)}
	keep("healthCheckExprs", len(d.healthChecks) > 0, slices.Equal(healthChecksOf(release), d.healthChecks), d.healthChecks)
	keep("waitStrategy", d.waitStrategy != "", release.Spec.WaitStrategy != nil && *release.Spec.WaitStrategy == strategy, strategy)
	p.annotate(release, v1alpha1.OwnedFieldsAnnotation, strings.Join(owned, ","))
}

func healthChecksOf(release *helmv2.HelmRelease) []v1alpha1.HealthCheck {
	var checks []v1alpha1.HealthCheck
	for _, c := range release.Spec.HealthCheckExprs {
		checks = append(checks, v1alpha1.HealthCheck{
			APIVersion: c.APIVersion, Kind: c.Kind, Current: c.Current, InProgress: c.InProgress, Failed: c.Failed,
		})
	}
	return checks
}
