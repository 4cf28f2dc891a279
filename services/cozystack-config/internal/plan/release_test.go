package plan

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

func TestPatch(t *testing.T) {
	const (
		check    = "healthCheckExprs: [{apiVersion: v1, kind: Pod, current: ok}]"
		poller   = "waitStrategy: {name: poller}"
		ownsBoth = "annotations: {quintet.dev/owned-fields: 'healthCheckExprs,waitStrategy'}"
		values   = "{kind: Secret, name: cozystack-values}"
		inPlace  = "upgrade: {chartNameChangeStrategy: InPlaceUpdate}"
		suspend  = `annotations: {quintet.dev/suspend: "true"}`
	)
	chart, ref := older(t, "name: redis", "Redis", byChart), newer(t, "", "Redis", byRef)
	move, withValues := Sync{MayMove: true}, Sync{MayMove: true, HasPlatformValues: true}

	for name, tt := range map[string]struct {
		definition     v1alpha1.Definition
		evidence       Evidence
		metadata, spec string
		sync           Sync
		want           string
	}{
		"nothing differs": {definition: chart, spec: onChart, sync: move},
		"only the name differs": {
			definition: chart, spec: onPostgres, sync: move, want: "spec: {chart: {spec: {chart: redis}}, " + inPlace + "}",
		},
		"a pinned version": {
			definition: older(t, "annotations: {quintet.dev/chart-version: 2.0.0}", "Redis", byChart), spec: onChart, sync: move,
			want: "spec: {chart: {spec: {version: 2.0.0}}}",
		},
		"from a chartRef to a chart": {
			definition: chart, spec: onRef, sync: move,
			want: `spec: {chartRef: null, chart: {spec: {chart: redis, version: ">= 0.0.0-0", reconcileStrategy: Revision,
  sourceRef: {kind: HelmRepository, name: apps, namespace: flux}}}, ` + inPlace + `}`,
		},
		"an artifact, whatever kind is given, and no platform values": {
			definition: older(t, "", "Redis", byArtifact), spec: onChart, sync: withValues, want: "spec: {chart: null, " + onRef + ", " + inPlace + "}",
		},
		"apiVersion alone is no difference": {
			definition: ref, spec: "chartRef: {apiVersion: x/v1, kind: ExternalArtifact, name: redis, namespace: flux}", sync: move,
		},
		"but goes with the reference": {
			definition: ref, spec: "chartRef: {apiVersion: x/v1, kind: HelmChart, name: redis, namespace: flux}", sync: move,
			want: "spec: {chartRef: {apiVersion: null, kind: ExternalArtifact}, " + inPlace + "}",
		},
		"platform values are appended": {
			definition: ref, spec: onRef + ", valuesFrom: [{kind: ConfigMap, name: own}]", sync: withValues,
			want: "spec: {valuesFrom: [{kind: ConfigMap, name: own}, " + values + "]}",
		},
		"but not twice": {
			definition: ref, spec: onRef + ", valuesFrom: [{kind: Secret, name: cozystack-values, valuesKey: values.yaml}]", sync: withValues,
		},
		"nor without the kind label": {definition: chart, evidence: ByOwnLabels, spec: onChart, sync: withValues},
		"labels, but not the shard or identity": {
			definition: newer(t, "", "Redis", byRef+", labels: {a: new, b: '', sharding.fluxcd.io/key: tenants, apps.cozystack.io/application.kind: Other}"),
			metadata:   "labels: {a: old, c: kept, sharding.fluxcd.io/key: shard1, " + redisLabels + "}", spec: onRef,
			want: "metadata: {labels: {a: new, b: ''}}",
		},
		"an absent shard": {
			definition: newer(t, "", "Redis", byRef+", labels: {sharding.fluxcd.io/key: tenants}"), spec: onRef,
			want: "metadata: {labels: {sharding.fluxcd.io/key: tenants}}",
		},
		"the older kind writes no labels": {definition: older(t, "", "Redis", byChart+", labels: {a: b}"), spec: onChart},
		"health checks bring the poller": {
			definition: newer(t, "", "Redis", byRef+", "+check), spec: onRef,
			want: "{metadata: {" + ownsBoth + "}, spec: {" + check + ", " + poller + "}}",
		},
		"checks that are there already are not ours": {
			definition: newer(t, "", "Redis", byRef+", "+check), spec: onRef + ", " + check + ", " + poller,
		},
		"and stay": {definition: ref, spec: onRef + ", " + check + ", " + poller},
		"ours are cleared": {
			definition: ref, metadata: ownsBoth, spec: onRef + ", " + check + ", " + poller,
			want: "{metadata: {annotations: {quintet.dev/owned-fields: null}}, spec: {healthCheckExprs: null, waitStrategy: null}}",
		},
		"a waiting release keeps everything": {definition: newer(t, "", "Redis", byRef+", labels: {a: b}, "+check), spec: onChart},
		"but its owner is recorded": {
			definition: chart, evidence: ByChart, spec: onPostgres, want: "metadata: {annotations: {quintet.dev/definition: redis}}",
		},
		"the mark goes with the move": {
			definition: chart, metadata: `annotations: {quintet.dev/move-failed: "true"}`, spec: onPostgres,
			sync: Sync{MayMove: true, Mark: &rollout.Mark{MovedAt: time.Unix(60, 0)}},
			want: `{metadata: {annotations: {quintet.dev/moved-at: "1970-01-01T00:01:00Z", quintet.dev/move-failed: null}},
  spec: {chart: {spec: {chart: redis}}, ` + inPlace + `}}`,
		},
		"suspended in Flux": {
			definition: chart, spec: onPostgres + ", suspend: true", sync: move, want: "spec: {chart: {spec: {chart: redis}}, " + inPlace + "}",
		},
		"a suspended release":    {definition: chart, metadata: suspend, spec: onPostgres, sync: move},
		"a suspended definition": {definition: older(t, suspend, "Redis", byChart), spec: onChart, sync: withValues},
	} {
		t.Run(name, func(t *testing.T) {
			patch := Claim{Decode(tt.definition), tt.evidence}.Patch(helmRelease(t, tt.metadata, tt.spec), tt.sync)
			got, err := json.Marshal(patch)
			require.NoError(t, err)
			want, err := json.Marshal(decodeYAML[any](t, tt.want))
			require.NoError(t, err)
			assert.JSONEq(t, string(want), string(got))
		})
	}
}

func TestAttempts(t *testing.T) {
	now := time.Unix(0, 0)
	var reverted Attempts
	var waits []time.Duration
	for range 100 {
		assert.Equal(t, reverted.Count >= 5, reverted.Fight(now))
		reverted = reverted.After("v1", now)
		waits = append(waits, reverted.Wait("v1", now))
	}
	assert.Equal(t, []time.Duration{125 * time.Millisecond, 250 * time.Millisecond, 500 * time.Millisecond}, waits[:3])
	assert.Equal(t, 5*time.Minute, waits[99])

	assert.Zero(t, reverted.Wait("v2", now), "a changed definition does not wait")
	assert.False(t, reverted.Fight(reverted.End()))
	assert.Equal(t, 1, reverted.After("v1", reverted.End()).Count)
}
