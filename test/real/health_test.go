package real

import (
	"context"
	"net/http"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	appenv "github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	function "github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

const (
	crashed = `container \w+ of pod test-\w+/\S+ keeps crashing \(CrashLoopBackOff, exit code 17\)`
	// crashes is what a status says while the pod is there.
	crashes = crashed + `; see kubectl logs`
)

type newFleet func(t *testing.T, size int, settings ...string) *fleet

// No timeout is set, so a halt within a test's patience is one that the pods caused.
func TestABadChangeStopsAtItsFirstTarget(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		newFleet
		mode, cause string
	}{
		"an image that crashes after four seconds": {newFunctions, "crash-4s", crashes},
		"a value that does":                        {newApps, "crash-4s", crashes},
		"a chart that does":                        {newReleases, "crash-4s", crashes},
		"an image that exits at once":              {newFunctions, "crash-0s", crashes},
		"an image that does not exist":             {newFunctions, imageAt(t, http.StatusNotFound), `cannot start \(ImagePullBackOff, image not found\); see kubectl describe pod`},
		"an image with a bad name":                 {newFunctions, "example.test/Workload:1", `cannot start \(InvalidImageName\)`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fleet := c.newFleet(t, 4, "max-in-flight=1")
			began := time.Now()
			fleet.change(c.mode)
			message := fleet.await(rollout.ReasonHalted)
			t.Logf("after %.0f s: %s", time.Since(began).Seconds(), message)
			assert.Regexp(t, `failed: test-\w+/\w00; .*`+c.cause, message)
			assert.Equal(t, []string{fleet.deployments(t)[0].Name}, fleet.holding(t, c.mode))

			output, _ := fleet.quintet("status")
			assert.Regexp(t, `\n  test-\w+/\w00 .*`+c.cause, output)
		})
	}
}

func TestAnUnstagedChangeThatBreaksEverythingSaysSo(t *testing.T) {
	t.Parallel()
	for name, newFleet := range map[string]newFleet{"Functions": newFunctions, "apps": newApps} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fleet := newFleet(t, 2, "soak=10s")
			watch := []string{"status", "--watch", "--healthy", "--timeout=90s"}
			fleet.change("errors")
			output, code := fleet.quintet(watch...)
			assert.Zero(t, code, output)

			fleet.change("crash-4s")
			output, code = fleet.quintet(watch...)
			assert.Equal(t, 1, code, output)
			assert.Regexp(t, crashes, output)

			env.WaitFor(t, fleet.source, func(c *assert.CollectT) {
				assert.Equal(c, status.StateReady, status.Of(*fleet.conditions).State)
				assert.Regexp(c, "2 of 2 targets failing: .*"+crashes, meta.FindStatusCondition(*fleet.conditions, health.Condition))
			})
			fn := &function.Function{ObjectMeta: metav1.ObjectMeta{Namespace: fleet.namespace, Name: "f00"}}
			app := &appenv.AppEnv{ObjectMeta: metav1.ObjectMeta{Namespace: fleet.namespace, Name: "a00"}}
			target := map[string]client.Object{"Functions": fn, "apps": app}[name]
			env.WaitFor(t, target, func(c *assert.CollectT) {
				assert.Regexp(c, crashes, append(fn.Status.Conditions, app.Status.Conditions...))
			})
			output, _ = quintet(t, "status", "-n", fleet.namespace)
			assert.Regexp(t, `unhealthy +\w+ \S*`+fleet.source.GetName(), output)
		})
	}
}

func TestOrdinaryLifeHaltsNoRollout(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		mode    string
		disturb func(*testing.T, *fleet)
	}{
		"a container that crashes twice at its start": {"crash-twice", func(*testing.T, *fleet) {}},
		"scaling": {"errors", func(t *testing.T, f *fleet) {
			fn := &function.Function{ObjectMeta: metav1.ObjectMeta{Namespace: f.namespace, Name: "f00"}}
			require.NoError(t, box.Client.Patch(t.Context(), fn, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":3}}`))))
		}},
		"an eviction": {"errors", func(t *testing.T, f *fleet) {
			for _, pod := range podsIn(t, f.namespace, client.MatchingLabels{function.FunctionLabel: "f00"}) {
				require.NoError(t, client.IgnoreNotFound(box.Client.SubResource("eviction").Create(t.Context(), &pod, &policyv1.Eviction{})))
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// A rollback is final, so even a moment's halt would show at the end.
			fleet := newFunctions(t, 1, "max-in-flight=1", "soak=0s", "on-failure=rollback")
			fleet.awaitGood()
			fleet.set("soak=15s")
			fleet.change(c.mode)
			fleet.awaitSoaking()
			c.disturb(t, fleet)
			fleet.await(rollout.ReasonComplete)
			assert.Len(t, fleet.holding(t, c.mode), 1)
		})
	}
}

func (f *fleet) awaitSoaking() {
	f.t.Helper()
	pkg := f.source.(*function.Package)
	env.WaitFor(f.t, pkg, func(c *assert.CollectT) { assert.EqualValues(c, 1, pkg.Status.Rollout.Soaking) })
}

func TestASoakHoldsWhileTheOperatorIsDown(t *testing.T) {
	fleet, operator := newFunctions(t, 2, "max-in-flight=1", "soak=8s"), box.Operator("function")
	fleet.change("crash-4s")
	fleet.awaitSoaking()
	require.NoError(t, operator.Scale(t.Context(), 0))
	t.Cleanup(func() { assert.NoError(t, operator.Scale(context.Background(), 1)) })
	// By now the soak's time is over, and the container is back from a crash.
	testenv.Eventually(t, func(c *assert.CollectT) {
		pods := podsIn(c, fleet.namespace, client.MatchingLabels{function.FunctionLabel: "f00"})
		require.Len(c, pods, 1)
		assert.GreaterOrEqual(c, pods[0].Status.ContainerStatuses[0].RestartCount, int32(2))
	})
	require.NoError(t, operator.Scale(t.Context(), 1))
	assert.Regexp(t, crashes, fleet.await(rollout.ReasonHalted))
	assert.Len(t, fleet.holding(t, "crash-4s"), 1)
	for _, line := range []string{"Rollout started", "Wave started", "Target failed", "Rollout halted"} {
		testenv.Eventually(t, func(c *assert.CollectT) {
			assert.Regexp(c, `"msg":"`+line+`.*"source":"package/orders -n `+fleet.namespace+`","revision":2`, operator.Logs())
		})
	}
}

func TestACrashAfterTheSoakIsRolledBackAndItsCauseOutlivesThePod(t *testing.T) {
	t.Parallel()
	fleet := newApps(t, 2, "max-in-flight=1", "on-failure=rollback", "soak=0s")
	fleet.awaitGood()
	fleet.set("soak=6s")
	fleet.change("crash-10s")
	fleet.await(rollout.ReasonComplete)
	assert.Len(t, fleet.holding(t, "crash-10s"), 2)

	fleet.await(rollout.ReasonRolledBack)
	testenv.Eventually(t, func(c *assert.CollectT) {
		assert.Len(c, fleet.holding(c, "serve"), 2)
		for _, command := range []string{"status", "history"} {
			output, _ := fleet.quintet(command)
			assert.Regexp(c, fleet.namespace+`/a0\d.*`+crashed, output)
			assert.NotContains(c, output, "kubectl logs")
		}
	})
}

func TestReleasesThatCrashLongAfterTheirRolloutAreUnhealthy(t *testing.T) {
	t.Parallel()
	releases, values := newReleases(t, 2, "soak=0s"), newSystemEnv(t)
	values.set("soak=0s")
	apply(t, `
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata: {name: r00, namespace: %s, annotations: {quintet.dev/deliver-to: HelmRelease/r00}}
appName: r00
appOwner: platform
envs: [{envName: MODE, valueFrom: {envName: %s}}]`, releases.namespace, values.namespace)
	_, err := box.Kubectl(t.Context(), "patch", "helmrelease", "r00", "-n", releases.namespace, "--type=merge",
		`--patch={"spec":{"valuesFrom":[{"kind":"Secret","name":"r00-values"}]}}`)
	require.NoError(t, err)
	values.awaitApp()
	releases.awaitGood()

	for _, deployment := range releases.deployments(t) {
		_, err := box.Ask(t.Context(), releases.namespace, deployment.Name, "/break")
		require.NoError(t, err)
	}
	began := time.Now()
	for fleet, count := range map[*fleet]string{releases: "2 of 2", values: "1 of 1"} {
		env.WaitFor(t, fleet.source, func(c *assert.CollectT) {
			assert.True(c, meta.IsStatusConditionFalse(*fleet.conditions, health.Condition))
			assert.Regexp(c, count+" targets failing: .*"+crashes, meta.FindStatusCondition(*fleet.conditions, health.Condition))
		})
	}
	t.Logf("both sources say so after %.0f s", time.Since(began).Seconds())
}

func TestAReleaseThatReplacedNoPodIsNoCanary(t *testing.T) {
	t.Parallel()
	for mode, want := range map[string]int{samePods: 1, "errors": 2} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			// Batches grow to a quarter of the targets, which is two of five.
			fleet := newReleases(t, 5, "soak=0s")
			fleet.awaitGood()
			fleet.set("soak=2s")
			fleet.patch(`{"metadata":{"labels":{"quintet.dev/staged":"true"}}}`)
			inFlight := fleet.watchInFlight(&helmv2.HelmReleaseList{})
			fleet.change(mode)
			fleet.await(rollout.ReasonRolling)
			fleet.await(rollout.ReasonComplete)
			assert.Equal(t, want, inFlight(), "the most releases in flight at once")
		})
	}
}
