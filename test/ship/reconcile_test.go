package ship

import (
	"encoding/base64"
	"fmt"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// trial gives an operator one small job and checks that it is done. No job needs a pod, so each also works on a
// real cluster with no image but the operators'.
type trial struct {
	*testing.T
	env *testenv.Env
	// id names a new namespace, and whatever is cluster-scoped.
	id string
	// repo is a Helm repository, and chart the name of helloChart in it.
	repo, chart string
	objects     []*unstructured.Unstructured
}

var jobs = map[string]func(*trial){
	"appenv":           (*trial).resolveValue,
	"appgroup":         (*trial).installGroup,
	"cozystack-config": (*trial).moveRelease,
	"function":         (*trial).deployFunction,
	"helmapp":          (*trial).publishChart,
}

// reconciles returns the objects that the operator was given.
func reconciles(t *testing.T, name string) []*unstructured.Unstructured {
	t.Helper()
	r := &trial{T: t, env: env, id: env.Namespace(t), repo: chartserver.New(t, helloChart(t, "hello")).URL, chart: "hello"}
	jobs[name](r)
	return r.objects
}

func helloChart(t *testing.T, name string) []byte {
	return chartserver.Build(t, name, "1.0.0",
		map[string]string{"templates/hello.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: hello}}"})
}

// create formats the manifests with the id, the repository, the chart and then args.
func (r *trial) create(manifests string, args ...any) {
	r.Helper()
	for _, obj := range decode(r.T, fmt.Sprintf(manifests, append([]any{r.id, r.repo, r.chart}, args...)...)) {
		require.NoError(r, r.env.Client.Create(r.Context(), obj))
		r.objects = append(r.objects, obj)
	}
}

func (r *trial) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.id, Name: name}
}

func (r *trial) resolveValue() {
	r.create(`
apiVersion: sys.bytetrade.io/v1alpha1
kind: SystemEnv
metadata: {name: %[1]s}
envName: %[4]s
value: shared
---
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata: {name: hello, namespace: %[1]s}
appName: hello
appOwner: platform
envs: [{envName: GREETING, valueFrom: {envName: %[4]s}}]
`, fmt.Sprintf("V_%X", r.id))
	app := r.objects[1]
	r.env.WaitFor(r, app, func(c *assert.CollectT) {
		assert.Equal(c, "shared", app.Object["envs"].([]any)[0].(map[string]any)["value"], "%v", app.Object["status"])
	})
}

func (r *trial) installGroup() {
	r.create(`
apiVersion: orkestra.azure.microsoft.com/v1alpha1
kind: ApplicationGroup
metadata: {name: %[1]s}
spec:
  applications:
    - name: hello
      spec:
        chart: {url: %[2]q, name: %[3]s, version: 1.0.0}
        release: {targetNamespace: %[1]s}
`)
	group := r.objects[0]
	r.env.WaitFor(r, group, func(c *assert.CollectT) {
		assert.Contains(c, trueConditions(group), "Ready", "%v", group.Object["status"])
	})
	require.NoError(r, r.env.Client.Get(r.Context(), client.ObjectKey{Namespace: r.id, Name: "hello"}, &corev1.ConfigMap{}))
}

func (r *trial) moveRelease() {
	r.create(`
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: hello, namespace: %[1]s}
spec: {url: %[2]q, interval: 1h}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: hello
  namespace: %[1]s
  labels: {apps.cozystack.io/application.kind: %[4]s, apps.cozystack.io/application.group: apps.cozystack.io}
spec:
  interval: 1h
  chart: {spec: {chart: retired, sourceRef: {kind: HelmRepository, name: hello, namespace: %[1]s}}}
---
apiVersion: cozystack.io/v1alpha1
kind: CozystackResourceDefinition
metadata: {name: %[1]s}
spec:
  application: {kind: %[4]s, singular: %[1]s, plural: %[1]ss, openAPISchema: ""}
  release:
    prefix: ""
    chart: {name: %[3]s, sourceRef: {kind: HelmRepository, name: hello, namespace: %[1]s}}
`, fmt.Sprintf("K%X", r.id))
	release := &helmv2.HelmRelease{ObjectMeta: r.named("hello")}
	r.env.WaitFor(r, release, func(c *assert.CollectT) {
		assert.Equal(c, r.chart, release.Spec.Chart.Spec.Chart)
		assert.True(c, meta.IsStatusConditionTrue(release.Status.Conditions, "Ready"), "%v", release.Status.Conditions)
	})
}

func (r *trial) deployFunction() {
	r.create(`
apiVersion: v1
kind: Secret
metadata: {name: broker, namespace: %[1]s, labels: {quintet.dev/function-secret: credentials}}
stringData: {serviceUrl: "pulsar://127.0.0.1:6650", authPlugin: "", authParams: ""}
---
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Package
metadata: {name: hello, namespace: %[1]s}
spec:
  functionType: {cloud: {image: "registry.example.com/hello:1"}}
  modules: {greet: {}}
---
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Function
metadata: {name: hello, namespace: %[1]s}
spec:
  packageRef: {name: hello}
  module: greet
  replicas: 0
  pulsarSecretRef: {name: broker}
  sources: [{pulsar: {topic: %[1]s}}]
`)
	deployment := &appsv1.Deployment{ObjectMeta: r.named("function-hello")}
	r.env.WaitFor(r, deployment, func(c *assert.CollectT) {
		assert.Equal(c, "registry.example.com/hello:1", deployment.Spec.Template.Spec.Containers[0].Image)
	})
}

// publishChart releases helloChart under the trial's id.
func (r *trial) publishChart() {
	r.create(`
apiVersion: application.kubesphere.io/v1alpha1
kind: HelmApplication
metadata: {name: %[1]s, labels: {kubesphere.io/workspace: trial}}
spec: {name: %[1]s}
---
apiVersion: application.kubesphere.io/v1alpha1
kind: HelmApplicationVersion
metadata: {name: %[1]s-1, labels: {kubesphere.io/workspace: trial, application.kubesphere.io/app-id: %[1]s}}
spec: {name: %[1]s, version: 1.0.0, data: %[4]q}
`, base64.StdEncoding.EncodeToString(helloChart(r.T, r.id)))
	version := &helmapp.HelmApplicationVersion{ObjectMeta: metav1.ObjectMeta{Name: r.id + "-1"}}
	r.env.WaitFor(r, version, func(c *assert.CollectT) { assert.NotEmpty(c, version.Spec.Digest) })
	self := &authenticationv1.SelfSubjectReview{}
	require.NoError(r, r.env.Client.Create(r.Context(), self))
	for _, action := range []helmapp.Action{helmapp.ActionSubmit, helmapp.ActionPass, helmapp.ActionRelease} {
		r.env.WaitFor(r, version, func(c *assert.CollectT) {
			require.NoError(c, version.Review(action, self.Status.UserInfo.Username, "", time.Now()))
			require.NoError(c, r.env.Client.Status().Update(r.Context(), version))
		})
	}
	inStore := &helmapp.HelmApplication{ObjectMeta: metav1.ObjectMeta{Name: r.id + helmapp.CopySuffix}}
	r.env.WaitFor(r, inStore, func(c *assert.CollectT) { assert.Contains(c, inStore.Status.LatestVersion, "1.0.0") })
}

func trueConditions(obj *unstructured.Unstructured) (types []any) {
	conditions, _, _ := unstructured.NestedSlice(obj.Object, "status", "conditions")
	for _, item := range conditions {
		if condition := item.(map[string]any); condition["status"] == "True" {
			types = append(types, condition["type"])
		}
	}
	return types
}
