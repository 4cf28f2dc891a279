package plan

import (
	"encoding/json"
	"testing"

	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

func TestEveryHelmOptionReachesFlux(t *testing.T) {
	const common = "timeout: 1m30s, disableHooks: true"
	const wait = common + ", disableWait: true, disableWaitForJobs: true"
	const apply = wait + ", crds: CreateReplace, disableOpenAPIValidation: true"
	const retries = "retries: 2, ignoreTestFailures: false, remediateLastFailure: false"
	release := releaseOf(t, `release: {
  install: {`+apply+`, createNamespace: true, replace: true, skipCRDs: true, remediation: {`+retries+`}},
  upgrade: {`+apply+`, cleanupOnFail: true, force: true, preserveValues: true, remediation: {`+retries+`, strategy: uninstall}},
  rollback: {`+wait+`, cleanupOnFail: true, force: true, recreate: true},
  uninstall: {`+common+`, keepHistory: true}}`)
	fields := func(value any) (tree map[string]any) {
		text, err := json.Marshal(value)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &tree))
		return tree
	}
	ours, flux := fields(release.Options), fields(site.HelmRelease(release).Spec)
	for _, action := range []string{"install", "upgrade", "rollback", "uninstall"} {
		assert.Subset(t, flux[action], ours[action], action)
	}
}

func TestHelmRepository(t *testing.T) {
	public := site.HelmRepository(Source{URL: "https://example.com"})
	assert.Equal(t, "system", public.Namespace)
	private := site.HelmRepository(Source{URL: "oci://example.com/charts", SecretNamespace: "team", SecretName: "login", TLS: true})
	assert.Equal(t, "team", private.Namespace)
	assert.Equal(t, sourcev1.HelmRepositorySpec{
		URL: "oci://example.com/charts", Type: "oci", Interval: public.Spec.Interval,
		CertSecretRef: &fluxmeta.LocalObjectReference{Name: "login"},
	}, private.Spec)
}

func TestChartNames(t *testing.T) {
	built, err := build(groupOf(
		app("staging-redis", "release: {targetNamespace: shop}"), app("redis", "release: {targetNamespace: shop-staging}"),
	), nil)
	require.NoError(t, err)
	first, second := built.Releases[0], built.Releases[1]
	assert.Equal(t, []types.NamespacedName{second.ObjectKey()}, site.Namesakes(first))
	assert.ErrorContains(t, site.CheckChartNames(built.Releases),
		"shop-staging/redis and shop/staging-redis one HelmChart, system/shop-staging-redis")
	assert.Error(t, site.CheckNamesake(first, site.HelmRelease(second)))

	second.Chart.Source.Namespace = second.Namespace
	assert.NoError(t, site.CheckChartNames(built.Releases))
	assert.NoError(t, site.CheckNamesake(first, site.HelmRelease(second)))
}

func TestAFieldThatFluxCannotStoreIsNoDifference(t *testing.T) {
	release := releaseOf(t, "release: {values: {a: null}}")
	stored := site.HelmRelease(release)
	stored.Spec.Upgrade.ChartNameChangeStrategy = ""
	_, fields := site.Update(stored, release, nil, "")
	require.Equal(t, []string{"upgrade"}, fields)
	old := site
	old.PruneRelease = func(object map[string]any) {
		unstructured.RemoveNestedField(object, "spec", "upgrade", "chartNameChangeStrategy")
	}
	next, _ := old.Update(stored, release, nil, "")
	assert.Nil(t, next)
}

func TestOCIPins(t *testing.T) {
	source := Source{Ref: v1alpha1.SourceReference{Kind: sourcev1.OCIRepositoryKind, Namespace: "ns", Name: "web"}}
	for version, want := range map[string]map[string]any{"*": nil, "1.x": {"semver": "1.x"}, "v1.0.0+a": {"tag": "v1.0.0_a"}} {
		assert.Equal(t, want, OCIReference(Chart{Version: version, Source: source}), version)
	}
	pinned, other := PinnedAt(Chart{Source: source}, "1.0.0_a@sha256:1"), PinnedAt(Chart{Source: source}, "sha256:2")
	assert.Equal(t, []string{"1.0.0+a", "sha256:2"}, []string{pinned.Version, other.Version})
	assert.Equal(t, map[string]any{"digest": "sha256:1"}, OCIReference(pinned))
	assert.NotEqual(t, site.SourceKey(pinned.Source), site.SourceKey(other.Source))
}
