package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

var groupResource = resource{"/apis/orkestra.azure.microsoft.com/v1alpha1", "applicationgroups"}

const (
	releasesPerGroup = 10
	// simulated marks the namespaces whose HelmReleases are declared ready by simulateFlux.
	simulated = "groups-"
)

const groupManifest = `
apiVersion: orkestra.azure.microsoft.com/v1alpha1
kind: ApplicationGroup
metadata: {name: %s}
spec:
  applications:%s
`

const applicationManifest = `
    - name: %s
      dependencies: [%s]
      spec:
        chart: {url: %q, name: %s, version: ` + chartVersion + `}
        release: {targetNamespace: %s}`

const plainReleaseManifest = `
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %s}
spec:
  interval: 5m
  dependsOn: [%s]
  chart:
    spec:
      chart: %s
      version: ` + chartVersion + `
      sourceRef: {kind: HelmRepository, name: charts}
`

const installedStatus = `{"status":{"observedGeneration":1,"inventory":{"entries":[{"id":"%[3]s_%[2]s__ConfigMap","v":"v1"}]},
	"conditions":[{"type":"Ready","status":"True","observedGeneration":1,"reason":"InstallSucceeded","message":"Simulated","lastTransitionTime":%[1]q}],
	"history":[{"name":%[2]q,"namespace":%[3]q,"version":1,"status":"deployed","chartName":"link","chartVersion":"` + chartVersion + `",
		"digest":"sha256:0","configDigest":"sha256:0","firstDeployed":%[1]q,"lastDeployed":%[1]q}]}}`

func groupCount(s set) int { return (s.size + releasesPerGroup - 1) / releasesPerGroup }

// groups starts the operator on many groups of independent releases. Flux is simulated.
var groups = func() workload {
	var repository string
	return workload{
		operator: "appgroup",
		args:     []string{"--staging-bind-address=" + addressPlaceholder},
		onStart:  true,
		targets:  []resource{releaseResource, groupResource},
		surround: func(ctx context.Context, c *cluster) (err error) {
			go simulateFlux(ctx, c.admin)
			repository, err = serveCharts(ctx, releasesPerGroup, configMapTemplate)
			return err
		},
		populate: func(ctx context.Context, a *api, s set) error {
			return each(ctx, groupCount(s), func(group int) error { return a.createNamespace(ctx, simulated+s.item(group)) })
		},
		change: func(ctx context.Context, a *api, s set) error {
			return each(ctx, groupCount(s), func(group int) error {
				var applications strings.Builder
				for i := group * releasesPerGroup; i < min(s.size, (group+1)*releasesPerGroup); i++ {
					fmt.Fprintf(&applications, applicationManifest, s.item(i), "", repository, linkName(i%releasesPerGroup),
						simulated+s.item(group))
				}
				return a.create(ctx, groupResource.in(""), groupManifest, s.item(group), &applications)
			})
		},
		floor: func(ctx context.Context, a *api, s set) error {
			return errors.Join(a.createNamespace(ctx, s.name), each(ctx, s.size, func(i int) error {
				return errors.Join(
					a.create(ctx, releaseResource.in(s.name), plainReleaseManifest, s.item(i), "", linkName(i%releasesPerGroup)),
					declareInstalled(ctx, a, s.name, s.item(i)),
				)
			}))
		},
		after: func(ctx context.Context, a *api, sets []set) error {
			want := 0
			for _, s := range sets {
				want += groupCount(s)
			}
			return a.expect(ctx, groupResource, want, object.ready)
		},
	}
}()

func simulateFlux(ctx context.Context, a *api) {
	var reports errgroup.Group
	reports.SetLimit(plainClients)
	// The server ends a watch that falls behind.
	for ctx.Err() == nil {
		_ = a.watch(ctx, releaseResource.in(""), func(o object) (bool, error) {
			if strings.HasPrefix(o.namespace(), simulated) && !o.ready() {
				reports.Go(func() error {
					if err := declareInstalled(ctx, a, o.namespace(), o.name()); err != nil && ctx.Err() == nil {
						log.Print(err)
					}
					return nil
				})
			}
			return false, nil
		})
	}
}

func declareInstalled(ctx context.Context, a *api, namespace, name string) error {
	return a.merge(ctx, releaseResource.in(namespace, name, "status"), installedStatus,
		time.Now().Format(time.RFC3339), name, namespace)
}
