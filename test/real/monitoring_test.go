package real

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox"
)

const monitoringAddress = "127.0.0.1:9091"

func TestTheDashboardAndTheAlertsShowHaltedRollouts(t *testing.T) {
	t.Parallel()
	halted := map[string]*fleet{}
	for name, newFleet := range map[string]func(*testing.T, int, ...string) *fleet{
		"function": newFunctions, "appenv": newApps, "cozystack-config": newReleases,
	} {
		fleet := newFleet(t, 1, "max-in-flight=1", "soak=0s")
		fleet.awaitGood()
		fleet.set("soak=15s")
		fleet.change("crash-0s")
		halted[name] = fleet
	}
	scrapeOperators(t, namespace(t))

	for _, name := range sandbox.Operators {
		panels, alerts := chartQueries(t, name)
		require.Len(t, panels, 6, name)
		down := alerts["QuintetOperatorDown"]
		delete(alerts, "QuintetOperatorDown")
		if halted[name] != nil {
			require.Len(t, alerts, 3, name)
			halted[name].await(rollout.ReasonHalted)
		}
		testenv.Eventually(t, func(c *assert.CollectT) {
			assert.Empty(c, queryPrometheus(c, down), name)
			assert.NotEmpty(c, queryPrometheus(c, strings.ReplaceAll(down, "quintet-"+name, "quintet-unscraped")), name)
			for _, queries := range []map[string]string{panels, alerts} {
				for title, query := range queries {
					series := queryPrometheus(c, query)
					if halted[name] != nil && strings.Contains(query, "_namespace") {
						// A cluster-scoped source has the name of its fleet's namespace.
						assert.Regexp(c, `(_namespace|\bname):`+halted[name].namespace, fmt.Sprint(series), "%s: %s", name, title)
					} else if halted[name] != nil {
						assert.NotEmpty(c, series, "%s: %s", name, title)
					}
				}
			}
		})
	}
}

// chartQueries returns the queries of a chart's dashboard by title, and those of its alerts by name.
func chartQueries(t *testing.T, chart string) (panels, alerts map[string]string) {
	manifests := runInShell(t, shellHome(t), fmt.Sprintf("helm template %q --kube-version 1.34.0 2>/dev/null "+
		"--set crds.enabled=false,metrics.dashboard.enabled=true,metrics.alerts.enabled=true", box.Root+"/charts/"+chart))
	panels, alerts = map[string]string{}, map[string]string{}
	type query struct{ Alert, Expr string }
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		var obj struct {
			Data map[string]string
			Spec struct{ Groups []struct{ Rules []query } }
		}
		require.NoError(t, yaml.Unmarshal([]byte(document), &obj))
		for _, group := range obj.Spec.Groups {
			for _, rule := range group.Rules {
				alerts[rule.Alert] = rule.Expr
			}
		}
		if text, ok := obj.Data["quintet.json"]; ok {
			var dashboard struct {
				Panels []struct {
					Title   string
					Targets []query
				}
			}
			require.NoError(t, json.Unmarshal([]byte(text), &dashboard))
			for _, panel := range dashboard.Panels {
				require.Len(t, panel.Targets, 1)
				panels[panel.Title] = panel.Targets[0].Expr
			}
		}
	}
	return panels, alerts
}

// scrapeOperators gives the series the labels job and namespace, as the chart's ServiceMonitor would.
func scrapeOperators(t *testing.T, ns string) {
	apply(t, `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: scraper, namespace: %[1]s}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s-scraper}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: quintet-function-metrics-reader}
subjects: [{kind: ServiceAccount, name: scraper, namespace: %[1]s}]`, ns)
	dir := shellHome(t)
	runInShell(t, dir, "kubectl create token scraper -n "+ns+" >token")
	config := "global: {scrape_interval: 3s}\nscrape_configs:"
	for _, name := range sandbox.Operators {
		var service corev1.Service
		require.NoError(t, box.Client.Get(t.Context(), client.ObjectKey{Namespace: sandbox.Namespace, Name: "quintet-" + name}, &service))
		config += fmt.Sprintf(`
  - job_name: %s
    scheme: https
    tls_config: {insecure_skip_verify: true}
    authorization: {credentials_file: %q}
    static_configs: [{targets: ["%s:8443"], labels: {namespace: %s}}]`, service.Name, dir+"/token", service.Spec.ClusterIP, sandbox.Namespace)
	}
	runPrometheus(t, "prometheus-operators", monitoringAddress, config)
}

// queryPrometheus returns the labels of each series in the answer.
func queryPrometheus(t require.TestingT, query string) []struct{ Metric map[string]string } {
	reply, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).
		Get("http://" + monitoringAddress + "/api/v1/query?query=" + url.QueryEscape(query))
	require.NoError(t, err)
	defer reply.Body.Close()
	require.Equal(t, http.StatusOK, reply.StatusCode, query)
	var answer struct {
		Data struct {
			Result []struct{ Metric map[string]string }
		}
	}
	require.NoError(t, json.NewDecoder(reply.Body).Decode(&answer))
	return answer.Data.Result
}
