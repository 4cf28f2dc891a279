package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
)

func TestASecretIsPlannedApprovedAndUndone(t *testing.T) {
	needs(t, "appenv")
	u := cliUser{T: t, namespace: env.Namespace(t)}
	secret := func(password string) string {
		return u.fill("{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: NS}, stringData: {password: " + password + "}}")
	}
	kubectl := func(line string) string {
		output, err := box.Kubectl(t.Context(), strings.Fields(u.fill("-n NS "+line))...)
		require.NoError(t, err)
		return output
	}
	plan := func(password string) string {
		output := u.feed(1, "plan -f -", strings.NewReader(secret(password)))
		assert.NotContains(t, output, "hunter")
		return output
	}
	apply(t, "%s", secret("hunter1"))
	for _, name := range []string{"api", "web"} {
		apply(t, u.fill(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: NS}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      containers: [{name: app, image: "app:1", env: [{name: "IT'S", valueFrom: {secretKeyRef: {name: db, key: password}}}]}]`), name)
	}
	assert.Contains(t, plan("hunter2"), "read directly by Deployment/api, Deployment/web: nothing is staged")
	assert.Contains(t, u.run(2, "status secret/db -n NS"), "is no source")

	kubectl("label secret/db quintet.dev/source=true")
	for _, name := range []string{"api", "web"} {
		apply(t, u.fill(`
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata: {name: %[1]s-db, namespace: NS, annotations: {quintet.dev/deliver-to: Deployment/%[1]s, quintet.dev/env-from: Secret/db}}
appName: %[1]s
appOwner: platform`), name)
		kubectl("patch deployment/" + name + ` --type=json -p ` +
			`[{"op":"replace","path":"/spec/template/spec/containers/0/env/0/valueFrom/secretKeyRef/name","value":"` + name + `-db-env"}]`)
	}
	kubectl("label appenv/web-db quintet.dev/wave=1")
	kubectl("annotate secret/db quintet.dev/max-in-flight=1 quintet.dev/soak=0s quintet.dev/approve-waves=1")
	u.awaitOutput("history secret/db -n NS", `\n1 .* Good`)
	assert.Regexp(t, `(?s)wave 1 waits for approval.*wave 0 +restart +\S+/api-db +password.*wave 1 +restart +\S+/web-db`, plan("hunter2"))
	assert.Regexp(t, `password +Secret +Secret \S+/db`, u.run(0, "env explain -n NS api-db"))

	kubectl("create role reader --verb=get,list --resource=configmaps")
	kubectl("create rolebinding reader --role=reader --user=NS")
	env.WaitAllowed(t, u.namespace, u.namespace,
		rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"list"}})
	apply(t, "%s", secret("hunter2"))
	reader := u.as(u.namespace)
	reader.awaitOutput("history secret/db -n NS", `\n2 .* AwaitingApproval`)
	reader.awaitOutput("status secret/db -n NS", "Wave 1 awaits approval")
	assert.Regexp(t, `Secret \S+/db .*Wave 1 awaits approval`, u.run(0, "status -n NS"))
	u.run(0, "approve secret/db -n NS")
	assert.Contains(t, u.run(0, "status secret/db -n NS --watch --timeout 80s"), "2/2")

	assert.Contains(t, u.run(0, "undo secret/db -n NS"), "is set back to revision 1")
	assert.Equal(t, "hunter1", kubectl("get secret/db --template={{.data.password|base64decode}}"))
}

func TestASecretThatItsOperatorHasNotSeenIsNotReady(t *testing.T) {
	operator := needs(t, "appenv")
	u := cliUser{T: t, namespace: env.Namespace(t)}
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: NS, labels: {quintet.dev/source: "true"}}, stringData: {a: %s}}`
	apply(t, u.fill(secret), "db", "hunter1")
	apply(t, "%s", u.fill(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NS}
rules: [{apiGroups: ["", coordination.k8s.io], resources: [configmaps, leases], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: NS}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NS}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: NS}]`))
	viewer := u.as(u.namespace)
	u.awaitOutput("status secrets -n NS", `^appenv +1 ready\n`)
	viewer.awaitOutput("status secret/db -n NS", `^ready .*as last reported`)

	operator.Stop()
	t.Cleanup(func() { require.NoError(t, operator.Start(context.WithoutCancel(t.Context()))) })
	apply(t, u.fill(secret), "db", "hunter2")
	apply(t, u.fill(secret), "new", "hunter3")
	assert.Regexp(t, `appenv +NOT RUNNING.*\n(.*\n)* +pending +Secret \S+/db .*\n(.*\n)* +unknown +Secret \S+/new `, u.run(0, "status -n NS --all"))
	assert.Regexp(t, `^pending .*\nThe appenv operator is not running`, u.run(0, "status secret/db -n NS"))
	assert.Regexp(t, `^unknown .*\nThe appenv operator is not running`, viewer.run(0, "status secret/db -n NS"))

	require.NoError(t, operator.Start(t.Context()))
	u.awaitOutput("status secrets -n NS", `^appenv +2 ready\n`)
}

func TestThePlanOfALabelledConfigMapHasGrowingBatches(t *testing.T) {
	needs(t, "appenv")
	u := cliUser{T: t, namespace: env.Namespace(t)}
	settings := u.fill(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: NS, labels: {quintet.dev/staged: "true"}}, data: {a: old}}`)
	apply(t, "%s", settings)
	for i := range 8 {
		apply(t, u.fill(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: app%[1]d, namespace: NS}
spec:
  selector: {matchLabels: {app: app%[1]d}}
  template:
    metadata: {labels: {app: app%[1]d}}
    spec: {containers: [{name: app, image: "app:1", envFrom: [{configMapRef: {name: settings}}]}]}`), i)
	}
	u.awaitOutput("status configmap/settings -n NS", `^ready .* 8/8`)
	assert.Contains(t, u.feed(1, "plan -f -", strings.NewReader(strings.Replace(settings, "old", "new", 1))),
		"batches of 1, 2 (3 times), 1: at least 2m30s")
}
