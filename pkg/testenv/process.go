package testenv

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/quintet-dev/quintet/pkg/operator"
)

// quietPeriod is how long an idle operator is watched for writes. Absence has no condition to wait on.
const quietPeriod = 300 * time.Millisecond

// Process is an operator running inside the test binary.
type Process struct {
	probeAddress string
	stop         func()
	clock        *Clock
	// passes counts the reconciles under way.
	passes atomic.Int64

	mu      sync.Mutex
	logs    bytes.Buffer
	writes  []string
	refused []string
	// queues holds those of the controllers that run.
	queues sets.Set[operator.Queue]
}

// Run starts an operator as its ServiceAccount, and waits until it is ready. It stops when the test ends; the
// test fails if RBAC refused it anything, and then, as on any failure, shows its log.
func (e *Env) Run(t testing.TB, def operator.Definition, args ...string) *Process {
	t.Helper()
	p := e.Launch(t, def, e.OperatorConfig(t, def.Name), args...)
	p.WaitReady(t)
	return p
}

// Launch is Run without the wait, and with a configuration of the caller's, such as OperatorConfig wrapped
// in a transport that delays or fails requests.
func (e *Env) Launch(t testing.TB, def operator.Definition, config *rest.Config, args ...string) *Process {
	t.Helper()
	p := &Process{probeAddress: FreeAddress(t), clock: ClockOf(t), queues: sets.New[operator.Queue]()}
	opts, err := operator.ParseFlags(def, append([]string{"--health-probe-bind-address=" + p.probeAddress}, args...), logWriter{p})
	require.NoError(t, err)
	opts.Clock, opts.Intercept = p.clock, p.intercept
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return recordingTransport{p, next} })

	ctx, cancel := context.WithCancel(background(t))
	done := make(chan struct{})
	go func() {
		defer close(done)
		assert.NoError(t, operator.Run(ctx, def, config, opts), "%s stopped", def.Name)
	}()
	p.stop = func() { cancel(); <-done }
	t.Cleanup(func() {
		p.Stop()
		p.mu.Lock()
		assert.Empty(t, p.refused, "RBAC refused requests of %s", def.Name)
		p.mu.Unlock()
		if t.Failed() {
			t.Logf("log of %s:\n%s", def.Name, p.Logs())
		}
	})
	return p
}

// Stop ends the operator and waits for it.
func (p *Process) Stop() { p.stop() }

// Probe returns the status code of /healthz or /readyz, or 0 if nothing answers.
func (p *Process) Probe(path string) int {
	reply, err := http.Get("http://" + p.probeAddress + path)
	if err != nil {
		return 0
	}
	_ = reply.Body.Close()
	return reply.StatusCode
}

// WaitReady waits for the readiness probe.
func (p *Process) WaitReady(t testing.TB) {
	t.Helper()
	Eventually(t, func(c *assert.CollectT) { assert.Equal(c, http.StatusOK, p.Probe("/readyz"), "readiness") })
}

// Logs returns all that the operator has logged.
func (p *Process) Logs() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.logs.String()
}

// Writes lists the operator's write requests so far as "METHOD path", Events and failed ones included.
func (p *Process) Writes() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.writes)
}

// RequireQuiet waits until the operator has had no work and made no write for a moment, which an operator in a
// write loop never reaches. To show that a restart writes nothing, follow it with a check that Writes is empty.
func (p *Process) RequireQuiet(t testing.TB) {
	t.Helper()
	since, seen := time.Now(), 0
	Eventually(t, func(c *assert.CollectT) {
		writes := p.Writes()
		if len(writes) != seen || p.busy() {
			since, seen = time.Now(), len(writes)
		}
		assert.Greater(c, time.Since(since), quietPeriod, "still at work; last writes: %v", writes[max(0, seen-5):])
	})
}

func (p *Process) busy() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.passes.Load() > 0 || slices.ContainsFunc(p.queues.UnsortedList(), func(q operator.Queue) bool { return q.Len() > 0 })
}

// intercept follows one controller's work. A queue's timers run on real time, so it has the clock fire them too.
func (p *Process) intercept(b *builder.Builder, r reconcile.Reconciler) reconcile.Reconciler {
	inbox := &operator.Inbox{}
	b.WatchesRawSource(source.Func(func(ctx context.Context, q operator.Queue) error {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.queues.Insert(q)
		context.AfterFunc(ctx, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.queues.Delete(q)
		})
		return inbox.Start(ctx, q)
	}))
	return reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
		p.passes.Add(1)
		defer p.passes.Add(-1)
		began := p.clock.Now()
		result, err := r.Reconcile(ctx, req)
		if result.RequeueAfter > 0 {
			p.clock.afterJumpPast(began.Add(result.RequeueAfter), func() { inbox.Add(req.NamespacedName) })
		}
		return result, err
	})
}

type logWriter struct{ *Process }

func (w logWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.logs.Write(line)
}

type recordingTransport struct {
	*Process
	next http.RoundTripper
}

func (r recordingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	request := fmt.Sprintf("%s %s", req.Method, req.URL.Path)
	if req.Method != http.MethodGet {
		r.mu.Lock()
		r.writes = append(r.writes, request)
		r.mu.Unlock()
	}
	reply, err := r.next.RoundTrip(req)
	if err != nil || reply.StatusCode != http.StatusForbidden {
		return reply, err
	}
	// Admission also answers 403, and a test may well provoke that.
	body, err := io.ReadAll(reply.Body)
	_ = reply.Body.Close()
	reply.Body = io.NopCloser(bytes.NewReader(body))
	if bytes.Contains(body, []byte(" cannot ")) {
		r.mu.Lock()
		r.refused = append(r.refused, request)
		r.mu.Unlock()
	}
	return reply, err
}
