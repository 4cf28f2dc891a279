package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"sync"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/render"
	grouppreview "github.com/quintet-dev/quintet/services/appgroup/preview"
)

var errNoSuchChart = grouppreview.ErrNoSuchChart

// chart is a chart that is known to exist. It is downloaded on first use.
type chart struct {
	name   string
	load   func() (render.Chart, error)
	caveat string
}

func (c *chart) release(release *helmv2.HelmRelease, revision int) (*render.Release, error) {
	loaded, err := c.load()
	// A worker needs no more than this, and gets it for every job.
	slim := &helmv2.HelmRelease{Spec: release.Spec}
	slim.Namespace, slim.Name, slim.Status.Inventory = release.Namespace, release.Name, release.Status.Inventory
	return &render.Release{HelmRelease: slim, Chart: loaded, Revision: revision}, err
}

// charts finds the charts of releases where Flux does, and reads each source, index and archive once.
type charts struct {
	*cluster.Cluster
	repositories *grouppreview.Repositories
	results      sync.Map
}

func newCharts(c *cluster.Cluster) *charts {
	return &charts{Cluster: c, repositories: grouppreview.NewRepositories()}
}

// once computes the value for a key the first time that it is asked for.
func once[V any](c *charts, key string, compute func() (V, error)) (V, error) {
	result, _ := c.results.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (V, error))()
}

func sameChart(change Change) bool {
	before, after := change.Before.Spec, change.After.Spec
	return reflect.DeepEqual(before.Chart, after.Chart) && reflect.DeepEqual(before.ChartRef, after.ChartRef)
}

// next returns the chart that a release would get.
func (c *charts) next(ctx context.Context, change Change, running *helmv2.Snapshot) (*chart, error) {
	release := change.After
	switch {
	case running != nil && sameChart(change) && change.Before.Status.LastAttemptedRevision == running.ChartVersion:
		return c.running(ctx, change.Before, running)
	case change.Archive != nil:
		return packaged(change.Archive, "")
	case release.Spec.ChartRef != nil && change.Version != "":
		return c.fromRegistry(ctx, release, change.Version)
	case release.Spec.ChartRef != nil:
		return c.referenced(ctx, release)
	case release.Spec.Chart == nil:
		return nil, errors.New("the HelmRelease names no chart")
	}
	spec := release.Spec.Chart.Spec
	found, err := c.fromRepository(ctx, release, change.Repository, spec.Chart, spec.Version)
	if err == nil && len(spec.ValuesFiles) > 0 {
		found = &chart{found.name, found.load, "valuesFiles is not taken into account for the new chart"}
	}
	return found, err
}

// running returns the chart that is installed. Flux's own copy is the second choice, as each release has one to look
// up, but it is there even if the repository no longer has the version.
func (c *charts) running(ctx context.Context, release *helmv2.HelmRelease, snapshot *helmv2.Snapshot) (*chart, error) {
	if release.Spec.Chart == nil {
		return c.referenced(ctx, release)
	}
	var repositoryErr error
	if spec := release.Spec.Chart.Spec; spec.SourceRef.Kind == sourcev1.HelmRepositoryKind && len(spec.ValuesFiles) == 0 {
		found, err := c.fromRepository(ctx, release, nil, snapshot.ChartName, snapshot.ChartVersion)
		if err == nil {
			_, err = found.load()
		}
		if repositoryErr = err; err == nil {
			return found, nil
		}
	}
	namespace, name := release.Status.GetHelmChart()
	artifact, err := c.artifactOf(ctx, sourcev1.HelmChartKind, client.ObjectKey{Namespace: namespace, Name: name})
	if err == nil && artifact.Revision != snapshot.ChartVersion {
		err = fmt.Errorf("Flux no longer has version %s", snapshot.ChartVersion) //nolint:staticcheck // it starts with a name
	}
	var found *chart
	if err == nil {
		found, err = c.download(ctx, artifact, "")
	}
	if err != nil {
		// The text alone is kept, as a version that is gone is no fault of the change.
		return nil, errors.New(cmp.Or(repositoryErr, err).Error())
	}
	return found, nil
}

func (c *charts) fromRepository(
	ctx context.Context, release *helmv2.HelmRelease, repository *sourcev1.HelmRepository, name, version string,
) (*chart, error) {
	ref := release.Spec.Chart.Spec.SourceRef
	if ref.Kind != sourcev1.HelmRepositoryKind {
		return nil, fmt.Errorf("a chart in a %s is built by Flux, and only once the change is applied", ref.Kind)
	}
	if repository == nil {
		key := client.ObjectKey{Namespace: cmp.Or(ref.Namespace, release.Namespace), Name: ref.Name}
		repository = &sourcev1.HelmRepository{}
		if err := c.read(ctx, ref.Kind, key, repository); err != nil {
			return nil, err
		}
	}
	return c.resolve(ctx, repository, name, version)
}

// fromRegistry finds a version in the registry of a release's OCIRepository.
func (c *charts) fromRegistry(ctx context.Context, release *helmv2.HelmRelease, version string) (*chart, error) {
	ref, source := release.Spec.ChartRef, &sourcev1.OCIRepository{}
	key := client.ObjectKey{Namespace: cmp.Or(ref.Namespace, release.Namespace), Name: ref.Name}
	if err := c.read(ctx, ref.Kind, key, source); err != nil {
		return nil, err
	}
	registry, name := path.Split(source.Spec.URL)
	found, err := c.resolve(ctx, &sourcev1.HelmRepository{ObjectMeta: source.ObjectMeta, Spec: sourcev1.HelmRepositorySpec{
		URL: registry, Insecure: source.Spec.Insecure, SecretRef: source.Spec.SecretRef, CertSecretRef: source.Spec.CertSecretRef,
	}}, name, version)
	if err == nil {
		found.caveat = "Flux will also add the artifact's digest to the new chart's version"
	}
	return found, err
}

func (c *charts) resolve(ctx context.Context, repository *sourcev1.HelmRepository, name, version string) (*chart, error) {
	spec, credentials, login := repository.Spec, map[string][]byte{}, ""
	for _, ref := range []*fluxmeta.LocalObjectReference{spec.SecretRef, spec.CertSecretRef} {
		if ref == nil {
			continue
		}
		key, secret := client.ObjectKey{Namespace: repository.Namespace, Name: ref.Name}, &corev1.Secret{}
		if err := c.read(ctx, "Secret", key, secret); err != nil {
			return nil, err
		}
		maps.Copy(credentials, secret.Data)
		login += key.String() + " "
	}
	ctx = grouppreview.WithRoute(ctx, func(direct http.RoundTripper) http.RoundTripper {
		if address, err := url.Parse(spec.URL); err == nil && spec.Insecure {
			return withoutTLS{address.Host, c.Route(direct)}
		}
		return c.Route(direct)
	})
	resolved, err := once(c, fmt.Sprint("resolve ", []string{spec.URL, login, name, version}), func() (grouppreview.Chart, error) {
		return c.repositories.Resolve(ctx, spec.URL, credentials, name, version)
	})
	if err != nil {
		return nil, err
	}
	return &chart{name: name, load: func() (render.Chart, error) {
		return once(c, fmt.Sprint("download ", []string{spec.URL, login, name, resolved.Version}), func() (render.Chart, error) {
			archive, err := resolved.Download(ctx)
			return render.NewChart(archive), err
		})
	}}, nil
}

// withoutTLS speaks HTTP to a registry that is marked as insecure.
type withoutTLS struct {
	host string
	next http.RoundTripper
}

func (t withoutTLS) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host == t.host {
		request = request.Clone(request.Context())
		request.URL.Scheme = "http"
	}
	return t.next.RoundTrip(request)
}

// read gets a Secret or one of Flux's sources.
func (c *charts) read(ctx context.Context, kind string, key client.ObjectKey, into any) error {
	object, err := once(c, "read "+kind+" "+key.String(), func() (map[string]any, error) {
		object := &unstructured.Unstructured{}
		object.SetGroupVersionKind(sourcev1.GroupVersion.WithKind(kind))
		if kind == "Secret" {
			object.SetAPIVersion("v1")
		}
		err := c.Client.Get(ctx, key, object)
		unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
		return object.Object, err
	})
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("there is no %s %s", kind, key)
	case err != nil:
		return fmt.Errorf("%s %s: %s", kind, key, cluster.Reason(err))
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(object, into)
}
