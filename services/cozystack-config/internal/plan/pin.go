package plan

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

// Reasons of a pinned definition that does not know its chart.
const (
	ReasonChartUnresolved = "ChartUnresolved"
	ReasonResolving       = "ResolvingChart"
)

const (
	helmRepository = "HelmRepository"
	// OCIRepository is the kind of source that is pinned by a copy.
	OCIRepository = "OCIRepository"
	// shortDigest is as much of a digest as Flux puts into a chart's version.
	shortDigest = 12
)

// PinsByDefault reports whether the policy is a staged one. One that does not parse counts, or a typo would lift the pin.
func PinsByDefault(policy rollout.Policy) bool { return policy.MaxInFlight > 0 || policy.Err != nil }

func (d *Definition) pinAnnotation() string { return d.Object.GetAnnotations()[v1alpha1.PinAnnotation] }

func (d *Definition) wantsPin() bool {
	if value := d.pinAnnotation(); value != "" {
		return value == "true"
	}
	return d.PinByDefault && (d.Chart.ByRef || d.Chart.Version != "")
}

func (d *Definition) canPin() bool {
	return d.Chart.Source.Kind == helmRepository || d.Chart.Source.Kind == OCIRepository
}

func (d *Definition) validatePin() error {
	path := finding.Annotation(v1alpha1.PinAnnotation)
	if value, set := d.Object.GetAnnotations()[v1alpha1.PinAnnotation]; set && value != "true" && value != "false" {
		return finding.At(path, `annotation %s is %.40q: use "true" or "false"`, v1alpha1.PinAnnotation, value)
	}
	if d.wantsPin() && d.Chart.Source.Kind == helmRepository && d.Chart.Version == "" {
		return finding.At(path, "annotation %s needs the range to follow, in %s", v1alpha1.PinAnnotation, v1alpha1.ChartVersionAnnotation)
	}
	return nil
}

// exact reports whether the chart names one version of a HelmRepository.
func (c Chart) exact() bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(c.Version, "v"))
	return err == nil && c.Source.Kind == helmRepository
}

// Follows reports whether releases are to be held on what the chart resolves to.
func (d *Definition) Follows() bool {
	return d.Err == nil && d.wantsPin() && d.canPin() && !d.Chart.exact()
}

// ResolverName is that of the HelmChart, beside the repository, with which source-controller resolves the range.
func (d *Definition) ResolverName() string {
	return fmt.Sprintf("quintet-pin-%.8x", sha256.Sum256(fmt.Append(nil, d.Object.GetUID(), d.Chart)))
}

// CopyName is that of the copy, beside an OCIRepository, that is pinned to a digest.
func CopyName(original, digest string) string {
	return fmt.Sprintf("%.240s-%s", original, short(digest))
}

func short(digest string) string {
	_, hash, _ := strings.Cut(digest, ":")
	return hash[:min(len(hash), shortDigest)]
}

// WithVersion returns the definition as if it named that exact version.
func (d *Definition) WithVersion(version string) *Definition {
	obj := d.Object.DeepCopyObject().(v1alpha1.Definition)
	obj.GetAnnotations()[v1alpha1.ChartVersionAnnotation] = version
	return d.as(obj)
}

// WithDigest returns the definition as if it referred to the named OCIRepository, which is pinned to the digest.
func (d *Definition) WithDigest(source, digest string) *Definition {
	obj := d.Object.DeepCopyObject().(*v1alpha1.ApplicationDefinition)
	obj.Spec.Release.ChartRef.Name = source
	pinned := d.as(obj)
	pinned.digest = digest
	return pinned
}

// as keeps the object and its spec, from which the config hash is made.
func (d *Definition) as(edited v1alpha1.Definition) *Definition {
	pinned, decoded := *d, Decode(edited)
	pinned.Chart, pinned.Revision, pinned.Desired = decoded.Chart, decoded.Revision, d.Desired+"/"+decoded.Chart.String()
	return &pinned
}

// Unprotected warns of content that would reach all releases at once, although the definition is staged.
func (d *Definition) Unprotected() []finding.Finding {
	var cause string
	switch kind := d.Chart.Source.Kind; {
	case d.Err != nil || d.Chart.exact() || d.Follows() || d.digest != "":
		return nil
	case kind == helmRepository && d.Chart.Version == "":
		cause = "a new version within a release's range: give a version or a range in " + v1alpha1.ChartVersionAnnotation
	case kind == helmRepository:
		cause = "a new version within the range: give an exact " + v1alpha1.ChartVersionAnnotation + ", or set " + v1alpha1.PinAnnotation + "=true"
	case kind == OCIRepository:
		cause = "a tag of the OCIRepository that moves: have it name a digest, or set " + v1alpha1.PinAnnotation + "=true"
	default:
		cause = "new content in the " + kind + ": give each version a source of its own"
	}
	return []finding.Finding{{Path: "spec.release", Warning: true, Message: "Flux upgrades all releases at once, unstaged, for " + cause}}
}

// SameContent reports whether a release that is healthy would run just what it does now after its move to the pin.
func (d *Definition) SameContent(release *helmv2.HelmRelease) bool {
	deployed, have := deployedVersion(release), ChartOf(release)
	switch {
	case !d.wantsPin() || health.Of(release) != health.Healthy:
		return false
	case d.digest != "":
		return have.ByRef && strings.HasSuffix(deployed, "+"+short(d.digest))
	}
	have.Version = deployed
	return d.Chart.exact() && have == d.Chart && !HasValuesFiles(release)
}

// HasValuesFiles reports whether any edit of the release's chart upgrades it, since Flux then puts the generation of
// its HelmChart into the chart's version.
func HasValuesFiles(release *helmv2.HelmRelease) bool {
	return release.Spec.Chart != nil && len(release.Spec.Chart.Spec.ValuesFiles) > 0
}

func deployedVersion(release *helmv2.HelmRelease) string {
	if history := release.Status.History; len(history) > 0 && history[0] != nil {
		return history[0].ChartVersion
	}
	return ""
}
