package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAppEnvsSecretOutlastsItWhileAWorkloadReadsIt(t *testing.T) {
	t.Parallel()
	needs(t, "appenv")
	u := cliUser{T: t, namespace: env.Namespace(t)}
	secretOf := func(app string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: u.namespace, Name: app + "-env"}}
	}
	awaitOwners := func(app string, count int) {
		secret := secretOf(app)
		env.WaitFor(t, secret, func(c *assert.CollectT) { assert.Len(c, secret.OwnerReferences, count) })
	}
	for _, app := range []string{"deleted", "orphaned"} {
		applyEnvConsumer(t, "Deployment", u.namespace, app, app+"-env")
		u.apply(strings.ReplaceAll(`
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata: {name: APP, namespace: NS, annotations: {quintet.dev/deliver-to: Deployment/APP}}
appName: app
appOwner: shop
envs: [{envName: A, value: b}]`, "APP", app))
		awaitOwners(app, 2)
	}

	u.kubectlInNamespace("delete", "appenv/deleted")
	u.kubectlInNamespace("delete", "appenv/orphaned", "--cascade=orphan")
	awaitOwners("deleted", 1)
	awaitOwners("orphaned", 1)

	u.kubectlInNamespace("delete", "deployment/deleted")
	env.WaitGone(t, secretOf("deleted"))
}

func TestFunctionsWorkloadStaysWhenItIsOrphaned(t *testing.T) {
	needs(t, "function")
	u := cliUser{T: t, namespace: env.Namespace(t)}
	u.reinstall("function", "--set", "pulsar.serviceUrl=pulsar://broker.invalid")
	u.apply(`
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Package
metadata: {name: tools, namespace: NS}
spec: {functionType: {cloud: {image: "tools:1"}}, modules: {run: {}}}
---
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Function
metadata: {name: fn, namespace: NS}
spec: {package: tools, module: run, sources: [{pulsar: {topic: NS}}]}`)
	u.kubectlInNamespace("wait", "function/fn", "--for=condition=Ready", "--timeout=90s")

	u.kubectlInNamespace("delete", "functions", "--all", "--cascade=orphan")
	u.kubectlInNamespace("delete", "packages", "--all")
	require.Empty(t, u.kubectlInNamespace("get", "deployment/function-fn", "secret/function-fn-config",
		"--output=jsonpath={.items[*].metadata.ownerReferences}"))
}
