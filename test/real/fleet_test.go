package real

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	appenv "github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	cozystack "github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	function "github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// fleet is a source and its targets, in a namespace of their own. What the source hands out is the workload's mode.
type fleet struct {
	t         *testing.T
	namespace string
	source    client.Object
	// reference names the source to the CLI.
	reference []string
	// conditions points into source.
	conditions *[]metav1.Condition
	// patchFor returns the merge patch that makes the source hand out a mode.
	patchFor func(mode string) string
	// modeOf returns the mode that a target has been given.
	modeOf func(require.TestingT, *appsv1.Deployment) string
}

// newFunctions returns a Package and so many Functions, all ready. A setting is a quintet.dev/ annotation: "soak=1s".
func newFunctions(t *testing.T, size int, settings ...string) *fleet {
	ns := namespace(t)
	pkg := &function.Package{ObjectMeta: metav1.ObjectMeta{Namespace: ns, Name: "orders"}}
	f := &fleet{
		t: t, namespace: ns, source: pkg, conditions: &pkg.Status.Conditions,
		patchFor: func(mode string) string {
			return fmt.Sprintf(`{"spec":{"functionType":{"cloud":{"image":%q}}}}`, imageOf(mode))
		},
		modeOf: modeInImage, reference: []string{"package/orders", "-n", ns},
	}
	apply(t, `
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Package
metadata: {name: orders, namespace: %s}
spec:
  functionType: {cloud: {image: %q}}
  modules: {enrich: {}}`, ns, imageOf("serve"))
	for i := range size {
		apply(t, `
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Function
metadata: {name: f%02d, namespace: %s}
spec:
  packageRef: {name: orders}
  module: enrich
  sources: [{pulsar: {topic: %[2]s}}]
  patches:
    - patch: |
        spec:
          template:
            spec:
              volumes: [{name: tmp, emptyDir: {}}]
              containers: [{name: function, volumeMounts: [{name: tmp, mountPath: /tmp}]}]`, i, ns)
	}
	f.start(size, settings)
	return f
}

// newApps returns a SystemEnv and so many Deployments that take their mode from it, all ready.
func newApps(t *testing.T, size int, settings ...string) *fleet {
	f := newSystemEnv(t)
	for i := range size {
		f.addApp("Deployment", fmt.Sprintf("a%02d", i))
	}
	f.start(size, settings)
	return f
}

func newSystemEnv(t *testing.T) *fleet {
	ns := namespace(t)
	source := &appenv.SystemEnv{ObjectMeta: metav1.ObjectMeta{Name: ns}, Variable: appenv.Variable{EnvName: ns, Value: "serve"}}
	require.NoError(t, box.Client.Create(t.Context(), source))
	t.Cleanup(func() { assert.NoError(t, box.Client.Delete(context.Background(), source)) })
	return &fleet{
		t: t, namespace: ns, source: source, conditions: &source.Status.Conditions, reference: []string{"systemenv/" + ns},
		patchFor: func(mode string) string { return fmt.Sprintf(`{"value":%q}`, mode) },
		modeOf: func(t require.TestingT, d *appsv1.Deployment) string {
			var secret corev1.Secret
			require.NoError(t, box.Client.Get(context.Background(), client.ObjectKey{Namespace: ns, Name: d.Name + "-env"}, &secret))
			return string(secret.Data["MODE"])
		},
	}
}

// addApp gives a StatefulSet a readiness probe, and the other kinds none. spec has more fields of its spec.
func (f *fleet) addApp(kind, name string, spec ...string) {
	apply(f.t, `
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata: {name: %[1]s, namespace: %[2]s, annotations: {quintet.dev/deliver-to: %[3]s/%[1]s}}
appName: %[1]s
appOwner: platform
envs: [{envName: MODE, applyOnChange: true, valueFrom: {envName: %[2]s}}]`, name, f.namespace, kind)
	env.WaitFor(f.t, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: f.namespace, Name: name + "-env"}}, func(*assert.CollectT) {})
	probe := map[string]string{"StatefulSet": "readinessProbe: {httpGet: {path: /readyz, port: 8080}, periodSeconds: 1}"}[kind]
	apply(f.t, `
apiVersion: apps/v1
kind: %[3]s
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  %[6]s
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      volumes: [{name: tmp, emptyDir: {}}]
      containers:
        - {name: main, image: %[4]q, envFrom: [{secretRef: {name: %[1]s-env}}], volumeMounts: [{name: tmp, mountPath: /tmp}], %[5]s}`,
		name, f.namespace, kind, sandbox.WorkloadImage, probe, strings.Join(spec, "\n  "))
}

// samePods is a version of the chart that differs from the first in nothing but its number.
const samePods = "same-pods"

// newReleases returns a definition and so many releases of it, all ready. Each mode is a version of the chart.
func newReleases(t *testing.T, size int, settings ...string) *fleet {
	ns := namespace(t)
	repository, versions := chartserver.New(t), map[string]string{}
	for i, mode := range append([]string{"serve", samePods}, modes[1:]...) {
		image := imageOf(strings.Replace(mode, samePods, "serve", 1))
		versions[mode] = fmt.Sprintf("%d.0.0", i+1)
		repository.Add(chartserver.Build(t, "app", versions[mode], map[string]string{"templates/app.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec:
      volumes: [{name: tmp, emptyDir: {}}]
      containers: [{name: main, image: "` + image + `", volumeMounts: [{name: tmp, mountPath: /tmp}]}]`}))
	}
	kind := "App" + strings.TrimPrefix(ns, "test-")
	apply(t, `
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: %[1]s}
spec: {url: %[2]q, interval: 10m}
---
apiVersion: cozystack.io/v1alpha1
kind: CozystackResourceDefinition
metadata: {name: %[1]s, annotations: {quintet.dev/chart-version: 1.0.0}}
spec:
  application: {kind: %[3]s, singular: %[1]s, plural: %[1]ss, openAPISchema: ""}
  release: {prefix: "", chart: {name: app, sourceRef: {kind: HelmRepository, name: charts, namespace: %[1]s}}}`, ns, repository.URL, kind)
	for i := range size {
		apply(t, `
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: r%02d
  namespace: %s
  labels: {apps.cozystack.io/application.kind: %s, apps.cozystack.io/application.group: apps.cozystack.io}
spec:
  interval: 10m
  chart: {spec: {chart: app, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts, namespace: %[2]s}}}`, i, ns, kind)
	}
	definition := &cozystack.CozystackResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: ns}}
	t.Cleanup(func() { assert.NoError(t, box.Client.Delete(context.Background(), definition)) })
	f := &fleet{
		t: t, namespace: ns, source: definition, conditions: &definition.Status.Conditions, modeOf: modeInImage,
		reference: []string{"cozystackresourcedefinition/" + ns},
		patchFor: func(mode string) string {
			return fmt.Sprintf(`{"metadata":{"annotations":{"quintet.dev/chart-version":%q}}}`, versions[mode])
		},
	}
	f.start(size, settings)
	return f
}

func modeInImage(_ require.TestingT, d *appsv1.Deployment) string {
	return strings.TrimPrefix(d.Spec.Template.Spec.Containers[0].Image, imageOf(""))
}

// quintet runs a command on the source.
func (f *fleet) quintet(args ...string) (string, int) {
	return quintet(f.t, append(args, f.reference...)...)
}

// awaitGood waits until the first revision is one to roll back to.
func (f *fleet) awaitGood() {
	testenv.Eventually(f.t, func(c *assert.CollectT) {
		output, _ := f.quintet("history")
		assert.Contains(c, output, "Good")
	})
}

func (f *fleet) start(size int, settings []string) {
	f.awaitAvailable(size)
	f.set(settings...)
	env.WaitFor(f.t, f.source, func(c *assert.CollectT) { assert.True(c, meta.IsStatusConditionTrue(*f.conditions, health.Condition)) })
}

func (f *fleet) patch(patch string) {
	f.t.Helper()
	require.NoError(f.t, box.Client.Patch(f.t.Context(), f.source, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (f *fleet) change(mode string) { f.patch(f.patchFor(mode)) }

func (f *fleet) set(settings ...string) {
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		f.patch(fmt.Sprintf(`{"metadata":{"annotations":{"quintet.dev/%s":%q}}}`, key, value))
	}
}

// await waits until the source's present generation has a reason, and returns the message.
func (f *fleet) await(reason string) string {
	f.t.Helper()
	env.WaitFor(f.t, f.source, func(c *assert.CollectT) {
		require.NotEmpty(c, *f.conditions)
		assert.Equal(c, f.source.GetGeneration(), (*f.conditions)[0].ObservedGeneration)
		assert.Equal(c, reason, status.Of(*f.conditions).Reason, status.Of(*f.conditions).Message)
	})
	return status.Of(*f.conditions).Message
}

func (f *fleet) awaitAvailable(size int) {
	f.t.Helper()
	env.WaitFor(f.t, f.source, func(c *assert.CollectT) {
		deployments := f.deployments(c)
		assert.Len(c, deployments, size)
		for i := range deployments {
			assert.Equal(c, health.Healthy, health.Of(&deployments[i]), deployments[i].Name)
		}
	})
}

func (f *fleet) deployments(t require.TestingT) []appsv1.Deployment {
	var list appsv1.DeploymentList
	require.NoError(t, box.Client.List(context.Background(), &list, client.InNamespace(f.namespace)))
	return list.Items
}

// holding names the Deployments that have been given a mode.
func (f *fleet) holding(t require.TestingT, mode string) (names []string) {
	for _, deployment := range f.deployments(t) {
		if f.modeOf(t, &deployment) == mode {
			names = append(names, deployment.Name)
		}
	}
	return names
}

// watchInFlight returns a function that gives the most objects of a kind that have carried a rollout's mark at once.
func (f *fleet) watchInFlight(kind client.ObjectList) func() int {
	watcher, err := box.Client.Watch(f.t.Context(), kind, client.InNamespace(f.namespace))
	require.NoError(f.t, err)
	var most atomic.Int32
	go func() {
		marked := map[string]bool{}
		for event := range watcher.ResultChan() {
			if target, ok := event.Object.(client.Object); ok && rollout.MarkOf(target).IsZero() {
				delete(marked, target.GetName())
			} else if ok {
				marked[target.GetName()] = true
			}
			most.Store(max(most.Load(), int32(len(marked))))
		}
	}()
	return func() int { return int(most.Load()) }
}
