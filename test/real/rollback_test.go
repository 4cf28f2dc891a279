package real

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox"
	"github.com/quintet-dev/quintet/test/sandbox/seal"
)

const (
	prometheusAddress = "127.0.0.1:9090"
	// gatewayAddress is on the node, inside the sandbox's own network. Like Mimir, it serves only a tenant.
	gatewayAddress = seal.NodeIP + ":9092"
	tenant         = "platform"
)

func TestABadChangeTouchesOneTargetAndIsRolledBack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		newFleet
		size int
	}{"a value": {newApps, 20}, "a chart": {newReleases, 2}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fleet := c.newFleet(t, c.size, "max-in-flight=1", "on-failure=rollback", "soak=0s")
			fleet.awaitGood()
			fleet.set("soak=30s")
			fleet.change("crash-4s")
			assert.Regexp(t, crashed, fleet.await(rollout.ReasonRolledBack))
			failed := time.Now()
			testenv.Eventually(t, func(check *assert.CollectT) {
				answer, err := box.Ask(t.Context(), fleet.namespace, fleet.deployments(check)[0].Name, "/")
				require.NoError(check, err)
				assert.Equal(check, "mode serve\n", answer)
			})
			t.Logf("it answers on the old revision %.0f s after its failure", time.Since(failed).Seconds())

			fleet.change("crash-4s") // as Git would
			fleet.awaitMessage("was rolled back")
			assert.Len(t, fleet.holding(t, "serve"), c.size)
			for _, deployment := range fleet.deployments(t)[1:] {
				assert.EqualValues(t, 1, deployment.Generation, deployment.Name)
			}
		})
	}
}

func listFunctionPods(w http.ResponseWriter, r *http.Request) {
	var pods corev1.PodList
	if err := box.Client.List(r.Context(), &pods, client.HasLabels{"function"}); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	groups := []any{}
	for _, pod := range pods.Items {
		if pod.Status.PodIP != "" && pod.DeletionTimestamp == nil {
			groups = append(groups, map[string]any{
				"targets": []string{pod.Status.PodIP + ":8080"},
				"labels":  map[string]string{"namespace": pod.Namespace, "app": pod.Labels["function"]},
			})
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(groups)
}

// startPrometheus scrapes every Function's pod. A second job asks each for /, which is all the traffic that it gets.
func startPrometheus(t *testing.T) {
	// Debian's Prometheus is built without discovery for Kubernetes.
	discovery := httptest.NewServer(http.HandlerFunc(listFunctionPods))
	t.Cleanup(discovery.Close)
	// A store that is down, for the queries that name it, makes Prometheus answer with warnings.
	store := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(store.Close)
	config := fmt.Sprintf(`
global: {scrape_interval: 1s}
remote_read: [{url: %q, read_recent: true, required_matchers: {store: down}}]
scrape_configs:
  - {job_name: functions, http_sd_configs: &pods [{url: %q, refresh_interval: 1s}]}
  - {job_name: traffic, metrics_path: /, http_sd_configs: *pods}`, store.URL, discovery.URL)
	runPrometheus(t, "prometheus", prometheusAddress, config)

	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: prometheusAddress})
	listener, err := net.Listen("tcp", gatewayAddress)
	require.NoError(t, err)
	gateway := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Scope-OrgID") != tenant {
			http.Error(w, "no org id", http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	})}}
	gateway.Start()
	t.Cleanup(gateway.Close)
}

func runPrometheus(t *testing.T, logName, address, config string) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600))
	log, err := os.Create(box.LogPath(logName))
	require.NoError(t, err)
	defer log.Close()
	server := exec.Command("prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address="+address)
	server.Dir, server.Stderr, server.Env = dir, log, []string{}
	exited, err := sandbox.StartChild(server)
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-exited
	})
}

func TestChecks(t *testing.T) {
	t.Parallel()
	startPrometheus(t)
	const own = `{namespace="$namespace", app="$name"}`
	for name, query := range map[string]string{
		"partial":   `no_such_metric{store="down"} or vector(1)`,
		"no-data":   "no_such_metric" + own,
		"nan":       "vector(0) / 0",
		"bad-query": "rate(",
	} {
		apply(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: %s, labels: {quintet.dev/check: "true"}}, data: {query: %q}}`,
			name, sandbox.Namespace, query)
	}

	page, err := os.ReadFile(filepath.Join(box.Root, "docs", "health.md"))
	require.NoError(t, err)
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, example)
	apply(t, "%s", example[1])

	t.Run("the example passes an app that has never had an error", func(t *testing.T) {
		t.Parallel()
		fleet := newFunctions(t, 1, "max-in-flight=1", "soak=2s", "checks=errors")
		fleet.change("crash-once")
		fleet.await(rollout.ReasonComplete)
	})
	t.Run("a change that stays ready and returns errors is rolled back", func(t *testing.T) {
		t.Parallel()
		fleet := newFunctions(t, 2, "max-in-flight=1", "soak=0s", "on-failure=rollback", "checks=errors")
		fleet.awaitGood()
		fleet.set("soak=15s")
		fleet.change("errors")
		assert.Contains(t, fleet.await(rollout.ReasonRolledBack), fleet.namespace+"/f00: check errors fails")
		testenv.Eventually(t, func(c *assert.CollectT) { assert.Len(c, fleet.holding(c, "serve"), 2) })
		assert.EqualValues(t, 1, fleet.deployments(t)[1].Generation)
	})
	for check, problem := range map[string]string{
		"no-data": "gives no data", "nan": "gives NaN", "bad-query": "Prometheus rejects its query", "missing": "there is no ConfigMap",
		"partial": "gives a partial answer",
	} {
		t.Run(check+" never passes", func(t *testing.T) {
			t.Parallel()
			fleet := newFunctions(t, 2, "max-in-flight=1", "soak=0s", "checks="+check)
			fleet.change("errors")
			fleet.awaitMessage(problem)
			assert.Regexp(t, "waiting for .*check "+check+" cannot pass: .*"+problem, fleet.await(rollout.ReasonRolling))
			fleet.set("target-timeout=1s")
			assert.Contains(t, fleet.await(rollout.ReasonHalted), problem)
			assert.Len(t, fleet.holding(t, "errors"), 1)
		})
	}
}
