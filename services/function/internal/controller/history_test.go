package controller_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

const rollsBack = `metadata: {annotations: {quintet.dev/on-failure: rollback}}`

func storeAndSource(pkg *v1alpha1.Package) (history.Store, history.Source) {
	return history.Store{Reader: env.Client, Namespace: operator.DefaultNamespace},
		history.Source{Kind: "Package", Namespace: pkg.Namespace, Name: pkg.Name, UID: pkg.UID}
}

func recordOf(pkg *v1alpha1.Package) *corev1.Secret {
	store, source := storeAndSource(pkg)
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: store.Namespace, Name: store.RecordKey(source).Name}}
}

// outcome waits until the history that users read ends in that revision and outcome.
func (w world) outcome(pkg *v1alpha1.Package, number int, outcome history.Outcome) (public history.History) {
	w.t.Helper()
	store, source := storeAndSource(pkg)
	testenv.Eventually(w.t, func(c *assert.CollectT) {
		public, _ = store.LoadCopy(w.t.Context(), source)
		require.NotEmpty(c, public.Revisions)
		assert.Equal(c, []any{number, outcome}, []any{public.Latest().Number, public.Latest().Outcome})
	})
	return public
}

func TestARollbackSticksUntilItIsRetried(t *testing.T) {
	w, op := start(t)
	pkg := w.pkg(oneAtATime, rollsBack)
	fleet := w.fleet(pkg, "a", "b", "c")
	w.outcome(pkg, 1, history.Good)
	w.setImage(pkg, "app:2")
	w.runs(fleet[0], "app:2")
	w.prove(fleet[0])
	w.runs(fleet[1], "app:2")
	w.fail(fleet[1])

	w.runs(fleet[1], "app:1")
	op.RequireQuiet(t)
	assert.Equal(t, "app:2 app:1 app:1", w.images(fleet), "the failed one goes first, and takes the slot")
	w.prove(fleet[1])
	w.runs(fleet[0], "app:1")
	w.prove(fleet[0])
	w.counts(pkg, v1alpha1.RolloutStatus{Total: 3, Moved: 3, Healthy: 3})
	assert.Contains(t, w.packageReason(pkg, rollout.ReasonRolledBack),
		"revision 2 (app:2) was rolled back to revision 1 (app:1); failed: "+w.ns+"/b")
	assert.Equal(t, "app:2", pkg.Image(), "the source is never written")
	assert.EqualValues(t, 1, w.deployment(fleet[2]).Generation)

	op = requireRestartWritesNothing(t, op)
	w.edit(pkg, `metadata: {annotations: {quintet.dev/max-in-flight: null}}`)
	w.runs(w.function("new"), "app:1")
	op.RequireQuiet(t)
	assert.Equal(t, "app:1 app:1 app:1", w.images(fleet))

	w.edit(pkg, `metadata: {annotations: {quintet.dev/retry: now}}`)
	w.runs(fleet[2], "app:2")
	public := w.outcome(pkg, 3, history.Pending)
	assert.Equal(t, "retry of revision 2", public.Latest().Cause)
}

func TestARollbackIsNeverRolledBack(t *testing.T) {
	w, op := start(t)
	pkg := w.pkg(oneAtATime, rollsBack)
	fn := w.fleet(pkg, "a")[0]
	w.outcome(pkg, 1, history.Good)
	for _, image := range []string{"app:2", "app:1"} {
		w.setImage(pkg, "app:2")
		w.runs(fn, image)
		w.fail(fn)
	}
	w.counts(pkg, v1alpha1.RolloutStatus{Total: 1, Moved: 1, Failed: 1})
	assert.Contains(t, w.packageReason(pkg, rollout.ReasonRolledBack), "The rollback: Rollout halted")
	op.RequireQuiet(t)
	assert.Equal(t, "app:1", imageOf(w.deployment(fn)))
}

func TestWithNoGoodRevisionARolloutHalts(t *testing.T) {
	w, _ := start(t)
	pkg := w.pkg(oneAtATime, rollsBack)
	fn := w.function("a")
	w.runs(fn, "app:1")
	w.setImage(pkg, "app:2")
	w.runs(fn, "app:2")
	w.fail(fn)
	assert.Contains(t, w.packageReason(pkg, rollout.ReasonHalted), "no other good revision to roll back to")
}

func TestAnApprovalIsForOneRevisionAndOneWave(t *testing.T) {
	w, op := start(t)
	pkg := w.pkg(oneAtATime, `metadata: {annotations: {quintet.dev/approve-waves: "1,2", quintet.dev/approved: 2/1}}`)
	fleet := w.fleet(pkg, "a", "b", "c")
	w.edit(fleet[1], `metadata: {labels: {quintet.dev/wave: "1"}}`)
	w.edit(fleet[2], `metadata: {labels: {quintet.dev/wave: "2"}}`)
	op.RequireQuiet(t)
	waitsAt := func(revision, wave int, images string) {
		t.Helper()
		await(w, pkg, func(c *assert.CollectT) {
			assert.Contains(c, fmt.Sprint(pkg.Status.Conditions), fmt.Sprintf(`quintet.dev/approved to "%d/%d"`, revision, wave))
		})
		testenv.ClockOf(t).Advance(10 * rollout.DefaultTargetTimeout)
		op.RequireQuiet(t)
		w.packageReason(pkg, rollout.ReasonAwaitingApproval)
		assert.Equal(t, images, w.images(fleet))
	}
	w.setImage(pkg, "app:2")
	w.runs(fleet[0], "app:2")
	w.prove(fleet[0])
	waitsAt(2, 1, "app:2 app:1 app:1") // the annotation was there before the revision

	w.edit(pkg, `metadata: {annotations: {quintet.dev/approved: 2/1 looks fine}}`)
	w.runs(fleet[1], "app:2")
	w.prove(fleet[1])
	waitsAt(2, 2, "app:2 app:2 app:1")
	public := w.outcome(pkg, 2, history.AwaitingApproval)
	assert.Len(t, public.Latest().Approvals, 1)

	w.setImage(pkg, "app:3")
	w.runs(fleet[0], "app:3")
	w.prove(fleet[0])
	w.edit(pkg, `metadata: {annotations: {quintet.dev/approved: "2/1,2"}}`)
	waitsAt(3, 1, "app:3 app:2 app:1")
}

func TestTheRecordKeepsTenRevisionsAndThoseInUseAndOutlivesItsSourceByADay(t *testing.T) {
	w, op := start(t, "--pulsar-auth-params=token:abc", allNamespaces)
	pkg := w.pkg()
	fleet := w.fleet(pkg, "a", "b")
	w.outcome(pkg, 1, history.Good)
	var public history.History
	for number := 2; number <= 14; number++ {
		patch := mergePatch(t, fmt.Sprintf(`{metadata: {annotations: {kubernetes.io/change-cause: "build %d"}},
			spec: {functionType: {cloud: {image: "app:%[1]d"}}}}`, number))
		require.NoError(t, env.Client.Patch(t.Context(), pkg, patch, client.FieldOwner("pipeline")))
		if public = w.outcome(pkg, number, history.Pending); number == 3 {
			w.runs(fleet[1], "app:3")
			w.edit(fleet[1], `metadata: {annotations: {quintet.dev/suspend: "true"}}`)
			w.reason(fleet[1], v1alpha1.ReasonSuspended)
		}
	}
	var numbers []int
	for _, entry := range public.Revisions {
		numbers = append(numbers, entry.Number)
	}
	assert.Equal(t, []int{1, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}, numbers, "the last good one, a suspended Function's, and the last ten")
	assert.Equal(t, []string{"app:14", "pipeline", "build 14"}, []string{public.Latest().Title, public.Latest().Manager, public.Latest().Cause})
	assert.NotContains(t, fmt.Sprint(public), "token:abc")

	op.Stop()
	w.edit(pkg, `metadata: {finalizers: null}`)
	w.remove(pkg)
	run(t)
	record := recordOf(pkg)
	await(w, record, func(c *assert.CollectT) { assert.Contains(c, string(record.Data["record.v2"]), "goneSince") })
	testenv.ClockOf(t).Advance(25 * time.Hour)
	env.WaitGone(t, record)
}

func TestAnUnstagedRevisionIsGoodAfterASoakAndABake(t *testing.T) {
	w, op := start(t, "--default-soak=10m")
	pkg := w.pkg()
	fn := w.fleet(pkg, "a")[0]
	w.outcome(pkg, 1, history.Good)
	w.setImage(pkg, "app:2")
	w.runs(fn, "app:2")
	w.prove(fn)
	await(w, pkg, func(c *assert.CollectT) {
		assert.Contains(c, status.Of(pkg.Status.Conditions).Message, "revision 2 (app:2) is baking")
	})
	testenv.ClockOf(t).Advance(100 * time.Minute)
	op.RequireQuiet(t)
	w.outcome(pkg, 2, history.Pending)
	testenv.ClockOf(t).Advance(11 * time.Minute)
	w.outcome(pkg, 2, history.Good)

	t.Log("and at once for a source that was rolled out before there were records")
	op.Stop()
	w.remove(recordOf(pkg))
	run(t, "--default-soak=10m")
	record := recordOf(pkg)
	await(w, record, func(c *assert.CollectT) { assert.Contains(c, string(record.Data["record.v2"]), `"outcome":"Good"`) })
}

func TestADamagedRecordHoldsTheRolloutAndATenantCannot(t *testing.T) {
	w, op := start(t)
	env.Refuse(t, w.ns, "configmaps", http.StatusForbidden)
	pkg := w.pkg(oneAtATime)
	fn := w.fleet(pkg, "a")[0]
	w.event(pkg, fanout.ReasonRecordFailed)

	op.Stop()
	w.edit(recordOf(pkg), `stringData: {record.v2: damaged}`)
	w.setImage(pkg, "app:2")
	run(t)
	assert.Contains(t, w.packageReason(pkg, fanout.ReasonRecordFailed), recordOf(pkg).Name)
	assert.Equal(t, "app:1", imageOf(w.deployment(fn)))
	w.remove(recordOf(pkg))
	w.runs(fn, "app:2")
}

func TestAChangeOfTheBrokerIsStagedAndRolledBack(t *testing.T) {
	defaults := []string{"--default-max-in-flight=1", "--default-on-failure=rollback"}
	w, op := start(t, defaults...)
	pkg := w.pkg()
	fleet := w.fleet(pkg, "a", "b")
	optedOut := newWorld(t)
	optedOut.pkg(`metadata: {annotations: {quintet.dev/max-in-flight: unlimited}}`)
	others := []*v1alpha1.Function{optedOut.function("a"), optedOut.function("b")}
	optedOut.deployment(others[0])
	optedOut.deployment(others[1])
	w.outcome(pkg, 1, history.Good)
	before := w.deployment(fleet[0])
	op.Stop()

	op = run(t, append(defaults, "--pulsar-service-url=pulsar://typo.invalid")...)
	w.restarted(fleet[0], before)
	optedOut.config(others[0], "typo.invalid")
	optedOut.config(others[1], "typo.invalid")
	w.fail(fleet[0])
	w.packageReason(pkg, rollout.ReasonRolledBack)
	w.config(fleet[0], "broker.invalid")
	op.RequireQuiet(t)
	assert.Equal(t, before.Spec.Template, w.deployment(fleet[0]).Spec.Template)
	assert.EqualValues(t, 1, w.deployment(fleet[1]).Generation)
	w.config(fleet[1], "broker.invalid")
}

func TestASettingThatFluxWillRemoveIsWarnedOf(t *testing.T) {
	w, _ := start(t)
	pkg := w.pkg(`metadata: {labels: {kustomize.toolkit.fluxcd.io/name: apps}, annotations: {quintet.dev/soak: 1s}}`)
	require.NoError(t, env.Client.Patch(t.Context(), pkg, mergePatch(t, oneAtATime), client.FieldOwner("kubectl-annotate")))
	await(w, pkg, func(c *assert.CollectT) {
		warning := meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.WarningCondition)
		require.NotNil(c, warning)
		assert.Equal(c, "annotation quintet.dev/max-in-flight was set with kubectl, so Flux removes it at its next apply: "+
			"put it in the manifest in Git", warning.Message)
	})
}
