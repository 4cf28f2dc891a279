package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// upgrade is an entry of upgrades.yaml, which explains the fields.
type upgrade struct {
	Name, Before, After, Spec, Setup, Withdraw, ByHand, ByServer, Fails string
	BeforeFiles, AfterFiles, Becomes                                    map[string]string
	Dangers, Shows, Hides, NotInComments, Deleted, Kept                 []string
	Unchanged                                                           bool
}

func needsRealFlux(t *testing.T) {
	if !box.RealFlux {
		t.Skip("needs the real Flux: set FLUX_BIN")
	}
	needs(t, "cozystack-config")
}

func TestPlanAgreesWithFlux(t *testing.T) {
	needsRealFlux(t)
	text, err := os.ReadFile(testenv.Path(t, "cli", "internal", "render", "testdata", "upgrades.yaml"))
	require.NoError(t, err)
	var upgrades []upgrade
	require.NoError(t, yaml.UnmarshalStrict(text, &upgrades))
	// They mostly wait, so several run at once whatever the number of cores.
	for batch := range slices.Chunk(upgrades, 4) {
		var running sync.WaitGroup
		for _, up := range batch {
			running.Go(func() {
				t.Run(up.Name, func(t *testing.T) { cliUser{T: t, namespace: env.Namespace(t)}.holdAgainstFlux(up) })
			})
		}
		running.Wait()
	}
}

func (u cliUser) holdAgainstFlux(up upgrade) {
	u.installFirstVersion(up)
	if up.Withdraw != "" {
		u.kubectl("delete " + up.Withdraw)
	}
	if up.ByHand != "" {
		objects, err := testenv.DecodeObjects(up.ByHand)
		require.NoError(u, err)
		patch, err := yaml.YAMLToJSON([]byte(up.ByHand))
		require.NoError(u, err)
		objects[0].SetNamespace(u.namespace)
		require.NoError(u, box.Client.Patch(u.Context(), objects[0], client.RawPatch(types.MergePatchType, patch)))
	}
	uids := map[string]string{}
	for _, object := range slices.Concat(up.Deleted, up.Kept) {
		u.until(object+" exists", func() bool { return u.uidOf(object) != "" })
		uids[object] = u.uidOf(object)
	}

	output, comment := u.planSecondVersion("json"), u.planSecondVersion("markdown")
	var plan struct {
		Releases struct {
			Dangers       []struct{ Class string }
			Unread, Diffs []any
		}
	}
	require.NoError(u, json.Unmarshal([]byte(output), &plan))
	var classes []string
	for _, danger := range plan.Releases.Dangers {
		classes = append(classes, danger.Class)
	}
	assert.ElementsMatch(u, up.Dangers, classes, "the plan: %s", comment)
	assert.Empty(u, plan.Releases.Unread)
	for _, text := range slices.Concat(up.Shows, up.NotInComments) {
		assert.Contains(u, strings.ReplaceAll(output, `": "`, `":"`), text, "the plan")
	}
	for _, text := range up.Hides {
		assert.NotContains(u, output+comment, text, "the plan")
	}
	for _, text := range up.NotInComments {
		assert.NotContains(u, comment, text, "the plan")
	}
	if up.Unchanged {
		assert.Empty(u, plan.Releases.Diffs, "the plan")
	}

	if failure := u.upgradeToSecondVersion(); up.Fails != "" {
		require.Contains(u, failure, up.Fails, "Flux")
	} else {
		require.Empty(u, failure, "Flux")
	}
	for _, object := range up.Deleted {
		u.until("Flux deletes "+object, func() bool { return u.uidOf(object) != uids[object] })
	}
	for _, object := range up.Kept {
		assert.Equal(u, uids[object], u.uidOf(object), "Flux keeps %s", object)
	}
	for query, want := range up.Becomes {
		assert.Contains(u, u.kubectl("get "+query), want, "Flux")
	}
	manifest, err := box.Helm(u.Context(), "get", "manifest", "-n", u.namespace, "web")
	require.NoError(u, err)
	for _, text := range slices.Concat(up.Hides, up.NotInComments) {
		assert.Contains(u, manifest, text, "Flux")
	}
}

// The release's kind of application is its namespace's own, so that each plan finds only it.
func (u cliUser) applicationKind() string { return "A" + strings.ReplaceAll(u.namespace, "-", "") }

func (u cliUser) installFirstVersion(up upgrade) {
	chart := func(version, template string, others map[string]string) []byte {
		files := map[string]string{"templates/web.yaml": template}
		maps.Copy(files, others)
		for name, text := range files {
			files[name] = u.fill(text)
		}
		return chartserver.Build(u.T, "web", version, files)
	}
	charts := chartserver.New(u.T, chart("1.0.0", up.Before, up.BeforeFiles), chart("2.0.0", up.After, up.AfterFiles))
	spec := up.Spec
	for _, action := range []string{"install", "upgrade"} {
		if !strings.Contains(spec, action+":") {
			spec = action + ": {disableWait: true}, " + spec
		}
	}
	u.apply(up.Setup + fleetRepository(charts.URL) + fleetRelease(u.applicationKind(), "web", "web", "1.0.0", strings.ReplaceAll(spec, "\n", " ")))
	waitReleaseReady(u.T, u.namespace, "web")
	if strings.Contains(up.Setup, "kind: PersistentVolume,") {
		u.kubectl("wait pvc/data --for jsonpath={.status.phase}=Bound")
	}
}

func (u cliUser) planSecondVersion(format string) string {
	definition := u.fill(fleetDefinition(u.applicationKind(), "web", "2.0.0"))
	return u.feed(1, "plan -f - --diff -o "+format, strings.NewReader(definition))
}

// upgradeToSecondVersion returns Flux's message if that fails.
func (u cliUser) upgradeToSecondVersion() (failure string) {
	u.kubectl(`patch helmrelease/web --type merge -p {"spec":{"chart":{"spec":{"version":"2.0.0"}}}}`)
	u.until("Flux has tried the upgrade", func() bool {
		var release helmv2.HelmRelease
		require.NoError(u, box.Client.Get(u.Context(), client.ObjectKey{Namespace: u.namespace, Name: "web"}, &release))
		released := meta.FindStatusCondition(release.Status.Conditions, helmv2.ReleasedCondition)
		if released != nil && released.Reason == helmv2.UpgradeFailedReason {
			failure = released.Message
		}
		return failure != "" || (released != nil && released.Reason == helmv2.UpgradeSucceededReason)
	})
	return failure
}

func (u cliUser) kubectl(line string) string {
	u.Helper()
	arguments := append([]string{"--kubeconfig", box.Kubeconfig, "--cache-dir", box.Dir + "/cli-cache", "-n", u.namespace},
		strings.Fields(u.fill(line))...)
	output, err := exec.CommandContext(u.Context(), testenv.Path(u, "bin", "tools", "kubectl"), arguments...).Output()
	require.NoError(u, err, "kubectl %s", line)
	return string(output)
}

// uidOf gives another result once an object is being deleted.
func (u cliUser) uidOf(object string) string {
	return u.kubectl("get --ignore-not-found --no-headers -o custom-columns=A:.metadata.uid,B:.metadata.deletionTimestamp " + object)
}

func (u cliUser) until(what string, done func() bool) {
	u.Helper()
	require.Eventually(u, done, testenv.Timeout, 500*time.Millisecond, what)
}

// Flux is sent to a proxy, under a vendor's version, by the release's kubeConfig. The plan is sent there by its own.
func TestPlanAgreesWithFluxOnAnotherCluster(t *testing.T) {
	needsRealFlux(t)
	u := cliUser{T: t, namespace: env.Namespace(t)}
	target, err := url.Parse(box.Config.Host)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(box.Config)
	require.NoError(t, err)
	vendor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Path == "/version" {
			fmt.Fprint(w, `{"major": "1", "minor": "34+", "gitVersion": "v1.34.3-eks-0a1b2c3"}`)
		} else {
			proxy.ServeHTTP(w, req)
		}
	}))
	t.Cleanup(vendor.Close)
	kubeconfig := fmt.Sprintf(`{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: %q}}]}`, vendor.URL)
	file := t.TempDir() + "/kubeconfig"
	require.NoError(t, os.WriteFile(file, []byte(kubeconfig), 0o600))

	const template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}"
	u.installFirstVersion(upgrade{
		Before: template, After: template, AfterFiles: map[string]string{"Chart.yaml": "apiVersion: v2\nname: web\nversion: 2.0.0\nkubeVersion: '>= 1.25.0'"},
		Setup: fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: vendor}, stringData: {value: %q}}\n", kubeconfig),
	})
	assert.NotContains(t, u.planSecondVersion("json"), "dangers")
	there := u
	there.flags = []string{"--kubeconfig", file}
	assert.Contains(t, there.planSecondVersion("json"), "RenderFailure")

	u.kubectl(`patch helmrelease/web --type merge -p {"spec":{"kubeConfig":{"secretRef":{"name":"vendor"}}}}`)
	assert.Regexp(t, `(?s)Not read.*runs in another cluster`, u.planSecondVersion("markdown"))
	assert.Contains(t, u.upgradeToSecondVersion(), "incompatible with Kubernetes v1.34.3-eks-0a1b2c3")
}
