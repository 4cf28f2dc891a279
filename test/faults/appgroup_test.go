package faults

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/repo/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

const (
	group = "ApplicationGroup/$run"
	// stagingURL is never dialled: the test, in Flux's place, goes to the operator's address.
	stagingURL = "http://staging.invalid"
)

var groupArgs = []string{"--staging-advertise-url=" + stagingURL}

// chartProxy serves the repository http://charts.invalid. A proxy keeps its address the same in every run, and
// so in the stored records.
func chartProxy(t *testing.T) []string {
	settings := func(name string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: {version: {{ .Chart.Version | quote }} } }"
	}
	charts := chartserver.New(t)
	for _, version := range []string{"1.0.0", "2.0.0"} {
		charts.Add(chartserver.Build(t, "db", version, nil), chartserver.Build(t, "search", version, nil),
			chartserver.Build(t, "web", version, map[string]string{
				"templates/settings.yaml":              settings("web"),
				"charts/cache/Chart.yaml":              "{apiVersion: v2, name: cache, version: " + version + "}",
				"charts/cache/templates/settings.yaml": settings("cache"),
			}))
	}
	target, err := url.Parse(charts.URL)
	require.NoError(t, err)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	t.Cleanup(proxy.Close)
	return []string{"HTTP_PROXY=" + proxy.URL}
}

// The applications of the groups. Each takes a version.
const (
	migratedDB = `
    - name: db
      spec:
        chart: {url: "http://charts.invalid", name: db, version: %s}
        release: {targetNamespace: $run}
        workflow:
          - {name: deploy}
          - {name: migrate, dependencies: [deploy], type: custom, image: {name: migrate, image: migrate}, params: {data: {}}}`
	splitWeb = `
    - name: web
      dependencies: [db]
      spec:
        chart: {url: "http://charts.invalid", name: web, version: %s}
        release: {targetNamespace: $run}
        subcharts: [{name: cache}]`
	search = `
    - name: search
      dependencies: [web]
      spec:
        chart: {url: "http://charts.invalid", name: search, version: %s}
        release: {targetNamespace: $run, values: {state: %s}}`
	// dependantsFirst follows the applications.
	dependantsFirst = "\n  rollbackOrder: DependantsFirst"
)

func applyGroup(applications string, args ...any) func(*run) {
	return func(r *run) {
		r.apply(`
apiVersion: orkestra.azure.microsoft.com/v1alpha1
kind: ApplicationGroup
metadata: {name: $run}
spec:
  applications:` + fmt.Sprintf(applications, args...))
	}
}

func groupReady(r *run) bool { return r.ready(group) }

func groupPayload(_ *run, obj *unstructured.Unstructured) string {
	if obj.GetKind() == "Job" {
		args := strings.Fields(field(obj, "spec", "template", "spec", "containers", "args"))
		return args[slices.Index(args, "--action")+1]
	}
	version, _, _ := strings.Cut(field(obj, "spec", "chart", "spec", "version"), "+")
	return strings.TrimSpace(version + " " + field(obj, "spec", "values", "state"))
}

func groupAt(version string) []string {
	return []string{
		"release HelmRelease/db: " + version,
		"create Job/db-migrate-X: install",
		"release HelmRelease/X-cache: " + version,
		"release HelmRelease/web: " + version,
	}
}

var groupRollback = &story{
	name: "appgroup-rollback", operator: "appgroup", args: groupArgs, env: chartProxy, chartsFlag: "--staging-bind-address",
	sources: []string{"applicationgroups"}, targets: []string{"helmreleases", "jobs"},
	midway:  "release HelmRelease/search: 1.0.0 broken",
	payload: groupPayload,
	acts: []act{{
		name: "install", do: applyGroup(migratedDB+splitWeb, "1.0.0", "1.0.0"), until: groupReady,
		stages: oneByOne(groupAt("1.0.0")...),
	}, {
		name: "upgrade, and add a release that fails",
		do:   applyGroup(migratedDB+splitWeb+search, "2.0.0", "2.0.0", "1.0.0", "broken"),
		stages: oneByOne(slices.Concat(
			groupAt("2.0.0"), []string{"release HelmRelease/search: 1.0.0 broken"},
			groupAt("1.0.0"), []string{"delete HelmRelease/search"},
		)...),
		until: groupRolledBack,
	}},
	verify: verifyStagedCharts,
}

var groupReversedRollback = &story{
	name: "appgroup-dependants-first", operator: "appgroup", args: groupArgs, env: chartProxy, chartsFlag: "--staging-bind-address",
	sources: []string{"applicationgroups"}, targets: []string{"helmreleases", "jobs"},
	midway:  "delete HelmRelease/search",
	payload: groupPayload,
	acts: []act{{
		name: "install", do: applyGroup(migratedDB+splitWeb+dependantsFirst, "1.0.0", "1.0.0"), until: groupReady,
		stages: oneByOne(groupAt("1.0.0")...),
	}, {
		name: "upgrade, and add a release that fails",
		do:   applyGroup(migratedDB+splitWeb+search+dependantsFirst, "2.0.0", "2.0.0", "1.0.0", "broken"),
		stages: oneByOne(append(groupAt("2.0.0"),
			"release HelmRelease/search: 1.0.0 broken", "delete HelmRelease/search",
			"release HelmRelease/web: 1.0.0", "release HelmRelease/X-cache: 1.0.0",
			"release HelmRelease/db: 1.0.0", "create Job/db-migrate-X: install",
		)...),
		until: groupRolledBack,
	}},
}

func groupRolledBack(r *run) bool {
	return strings.Contains(field(r.objects[group], "status", "conditions"), "Rolled back to generation 1")
}

var groupRemoval = &story{
	name: "appgroup-removal", operator: "appgroup", args: groupArgs, env: chartProxy, chartsFlag: "--staging-bind-address",
	sources: []string{"applicationgroups"}, targets: []string{"helmreleases", "jobs"},
	midway:  "create Job/db-migrate-X: delete",
	payload: groupPayload,
	acts: []act{{
		name: "install", do: applyGroup(migratedDB+splitWeb, "1.0.0", "1.0.0"), until: groupReady,
		stages: oneByOne(groupAt("1.0.0")...),
	}, {
		name: "drop an application", do: applyGroup(migratedDB, "1.0.0"), until: groupReady,
		stages: oneByOne("create Job/db-migrate-X: install", "delete HelmRelease/web", "delete HelmRelease/X-cache"),
	}, {
		name: "delete the group", do: func(r *run) { r.remove(group) }, until: func(r *run) bool { return r.gone[group] },
		stages: oneByOne("create Job/db-migrate-X: delete", "delete HelmRelease/db"),
	}},
}

// The history's ConfigMap is still out of date when the group goes, and must go with it.
func TestAGroupIsRemovedWhileItsHistoryIsRefused(t *testing.T) {
	if !slices.Contains(stories(t), groupRemoval) {
		t.Skip("SERVICE names another operator")
	}
	fault{answer: func(r *run, req *http.Request) (code int) {
		if req.Method == http.MethodGet || !strings.Contains(req.URL.Path, "/configmaps/quintet-history-") {
			return 0
		}
		r.locked(func() {
			if r.progress.name == "drop an application" {
				r.struck.Store(true)
				code = http.StatusConflict
			}
		})
		return code
	}}.test(t, groupRemoval, undisturbed(t, groupRemoval))
}

// verifyStagedCharts fetches the parts of the split chart, as Flux would.
func verifyStagedCharts(c *assert.CollectT, r *run) {
	source := field(r.objects["HelmRelease/web"], "spec", "chart", "spec", "sourceRef", "name")
	repository := r.objects[r.key("HelmRepository", source)]
	credentials := r.objects[r.key("Secret", field(repository, "spec", "secretRef", "name"))]
	base := url.URL{
		Scheme: "http", Host: r.replicas[0].charts, Path: strings.TrimPrefix(field(repository, "spec", "url"), stagingURL),
		User: url.UserPassword(fmt.Sprint(secretValue(credentials, "username")), fmt.Sprint(secretValue(credentials, "password"))),
	}
	var index repo.IndexFile
	require.NoError(c, yaml.Unmarshal(download(c, base.JoinPath("index.yaml").String(), http.StatusOK), &index))

	parts := 0
	for _, release := range r.objects {
		if field(release, "spec", "chart", "spec", "sourceRef", "name") != source {
			continue
		}
		version := field(release, "spec", "chart", "spec", "version")
		entry, err := index.Get(field(release, "spec", "chart", "spec", "chart"), version)
		require.NoError(c, err)
		chart, err := loader.LoadArchive(bytes.NewReader(download(c, base.JoinPath(entry.URLs[0]).String(), http.StatusOK)))
		require.NoError(c, err)
		assert.Equal(c, version, chart.Metadata.Version)
		parts++
	}
	assert.Equal(c, 2, parts)
}
