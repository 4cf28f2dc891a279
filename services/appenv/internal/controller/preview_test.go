package controller_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/preview"
)

func TestThePreviewAgreesWithWhatHappens(t *testing.T) {
	withHosts(t)
	run(t)
	scheme := runtime.NewScheme()
	require.NoError(t, preview.AddToScheme(scheme))
	reader, err := client.New(env.Config, client.Options{Scheme: scheme})
	require.NoError(t, err)

	n, other := newTenant(t), newTenant(t)
	source, strict := n.system("HOST", "1"), n.ref("HOST")
	strict.Type = "int"
	own := create(other, &v1alpha1.UserEnv{
		ObjectMeta: metav1.ObjectMeta{Namespace: other.userNamespace(), Name: "own"},
		Variable:   v1alpha1.Variable{EnvName: source.EnvName, Value: "own"},
	})
	overridden, _ := other.plainApp("overridden", n.ref("HOST"))
	restarted, web := n.plainApp("restarted", n.ref("HOST"))
	updated, untouched := n.plainApp("updated", passive(n.ref("HOST")))
	invalid, _ := n.plainApp("invalid", strict)
	stopped, manager := n.olaresApp("stopped", "stopped", n.synced("HOST", "1"))

	n.reload(source)
	result, err := preview.Plan(t.Context(), reader, preview.Options{}, source)
	require.NoError(t, err)
	assert.False(t, result.Changes())

	source.Value = "new"
	result, err = preview.Plan(t.Context(), reader, preview.Options{}, source)
	require.NoError(t, err)
	n.set(source, "new")

	n.waitDelivered(restarted, "HOST", "new")
	n.waitDelivered(updated, "HOST", "new")
	n.waitReason(stopped, "WaitingForApp")
	message := n.waitReason(invalid, "InvalidValue")
	assert.Equal(t, []int{1, 0, 0}, []int{n.restarts(web), n.restarts(untouched), n.restarts(manager)})
	require.Len(t, result.Apps, 4)
	assert.Equal(t, message, result.Apps[0].Held.Message)
	changed := []string{"HOST"}
	assert.Equal(t, []preview.App{
		{Namespace: n.ns, Name: "restarted", Changed: changed, Restarts: []string{"Deployment/restarted"}},
		{Namespace: n.ns, Name: "stopped", Idle: true, Changed: changed, Deferred: []string{"ApplicationManager/" + manager.GetName()}},
		{Namespace: n.ns, Name: "updated", Idle: true, Changed: changed},
	}, result.Apps[1:])

	explanation, err := preview.Explain(t.Context(), reader, preview.Options{}, overridden)
	require.NoError(t, err)
	assert.Equal(t, preview.Explanation{OwnerTrusted: true, Variables: []v1alpha1.VariableStatus{
		{EnvName: "HOST", Layer: v1alpha1.LayerUser, Source: own.Name, Overrides: source.Name},
	}}, explanation)
}
