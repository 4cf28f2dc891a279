package split

import (
	"fmt"
	"path"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/client-go/discovery"
)

// Cluster is what templates see as .Capabilities.
type Cluster struct {
	// KubeVersion is such as "v1.34.1".
	KubeVersion string
	// APIVersions has entries such as "apps/v1" and "apps/v1/Deployment".
	APIVersions []string
}

// Discover asks the API server for its version and APIs. It needs no RBAC rule.
func Discover(client discovery.DiscoveryInterface) (*Cluster, error) {
	version, err := client.ServerVersion()
	if err != nil {
		return nil, fmt.Errorf("read the cluster's version: %w", err)
	}
	// Like Helm, carry on without an aggregated API that is down.
	_, lists, err := client.ServerGroupsAndResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, fmt.Errorf("list the cluster's APIs: %w", err)
	}
	cluster := &Cluster{KubeVersion: version.GitVersion}
	for _, list := range lists {
		cluster.APIVersions = append(cluster.APIVersions, list.GroupVersion)
		for _, resource := range list.APIResources {
			cluster.APIVersions = append(cluster.APIVersions, path.Join(list.GroupVersion, resource.Kind))
		}
	}
	return cluster, nil
}

func (c *Cluster) capabilities() (*common.Capabilities, error) {
	capabilities := common.DefaultCapabilities.Copy()
	if c == nil {
		return capabilities, nil
	}
	version, err := common.ParseKubeVersion(c.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities.KubeVersion, capabilities.APIVersions = *version, c.APIVersions
	return capabilities, nil
}
