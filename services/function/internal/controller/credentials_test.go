package controller_test

import (
	"encoding/json"
	"flag"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/controller"
)

const credentialsLabel = `metadata: {labels: {quintet.dev/function-secret: credentials}}`

const allNamespaces = "--pulsar-auth-namespaces=*"

func TestSharedCredentialsStayInTheSecret(t *testing.T) {
	t.Setenv("PULSAR_AUTH_PLUGIN", "token")
	t.Setenv("PULSAR_AUTH_PARAMS", "token:abc")
	var help strings.Builder
	_, err := operator.ParseFlags(controller.Definition(), []string{"--pulsar-auth-params=token:abc", "--help"}, &help)
	require.ErrorIs(t, err, flag.ErrHelp)
	require.Contains(t, help.String(), "PULSAR_AUTH_PARAMS")

	w, op := start(t, "--zap-log-level=10", allNamespaces)
	w.pkg()
	fn := w.function("fn")
	w.config(fn, `"authParams": "token:abc"`)
	w.reason(fn, v1alpha1.ReasonProgressing)
	before := w.deployment(fn)
	visible, err := json.Marshal([]any{before, fn, env.Events(t, fn)})
	require.NoError(t, err)
	op.Stop()
	assert.NotContains(t, string(visible)+op.Logs()+help.String(), "token:abc")

	run(t, "--pulsar-auth-params=token:flag", allNamespaces)
	w.config(fn, `"authParams": "token:flag"`)
	w.restarted(fn, before)
}

func TestTheSharedSecretIsFollowedAndLimitedToSomeNamespaces(t *testing.T) {
	w, outside := newWorld(t), newWorld(t)
	op := run(t, "--pulsar-auth-secret=shared", "--pulsar-auth-namespaces=team-*,"+w.ns)
	shared := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: operator.DefaultNamespace, Name: "shared"}}
	w.create(shared, credentialsLabel, `stringData: {authPlugin: token, authParams: first}`)
	w.pkg()
	outside.pkg()
	a, b, excluded := w.function("a"), w.function("b"), outside.function("fn")
	w.config(a, "first")
	w.config(b, "first")
	outside.event(excluded, v1alpha1.ReasonCredentialsWithheld)
	op.RequireQuiet(t)
	beforeA, beforeB := w.deployment(a), w.deployment(b)

	w.edit(shared, `stringData: {authParams: second}`)
	beforeA = w.restarted(a, beforeA)
	w.restarted(b, beforeB)

	w.remove(shared)
	op.RequireQuiet(t)
	w.config(a, "second")
	assert.Equal(t, beforeA, w.deployment(a))
	outside.config(excluded, `"authParams": ""`)
}

func TestWithNoListOfNamespacesOnlyRunningFunctionsKeepTheCredentials(t *testing.T) {
	w, op := start(t, "--pulsar-auth-params=token:abc", allNamespaces)
	w.pkg()
	running := w.function("running")
	w.config(running, "token:abc")
	w.reason(running, v1alpha1.ReasonProgressing)
	before := w.deployment(running)
	op.Stop()

	op = run(t, "--pulsar-auth-params=token:rotated")
	newcomer := w.function("newcomer")
	w.config(newcomer, `"authParams": ""`)
	w.event(newcomer, v1alpha1.ReasonCredentialsWithheld)
	w.event(running, v1alpha1.ReasonCredentialsWithheld)
	op.RequireQuiet(t)
	w.config(running, "token:abc")
	assert.Equal(t, before.Spec, w.deployment(running).Spec)
	assert.Contains(t, op.Logs(), "--pulsar-auth-namespaces")
}

func TestAFunctionsOwnSecret(t *testing.T) {
	w, _ := start(t, "--pulsar-service-url=", "--pulsar-auth-params=token:abc")
	w.pkg()
	assert.Contains(t, w.reason(w.function("plain"), v1alpha1.ReasonServiceURLMissing), "--pulsar-service-url")

	own := &corev1.Secret{ObjectMeta: w.meta("own")}
	w.create(own, `stringData: {serviceUrl: "pulsar://own.invalid"}`)
	fn := w.function("fn", `spec: {pulsarSecretRef: {name: own}}`)
	assert.Contains(t, w.reason(fn, v1alpha1.ReasonCredentialsUnusable), v1alpha1.SecretLabel)

	w.edit(own, credentialsLabel)
	assert.NotContains(t, string(w.config(fn, "pulsar://own.invalid").Data[v1alpha1.ConfigKey]), "token:abc")
	before := w.deployment(fn)
	w.edit(own, `stringData: {authPlugin: oauth2, authParams: '{"client_id": "x"}'}`)
	w.config(fn, `"authParams": "{\"client_id\": \"x\"}"`)
	w.restarted(fn, before)
}

func TestFlags(t *testing.T) {
	parse := func(args string) error {
		_, err := operator.ParseFlags(controller.Definition(), strings.Fields(args), io.Discard)
		return err
	}
	assert.NoError(t, parse(`--leader-elect --metrics-bind-address=:8443 --metrics-secure --health-probe-bind-address=:8081
		--enable-http2 --zap-devel --webhook-cert-path=/certs --webhook-cert-name=a --webhook-cert-key=b
		--metrics-cert-path=/certs --metrics-cert-name=a --metrics-cert-key=b --pulsar-auth-plugin=token`))
	assert.ErrorContains(t, parse("--pulsar-auth-namespaces=a,[b"), "syntax error in pattern")
}
