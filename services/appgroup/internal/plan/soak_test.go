package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

func TestPodsWeighOnAStep(t *testing.T) {
	start := time.Unix(1e9, 0)
	at := func(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }
	type look struct {
		second    int
		flux      Phase
		pods      health.Verdict
		want      Phase
		wantToSay string
	}
	stable := func(second int) health.Verdict { return health.Verdict{Pods: 1, StableSince: at(second)} }
	unready, looping := health.Verdict{Pods: 1, Cause: "not ready"}, health.Verdict{Pods: 1, Cause: "crashing", Failing: true}
	for name, tc := range map[string]struct {
		soak  time.Duration
		looks []look
	}{
		"no soak": {0, []look{{0, Succeeded, stable(0), Succeeded, ""}}},
		"a soak that outlasts the timeout": {time.Minute, []look{
			{5, Succeeded, stable(0), Running, ""}, {64, Succeeded, stable(0), Running, ""}, {65, Succeeded, stable(0), Succeeded, ""},
		}},
		"one crash, seen or not, starts it again": {time.Minute, []look{
			{0, Succeeded, stable(0), Running, ""}, {30, Succeeded, unready, Running, "not ready"},
			{90, Succeeded, stable(31), Running, ""}, {91, Succeeded, stable(31), Succeeded, ""},
		}},
		"a crash loop": {time.Minute, []look{{0, Succeeded, stable(0), Running, ""}, {9, Succeeded, looping, Failed, "crashing"}}},
		"a pod that stays unready": {time.Minute, []look{
			{0, Succeeded, stable(0), Running, ""}, {30, Succeeded, unready, Running, "not ready"},
			{40, Succeeded, unready, Failed, "not done after 10s: not ready"},
		}},
		"with a soak, Helm's timeout is not awaited": {time.Minute, []look{{20, Running, looping, Failed, "crashing"}}},
		"without one, Helm decides": {
			0, []look{{20, Running, looping, Running, "crashing"}, {30, Succeeded, stable(25), Succeeded, ""}},
		},
		"the cause outlives its pods": {
			0, []look{{20, Running, looping, Running, "crashing"}, {30, Failed, health.Verdict{}, Failed, "crashing"}},
		},
		"but not their recovery": {
			0, []look{{20, Running, looping, Running, "crashing"}, {30, Failed, stable(25), Failed, ""}},
		},
	} {
		steps := begun(t, app("web", "release: {timeout: 10s}")).Steps()
		step := steps.Start(1, start)[0]
		for _, look := range tc.looks {
			seen := Observation{Phase: look.flux, Launched: true, Held: look.flux == Running, Soak: tc.soak, Pods: &look.pods}
			steps.Observe(step, seen, at(look.second), 0)
			state := steps.State(step)
			assert.Equal(t, []any{look.want, look.wantToSay}, []any{state.Phase, state.Problem}, "%s, at %d", name, look.second)
		}
	}
}

func TestAMalformedSoakIsRefused(t *testing.T) {
	for text, valid := range map[string]bool{"0s": true, "1m30s": true, "30": false, "-1s": false, "": false} {
		group := groupOf(app("web", ""))
		group.Annotations = map[string]string{rollout.SoakAnnotation: text}
		assert.Equal(t, valid, len(Validate(group)) == 0, text)
	}
}
