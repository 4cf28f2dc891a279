package operator_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

// throttle answers the first write with 429, as priority and fairness does, and notes when each was made.
type throttle struct {
	next   http.RoundTripper
	writes chan time.Time
}

func (t throttle) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodPatch {
		return t.next.RoundTrip(req)
	}
	if t.writes <- time.Now(); len(t.writes) > 1 {
		return t.next.RoundTrip(req)
	}
	return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}, Body: http.NoBody, Request: req}, nil
}

func TestAThrottledWriteWaitsAsLongAsTheServerAsks(t *testing.T) {
	w := newWidgets(t)
	env.InstallCRDs(t, w.crd(t, fullStatus))
	config, writes := rest.CopyConfig(env.Config), make(chan time.Time, 100)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return throttle{next, writes} })
	env.Launch(t, w.definition(), config)

	widget := w.object()
	require.NoError(t, env.Client.Create(t.Context(), widget))
	requireReady(t, widget)
	refused, repeated := <-writes, <-writes
	assert.GreaterOrEqual(t, repeated.Sub(refused), time.Second)
}
