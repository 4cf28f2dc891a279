package olares

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

func TestManagerName(t *testing.T) {
	for namespace, want := range map[string]string{
		"wiki-alice":        "wiki-alice-wiki",
		"user-space-bob":    "user-space-alice-wiki",
		"user-system-alice": "user-system-alice-wiki",
	} {
		assert.Equal(t, want, ManagerName(&v1alpha1.AppEnv{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}, AppName: "wiki",
			AppOwner: "alice"}))
	}
}

func TestStates(t *testing.T) {
	for health, states := range map[health.State][]string{
		health.Healthy: {"running"},
		health.Idle:    {"stopped", "stopping", "uninstalling", "uninstalled"},
		health.Failed:  {"failed", "resumeFailed", "applyEnvFailed", "upgradeFailed", "applyingEnvCanceled", "applyingEnvCancelFailed"},
		health.Progressing: {"", "unheardOf", "pending", "installing", "initializing", "upgrading", "applyingEnv", "resuming",
			"applyingEnvCanceling"},
	} {
		for _, state := range states {
			assert.Equal(t, health, healthOf(state), state)
			assert.Equal(t, slices.Contains([]string{"running", "resumeFailed", "applyEnvFailed"}, state), acceptsApply(state), state)
		}
	}
}

func TestOperationIDsDifferWithinOneInstant(t *testing.T) {
	now := time.Now()
	first := nextOperationID(now)
	assert.Greater(t, nextOperationID(now), first)
}

func TestTheCacheHoldsNoCredential(t *testing.T) {
	manager := &ApplicationManager{}
	require.NoError(t, json.Unmarshal([]byte(`{
		"metadata": {"annotations": {"bytetrade.io/token": "secret", "quintet.dev/revision": "r"}},
		"spec": {"config": "{\"Title\":\"Wiki\",\"password\":\"secret\"}"}}`), manager))
	_, err := Slim(manager)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"quintet.dev/revision": "r"}, manager.Annotations)
	assert.Equal(t, Config{Title: "Wiki"}, manager.Spec.Config)
}
