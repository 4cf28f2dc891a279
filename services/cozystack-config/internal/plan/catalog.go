package plan

import (
	"cmp"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

// Cozystack puts these labels on releases of many types, so they identify none.
const (
	uiLabel           = "cozystack.io/ui"
	tenantModuleLabel = "internal.cozystack.io/tenantmodule"
	shardLabel        = "sharding.fluxcd.io/key"
)

// Catalog is all definitions of a cluster. It is read-only.
type Catalog struct {
	// FluxReinstalls means that Flux is too old to upgrade a release in place when its chart's name changes.
	FluxReinstalls bool

	// Definitions are in order of precedence.
	Definitions []*Definition

	byID      map[string]*Definition
	byAppKind map[string][]*Definition
	selecting []*Definition
}

// NewCatalog decodes and ranks definitions.
func NewCatalog(objects []v1alpha1.Definition) *Catalog {
	c := &Catalog{byID: map[string]*Definition{}, byAppKind: map[string][]*Definition{}}
	for _, obj := range objects {
		c.Definitions = append(c.Definitions, Decode(obj))
	}
	slices.SortFunc(c.Definitions, func(a, b *Definition) int {
		return cmp.Or(
			cmp.Compare(a.Kind, b.Kind), // ApplicationDefinition, the newer kind, sorts first
			a.Object.GetCreationTimestamp().Compare(b.Object.GetCreationTimestamp().Time),
			cmp.Compare(a.Name, b.Name),
		)
	})
	for _, d := range c.Definitions {
		c.byID[d.ID()] = d
		if kind := d.Application.Kind; kind != "" {
			c.byAppKind[kind] = append(c.byAppKind[kind], d)
		}
		if len(d.Selector) > 0 && c.Winner(d) == d {
			c.selecting = append(c.selecting, d)
		}
	}
	return c
}

// Get returns a definition, or nil.
func (c *Catalog) Get(kind, name string) *Definition { return c.byID[kind+"/"+name] }

// Winner returns the definition that holds d's application kind, which may be d.
func (c *Catalog) Winner(d *Definition) *Definition {
	if claimants := c.byAppKind[d.Application.Kind]; len(claimants) > 0 {
		return claimants[0]
	}
	return d
}

// Affected returns the definitions whose releases or status a change to d can alter.
func (c *Catalog) Affected(d *Definition) []*Definition {
	affected := slices.Clone(c.byAppKind[d.Application.Kind])
	// A selecting definition that gains or loses its kind changes what the others may select.
	if len(d.Selector) > 0 || slices.ContainsFunc(affected, func(o *Definition) bool { return len(o.Selector) > 0 }) {
		affected = append(affected, c.selecting...)
	}
	return append(affected, d)
}

// Evidence is why a definition claims a release.
type Evidence int

// The kinds of evidence, strongest first.
const (
	ByKindLabel Evidence = iota
	ByOwnLabels
	ByChart
)

// Claim is a definition's claim to a release.
type Claim struct {
	*Definition
	Evidence Evidence
}

// Claims returns the claims to a release. It has an owner only if there is exactly one.
func (c *Catalog) Claims(release *helmv2.HelmRelease) []Claim {
	if release.DeletionTimestamp != nil {
		return nil
	}
	if kind, labelled := release.Labels[v1alpha1.KindLabel]; labelled {
		return c.claimByKind(release, kind)
	}
	var claims []Claim
	for _, d := range c.selecting {
		switch {
		case !carries(release, d.Selector):
		case !onlyShared(d.Selector):
			claims = append(claims, Claim{d, ByOwnLabels})
		case strings.HasPrefix(release.Name, d.prefix) && c.recognises(d, release):
			claims = append(claims, Claim{d, ByChart})
		}
	}
	return claims
}

func (c *Catalog) claimByKind(release *helmv2.HelmRelease, kind string) []Claim {
	claimants := c.byAppKind[kind]
	if len(claimants) == 0 || release.Labels[v1alpha1.GroupLabel] != v1alpha1.ApplicationGroup {
		return nil
	}
	d := claimants[0]
	if ui, listed := d.Selector[uiLabel]; listed && !carries(release, map[string]string{uiLabel: ui}) {
		return nil
	}
	return []Claim{{d, ByKindLabel}}
}

// recognises tells d's releases from others that carry the same shared labels.
func (c *Catalog) recognises(d *Definition, release *helmv2.HelmRelease) bool {
	if owner := c.Get(d.Kind, release.Annotations[v1alpha1.OwnerAnnotation]); owner != nil && c.Winner(owner) == owner {
		return owner == d
	}
	if chart := release.Spec.Chart; chart != nil {
		return chart.Spec.Chart == d.Name || (d.Chart.Name != "" && chart.Spec.Chart == d.Chart.Name)
	}
	return d.Chart.UsedBy(release)
}

func carries(release *helmv2.HelmRelease, labels map[string]string) bool {
	for key, want := range labels {
		if value, set := release.Labels[key]; !set || value != want {
			return false
		}
	}
	return true
}

func onlyShared(labels map[string]string) bool {
	for key := range labels {
		if key != uiLabel && key != tenantModuleLabel && key != shardLabel {
			return false
		}
	}
	return true
}
