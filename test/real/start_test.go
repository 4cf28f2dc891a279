package real

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
)

// imageAt names an image in a registry that gives one answer to everything.
func imageAt(t *testing.T, code int) string {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }))
	t.Cleanup(registry.Close)
	return registry.Listener.Addr().String() + "/workload:2"
}

func TestARegistryGetsSeveralTries(t *testing.T) {
	t.Parallel()
	image := imageAt(t, http.StatusServiceUnavailable)
	newCanary := func() *fleet {
		// A rollback is final, so even a moment's halt would show at the end.
		fleet := newFunctions(t, 1, "max-in-flight=1", "soak=0s", "on-failure=rollback")
		fleet.awaitGood()
		return fleet
	}
	recovers, staysDown := newCanary(), newCanary()
	recovers.change(image)
	staysDown.change(image + "-down")
	testenv.Eventually(t, func(c *assert.CollectT) {
		var events corev1.EventList
		require.NoError(c, box.Client.List(t.Context(), &events, client.InNamespace(recovers.namespace)))
		var pulls int32
		for _, event := range events.Items {
			if strings.HasPrefix(event.Message, "Failed to pull image") {
				pulls += event.Count
			}
		}
		assert.GreaterOrEqual(c, pulls, int32(3))
	})
	assert.Contains(t, recovers.await(rollout.ReasonRolling), "cannot start (ImagePullBackOff)")
	require.NoError(t, box.LoadWorkload(t.Context(), "serve", image))
	recovers.await(rollout.ReasonComplete)
	assert.Contains(t, staysDown.await(rollout.ReasonRolledBack), "cannot start (ImagePullBackOff)")
}

func TestPodsThatAreRefusedHaveACause(t *testing.T) {
	t.Parallel()
	const (
		quota  = `{apiVersion: v1, kind: ResourceQuota, metadata: {name: none, namespace: %s}, spec: {hard: {pods: "0"}}}`
		policy = `{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}}`
	)
	for kind, c := range map[string]struct{ obstacle, who string }{
		"Deployment": {quota, "a quota"}, "StatefulSet": {quota, "a quota"}, "DaemonSet": {policy, "the API server"},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			fleet := newSystemEnv(t)
			fleet.addApp(kind, "app")
			fleet.set("max-in-flight=1", "soak=0s")
			fleet.awaitApp()
			apply(t, c.obstacle, fleet.namespace)
			fleet.change("errors")
			fleet.awaitMessage(c.who + " refuses the pods of " + kind + " " + fleet.namespace + "/app (FailedCreate); see kubectl ")
		})
	}
}
