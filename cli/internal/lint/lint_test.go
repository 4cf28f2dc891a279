package lint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/cli/internal/manifest"
	"github.com/quintet-dev/quintet/pkg/testenv"
)

const (
	group = `apiVersion: orkestra.azure.microsoft.com/v1alpha1
kind: ApplicationGroup
metadata:
  name: shop
spec:
  applications:
    - name: database
      spec:
        chart:
          url: https://charts.example.com
          name: database
          version: "1.10"
        release: {targetNamespace: shop}
    - name: web
      dependencies: [database]
      spec:
        chart: {url: "https://charts.example.com", name: web}
        release:
          targetNamespace: shop
          values: {image: {tag: "1.10"}, ratio: 0.50}
`
	source = `apiVersion: sys.bytetrade.io/v1alpha1
kind: SystemEnv
metadata:
  name: port
  annotations:
    quintet.dev/max-in-flight: "2"
    quintet.dev/target-timeout: 5m
envName: PORT
type: int
value: "8080"
`
	staged = `apiVersion: v1
kind: Secret
metadata:
  name: db
  labels: {quintet.dev/staged: "true"}
  annotations: {quintet.dev/soak: 1m}
type: Opaque
`
	functions = `apiVersion: fs.functionstream.github.io/v1alpha1
kind: Package
metadata: {name: tools}
spec:
  functionType: {cloud: {image: "tools:1"}}
  modules: {run: {}}
---
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Function
metadata:
  name: run
  labels:
    quintet.dev/wave: "1"
spec:
  package: tools
  module: run
  replicas: 1
  sources: [{pulsar: {topic: in}}]
`
	definition = `apiVersion: cozystack.io/v1alpha1
kind: CozystackResourceDefinition
metadata:
  name: cache
  annotations:
    quintet.dev/chart-version: 1.x
spec:
  application: {kind: Cache, singular: cache, plural: caches, openAPISchema: ""}
  release:
    prefix: ""
    chart: {name: redis, sourceRef: {name: store, kind: HelmRepository, namespace: flux}}
`
	version = `apiVersion: application.kubesphere.io/v1alpha1
kind: HelmApplicationVersion
metadata: {name: web-1}
spec:
  name: web
`
)

func check(t *testing.T, text string) (findings []string) {
	in, err := manifest.Read([]string{"-"}, false, strings.NewReader(text))
	require.NoError(t, err)
	for _, finding := range Check(in).Findings {
		findings = append(findings, fmt.Sprintf("%d %s: %s", finding.Line, finding.Severity, finding.Message))
	}
	return findings
}

func TestOneMistakeGivesOneFinding(t *testing.T) {
	for _, tc := range []struct{ base, old, new, want string }{
		{group, `version: "1.10"`, `version: 1.10`,
			`12 error: spec.applications[0].spec.chart.version: 1.10 is read as the number 1.1; write "1.10"`},
		{group, `tag: "1.10"`, `tag: 1.10`, `20 warning: spec.applications[1].spec.release.values.image.tag: 1.10 is read as the number 1.1; write "1.10"`},
		{group, `dependencies:`, `dependecies:`, `15 error: unknown field "spec.applications[1].dependecies"; did you mean "dependencies"?`},
		{group, `dependencies:`, `dependsOn:`, `15 error: unknown field "spec.applications[1].dependsOn"; did you mean "dependencies"?`},
		{group, `dependencies:`, `after:`, `15 error: unknown field "spec.applications[1].after"; the fields here are dependencies, name,`},
		{group, `[database]`, `database`, `15 error: spec.applications[1].dependencies must be a list, not text`},
		{group, `[database]`, `[db]`, `15 error: application "web" depends on "db", which is not defined`},
		{group, "- name: database\n", "- name: database\n      dependencies: [web]\n",
			`8 error: applications depend on each other in a cycle: database -> web -> database`},
		{group, "          name: database\n", "", `9 error: spec.applications[0].spec.chart.name is required`},
		{group, "https://charts", "ftp://charts", `10 error: application "database": chart.url must start with`},
		{group, "  name: shop", "  name: Shop", `4 error: metadata.name: "Shop" is not valid`},
		{group, "  name: shop", "  labels: {}", `3 error: metadata.name is required`},
		{group, "  name: shop", "  name: shop\n  annotations: {quintet.dev/max-in-flight: '1'}",
			`5 warning: quintet.dev/max-in-flight has an effect only on`},
		{source, `annotations:`, `anotations:`, `5 error: unknown field "metadata.anotations"; did you mean "annotations"?`},
		{source, `"2"`, `2`, `6 error: metadata.annotations.quintet.dev/max-in-flight must be text, and is read as a whole number; put it in quotes`},
		{source, `"2"`, `"0"`, `6 error: annotation quintet.dev/max-in-flight is "0": use a count`},
		{source, `5m`, `soon`, `7 error: annotation quintet.dev/target-timeout is "soon"`},
		{source, `target-timeout`, `targettimeout`,
			`7 error: nothing reads "quintet.dev/targettimeout"; did you mean "quintet.dev/target-timeout"?`},
		{source, `target-timeout: 5m`, `suspend: "yes"`, `7 error: annotation quintet.dev/suspend is "yes"`},
		{source, `target-timeout: 5m`, `wave: "1"`, `7 error: quintet.dev/wave has no effect as an annotation`},
		{source, `max-in-flight: "2"`, `suspend: "false"`, `7 warning: quintet.dev/target-timeout has no effect without`},
		{source, `target-timeout: 5m`, `pause-after-wave: "1"`, `7 warning: nothing reads "quintet.dev/pause-after-wave"`},
		{source, `target-timeout: 5m`, `on-failure: undo`, `7 error: annotation quintet.dev/on-failure is "undo": use halt or rollback`},
		{source, `max-in-flight: "2"`, `max-in-flight: unlimited`, `7 warning: quintet.dev/target-timeout has no effect without`},
		{source, `target-timeout: 5m`, `window: "* 9-16 * *"`, `7 error: annotation quintet.dev/window is`},
		{source, `target-timeout: 5m`, `window: "* * 30 2 *"`, `7 error: annotation quintet.dev/window is`},
		{source, `target-timeout: 5m`, `window: "CRON_TZ=Europe/Atlantis * * * * *"`, `7 error: annotation quintet.dev/window is`},
		{source, `target-timeout: 5m`, `bake: long`, `7 error: annotation quintet.dev/bake is "long"`},
		{source, `target-timeout: 5m`, `staged: "true"`, `7 error: quintet.dev/staged has no effect as an annotation`},
		{source, `name: port`, "name: port\n  labels: {quintet.dev/staged: 'yes'}", `5 error: label quintet.dev/staged is "yes"`},
		{group, "  name: shop", "  name: shop\n  labels: {quintet.dev/staged: 'true'}", `5 warning: quintet.dev/staged has an effect only on`},
		{functions, `{name: tools}`, `{name: tools, annotations: {quintet.dev/window: never}}`, `3 error: annotation quintet.dev/window is`},
		{definition, `1.x`, "1.x\n    quintet.dev/window: never", `7 error: annotation quintet.dev/window is`},
		{source, `"8080"`, `902107`, `10 error: value must be text, and is read as a whole number; put it in quotes`},
		{source, `"8080"`, `no`, `10 error: value must be text, and is read as true or false; put it in quotes`},
		{source, `"8080"`, `x902107`, `10 error: `},
		{source, `type: int`, `remoteOptions: x902107`, `9 error: remoteOptions: should match`},
		{staged, `"true"`, `"yes"`, `5 error: label quintet.dev/staged is "yes"`},
		{staged, `Opaque`, `kubernetes.io/service-account-token`, `7 error: A ServiceAccount's token cannot be copied`},
		{staged, `soak: 1m`, `staged: "true"`, `6 error: quintet.dev/staged has no effect as an annotation`},
		{functions, `wave: "1"`, `wave: first`, `13 error: label quintet.dev/wave on run is "first"`},
		{functions, `quintet.dev/wave: "1"`, `team: a b`, `13 error: metadata.labels: "a b" is not valid`},
		{functions, `replicas: 1`, `replicas: -1`, `17 error: spec.replicas: should be greater than or equal to 0`},
		{functions, `replicas: 1`, `packageRef: {name: other}`, `14 error: spec: package and packageRef.name must be equal`},
		{functions, `module: run`, `module: walk`, `16 warning: Package tools declares no module "walk"`},
		{definition, `1.x`, `newest`, `6 error: annotation quintet.dev/chart-version is "newest"`},
		{definition, `1.x`, `1.10`, `6 error: metadata.annotations.quintet.dev/chart-version: 1.10 is read as the number 1.1; write "1.10"`},
		{version, `  name: web`, `  data: aGVsbG8=`, `5 error: spec.data is not a valid chart`},
		{version, `  name: web`, `  data: x902107!`, `5 error: spec.data: must be of type byte`},
		{version + "---\n" + strings.Replace(version, "web-1", "web-2", 1), `web-2`, `web-1`,
			`9 warning: HelmApplicationVersion web-1 is also on line 3`},
	} {
		t.Run(tc.new, func(t *testing.T) {
			require.Empty(t, check(t, tc.base))
			findings := check(t, strings.Replace(tc.base, tc.old, tc.new, 1))
			require.Len(t, findings, 1)
			assert.Equal(t, tc.want, findings[0][:min(len(findings[0]), len(tc.want))], findings[0])
			assert.NotContains(t, findings[0], "902107")
		})
	}
}

func TestWhatTurnsStagingOnNeedsNoCap(t *testing.T) {
	for _, setting := range []string{`on-failure: rollback`, `approve-waves: "1"`, `window: "CRON_TZ=Europe/Berlin * 9-16 * * MON-FRI"`} {
		assert.Empty(t, check(t, strings.Replace(source, `max-in-flight: "2"`, setting, 1)), setting)
	}
	const label = `labels: {quintet.dev/staged: "true"}`
	assert.Empty(t, check(t, strings.NewReplacer(`max-in-flight: "2"`, "bake: 1h", "name: port", "name: port\n  "+label).Replace(source)))
	assert.Empty(t, check(t, strings.Replace(functions, "{name: tools}", "{name: tools, "+label+"}", 1)))
	assert.Empty(t, check(t, strings.Replace(definition, "name: cache", "name: cache\n  "+label, 1)))
}

func TestEachBadAnnotationHasItsOwnLine(t *testing.T) {
	findings := check(t, strings.NewReplacer(`"2"`, `half`, `5m`, `soon`).Replace(source))
	require.Len(t, findings, 2)
	assert.Regexp(t, `^6 .*half`, findings[0])
	assert.Regexp(t, `^7 .*soon`, findings[1])
}

func TestTheExamplesAreClean(t *testing.T) {
	in, err := manifest.Read([]string{testenv.Path(t, "deploy", "examples", "demo")}, false, nil)
	require.NoError(t, err)
	result := Check(in)
	assert.Empty(t, result.Findings)
	assert.NotZero(t, result.Objects)
}

func TestEachAnnotationOfADefinitionIsKnown(t *testing.T) {
	for _, key := range []string{"allow-restart", "allow-reinstall", "pin"} {
		assert.Empty(t, check(t, strings.Replace(definition, "1.x", "1.x\n    quintet.dev/"+key+`: "true"`, 1)), key)
	}
}
