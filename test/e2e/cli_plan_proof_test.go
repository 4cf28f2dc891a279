package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// These tests hold plan --diff against the manifests that Helm stores when the real Flux applies the change.

type plannedChange struct {
	Action, Kind, Name, Field, From, To string
	Hook                                bool
}

// leaves maps "Kind name field" to a value, for every field of a release's objects. "Kind name" itself is there too.
type leaves map[string]string

func (l leaves) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 {
			l[path] = "map[]"
		}
		for key, item := range value {
			if strings.ContainsAny(key, "./") {
				l.add(fmt.Sprintf("%s[%q]", path, key), item)
			} else {
				l.add(strings.Replace(path+"."+key, " .", " ", 1), item)
			}
		}
	case []any:
		for i, item := range value {
			step := any(i)
			if fields, _ := item.(map[string]any); fields["name"] != nil && !strings.HasSuffix(path, "volumeMounts") {
				step = fields["name"]
			}
			l.add(fmt.Sprintf("%s[%v]", path, step), item)
		}
	case nil:
	default:
		l[path] = fmt.Sprint(value)
	}
}

// storedManifests returns what Helm has stored for each HelmRelease of the namespace.
func (u cliUser) storedManifests() map[string]leaves {
	var releases helmv2.HelmReleaseList
	require.NoError(u, box.Client.List(u.Context(), &releases, client.InNamespace(u.namespace)))
	stored := map[string]leaves{}
	for _, release := range releases.Items {
		waitReleaseReady(u.T, u.namespace, release.Name)
		text, err := box.Helm(u.Context(), "get", "manifest", "-n", u.namespace, release.GetReleaseName())
		require.NoError(u, err)
		objects, err := testenv.DecodeObjects(text)
		require.NoError(u, err)
		stored[release.Name] = leaves{}
		for _, object := range objects {
			title := object.GetKind() + " " + object.GetName() + " "
			stored[release.Name][title] = "exists"
			stored[release.Name].add(title, object.Object)
		}
	}
	return stored
}

// prove plans a change, applies it, and requires that the fields which then differ are exactly those of the plan.
func (u cliUser) prove(manifest string, await func()) {
	var plan struct {
		Releases struct {
			Unread []any
			Diffs  []struct {
				Releases []string
				Changes  []plannedChange
			}
		}
	}
	output := u.feed(1, "plan -n NS -f - --diff -o json", strings.NewReader(u.fill(manifest)))
	assert.NotContains(u, output, "hunter")
	require.NoError(u, json.Unmarshal([]byte(output), &plan))
	require.Empty(u, plan.Releases.Unread)
	require.NotEmpty(u, plan.Releases.Diffs)

	before := u.storedManifests()
	u.apply(manifest)
	await()
	after, unexplained := u.storedManifests(), map[string][]string{}
	for _, side := range []map[string]leaves{before, after} {
		for name := range side {
			unexplained[name] = differing(before[name], after[name])
		}
	}
	for _, group := range plan.Releases.Diffs {
		for _, release := range group.Releases {
			name := filepath.Base(release)
			own := strings.NewReplacer("<release>", name, "<namespace>", u.namespace, "<fullname>",
				strings.Replace(name+"-podinfo", "podinfo-", "", 1))
			for _, change := range group.Changes {
				if change.Hook || change.Kind == "CustomResourceDefinition" {
					continue // Helm keeps these out of the manifest
				}
				path, count := own.Replace(change.Kind+" "+change.Name+" "+change.Field), len(unexplained[name])
				unexplained[name] = slices.DeleteFunc(unexplained[name], func(leaf string) bool {
					rest, below := strings.CutPrefix(leaf, path)
					wasEmpty := strings.HasPrefix(path, leaf+".")
					return wasEmpty || below && (change.Field == "" || rest == "" || strings.ContainsAny(rest[:1], ".["))
				})
				assert.Less(u, len(unexplained[name]), count, "%s: planned, but did not change: %s", name, path)
				u.requireValue(path, before[name], own.Replace(change.From))
				u.requireValue(path, after[name], own.Replace(change.To))
				if change.Action == "create" {
					u.requireObject(path, after[name], own.Replace(change.To))
				}
			}
		}
	}
	for name, left := range unexplained {
		assert.Empty(u, left, "%s: changed, but not planned", name)
	}
}

var placeholders = []string{"(withheld)", "(generated)", "(checksum)"}

func (u cliUser) requireValue(path string, stored leaves, planned string) {
	want, isLeaf := stored[path]
	if !isLeaf || strings.HasSuffix(path, " ") || planned == "" || planned == want || slices.Contains(placeholders, planned) {
		return
	}
	var value any
	require.NoError(u, yaml.Unmarshal([]byte(planned), &value))
	assert.Equal(u, want, fmt.Sprint(value), path)
}

func (u cliUser) requireObject(title string, stored leaves, planned string) {
	objects, err := testenv.DecodeObjects(planned)
	require.NoError(u, err)
	shown := leaves{}
	shown.add(title, objects[0].Object)
	for path, value := range shown {
		if !slices.Contains(placeholders, value) {
			assert.Equal(u, stored[path], value, path)
		}
	}
}

func realCharts(t *testing.T, operator string) (cliUser, *chartserver.Server) {
	if !box.RealFlux {
		t.Skip("needs the real Flux: set FLUX_BIN")
	}
	charts := chartserver.New(t)
	for _, file := range []string{"podinfo-6.14.0", "podinfo-6.14.1", "prometheus-29.27.0", "wordpress-27.0.0"} {
		charts.Add(readStoreFile(t, testenv.Upstream(t, "charts", file+".tgz")))
	}
	needs(t, operator)
	return cliUser{T: t, namespace: env.Namespace(t)}, charts
}

func TestPlanDiffOfAGroupIsWhatFluxThenDoes(t *testing.T) {
	t.Parallel()
	u, charts := realCharts(t, "appgroup")
	app := func(name, version, values, more string) string {
		return fmt.Sprintf("{name: my-%s, spec: {chart: {url: %q, name: %[1]s, version: %[3]s}, release: {releaseName: my-%[1]s, targetNamespace: NS, values: {%[4]s}}, %s}}",
			name, charts.URL, version, values, more)
	}
	u.apply(fleetRepository(charts.URL) + "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: ui}, stringData: {text: hunter2}}")
	podinfo := func(version, more string) string {
		return fmt.Sprintf(`{name: podinfo, spec: {release: {targetNamespace: NS, %s},
  chart: {sourceRef: {kind: HelmRepository, namespace: NS, name: charts}, name: podinfo, version: %s}}}`, more, version)
	}
	group := func(apps ...string) string {
		return "{apiVersion: orkestra.azure.microsoft.com/v1alpha1, kind: ApplicationGroup, " +
			"metadata: {name: NS, annotations: {quintet.dev/soak: 0s}}, spec: {applications: [" + strings.Join(apps, ",") + "]}}"
	}
	await := func() {
		output, err := u.command(t.Context(), "status --watch --timeout 5m applicationgroup/NS").CombinedOutput()
		require.NoError(t, err, string(output))
	}
	const wordpress, split = "service: {type: ClusterIP}, wordpressPassword: hunter2", "subcharts: [{name: alertmanager}]"
	const prometheus = "server: {retention: 1d, global: {scrape_interval: 5s}, persistentVolume: {enabled: false}}, " +
		"alertmanager: {podAnnotations: {a: b}}, prometheus-pushgateway: {enabled: false}"
	u.prove(group(podinfo("6.14.0", ""), app("prometheus", "29.27.0", "", split),
		app("wordpress", "27.0.0", wordpress, "")), await)
	u.prove(group(
		podinfo("6.14.1", `valuesFrom: [{kind: Secret, name: ui, valuesKey: text, targetPath: ui.message}],
  postRenderers: [{kustomize: {images: [{name: ghcr.io/stefanprodan/podinfo, newName: mirror.example/podinfo}]}}]`),
		app("prometheus", "29.27.0", prometheus, split),
		app("wordpress", "27.0.0", wordpress+"3, wordpressBlogName: Ours, memcached: {enabled: true}", ""),
	), await)
}

func TestPlanDiffOfADefinitionIsWhatFluxThenDoes(t *testing.T) {
	u, charts := realCharts(t, "cozystack-config")
	t.Cleanup(func() { removeCozystackDefinitions(t) })
	manifests := fleetRepository(charts.URL) + `
---
{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {values.yaml: "image: {repository: hunter2.example/podinfo}"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: values}, data: {values.yaml: "redis: {enabled: true}"}}`
	releases := map[string]string{
		"podinfo": "", "web": "commonMetadata: {labels: {team: a}}",
		"from": "valuesFrom: [{kind: ConfigMap, name: values}, {kind: Secret, name: values}]",
		"patched": `postRenderers: [{kustomize: {images: [{name: ghcr.io/stefanprodan/podinfo, newName: mirror.example/podinfo}],
  patches: [{target: {kind: Service}, patch: '[{"op": "remove", "path": "/metadata/labels/helm.sh~1chart"}]'}]}}]`,
	}
	for name, more := range releases {
		manifests += fleetRelease("Podinfo", name, "podinfo", "6.14.0", more)
	}
	u.apply(manifests)
	u.storedManifests()
	u.prove(fleetDefinition("Podinfo", "podinfo", "6.14.1"), func() { u.await("cozystackresourcedefinition/podinfo") })
}
