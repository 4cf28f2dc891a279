package real

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
)

const budget = `
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: keep-one, namespace: %s}
spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}`

// pod waits for a pod other than the one with that UID to run under a name, and to be ready or not.
func (f *fleet) pod(name string, after types.UID, ready bool) *corev1.Pod {
	f.t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: f.namespace, Name: name}}
	env.WaitFor(f.t, pod, func(c *assert.CollectT) {
		assert.NotEqual(c, after, pod.UID)
		require.Equal(c, corev1.PodRunning, pod.Status.Phase)
		assert.Equal(c, ready, pod.Status.ContainerStatuses[0].Ready)
	})
	return pod
}

// awaitApp waits until the source's only app has a ready pod, and its revision is good.
func (f *fleet) awaitApp() {
	f.t.Helper()
	testenv.Eventually(f.t, func(c *assert.CollectT) {
		output, code := f.quintet("status", "--watch", "--healthy", "--timeout=10s")
		assert.Zero(c, code, output)
	})
	f.awaitGood()
}

// awaitMessage waits until one of the source's conditions says something.
func (f *fleet) awaitMessage(part string) {
	f.t.Helper()
	env.WaitFor(f.t, f.source, func(c *assert.CollectT) {
		var messages string
		for _, condition := range *f.conditions {
			messages += condition.Message + "\n"
		}
		assert.Contains(c, messages, part)
	})
}

func TestAStatefulSetRecoversWhenItsValueIsReverted(t *testing.T) {
	t.Parallel()
	fleet := newSystemEnv(t)
	fleet.addApp("StatefulSet", "db")
	fleet.set("max-in-flight=1", "soak=0s")
	fleet.awaitApp()
	fleet.change("unready")
	notReady := "pod " + fleet.namespace + "/db-0 is not ready"
	fleet.awaitMessage(notReady)
	fleet.set("target-timeout=1s")
	assert.Contains(t, fleet.await(rollout.ReasonHalted), notReady)

	// With this timeout, only the failure of its revision gets the pod replaced in time.
	fleet.patch(`{"value":"serve","metadata":{"annotations":{"quintet.dev/target-timeout":"10m"}}}`)
	fleet.await(rollout.ReasonComplete)
	fleet.pod("db-0", "", true)
}

func TestABudgetDoesNotBlockARollback(t *testing.T) {
	t.Parallel()
	fleet := newSystemEnv(t)
	fleet.addApp("StatefulSet", "db")
	apply(t, budget, fleet.namespace)
	fleet.set("max-in-flight=1", "soak=0s", "on-failure=rollback")
	fleet.awaitApp()
	good := fleet.pod("db-0", "", true)
	fleet.set("soak=30s")
	fleet.change("crash-0s")
	broken := fleet.pod("db-0", good.UID, false)
	fleet.await(rollout.ReasonRolledBack)
	fleet.pod("db-0", broken.UID, true)
}

func TestABudgetProtectsAnyOtherPod(t *testing.T) {
	t.Parallel()
	fleet := newSystemEnv(t)
	fleet.addApp("StatefulSet", "db")
	apply(t, budget, fleet.namespace)
	fleet.set("max-in-flight=1", "soak=0s")
	fleet.awaitApp()
	stuck := fleet.pod("db-0", "", true)
	fleet.breakPod(stuck)
	fleet.change("errors")
	fleet.awaitMessage("PodDisruptionBudget keep-one refuses its eviction; run kubectl delete pod -n " + fleet.namespace + " db-0")
	assert.Equal(t, stuck.UID, fleet.pod("db-0", "", false).UID)

	_, err := box.Kubectl(t.Context(), "delete", "poddisruptionbudget", "keep-one", "-n", fleet.namespace)
	require.NoError(t, err)
	fleet.pod("db-0", stuck.UID, true)
	fleet.await(rollout.ReasonComplete)
	assert.Regexp(t, "Replaced a StatefulSet's pod.*"+fleet.namespace, box.Operator("appenv").Logs())
}

// breakPod returns once a pod has begun to crash at every start, through no fault of its revision.
func (f *fleet) breakPod(pod *corev1.Pod) {
	_, err := box.AskPod(f.t.Context(), f.namespace, pod.Labels, "/break")
	require.NoError(f.t, err)
	env.WaitFor(f.t, pod, func(c *assert.CollectT) { assert.Positive(c, pod.Status.ContainerStatuses[0].RestartCount) })
}

func TestASlowPodThatADrainRemadeIsLeftToStart(t *testing.T) {
	t.Parallel()
	fleet := newSystemEnv(t)
	fleet.addApp("StatefulSet", "db", "replicas: 3", "updateStrategy: {type: RollingUpdate}")
	fleet.set("max-in-flight=1", "soak=0s")
	first, last := fleet.pod("db-0", "", true), fleet.pod("db-2", "", true)
	fleet.awaitApp()
	fleet.change("slow-25s")
	fleet.pod("db-2", last.UID, false)
	require.NoError(t, box.Client.Delete(t.Context(), first))

	remade := fleet.pod("db-0", first.UID, false)
	require.Equal(t, first.Labels, remade.Labels, "Kubernetes remakes it on the old template")
	assert.Equal(t, remade.UID, fleet.pod("db-0", first.UID, true).UID)
	fleet.await(rollout.ReasonComplete)
}

func TestNoPodOfAParallelStatefulSetIsReplaced(t *testing.T) {
	t.Parallel()
	fleet := newSystemEnv(t)
	fleet.change("unready")
	fleet.addApp("StatefulSet", "db", "replicas: 3", "podManagementPolicy: Parallel")
	fleet.set("target-timeout=1s")
	before := []types.UID{fleet.pod("db-0", "", false).UID, fleet.pod("db-1", "", false).UID}
	last := fleet.pod("db-2", "", false)

	fleet.change("slow-1h")
	fleet.pod("db-2", last.UID, false)
	// Absence has no condition to wait on. This outlasts the time for which a pod is spared, and several looks.
	assert.Never(t, func() bool {
		pods := podsIn(t, fleet.namespace)
		return len(pods) != 3 || !slices.Equal(before, []types.UID{pods[0].UID, pods[1].UID})
	}, 25*time.Second, time.Second)
}
