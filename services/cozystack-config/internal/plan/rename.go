package plan

import (
	"cmp"
	"regexp"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

// copySuffix is what [CopyName] adds to the original's name.
var copySuffix = regexp.MustCompile(`-[0-9a-f]{12}$`)

// mayReinstall reports whether Flux might uninstall the release, volumes included, for its move to the chart. It does
// when the chart's name changes, and a chartRef does not show that name. A release that has a strategy has chosen.
func (c Chart) mayReinstall(release *helmv2.HelmRelease) bool {
	have := ChartOf(release)
	switch {
	case release.GetUpgrade().ChartNameChangeStrategy != "":
		return false
	case !c.ByRef || !have.ByRef:
		return have.Name != c.Name
	case have.Source.Kind == OCIRepository:
		have.Source.Name, c.Source.Name = copySuffix.ReplaceAllString(have.Source.Name, ""), copySuffix.ReplaceAllString(c.Source.Name, "")
	}
	return !c.isSource(have.Source.Kind, cmp.Or(have.Source.Namespace, release.Namespace), have.Source.Name)
}

// HoldsMove reports whether the release keeps its chart, because this Flux might reinstall it and cannot be told not to.
func (c *Catalog) HoldsMove(d *Definition, release *helmv2.HelmRelease) bool {
	return c.FluxReinstalls && d.Chart.mayReinstall(release) && d.Object.GetAnnotations()[v1alpha1.AllowReinstallAnnotation] != "true"
}
