package render

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"text/template"

	"github.com/Masterminds/semver/v3"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// variant is one run of a release's templates. All but the actual one are only compared with it.
type variant struct {
	actual bool
	// seed chooses the stand-ins for random values.
	seed int
	// masked has the paths of the values that are scrambled, or with omit left out.
	masked sets.Set[string]
	omit   bool
	// conceal also masks the Secrets that templates look up, and whatever is not published.
	conceal bool
	// lenient turns off the chart's own checks, which a masked value would not pass.
	lenient bool
	// noLookups lets every lookup find nothing.
	noLookups bool
}

// ReleaseName returns the name that Flux gives Helm, which it shortens to Helm's limit.
func ReleaseName(release *helmv2.HelmRelease) string {
	const limit, hashLength = 53, 12
	name := release.GetReleaseName()
	if len(name) <= limit {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:limit-hashLength-1], sha256.Sum256([]byte(name)))[:limit]
}

func (r *rendering) run(v variant) ([]diff.Object, error) {
	c, err := r.load()
	if err != nil {
		return nil, plainError{err}
	}
	values := r.mask(r.values, v.masked, v) // also a copy, as templates can change them
	if err := chartutil.ProcessDependencies(c, values); err != nil {
		return nil, err
	}
	if v.actual {
		if r.crds, err = r.chart.crdsOf(c); err != nil {
			return nil, plainError{err}
		}
	}
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(c, values, common.ReleaseOptions{
		Name: ReleaseName(r.HelmRelease), Namespace: r.HelmRelease.GetReleaseNamespace(),
		Revision: r.Revision, IsInstall: r.installs(), IsUpgrade: !r.installs(),
	}, r.Cluster.Capabilities(r.newAPIs()...), true)
	if err != nil {
		return nil, err
	}
	switch final, _ := scope["Values"].(common.Values); {
	case v.actual:
		r.withDefaults = leaves(final.AsMap())
		if err := r.checkSchemas(c, final); err != nil {
			return nil, plainError{err}
		}
	case len(v.masked) > 0 && !v.omit:
		defaults := v.masked.Difference(sets.KeySet(leaves(r.values)))
		scope["Values"] = common.Values(r.mask(final, defaults, variant{}))
	}
	rendered, err := helmchart.Render(context.Background(), c, scope, r.functions(v))
	if err == nil && !r.job.Offline {
		release := *r.HelmRelease
		if v.conceal && r.Published != nil {
			release.Spec = r.withoutUnpublished(release.Spec)
		}
		rendered, err = postRender(rendered, &release)
	}
	return r.place(rendered), err
}

func (r *rendering) functions(v variant) template.FuncMap {
	functions, calls := standIns(v.seed, func() { r.generated = true }), 0
	if v.lenient {
		functions["fail"] = func(string) string { return "" }
		functions["required"] = func(_ string, value any) any {
			if value == nil {
				return ""
			}
			return value
		}
	}
	if !r.job.Offline {
		functions["lookup"] = func(apiVersion, kind, namespace, name string) (map[string]any, error) {
			calls++
			return r.lookup(Query{apiVersion, kind, namespace, name}, calls-1, v)
		}
	}
	return functions
}

// place gives each object its namespace. The API server ignores that of a cluster-scoped kind.
func (r *rendering) place(rendered []helmchart.Object) (objects []diff.Object) {
	for _, item := range rendered {
		o := diff.Object{Object: item, Namespace: item.Text("metadata", "namespace"), Shown: item.Body}
		if o.Namespace == r.HelmRelease.GetReleaseNamespace() || slices.Contains(r.Cluster.ClusterScoped, o.GroupKind()) {
			o.Namespace = ""
		}
		objects = append(objects, o)
	}
	return objects
}

// load returns the chart anew each time, as rendering changes it.
func (r *rendering) load() (*chart.Chart, error) {
	if r.chart.err != nil {
		return nil, r.chart.err
	}
	c, err := loader.LoadFiles(r.chart.files)
	if err != nil {
		return nil, err
	}
	if version, err := semver.NewVersion(c.Metadata.Version); err == nil && r.Chart.Build != "" {
		stamped, _ := version.SetMetadata(r.Chart.Build) // hex digits are valid metadata
		c.Metadata.Version = stamped.String()
	}
	// The chart that runs was checked against the version that the cluster had then.
	needed, have := c.Metadata.KubeVersion, r.Cluster.KubeVersion.Version
	if needed != "" && !r.job.Offline && r.Release == r.job.After && !chartutil.IsCompatibleRange(needed, have) {
		return nil, fmt.Errorf("the chart needs Kubernetes %s, and the cluster has %s", needed, have)
	}
	if c.Metadata.Type == "library" && !r.job.Offline {
		return nil, errors.New("a library chart cannot be installed")
	}
	return c, nil
}

func (r *Release) installs() bool { return r.Revision <= 1 }

func (r *Release) crdPolicy() helmv2.CRDsPolicy {
	if r.installs() {
		return r.HelmRelease.GetInstall().CRDs
	}
	return r.HelmRelease.GetUpgrade().CRDs
}

// newAPIs returns what the folders crds/ add to the cluster. Flux applies those before Helm renders.
func (r *rendering) newAPIs() []string {
	if r.Release == nil || r.job.Offline || r.crdPolicy() == helmv2.Skip {
		return nil
	}
	return definedAPIs(r.crds)
}
