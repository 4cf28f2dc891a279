package e2e

import (
	"context"
	"fmt"
	"path"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	envpreview "github.com/quintet-dev/quintet/services/appenv/preview"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	grouppreview "github.com/quintet-dev/quintet/services/appgroup/preview"
	cozypreview "github.com/quintet-dev/quintet/services/cozystack-config/preview"
	functionpreview "github.com/quintet-dev/quintet/services/function/preview"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// Each story here previews a change, applies it, and compares what happened with the preview.

// settingsChart installs at once, unless its values add a pod that never starts.
var settingsChart = map[string]string{"templates/settings.yaml": `
{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }}
{{- if .Values.broken }}
---
{apiVersion: v1, kind: Pod, metadata: {name: {{ .Release.Name }} }, spec: {containers: [{name: main, image: broken}]}}
{{- end }}`}

// releaseSpecs returns what each HelmRelease of the namespace asks for.
func (u cliUser) releaseSpecs() map[string]string {
	var releases helmv2.HelmReleaseList
	require.NoError(u, box.Client.List(u.Context(), &releases, client.InNamespace(u.namespace)))
	specs := map[string]string{}
	for _, release := range releases.Items {
		specs[u.namespace+"/"+release.Name] = fmt.Sprint(release.Spec.Chart.Spec.Version, " ", release.GetValues())
	}
	return specs
}

func (u cliUser) groupStory() {
	needs(u.T, "appgroup")
	charts := chartserver.New(u)
	app := func(name, version, values string, after ...string) string {
		charts.Add(chartserver.Build(u, name, version, settingsChart))
		return fmt.Sprintf("{name: %s, dependencies: [%s], spec: {chart: {url: %q, name: %[1]s, version: %[4]s}, release: {targetNamespace: NS, values: {%s}}}}",
			name, strings.Join(after, ","), charts.URL, version, values)
	}
	group := func(apps ...string) string {
		return "{apiVersion: orkestra.azure.microsoft.com/v1alpha1, kind: ApplicationGroup, metadata: {name: NS}, spec: {applications: [" + strings.Join(apps, ",") + "]}}"
	}
	change := func(manifest, want string) {
		u.Helper()
		var plan struct {
			Objects []struct{ Group grouppreview.Result }
		}
		u.plan(manifest, want, &plan)
		before := u.releaseSpecs()
		u.apply(manifest)
		u.await("applicationgroup/NS")
		after, foreseen := u.releaseSpecs(), []string{}
		for _, step := range plan.Objects[0].Group.Steps {
			if step.Action != grouppreview.Leave {
				foreseen = append(foreseen, step.Release)
			}
			assert.Equal(u, step.From, strings.Split(before[step.Release], " ")[0], step.Release)
			assert.Equal(u, step.To, strings.Split(after[step.Release], " ")[0], step.Release)
		}
		assert.ElementsMatch(u, foreseen, differing(before, after))
		u.planNothing(manifest)
	}

	db, queue, api := app("db", "1.0.0", ""), app("queue", "1.0.0", ""), app("api", "1.0.0", "password: hunter2", "db")
	change(group(db, queue, api, app("old", "1.0.0", "")), `
ApplicationGroup NS (created)
  step 1  install  db     1.0.0
  step 1  install  queue  1.0.0
  step 1  install  old    1.0.0
  step 2  install  api    1.0.0
Plan: 1 created. Nothing was written.
`)
	db, api = app("db", "2.0.0", ""), strings.Replace(api, "hunter2", "hunter3", 1)
	change(group(db, queue, api, app("web", "1.0.0", "", "api")), `
ApplicationGroup NS (changed)
  step 1  upgrade  db     1.0.0 -> 2.0.0
  step 1  leave    queue  1.0.0
  step 2  upgrade  api    1.0.0           changes values
  step 3  install  web    1.0.0
  step 4  prune    old    1.0.0
Plan: 1 changed. Nothing was written.
`)
	assert.Regexp(u, u.fill(`(?s)HelmRelease NS/db +runs 2.0.0.*ApplicationGroup NS +would roll db back to 2.0.0`),
		u.run(0, "store users db 2.0.0"))
	assert.Contains(u, u.run(0, "graph NS"), "step 3  ── web")
	assert.Regexp(u, `^error: ApplicationGroup .*9\.9\.9.*\n$`,
		u.feed(2, "plan -f -", strings.NewReader(u.fill(group(strings.Replace(db, "2.0.0", "9.9.9", 1))))))

	u.Log("a watch fails with the rollout, and follows a retry")
	u.apply(group(db, queue, strings.Replace(api, "values: {password", "timeout: 1s, values: {broken", 1)))
	assert.Regexp(u, `stuck .*\[.*\] 2/3 +Failed at .*api`, u.run(1, "status applicationgroup/NS --watch"))
	assert.Regexp(u, u.fill(`(?s)appgroup .*stuck .*ApplicationGroup NS `), u.run(0, "status --all"))
	u.run(0, "retry NS")
	u.run(1, "status applicationgroup/NS --watch")
	var retried appgroup.ApplicationGroup
	require.NoError(u, box.Client.Get(u.Context(), client.ObjectKey{Name: u.namespace}, &retried))
	assert.NotEmpty(u, retried.Status.LastHandledRetry)
	assert.Equal(u, status.StateStalled, status.Of(retried.Status.Conditions).State, "the watch ended before the retry did")
}

func (u cliUser) valueStory() {
	needs(u.T, "appenv")
	user := strings.TrimPrefix(u.namespace, "test-")
	source := func(kind, value string) string {
		return fmt.Sprintf("{apiVersion: sys.bytetrade.io/v1alpha1, kind: %s, metadata: {name: NS, annotations: {quintet.dev/max-in-flight: '1', quintet.dev/soak: 0s}}, envName: NS, value: %s}", kind, value)
	}
	app := func(name string, wave int, restart bool) string {
		return fmt.Sprintf(`
---
{apiVersion: sys.bytetrade.io/v1alpha1, kind: AppEnv, appName: %s-app, appOwner: %s,
  metadata: {name: %[1]s, labels: {quintet.dev/wave: "%[3]d"}, annotations: {quintet.dev/deliver-to: Deployment/%[1]s}},
  envs: [{envName: MODE, value: hunter}, {envName: TOKEN, applyOnChange: %[4]t, valueFrom: {envName: NS}}]}`, name, user, wave, restart)
	}
	// The story's namespace is the owner's own, so it holds the UserEnv too.
	u.namespace = "user-space-" + user
	apply(u.T, "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", u.namespace)
	names := []string{"canary", "mailer", "quiet"}
	u.apply(source("SystemEnv", "hunter1") + app("canary", 0, true) + app("mailer", 1, true) + app("quiet", 0, false))
	for _, name := range names {
		applyEnvConsumer(u.T, "Deployment", u.namespace, name, name+"-env")
	}
	tokens := func() map[string]string {
		values := map[string]string{}
		for _, name := range names {
			var secret corev1.Secret
			_ = box.Client.Get(u.Context(), client.ObjectKey{Namespace: u.namespace, Name: name + "-env"}, &secret)
			values[name] = string(secret.Data["TOKEN"])
		}
		return values
	}
	for _, name := range names {
		u.await("appenv/" + name)
	}
	change := func(manifest, reference, want string) {
		u.Helper()
		var plan struct{ Env envpreview.Result }
		u.plan(manifest, want, &plan)
		var changed, restarted []string
		for _, app := range plan.Env.Apps {
			changed = append(changed, app.Name)
			for _, target := range app.Restarts {
				restarted = append(restarted, path.Base(target))
			}
		}
		values, templates := tokens(), u.podTemplates()
		u.apply(manifest)
		u.await(reference)
		assert.ElementsMatch(u, changed, differing(values, tokens()))
		assert.ElementsMatch(u, restarted, differing(templates, u.podTemplates()))
		u.planNothing(manifest)
	}
	const reach = `
Apps
  wave 0  restart  NS/canary  TOKEN  Deployment/canary
  wave 1  restart  NS/mailer  TOKEN  Deployment/mailer
  last    update   NS/quiet   TOKEN  no restart
`
	change(source("SystemEnv", "hunter2"), "systemenv/NS", "SystemEnv NS (changed)\n  batches of 1 (3 times): at least 0s"+reach+"Plan: 1 changed. Nothing was written.\n")
	change(source("UserEnv", "hunter3"), "userenv/NS", "UserEnv NS/NS (created)"+reach+"Plan: 1 created. Nothing was written.\n")
	change(source("SystemEnv", "hunter4"), "systemenv/NS", `
SystemEnv NS (changed)
Apps
  none gets another value
Plan: 1 changed. Nothing was written.
`)
	change(strings.Replace(app("canary", 0, true), "valueFrom: {envName: NS}", "value: hunter5", 1), "appenv/canary", `
AppEnv NS/canary (changed)
Apps
  restart  NS/canary  TOKEN  Deployment/canary
Plan: 1 changed. Nothing was written.
`)
	assert.Regexp(u, u.fill(`^VARIABLE +LAYER +SOURCE +NOTE\nMODE +App +AppEnv mailer\nTOKEN +User +UserEnv NS/NS +hides SystemEnv NS\n$`),
		u.run(0, "env explain -n NS mailer-app"))
	assert.Equal(u, "appenv/canary\nappenv/mailer\nappenv/quiet\n:4",
		strings.Split(u.run(0, "__complete status -n NS appenv/"), "\nCompletion")[0])
}

func (u cliUser) definitionStory() {
	u.reinstall("cozystack-config", "--set", "restart.name=portal,restart.debounce=100ms,restart.namespace="+u.namespace)
	u.Cleanup(func() { removeCozystackDefinitions(u.T) })
	charts := chartserver.New(u, chartserver.Build(u, "ledger", "1.0.0", settingsChart),
		chartserver.Build(u, "ledger", "2.0.0", settingsChart))
	applyEnvConsumer(u.T, "Deployment", u.namespace, "portal", "unused")
	manifests := fmt.Sprintf("{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts}, spec: {url: %q, interval: 1h}}", charts.URL)
	for name, wave := range map[string]int{"canary": 0, "bank": 1, "frozen": 0} {
		manifests += fmt.Sprintf(`
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease,
  metadata: {name: %s, labels: {quintet.dev/wave: "%d", apps.cozystack.io/application.kind: Ledger, apps.cozystack.io/application.group: apps.cozystack.io}},
  spec: {interval: 1h, chart: {spec: {chart: ledger, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts, namespace: NS}}}}}`, name, wave)
	}
	definition := func(version, plural string) string {
		return fmt.Sprintf(`{apiVersion: cozystack.io/v1alpha1, kind: CozystackResourceDefinition,
  metadata: {name: ledger, annotations: {quintet.dev/chart-version: %s, quintet.dev/max-in-flight: "1", quintet.dev/soak: 0s}},
  spec: {application: {kind: Ledger, singular: ledger, plural: %s, openAPISchema: ""}, release: {prefix: "", chart: {name: ledger, sourceRef: {name: charts, namespace: NS}}}}}`,
			version, plural)
	}
	// settle waits for the rollout, and for the restart, which follows a debounce.
	settle := func(manifest string) {
		u.apply(manifest)
		u.await("cozystackresourcedefinition/ledger")
		testenv.Eventually(u, func(c *assert.CollectT) {
			plan := u.command(context.WithoutCancel(u.Context()), "plan -f -")
			plan.Stdin = strings.NewReader(u.fill(manifest))
			output, err := plan.CombinedOutput()
			assert.NoError(c, err, string(output))
		})
	}
	change := func(manifest, want string) {
		u.Helper()
		var plan struct{ Definitions cozypreview.Result }
		u.plan(manifest, want, &plan)
		specs, templates, moved := u.releaseSpecs(), u.podTemplates(), []string{}
		for _, move := range plan.Definitions.Definitions[0].Moves {
			moved = append(moved, move.Release)
		}
		settle(manifest)
		assert.ElementsMatch(u, moved, differing(specs, u.releaseSpecs()))
		assert.Equal(u, plan.Definitions.Workloads[0].Restarts, len(differing(templates, u.podTemplates())) == 1)
	}
	u.apply(manifests)
	settle(definition("1.0.0", "ledgers"))
	testenv.Eventually(u, func(c *assert.CollectT) {
		output, _ := box.Kubectl(u.Context(), "get", "-n", u.namespace, "helmreleases", "-o",
			`jsonpath={..conditions[?(@.type=="Ready")].status}`)
		assert.Equal(c, "True True True", output)
	})

	assert.Equal(u, u.fill("HelmRelease NS/frozen suspended\n"), u.run(0, "suspend -n NS hr/frozen"))
	change(definition("2.0.0", "ledgers"), `
CozystackResourceDefinition ledger (changed)
  wave 0  move  NS/canary  ledger@1.0.0 -> ledger@2.0.0
  wave 1  move  NS/bank    ledger@1.0.0 -> ledger@2.0.0
          skip  NS/frozen  suspended
  2 releases, at most 1 at a time
  batches of 1 (2 times): at least 0s
API server
  no restart  Deployment NS/portal
Plan: 1 changed. Nothing was written.
`)
	change(definition("2.0.0", "books"), `
CozystackResourceDefinition ledger (changed)
  skip  NS/frozen  suspended
API server
  restart  Deployment NS/portal
Plan: 1 changed. Nothing was written.
`)
	u.run(0, "resume -n NS helmrelease frozen")
	testenv.Eventually(u, func(c *assert.CollectT) { assert.Contains(c, u.releaseSpecs()[u.namespace+"/frozen"], "2.0.0") })
}

func (u cliUser) functionStory() {
	u.reinstall("function", "--set", "pulsar.serviceUrl=pulsar://broker.invalid:6650")
	pack := func(image string) string {
		return `{apiVersion: fs.functionstream.github.io/v1alpha1, kind: Package, metadata: {name: tools, annotations: {quintet.dev/max-in-flight: "1", quintet.dev/soak: 0s}},
  spec: {functionType: {cloud: {image: "` + image + `"}}, modules: {run: {}}}}`
	}
	fn := func(name, more string) string {
		return fmt.Sprintf(`
---
{apiVersion: fs.functionstream.github.io/v1alpha1, kind: Function, metadata: {name: %s},
  spec: {package: tools, module: run, sources: [{pulsar: {topic: NS-%[1]s}}], %s}}`, name, more)
	}
	change := func(manifests, want string) {
		u.Helper()
		var plan struct {
			Objects []struct {
				Package  functionpreview.PackageChange
				Function functionpreview.FunctionChange
			}
		}
		u.plan(manifests, want, &plan)
		foreseen := map[string]string{}
		for _, obj := range plan.Objects {
			for _, effect := range append(obj.Package.Functions, obj.Function) {
				if effect.Action == functionpreview.Create || effect.Action == functionpreview.Restart {
					foreseen["function-"+path.Base(effect.Function)] = effect.Image
				}
			}
		}
		before := u.podTemplates()
		u.apply(manifests)
		for _, reference := range []string{"package/tools", "function/a", "function/b"} {
			u.await(reference)
		}
		after := u.podTemplates()
		assert.ElementsMatch(u, differing(nil, foreseen), differing(before, after))
		for name, image := range foreseen {
			assert.Contains(u, after[name], "Image:"+image+",")
		}
		u.planNothing(manifests)
	}

	change(pack("tools:1")+fn("a", "config: {key: hunter2}")+fn("b", ""), `
Package NS/tools (created)
Function NS/a (created)
  start  NS/a  tools:1
Function NS/b (created)
  start  NS/b  tools:1
Plan: 3 created. Nothing was written.
`)
	change(pack("tools:2"), `
Package NS/tools (changed)
  restart  NS/a  tools:2
  restart  NS/b  tools:2
  2 restarts, at most 1 at a time
  batches of 1 (2 times): at least 0s
Plan: 1 changed. Nothing was written.
`)
	u.Log("a Function that is in the input with its Package is listed once")
	u.plan(pack("tools:3")+fn("a", "config: {key: hunter2}")+fn("b", "replicas: 2"), `
Package NS/tools (changed)
  restart  NS/a  tools:3
  restart  NS/b  tools:3
  2 restarts, at most 1 at a time
  batches of 1 (2 times): at least 0s
Function NS/b (changed)
Plan: 2 changed, 1 unchanged. Nothing was written.
`, nil)
	u.Log("a field that the file drops is a change too")
	change(fn("a", "")+fn("b", "replicas: 2"), `
Function NS/a (changed)
  restart  NS/a  tools:2
Function NS/b (changed)
  update  NS/b  no restart
Plan: 2 changed. Nothing was written.
`)
	u.plan(strings.Replace(pack("tools:2"), "run:", "walk:", 1), `
Package NS/tools (changed)
  warning: NS/a: Package tools declares no module "run": set spec.module to one of [walk]
  warning: NS/b: Package tools declares no module "run": set spec.module to one of [walk]
Plan: 1 changed. Nothing was written.
`, nil)

	u.Log("a suspended rollout does not end")
	u.run(0, "suspend -n NS package/tools")
	u.apply(pack("tools:3"))
	assert.Regexp(u, `^suspended .*(?s:.*)error: watch Package .*: timed out after 300ms\n$`,
		u.run(2, "status -n NS package/tools --watch --timeout 300ms"))
	u.run(0, "resume -n NS package/tools")
	assert.Contains(u, u.await("package/tools"), "[##########] 2/2")
	assert.Regexp(u, `^function +2 ready\n  ready +Function `, u.run(0, "status functions -n NS --watch --timeout 1s"))

	u.Log("a missing permission is one line")
	for _, line := range []string{"status", "status -n NS function/a", "suspend -n NS function/a", "plan -n NS -f -"} {
		assert.Regexp(u, `^error: permission denied: User "nobody" cannot [^\n]*\n$`,
			u.as("nobody").feed(2, line, strings.NewReader(u.fill(fn("a", "")))))
	}
}
