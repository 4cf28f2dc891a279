package plan

import (
	"fmt"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

func pinnable(t *testing.T, kind, version, pin string) *Definition {
	var obj v1alpha1.Definition = &v1alpha1.CozystackResourceDefinition{}
	release := fmt.Sprintf("chart: {name: redis, sourceRef: {kind: %s, name: charts, namespace: flux}}", kind)
	if kind == OCIRepository || kind == "ExternalArtifact" {
		obj, release = &v1alpha1.ApplicationDefinition{}, fmt.Sprintf("chartRef: {kind: %s, name: charts, namespace: flux}", kind)
	}
	require.NoError(t, yaml.UnmarshalStrict(fmt.Appendf(nil,
		"{metadata: {annotations: {quintet.dev/chart-version: %q, quintet.dev/pin: %q}}, spec: {release: {%s}}}", version, pin, release), obj))
	return Decode(obj)
}

func TestWhatAPinProtects(t *testing.T) {
	for _, test := range []struct {
		kind, version, pin   string
		follows, unprotected bool
		ignored              int
		err                  string
	}{
		{kind: helmRepository, version: "1.x", pin: "true", follows: true},
		{kind: helmRepository, version: "1.2", pin: "false", unprotected: true},
		{kind: helmRepository, version: "v1.2.3", pin: "true"},
		{kind: helmRepository, pin: "false", unprotected: true},
		{kind: helmRepository, pin: "true", err: "needs the range to follow"},
		{kind: helmRepository, version: "1.x", pin: "yes", err: `use "true" or "false"`},
		{kind: OCIRepository, pin: "true", follows: true},
		{kind: OCIRepository, pin: "false", unprotected: true},
		{kind: "ExternalArtifact", pin: "true", unprotected: true, ignored: 1},
		{kind: "GitRepository", version: "1.2.3", pin: "true", unprotected: true, ignored: 2},
	} {
		d := pinnable(t, test.kind, test.version, test.pin)
		assert.Equal(t, []any{test.follows, test.unprotected, test.ignored}, []any{d.Follows(), d.Unprotected() != nil, len(d.Warnings())}, test)
		if assert.Equal(t, test.err != "", d.Err != nil, test) && d.Err != nil {
			assert.ErrorContains(t, d.Err, test.err)
		}
	}
}

func TestAStagedDefinitionIsPinnedWhereverItCanBe(t *testing.T) {
	for _, test := range []struct {
		kind, version, maxInFlight string
		follows                    bool
	}{
		{helmRepository, "1.x", "1", true},
		{helmRepository, "1.x", "a typo", true},
		{helmRepository, "1.x", "", false},
		{helmRepository, "", "1", false},
		{OCIRepository, "", "1", true},
		{"ExternalArtifact", "", "1", false},
	} {
		obj := pinnable(t, test.kind, test.version, "").Object
		if delete(obj.GetAnnotations(), v1alpha1.PinAnnotation); test.maxInFlight != "" {
			obj.GetAnnotations()[rollout.MaxInFlightAnnotation] = test.maxInFlight
		}
		d := Decode(obj)
		require.NoError(t, d.Err, test)
		assert.Equal(t, test.follows, d.Follows(), test)
		assert.Equal(t, test.follows, d.Unprotected() == nil, test)
		assert.Empty(t, d.Warnings(), test)
	}
}

func TestWhichMovesMayReinstall(t *testing.T) {
	const source = "sourceRef: {kind: HelmRepository, name: charts, namespace: flux}"
	named := pinnable(t, helmRepository, "2.0.0", "false").Chart
	pinned := pinnable(t, OCIRepository, "", "true").WithDigest("charts-0123456789ab", "sha256:0123456789ab").Chart
	for _, test := range []struct {
		Chart
		spec string
		may  bool
	}{
		{named, "chart: {spec: {chart: redis, version: 1.0.0, " + source + "}}", false},
		{named, "chart: {spec: {chart: valkey, " + source + "}}", true},
		{named, "chart: {spec: {chart: valkey, " + source + "}}, upgrade: {chartNameChangeStrategy: Reinstall}", false},
		{named, "chartRef: {kind: OCIRepository, name: charts, namespace: flux}", true},
		{pinned, "chart: {spec: {chart: redis, " + source + "}}", true},
		{pinned, "chartRef: {kind: OCIRepository, name: other, namespace: flux}", true},
		{pinned, "chartRef: {kind: OCIRepository, name: charts}", false},
		{pinned, "chartRef: {kind: OCIRepository, name: charts-ba9876543210, namespace: flux}", false},
	} {
		release := &helmv2.HelmRelease{}
		require.NoError(t, yaml.Unmarshal(fmt.Appendf(nil, "{metadata: {namespace: flux}, spec: {%s}}", test.spec), release))
		assert.Equal(t, test.may, test.mayReinstall(release), test.spec)
	}
}

func TestAPinIsARevisionOfItsOwnAndLeavesTheSpecAlone(t *testing.T) {
	d := pinnable(t, OCIRepository, "", "true")
	first, second := d.WithDigest("charts-a", "sha256:a"), d.WithDigest("charts-b", "sha256:b")
	assert.NotEqual(t, first.Revision, second.Revision)
	assert.Same(t, d.spec, second.spec)
	back, err := second.At(first.Revision)
	require.NoError(t, err)
	assert.Equal(t, first.Chart, back.Chart)
}

func TestSameContent(t *testing.T) {
	const digest = "sha256:0123456789abcdef"
	ranged, oci := pinnable(t, helmRepository, "1.x", "true").WithVersion("1.1.0"), pinnable(t, OCIRepository, "", "true").WithDigest("c", digest)
	const source = "sourceRef: {kind: HelmRepository, name: charts, namespace: flux}"
	for _, test := range []struct {
		*Definition
		spec, deployed, ready string
		same                  bool
	}{
		{ranged, "chart: {spec: {chart: redis, version: 1.x, " + source + "}}", "1.1.0", "True", true},
		{ranged, "chart: {spec: {chart: redis, version: 1.x, " + source + "}}", "1.1.0", "False", false},
		{ranged, "chart: {spec: {chart: redis, version: 1.0.0, " + source + "}}", "1.0.0", "True", false},
		{ranged, "chart: {spec: {chart: other, version: 1.x, " + source + "}}", "1.1.0", "True", false},
		{ranged, "chart: {spec: {chart: redis, valuesFiles: [a], " + source + "}}", "1.1.0+1", "True", false},
		{oci, "chartRef: {kind: OCIRepository, name: charts}", "1.1.0+0123456789ab", "True", true},
		{oci, "chartRef: {kind: OCIRepository, name: charts}", "1.1.0+ba9876543210", "True", false},
	} {
		release := &helmv2.HelmRelease{}
		require.NoError(t, yaml.Unmarshal(fmt.Appendf(nil,
			"{spec: {%s}, status: {history: [{chartVersion: %s}], conditions: [{type: Ready, status: %q}]}}", test.spec, test.deployed, test.ready), release))
		assert.Equal(t, test.same, test.SameContent(release), test.spec, test.deployed)
	}
}

func TestASlowFightEndsAndRareEditsDoNot(t *testing.T) {
	for period, gaveUp := range map[time.Duration]bool{10 * time.Minute: true, 24 * time.Hour: false} {
		var attempts Attempts
		for i := range reportRevertsFrom {
			assert.False(t, attempts.GaveUp("v2"))
			attempts = attempts.After("v2", time.Unix(0, 0).Add(time.Duration(i)*period)).Upgraded()
		}
		assert.Equal(t, gaveUp, attempts.GaveUp("v2"), period)
		assert.False(t, attempts.GaveUp("v3"))
	}
}
