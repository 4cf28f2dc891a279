package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

func waitReleaseReady(t *testing.T, namespace, name string) *helmv2.HelmRelease {
	t.Helper()
	release := &helmv2.HelmRelease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	env.WaitFor(t, release, func(c *assert.CollectT) {
		assert.Equal(c, release.Generation, release.Status.ObservedGeneration)
		assert.True(c, meta.IsStatusConditionTrue(release.Status.Conditions, "Ready"), release.Status.Conditions)
	})
	return release
}

// signedPackage runs helm package --sign with a new key, and returns the archive's path and the keyring's.
func signedPackage(t *testing.T, name, version string, files map[string]string) (archive, keyring string) {
	dir := t.TempDir()
	archive, keyring = filepath.Join(dir, name+"-"+version+".tgz"), filepath.Join(dir, "keyring")
	key, err := openpgp.NewEntity("builder", "", "builder@example.com", nil)
	require.NoError(t, err)
	var secret strings.Builder
	require.NoError(t, key.SerializePrivate(&secret, nil))
	require.NoError(t, os.WriteFile(keyring, []byte(secret.String()), 0o600))
	files["Chart.yaml"] = "{apiVersion: v2, name: " + name + ", version: " + version + "}"
	require.NoError(t, os.MkdirAll(filepath.Join(dir, name, "templates"), 0o700))
	for path, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name, path), []byte(text), 0o600))
	}
	storeHelm(t)("package", filepath.Join(dir, name), "--destination", dir, "--sign", "--key", "builder", "--keyring", keyring)
	return archive, keyring
}

func TestHelmappShowsAReviewerTheChartAndAnAdministratorItsUsers(t *testing.T) {
	t.Parallel()
	url := "http://" + needs(t, "helmapp").Address("repo")
	u := cliUser{T: t, namespace: env.Namespace(t)}
	reviewer, administrator := u.as(storeUserWithRole(t, "reader", "reviewer").name),
		u.as(storeUserWithRole(t, "keeper", "administrator").name)
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: agent}, spec: {hostPID: {{ .Values.host }}, containers: [{name: c, image: "agent:{{ .Chart.Version }}"}]}}`
	admin := clusterAdmin(t)
	admin.release(admin.push("agent", "agent-1.0.0", chartserver.Build(t, "agent", "1.0.0", map[string]string{
		"values.yaml": "host: false\n", "templates/pod.yaml": pod,
	})))
	archive, keyring := signedPackage(t, "agent", "1.1.0", map[string]string{
		"values.yaml": "host: true\n", "templates/pod.yaml": pod, "README.md": "Read \x1b[2Jme.\n",
	})
	u.run(0, "store push "+archive)
	u.run(0, "store submit agent 1.1.0 -m it\u0092s")
	assert.Contains(t, reviewer.run(0, "store list agent -o yaml"), `comment: "it\x92s"`)

	v := storeVersion("", "agent-1.1.0", nil)
	waitStoreReason(t, v, "Valid")
	assert.ErrorContains(t, admin.update(v, func() { v.Spec.Provenance = nil }), "only in draft or rejected")
	assert.Equal(t, `agent 1.1.0 (submitted), compared with 1.0.0 (active)
Newly risky
  host access  Pod agent  hostPID true
  image        Pod agent  agent:1.1.0
Default values
  -   host: false
  +   host: true
Rendered objects
  ~ Pod agent
      spec.containers[c].image: agent:1.0.0 -> agent:1.1.0
      spec.hostPID: false -> true
Files
  ~ Chart.yaml
      apiVersion: v2
      name: agent
  -   version: 1.0.0
  +   version: 1.1.0
  + README.md
  +   Read \x1b[2Jme.
To pass what you have read: quintet store pass agent 1.1.0 --digest sha256:`+v.Spec.Digest+"\n", reviewer.run(1, "store diff agent 1.1.0"))
	assert.Regexp(t, `(?s)Signed by +someone, but not checked.*submitted.*values.yaml\n  host: true\nREADME\n`,
		reviewer.run(0, "store show agent 1.1.0"))
	dir := t.TempDir()
	reviewer.run(0, "store pull agent 1.1.0 -d "+dir)
	assert.Contains(t, storeHelm(t)("verify", filepath.Join(dir, "agent-1.1.0.tgz"), "--keyring", keyring), "Signed by: builder")

	apply(t, `
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: store, namespace: %[1]s}
spec: {url: %[2]q, interval: 1h}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: agent, namespace: %[1]s}
spec:
  interval: 1h
  chart: {spec: {chart: agent, version: "*", sourceRef: {kind: HelmRepository, name: store}}}
`, u.namespace, url)
	waitReleaseReady(t, u.namespace, "agent")
	const runs = "HelmRelease NS/agent  runs 1.0.0  from HelmRepository store\n"
	assert.Equal(t, u.fill(runs), u.run(0, "store users agent"))
	assert.Contains(t, u.run(0, "store users agent 1.1.0"), "No HelmRelease or group")
	assert.Contains(t, administrator.run(0, "store suspend agent 1.0.0"), "not seen: HelmReleases: you may not list helmreleases\n")
	u.run(0, "store recover agent 1.0.0")
	assert.Contains(t, u.run(0, "store suspend agent"), u.fill(runs))
	u.run(0, "store recover agent 1.0.0")
	var suspended []struct {
		State helmapp.State
		Users struct{ Releases []struct{ Name string } }
	}
	require.NoError(t, json.Unmarshal([]byte(u.run(0, "store suspend agent -o json")), &suspended))
	assert.Equal(t, []any{helmapp.StateSuspended, u.fill("NS/agent")},
		[]any{suspended[0].State, suspended[0].Users.Releases[0].Name})
}

func TestHelmappServesFluxOverOCI(t *testing.T) {
	t.Parallel()
	if !box.RealFlux {
		t.Skip("needs the real Flux: set FLUX_BIN")
	}
	registry := "oci://" + needs(t, "helmapp").Address("repo") + "/charts"
	u := cliUser{T: t, namespace: env.Namespace(t)}
	archive, _ := signedPackage(t, "layers", "1.2.0+b.1", map[string]string{
		"templates/note.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} } }",
	})
	u.run(0, "store push "+archive)
	for _, action := range []string{"submit", "pass", "release"} {
		u.run(0, "store "+action+" layers 1.2.0+b.1")
	}
	apply(t, `
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: store, namespace: %[1]s}
spec: {type: oci, url: %[2]s, insecure: true}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: layers, namespace: %[1]s}
spec:
  url: %[2]s/layers
  insecure: true
  interval: 1h
  ref: {semver: ^1}
  layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip, operation: copy}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: by-repository, namespace: %[1]s}
spec: {interval: 1h, chart: {spec: {chart: layers, version: ^1, sourceRef: {kind: HelmRepository, name: store}}}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: by-reference, namespace: %[1]s}
spec: {interval: 1h, chartRef: {kind: OCIRepository, name: layers}}
`, u.namespace, registry)
	waitReleaseReady(t, u.namespace, "by-repository")
	waitReleaseReady(t, u.namespace, "by-reference")
	assert.Regexp(t, `by-reference +runs 1.2.0\+b.1 .*\n.*by-repository +runs 1.2.0\+b.1`, u.run(0, "store users layers 1.2.0+b.1"))

	t.Log("a group's plan finds versions in the registry of an OCIRepository")
	needs(t, "appgroup")
	plan := func(code int, version string) string {
		return u.feed(code, "plan --diff -f -", strings.NewReader(u.fill(`{apiVersion: orkestra.azure.microsoft.com/v1alpha1,
  kind: ApplicationGroup, metadata: {name: NS}, spec: {applications: [{name: a, spec: {release: {targetNamespace: NS},
  chart: {sourceRef: {kind: OCIRepository, namespace: NS, name: layers}, name: layers, version: "`+version+`"}}}]}}`)))
	}
	assert.Contains(t, plan(1, "*"), "+ ConfigMap layers")
	assert.Contains(t, plan(1, "1.x"), "+ ConfigMap layers")
	assert.Contains(t, plan(2, "9.9.9"), "does not exist")
}
