package review

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/cli/internal/charttest"
	"github.com/quintet-dev/quintet/cli/internal/render"
	"github.com/quintet-dev/quintet/services/helmapp/publish"
)

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	m.Run()
}

func compare(t *testing.T, pool *render.Pool, before, after []string) *Report {
	report, err := Compare(t.Context(), pool,
		&publish.Chart{Bytes: charttest.Chart(t, "1.0.0", after...)}, &publish.Chart{Bytes: charttest.Chart(t, "1.0.0", before...)},
		nil)
	require.NoError(t, err)
	return report
}

func TestNewRisks(t *testing.T) {
	pool := render.NewPool(render.Limits{}, render.Setting{}, nil)
	defer pool.Close()
	object := func(kind, fields string) string {
		group := map[string]string{
			"ClusterRole": "rbac.authorization.k8s.io/", "Role": "rbac.authorization.k8s.io/",
			"RoleBinding":                  "rbac.authorization.k8s.io/",
			"MutatingWebhookConfiguration": "admissionregistration.k8s.io/", "CustomResourceDefinition": "apiextensions.k8s.io/",
		}[kind]
		return fmt.Sprintf("{apiVersion: %sv1, kind: %s, metadata: {name: a, labels: {v: '%d'} }, %s }", group, kind, len(fields),
			fields)
	}
	const pods, secrets = `{apiGroups: [""], resources: [pods], verbs: [get]}`,
		`{apiGroups: [""], resources: [secrets], verbs: [list, get]}`
	for name, test := range map[string]struct {
		before, after string
		want          []string
	}{
		"only a rule that is new": {
			object("ClusterRole", "rules: ["+pods+"]"), object("ClusterRole", "rules: ["+secrets+", "+pods+"]"),
			[]string{"cluster RBAC: get, list on secrets"},
		},
		"not a role in the release's namespace": {"", object("Role", "rules: ["+secrets+"]"), nil},
		"a binding to a ClusterRole": {
			"", object("RoleBinding", "roleRef: {kind: ClusterRole, name: admin}, subjects: [{kind: Group, name: all}]"),
			[]string{"cluster RBAC: binds ClusterRole admin to Group all"},
		},
		"a pod inside a custom resource inside a list": {
			object("Pod", "spec: {containers: [{name: c, image: old}]}"),
			"{kind: List, items: [" + object("Workflow",
				`x: {hostNetwork: true, hostPID: false, volumes: [{name: v, hostPath: {path: /} }],
				containers: [{name: c, image: old}, {name: d, image: new, securityContext: {privileged: true, runAsUser: 0,
				capabilities: {add: [SYS_ADMIN]} } }]}`) + "]}",
			[]string{
				"privileged: d: capabilities SYS_ADMIN", "privileged: d: privileged true", "privileged: d: runAsUser 0",
				"host access: hostNetwork true", "host access: v: hostPath /", "image: new",
			},
		},
		"a hook": {
			"", "{kind: Job, metadata: {name: a, annotations: {helm.sh/hook: pre-delete} } }", []string{"hook: runs at pre-delete"},
		},
		"a webhook that changes": {
			object("MutatingWebhookConfiguration", "webhooks: []"), object("MutatingWebhookConfiguration", "webhooks: [{name: w}]"),
			[]string{"webhook: changed"},
		},
		"not one that gets another label": {
			object("MutatingWebhookConfiguration", "a: b"), object("MutatingWebhookConfiguration", "a:  b"), nil,
		},
		"a CRD, but not the fields that it describes": {
			"", object("CustomResourceDefinition", "spec: {hostPath: {} }"), []string{"CRD: new"},
		},
		"what a lookup could hide": {
			"", `{{ if lookup "v1" "Node" "" "" }}{{ end }}`,
			[]string{"lookup: reads the cluster, so it may render other objects there"},
		},
	} {
		report := compare(t, pool, []string{"templates/a.yaml", test.before}, []string{"templates/a.yaml", test.after})
		var got []string
		for _, risk := range report.Risks {
			got = append(got, string(risk.Category)+": "+risk.Detail)
		}
		assert.Equal(t, test.want, got, name)
		assert.Empty(t, report.Failure, name)
	}
}

func TestFilesAreComparedInsideSubchartsAndWithoutARendering(t *testing.T) {
	pool := render.NewPool(render.Limits{}, render.Setting{}, nil)
	defer pool.Close()
	subchart := func(version, template string) string {
		return string(charttest.Chart(t, version, "templates/a.yaml", template))
	}
	report := compare(t, pool,
		[]string{"charts/web-1.0.0.tgz", subchart("1.0.0", "# old\n"), "gone.txt", "a"},
		[]string{"charts/web-1.1.0.tgz", subchart("1.0.0", `{{ fail "no" }}`+"\n"), "logo.png", "\xff"})
	assert.Contains(t, report.Failure, "no")
	var got []string
	for _, file := range report.Files {
		got = append(got, fmt.Sprintf("%s %s %.28s", file.Action, file.Path, file.Diff))
	}
	assert.Equal(t, []string{
		"update charts/web/templates/a.yaml -# old\n+{{ fail \"no\" }}\n", "delete gone.txt ",
		"create logo.png +(1 bytes that are not text,",
	}, got)
}
