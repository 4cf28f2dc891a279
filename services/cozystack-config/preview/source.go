package preview

import (
	"context"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// Check returns what can be said of a definition without a cluster, beyond its faults against the schema.
func Check(definition v1alpha1.Definition) []finding.Finding {
	d := plan.Decode(definition)
	found := append(finding.In(d.Err, d.Policy.Err, d.CheckStartup()), d.Warnings()...)
	if d.Policy.MaxInFlight > 0 {
		found = append(found, d.Unprotected()...)
	}
	return found
}

// Workloads returns a stored definition's releases, by namespace/name.
func Workloads(ctx context.Context, reader client.Reader, definition v1alpha1.Definition) (map[string][]health.Ref, error) {
	cluster := observe.Cluster{Reader: reader}
	catalog, given, err := catalogWith(ctx, cluster, []v1alpha1.Definition{definition})
	if err != nil {
		return nil, err
	}
	candidates, err := cluster.Candidates(ctx, given[0])
	workloads := map[string][]health.Ref{}
	for i := range candidates {
		release := &candidates[i]
		if claims := catalog.Claims(release); len(claims) == 1 && claims[0].Definition == given[0] {
			workloads[plan.NameOf(release)] = []health.Ref{{Kind: helmv2.HelmReleaseKind, Namespace: release.Namespace, Name: release.Name}}
		}
	}
	return workloads, err
}

// Restore gives a definition the spec.release and the chart version of an earlier revision.
func Restore(definition v1alpha1.Definition, revision history.Data) error {
	return plan.Restore(definition, revision)
}
