package health

import (
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestReleases(t *testing.T) {
	const (
		ready   = "conditions: [{type: Ready, status: 'True', observedGeneration: 2}]"
		stalled = "conditions: [{type: Stalled, status: 'True', reason: RetriesExceeded, observedGeneration: 2}]"
	)
	notReady := func(reason string) string {
		return "conditions: [{type: Ready, status: 'False', observedGeneration: 2, reason: " + reason + "}]"
	}
	decode := func(status string) *helmv2.HelmRelease {
		release := &helmv2.HelmRelease{}
		require.NoError(t, yaml.UnmarshalStrict([]byte(`
metadata: {generation: 2}
spec: {chart: {spec: {chart: redis, version: 1.0.0, sourceRef: {kind: HelmRepository, name: store}}}}
status: {`+status+"}"), release))
		return release
	}
	for status, want := range map[string]State{
		"":                                Progressing,
		"observedGeneration: 2, " + ready: Healthy,
		"observedGeneration: 1, " + ready: Progressing,
		"observedGeneration: 2, conditions: [{type: Ready, status: 'True', observedGeneration: 1}]": Progressing,
		"observedGeneration: 2, history: [{chartVersion: 0.9.0}], " + ready:                         Progressing,
		"observedGeneration: 2, history: [{chartVersion: 1.0.0+abc}], " + ready:                     Healthy,
		"lastAttemptedGeneration: 2, " + stalled:                                                    Failed,
		"lastAttemptedGeneration: 1, " + stalled:                                                    Progressing,
		"lastAttemptedGeneration: 2, " + notReady("UpgradeFailed"):                                  Failed,
		"lastAttemptedGeneration: 1, " + notReady("UpgradeFailed"):                                  Unready,
		notReady("SourceNotReady"):                                                                  Unready,
	} {
		release := decode(status)
		assert.Equal(t, want, Of(release), status)
		assert.Equal(t, status == "lastAttemptedGeneration: 2, "+stalled, GaveUp(release), status)
		release.Status = SlimStatus(&release.Status)
		assert.Equal(t, want, Of(release), "as it is cached: %s", status)

		release.Annotations = map[string]string{"reconcile.fluxcd.io/requestedAt": "new"}
		assert.Equal(t, Progressing, Of(release), "before Flux handles a request: %s", status)
		release.Status.LastHandledReconcileAt = "new"
		assert.Equal(t, want, Of(release), "and after: %s", status)
		release.Spec.Suspend = true
		assert.Equal(t, Idle, Of(release))
	}
}

func TestAReleasesInventorySaysWhetherItMayHavePods(t *testing.T) {
	with := func(ids ...string) *helmv2.HelmRelease {
		release := &helmv2.HelmRelease{Status: helmv2.HelmReleaseStatus{Inventory: &helmv2.ResourceInventory{}}}
		for _, id := range ids {
			release.Status.Inventory.Entries = append(release.Status.Inventory.Entries, helmv2.ResourceRef{ID: id})
		}
		return release
	}
	assert.True(t, MayHavePods(&helmv2.HelmRelease{}), "no inventory")
	assert.True(t, MayHavePods(with("shop_db__Service", "shop_db_apps_StatefulSet")))
	assert.False(t, MayHavePods(with("apps_settings__ConfigMap", "_reader_rbac.authorization.k8s.io_ClusterRole")))
}
