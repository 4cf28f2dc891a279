package plan

import (
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

// Pieces of YAML that the tables put together.
const (
	redisLabels = "apps.cozystack.io/application.kind: Redis, apps.cozystack.io/application.group: apps.cozystack.io"
	ui          = `cozystack.io/ui: "true"`

	byChart    = "chart: {name: redis, sourceRef: {kind: HelmRepository, name: apps, namespace: flux}}"
	byArtifact = "chartRef: {sourceRef: {kind: HelmRepository, name: redis, namespace: flux}}"
	byRef      = "chartRef: {kind: ExternalArtifact, name: redis, namespace: flux}"

	onChart    = "chart: {spec: {chart: redis, version: 1.0.0, sourceRef: {kind: HelmRepository, name: apps, namespace: flux}}}"
	onPostgres = "chart: {spec: {chart: postgres, version: 1.0.0, sourceRef: {kind: HelmRepository, name: apps, namespace: flux}}}"
	onRef      = byRef
)

func decodeYAML[T any](t *testing.T, text string) *T {
	t.Helper()
	out := new(T)
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), out), text)
	return out
}

func definitionYAML(metadata, kind, release string) string {
	return "{metadata: {" + metadata + "}, spec: {application: {kind: '" + kind + "'}, release: {" + release + "}}}"
}

func newer(t *testing.T, metadata, kind, release string) v1alpha1.Definition {
	return decodeYAML[v1alpha1.ApplicationDefinition](t, definitionYAML(metadata, kind, release))
}

func older(t *testing.T, metadata, kind, release string) v1alpha1.Definition {
	return decodeYAML[v1alpha1.CozystackResourceDefinition](t, definitionYAML(metadata, kind, release))
}

func helmRelease(t *testing.T, metadata, spec string) *helmv2.HelmRelease {
	return decodeYAML[helmv2.HelmRelease](t, "{metadata: {"+metadata+"}, spec: {"+spec+"}}")
}

func catalogOf(definitions ...v1alpha1.Definition) *Catalog { return NewCatalog(definitions) }
