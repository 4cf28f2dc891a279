package controller

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// fetch reports on an OCIRepository as source-controller would, once it exists. With no digest it fails verification.
func (w *world) fetch(name, digest string) observe.Source {
	w.t.Helper()
	source := observe.NewSource(plan.OCIRepository, w.namespace, name)
	w.await(source.Unstructured, func(*assert.CollectT) {})
	artifact, ready, reason := "", "False", "VerificationError"
	if digest != "" {
		artifact, ready, reason = fmt.Sprintf(`"artifact":{"path":"p","url":"u","digest":%[1]q,"revision":"latest@%[1]s",
			"lastUpdateTime":"2026-01-01T00:00:00Z"},`, digest), "True", "Succeeded"
	}
	require.NoError(w.t, env.Client.Status().Patch(w.t.Context(), source.Unstructured, client.RawPatch(types.MergePatchType, fmt.Appendf(nil,
		`{"status":{%s"observedGeneration":%[2]d,"conditions":[{"type":"Ready","status":%q,"reason":%q,"message":"",
		"observedGeneration":%[2]d,"lastTransitionTime":"2026-01-01T00:00:00Z"}]}}`, artifact, source.GetGeneration(), ready, reason))))
	return source
}

func TestCopiesOfAnOCIRepositoryLastAsLongAsTheyAreNeeded(t *testing.T) {
	w := newWorld(t)
	d, release := w.definition("redis", "Redis"), w.releases(1)[0]
	original := observe.NewSource(plan.OCIRepository, w.namespace, "redis")
	original.Object["spec"] = map[string]any{
		"url": "oci://registry.example.com/redis", "interval": "1m", "secretRef": map[string]any{"name": "login"},
		"verify": map[string]any{"provider": "cosign"},
	}
	require.NoError(t, env.Client.Create(t.Context(), original.Unstructured))
	w.patch(d, `{metadata: {annotations: {quintet.dev/pin: null}},
		spec: {release: {chartRef: {name: redis, namespace: %s}}}}`, w.namespace)
	digest := func(letter string) string { return "sha256:" + strings.Repeat(letter, 64) }
	copyFor := func(letter string) string { return plan.CopyName("redis", digest(letter)) }
	op := w.run("--default-max-in-flight=1")
	w.awaitReason(d, plan.ReasonResolving)

	webhook := env.Refuse(t, w.namespace, "ocirepositories", http.StatusForbidden)
	w.fetch("redis", digest("a"))
	w.awaitReason(d, guard.ReasonRefused)
	webhook.Lift()
	first := w.fetch(copyFor("a"), digest("a"))
	assert.Equal(t, []string{"login", "cosign", digest("a")},
		[]string{first.Text("spec", "secretRef", "name"), first.Text("spec", "verify", "provider"), first.Text("spec", "ref", "digest")})
	w.settle(release, copyFor("a"), true)
	w.awaitReason(d, rollout.ReasonComplete)
	assert.Nil(t, meta.FindStatusCondition(d.Status.Conditions, "Warning"))

	w.fetch("redis", digest("b"))
	w.fetch(copyFor("b"), "")
	assert.Contains(t, w.awaitReason(d, plan.ReasonChartUnresolved), "VerificationError")
	assert.Equal(t, []string{copyFor("a")}, w.sources(op))

	w.patch(original.Unstructured, "spec: {secretRef: {name: rotated}}")
	w.fetch("redis", digest("c"))
	w.fetch(copyFor("c"), digest("c"))
	w.settle(release, copyFor("c"), true)
	env.WaitGone(t, observe.NewSource(plan.OCIRepository, w.namespace, copyFor("b")).Unstructured)
	w.await(first.Unstructured, func(c *assert.CollectT) { assert.Equal(c, "rotated", first.Text("spec", "secretRef", "name")) })

	require.NoError(t, env.Client.Delete(t.Context(), d))
	env.WaitGone(t, first.Unstructured)
	assert.Equal(t, []string{copyFor("c")}, w.sources(op))
	last := w.fetch(copyFor("c"), digest("c"))
	require.NoError(t, env.Client.Delete(t.Context(), release))
	env.WaitGone(t, last.Unstructured)
}

func TestAStagedDefinitionWarnsOfWhatItCannotStage(t *testing.T) {
	w := newWorld(t)
	d := w.definition("redis", "Redis")
	w.annotate(d, `quintet.dev/max-in-flight: "1"`)
	w.run()
	w.await(d, func(c *assert.CollectT) {
		warning := meta.FindStatusCondition(d.Status.Conditions, "Warning")
		require.NotNil(c, warning)
		assert.Contains(c, warning.Message, "a tag of the OCIRepository that moves")
	})
}

func TestASlowFightIsGivenUpUntilTheReleaseIsResumed(t *testing.T) {
	w := newWorld(t)
	d, release := w.definition("redis", "Redis"), w.releases(1)[0]
	op := w.run()
	applyFromGit := func() {
		testenv.ClockOf(t).Advance(10 * time.Minute)
		patch := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"chartRef":{"name":"in-git"}}}`))
		require.NoError(t, env.Client.Patch(t.Context(), release, patch, client.FieldOwner("kustomize-controller")))
	}
	for range 5 {
		applyFromGit()
		w.awaitSource(release, "v1")
	}
	applyFromGit()
	assert.Contains(t, w.awaitReason(d, plan.ReasonUpdateFailed), `"kustomize-controller" keeps changing it back`)
	assert.Equal(t, []string{"in-git"}, w.sources(op))

	w.annotate(release, `quintet.dev/suspend: "true"`)
	w.awaitReason(d, rollout.ReasonComplete)
	op.RequireQuiet(t)
	w.annotate(release, `quintet.dev/suspend: null`)
	w.awaitSource(release, "v1")
}

func TestTheDefaultPinDoesNotTryAChartAgainThatWasRolledBack(t *testing.T) {
	w := newWorld(t)
	d, release := w.definition("redis", "Redis"), w.releases(1)[0]
	w.annotate(d, "quintet.dev/on-failure: rollback")
	op := w.run()
	w.awaitReason(d, rollout.ReasonComplete)
	w.moveTo(d, "bad")
	w.settle(release, "bad", false)
	w.settle(release, "v1", true)
	w.awaitReason(d, rollout.ReasonRolledBack)

	w.annotate(d, "quintet.dev/pin: null")
	assert.Equal(t, []string{"v1"}, w.sources(op))
	w.awaitReason(d, rollout.ReasonRolledBack)
}
