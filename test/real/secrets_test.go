package real

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox"
)

func TestAPasswordIsRotatedWellThenBadlyAndRolledBack(t *testing.T) {
	t.Parallel()
	ns := namespace(t)
	setPassword := func(password string) {
		apply(t, `
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: %s
  labels: {quintet.dev/source: "true"}
  annotations: {quintet.dev/max-in-flight: "1", quintet.dev/soak: 3s, quintet.dev/on-failure: rollback}
stringData: {PASSWORD: %s}`, ns, password)
	}
	setPassword("first")
	apply(t, `
apiVersion: v1
kind: Pod
metadata: {name: server, namespace: %[1]s, labels: {app: server}}
spec: {containers: [{name: main, image: %[2]q, env: [{name: PASSWORDS, value: first second}]}]}
---
apiVersion: v1
kind: Service
metadata: {name: server, namespace: %[1]s}
spec: {selector: {app: server}, ports: [{port: 8080}]}`, ns, sandbox.WorkloadImage)
	// The StatefulSet is the canary, as it is the one that Kubernetes would leave stuck.
	apps := map[string]string{"a-queue": "StatefulSet", "api": "Deployment", "web": "Deployment"}
	for name, kind := range apps {
		apply(t, `
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata: {name: %[1]s, namespace: %[2]s, annotations: {quintet.dev/deliver-to: %[3]s/%[1]s, quintet.dev/env-from: Secret/db}}
appName: %[1]s
appOwner: platform
---
apiVersion: apps/v1
kind: %[3]s
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      containers:
        - name: main
          image: %[4]q
          env: [{name: LOGIN_URL, value: "http://server:8080/login/"}]
          envFrom: [{secretRef: {name: %[1]s-env}}]
          readinessProbe: {httpGet: {path: /readyz, port: 8080}, periodSeconds: 1}`, name, ns, kind, sandbox.WorkloadImage)
	}
	await := func(command, pattern string) {
		t.Helper()
		testenv.Eventually(t, func(c *assert.CollectT) {
			output, _ := quintet(t, command, "secret/db", "-n", ns)
			assert.Regexp(c, pattern, output)
		})
	}
	allAnswer := func(password string) {
		t.Helper()
		testenv.Eventually(t, func(c *assert.CollectT) {
			for name := range apps {
				answer, err := box.AskPod(t.Context(), ns, client.MatchingLabels{"app": name}, "/env/PASSWORD")
				require.NoError(c, err)
				assert.Equal(c, password, answer, name)
			}
		})
	}
	allAnswer("first")
	await("status", "3/3")

	setPassword("second")
	output, code := quintet(t, "status", "secret/db", "-n", ns, "--watch", "--healthy", "--timeout", "3m")
	require.Zero(t, code, output)
	await("history", `\n2 .* Good`)
	allAnswer("second")
	untouched := podsIn(t, ns, client.MatchingLabels{"app": "web"})

	setPassword("mistyped")
	await("status", "rolled back to revision 2.*\n +failed: "+ns+"/a-queue: .*exit code 17")
	await("status", "was rolled back")
	allAnswer("second")
	for _, pod := range podsIn(t, ns, client.MatchingLabels{"app": "web"}) {
		assert.Contains(t, fmt.Sprint(untouched), string(pod.UID))
	}
}

// These are the values for which appenv stalls an app rather than restart it.
func TestWhatNoContainerCanStartWith(t *testing.T) {
	t.Parallel()
	ns, longest := namespace(t), strings.Repeat("x", 128<<10-len("V=")-1)
	values := map[string]string{"longest": longest, "too-long": longest + "x", "nul": "a\x00b", "binary": "\xff"}
	for name, value := range values {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: name}, Data: map[string][]byte{"V": []byte(value)}}
		require.NoError(t, box.Client.Create(t.Context(), secret))
		apply(t, `
apiVersion: v1
kind: Pod
metadata: {name: %[1]s, namespace: %[2]s}
spec: {restartPolicy: Never, containers: [{name: main, image: %[3]q, args: [migrate], envFrom: [{secretRef: {name: %[1]s}}]}]}`,
			name, ns, sandbox.WorkloadImage)
	}
	for name := range values {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: name}}
		env.WaitFor(t, pod, func(c *assert.CollectT) {
			require.NotEmpty(c, pod.Status.ContainerStatuses)
			waiting := pod.Status.ContainerStatuses[0].State.Waiting
			assert.True(c, pod.Status.ContainerStatuses[0].State.Terminated != nil ||
				(waiting != nil && strings.HasSuffix(waiting.Reason, "Error")))
		})
		end := pod.Status.ContainerStatuses[0].State.Terminated
		assert.Equal(t, name == "longest", end != nil && end.ExitCode == 0, name)
	}
}
