package command

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

const shop = `apiVersion: orkestra.azure.microsoft.com/v1alpha1
kind: ApplicationGroup
metadata: {name: shop}
spec:
  applications:
    - name: database
      spec: {chart: {url: "https://charts.example.com", name: postgres, version: ">=1"}, release: {targetNamespace: shop}}
    - name: queue
      spec: {chart: {url: "https://charts.example.com", name: nats, version: 2.0.0}, release: {targetNamespace: shop}}
    - name: api
      dependencies: [database, queue]
      spec: {chart: {url: "https://charts.example.com", name: api, version: 1.0.0}, release: {targetNamespace: shop}, subcharts: [{name: cache}]}
`

type outcome struct {
	code        int
	out, errOut string
}

// run gives the command an empty kubeconfig, so that it can reach only a server that the test names.
func run(t *testing.T, stdin, line string) outcome {
	empty := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(empty, nil, 0o600))
	t.Setenv("KUBECONFIG", empty)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	streams, in, out, errOut := genericiooptions.NewTestIOStreams()
	in.WriteString(stdin)
	code := Run(t.Context(), "1.2.3", strings.Fields(line), streams)
	return outcome{code, out.String(), errOut.String()}
}

func TestGraph(t *testing.T) {
	for format, want := range map[string]string{
		"text": `ApplicationGroup shop
  step 1  ┬─ database   postgres >=1
          └─ queue      nats 2.0.0
  step 2  ── api/cache  subchart      ← database, queue
  step 3  ── api        api 1.0.0     ← api/cache
`,
		"mermaid": `flowchart LR
  n0["database<br/>postgres #gt;=1"]
  n1["queue<br/>nats 2.0.0"]
  n2["api/cache<br/>subchart"]
  n3["api<br/>api 1.0.0"]
  n0 --> n2
  n1 --> n2
  n2 --> n3
`,
		"dot": `digraph "shop" {
  rankdir=LR; node [shape=box];
  n0 [label="database\npostgres >=1"];
  n1 [label="queue\nnats 2.0.0"];
  n2 [label="api/cache\nsubchart"];
  n3 [label="api\napi 1.0.0"];
  n0 -> n2;
  n1 -> n2;
  n2 -> n3;
}
`,
	} {
		assert.Equal(t, outcome{out: want}, run(t, shop, "quintet graph -f - -o "+format))
	}
}

func TestLintsExitCodesAndFormats(t *testing.T) {
	assert.Equal(t, outcome{out: "1 object checked, 0 of other kinds skipped: 0 errors, 0 warnings.\n"}, run(t, shop, "quintet lint -f -"))
	assert.Equal(t, outcome{out: "findings: []\nobjects: 1\nskipped: 0\n"}, run(t, shop, "quintet lint -f - -o yaml"))

	doubtful := strings.Replace(shop, "{targetNamespace: shop}", "{targetNamespace: shop, values: {tag: 1.0}}", 1)
	assert.Equal(t, exitNothing, run(t, doubtful, "quintet lint -f -").code)
	assert.Equal(t, exitFound, run(t, doubtful, "quintet lint --strict -f -").code)

	wrong := strings.Replace(shop, "2.0.0", "2.10", 1)
	got := run(t, wrong, "quintet lint -f - -o json")
	assert.Equal(t, exitFound, got.code)
	assert.JSONEq(t, `{"objects": 1, "skipped": 0, "findings": [{"file": "stdin", "line": 9, "severity": "error",
		"message": "spec.applications[1].spec.chart.version: 2.10 is read as the number 2.1; write \"2.10\""}]}`, got.out)

	got = run(t, wrong, "quintet plan -f -")
	assert.Equal(t, exitError, got.code)
	assert.Regexp(t, "^stdin:9: error: .*\nerror: the input has 1 error\n$", got.errOut)
}

func TestAnErrorIsOneLine(t *testing.T) {
	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	bare := serve(http.NotFound)
	silent := serve(func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() })
	locked := serve(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	closed := "http://" + testenv.FreeAddress(t)

	for line, want := range map[string]string{
		"plan -f - -s " + closed:                     "cannot reach the cluster at " + closed,
		"status --request-timeout 50ms -s " + silent: fmt.Sprintf("cannot reach the cluster at %s: no answer in time", silent),
		"store list -s " + locked:                    "does not accept your credentials",
		"plan -f - -s " + bare:                       "the cluster has no kind ApplicationGroup; install the appgroup operator",
		"status":                                     "no cluster is chosen",
		"status --context prod":                      `context "prod" does not exist`,
		"status pakage/a":                            "did you mean package?",
		"status function/ns/a":                       "give a namespace with -n",
		"status -o dot":                              "use text, json, yaml",
		"suspend function":                           "usage: quintet suspend KIND/NAME...",
		"retry function/a":                           "applicationgroup",
		"status --healthy package/a":                 "--healthy needs --watch",
		"undo package":                               "usage: quintet undo KIND/NAME",
		"approve function/a":                         "unknown kind",
		"store publish":                              `unknown command "publish"`,
		"store pass web":                             "usage: quintet store pass CHART VERSION",
		"store push -":                               "not a valid chart: it is not a gzip archive",
		"store push .":                               "helm package",
		"lint":                                       "-f FILE",
		"lint --fix":                                 "unknown flag: --fix; see quintet lint --help",
		"lint -f " + os.DevNull:                      "holds no objects",
		"graph -f - other":                           "holds no ApplicationGroup other",
		"lint -f https://charts.example.com/all.yaml": "a URL is not fetched",
	} {
		got := run(t, shop, "quintet "+line)
		assert.Equal(t, outcome{code: exitError, errOut: got.errOut}, got, line)
		assert.Regexp(t, "^error: [^\n]*\n$", got.errOut, line)
		assert.Contains(t, got.errOut, want, line)
	}
	assert.Equal(t, outcome{out: "None of the operators is installed.\n"}, run(t, "", "quintet status -s "+bare))
}

func TestAsAPluginAndInAShell(t *testing.T) {
	assert.Equal(t, "quintet version 1.2.3\n", run(t, "", "quintet --version").out)
	assert.Contains(t, run(t, "", "/bin/kubectl-quintet plan --help").out, "kubectl quintet plan -f")
	assert.Equal(t, "applicationgroup/\napplicationdefinition/\n:6\n", run(t, "", "/bin/kubectl_complete-quintet status appl").out)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		assert.Contains(t, run(t, "", "quintet completion "+shell).out, "__complete", shell)
	}
}
