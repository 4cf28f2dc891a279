package real

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// store is a namespace with a Secret db, whose key MODE can make the pods that read it crash.
type store struct {
	*testing.T
	ns string
}

// passwordPaths say where each app of testdata/shop has the password.
var passwordPaths = map[string][]string{
	"web": {"/env/PASSWORD"}, "queue": {"/env/PASSWORD"}, "agent": {"/files/plain/PASSWORD", "/files/projected/PASSWORD"},
}

func newStore(t *testing.T) store {
	s := store{t, namespace(t)}
	s.rotate("first", "serve")
	return s
}

func (s store) rotate(password, mode string) {
	apply(s.T, "{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: %s}, stringData: {PASSWORD: %s, MODE: %s}}", s.ns, password, mode)
}

func (s store) kubectl(line string) string {
	s.Helper()
	output, err := box.Kubectl(s.Context(), append(strings.Fields(line), "-n", s.ns)...)
	require.NoError(s, err)
	return output
}

func (s store) chart() string { return filepath.Join(box.Root, "test", "real", "testdata", "shop") }

func (s store) helm(args ...string) {
	s.Helper()
	_, err := box.Helm(s.Context(), append([]string{"upgrade", "--install", "--wait", "-n", s.ns, "shop", s.chart()}, args...)...)
	require.NoError(s, err)
}

func (s store) label(settings string) {
	s.Helper()
	s.kubectl("annotate --overwrite secret/db quintet.dev/soak=2s " + settings)
	s.kubectl("label secret/db quintet.dev/staged=true")
	s.await("history", `\n1 .* Good`)
	s.await("status", "complete")
}

// await waits until a command about the Secret prints a match.
func (s store) await(command, pattern string) {
	s.Helper()
	testenv.Eventually(s, func(c *assert.CollectT) {
		output, _ := quintet(s.T, command, "secret/db", "-n", s.ns)
		assert.Regexp(c, pattern, output)
	})
}

func (s store) cli(command string) {
	s.Helper()
	output, code := quintet(s.T, command, "secret/db", "-n", s.ns)
	require.Zero(s, code, output)
}

// answers waits until the app has one pod, which gives that answer.
func (s store) answers(app, path, want string) {
	s.Helper()
	testenv.Eventually(s, func(c *assert.CollectT) {
		answer, err := box.AskPod(s.Context(), s.ns, client.MatchingLabels{"app": app}, path)
		require.NoError(c, err)
		assert.Equal(c, want, answer, "%s %s", app, path)
	})
}

func (s store) have(password string, apps ...string) {
	s.Helper()
	for _, app := range apps {
		for _, path := range passwordPaths[app] {
			s.answers(app, path, password)
		}
	}
}

func (s store) pods(apps ...string) (uids []types.UID) {
	for _, app := range apps {
		for _, pod := range podsIn(s, s.ns, client.MatchingLabels{"app": app}) {
			uids = append(uids, pod.UID)
		}
	}
	return uids
}

// templates counts the pod templates that each workload has had.
func (s store) templates() map[string]int {
	counts := map[string]int{}
	for name := range strings.FieldsSeq(s.kubectl("get replicasets,controllerrevisions -o jsonpath={..ownerReferences[0].name}")) {
		counts[name]++
	}
	return counts
}

// newPodsGet evicts an app's pod and starts a Job, and checks the password of both new pods.
func (s store) newPodsGet(password, app string) {
	s.Helper()
	s.kubectl("delete pods -l app=" + app)
	job := "job-" + strings.ToLower(rand.Text()[:6])
	s.kubectl("create job --from=cronjob/nightly " + job)
	s.have(password, app)
	s.answers("nightly", "/env/PASSWORD", password)
	s.kubectl("delete job --cascade=foreground " + job)
}

func TestTheLabelHealsABadRotation(t *testing.T) {
	t.Parallel()
	s, all := newStore(t), []string{"web", "queue", "agent"}
	s.helm()
	apply(t, `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: manual, namespace: %s}
spec:
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app: manual}}
  template:
    metadata: {labels: {app: manual}}
    spec: {containers: [{name: main, image: %q, env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: PASSWORD}}}]}]}`,
		s.ns, sandbox.WorkloadImage)
	s.answers("manual", "/env/PASSWORD", "first")
	s.have("first", all...)

	t.Log("labelling restarts nothing")
	before, untouched := s.pods(all...), s.pods("queue", "agent")
	s.label("")
	s.await("status", `(?s)DaemonSet/agent, Deployment/web, StatefulSet/queue.*StatefulSet/manual \(OnDelete\).*unprotected`)
	assert.Equal(t, before, s.pods(all...))

	t.Log("the very first rotation is bad, harms one workload, and heals")
	s.rotate("mistyped", "crash-0s")
	s.await("status", "was rolled back to revision 1\\s+failed: "+s.ns+"/Deployment/web: container init .*exit code 17")
	s.have("first", "web", "queue")
	assert.Equal(t, untouched, s.pods("queue", "agent"))
	s.newPodsGet("first", "agent")
	s.kubectl("delete pods -l app=manual")
	s.answers("manual", "/env/PASSWORD", "mistyped")
	s.kubectl("scale statefulset/queue --replicas=2")
	s.kubectl("rollout status statefulset/queue")
	s.kubectl("scale statefulset/queue --replicas=1")

	t.Log("a StatefulSet, which Kubernetes would leave stuck, heals too")
	s.kubectl("annotate deployment/web quintet.dev/suspend=true")
	s.cli("retry")
	s.await("history", `\n3 .* RolledBack .*StatefulSet/queue`)
	s.await("status", "was rolled back")
	s.have("first", all...)
	s.cli("undo")
	s.await("status", "complete")
	assert.Equal(t, map[string]int{"web": 3, "queue": 3, "agent": 1, "manual": 1}, s.templates())
}

func TestTheLabelStagesAGoodRotationOfAHelmRelease(t *testing.T) {
	t.Parallel()
	s, all := newStore(t), []string{"web", "queue", "agent"}
	s.helm()
	s.label("quintet.dev/approve-waves=1")
	had := map[string]int{"web": 2, "queue": 2, "agent": 2}

	t.Log("a good rotation restarts each once, wave by wave")
	s.rotate("second", "serve")
	s.await("status", "Wave 1 awaits approval")
	s.have("second", "web", "queue")
	s.newPodsGet("first", "agent")
	s.cli("approve")
	s.await("status", "complete")
	s.have("second", all...)
	assert.Equal(t, had, s.templates())
	s.newPodsGet("second", "web")
	assert.Regexp(t, `^db-\w{10}$`, podsIn(t, s.ns, client.MatchingLabels{"app": "web"})[0].Spec.InitContainers[0].EnvFrom[0].SecretRef.Name)

	t.Log("helm upgrade neither conflicts nor restarts")
	before := s.pods(all...)
	s.helm("--set=note=again")
	assert.Equal(t, before, s.pods(all...))
	assert.Equal(t, had, s.templates())
	s.helm("--set=feature=fast")
	s.answers("web", "/env/FEATURE", "fast")
	testenv.Eventually(t, func(c *assert.CollectT) {
		output, _ := quintet(t, "history", "configmap/flags", "-n", s.ns)
		assert.Regexp(c, `\n2 .* (Baking|Good)`, output)
	})

	t.Log("kubectl's undo and restart leave pods that start")
	s.kubectl("rollout undo deployment/web")
	s.kubectl("rollout undo daemonset/agent")
	s.kubectl("rollout restart statefulset/queue")
	s.kubectl("annotate secret/db quintet.dev/approve-waves-")
	s.kubectl("rollout status deployment/web statefulset/queue daemonset/agent")
	s.have("second", all...)
	s.await("status", "complete")

	t.Log("without the label all keeps running, and new pods read the Secret itself")
	s.have("second", all...)
	before = s.pods(all...)
	s.kubectl("label secret/db quintet.dev/staged-")
	testenv.Eventually(t, func(c *assert.CollectT) { assert.NotContains(c, s.kubectl("get namespace -o yaml "+s.ns), "Secret.db") })
	s.rotate("third", "serve")
	assert.Equal(t, before, s.pods(all...))
	s.newPodsGet("third", "web")
}

const plainApp = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: %[3]s`

func TestAContainerSeesWhatItWouldWithoutTheLabel(t *testing.T) {
	t.Parallel()
	s := store{t, namespace(t)}
	sources := func(version string) {
		apply(t, `
apiVersion: v1
kind: Secret
metadata: &meta {name: db, namespace: %[1]s, labels: {quintet.dev/staged: "true"}, annotations: {quintet.dev/soak: 1s}}
stringData: {BOTH: secret-%[2]s, PASSWORD: "password-%[2]s", EMPTY: ""}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: db, namespace: %[1]s, labels: {quintet.dev/staged: "true"}, annotations: {quintet.dev/soak: 1s}}
data: {BOTH: map-%[2]s, HOST: "a\r\nb"}
binaryData: {TEXT: cGxhaW4=, BYTES: /wD+}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata: {name: tls, namespace: %[1]s, labels: {quintet.dev/staged: "true"}, annotations: {quintet.dev/soak: 1s}}
stringData: {tls.crt: certificate-%[2]s, tls.key: key-%[2]s}`, s.ns, version)
	}
	const pod = `{hostname: same, containers: [{name: main, image: "example.test/workload:1",
      envFrom: [{secretRef: {name: db}}, {configMapRef: {name: db}}, {prefix: S_, secretRef: {name: db}}, {secretRef: {name: none, optional: true}}],
      env: [{name: TWICE, value: literal}, {name: TWICE, valueFrom: {secretKeyRef: {name: db, key: BOTH}}},
        {name: MAYBE, valueFrom: {configMapKeyRef: {name: db, key: ABSENT, optional: true}}}],
      volumeMounts: [{name: map, mountPath: /mnt/map}, {name: tls, mountPath: /mnt/tls}, {name: db, mountPath: /mnt/one, subPath: PASSWORD}]}],
      volumes: [{name: map, configMap: {name: db}}, {name: tls, secret: {secretName: tls}}, {name: db, secret: {secretName: db}}]}`
	sources("1")
	// Server-side apply refuses a variable that is given twice.
	create := func(manifest string, args ...any) {
		objects, err := testenv.DecodeObjects(fmt.Sprintf(manifest, args...))
		require.NoError(t, err)
		require.NoError(t, box.Client.Create(t.Context(), objects[0]))
	}
	create(plainApp, "staged", s.ns, pod)
	s.answers("staged", "/files/one", "password-1")
	s.await("history", `\n1 .* Good`)
	copies := func() int {
		return len(strings.Fields(s.kubectl("get secrets,configmaps -l quintet.dev/copy -o name")))
	}
	testenv.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, 3, copies()) })

	sources("2")
	create("{apiVersion: v1, kind: Pod, metadata: {name: bare, namespace: %s, labels: {app: bare}}, spec: %s}", s.ns, pod)
	s.answers("bare", "/files/one", "password-2")
	for _, path := range []string{"/env", "/files/one", "/files/tls/tls.key", "/files/map/BYTES", "/files/map/TEXT", "/files/map/BOTH"} {
		want, err := box.AskPod(t.Context(), s.ns, client.MatchingLabels{"app": "bare"}, path)
		require.NoError(t, err)
		s.answers("staged", path, want)
	}
	assert.Equal(t, 2, s.templates()["staged"], "three sources that change together are one restart")
	assert.Equal(t, "kubernetes.io/tls", s.kubectl("get secret -o jsonpath={.type} "+
		podsIn(t, s.ns, client.MatchingLabels{"app": "staged"})[0].Spec.Volumes[1].Secret.SecretName))
	// The old copies stay for two minutes after the bake.
	require.Eventually(t, func() bool { return copies() == 3 }, 5*time.Minute, 2*time.Second)
}

func TestARollbackHealsAPodThatIsOlderThanTheLabel(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	apply(t, plainApp, "canary", s.ns, `{containers: [{name: main, image: "example.test/workload:1", envFrom: [{secretRef: {name: db}}]}]}`)
	apply(t, plainApp, "old", s.ns, `{volumes: [{name: db, secret: {secretName: db}}], containers: [{name: main, image: "example.test/workload:1",
      volumeMounts: [{name: db, mountPath: /mnt}], readinessProbe: {httpGet: {path: /files/PASSWORD, port: 8080}, periodSeconds: 1}}]}`)
	s.kubectl("label deployment/old quintet.dev/wave=1")
	s.kubectl("rollout status deployment")
	s.label("")
	s.kubectl(`patch secret/db -p {"data":{"PASSWORD":null},"stringData":{"MODE":"crash-0s"}}`)
	s.await("status", "rolled back")
	// Any change to a pod has the kubelet refresh its files, which otherwise takes a minute. If it has, the pod may be gone.
	_, _ = box.Kubectl(t.Context(), "annotate", "pods", "-n", s.ns, "-l", "app=old", "note=refresh")
	testenv.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, 2, s.templates()["old"]) })
	s.answers("old", "/files/PASSWORD", "first")
}

func TestFluxsDriftDetectionLeavesAMoveAlone(t *testing.T) {
	if !box.RealFlux {
		t.Skip("only the real Flux detects drift: set FLUX_BIN")
	}
	t.Parallel()
	s, all := newStore(t), []string{"web", "queue", "agent"}
	archive, err := chartserver.Package(s.chart(), "shop", "1.0.0", "")
	require.NoError(t, err)
	apply(t, `
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: shop, namespace: %[1]s}
spec: {url: %[2]q, interval: 1h}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: %[1]s}
spec:
  interval: 3s
  driftDetection: {mode: enabled}
  chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: shop}}}`, s.ns, chartserver.New(t, archive).URL)
	s.have("first", all...)
	s.label("")
	s.rotate("second", "serve")
	s.have("second", all...)
	s.await("status", "complete")
	before := s.pods(all...)

	// Flux mends this, which shows that it has looked.
	s.kubectl("annotate --overwrite deployment/web note=drifted")
	testenv.Eventually(t, func(c *assert.CollectT) {
		assert.Empty(c, s.kubectl("get deployment/web -o jsonpath={.metadata.annotations.note}"))
	})
	s.kubectl(`patch helmrelease/shop --type=merge -p {"spec":{"values":{"note":"again"}}}`)
	s.kubectl("wait helmrelease/shop --for=jsonpath={.status.history[0].version}=2 --timeout=90s")
	s.kubectl("wait helmrelease/shop --for=condition=Ready --timeout=90s")
	assert.Equal(t, before, s.pods(all...))
	assert.Equal(t, map[string]int{"web": 2, "queue": 2, "agent": 2}, s.templates())
}

// This one is not parallel, since it takes the operator away.
func TestTheLabelWithoutTheOperatorOrThePolicy(t *testing.T) {
	s, all, appenv := newStore(t), []string{"web", "queue", "agent"}, box.Operator("appenv")
	t.Cleanup(func() {
		require.NoError(t, appenv.Install(context.Background(), helmArgs["appenv"]...))
		awaitLeader(t, "appenv", 1)
	})
	s.helm()
	s.label("quintet.dev/approve-waves=1")
	s.rotate("second", "serve")
	s.await("status", "Wave 1 awaits approval")
	require.NoError(t, appenv.Scale(t.Context(), 0))
	s.newPodsGet("first", "agent")

	before := s.pods(all...)
	_, err := box.Helm(t.Context(), "uninstall", "--wait", "-n", sandbox.Namespace, "appenv")
	require.NoError(t, err)
	testenv.Eventually(t, func(c *assert.CollectT) {
		pod := podsIn(c, s.ns, client.MatchingLabels{"app": "queue"})[0]
		pod.Name, pod.ResourceVersion, pod.Spec.Containers[0].EnvFrom[0].SecretRef.Name = "trial", "", "db"
		require.NoError(c, box.Client.Create(t.Context(), &pod, client.DryRunAll))
		assert.Equal(c, corev1.LocalObjectReference{Name: "db"}, pod.Spec.Containers[0].EnvFrom[0].SecretRef.LocalObjectReference)
	})
	assert.Equal(t, before, s.pods(all...))
	s.newPodsGet("second", "agent")

	require.NoError(t, appenv.Install(t.Context(), "--set=pinPods=false"))
	s.await("status", "cannot be held back or returned to")
	before = s.pods("queue", "agent")
	s.rotate("mistyped", "crash-0s")
	s.await("status", fmt.Sprintf("(?s)halted.*%s/Deployment/web", s.ns))
	assert.Equal(t, before, s.pods("queue", "agent"))
}
