package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

// exits runs a command, requires its exit code, and returns both of its streams.
func (u cliUser) exits(code int, line string) string {
	u.Helper()
	cmd := u.command(u.Context(), line)
	output, _ := cmd.CombinedOutput()
	require.Equal(u, code, cmd.ProcessState.ExitCode(), "quintet %s\n%s", line, output)
	return string(output)
}

func (u cliUser) awaitOutput(line, pattern string) {
	u.Helper()
	testenv.Eventually(u, func(c *assert.CollectT) {
		output, _ := u.command(u.Context(), line).CombinedOutput()
		assert.Regexp(c, u.fill(pattern), string(output))
	})
}

// stagedValue returns a function that sets a SystemEnv, which a canary and an app in wave 1 use.
func (u cliUser) stagedValue() (set func(value string)) {
	needs(u.T, "appenv")
	set = func(value string) {
		apply(u.T, u.fill(`
apiVersion: sys.bytetrade.io/v1alpha1
kind: SystemEnv
metadata:
  name: NS
  labels: {kustomize.toolkit.fluxcd.io/name: platform}
  annotations: {quintet.dev/max-in-flight: "1", quintet.dev/soak: 0s, quintet.dev/approve-waves: "1"}
envName: NS
value: %s`), value)
	}
	set("hunter1")
	for wave, name := range []string{"canary", "web"} {
		apply(u.T, u.fill(`
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata: {name: %[1]s, namespace: NS, labels: {quintet.dev/wave: "%[2]d"}, annotations: {quintet.dev/deliver-to: Deployment/%[1]s}}
appName: %[1]s
appOwner: platform
envs: [{envName: PASSWORD, applyOnChange: true, valueFrom: {envName: NS}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: NS}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: registry.example.com/app:1, envFrom: [{secretRef: {name: %[1]s-env}}]}]}`), name, wave)
	}
	u.awaitOutput("status systemenv/NS", `ready .* 2/2`)
	return set
}

func TestAValueIsApprovedAndUndone(t *testing.T) {
	u := cliUser{T: t, namespace: env.Namespace(t)}
	set := u.stagedValue()
	apply(t, "%s", u.fill(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NS}
rules:
  - {apiGroups: [sys.bytetrade.io], resources: [systemenvs], verbs: [get, patch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: NS}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NS}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: NS}]`))
	env.WaitAllowed(t, u.namespace, "", rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get"}})
	approver := u.as(u.namespace)
	assert.Contains(t, approver.exits(2, "approve systemenv/NS"), "no wave of SystemEnv "+u.namespace+" awaits approval")

	set("hunter2")
	approver.awaitOutput("history systemenv/NS", `\n1 .* sandbox +Good\n2 .* AwaitingApproval +wave 1 waits`)
	assert.Contains(t, u.exits(0, "status systemenv/NS"), "Wave 1 awaits approval; run quintet approve systemenv/")
	assert.Contains(t, approver.exits(2, "approve systemenv/NS --revision 1"), "is now at revision 2")
	assert.Contains(t, approver.exits(0, "approve systemenv/NS --revision 2"), "approved: wave 1 of revision 2")
	u.exits(0, "status systemenv/NS --watch --healthy --timeout 90s")
	approver.awaitOutput("history systemenv/NS", `\n2 .* Good +wave 1 approved`)
	assert.NotContains(t, approver.exits(0, "history systemenv/NS -o json"), "hunter")
	assert.Contains(t, u.exits(2, "retry systemenv/NS"), "was not rolled back")

	assert.Regexp(t, `permission denied: .* cannot get resource "secrets" .* "quintet-system"`, approver.exits(2, "undo systemenv/NS"))
	assert.Contains(t, u.exits(2, "undo systemenv/NS --to 7"), "has no revision 7")
	value := func() string {
		output, err := box.Kubectl(t.Context(), "get", "systemenv", u.namespace, "-o", "jsonpath={.value}")
		require.NoError(t, err)
		return output
	}
	assert.Contains(t, u.exits(0, "undo systemenv/NS --dry-run"), "would be set back to revision 1")
	assert.Equal(t, "hunter2", value())
	output := u.exits(0, "undo systemenv/NS")
	assert.Contains(t, output, "warning: Flux manages")
	assert.NotContains(t, output, "hunter")
	assert.Equal(t, "hunter1", value())
	u.awaitOutput("history systemenv/NS", `\n3 .* quintet +AwaitingApproval +undo of revision 2 to 1`)
}

func TestAValueIsPromotedPastItsGates(t *testing.T) {
	u := cliUser{T: t, namespace: env.Namespace(t)}
	set := u.stagedValue()
	operator := needs(t, "appenv")
	operator.Stop()
	t.Cleanup(func() { require.NoError(t, operator.Start(context.WithoutCancel(t.Context()))) })
	set("hunter2")
	assert.Contains(t, u.exits(2, "promote systemenv/NS"), "has not taken up the present content")

	require.NoError(t, operator.Start(t.Context()))
	u.awaitOutput("status systemenv/NS", `^waiting .*Wave 1 awaits approval`)
	u.flags = []string{"--as", "alice", "--as-group", "system:masters"}
	assert.Contains(t, u.exits(0, "promote systemenv/NS --forget-earlier"), "revision 2 goes to every target now")
	u.awaitOutput("status systemenv/NS", `^ready .*\n +revision 2 +(Baking|Good) +promoted by alice at .*earlier values forgotten`)
	assert.Regexp(t, `"outcome": "Good",\s+"state": "Good"`, u.exits(0, "history systemenv/NS -o json"))
	assert.Contains(t, u.exits(2, "undo systemenv/NS --to 1"), "no longer kept")

	output, err := box.Kubectl(t.Context(), "get", "-n", u.namespace, "secret/web-env", "--template={{.data.PASSWORD|base64decode}}")
	require.NoError(t, err)
	assert.Equal(t, "hunter2", output)

	set("hunter3")
	u.awaitOutput("history systemenv/NS", `\n3 .* AwaitingApproval`)
}

func TestAnInvalidValueIsUndoneToTheLatestRevisionAndNotPromoted(t *testing.T) {
	needs(t, "appenv")
	u := cliUser{T: t, namespace: env.Namespace(t)}
	const manifest = `{apiVersion: sys.bytetrade.io/v1alpha1, kind: SystemEnv, envName: NS, type: int,
		metadata: {name: NS, annotations: {quintet.dev/soak: 0s, quintet.dev/bake: 1h}}, value: "%s"}`
	for _, value := range []string{"1", "2"} {
		apply(t, u.fill(manifest), value)
		u.awaitOutput("history systemenv/NS", `\n`+value+` .* (Baking|Good)`)
	}
	apply(t, u.fill(manifest), "three")
	u.exits(1, "status systemenv/NS --watch")
	assert.Contains(t, u.exits(2, "promote systemenv/NS"), "nothing was promoted")
	assert.Contains(t, u.exits(0, "undo systemenv/NS"), "is set back to revision 2")
	u.exits(0, "status systemenv/NS --watch")
	assert.Contains(t, u.exits(0, "undo systemenv/NS --dry-run"), "would be set back to revision 1")
}

func TestThePlanOfAValueHasItsBatchesAndNoMovesAfterARollback(t *testing.T) {
	u := cliUser{T: t, namespace: env.Namespace(t)}
	u.stagedValue()
	value := func(value, annotations string) string {
		return u.fill(fmt.Sprintf(`{apiVersion: sys.bytetrade.io/v1alpha1, kind: SystemEnv, envName: NS, value: %s,
			metadata: {name: NS, labels: {quintet.dev/staged: "true"}, annotations: {%s}}}`, value, annotations))
	}
	plan := func(code int, manifest string) string { return u.feed(code, "plan -f -", strings.NewReader(manifest)) }
	u.awaitOutput("history systemenv/NS", `\n1 .* Good`)
	assert.Contains(t, plan(1, value("hunter2", "quintet.dev/soak: 2m")), "batches of 1 (2 times): at least 4m0s")

	// The canary will not be available in time.
	const doomed = "quintet.dev/target-timeout: 1s, quintet.dev/soak: 0s"
	_, err := box.Kubectl(t.Context(), "-n", u.namespace, "patch", "deployment/canary", "--patch", `{"spec": {"minReadySeconds": 500}}`)
	require.NoError(t, err)
	apply(t, "%s", value("hunter2", doomed))
	u.awaitOutput("history systemenv/NS", `\n2 .* RolledBack`)
	assert.Contains(t, plan(0, value("hunter2", doomed)), "No changes")
	assert.Contains(t, plan(1, value("hunter2", doomed+", quintet.dev/retry: again")), "restart")
	assert.Contains(t, plan(1, value("hunter3", doomed)), "restart")
}

func TestAPackageIsRolledBackRetriedAndUndoneByItsTenant(t *testing.T) {
	needs(t, "function")
	u := cliUser{T: t, namespace: env.Namespace(t)}
	u.reinstall("function", "--set", "pulsar.serviceUrl=pulsar://broker.invalid", "--set", "rollouts.maxInFlight=1",
		"--set", "rollouts.soak=0s", "--set", "rollouts.onFailure=rollback")
	const manifest = `
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Package
metadata: {name: tools, namespace: NS, annotations: {quintet.dev/target-timeout: %s}}
spec: {functionType: {cloud: {image: "tools:%s"}}, modules: {run: {}}}`
	apply(t, u.fill(manifest+`
---
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Function
metadata: {name: run, namespace: NS}
spec: {package: tools, module: run, sources: [{pulsar: {topic: NS}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: tenant, namespace: NS}
rules: [{apiGroups: ["", fs.functionstream.github.io], resources: [configmaps, packages], verbs: [get, patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: tenant, namespace: NS}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tenant}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: NS}]`), "10m", "1")
	tenant := u.as(u.namespace)
	tenant.awaitOutput("history -n NS package/tools", `1 .* tools:1 .* Good`)

	file := filepath.Join(t.TempDir(), "package.yaml")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, u.fill(manifest), "2s", "broken"), 0o600))
	assert.Contains(t, u.exits(1, "plan -f "+file), "a failure rolls it back", "by the operator's defaults")

	apply(t, u.fill(manifest), "2s", "broken")
	tenant.awaitOutput("history -n NS package/tools", `2 .* tools:broken .* RolledBack +back to revision 1; NS/run: it is not healthy within 2s`)
	tenant.awaitOutput("status -n NS package/tools", "rolled back")
	tenant.awaitOutput("status -n NS package/tools", `^rolled back .* 1/1 on the good revision .*\n +failed: .*\n +revision 2 .* failed at 2`)
	assert.Regexp(t, `which was rolled back; its targets stay on revision 1\n(warning.*\n)?No changes`, u.exits(0, "plan -f "+file))
	tenant.exits(0, "retry -n NS package/tools")
	tenant.awaitOutput("history -n NS package/tools", `3 .* quintet +RolledBack +retry of revision 2`)
	assert.Contains(t, tenant.exits(0, "undo -n NS package/tools"), "is set back to revision 1 (tools:1)")
	tenant.awaitOutput("status -n NS package/tools", `^ready .*revision 4 \(tools:1\)`)
}
