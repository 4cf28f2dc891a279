package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// The repository is suspended, so that nothing is cloned and the test can supply its artifact.
const repository = `
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: git, namespace: NS}
spec: {url: "https://git.invalid/platform", interval: 1h, suspend: true}
`

const sourcesInGit = `
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: NS
  labels: {quintet.dev/source: "true"}
  annotations: {quintet.dev/max-in-flight: "1", quintet.dev/soak: 0s, quintet.dev/approve-waves: "1"}
stringData: {password: %[1]s}
---
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Package
metadata:
  name: tools
  namespace: NS
  annotations: {quintet.dev/max-in-flight: "1", quintet.dev/soak: 0s, quintet.dev/target-timeout: 20s, quintet.dev/on-failure: rollback}
spec: {functionType: {cloud: {image: %[2]q}}, modules: {run: {}}}
---
apiVersion: cozystack.io/v1alpha1
kind: CozystackResourceDefinition
metadata:
  name: NS
  annotations: {quintet.dev/chart-version: %[3]s, quintet.dev/max-in-flight: "1", quintet.dev/soak: 0s, quintet.dev/approve-waves: "1"}
spec:
  application: {kind: InGit, singular: ingit, plural: ingits, openAPISchema: ""}
  release: {prefix: "", chart: {name: app, sourceRef: {kind: HelmRepository, name: charts, namespace: NS}}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: NS}
spec: {url: %[4]q, interval: 1h}
`

const targetsInGit = `
---
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata:
  name: app-WAVE
  namespace: NS
  labels: {quintet.dev/wave: "WAVE"}
  annotations: {quintet.dev/deliver-to: Deployment/app-WAVE, quintet.dev/env-from: Secret/db}
appName: app
appOwner: shop
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app-WAVE, namespace: NS}
spec:
  selector: {matchLabels: {app: app-WAVE}}
  template:
    metadata: {labels: {app: app-WAVE}}
    spec: {containers: [{name: app, image: "app:1", envFrom: [{secretRef: {name: app-WAVE-env}}]}]}
---
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Function
metadata: {name: fn-WAVE, namespace: NS}
spec: {package: tools, module: run, sources: [{pulsar: {topic: NS-WAVE}}]}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: release-WAVE
  namespace: NS
  labels: {quintet.dev/wave: "WAVE", apps.cozystack.io/application.kind: InGit, apps.cozystack.io/application.group: apps.cozystack.io}
spec:
  interval: 1h
  chart: {spec: {chart: app, sourceRef: {kind: HelmRepository, name: charts, namespace: NS}}}
  values: {note: first}
`

func TestStagedRolloutsAndARollbackSurviveFluxsNextApply(t *testing.T) {
	if _, err := os.Stat(filepath.Join(os.Getenv("FLUX_BIN"), "kustomize-controller")); err != nil {
		t.Skip("FLUX_BIN does not name a folder with kustomize-controller")
	}
	for _, name := range []string{"appenv", "function", "cozystack-config"} {
		needs(t, name)
	}
	u := cliUser{T: t, namespace: env.Namespace(t)}
	u.reinstall("function", "--set", "pulsar.serviceUrl=pulsar://broker.invalid")
	env.InstallCRDs(t, testenv.ReadCRDs(t, os.DirFS(testenv.Path(t, "test/ship/testdata/flux")))...)
	require.NoError(t, box.StartFluxController(t.Context(), "kustomize-controller"))
	apply(t, "%s", u.fill(repository))
	// At first, an ordinary apply that waits for nothing.
	u.applyKustomization("wait", "healthCheckExprs", "ignore")
	t.Cleanup(func() { u.kubectlInNamespace("delete", "cozystackresourcedefinition", u.namespace) })
	charts := chartserver.New(t, chartserver.Build(t, "app", "1.0.0", nil), chartserver.Build(t, "app", "2.0.0", nil),
		chartserver.Build(t, "app-ha", "2.0.0", nil))
	manifests := func(password, image, version string, oldNew ...string) string {
		return strings.NewReplacer(oldNew...).Replace(fmt.Sprintf(sourcesInGit, password, image, version, charts.URL) +
			strings.ReplaceAll(targetsInGit, "WAVE", "0") + strings.ReplaceAll(targetsInGit, "WAVE", "1"))
	}
	commit := func(password, image, version string, oldNew ...string) {
		u.push(manifests(password, image, version, oldNew...))
		u.reconcile()
	}
	get := func(kinds, template string) string {
		return u.kubectlInNamespace("get", kinds, "--template={{range .items}}"+template+" {{end}}")
	}
	requireTargets := func(passwords, images, versions string) {
		assert.Equal(t, passwords, strings.Join(strings.Fields(get("secrets", `{{with .data.password}}{{base64decode .}}{{end}}`)), " "))
		assert.Equal(t, images, strings.TrimSpace(get("deployments", "{{(index .spec.template.spec.containers 0).image}}")))
		assert.Equal(t, versions, strings.TrimSpace(get("helmreleases", "{{.spec.chart.spec.version}}")))
	}
	// Flux must put back the edit to the Package's module, which shows that it has applied all of the commit again.
	requireApplyChangesNothing := func() {
		const specs = "{{.metadata.name}}:{{.spec}}"
		before := get("deployments,helmreleases", specs)
		u.kubectlInNamespace("patch", "package/tools", "--type=merge", `--patch={"spec":{"modules":{"run":null}}}`)
		u.reconcile()
		assert.Contains(t, get("packages", "{{.spec.modules}}"), "run")
		assert.Equal(t, before, get("deployments,helmreleases", specs))
	}

	const gate = `, quintet.dev/approve-waves: "1"`
	commit("old", "tools:1", "1.0.0", gate, "")
	for _, source := range []string{"secret/db -n NS", "package/tools -n NS", "cozystackresourcedefinition/NS"} {
		u.awaitOutput("history "+source, `\n1 .* Good`)
	}

	commit("new", "tools:broken", "2.0.0")
	u.awaitOutput("status secret/db -n NS", "Wave 1 awaits approval")
	u.awaitOutput("status cozystackresourcedefinition/NS", "Wave 1 awaits approval")
	u.awaitOutput("status package/tools -n NS", "was rolled back to revision 1")
	requireApplyChangesNothing()
	requireTargets("new old new", "app:1 app:1 tools:1 tools:1", "2.0.0 1.0.0")

	for _, source := range []string{"secret/db -n NS", "cozystackresourcedefinition/NS"} {
		u.run(0, "approve "+source)
		u.reconcile()
		u.awaitOutput("history "+source, `\n2 .* Good`)
	}
	requireApplyChangesNothing()
	requireTargets("new new new", "app:1 app:1 tools:1 tools:1", "2.0.0 2.0.0")
	assert.Regexp(t, `\n2 .*kustomize-controller +RolledBack`, u.run(0, "history package/tools -n NS"))
	assert.NotRegexp(t, `\n3 `, u.run(0, "history package/tools -n NS"))

	t.Log("values still change, and the definition keeps the version")
	const releases = "{{.spec.chart.spec.chart}}@{{.spec.chart.spec.version}}:{{.spec.values.note}}"
	commit("new", "tools:1", "2.0.0", "note: first", "note: second")
	assert.Equal(t, "app@2.0.0:second app@2.0.0:second ", get("helmreleases", releases))

	t.Log("with the manual's Kustomization, it also keeps the chart's name, whatever the releases say in Git")
	u.applyKustomization()
	renamed := []string{"chart: {name: app,", "chart: {name: app-ha,", gate, "", "{chart: app,", "{chart: app, version: 1.0.0,"}
	commit("new", "tools:1", "2.0.0", renamed...)
	commit("new", "tools:1", "2.0.0", append(renamed, "note: first", "note: third")...)
	assert.Equal(t, "app-ha@2.0.0:third app-ha@2.0.0:third ", get("helmreleases", releases))

	t.Log("and Flux fails on a change that is delivered but does not work")
	u.apply(tenantsFunction)
	u.push(manifests("new", "tools:1", "2.0.0", renamed...) + unstagedPackage)
	u.reconcileUntil(`"reason":"HealthCheckFailed"`, "Package/"+u.namespace+"/shared status: 'Failed'")
	u.kubectlInNamespace("wait", "package/shared", "--for=condition=Ready", "--timeout=0")
}

const unstagedPackage = `
---
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Package
metadata: {name: shared, namespace: NS}
spec: {functionType: {cloud: {image: "shared:broken"}}, modules: {run: {}}}
`

// tenantsFunction is not in Git, so Flux learns of its failure only from its Package.
const tenantsFunction = `
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Function
metadata: {name: tenant, namespace: NS}
spec: {package: shared, module: run, patches: [{patch: "spec: {progressDeadlineSeconds: 3}"}]}
`

// applyKustomization applies the one in the manual, without some fields of its spec.
func (u cliUser) applyKustomization(without ...string) {
	page, err := os.ReadFile(testenv.Path(u, "docs", "gitops.md"))
	require.NoError(u, err)
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	objects, err := testenv.DecodeObjects(example)
	require.NoError(u, err)
	objects[0].SetNamespace(u.namespace)
	for _, field := range without {
		unstructured.RemoveNestedField(objects[0].Object, "spec", field)
	}
	text, err := objects[0].MarshalJSON()
	require.NoError(u, err)
	apply(u.T, "%s", text)
}

func (u cliUser) kubectlInNamespace(args ...string) string {
	u.Helper()
	output, err := box.Kubectl(context.WithoutCancel(u.Context()), append(args, "-n", u.namespace)...)
	require.NoError(u, err)
	return output
}

// push makes the manifests the repository's artifact.
func (u cliUser) push(manifests string) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	require.NoError(u, errors.Join(
		files.AddFS(fstest.MapFS{"all.yaml": {Data: []byte(u.fill(manifests)), Mode: 0o600}}), files.Close(), zipped.Close()))
	server := testenv.NewServer(u, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive.Bytes()) }))
	u.kubectlInNamespace("patch", "gitrepository/git", "--subresource=status", "--type=merge", fmt.Sprintf(
		`--patch={"status":{"artifact":{"path":"all.tar.gz","url":"%s/all.tar.gz","revision":"main@sha256:%[2]x","digest":"sha256:%[2]x",`+
			`"lastUpdateTime":%q}}}`, server.URL, sha256.Sum256(archive.Bytes()), time.Now().Format(time.RFC3339)))
}

// reconcile has Flux apply the present commit now.
func (u cliUser) reconcile() { u.reconcileUntil(`"reason":"ReconciliationSucceeded"`) }

func (u cliUser) reconcileUntil(texts ...string) {
	token := rand.Text()
	u.kubectlInNamespace("annotate", "--overwrite", "kustomization/platform", "reconcile.fluxcd.io/requestedAt="+token)
	testenv.Eventually(u, func(c *assert.CollectT) {
		state := u.kubectlInNamespace("get", "kustomization/platform", "--output=jsonpath={.status}")
		for _, text := range append(texts, token) {
			assert.Contains(c, state, text)
		}
	})
}
