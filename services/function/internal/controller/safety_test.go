package controller_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

func TestANewcomerToASubscriptionStalls(t *testing.T) {
	prod, staging := newWorld(t), newWorld(t)
	topic := `spec: {sources: [{pulsar: {topic: ` + prod.ns + `}}]}`
	prod.pkg()
	staging.pkg()
	// Both exist before the operator starts, so neither has a Deployment that the other could see.
	functions := map[world]*v1alpha1.Function{prod: prod.function("orders", topic), staging: staging.function("orders", topic)}
	op := run(t)
	for w, fn := range functions {
		await(w, fn, func(c *assert.CollectT) { assert.NotEmpty(c, fn.Status.Conditions) })
	}
	var deployments appsv1.DeploymentList
	require.NoError(t, env.Client.List(t.Context(), &deployments, client.InNamespace(prod.ns)))
	first, second := prod, staging
	if len(deployments.Items) == 0 {
		first, second = staging, prod
	}
	assert.Contains(t, second.reason(functions[second], v1alpha1.ReasonSharedSubscription), first.ns+"/orders")
	require.NoError(t, env.Client.List(t.Context(), &deployments, client.InNamespace(second.ns)))
	assert.Empty(t, deployments.Items)
	requireRestartWritesNothing(t, op)

	t.Log("a running Function cannot be edited onto the subscription either")
	second.edit(functions[second], `spec: {sources: [{pulsar: {topic: elsewhere}}]}`)
	second.config(functions[second], "elsewhere")
	second.edit(functions[second], topic)
	second.reason(functions[second], v1alpha1.ReasonSharedSubscription)
	first.reason(functions[first], v1alpha1.ReasonProgressing)

	second.edit(functions[second], `spec: {subscriptionName: own}`)
	second.config(functions[second], `"subscriptionName": "own"`)
}

func TestFunctionsThatAlreadyShareASubscriptionGoOn(t *testing.T) {
	other := newWorld(t)
	w, _ := start(t)
	w.pkg()
	other.pkg()
	shared := `spec: {subscriptionName: fs-fn, sources: [{pulsar: {topic: ` + w.ns + `}}]}`
	functions := map[world]*v1alpha1.Function{w: w.function("fn", shared), other: other.function("fn", shared)}
	for w, fn := range functions {
		w.deployment(fn)
	}
	for w, fn := range functions {
		w.edit(fn, `spec: {subscriptionName: null, config: {edited: true}}`)
		w.config(fn, "edited")
	}
}

func TestARefusedChangeChangesNothing(t *testing.T) {
	w, _ := start(t)
	w.pkg()
	fn := w.function("fn", `spec: {config: {mode: old}}`)
	secret, deployment := w.config(fn, "old"), w.deployment(fn)

	w.edit(fn, `spec: {config: {mode: new}, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}`)
	w.reason(fn, v1alpha1.ReasonDeploymentRefused)
	assert.Equal(t, secret.Data, w.config(fn, "mode").Data)
	assert.Equal(t, deployment.Spec, w.deployment(fn).Spec)

	w.edit(fn, `spec: {resources: null}`)
	w.config(fn, `"new"`)
	w.restarted(fn, deployment)
}
