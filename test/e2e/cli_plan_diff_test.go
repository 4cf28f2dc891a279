package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// fleetRelease returns a HelmRelease that belongs to the definition of a kind. more adds fields to its spec.
func fleetRelease(kind, name, chart, version, more string) string {
	return fmt.Sprintf(`
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease,
  metadata: {name: %s, labels: {apps.cozystack.io/application.kind: %s, apps.cozystack.io/application.group: apps.cozystack.io}},
  spec: {interval: 1h, chart: {spec: {chart: %s, version: %s, sourceRef: {kind: HelmRepository, name: charts, namespace: NS}}}, %s}}`,
		name, kind, chart, version, more)
}

func fleetDefinition(kind, chart, version string) string {
	return fmt.Sprintf(`{apiVersion: cozystack.io/v1alpha1, kind: CozystackResourceDefinition,
  metadata: {name: %[1]s, annotations: {quintet.dev/chart-version: %[4]s}},
  spec: {application: {kind: %[2]s, singular: %[1]s, plural: %[1]ss, openAPISchema: ""},
    release: {prefix: "", labels: {fleet: %[1]s}, chart: {name: %[3]s, sourceRef: {name: charts, namespace: NS}}}}}`,
		strings.ToLower(kind), kind, chart, version)
}

func fleetRepository(url string) string {
	return fmt.Sprintf("---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts}, spec: {url: %q}}", url)
}

func TestPlanShowsAFleetsDifferences(t *testing.T) {
	needs(t, "cozystack-config")
	u := cliUser{T: t, namespace: env.Namespace(t)}
	const before = `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}-settings}, data: {image: "vault:1"}}
{{- if .Values.disk }}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: {{ .Release.Name }} },
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
{{- end }}`
	const after = `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}-settings},
  data: {image: "vault:2", host: {{ .Release.Name }}.svc {{ with .Values.token }}, token: {{ b64enc . }} {{ end }} }}
{{- if .Values.legacy }}{{ fail "legacy is gone" }}{{ end }}`
	chart := func(name, version, template string) []byte {
		return chartserver.Build(t, name, version, map[string]string{"templates/all.yaml": template})
	}
	charts := chartserver.New(t, chart("vault", "1.0.0", before), chart("vault", "2.0.0", after), chart("safe", "1.0.0", before))
	releases := map[string]string{
		"vault": "", "a": "", "b": "values: {disk: true}", "old": "values: {legacy: true}",
		"secret":    "valuesFrom: [{kind: Secret, name: token}]",
		"reinstall": "upgrade: {chartNameChangeStrategy: Reinstall}",
	}
	manifests := fleetRepository(charts.URL) + "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {values.yaml: 'token: hunter2'}}"
	for name, more := range releases {
		manifests += fleetRelease("Vault", name, "vault", "1.0.0", more)
	}
	// This one is known by its chart and labels alone, as on Cozystack before 0.38.
	manifests += strings.NewReplacer("apps.cozystack.io/application.kind: Vault", "fleet: vault").Replace(
		fleetRelease("Vault", "unlabelled", "vault", "1.0.0", ""))
	u.apply(manifests)
	waitReleaseReady(t, u.namespace, "unlabelled")
	for name := range releases {
		waitReleaseReady(t, u.namespace, name)
	}
	plan := func(as cliUser, code int, flags, chart, version string) string {
		t.Helper()
		return as.feed(code, "plan -n NS -f - "+flags, strings.NewReader(u.fill(fleetDefinition("Vault", chart, version))))
	}

	text := plan(u, 1, "--diff", "vault", "2.0.0")
	dangers, rest, _ := strings.Cut(text, "CozystackResourceDefinition vault (created)\n")
	steps, differences, _ := strings.Cut(rest, "all at once\n")
	assert.Equal(t, u.fill(`Dangers
  PersistentVolumeClaim b is deleted, and its data may go with it
    1 release: NS/b
  fails to render: execution error at (vault/templates/all.yaml:3:27): legacy is gone
    1 release: NS/old
`), dangers)
	assert.Equal(t, 1, strings.Count(steps, "/unlabelled"), steps)
	assert.Equal(t, u.fill(`1 release, besides a diff below
  # NS/b
  - PersistentVolumeClaim b
1 release, besides a diff below
  # NS/secret
  ~ ConfigMap secret-settings
  +   data.token: (withheld)
6 releases
  # NS/a, NS/b, NS/reinstall, NS/secret, NS/unlabelled and 1 more
  ~ ConfigMap <release>-settings
  +   data.host: <release>.svc
      data.image: vault:1 -> vault:2
Plan: 1 created. Nothing was written.
`), differences)
	assert.Regexp(t, "(?s)^\\*\\*Plan: 1 created.\\*\\* 2 dangers.\n.*<details><summary>6 releases</summary>\n\n```diff\n.*<summary>Steps",
		plan(u, 1, "--diff -o markdown", "vault", "2.0.0"))

	t.Log("every plan checks the chart's version and name")
	assert.Regexp(t, `(?s)^Dangers\n.*9\.9\.9.*\n    7 releases: .*error: the plan names a chart version that does not exist`,
		plan(u, 2, "", "vault", "9.9.9"))
	assert.Regexp(t, `^Dangers\n  Flux uninstalls .* from vault to safe.*\n    1 release: `, plan(u, 1, "", "safe", "1.0.0"))
	unused := strings.NewReader(u.fill(strings.ReplaceAll(fleetDefinition("Unused", "vault", "9.9.9"), "fleet: unused", "")))
	assert.Contains(t, u.feed(2, "plan -f -", unused), "9.9.9")

	t.Log("what may not be read is named")
	apply(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: no-secrets}
rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: [list]}
  - {apiGroups: [cozystack.io, source.toolkit.fluxcd.io, apps], resources: ["*"], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: no-secrets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: no-secrets}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: no-secrets}]
`)
	env.WaitAllowed(t, "no-secrets", "", rbacv1.PolicyRule{
		APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"list"},
	})
	assert.Contains(t, plan(u.as("no-secrets"), 1, "--diff", "vault", "2.0.0"),
		u.fill("Not read, so the effect is not known\n  Secret NS/token: you may not get secrets\n    1 release: NS/secret\n"))
}

func TestPlanKnowsTheCRDsAndTheStringsOfItsInput(t *testing.T) {
	needs(t, "appgroup")
	u := cliUser{T: t, namespace: env.Namespace(t)}
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: racks.example.test},
  spec: {group: example.test, names: {kind: Rack}, versions: [{name: v1, served: true}]}}`
	charts := chartserver.New(t, chartserver.Build(t, "operator", "1.0.0", map[string]string{"templates/crd.yaml": crd}),
		chartserver.Build(t, "rack", "1.0.0", map[string]string{
			"templates/rack.yaml": "{apiVersion: example.test/v1, kind: Rack, metadata: {name: a}, spec: {{ toJson .Values }} }",
		}))
	app := func(name string) string {
		return fmt.Sprintf(`{name: %s, spec: {chart: {url: %q, name: %[1]s, version: 1.0.0},
  release: {targetNamespace: NS, values: {colour: amber, password: hunter2}}}},`, name, charts.URL)
	}
	plan := func(apps, more string) string {
		return u.feed(1, "plan -f - --diff -o markdown", strings.NewReader(u.fill(
			"{apiVersion: orkestra.azure.microsoft.com/v1alpha1, kind: ApplicationGroup, metadata: {name: NS}, spec: {applications: ["+
				apps+"]}}\n---\n"+more)))
	}
	alone := plan(app("rack"), "")
	assert.Contains(t, alone, "the chart uses example.test/v1/Rack, which the cluster does not serve")
	assert.Regexp(t, `colour: amber\n\+ +password: \(withheld\)`, alone)
	assert.NotContains(t, plan(app("rack")+app("operator"), ""), "danger")
	assert.NotContains(t, plan(app("rack"), crd), "danger")
}
