package split

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// renderer renders a chart, and then its parts, for one install or upgrade.
type renderer struct {
	archive      []byte
	values       map[string]any
	release      common.ReleaseOptions
	cluster      helmchart.Cluster
	skipCRDs     bool
	secretValues bool
	// newAPIs is what the whole chart's CRDs add to the cluster. It is known once the whole has been rendered.
	newAPIs []string
	callLog callLog
}

// rendering is what Helm would apply.
type rendering struct {
	// objects has the CRDs, then the manifests and hooks, in file order.
	objects []helmchart.Object
	// subcharts names the direct dependencies that are enabled and are not libraries.
	subcharts []string
	// newAPIs is what the crds/ folders add to the cluster.
	newAPIs []string
	// unrecorded is set if a part generated a value that the whole did not.
	unrecorded *generatorCall
}

func newRenderer(in Input, upgrade bool) (*renderer, error) {
	values, err := loader.LoadValues(bytes.NewReader(in.Values))
	if err != nil {
		return nil, refusef("the values are not a map: %v", err)
	}
	release := common.ReleaseOptions{Name: in.ReleaseName, Namespace: in.Namespace, Revision: 1, IsInstall: true}
	if upgrade {
		release.Revision, release.IsInstall, release.IsUpgrade = 2, false, true
	}
	return &renderer{
		archive: in.Archive, values: values, release: release, cluster: in.Cluster, callLog: callLog{},
		skipCRDs: in.SkipCRDs, secretValues: in.SecretValues,
	}, nil
}

func (r *renderer) whole(ctx context.Context) (rendering, error) {
	whole, err := r.render(ctx, r.archive, r.release, true)
	r.newAPIs = whole.newAPIs
	return whole, r.withoutSecrets(err)
}

// part renders the very bytes that are staged. It uses another release name,
// as Flux will, so a Helm on which the prelude has no effect is found out.
func (r *renderer) part(ctx context.Context, part Part) (rendering, error) {
	release := r.release
	release.Name = "part-of-" + release.Name
	rendered, err := r.render(ctx, part.Archive, release, false)
	return rendered, r.withoutSecrets(err)
}

func (r *renderer) withoutSecrets(err error) error {
	if err == nil || !r.secretValues {
		return err
	}
	return fmt.Errorf("it fails in %s; Helm's error is left out, as it may quote a Secret",
		cmp.Or(helmchart.TemplatePosition.FindString(err.Error()), "its values"))
}

func (r *renderer) render(ctx context.Context, archive []byte, release common.ReleaseOptions, record bool) (rendering, error) {
	// Rendering changes a chart, so it is loaded anew each time.
	c, err := loader.LoadArchive(bytes.NewReader(archive))
	if err != nil {
		return rendering{}, err
	}
	instrument(c)
	if err := chartutil.ProcessDependencies(c, r.values); err != nil {
		return rendering{}, err
	}
	crds, err := helmchart.CRDs(c)
	if err != nil {
		return rendering{}, err
	}
	var out rendering
	if !r.skipCRDs {
		for _, crd := range crds {
			out.newAPIs = append(out.newAPIs, slices.DeleteFunc(crd.DefinedAPIs(), r.cluster.Capabilities().APIVersions.Has)...)
		}
	}
	capabilities := r.cluster.Capabilities(slices.Concat(r.newAPIs, out.newAPIs)...)

	// The schema is left to Flux: checking it would fetch any URL or file that it refers to.
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(c, r.values, release, capabilities, true)
	if err != nil {
		return rendering{}, err
	}
	replay := &replayer{callLog: r.callLog, recording: record, repeats: map[generatorCall]int{}}
	manifests, err := helmchart.Render(ctx, c, scope, replay.functions(ctx))
	if err != nil {
		return rendering{}, err
	}
	out.objects, out.unrecorded = slices.Concat(crds, manifests), replay.unrecorded
	for _, dependency := range sortedDependencies(c) {
		if !isLibrary(dependency) {
			out.subcharts = append(out.subcharts, dependency.Name())
		}
	}
	out.subcharts = slices.Compact(out.subcharts)
	return out, nil
}

func title(o helmchart.Object) string { return o.Text("kind") + " " + o.Text("metadata", "name") }
