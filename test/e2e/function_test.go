package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	function "github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox"
)

const functionPackageManifest = `
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Package
metadata: {name: tools, namespace: %s, annotations: {quintet.dev/max-in-flight: "1", quintet.dev/soak: 1s}}
spec: {functionType: {cloud: {image: %q}}, modules: {run: {}}}
`

const functionManifest = `
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Function
metadata: {name: %[2]s, namespace: %[1]s}
spec: {package: tools, module: run, sources: [{pulsar: {topic: %[1]s}}]}
`

// functionBench is a namespace, and the steps that the Function tests share.
type functionBench struct {
	t  *testing.T
	ns string
}

func TestFunction(t *testing.T) {
	op := needs(t, "function")
	// JSON, and a word that YAML would take for a boolean, must both survive the chart.
	require.NoError(t, op.Install(t.Context(), "--set", "pulsar.serviceUrl=pulsar://broker.invalid:6650",
		"--set", "pulsar.authNamespaces={*}",
		"--set-string", "pulsar.authPlugin=false", "--set-literal", `pulsar.authParams={"token":"token:abc"}`))
	t.Cleanup(func() { require.NoError(t, op.Install(context.WithoutCancel(t.Context()))) })
	for _, story := range []struct {
		name string
		run  func(functionBench)
	}{
		{"upstream's current-time example", functionBench.currentTime},
		{"kubectl scale and rollout restart", functionBench.scaleAndRestart},
		{"a long name", functionBench.longName},
		{"a staged rollout", functionBench.stagedRollout},
		{"credentials from the chart", functionBench.credentials},
	} {
		t.Run(story.name, func(t *testing.T) {
			b := functionBench{t, env.Namespace(t)}
			story.run(b)
			b.kubectl("delete", "functions,packages", "--all", "--wait=false")
		})
	}
	assert.NotContains(t, op.Logs(), "token:abc")
}

func (b functionBench) currentTime() {
	examples := testenv.Upstream(b.t, "function", "examples")
	b.kubectl("apply", "-f", filepath.Join(examples, "current-time-function.yaml"))
	b.await("current-time-function", function.ReasonPackageNotFound)
	b.kubectl("apply", "-f", filepath.Join(examples, "current-time-package.yaml"))
	fn := b.await("current-time-function", function.ReasonAvailable)
	assert.Len(b.t, fn.Status.Conditions, 1, "no warnings")

	d := b.deployment(fn.Name)
	assert.Equal(b.t, "functionstream/time-function:latest", d.Spec.Template.Spec.Containers[0].Image)
	secret := b.awaitConfig(fn.Name, `"module": "getCurrentTime"`)
	assert.Contains(b.t, string(secret.Data[function.ConfigKey]), "\"requestSource\":\n  \"pulsar\":\n    \"topic\": \"request_current_time\"")
}

func (b functionBench) scaleAndRestart() {
	apply(b.t, functionPackageManifest, b.ns, "tools:1")
	manifest := filepath.Join(b.t.TempDir(), "function.yaml")
	require.NoError(b.t, os.WriteFile(manifest, fmt.Appendf(nil, functionManifest, b.ns, "fn"), 0o600))
	b.kubectl("apply", "-f", manifest)
	b.await("fn", function.ReasonAvailable)
	template := b.deployment("fn").Spec.Template

	b.kubectl("scale", "function/fn", "--replicas=3")
	b.kubectl("apply", "-f", manifest)
	b.kubectl("apply", "--server-side", "-f", manifest)
	assert.EqualValues(b.t, 3, b.await("fn", function.ReasonAvailable).Status.AvailableReplicas)
	assert.Equal(b.t, template, b.deployment("fn").Spec.Template)

	b.kubectl("rollout", "restart", "deployment/function-fn")
	template = b.deployment("fn").Spec.Template
	require.Contains(b.t, template.Annotations, "kubectl.kubernetes.io/restartedAt")
	b.kubectl("scale", "function/fn", "--replicas=0")
	b.await("fn", function.ReasonScaledToZero)
	assert.Equal(b.t, template, b.deployment("fn").Spec.Template)
}

func (b functionBench) longName() {
	apply(b.t, functionPackageManifest, b.ns, "tools:1")
	for _, length := range []int{80, 253} {
		name := strings.Repeat("f", length)
		apply(b.t, functionManifest, b.ns, name)
		b.await(name, function.ReasonAvailable)
	}
}

func (b functionBench) stagedRollout() {
	pkg := &function.Package{ObjectMeta: metav1.ObjectMeta{Namespace: b.ns, Name: "tools"}}
	rollTo := func(image, reason string, want function.RolloutStatus) {
		apply(b.t, functionPackageManifest, b.ns, image)
		env.WaitFor(b.t, pkg, func(c *assert.CollectT) {
			assert.Equal(c, pkg.Generation, pkg.Status.ObservedGeneration)
			assert.Equal(c, reason, status.Of(pkg.Status.Conditions).Reason)
			assert.Equal(c, &want, pkg.Status.Rollout)
		})
	}
	for _, name := range []string{"a", "b", "c"} {
		apply(b.t, functionManifest, b.ns, name)
	}
	done := function.RolloutStatus{Total: 3, Moved: 3, Healthy: 3}
	rollTo("tools:1", rollout.ReasonComplete, done)
	deadline := func(patches string) {
		b.kubectl("patch", "function/a", "--type=merge", "-p", `{"spec": {"patches": `+patches+`}}`)
	}
	deadline(`[{"patch": "spec: {progressDeadlineSeconds: 1}"}]`)
	b.await("a", function.ReasonAvailable)

	rollTo("tools:broken", rollout.ReasonHalted, function.RolloutStatus{Total: 3, Moved: 1, Failed: 1, Waiting: 2})
	b.await("a", function.ReasonProgressDeadlineExceeded)
	assert.Equal(b.t, "tools:1", b.deployment("b").Spec.Template.Spec.Containers[0].Image)

	deadline("null")
	rollTo("tools:2", rollout.ReasonComplete, done)
	assert.Equal(b.t, "2", b.deployment("b").Annotations["deployment.kubernetes.io/revision"], "b restarted once")
}

func (b functionBench) credentials() {
	apply(b.t, functionPackageManifest, b.ns, "tools:1")
	apply(b.t, functionManifest, b.ns, "fn")
	b.await("fn", function.ReasonAvailable)
	b.awaitConfig("fn", `"authParams": "{\"token\":\"token:abc\"}"`+"\n"+`  "authPlugin": "false"`)
	var deployments appsv1.DeploymentList
	require.NoError(b.t, box.Client.List(b.t.Context(), &deployments))
	visible, err := json.Marshal(deployments)
	require.NoError(b.t, err)
	assert.NotContains(b.t, string(visible), "token:abc")

	d := b.deployment("fn")
	digest := d.Spec.Template.Annotations[function.ConfigDigestAnnotation]
	b.kubectl("--namespace", sandbox.Namespace, "patch", "secret/quintet-function-pulsar", "-p", `{"stringData": {"authParams": "rotated"}}`)
	b.awaitConfig("fn", "rotated")
	env.WaitFor(b.t, d, func(c *assert.CollectT) {
		assert.NotEqual(c, digest, d.Spec.Template.Annotations[function.ConfigDigestAnnotation])
	})
}

func (b functionBench) kubectl(args ...string) {
	b.t.Helper()
	_, err := box.Kubectl(b.t.Context(), append([]string{"--namespace", b.ns}, args...)...)
	require.NoError(b.t, err)
}

func (b functionBench) await(name, reason string) *function.Function {
	b.t.Helper()
	fn := &function.Function{ObjectMeta: metav1.ObjectMeta{Namespace: b.ns, Name: name}}
	env.WaitFor(b.t, fn, func(c *assert.CollectT) {
		assert.Equal(c, fn.Generation, fn.Status.ObservedGeneration)
		assert.Equal(c, reason, status.Of(fn.Status.Conditions).Reason, fn.Status.Conditions)
	})
	return fn
}

func (b functionBench) awaitConfig(name, text string) *corev1.Secret {
	b.t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: b.ns, Name: "function-" + name + "-config"}}
	env.WaitFor(b.t, secret, func(c *assert.CollectT) { assert.Contains(c, string(secret.Data[function.ConfigKey]), text) })
	return secret
}

func (b functionBench) deployment(name string) *appsv1.Deployment {
	b.t.Helper()
	d := &appsv1.Deployment{}
	require.NoError(b.t, box.Client.Get(b.t.Context(), client.ObjectKey{Namespace: b.ns, Name: "function-" + name}, d))
	return d
}
