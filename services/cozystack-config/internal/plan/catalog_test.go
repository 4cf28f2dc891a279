package plan

import (
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

func TestClaims(t *testing.T) {
	const early, late = `, creationTimestamp: "2025-01-01T00:00:00Z"`, `, creationTimestamp: "2026-01-01T00:00:00Z"`
	redis := newer(t, "name: redis", "Redis", byRef)
	shared := older(t, "name: redis", "Redis", byChart+", prefix: redis-, labels: {"+ui+"}")
	artifact := older(t, "name: redis", "Redis", byArtifact+", labels: {"+ui+"}")
	team := older(t, "name: team", "Team", byChart+", labels: {team: a}")
	labelled := helmRelease(t, "labels: {"+redisLabels+"}", onChart)
	withUI := func(metadata, spec string) *helmv2.HelmRelease {
		return helmRelease(t, metadata+", labels: {"+ui+"}", spec)
	}

	for name, tt := range map[string]struct {
		catalog *Catalog
		release *helmv2.HelmRelease
		want    []string
	}{
		"kind and group labels": {catalogOf(redis), labelled, []string{"redis"}},
		"no group label":        {catalogOf(redis), helmRelease(t, "labels: {apps.cozystack.io/application.kind: Redis}", onChart), nil},
		"being deleted": {
			catalogOf(redis), helmRelease(t, `deletionTimestamp: "2026-01-01T00:00:00Z", labels: {`+redisLabels+"}", onChart), nil,
		},
		"the older kind wants its ui": {catalogOf(shared), labelled, nil},
		"and is content with it":      {catalogOf(shared), helmRelease(t, "labels: {"+redisLabels+", "+ui+"}", onChart), []string{"redis"}},
		"an empty kind": {
			catalogOf(newer(t, "name: a", "", byRef)),
			helmRelease(t, "labels: {apps.cozystack.io/application.kind: '', apps.cozystack.io/application.group: apps.cozystack.io}",
				onChart), nil,
		},
		"a kind label rules out selectors": {catalogOf(team), helmRelease(t, "labels: {team: a, "+redisLabels+"}", onChart), nil},
		"labels of its own":                {catalogOf(team), helmRelease(t, "labels: {team: a}", onPostgres), []string{"team"}},
		"no labels select nothing":         {catalogOf(older(t, "name: a", "A", byChart)), helmRelease(t, "", onChart), nil},
		"the newer kind never selects": {
			catalogOf(newer(t, "name: a", "A", byRef+", labels: {team: a}")), helmRelease(t, "labels: {team: a}", onRef), nil,
		},
		"two selectors": {
			catalogOf(team, older(t, "name: tier", "Tier", byChart+", labels: {tier: b}")),
			helmRelease(t, "labels: {team: a, tier: b}", onChart), []string{"team", "tier"},
		},
		"shared labels, prefix and chart": {catalogOf(shared), withUI("name: redis-a", onChart), []string{"redis"}},
		"shared labels, another chart":    {catalogOf(shared), withUI("name: redis-a", onPostgres), nil},
		"shared labels, another prefix":   {catalogOf(shared), withUI("name: cache-a", onChart), nil},
		"a chart of the object's name":    {catalogOf(artifact), withUI("name: a", onChart), []string{"redis"}},
		"the artifact already":            {catalogOf(artifact), withUI("name: a", onRef), []string{"redis"}},
		"a recorded owner": {
			catalogOf(shared), withUI("name: redis-a, annotations: {quintet.dev/definition: redis}", onPostgres), []string{"redis"},
		},
		"another recorded owner": {
			catalogOf(shared, team), withUI("name: redis-a, annotations: {quintet.dev/definition: team}", onChart), nil,
		},
		"a recorded owner that is gone": {
			catalogOf(shared), withUI("name: redis-a, annotations: {quintet.dev/definition: gone}", onChart), []string{"redis"},
		},
		"the newer kind wins": {
			catalogOf(older(t, "name: a"+early, "Redis", byChart), newer(t, "name: b"+late, "Redis", byRef)), labelled, []string{"b"},
		},
		"then the earlier": {
			catalogOf(newer(t, "name: a"+late, "Redis", byRef), newer(t, "name: b"+early, "Redis", byRef)), labelled, []string{"b"},
		},
		"then the lower name": {
			catalogOf(newer(t, "name: b", "Redis", byRef), newer(t, "name: a", "Redis", byRef)), labelled, []string{"a"},
		},
		"a loser selects nothing": {
			catalogOf(team, newer(t, "name: a", "Team", byRef)), helmRelease(t, "labels: {team: a}", onChart), nil,
		},
	} {
		var got []string
		for _, claim := range tt.catalog.Claims(tt.release) {
			got = append(got, claim.Name)
		}
		assert.Equal(t, tt.want, got, name)
	}
}

func TestInvalidDefinitions(t *testing.T) {
	for want, definition := range map[string]v1alpha1.Definition{
		"kind, name and namespace": newer(t, "", "A", "chartRef: {kind: HelmChart, name: a}"),
		"of the chart's source":    &v1alpha1.CozystackResourceDefinition{},
		"chart.name is empty":      older(t, "", "A", "chart: {sourceRef: {kind: Bucket, name: a, namespace: b}}"),
		"use HelmRepository":       older(t, "", "A", "chart: {name: a, sourceRef: {kind: OCIRepository, name: a, namespace: b}}"),
		"use a semantic version":   older(t, "annotations: {quintet.dev/chart-version: latest}", "A", byChart),
		"not a valid label":        newer(t, "", "A", byRef+", labels: {team: two words}"),
	} {
		catalog := catalogOf(definition)
		d := catalog.Definitions[0]
		require.ErrorContains(t, d.Err, want)
		assert.Nil(t, Claim{Definition: d}.Patch(helmRelease(t, "", onPostgres), Sync{MayMove: true}))
		assert.Equal(t, ReasonInvalidDefinition, catalog.Outcome(d, Findings{}).Reason)
	}
}

func TestAReleaseWithTwoClaimsIsLeftAloneAndReported(t *testing.T) {
	catalog := catalogOf(older(t, "name: team", "Team", byChart+", labels: {team: a}"),
		older(t, "name: tier", "Tier", byChart+", labels: {tier: b}"))
	team := catalog.Definitions[0]
	fleet := catalog.Fleet(team, time.Time{}, []helmv2.HelmRelease{*helmRelease(t, "namespace: shop, name: db, labels: {team: a, tier: b}", onPostgres)}, nil)
	assert.Empty(t, fleet.Targets)

	next := catalog.Status(team, Findings{Fleet: fleet, Rollout: rollout.Forecast(rollout.Policy{}, nil, time.Time{}).Status})
	assert.Equal(t, []string{"CozystackResourceDefinition/tier"}, next.ConflictsWith)
	assert.Equal(t, ReasonAmbiguousReleases, status.Of(next.Conditions).Reason)
	assert.Contains(t, status.Of(next.Conditions).Message, "shop/db")
}

func TestOnlyAReleaseMadeDuringTheRolloutIsNew(t *testing.T) {
	catalog := catalogOf(newer(t, "name: redis", "Redis", byRef))
	release := func(metadata, spec string) helmv2.HelmRelease {
		return *helmRelease(t, metadata+", labels: {"+redisLabels+"}", spec)
	}
	installed := release(`name: installed, creationTimestamp: "2026-01-03T00:00:00Z"`, onChart)
	installed.Status.History = helmv2.Snapshots{{}}
	var got []string
	for _, target := range catalog.Fleet(catalog.Definitions[0], time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC), []helmv2.HelmRelease{
		release(`name: canary, annotations: {quintet.dev/moved-at: "2026-01-02T00:00:00Z"}`, onRef),
		release(`name: before, creationTimestamp: "2026-01-01T00:00:00Z"`, onChart),
		release(`name: during, creationTimestamp: "2026-01-03T00:00:00Z"`, onChart),
		installed,
	}, nil).Targets {
		if target.New {
			got = append(got, target.Name)
		}
	}
	assert.Equal(t, []string{"/during"}, got)
}
