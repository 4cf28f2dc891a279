package demo

import (
	"context"
	"errors"
	"fmt"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
)

var tenants = []string{"tenant-a", "tenant-b", "tenant-c", "tenant-d"}

// batch is the definition's max-in-flight.
const batch = 2

func definition() *unstructured.Unstructured {
	return object("cozystack.io/v1alpha1", "CozystackResourceDefinition", "", "cache")
}

func (s *stage) installFleet(ctx context.Context) (string, error) {
	if err := s.apply(ctx, "demo/fleet.yaml"); err != nil {
		return "", err
	}
	for _, tenant := range tenants {
		if err := s.apply(ctx, "demo/fleet-tenant.yaml", "tenant-a", tenant); err != nil {
			return "", err
		}
	}
	// The API workload starts without the definitions' hash, and restarts to get it.
	return fmt.Sprintf("%d tenants run redis 1.0.0", len(tenants)), s.awaitFleet(ctx, "redis@1.0.0", 1)
}

func (s *stage) moveFleet(ctx context.Context) (string, error) {
	if err := s.patch(ctx, definition(), `{"spec":{"release":{"chart":{"name":"valkey"}}}}`); err != nil {
		return "", err
	}
	return fmt.Sprintf("%d tenants run valkey 1.0.0", len(tenants)), s.awaitFleet(ctx, "valkey@1.0.0", 2)
}

func (s *stage) breakFleet(ctx context.Context) (string, error) {
	return fmt.Sprintf("valkey 2.0.0 reached %d tenants and halted; %d were not touched", batch, len(tenants)-batch), inOrder(
		func() error { return s.pinFleet(ctx, "2.0.0") },
		func() error { return s.awaitState(ctx, definition(), status.StateStalled) },
		func() error {
			return s.awaitVersions(ctx, map[string]int{"2.0.0": batch, "1.0.0": len(tenants) - batch})
		},
		func() error { return s.show(ctx, 0, "status") },
	)
}

// awaitVersions waits, since the first release of a batch can fail before the second is written.
func (s *stage) awaitVersions(ctx context.Context, want map[string]int) error {
	return retry(ctx, func() error {
		var releases helmv2.HelmReleaseList
		err := s.Client.List(ctx, &releases, client.MatchingLabels{"apps.cozystack.io/application.kind": "Cache"})
		versions := map[string]int{}
		for _, release := range releases.Items {
			versions[release.Spec.Chart.Spec.Version]++
		}
		return errors.Join(err, expect("releases by version", versions, want))
	})
}

func (s *stage) healFleet(ctx context.Context) (string, error) {
	if err := s.pinFleet(ctx, "1.0.0"); err != nil {
		return "", err
	}
	return fmt.Sprintf("%d tenants run valkey 1.0.0 again", len(tenants)), s.awaitFleet(ctx, "valkey@1.0.0", 2)
}

func (s *stage) pinFleet(ctx context.Context, version string) error {
	return s.patch(ctx, definition(), fmt.Sprintf(`{"metadata":{"annotations":{"quintet.dev/chart-version":%q}}}`, version))
}

func (s *stage) awaitFleet(ctx context.Context, chart string, apiRestarts int) error {
	for _, tenant := range tenants {
		if err := s.awaitDeployed(ctx, tenant, "cache", chart); err != nil {
			return err
		}
	}
	if err := s.awaitState(ctx, definition(), status.StateReady); err != nil {
		return err
	}
	return s.awaitRestarts(ctx, "cozy-system", "cozystack-api", apiRestarts)
}
