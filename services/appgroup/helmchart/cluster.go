// Package helmchart renders a chart for a cluster as Helm does. The operator's split and the CLI's plan share it.
// It is not in pkg, so that the operators which read no chart do not depend on Helm.
package helmchart

import (
	"fmt"
	"path"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// Cluster is what an API server says of itself. The zero value is Helm's built-in defaults.
type Cluster struct {
	// KubeVersion keeps a suffix such as -eks-1. Helm takes that for a pre-release, which most ranges exclude.
	KubeVersion common.KubeVersion
	// APIVersions has entries such as "apps/v1" and "apps/v1/Deployment".
	APIVersions []string
	// Unavailable has the group versions that are registered and did not list their kinds.
	Unavailable []string
	// ClusterScoped has the kinds whose objects are in no namespace.
	ClusterScoped []schema.GroupKind
}

// Discover asks the API server for its version and APIs. It needs no RBAC rule.
func Discover(client discovery.DiscoveryInterface) (Cluster, error) {
	version, err := client.ServerVersion()
	if err != nil {
		return Cluster{}, fmt.Errorf("read the cluster's version: %w", err)
	}
	// Like Helm, carry on without an aggregated API that is down.
	_, lists, err := client.ServerGroupsAndResources()
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return Cluster{}, fmt.Errorf("list the cluster's APIs: %w", err)
	}
	cluster := Cluster{KubeVersion: common.KubeVersion{Version: version.GitVersion, Major: version.Major, Minor: version.Minor}}
	for groupVersion := range failed {
		cluster.Unavailable = append(cluster.Unavailable, groupVersion.String())
	}
	for _, list := range lists {
		cluster.APIVersions = append(cluster.APIVersions, list.GroupVersion)
		for _, resource := range list.APIResources {
			cluster.APIVersions = append(cluster.APIVersions, path.Join(list.GroupVersion, resource.Kind))
			if !resource.Namespaced {
				cluster.ClusterScoped = append(cluster.ClusterScoped, schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind).GroupKind())
			}
		}
	}
	return cluster, nil
}

// Capabilities returns what templates see as .Capabilities once the cluster also serves newAPIs.
func (c Cluster) Capabilities(newAPIs ...string) *common.Capabilities {
	capabilities := common.DefaultCapabilities.Copy()
	if c.KubeVersion.Version != "" {
		capabilities.KubeVersion, capabilities.APIVersions = c.KubeVersion, c.APIVersions
	}
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, newAPIs)
	return capabilities
}
