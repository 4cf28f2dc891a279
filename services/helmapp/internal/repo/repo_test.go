package repo

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	helmrepo "helm.sh/helm/v4/pkg/repo/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func published(chart, version, note string, at time.Time) *plan.Version {
	v := &plan.Version{ObjectMeta: metav1.ObjectMeta{Name: chart + version + note, CreationTimestamp: metav1.NewTime(noon)}}
	v.Spec.Name, v.Spec.Version, v.Status.State = chart, version, v1alpha1.StateActive
	metadata := v1alpha1.ChartMetadata{
		APIVersion: "v2", Name: chart, Version: version, AppVersion: "1.10", Annotations: map[string]string{"note": note},
	}
	pkg := &archive.Package{Digest: archive.Digest([]byte(v.Name)), Metadata: metadata}
	return plan.ForVersion(v, plan.VersionFacts{Package: pkg, HasBucket: true, Now: at}).Next
}

func catalogOf(versions ...*plan.Version) *catalog {
	c := newCatalog(true)
	for _, v := range versions {
		c.OnAdd(v, true)
	}
	return c
}

// strictly reads an index as the clients do that know nothing of JSON.
func strictly(t *testing.T, c *catalog) helmrepo.IndexFile {
	var index helmrepo.IndexFile
	require.NoError(t, yaml.UnmarshalStrict(c.current().index, &index))
	return index
}

func TestIndex(t *testing.T) {
	assert.JSONEq(t, `{"apiVersion":"v1","generated":"1970-01-01T00:00:00Z","entries":{}}`, string(catalogOf().current().index))

	awkward := "\"\\ \x00\x7f\u0085\u2028\uffff 😀 # : "
	versions := []*plan.Version{
		published("web", "1.9.0", "", noon), published("db", "v1", awkward, noon.Add(time.Hour)),
		published("web", "1.10", "", noon),
	}
	c := catalogOf(versions...)
	index := strictly(t, c)
	assert.Equal(t, noon.Add(time.Hour), index.Generated)
	web := index.Entries["web"]
	assert.Equal(t, []string{"1.10", "1.10", "charts/web-1.10.tgz", "1.9.0"},
		[]string{web[0].Version, web[0].AppVersion, web[0].URLs[0], web[1].Version})
	assert.Equal(t, awkward, index.Entries["db"][0].Annotations["note"])

	slices.Reverse(versions)
	assert.Equal(t, c.current().index, catalogOf(versions...).current().index)
}

func TestIndexIsRebuiltOnlyAfterAChange(t *testing.T) {
	v := published("web", "1.0.0", "", noon)
	c := catalogOf(v)
	built := c.current()
	touched := v.DeepCopy()
	touched.Labels["team"] = "blue"
	c.OnUpdate(v, touched)
	c.OnAdd(&plan.Version{ObjectMeta: metav1.ObjectMeta{Name: "draft"}}, false)
	assert.Same(t, built, c.current())

	c.OnDelete(toolscache.DeletedFinalStateUnknown{Key: v.Name})
	assert.Empty(t, strictly(t, c).Entries)
}

// Restoring a backup into a store that is in use can give two versions a claim to one name.
func TestTheEarlierClaimHoldsEvenWhileSuspended(t *testing.T) {
	first, second := published("web", "1.0.0", "z", noon), published("web", "1.0.0", "a", noon.Add(time.Millisecond))
	entries := strictly(t, catalogOf(second, first)).Entries["web"]
	require.Len(t, entries, 1)
	assert.Equal(t, first.Spec.Digest, entries[0].Digest)
	first.Status.State = v1alpha1.StateSuspended
	assert.Empty(t, strictly(t, catalogOf(second, first)).Entries)
}

func TestNothingIsServedBeforeTheCacheHasSynced(t *testing.T) {
	h := &handler{catalog: catalogOf(), synced: func() bool { return false }}
	reply := httptest.NewRecorder()
	h.routes("").ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/index.yaml", nil))
	assert.Equal(t, http.StatusServiceUnavailable, reply.Code)
}

func TestAcceptsGzip(t *testing.T) {
	for header, want := range map[string]bool{"": false, "br": false, "gzip;q=0": false, "GZIP": true, "br, gzip ; q=0.5": true} {
		assert.Equal(t, want, acceptsGzip(&http.Request{Header: http.Header{"Accept-Encoding": {header}}}), header)
	}
}

func TestCommands(t *testing.T) {
	v := published("My_App", "1.0.0+b", "", noon)
	assert.Equal(t, `helm install my-app My_App --version 1.0.0+b --repo 'http://a;b'\''c'`, command(v, "http://a;b'c"))
	v.Spec.Type = "library"
	assert.Equal(t, "helm pull My_App --version 1.0.0+b --repo http://store", command(v, "http://store"))
}

func BenchmarkIndexAfterAChangeAmong10000Versions(b *testing.B) {
	c := catalogOf()
	for i := range 10_000 {
		c.OnAdd(published(fmt.Sprint("app", i/5), fmt.Sprint("1.0.", i%5), "", noon), true)
	}
	for b.Loop() {
		c.built = nil
		c.current()
	}
}

// Users pin manifests by digest, so these bytes are a stored format.
func TestTheManifestNeverChanges(t *testing.T) {
	v := published("web", "1.0.0+b", "", noon)
	v.Spec.Provenance = []byte("signed")
	assert.Equal(t, `{"name":"web","version":"1.0.0+b","appVersion":"1.10","apiVersion":"v2","annotations":{"note":""}}`,
		string(ociConfig(v)))
	stored, err := os.ReadFile("testdata/manifest-v1.json")
	require.NoError(t, err)
	assert.Equal(t, string(stored), string(ociManifest(v, 123)))
}
