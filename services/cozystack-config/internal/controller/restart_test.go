package controller

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

const workloadYAML = `
metadata: {name: cozystack-api, namespace: %s}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: api, image: api}]}`

func (w *world) deployment() *appsv1.Deployment {
	api := &appsv1.Deployment{}
	w.create(api, workloadYAML, w.namespace)
	return api
}

func (w *world) awaitGeneration(workload client.Object, generation int64) {
	w.t.Helper()
	w.await(workload, func(c *assert.CollectT) { assert.Equal(c, generation, workload.GetGeneration()) })
}

func (w *world) hash() string {
	config, err := configOf(w.t.Context(), observe.Cluster{
		Reader: env.Client, Kinds: []string{v1alpha1.ApplicationDefinitionKind, v1alpha1.CozystackResourceDefinitionKind},
	})
	require.NoError(w.t, err)
	return config.Hash
}

func (w *world) awaitHash(api *appsv1.Deployment, hash string) {
	w.t.Helper()
	w.await(api, func(c *assert.CollectT) {
		assert.Equal(c, hash, api.Spec.Template.Annotations[v1alpha1.ConfigHashAnnotation])
	})
}

// takeOver returns a Deployment whose pods have the present definitions.
func (w *world) takeOver() *appsv1.Deployment {
	api := w.deployment()
	w.patch(api, "spec: {template: {metadata: {annotations: {cozystack.io/config-hash: %q}}}}", w.hash())
	return api
}

func TestEditsASecondApartCostOneRestart(t *testing.T) {
	w := newWorld(t)
	definitions := []*v1alpha1.ApplicationDefinition{w.definition("a", "A"), w.definition("b", "B"), w.definition("c", "C")}
	api := w.takeOver()
	template := api.Spec.Template.DeepCopy()
	op := w.run("--debounce=2500ms")
	w.await(api, func(c *assert.CollectT) { assert.Contains(c, api.Annotations, v1alpha1.StartupDigestAnnotation) })
	assert.Equal(t, *template, api.Spec.Template, "taking over restarts nothing")

	pace := time.Tick(time.Second)
	for i, d := range definitions {
		if i > 0 {
			<-pace
		}
		w.moveTo(d, "v2")
	}
	w.awaitHash(api, w.hash())
	assert.Equal(t, 2, writesTo(op, "deployments"), "the record of the takeover, and one restart")
}

func TestEditsThatNeverPauseRestartByTheMaximumWait(t *testing.T) {
	w := newWorld(t)
	d, api := w.definition("a", "A"), w.deployment()
	w.run("--debounce=1s", "--debounce-max-wait=1s")
	edits := 0
	w.await(api, func(c *assert.CollectT) {
		edits++
		w.moveTo(d, fmt.Sprint("v", edits))
		assert.Contains(c, api.Spec.Template.Annotations, v1alpha1.ConfigHashAnnotation)
	})
}

func TestABadDefinitionHoldsTheRestart(t *testing.T) {
	w := newWorld(t)
	d, release := w.definition("redis", "Redis"), w.releases(1)[0]
	api, before := w.takeOver(), w.hash()
	op := w.run()

	w.patch(d, `spec: {application: {openAPISchema: "{broken"}, release: {chartRef: {name: v2}}}`)
	assert.Contains(t, w.awaitReason(d, plan.ReasonRestartHeld), "openAPISchema does not parse")
	w.awaitEvent(api, plan.ReasonRestartHeld, "ApplicationDefinition/redis")
	w.awaitMetric("quintet_cozystack_restart_state", `{state="Held"} 1`)
	w.awaitSource(release, "v2")
	op.RequireQuiet(t)
	w.awaitHash(api, before)

	w.annotate(d, `quintet.dev/allow-restart: "true"`)
	w.awaitHash(api, w.hash())
	w.awaitMetric("quintet_cozystack_restarts_total", " 1")
}

func TestTheTargetIsWatched(t *testing.T) {
	w := newWorld(t)
	d := w.definition("redis", "Redis")
	op := w.run()
	testenv.Eventually(t, func(c *assert.CollectT) { assert.Contains(c, op.Logs(), "The restart target does not exist") })

	api, daemons := w.deployment(), &appsv1.DaemonSet{}
	w.create(daemons, workloadYAML, w.namespace)
	w.awaitHash(api, w.hash())
	w.awaitGeneration(daemons, 2)
	assert.Equal(t, w.hash(), daemons.Spec.Template.Annotations[v1alpha1.ConfigHashAnnotation])

	w.patch(api, "spec: {template: {metadata: {annotations: null}}}")
	w.awaitHash(api, w.hash())

	t.Log("an annotation that the API server reads restarts it, unless it is suspended")
	w.annotate(api, `quintet.dev/suspend: "true"`)
	w.annotate(d, "release.cozystack.io/helm-install-timeout: 15m")
	w.awaitGeneration(daemons, 3)
	op.RequireQuiet(t)
	w.awaitHash(api, w.hash())
	assert.NotContains(t, api.Spec.Template.Annotations, v1alpha1.StartupDigestAnnotation)
}

func TestTheKindOfTargetCanBeChosen(t *testing.T) {
	w := newWorld(t)
	w.deployment()
	daemons := &appsv1.DaemonSet{}
	w.create(daemons, workloadYAML, w.namespace)

	op := w.run("--restart-kind=none")
	op.RequireQuiet(t)
	assert.Empty(t, op.Writes())
	op.Stop()

	op = w.run("--reconcile-deployment=false")
	w.awaitGeneration(daemons, 2)
	op.RequireQuiet(t)
	assert.Zero(t, writesTo(op, "deployments"))
}
