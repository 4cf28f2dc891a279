package controller_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/olares"
)

// tenant is a user with one app namespace. Source names get its prefix, which keeps tests apart.
type tenant struct {
	*testing.T
	ns, owner string
}

func newTenant(t *testing.T) *tenant {
	n := &tenant{T: t, ns: env.Namespace(t)}
	n.owner = n.ns + "-owner"
	n.patch(n.namespace(), fields{"metadata": fields{"labels": fields{v1alpha1.OwnerLabel: n.owner}}})
	require.NoError(t, env.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: n.userNamespace()}}))
	return n
}

type fields = map[string]any

func (n *tenant) namespace() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: n.ns}}
}

func (n *tenant) userNamespace() string { return "user-space-" + n.owner }

func (n *tenant) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: n.ns, Name: name}
}

func (n *tenant) envName(name string) string {
	return strings.ToUpper(strings.ReplaceAll(n.ns, "-", "_")) + "_" + name
}

func create[T client.Object](n *tenant, obj T) T {
	n.Helper()
	require.NoError(n, env.Client.Create(n.Context(), obj))
	created := obj.DeepCopyObject().(client.Object)
	n.Cleanup(func() { assert.NoError(n, client.IgnoreNotFound(env.Client.Delete(context.Background(), created))) })
	return obj
}

func (n *tenant) delete(obj client.Object) {
	n.Helper()
	require.NoError(n, env.Client.Delete(n.Context(), obj))
}

func (n *tenant) reload(obj client.Object) {
	n.Helper()
	require.NoError(n, env.Client.Get(n.Context(), client.ObjectKeyFromObject(obj), obj))
}

func mergePatch(t require.TestingT, patch fields) client.Patch {
	body, err := json.Marshal(patch)
	require.NoError(t, err)
	return client.RawPatch(types.MergePatchType, body)
}

func (n *tenant) patch(obj client.Object, patch fields) {
	n.Helper()
	require.NoError(n, env.Client.Patch(n.Context(), obj, mergePatch(n, patch)))
}

func (n *tenant) patchStatus(obj client.Object, patch fields) {
	n.Helper()
	require.NoError(n, env.Client.Status().Patch(n.Context(), obj, mergePatch(n, fields{"status": patch})))
}

func (n *tenant) set(source client.Object, value string) { n.patch(source, fields{"value": value}) }

// annotate removes the annotation if value is nil.
func (n *tenant) annotate(obj client.Object, key string, value any) {
	n.patch(obj, fields{"metadata": fields{"annotations": fields{key: value}}})
}

func (n *tenant) system(name, value string) *v1alpha1.SystemEnv {
	return create(n, &v1alpha1.SystemEnv{
		ObjectMeta: metav1.ObjectMeta{Name: n.ns + "-" + strings.ToLower(name)},
		Variable:   v1alpha1.Variable{EnvName: n.envName(name), Value: value},
	})
}

func (n *tenant) user(name, value string) *v1alpha1.UserEnv {
	return create(n, &v1alpha1.UserEnv{
		ObjectMeta: metav1.ObjectMeta{Namespace: n.userNamespace(), Name: n.ns + "-" + strings.ToLower(name)},
		Variable:   v1alpha1.Variable{EnvName: n.envName(name), Value: value},
	})
}

// ref is a reference with applyOnChange.
func (n *tenant) ref(name string) v1alpha1.AppVariable {
	return v1alpha1.AppVariable{
		Variable: v1alpha1.Variable{EnvName: name}, ApplyOnChange: true,
		ValueFrom: &v1alpha1.Reference{EnvName: n.envName(name), Status: v1alpha1.ReferencePending},
	}
}

// synced is a reference as it stands after an install by Olares.
func (n *tenant) synced(name, value string) v1alpha1.AppVariable {
	ref := n.ref(name)
	ref.Value, ref.ValueFrom.Status = value, v1alpha1.ReferenceSynced
	return ref
}

func literal(name, value string) v1alpha1.AppVariable {
	return v1alpha1.AppVariable{Variable: v1alpha1.Variable{EnvName: name, Value: value}, ApplyOnChange: true}
}

func passive(v v1alpha1.AppVariable) v1alpha1.AppVariable {
	v.ApplyOnChange = false
	return v
}

func (n *tenant) appEnv(name, deliverTo string, envs ...v1alpha1.AppVariable) *v1alpha1.AppEnv {
	app := &v1alpha1.AppEnv{ObjectMeta: n.meta(name), AppName: name, AppOwner: n.owner, Envs: envs}
	if deliverTo != "" {
		app.Annotations = map[string]string{v1alpha1.DeliverToAnnotation: deliverTo}
	}
	return create(n, app)
}

var selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "test"}}

func podUsing(secret string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: selector.MatchLabels},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app", EnvFrom: []corev1.EnvFromSource{
			{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret}}},
		}}}},
	}
}

func (n *tenant) deployment(name, secret string) *appsv1.Deployment {
	return create(n, &appsv1.Deployment{ObjectMeta: n.meta(name), Spec: appsv1.DeploymentSpec{Selector: selector, Template: podUsing(secret)}})
}

// plainApp is an AppEnv that has made its first delivery to a Deployment of the same name.
func (n *tenant) plainApp(name string, envs ...v1alpha1.AppVariable) (*v1alpha1.AppEnv, *appsv1.Deployment) {
	deployment := n.deployment(name, name+"-env")
	app := n.appEnv(name, "Deployment/"+name, envs...)
	n.waitReason(app, "Delivered")
	return app, deployment
}

func (n *tenant) manager(app, state string) *unstructured.Unstructured {
	return create(n, &unstructured.Unstructured{Object: fields{
		"apiVersion": olares.GroupVersion.String(), "kind": "ApplicationManager", "metadata": fields{"name": n.ns + "-" + app},
		"spec":   fields{"appName": app, "appNamespace": n.ns, "appOwner": n.owner, "opType": "install", "source": "market", "type": "app"},
		"status": fields{"state": state},
	}})
}

func (n *tenant) olaresApp(name, state string, envs ...v1alpha1.AppVariable) (*v1alpha1.AppEnv, *unstructured.Unstructured) {
	manager := n.manager(name, state)
	app := n.appEnv(name, "", envs...)
	n.waitReason(app, "Delivered")
	return app, manager
}

func (n *tenant) setState(manager client.Object, state string) {
	n.patch(manager, fields{"status": fields{"state": state}})
}

// restartsOf counts apply requests to a manager, or changes to a workload's spec.
func restartsOf(target client.Object) int {
	if manager, ok := target.(*unstructured.Unstructured); ok {
		count, _, _ := unstructured.NestedInt64(manager.Object, "status", "opGeneration")
		return int(count)
	}
	return int(target.GetGeneration()) - 1
}

func (n *tenant) restarts(target client.Object) int {
	n.reload(target)
	return restartsOf(target)
}

func (n *tenant) waitRestarts(target client.Object, want int) {
	n.Helper()
	env.WaitFor(n, target, func(c *assert.CollectT) { assert.GreaterOrEqual(c, restartsOf(target), want) })
	require.Equal(n, want, restartsOf(target))
}

// waitReason returns the message of the Ready condition once it has the reason, for the current generation.
func (n *tenant) waitReason(obj client.Object, reason string) (message string) {
	n.Helper()
	env.WaitFor(n, obj, func(c *assert.CollectT) {
		var conditions []metav1.Condition
		switch obj := obj.(type) {
		case *v1alpha1.AppEnv:
			conditions = obj.Status.Conditions
		case *v1alpha1.SystemEnv:
			conditions = obj.Status.Conditions
		case *v1alpha1.UserEnv:
			conditions = obj.Status.Conditions
		}
		outcome := status.Of(conditions)
		require.Equal(c, reason, outcome.Reason, outcome.Message)
		assert.Equal(c, obj.GetGeneration(), conditions[0].ObservedGeneration)
		message = outcome.Message
	})
	return message
}

func (n *tenant) secret(name string) *corev1.Secret { return &corev1.Secret{ObjectMeta: n.meta(name)} }

// values returns what the app has been given, wherever that is stored.
func (n *tenant) values(t require.TestingT, app *v1alpha1.AppEnv) (values map[string]string, restartOwed bool) {
	require.NoError(t, env.Client.Get(n.Context(), client.ObjectKeyFromObject(app), app))
	values = map[string]string{}
	if app.Annotations[v1alpha1.DeliverToAnnotation] == "" {
		for _, v := range app.Envs {
			values[v.EnvName] = v.Effective()
		}
		return values, app.NeedApply
	}
	secret := n.secret(app.EnvSecretName())
	require.NoError(t, env.Client.Get(n.Context(), client.ObjectKeyFromObject(secret), secret))
	for name, value := range secret.Data {
		values[name] = string(value)
	}
	return values, secret.Annotations["quintet.dev/restarts-owed"] != ""
}

func (n *tenant) value(app *v1alpha1.AppEnv, name string) string {
	values, _ := n.values(n, app)
	return values[name]
}

// waitDelivered waits until the app has the value and is owed no restart, so that its restarts can be counted.
func (n *tenant) waitDelivered(app *v1alpha1.AppEnv, name, value string) {
	n.Helper()
	testenv.Eventually(n, func(c *assert.CollectT) {
		values, owed := n.values(c, app)
		assert.Equal(c, value, values[name])
		assert.False(c, owed, "a restart is owed")
	})
}

func (n *tenant) waitEvent(obj client.Object, reason string) (note string) {
	n.Helper()
	testenv.Eventually(n, func(c *assert.CollectT) {
		for _, event := range env.Events(c, obj) {
			if event.Reason == reason {
				note = event.Note
			}
		}
		assert.NotEmpty(c, note, "no Event %s", reason)
	})
	return note
}
