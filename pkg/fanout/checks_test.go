package fanout

import (
	"math"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
)

func TestNamesStayTextInAQuery(t *testing.T) {
	const query = `up{namespace="$namespace", app='$name'}`
	assert.Equal(t, `up{namespace="shop", app='api.v2'}`, queryFor(query, "shop/api.v2"))
	assert.Equal(t, `up{namespace="shop", app='api'}`, queryFor(query, "shop/Deployment/api"))
	assert.Equal(t, `up{namespace="$name", app='\x27} or \"\\\n'}`, queryFor(query, "$name/'} or \"\\\n"))
}

func TestOnlyNotesOnAQueryLeaveItsAnswerWhole(t *testing.T) {
	assert.True(t, meansPartial("receive series from Addr: store-0:10901: rpc error: code = Unavailable"))
	assert.False(t, meansPartial(`PromQL info: metric might not be a counter, name does not end in _total/_sum/_count/_bucket: "up"`))
	assert.False(t, meansPartial("PromQL warning: quantile value should be between 0 and 1, got 2"))
}

func TestJudgeSamples(t *testing.T) {
	vector := func(values ...float64) (samples model.Vector) {
		for _, value := range values {
			samples = append(samples, &model.Sample{Value: model.SampleValue(value)})
		}
		return samples
	}
	for name, c := range map[string]struct {
		value model.Value
		want  checkResult
	}{
		"all non-zero":      {vector(1, -0.5), checkResult{}},
		"a number":          {&model.Scalar{Value: 1}, checkResult{}},
		"one zero":          {vector(1, 0), checkResult{failed: true}},
		"a zero beside NaN": {vector(math.NaN(), 0), checkResult{failed: true}},
		"NaN":               {vector(1, math.NaN()), checkResult{problem: "its query gives NaN"}},
		"nothing":           {vector(), checkResult{problem: "its query gives no data"}},
		"a range":           {model.Matrix{}, checkResult{problem: "its query gives neither an instant vector nor a number"}},
	} {
		assert.Equal(t, c.want, judgeSamples(c.value), name)
	}
}
