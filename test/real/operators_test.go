package real

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/demo"
	"github.com/quintet-dev/quintet/test/sandbox"
)

func TestTheOperatorsRunLockedDown(t *testing.T) {
	for _, name := range sandbox.Operators {
		pods, err := box.Operator(name).Pods(t.Context())
		require.NoError(t, err)
		require.Len(t, pods, 1, name)
		container := pods[0].Status.ContainerStatuses[0]
		assert.True(t, container.Ready, name)
		assert.Zero(t, container.RestartCount, name)

		// The kernel's view, not the manifest's.
		id := strings.TrimPrefix(container.ContainerID, "containerd://")
		pid, err := os.ReadFile(filepath.Join("/run/containerd/io.containerd.runtime.v2.task/k8s.io", id, "init.pid"))
		require.NoError(t, err)
		process, err := os.ReadFile(filepath.Join("/proc", string(pid), "status"))
		require.NoError(t, err)
		for _, line := range []string{"Uid:\t65532\t", "CapEff:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"} {
			assert.Contains(t, string(process), line, name)
		}
	}
}

// The demo's first half runs on the released operators, and its second half on ours. So every operator's main story
// runs as a pod, and the upgrade meets what a release really stored.
func TestAnUpgradeInTheMiddleOfTheDemoRestartsNoWorkload(t *testing.T) {
	installAll := func(root string, helmArgs map[string][]string) {
		var installs errgroup.Group
		for _, name := range sandbox.Operators {
			installs.Go(func() error { return box.Operator(name).InstallFrom(context.Background(), root, helmArgs[name]...) })
		}
		require.NoError(t, installs.Wait())
		for _, name := range sandbox.Operators {
			awaitLeader(t, name, 1)
		}
	}
	// Our pods must not run under the released roles, or their logs would show rights that our charts seem to lack.
	_, err := box.Kubectl(t.Context(), "delete", "deployments", "--namespace", sandbox.Namespace, "--cascade=foreground",
		"--selector", "app.kubernetes.io/part-of=quintet")
	require.NoError(t, err)
	installAll(filepath.Join(box.Root, "bin", "released"), map[string][]string{"function": {"--set", broker}})
	t.Cleanup(func() { installAll(box.Root, helmArgs) })

	var transcript strings.Builder
	defer func() { t.Log("\n" + transcript.String()) }()
	require.NoError(t, demo.Run(t.Context(), box, &transcript, 3*time.Minute, demo.Installs))

	before := workloadPods(t)
	require.GreaterOrEqual(t, len(before), 10)
	installAll(box.Root, helmArgs)
	testenv.Eventually(t, func(c *assert.CollectT) {
		output, code := quintet(t, "status", "--watch", "--timeout", "5s")
		assert.Zero(c, code, output)
	})
	// Absence has no condition to wait on. This outlasts every settle window and debounce.
	assert.Never(t, func() bool { return !assert.ObjectsAreEqual(before, workloadPods(t)) }, 10*time.Second, time.Second)

	require.NoError(t, demo.Run(t.Context(), box, &transcript, 3*time.Minute, demo.Changes))
}

// workloadPods returns the restart count of each long-running pod that is not an operator's.
func workloadPods(t *testing.T) map[types.UID]int32 {
	restarts := map[types.UID]int32{}
	for _, pod := range podsIn(t, metav1.NamespaceAll) {
		if pod.Namespace != sandbox.Namespace && !strings.HasPrefix(pod.Namespace, "test-") && pod.DeletionTimestamp == nil {
			for _, container := range pod.Status.ContainerStatuses {
				restarts[pod.UID] += container.RestartCount
			}
		}
	}
	return restarts
}

// awaitLeader waits until the operator has so many pods and one of them holds the Lease, and returns that one.
func awaitLeader(t *testing.T, name string, replicas int) (leader *corev1.Pod) {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: name + ".quintet.dev"}}
	env.WaitFor(t, lease, func(c *assert.CollectT) {
		pods, err := box.Operator(name).Pods(context.Background())
		require.NoError(c, err)
		require.Len(c, pods, replicas)
		require.NotNil(c, lease.Spec.HolderIdentity)
		for i, pod := range pods {
			if strings.HasPrefix(*lease.Spec.HolderIdentity, pod.Name+"_") {
				leader = &pods[i]
				return
			}
		}
		c.Errorf("%s is led by %q", name, *lease.Spec.HolderIdentity)
	})
	return leader
}

func TestARolloutOutlivesItsLeadersPod(t *testing.T) {
	operator := box.Operator("function")
	require.NoError(t, operator.Scale(t.Context(), 2))
	t.Cleanup(func() {
		assert.NoError(t, operator.Scale(context.Background(), 1))
		awaitLeader(t, "function", 1)
	})
	leader := awaitLeader(t, "function", 2)
	fleet := newFunctions(t, 4, "max-in-flight=1", "soak=2s")

	inFlight := fleet.watchInFlight(&appsv1.DeploymentList{})
	fleet.change("errors")
	testenv.Eventually(t, func(c *assert.CollectT) { assert.GreaterOrEqual(c, len(fleet.holding(c, "errors")), 2) })
	require.NoError(t, box.Client.Delete(t.Context(), leader, client.GracePeriodSeconds(0)))

	fleet.await(rollout.ReasonComplete)
	assert.Len(t, fleet.holding(t, "errors"), 4)
	assert.Equal(t, 1, inFlight(), "the most targets in flight at once")
	for _, deployment := range fleet.deployments(t) {
		assert.Equal(t, "2", deployment.Annotations["deployment.kubernetes.io/revision"], "%s restarts once", deployment.Name)
	}
	assert.NotEqual(t, leader.Name, awaitLeader(t, "function", 2).Name)
}
