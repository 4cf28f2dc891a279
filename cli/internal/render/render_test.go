package render

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/common"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/cli/internal/charttest"
	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

func TestMain(m *testing.M) {
	ServeIfWorker()
	m.Run()
}

const password = "hunter2-Zq9"

// cluster holds a Secret and a ConfigMap of values. The Secret "forbidden" may not be read.
func cluster(_ context.Context, query Query) ([]byte, error) {
	switch query.Kind + " " + query.Name {
	case "Secret db":
		return json.Marshal(corev1.Secret{Data: map[string][]byte{
			"values.yaml": []byte("{password: " + password + ", pin: 73519, mode: strict}"),
			"password":    []byte(password), "broken": []byte("a: *" + password),
		}})
	case "ConfigMap defaults":
		return json.Marshal(corev1.ConfigMap{Data: map[string]string{"values.yaml": "{colour: red, size: 1}", "large": "3000000"}})
	case "Secret forbidden":
		return nil, errors.New("you may not get secrets")
	}
	return nil, nil
}

func newPool(t *testing.T, limits Limits) *Pool {
	pool := NewPool(limits, Setting{Cluster: helmchart.Cluster{KubeVersion: common.KubeVersion{Version: "v1.34.0"}}}, cluster)
	t.Cleanup(pool.Close)
	return pool
}

func configMap(data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {" + data + " }\n"
}

// release takes the fields of a HelmRelease's spec, its one template, and pairs for other files.
func release(t *testing.T, spec, template string, files ...string) *Release {
	hr := &helmv2.HelmRelease{}
	require.NoError(t, yaml.UnmarshalStrict([]byte("{metadata: {name: web, namespace: shop}, spec: {"+spec+"}}"), hr))
	return &Release{hr, NewChart(charttest.Chart(t, "1.0.0", append(files, "templates/web.yaml", template)...)), 2}
}

// run returns all that a result would print, with "|" between the lines.
func run(t *testing.T, pool *Pool, job Job) string {
	result, err := pool.Run(t.Context(), job)
	require.NoError(t, err)
	whole, err := json.Marshal(result)
	require.NoError(t, err)
	for _, form := range []string{"hunter", "retnuh", "HUNTER", "73519", base64.StdEncoding.EncodeToString([]byte(password))[:8]} {
		assert.NotContains(t, string(whole), form)
	}
	lines := append([]string{result.Unread + result.After.Failure}, result.Notes...)
	for _, line := range diff.Lines(result.Changes) {
		lines = append(lines, strings.Join(strings.Fields(line.Text), " "))
	}
	return strings.Trim(strings.Join(lines, "|"), "|")
}

func TestAReleaseIsRenderedAsFluxWould(t *testing.T) {
	pool := newPool(t, Limits{})
	const schema = `{"properties": {"size": {"type": "integer", "maximum": 5}, "password": {"pattern": "^a"}}}`
	for name, test := range map[string]struct {
		spec, template string
		files          []string
		want           string
	}{
		"values beat valuesFrom": {
			"valuesFrom: [{kind: ConfigMap, name: defaults}, {kind: Secret, name: absent, optional: true}], values: {size: 2}",
			configMap("a: {{ .Values.colour }}{{ .Values.size }}"), nil, "~ ConfigMap web|data.a: b -> red2",
		},
		"a targetPath gives a whole number": {
			"valuesFrom: [{kind: ConfigMap, name: defaults, valuesKey: large, targetPath: size}]",
			configMap("a: n{{ .Values.size }}"), nil, "~ ConfigMap web|data.a: b -> n3000000",
		},
		"the release and the cluster": {
			"releaseName: " + strings.Repeat("a", 54),
			configMap("a: {{ .Release.Name | trunc -15 }} {{ .Release.IsUpgrade }} {{ .Capabilities.KubeVersion }}"), nil,
			"~ ConfigMap web|data.a: b -> aa-a3f01b693925 true v1.34.0",
		},
		"post-renderers and common metadata": {
			`commonMetadata: {labels: {team: a}}, postRenderers: [{kustomize: {patches: [{target: {kind: ConfigMap},
			patch: '[{"op": "add", "path": "/data/c", "value": "d"}]'}]}}]`,
			configMap("a: b"), nil, "~ ConfigMap web|+ data.c: d|+ metadata.labels.team: a",
		},
		"tests, and what is no CRD in crds/, are left alone": {
			"", configMap("a: b"),
			[]string{
				"crds/a.yaml", "{kind: Pod}", "templates/t.yaml",
				"{kind: Pod, metadata: {annotations: {helm.sh/hook: test}}}",
			}, "",
		},
		"a random value is named, and not shown": {
			"", configMap("a: {{ randAlphaNum 8 }}"), nil, "~ ConfigMap web|data.a: b -> (generated)",
		},
		"the schema": {
			"values: {size: 6.5}, valuesFrom: [{kind: Secret, name: db}]", "", []string{"values.schema.json", schema},
			`the values break the schema of web: at '/password': breaks the rule "pattern"; at '/size': got number, want integer`,
		},
		"a schema is not fetched": {
			"", configMap("a: b"), []string{"values.schema.json", `{"$ref": "http://127.0.0.1:1/schema.json"}`},
			"the values schema of web refers to another document, and is not checked",
		},
		"another Kubernetes": {
			"", "", []string{"Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0, kubeVersion: <1.20}"},
			"the chart needs Kubernetes <1.20, and the cluster has v1.34.0",
		},
		"one object twice": {
			"", configMap("") + "---\n" + configMap(""), nil, "ConfigMap web is rendered twice, which Flux refuses",
		},
		"values that may not be read": {
			"valuesFrom: [{kind: Secret, name: forbidden, optional: true}]", "", nil,
			"Secret shop/forbidden: you may not get secrets",
		},
		"a lookup that may not be made": {
			"", `{{ lookup "v1" "Secret" "shop" "forbidden" }}`, nil, "Secret shop/forbidden: you may not get secrets",
		},
	} {
		job := Job{Before: release(t, "", configMap("a: b")), After: release(t, test.spec, test.template, test.files...)}
		assert.Equal(t, test.want, run(t, pool, job), name)
	}
}

func TestRandomValuesAreNoDifference(t *testing.T) {
	const random = `id: {{ uuidv4 }}, at: t{{ now | unixEpoch }}, cert: c{{ (genSignedCert "a" nil nil 1 (genCA "ca" 1)).Cert }}`
	job := Job{Before: release(t, "", configMap(random+", a: b")), After: release(t, "", configMap(random+", a: c"))}
	const anew = " is generated anew at each upgrade"
	assert.Equal(t, "~ ConfigMap web|data.a: b -> c|data.at"+anew+"|data.cert"+anew+"|data.id"+anew,
		run(t, newPool(t, Limits{}), job))
}

func TestNothingFromASecretIsShown(t *testing.T) {
	pool := newPool(t, Limits{})
	const fromSecret, withheld = "valuesFrom: [{kind: Secret, name: db}]", "~ ConfigMap web|data.a: b -> (withheld)"
	const secret = "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {url: 'db://me:%s@host'}}"
	for name, test := range map[string]struct{ spec, template, want string }{
		"as it is": {fromSecret, configMap("a: {{ .Values.password }}, c: shown"), withheld + "|+ data.c: shown"},
		"encoded":  {fromSecret, configMap("a: {{ .Values.password | upper | b32enc }}"), withheld},
		"in part":  {fromSecret, configMap("a: x{{ .Values.password | trunc 2 }}"), withheld},
		"hashed":   {fromSecret, configMap("a: x{{ .Values.password | sha1sum }}"), withheld},
		"a number": {fromSecret, configMap("a: {{ .Values.pin }}"), withheld},
		"as a key": {
			fromSecret, configMap("a: b, {{ .Values.password }}: c"), "~ ConfigMap web|+ data.(withheld): (withheld)",
		},
		"by targetPath": {
			"valuesFrom: [{kind: Secret, name: db, valuesKey: password, targetPath: 'l[0].p'}]",
			configMap("a: {{ (first .Values.l).p | upper }}"), withheld,
		},
		"by lookup": {"", configMap(`a: {{ (lookup "v1" "Secret" "shop" "db").data.password | b64dec | upper }}`), withheld},
		"unless replaced": {
			fromSecret + ", values: {mode: open}", configMap("a: {{ .Values.mode }}"), "~ ConfigMap web|data.a: b -> open",
		},
		"as a name": {
			fromSecret, configMap("a: b") + "---\n{kind: Pod, metadata: {name: {{ .Values.password }} } }",
			"+ Pod (withheld) from templates/web.yaml|+ kind: Pod|+ metadata:|+ labels:|+ helm.toolkit.fluxcd.io/name: web|" +
				"+ helm.toolkit.fluxcd.io/namespace: shop|+ name: (withheld)",
		},
		"a value that the chart puts into a Secret": {
			"values: {p: " + password + "}", configMap("a: {{ .Values.p | upper }}") + fmt.Sprintf(secret, "{{ .Values.p }}"),
			withheld + "|+ Secret web|+ apiVersion: v1|+ kind: Secret|+ metadata:|+ labels:|+ helm.toolkit.fluxcd.io/name: web|" +
				"+ helm.toolkit.fluxcd.io/namespace: shop|+ name: web|+ stringData:|+ url: (withheld)",
		},
		"a chart that refuses a scrambled value": {
			fromSecret, `{{ if ne (default "strict" .Values.mode) "strict" }}{{ div 1 0 }}{{ end }}` + configMap("a: x{{ .Values.password }}, c: shown"),
			withheld + "|+ data.c: shown",
		},
		"a chart that checks the value": {
			fromSecret, `{{ if ne .Values.mode "strict" }}{{ fail "" }}{{ end }}` + configMap("a: {{ .Values.password }}"), withheld,
		},
		"a lookup by a secret name": {
			"values: {token: forbidden}", `{{ lookup "v1" "Secret" "shop" .Values.token }}`,
			"a lookup: web/templates/web.yaml:1 fails; the message is withheld, as it may quote a secret",
		},
		"a chart that needs the very value": {
			fromSecret, `{{ if ne .Values.mode "strict" }}{{ div 1 0 }}{{ end }}` + configMap("a: {{ .Values.password }}"),
			"the chart does not render without its secrets, so no field is known to be free of them and all are withheld|" +
				"~ ConfigMap (withheld) from templates/web.yaml|(withheld).(withheld): b -> (withheld)",
		},
		"an error that quotes it": {
			fromSecret, `{{ fail .Values.password }}`,
			"web/templates/web.yaml:1 fails; the message is withheld, as it may quote a secret",
		},
		"an error that does not": {fromSecret, `{{ fail "no" }}`, "execution error at (web/templates/web.yaml:1:3): no"},
		"values that do not parse": {
			"valuesFrom: [{kind: Secret, name: db, valuesKey: broken}]", "",
			"could not resolve Secret chart values reference 'shop/db' with key 'broken': failed to read values data",
		},
	} {
		job := Job{Before: release(t, "", configMap("a: b")), After: release(t, test.spec, test.template)}
		assert.Equal(t, test.want, run(t, pool, job), name)
	}

	job := Job{Before: release(t, "", fmt.Sprintf(secret, password)), After: release(t, "", fmt.Sprintf(secret, "hunter3"))}
	assert.Equal(t, "~ Secret web|stringData.url changes (withheld)", run(t, pool, job))
}

func TestARunawayTemplateIsStoppedAndThePoolGoesOn(t *testing.T) {
	for template, test := range map[string]struct {
		limits Limits
		want   string
	}{
		`{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}`:  {Limits{Timeout: time.Second}, "takes more than 1s"},
		`{{ $s := "ab" }}{{ range until 60 }}{{ $s = cat $s $s }}{{ end }}`: {Limits{MemoryMiB: 100}, "takes more than 100 MiB"},
	} {
		pool := newPool(t, test.limits)
		assert.Contains(t, run(t, pool, Job{After: release(t, "", template)}), test.want)
		pool.limits.Timeout = defaultTimeout
		for range pool.Size() {
			assert.Equal(t, "- ConfigMap web", run(t, pool, Job{Before: release(t, "", configMap(""))}))
		}
	}
}
