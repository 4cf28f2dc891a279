package preview_test

import (
	"fmt"
	"io/fs"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/controller"
	"github.com/quintet-dev/quintet/services/cozystack-config/preview"
)

func decode[T any](t *testing.T, text string, args ...any) *T {
	out := new(T)
	require.NoError(t, yaml.UnmarshalStrict(fmt.Appendf(nil, text, args...), out))
	return out
}

func TestPlanAgreesWithTheOperator(t *testing.T) {
	env := (&testenv.Env{Schemes: []func(*runtime.Scheme) error{v1alpha1.AddToScheme, helmv2.AddToScheme}, CRDs: []fs.FS{v1alpha1.CRDs, testenv.FluxCRDs}}).Start(t)
	namespace := env.Namespace(t)
	target := preview.RestartTarget{Namespace: namespace}
	api := decode[appsv1.Deployment](t, `
metadata: {name: cozystack-api, namespace: %s}
spec:
  selector: {matchLabels: {app: api}}
  template: {metadata: {labels: {app: api}}, spec: {containers: [{name: api, image: api}]}}`, namespace)
	require.NoError(t, env.Client.Create(t.Context(), api))
	for name, wave := range map[string]int{"canary": 0, "another": 1} {
		require.NoError(t, env.Client.Create(t.Context(), decode[helmv2.HelmRelease](t, `
metadata: {name: %s, namespace: %s, labels: {team: a, quintet.dev/wave: "%d"}}
spec: {chartRef: {kind: HelmChart, name: old, namespace: flux}}`, name, namespace, wave)))
	}
	definition := decode[v1alpha1.CozystackResourceDefinition](t, `
metadata: {name: redis, annotations: {quintet.dev/max-in-flight: 100%%}}
spec:
  application: {kind: Redis}
  release: {labels: {team: a}, chart: {name: redis, sourceRef: {kind: HelmRepository, name: apps, namespace: cozy-public}}}`)

	result, err := preview.Plan(t.Context(), env.Client, target, definition)
	require.NoError(t, err)
	assert.True(t, result.Changes())
	require.Len(t, result.Definitions[0].Releases, 2)
	for _, release := range result.Definitions[0].Releases {
		assert.Equal(t, release.Before.Name, release.After.Name)
		assert.Equal(t, "redis", release.After.Spec.Chart.Spec.Chart)
	}
	result.Definitions[0].Releases = nil
	assert.Equal(t, []int{1, 1}, result.Definitions[0].Course.Batches)
	result.Definitions[0].Course = rollout.Course{} // the rest of it repeats the outcome
	assert.Equal(t, preview.Result{
		Definitions: []preview.Definition{{
			Kind: "CozystackResourceDefinition", Name: "redis", Chart: "redis from HelmRepository/cozy-public/apps", MaxInFlight: 2,
			Outcome: status.Reconciling(rollout.ReasonRolling, "Rollout in progress"),
			Moves: []preview.Move{
				{Release: namespace + "/canary", From: "HelmChart/flux/old", AtOnce: true},
				{Release: namespace + "/another", From: "HelmChart/flux/old", Wave: 1},
			},
			Warnings: []string{"Flux upgrades all releases at once, unstaged, for a new version within a release's range: " +
				"give a version or a range in quintet.dev/chart-version"},
		}},
		Workloads: []preview.Workload{{Kind: "Deployment", Namespace: namespace, Name: "cozystack-api", Restarts: true}},
	}, result)

	op := env.Run(t, controller.Definition(), "--restart-namespace="+namespace, "--debounce=0")
	require.NoError(t, env.Client.Create(t.Context(), definition))
	env.WaitFor(t, definition, func(c *assert.CollectT) {
		assert.Equal(c, &rollout.Counts{Total: 2, Moved: 1, Waiting: 1}, definition.Status.Rollout)
	})
	op.RequireQuiet(t)
	canary := &helmv2.HelmRelease{}
	require.NoError(t, env.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "canary"}, canary))
	assert.NotNil(t, canary.Spec.Chart)

	result, err = preview.Plan(t.Context(), env.Client, target, definition)
	require.NoError(t, err)
	assert.Len(t, result.Definitions[0].Moves, 1)
	assert.False(t, result.Workloads[0].Restarts, "the same definition")
}

func TestCheck(t *testing.T) {
	found := preview.Check(decode[v1alpha1.ApplicationDefinition](t, `
metadata: {annotations: {quintet.dev/max-in-flight: "0", quintet.dev/chart-version: 1.0.0}}
spec: {application: {openAPISchema: "{"}, release: {chartRef: {kind: HelmChart, name: a}}}`))
	require.Len(t, found, 4)
	for i, want := range []string{"namespace", "max-in-flight", "openAPISchema", "chart-version is ignored"} {
		assert.Contains(t, found[i].Message, want)
		assert.Equal(t, i == 3, found[i].Warning, want)
	}
}
