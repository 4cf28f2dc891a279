package rollout

import (
	"context"
	"errors"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGateSlots(t *testing.T) {
	gate := NewGate(func(context.Context) error { return nil })
	source := Source{Kind: "Package", Name: "slots", Revision: "v1"}
	decide := func(targets ...Target) []string {
		decision, err := gate.Decide(t.Context(), source, Policy{MaxInFlight: 1}, epoch, func() ([]Target, error) { return targets, nil })
		require.NoError(t, err)
		return names(decision.Moves)
	}
	open := func(source Source, target string) bool {
		_, ok := gate.Slot(source, target)
		return ok
	}
	broken := Target{Name: "b", Health: Failed}

	assert.Equal(t, []string{"a"}, decide(old("a"), old("b")))
	assert.Equal(t, []string{"a"}, decide(old("a"), broken), "the move of a may have landed")
	assert.True(t, open(source, "a"))
	assert.False(t, open(source, "b"))
	assert.False(t, open(Source{Kind: "Package", Name: "slots", Revision: "v2"}, "a"))

	gate.Release(source, "a")
	assert.Equal(t, []string{"b"}, decide(old("a"), broken))

	assert.Empty(t, decide(moved("a", Failed, recent), broken))
	assert.False(t, open(source, "b"), "a halt closes a slot that is still unused")
	assert.InDelta(t, 1, testutil.ToFloat64(haltedGauge.WithLabelValues("Package", "", "slots")), 0)

	gate.Forget(source)
	assert.False(t, haltedGauge.DeleteLabelValues("Package", "", "slots"))
}

func TestGateDecidesNothingOnACacheThatIsBehind(t *testing.T) {
	behind := errors.New("behind")
	gate := NewGate(func(context.Context) error { return behind })
	_, err := gate.Decide(t.Context(), Source{}, Policy{MaxInFlight: 1}, epoch, nil)
	require.ErrorIs(t, err, behind)
}
