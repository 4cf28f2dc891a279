package preview

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// Plan is tested beside the controller, against what then happens.
func TestGraphAndLintNeedNoCluster(t *testing.T) {
	var group v1alpha1.ApplicationGroup
	require.NoError(t, yaml.UnmarshalStrict([]byte(`
spec:
  applications:
    - name: shop
      dependencies: [db]
      spec:
        chart: {url: "https://example.com", name: shop}
        release: {targetNamespace: shop}
        subcharts: [{name: api, dependencies: [cache]}, {name: proxy, dependencies: [shop]}]
    - name: db
      spec: {chart: {url: "https://example.com", name: db}, release: {targetNamespace: shop}}
`), &group))
	assert.Empty(t, Check(&group))
	nodes, err := Graph(&group)
	require.NoError(t, err)
	var order []string
	for _, node := range nodes {
		order = append(order, fmt.Sprintf("%d %s/%s", node.Wave, node.Application, node.Subchart))
	}
	assert.Equal(t, []string{"1 db/", "2 shop/cache", "3 shop/api", "4 shop/", "5 shop/proxy"}, order)

	group.Spec.Applications[0].Dependencies[0] = "bd"
	assert.Equal(t, []finding.Finding{{
		Path: "spec.applications[0].dependencies[0]", Message: `application "shop" depends on "bd", which is not defined`,
	}}, Check(&group))
	_, err = Graph(&group)
	assert.ErrorAs(t, err, new(*Refusal))
}
