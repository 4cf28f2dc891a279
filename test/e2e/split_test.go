package e2e

import (
	"encoding/json"
	"fmt"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// splitApp is a group of one split application, named after the namespace that it goes into.
type splitApp struct {
	t                           *testing.T
	namespace, chart, subcharts string
	group                       *appgroup.ApplicationGroup
}

func newSplitApp(t *testing.T, chart, subcharts string) *splitApp {
	namespace := env.Namespace(t)
	if sandbox.FluxLockedDown() {
		prepareTenant(t, namespace, sandbox.DefaultFluxAccount)
	}
	return &splitApp{t, namespace, chart, subcharts, &appgroup.ApplicationGroup{ObjectMeta: metav1.ObjectMeta{Name: namespace}}}
}

func (a *splitApp) set(repository, version string) {
	placement := ""
	if sandbox.FluxLockedDown() {
		placement = "sourcePlacement: ReleaseNamespace"
	}
	apply(a.t, `
apiVersion: orkestra.azure.microsoft.com/v1alpha1
kind: ApplicationGroup
metadata: {name: %[1]s, annotations: {quintet.dev/soak: 0s}}
spec:
  %[6]s
  applications:
    - name: app
      spec:
        chart: {url: %[2]q, name: %[3]s, version: %[4]q}
        subcharts: %[5]s
        release: {targetNamespace: %[1]s}
`, a.namespace, repository, a.chart, version, a.subcharts, placement)
}

// await returns the message of a condition once it is true for the latest spec.
func (a *splitApp) await(kind string) string {
	a.t.Helper()
	env.WaitFor(a.t, a.group, func(c *assert.CollectT) {
		assert.Equal(c, a.group.Generation, a.group.Status.ObservedGeneration)
		assert.True(c, meta.IsStatusConditionTrue(a.group.Status.Conditions, kind), "%+v", a.group.Status)
	})
	return meta.FindStatusCondition(a.group.Status.Conditions, kind).Message
}

// releases returns the HelmReleases by subchart; the parent's is under "".
func (a *splitApp) releases() map[string]helmv2.HelmRelease {
	var list helmv2.HelmReleaseList
	require.NoError(a.t, box.Client.List(a.t.Context(), &list, client.InNamespace(a.namespace)))
	releases := map[string]helmv2.HelmRelease{}
	for _, release := range list.Items {
		releases[release.Annotations[appgroup.SubchartAnnotation]] = release
	}
	return releases
}

// manifests runs helm, and returns the objects that it prints, less what Flux adds and the chart generates.
func (a *splitApp) manifests(args ...string) []string {
	text, err := box.Helm(a.t.Context(), append(args, "--namespace", a.namespace)...)
	require.NoError(a.t, err)
	objects, err := testenv.DecodeObjects(text)
	require.NoError(a.t, err)
	var documents []string
	for _, obj := range objects {
		for _, label := range []string{"helm.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/namespace"} {
			unstructured.RemoveNestedField(obj.Object, "metadata", "labels", label)
		}
		// Flux's post-renderer drops "annotations: null".
		if len(obj.GetAnnotations()) == 0 {
			obj.SetAnnotations(nil)
		}
		if len(obj.GetLabels()) == 0 {
			obj.SetLabels(nil)
		}
		if obj.GetKind() == "Secret" {
			delete(obj.Object, "data")
		}
		document, err := json.MarshalIndent(obj.Object, "", " ")
		require.NoError(a.t, err)
		documents = append(documents, string(document))
	}
	return documents
}

// unsplit returns what the real helm would install. Call it while the namespace is empty.
func (a *splitApp) unsplit(archive []byte) []string {
	path := filepath.Join(a.t.TempDir(), "chart.tgz")
	require.NoError(a.t, os.WriteFile(path, archive, 0o600))
	whole := a.manifests("template", a.chart, path, "--no-hooks", "--dry-run=server")
	require.NotEmpty(a.t, whole)
	return whole
}

func (a *splitApp) requireInstalled(whole []string, releases int) {
	a.t.Helper()
	require.Len(a.t, a.releases(), releases)
	var union []string
	for _, release := range a.releases() {
		union = append(union, a.manifests("get", "manifest", release.Spec.ReleaseName)...)
	}
	slices.Sort(whole)
	slices.Sort(union)
	require.Equal(a.t, strings.Join(whole, "\n"), strings.Join(union, "\n"))
}

// requireOrder checks, after an install, that no release was created until the one before it was ready.
func (a *splitApp) requireOrder(subcharts ...string) {
	a.t.Helper()
	releases := a.releases()
	for i, name := range subcharts[1:] {
		before := meta.FindStatusCondition(releases[subcharts[i]].Status.Conditions, "Ready").LastTransitionTime
		started := releases[name].CreationTimestamp
		require.False(a.t, started.Before(&before), "%q started before %q was ready", name, subcharts[i])
	}
}

func (a *splitApp) awaitStaged(parts int) {
	a.t.Helper()
	testenv.Eventually(a.t, func(c *assert.CollectT) {
		var secrets corev1.SecretList
		require.NoError(c, box.Client.List(a.t.Context(), &secrets, client.InNamespace(sandbox.Namespace)))
		var staged []string
		for _, secret := range secrets.Items {
			if secret.Annotations["quintet.dev/staged-group"] == a.group.Name {
				staged = append(staged, secret.Annotations["quintet.dev/chart-version"])
			}
		}
		assert.Len(c, staged, parts)
	})
}

func (a *splitApp) remove() {
	a.t.Helper()
	require.NoError(a.t, box.Client.Delete(a.t.Context(), a.group))
	env.WaitGone(a.t, a.group)
	require.Empty(a.t, a.releases())
	a.awaitStaged(0)
}

// splitShop has a database that the parent finds by release name, a worker that mounts the parent's ConfigMap,
// and a cache that is off.
func splitShop(t *testing.T, version string, webReplicas int) []byte {
	files := map[string]string{
		"Chart.yaml": "apiVersion: v2\nname: shop\nversion: 0.0.0\ndependencies: [{name: cache, version: 1.x, condition: " +
			"cache.enabled}]",
		"values.yaml": fmt.Sprintf("replicas: %d\nglobal: {tag: %s}\ncache: {enabled: false}\nworker: {mount: true}",
			webReplicas, version),
		"templates/_workload.tpl": `{{ define "workload" }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}-{{ .Chart.Name }}, labels: {version: {{ .Chart.Version }} }}
spec:
  replicas: {{ .Values.replicas | default 1 }}
  selector: {matchLabels: {app: {{ .Chart.Name }} }}
  template:
    metadata: {labels: {app: {{ .Chart.Name }} }}
    spec:
      containers: [{name: main, image: "{{ .Chart.Name }}:{{ .Values.global.tag }}"}]
      {{ if .Values.mount }}volumes: [{name: config, configMap: {name: {{ .Release.Name }} }}]{{ end }}
{{ end }}`,
		"templates/web.yaml": `{{ include "workload" . }}`,
		"templates/config.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }} }\ndata: {host: " +
			"{{ .Release.Name }}-db}",
	}
	for _, name := range []string{"db", "worker", "cache"} {
		files["charts/"+name+"/Chart.yaml"] = "apiVersion: v2\nversion: 1.0.0\nname: " + name
		files["charts/"+name+"/templates/workload.yaml"] = `{{ include "workload" . }}`
	}
	return chartserver.Build(t, "shop", version, files)
}

// Not parallel, since it restarts the operator.
func TestSplitApplicationRollsBackAfterARestartWithItsSourceGone(t *testing.T) {
	operator := needs(t, "appgroup")
	first := splitShop(t, "1.0.0", 1)
	charts, err := url.Parse(chartserver.New(t, first).URL)
	require.NoError(t, err)
	source := testenv.NewServer(t, httputil.NewSingleHostReverseProxy(charts))
	app := newSplitApp(t, "shop", "[{name: db}]")
	whole := app.unsplit(first)

	app.set(source.URL, "1.x")
	app.await("Ready")
	app.requireInstalled(whole, 3)
	app.requireOrder("db", "", "worker")

	t.Log("the database is upgraded, the parent fails, and Flux has to download the old parts again")
	source.Close()
	operator.Kill()
	require.NoError(t, operator.Start(t.Context()))
	later := chartserver.New(t, splitShop(t, "2.0.0", -1), splitShop(t, "3.0.0", 2))
	app.set(later.URL, "2.0.0")
	app.await(appgroup.RollbackCondition)
	app.requireInstalled(whole, 3)
	db := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: app.namespace, Name: "shop-db"}}
	env.WaitFor(t, db, func(c *assert.CollectT) {
		assert.Equal(c, "db:1.0.0", db.Spec.Template.Spec.Containers[0].Image)
		assert.EqualValues(c, 3, db.Generation, "installed, upgraded and rolled back in place")
	})

	t.Log("a success releases the parts that no plan needs")
	app.set(later.URL, "3.0.0")
	app.await("Ready")
	app.awaitStaged(3)

	t.Log("splitting cannot be turned off")
	before := app.releases()
	app.subcharts = "[]"
	app.set(later.URL, "3.0.0")
	assert.Contains(t, app.await("Stalled"), "splitting cannot be turned on or off")
	for name, release := range app.releases() {
		assert.Equal(t, before[name].Generation, release.Generation)
	}
	app.remove()
}

func TestSplitOfAParentWithoutTemplates(t *testing.T) {
	t.Parallel()
	needs(t, "appgroup")
	build := func(version string) []byte {
		return chartserver.Build(t, "bundle", version, map[string]string{
			"charts/one/Chart.yaml":         "apiVersion: v2\nname: one\nversion: 1.0.0",
			"charts/one/templates/one.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }} }",
		})
	}
	charts := chartserver.New(t, build("1.0.0"), build("2.0.0+build.5"))
	app := newSplitApp(t, "bundle", "[{name: one}]")
	whole := app.unsplit(build("1.0.0"))
	for _, version := range []string{"1.0.0", "2.0.0"} {
		app.set(charts.URL, version)
		app.await("Ready")
		app.requireInstalled(whole, 2)
	}
	app.remove()
}

func TestSplitThatWouldChangeTheChartInstallsNothing(t *testing.T) {
	t.Parallel()
	needs(t, "appgroup")
	secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\nstringData: {password: {{ include \"password\" %s }} }"
	charts := chartserver.New(t, chartserver.Build(t, "vault", "1.0.0", map[string]string{
		"templates/_password.tpl": `{{ define "password" }}{{ $_ := set .Values "password" (.Values.password | default (randAlpha 20)) }}` +
			`{{ .Values.password }}{{ end }}`,
		"templates/client.yaml":           fmt.Sprintf(secret, "client", ".Subcharts.db"),
		"charts/db/Chart.yaml":            "apiVersion: v2\nname: db\nversion: 1.0.0",
		"charts/db/templates/server.yaml": fmt.Sprintf(secret, "server", "."),
	}))
	app := newSplitApp(t, "vault", "[{name: db}]")
	app.set(charts.URL, "*")
	assert.Contains(t, app.await("Stalled"), "Secret client (vault/templates/client.yaml) would differ at stringData.password")
	assert.Empty(t, app.releases())
	app.awaitStaged(0)
	app.remove()
}

func TestSplitRealCharts(t *testing.T) {
	t.Parallel()
	needs(t, "appgroup")
	install := func(app *splitApp, version string, releases int) {
		archive, err := os.ReadFile(testenv.Upstream(app.t, "charts", app.chart+"-"+version+".tgz"))
		require.NoError(app.t, err)
		whole := app.unsplit(archive)
		app.set(chartserver.New(app.t, archive).URL, version)
		app.await("Ready")
		app.requireInstalled(whole, releases)
	}

	t.Run("wordpress", func(t *testing.T) {
		t.Parallel()
		app := newSplitApp(t, "wordpress", "[{name: mariadb}]")
		install(app, "27.0.0", 2)
		app.requireOrder("mariadb", "")
		web := &appsv1.Deployment{}
		require.NoError(t, box.Client.Get(t.Context(), client.ObjectKey{Namespace: app.namespace, Name: "wordpress"}, web))
		assert.Contains(t, web.Spec.Template.Spec.Containers[0].Env, corev1.EnvVar{Name: "MARIADB_HOST", Value: "wordpress-mariadb"})
		require.NoError(t, box.Client.Get(t.Context(), client.ObjectKey{Namespace: app.namespace, Name: "wordpress-mariadb"},
			&corev1.Service{}))
		app.remove()
	})

	t.Run("bookinfo", func(t *testing.T) {
		t.Parallel()
		testenv.Upstream(t)
		apply(t, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: mappings.getambassador.io}
spec:
  group: getambassador.io
  names: {kind: Mapping, plural: mappings}
  scope: Namespaced
  versions: [{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`)
		_, err := box.Kubectl(t.Context(), "wait", "--for=condition=Established", "crd/mappings.getambassador.io")
		require.NoError(t, err)
		app := newSplitApp(t, "bookinfo",
			"[{name: productpage, dependencies: [reviews]}, {name: reviews, dependencies: [details, ratings]}]")
		install(app, "v2", 5)
		app.requireOrder("ratings", "reviews", "productpage", "")
		app.remove()
	})
}

func TestSplitInstallsASiblingsCRDsFirst(t *testing.T) {
	t.Parallel()
	skipIfLockedDown(t, "a tenant may not install CRDs")
	needs(t, "appgroup")
	app := newSplitApp(t, "shop", "[{name: api}, {name: crds}]")
	group := app.namespace + ".example.com"
	app.set(chartserver.New(t, chartserver.Build(t, "shop", "1.0.0", map[string]string{
		"charts/api/Chart.yaml":  "{apiVersion: v2, name: api, version: 1.0.0}",
		"charts/crds/Chart.yaml": "{apiVersion: v2, name: crds, version: 1.0.0}",
		"charts/api/templates/monitor.yaml": fmt.Sprintf(`{{ if .Capabilities.APIVersions.Has "%[1]s/v1/Monitor" }}
{apiVersion: %[1]s/v1, kind: Monitor, metadata: {name: api}}
{{ end }}`, group),
		"charts/crds/crds/monitor.yaml": fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: monitors.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Monitor, plural: monitors}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`, group),
	})).URL, "1.0.0")
	app.await("Ready")
	app.requireOrder("crds", "api")
	_, err := box.Kubectl(t.Context(), "get", "monitors."+group, "api", "--namespace", app.namespace)
	require.NoError(t, err)
}

func TestSplitThatLoopsHoldsUpNeitherOthersNorItsDeletion(t *testing.T) {
	t.Parallel()
	needs(t, "appgroup")
	charts := chartserver.New(t, splitShop(t, "1.0.0", 1), chartserver.Build(t, "endless", "1.0.0", map[string]string{
		"charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}",
		"templates/loop.yaml":  "{{ $n := until 9999 }}{{ range $n }}{{ range $n }}{{ range $n }}{{ end }}{{ end }}{{ end }}",
	}))
	loops := []*splitApp{newSplitApp(t, "endless", "[{name: db}]"), newSplitApp(t, "endless", "[{name: db}]")}
	for _, loop := range loops {
		loop.set(charts.URL, "1.0.0")
		env.WaitFor(t, loop.group, func(c *assert.CollectT) { assert.NotEmpty(c, loop.group.Status.Conditions) })
	}
	sound := newSplitApp(t, "shop", "[{name: db}]")
	sound.set(charts.URL, "1.0.0")
	sound.await("Ready")
	for _, loop := range loops {
		loop.remove()
	}
}
