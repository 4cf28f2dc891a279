package controller_test

import (
	"fmt"
	"net/http"
	"testing"

	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// finish does the Deployment controller's part for the generation that d has.
func (n *tenant) finish(d *appsv1.Deployment, works bool) {
	status := fields{"observedGeneration": d.Generation, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1,
		"conditions": nil}
	if !works {
		status["replicas"] = 2
		status["conditions"] = []fields{{"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}}
	}
	n.patchStatus(d, status)
}

// fleet creates healthy apps, named app-00 and so on, and waits for their first delivery.
func (n *tenant) fleet(size int, envs func(i int) []v1alpha1.AppVariable) (apps []*v1alpha1.AppEnv, deployments []*appsv1.Deployment) {
	for i := range size {
		name := fmt.Sprintf("app-%02d", i)
		deployments = append(deployments, n.deployment(name, name+"-env"))
		n.finish(deployments[i], true)
		apps = append(apps, n.appEnv(name, "Deployment/"+name, envs(i)...))
	}
	for _, app := range apps {
		n.waitReason(app, "Delivered")
	}
	return apps, deployments
}

func (n *tenant) refs(names ...string) func(int) []v1alpha1.AppVariable {
	return func(int) (envs []v1alpha1.AppVariable) {
		for _, name := range names {
			envs = append(envs, n.ref(name))
		}
		return envs
	}
}

func (n *tenant) staged(name, value, maxInFlight string) *v1alpha1.SystemEnv {
	source := n.system(name, value)
	n.annotate(source, rollout.MaxInFlightAnnotation, maxInFlight)
	return source
}

// waitRolling waits until exactly the given number of Deployments await their controller, and returns them.
func (n *tenant) waitRolling(count int) (rolling []*appsv1.Deployment) {
	n.Helper()
	testenv.Eventually(n, func(c *assert.CollectT) {
		var list appsv1.DeploymentList
		require.NoError(c, env.Client.List(n.Context(), &list, client.InNamespace(n.ns)))
		rolling = nil
		for i, d := range list.Items {
			if d.Status.ObservedGeneration < d.Generation {
				rolling = append(rolling, &list.Items[i])
			}
		}
		assert.GreaterOrEqual(c, len(rolling), count)
	})
	require.Len(n, rolling, count)
	return rolling
}

func (n *tenant) waitCounts(source *v1alpha1.SystemEnv, reason string, want rollout.Counts) string {
	n.Helper()
	env.WaitFor(n, source, func(c *assert.CollectT) { assert.Equal(c, &want, source.Status.Rollout) })
	return n.waitReason(source, reason)
}

func TestABadValueStopsAtTheFirstBatch(t *testing.T) {
	n := newTenant(t)
	op := run(t)
	source := n.staged("HOST", "good", "4")
	apps, deployments := n.fleet(40, n.refs("HOST"))

	n.set(source, "bad")
	first := n.waitRolling(4)
	op.Stop()
	op = run(t)
	for _, d := range first {
		n.finish(d, false)
	}
	assert.Contains(t, n.waitCounts(source, rollout.ReasonHalted, rollout.Counts{Total: 40, Moved: 4, Failed: 4, Waiting: 36}), "app-03")
	n.waitReason(apps[0], "ApplyFailed")
	n.waitReason(apps[39], "WaitingForRollout")
	op.RequireQuiet(t)
	for i, app := range apps {
		want := []any{"good", 0}
		if i < 4 {
			want = []any{"bad", 1}
		}
		assert.Equal(t, want, []any{n.value(app, "HOST"), n.restarts(deployments[i])}, app.Name)
	}

	n.set(source, "good")
	for _, d := range n.waitRolling(4) {
		assert.Equal(t, 2, restartsOf(d))
		n.finish(d, true)
	}
	n.waitCounts(source, rollout.ReasonComplete, rollout.Counts{Total: 40, Moved: 40, Healthy: 40})
	var secrets corev1.SecretList
	require.NoError(t, env.Client.List(t.Context(), &secrets, client.InNamespace(n.ns)))
	for _, secret := range secrets.Items {
		assert.NotContains(t, secret.Annotations, rollout.MovedAtAnnotation)
	}
}

func TestStagedRollouts(t *testing.T) {
	withHosts(t)
	run(t)
	together(t, map[string]func(*tenant){
		"waves go in order, and a new app does not wait": func(n *tenant) {
			source := n.staged("HOST", "old", "1")
			apps, _ := n.fleet(3, n.refs("HOST"))
			n.patch(apps[0], fields{"metadata": fields{"labels": fields{rollout.WaveLabel: "1"}}})
			n.set(source, "new")
			n.waitRolling(1)
			n.waitDelivered(n.appEnv("new", "Deployment/new", n.ref("HOST")), "HOST", "new")
			for _, name := range []string{"app-01", "app-02", "app-00"} {
				d := n.waitRolling(1)[0]
				assert.Equal(n, name, d.Name)
				n.finish(d, true)
			}
			n.waitReason(source, rollout.ReasonComplete)
		},
		"a malformed policy holds the change": func(n *tenant) {
			source := n.staged("HOST", "old", "few")
			app, _ := n.plainApp("web", n.ref("HOST"))
			n.set(source, "new")
			n.waitReason(source, rollout.ReasonInvalid)
			n.waitReason(app, "WaitingForRollout")
			assert.Equal(n, "old", n.value(app, "HOST"))
		},
		"a release is healthy only once Flux has handled the request": func(n *tenant) {
			source, release := n.staged("HOST", "old", "1"), n.release("a", "a-values")
			n.patchStatus(release, fields{"observedGeneration": 1, "conditions": []fields{{
				"type": "Ready", "status": "True", "reason": "Installed", "message": "", "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z",
			}}})
			first := n.appEnv("a", "HelmRelease/a", n.ref("HOST"))
			n.waitReason(first, "Delivered")
			second, _ := n.fleet(1, n.refs("HOST"))
			n.set(source, "new")
			n.waitDelivered(first, "HOST", "new")
			n.waitReason(second[0], "WaitingForRollout")
			n.waitCounts(source, rollout.ReasonRolling, rollout.Counts{Total: 2, Moved: 1, Waiting: 1})

			n.reload(release)
			n.patchStatus(release, fields{"lastHandledReconcileAt": release.Annotations[fluxmeta.ReconcileRequestAnnotation]})
			n.waitDelivered(second[0], "HOST", "new")
		},
		"Olares apps take turns, and a stopped one goes last": func(n *tenant) {
			source := n.staged("HOST", "old", "1")
			stopped, stoppedManager := n.olaresApp("a", "stopped", n.synced("HOST", "old"))
			first, firstManager := n.olaresApp("b", "running", n.synced("HOST", "old"))
			second, secondManager := n.olaresApp("c", "running", n.synced("HOST", "old"))
			n.annotate(first, corev1.LastAppliedConfigAnnotation, "{}")
			n.set(source, "new")
			n.waitRestarts(firstManager, 1)
			n.setState(firstManager, "applyEnvFailed")
			n.waitCounts(source, rollout.ReasonHalted, rollout.Counts{Total: 3, Moved: 1, Failed: 1, Waiting: 2})
			assert.Equal(n, "old", n.value(second, "HOST"))

			n.setState(firstManager, "running")
			n.waitRestarts(secondManager, 1)
			assert.Equal(n, "old", n.value(stopped, "HOST"))
			n.setState(secondManager, "running")
			n.waitReason(stopped, "WaitingForApp")
			n.waitReason(source, rollout.ReasonComplete)
			assert.Zero(n, n.restarts(stoppedManager))
			n.reload(first)
			assert.Equal(n, map[string]string{corev1.LastAppliedConfigAnnotation: "{}"}, first.Annotations)
		},
	})
}

func TestChangesOfTwoSourcesThatComeTogetherShareEachRestart(t *testing.T) {
	n, op := newTenant(t), run(t)
	host, port := n.staged("HOST", "a", "1"), n.staged("PORT", "1", "3")
	apps, deployments := n.fleet(3, n.refs("HOST", "PORT"))
	op.Stop()
	n.set(host, "b")
	n.set(port, "2")
	run(t, "--settle=2s")
	for range apps {
		n.finish(n.waitRolling(1)[0], true)
	}
	for i, app := range apps {
		n.waitDelivered(app, "PORT", "2")
		assert.Equal(t, []any{"b", 1}, []any{n.value(app, "HOST"), n.restarts(deployments[i])})
	}
	n.waitReason(port, rollout.ReasonComplete)
}

func TestATargetThatNeverGetsHealthyTimesOutAndRaisingTheLimitGoesOn(t *testing.T) {
	n := newTenant(t)
	op := run(t)
	source := n.staged("HOST", "old", "1")
	apps, _ := n.fleet(2, n.refs("HOST"))
	n.set(source, "new")
	n.waitRolling(1)
	op.RequireQuiet(t)
	testenv.ClockOf(t).Advance(rollout.DefaultTargetTimeout)
	n.waitCounts(source, rollout.ReasonHalted, rollout.Counts{Total: 2, Moved: 1, Failed: 1, Waiting: 1})
	n.annotate(source, rollout.MaxFailuresAnnotation, "1")
	n.waitDelivered(apps[1], "HOST", "new")
}

func TestTheTimeoutStartsWhenTheRestartIsAccepted(t *testing.T) {
	n := newTenant(t)
	op := run(t)
	source := n.staged("HOST", "old", "1")
	n.annotate(source, rollout.MaxFailuresAnnotation, "5")
	apps, _ := n.fleet(2, n.refs("HOST"))
	webhook := env.Refuse(t, n.ns, "deployments", http.StatusConflict)
	n.set(source, "new")
	assert.Contains(t, n.waitReason(source, guard.ReasonRefused), "because of the webhook "+testenv.WebhookName)
	n.waitReason(apps[0], guard.ReasonRefused)

	testenv.ClockOf(t).Advance(2 * rollout.DefaultTargetTimeout)
	webhook.Lift()
	n.waitRolling(1)
	n.waitCounts(source, rollout.ReasonRolling, rollout.Counts{Total: 2, Moved: 1, Waiting: 1})
	op.RequireQuiet(t)
	n.waitRolling(1)
}

func TestABadValueIsRolledBackAndNoValueLeavesTheSecrets(t *testing.T) {
	n := newTenant(t)
	op := run(t)
	source := n.staged("PASSWORD", "hunter2", "1")
	n.annotate(source, rollout.OnFailureAnnotation, "rollback")
	apps, deployments := n.fleet(3, n.refs("PASSWORD"))
	store := history.Store{Reader: env.Client, Namespace: operator.DefaultNamespace}
	var public history.History
	awaitOutcome := func(want history.Outcome) {
		testenv.Eventually(t, func(c *assert.CollectT) {
			public, _ = store.LoadCopy(t.Context(), history.Source{UID: source.UID})
			require.NotEmpty(c, public.Revisions)
			assert.Equal(c, want, public.Latest().Outcome)
		})
	}
	awaitOutcome(history.Good)

	n.set(source, "hunter3")
	n.finish(n.waitRolling(1)[0], false)
	awaitOutcome(history.RolledBack)
	n.finish(n.waitRolling(1)[0], true)
	message := n.waitCounts(source, rollout.ReasonRolledBack, rollout.Counts{Total: 3, Moved: 3, Healthy: 3})
	assert.Contains(t, message, "revision 2 was rolled back to revision 1")
	n.waitDelivered(n.appEnv("new", "Deployment/new", n.ref("PASSWORD")), "PASSWORD", "hunter2")
	for i, restarts := range []int{2, 0, 0} {
		assert.Equal(t, []any{"hunter2", restarts}, []any{n.value(apps[i], "PASSWORD"), n.restarts(deployments[i])})
	}
	assert.NotContains(t, fmt.Sprint(public, source.Status, env.Events(t, source), op.Logs()), "hunter")
}

func TestANameFromAUserIsEscapedInStatusAndEvents(t *testing.T) {
	n := newTenant(t)
	run(t)
	app := n.appEnv("web", "Deployment/web", v1alpha1.AppVariable{Variable: v1alpha1.Variable{EnvName: "A\x1b[2J\nB"}})
	assert.Contains(t, n.waitReason(app, "InvalidValue"), `A\x1b[2J\nB`)
	testenv.Eventually(t, func(c *assert.CollectT) { assert.NotEmpty(c, env.Events(c, app)) })
	assert.NotRegexp(t, "[\x1b\n]", fmt.Sprint(app.Status, env.Events(t, app)[0].Note))
}
