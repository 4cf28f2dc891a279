package controller_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/preview"
)

func TestAPreviewOfAFunctionAgreesWithWhatHappens(t *testing.T) {
	w, _ := start(t, "--pulsar-auth-params=token:abc", allNamespaces)
	w.pkg()
	first, err := preview.Function(t.Context(), env.Client,
		&v1alpha1.Function{ObjectMeta: w.meta("fn"), Spec: v1alpha1.FunctionSpec{Package: "pkg"}})
	require.NoError(t, err)
	assert.Equal(t, preview.Create, first.Action)
	assert.Len(t, first.Warnings, 2)

	fn := w.function("fn", productionSpec)
	w.reason(fn, v1alpha1.ReasonProgressing)
	for _, step := range []struct {
		edit string
		want preview.Action
	}{
		{`spec: {description: Text}`, preview.None},
		{`spec: {replicas: 2}`, preview.Update},
		{`spec: {config: {a: 1}}`, preview.Restart},
		{`spec: {serviceAccountName: ""}`, preview.Restart},
		{`spec: {patches: [{patch: "kind: Job"}]}`, preview.Blocked},
	} {
		before, proposed := w.deployment(fn), fn.DeepCopy()
		require.NoError(t, yaml.Unmarshal([]byte(step.edit), proposed))
		change, err := preview.Function(t.Context(), env.Client, proposed)
		require.NoError(t, err)
		assert.Equal(t, step.want, change.Action, step.edit)

		w.edit(fn, step.edit)
		await(w, fn, func(c *assert.CollectT) { assert.Equal(c, fn.Generation, fn.Status.ObservedGeneration) })
		after := w.deployment(fn)
		assert.Equal(t, change.Action == preview.Restart, !assert.ObjectsAreEqual(before.Spec.Template, after.Spec.Template), step.edit)
		assert.Equal(t, change.Action == preview.None || change.Action == preview.Blocked, before.Generation == after.Generation, step.edit)
	}
}

func TestAPreviewOfAPackageListsItsFunctionsInOrder(t *testing.T) {
	w, _ := start(t)
	pkg := w.pkg(oneAtATime)
	fleet := w.fleet(pkg, "a", "b", "c")
	w.edit(fleet[0], `metadata: {labels: {quintet.dev/wave: "1"}}`)
	w.edit(fleet[2], `spec: {pulsarSecretRef: {name: missing}}`)
	problem := &preview.Finding{Reason: v1alpha1.ReasonCredentialsUnusable, Message: w.reason(fleet[2], v1alpha1.ReasonCredentialsUnusable)}

	pkg.Spec.FunctionType.Cloud.Image = "app:2"
	change, err := preview.Package(t.Context(), env.Client, pkg)
	require.NoError(t, err)
	assert.Equal(t, []string{w.ns + "/b"}, change.Course.First)
	assert.Equal(t, []int{1, 1}, change.Course.Batches, "the blocked Function takes no turn")
	assert.Equal(t, preview.PackageChange{Package: w.ns + "/pkg", MaxInFlight: 1, Course: change.Course, Functions: []preview.FunctionChange{
		{Function: w.ns + "/b", Action: preview.Restart, Image: "app:2"},
		{Function: w.ns + "/c", Action: preview.Blocked, Image: "app:1", Problem: problem},
		{Function: w.ns + "/a", Action: preview.Restart, Image: "app:2", Wave: 1},
	}}, change)

	w.setImage(pkg, "app:2")
	w.runs(fleet[1], "app:2")
	assert.Equal(t, "app:1 app:2 app:1", w.images(fleet))
}
