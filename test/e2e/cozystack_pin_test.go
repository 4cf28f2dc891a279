package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// pinnedFleet is three releases of the chart "pinned", under a definition with the namespace's name.
type pinnedFleet struct {
	cliUser
	// definition is its manifest, with a place for the pin's value.
	definition, reference string
}

func newPinnedFleet(t *testing.T, kind, version, release string) pinnedFleet {
	needs(t, "cozystack-config")
	t.Cleanup(func() { removeCozystackDefinitions(t) })
	u := cliUser{T: t, namespace: env.Namespace(t)}
	return pinnedFleet{u, u.fill(fmt.Sprintf(`
apiVersion: cozystack.io/v1alpha1
kind: %s
metadata:
  name: NS
  annotations: {%s quintet.dev/pin: "%%t", quintet.dev/max-in-flight: "1", quintet.dev/soak: 0s, quintet.dev/on-failure: rollback}
spec:
  application: {kind: %s, singular: pinned, plural: pinneds, openAPISchema: ""}
  release: {prefix: "", %s}`, kind, version, applicationKind(u.namespace), release)), strings.ToLower(kind) + "/NS"}
}

// applicationKind keeps a definition from the releases that earlier tests have left.
func applicationKind(namespace string) string {
	return "Pinned" + strings.ReplaceAll(namespace, "-", "")
}

func pinnedChart(t *testing.T, version, content string) []byte {
	return chartserver.Build(t, "pinned", version, map[string]string{
		"templates/settings.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }, data: {is: " + content + " }}",
	})
}

const brokenContent = `{{ fail "bad chart" }}`

func (f pinnedFleet) install(charts ...string) {
	for i, chart := range charts {
		apply(f.T, f.fill(`
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: r%d
  namespace: NS
  labels: {apps.cozystack.io/application.kind: %s, apps.cozystack.io/application.group: apps.cozystack.io}
spec: {interval: 1h, %s}`), i, applicationKind(f.namespace), f.fill(chart))
	}
}

// awaitRevisions waits until the definition has the text in its status, and each release is healthy at that Helm revision.
func (f pinnedFleet) awaitRevisions(text string, revisions ...int) (releases []helmv2.HelmRelease) {
	f.Helper()
	if text != "" {
		f.awaitOutput("status "+f.reference, text)
	}
	testenv.Eventually(f, func(c *assert.CollectT) {
		var list helmv2.HelmReleaseList
		require.NoError(c, box.Client.List(f.Context(), &list, client.InNamespace(f.namespace)))
		require.Len(c, list.Items, len(revisions))
		for i, release := range list.Items {
			require.Equal(c, health.Healthy, health.Of(&release), release.Name)
			assert.Equal(c, revisions[i], release.Status.History.Latest().Version, release.Name)
		}
		releases = list.Items
	})
	return releases
}

func TestCozystackPinsARange(t *testing.T) {
	const source = "sourceRef: {kind: HelmRepository, name: charts, namespace: NS}"
	f := newPinnedFleet(t, "CozystackResourceDefinition", "quintet.dev/chart-version: 1.x,", "chart: {name: pinned, "+source+"}")
	charts := chartserver.New(t, pinnedChart(t, "1.0.0", "first"))
	apply(t, f.fill(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: NS},
  spec: {url: %q, interval: 1s}}`), charts.URL)
	const chart = "chart: {spec: {chart: pinned, version: 1.x, " + source + "}}"
	f.install(chart, chart, chart)
	f.awaitRevisions("", 1, 1, 1)
	plan := func(code int, pin bool) string {
		return f.feed(code, "plan -f -", strings.NewReader(fmt.Sprintf(f.definition, pin)))
	}
	assert.Equal(t, 1, strings.Count(plan(1, false), "unstaged, for a new version within the range"))
	assert.Equal(t, 3, strings.Count(plan(1, true), "pinned@1.x -> pinned@1.0.0; no upgrade"))

	t.Log("a staged definition is pinned without being asked")
	apply(t, "%s", strings.Replace(f.definition, `quintet.dev/pin: "%t",`, "", 1))
	releases := f.awaitRevisions(`3/3.*pinned@1\.0\.0`, 1, 1, 1)
	f.awaitOutput("history "+f.reference, `pinned@1\.0\.0 .* Good`)
	t.Log("Flux was asked to reconcile with", releases[0].Status.LastHandledReconcileAt)

	charts.Add(pinnedChart(t, "1.1.0", brokenContent))
	releases = f.awaitRevisions(`(?s)1\.1\.0.* was rolled back .*failed: NS/r0`, 1, 1, 1)
	assert.EqualValues(t, 2, releases[1].Generation, "only the pin has touched it")

	charts.Add(pinnedChart(t, "1.2.0", "second"))
	f.awaitRevisions(`complete.*pinned@1\.2\.0`, 2, 2, 2)
	apply(t, f.definition, false)
	assert.Equal(t, "1.x", f.awaitRevisions(`complete.*pinned@1\.x`, 2, 2, 2)[2].Spec.Chart.Spec.Version)
}

func TestCozystackKeepsVolumesWhenTheChartsNameChanges(t *testing.T) {
	const source = "sourceRef: {kind: HelmRepository, name: charts, namespace: NS}"
	f := newPinnedFleet(t, "CozystackResourceDefinition", "quintet.dev/chart-version: 1.0.0,", "chart: {name: store, "+source+"}")
	files := map[string]string{"templates/disk.yaml": `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`}
	charts := chartserver.New(t, chartserver.Build(t, "store", "1.0.0", files), chartserver.Build(t, "store-ha", "1.0.0", files))
	apply(t, f.fill(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: NS},
  spec: {url: %q, interval: 1h}}`), charts.URL)
	// Nothing binds the claim, so Flux must not wait for it.
	f.install("install: {disableWait: true}, upgrade: {disableWait: true}, chart: {spec: {chart: store, version: 1.0.0, " + source + "}}")
	f.awaitRevisions("", 1)
	claim := func() string { return f.kubectlInNamespace("get", "pvc/data", "--output=jsonpath={.metadata.uid}") }
	before := claim()

	apply(t, strings.Replace(f.definition, "name: store,", "name: store-ha,", 1), false)
	f.awaitRevisions(`complete.*store-ha@1\.0\.0`, 2)
	assert.Equal(t, before, claim())
}

func TestCozystackStagesTheUpgradeThatValuesFilesCause(t *testing.T) {
	if os.Getenv("FLUX_BIN") == "" {
		t.Skip("the stand-in for Flux ignores valuesFiles; set FLUX_BIN")
	}
	const source = "sourceRef: {kind: HelmRepository, name: charts, namespace: NS}"
	f := newPinnedFleet(t, "CozystackResourceDefinition", "quintet.dev/chart-version: 1.x,", "chart: {name: pinned, "+source+"}")
	charts := chartserver.New(t, chartserver.Build(t, "pinned", "1.0.0", map[string]string{"values.yaml": "a: a", "more.yaml": "a: b"}))
	apply(t, f.fill(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: NS},
  spec: {url: %q, interval: 1h}}`), charts.URL)
	f.install("chart: {spec: {chart: pinned, version: 1.x, valuesFiles: [more.yaml], " + source + "}}")
	// Flux may edit the HelmChart after it has made it, which is an upgrade too.
	release := &helmv2.HelmRelease{ObjectMeta: metav1.ObjectMeta{Namespace: f.namespace, Name: "r0"}}
	env.WaitFor(t, release, func(c *assert.CollectT) {
		generation, _ := box.Kubectl(t.Context(), "get", "helmcharts", "-n", f.namespace, "-o", "jsonpath={.items[0].metadata.generation}")
		require.Equal(c, health.Healthy, health.Of(release))
		assert.Equal(c, "1.0.0+"+generation, release.Status.History.Latest().ChartVersion)
	})
	assert.Regexp(t, `wave 0 +move .* pinned@1\.0\.0; upgraded .* valuesFiles`,
		f.feed(1, "plan -f -", strings.NewReader(fmt.Sprintf(f.definition, true))))
	apply(t, f.definition, true)
	f.awaitRevisions(`complete.*pinned@1\.0\.0`, release.Status.History.Latest().Version+1)
}

// startRegistry returns the address of a registry, and one that wants the password.
func startRegistry(t *testing.T) (open, guarded string) {
	program, err := exec.LookPath("docker-registry")
	if err != nil || os.Getenv("FLUX_BIN") == "" {
		t.Skip("needs docker-registry, and the real Flux in FLUX_BIN")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	open, config := listener.Addr().String(), filepath.Join(t.TempDir(), "config.yml")
	require.NoError(t, listener.Close())
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, "{version: 0.1, storage: {inmemory: {}}, http: {addr: %q}}", open), 0o600))
	server := exec.Command(program, "serve", config)
	exited, err := sandbox.StartChild(server)
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-exited
	})
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: open})
	guard := testenv.NewServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	return open, guard.Listener.Addr().String()
}

func TestCozystackPinsATagThatMoves(t *testing.T) {
	open, guarded := startRegistry(t)
	const ref = "chartRef: {kind: OCIRepository, name: pinned, namespace: NS}"
	f := newPinnedFleet(t, "ApplicationDefinition", "", ref)
	push := func(content string) {
		file := filepath.Join(t.TempDir(), "pinned-1.0.0.tgz")
		require.NoError(t, os.WriteFile(file, pinnedChart(t, "1.0.0", content), 0o600))
		testenv.Eventually(t, func(c *assert.CollectT) {
			_, err := box.Helm(t.Context(), "push", "--plain-http", file, "oci://"+open)
			assert.NoError(c, err)
		})
	}
	push("first")
	apply(t, f.fill(`
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: NS}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{"auths": {"%[1]s": {"username": "flux", "password": "hunter2"}}}'}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: pinned, namespace: NS}
spec:
  url: oci://%[1]s/pinned
  ref: {tag: 1.0.0}
  insecure: true
  interval: 1s
  secretRef: {name: login}
  layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip, operation: copy}`), guarded)
	f.install(ref, ref, ref)
	f.awaitRevisions("", 1, 1, 1)

	apply(t, f.definition, true)
	first := f.awaitRevisions(`complete; revision 1`, 1, 1, 1)[0].Spec.ChartRef.Name
	assert.Regexp(t, `^pinned-[0-9a-f]{12}$`, first)
	f.awaitOutput("history "+f.reference, "Good")

	push(brokenContent)
	assert.EqualValues(t, 2, f.awaitRevisions(`was rolled back to revision 1.*\s+failed: NS/r0`, 1, 1, 1)[1].Generation)
	push("second")
	second := f.awaitRevisions(`complete; revision 3`, 2, 2, 2)[0].Spec.ChartRef.Name
	apply(t, f.definition, false)
	assert.Equal(t, "pinned", f.awaitRevisions(`complete; revision 4`, 2, 2, 2)[0].Spec.ChartRef.Name)
	apply(t, f.definition, true)
	f.awaitRevisions(`complete; revision 5`, 2, 2, 2)

	removeCozystackDefinitions(t)
	testenv.Eventually(t, func(c *assert.CollectT) {
		left, _ := box.Kubectl(t.Context(), "get", "ocirepositories", "-n", f.namespace, "-o", "jsonpath={.items[*].metadata.name}")
		assert.Equal(c, "pinned "+second, left)
	})
	f.awaitRevisions("", 2, 2, 2)
}
