package controller_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// Each app has its writes cut off at a different point, so one restart of the operator covers them all.
func TestOneRestartWhereverTheOperatorIsKilled(t *testing.T) {
	withHosts(t)
	n := newTenant(t)
	var mu sync.Mutex
	left, cut := map[string]int{}, map[string]bool{}
	op := runWith(t, nil, func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
		if req.Method == http.MethodGet {
			return next.RoundTrip(req)
		}
		mu.Lock()
		defer mu.Unlock()
		for name := range left {
			if !strings.Contains(req.URL.Path, name) {
				continue
			}
			if left[name]--; left[name] < 0 {
				cut[name] = true
				return nil, errors.New("killed")
			}
		}
		return next.RoundTrip(req)
	})

	source := n.system("HOST", "old")
	var apps []*v1alpha1.AppEnv
	var targets []client.Object
	allowed := map[string]int{}
	for writes := range 4 {
		name := fmt.Sprintf("plain%d", writes)
		targets = append(targets, n.deployment(name+"-a", name+"-env"), n.deployment(name+"-b", name+"-env"))
		plain := n.appEnv(name, fmt.Sprintf("Deployment/%s-a,Deployment/%[1]s-b", name), n.ref("HOST"))
		n.waitReason(plain, "Delivered")
		hosted, manager := n.olaresApp(fmt.Sprintf("hosted%d", writes), "running", n.synced("HOST", "old"))
		apps, targets = append(apps, plain, hosted), append(targets, manager)
		allowed[plain.Name], allowed[hosted.Name] = writes, writes
	}
	mu.Lock()
	left = allowed
	mu.Unlock()
	n.set(source, "new")
	testenv.Eventually(t, func(c *assert.CollectT) {
		mu.Lock()
		defer mu.Unlock()
		assert.Len(c, cut, len(apps))
	})
	op.Stop()
	for writes := range 4 {
		// A manager that is running again would take a second request.
		n.setState(targets[3*writes+2], "running")
	}

	op = run(t)
	for _, app := range apps {
		n.waitDelivered(app, "HOST", "new")
	}
	op.RequireQuiet(t)
	for _, target := range targets {
		assert.Equal(t, 1, n.restarts(target), target.GetName())
	}

	op.Stop()
	op = run(t)
	op.RequireQuiet(t)
	assert.Empty(t, op.Writes(), "after a restart at rest")

	for writes := range 4 {
		n.setState(targets[3*writes+2], "running")
	}
	n.set(source, "newer")
	for _, app := range apps {
		n.waitDelivered(app, "HOST", "newer")
	}
	op.RequireQuiet(t)
	for name, want := range map[string]int{"hosted0": 4, "plain0": 4} {
		assert.Len(t, slices.DeleteFunc(op.Writes(), func(write string) bool { return !strings.Contains(write, name) }), want)
	}
}

// laggingWatch stops handing over what it reads for as long as its lock is held.
type laggingWatch struct {
	io.ReadCloser
	lag *sync.Mutex
}

func (w laggingWatch) Read(p []byte) (int, error) {
	count, err := w.ReadCloser.Read(p)
	w.lag.Lock()
	defer w.lag.Unlock()
	return count, err
}

func TestABatchIsAppliedWholeWhenTheCacheLagsOrTheLeaseCannotBeRead(t *testing.T) {
	withHosts(t)
	var lag sync.Mutex
	var leaseFails atomic.Bool
	var leaseReads atomic.Int32
	runWith(t, nil, func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
		if strings.HasSuffix(req.URL.Path, v1alpha1.BatchLeaseName) {
			if leaseReads.Add(1); leaseFails.Load() {
				return nil, errors.New("unreachable")
			}
		}
		reply, err := next.RoundTrip(req)
		if err == nil && req.URL.Query().Has("watch") && strings.HasSuffix(req.URL.Path, "/userenvs") {
			reply.Body = laggingWatch{reply.Body, &lag}
		}
		return reply, err
	}, "--settle-max=1h")
	n := newTenant(t)
	host, port := n.user("HOST", "a"), n.user("PORT", "1")
	app, manager := n.olaresApp("wiki", "running", n.synced("HOST", "a"), n.synced("PORT", "1"))
	lease := n.batchLease(3600)
	n.set(host, "b")
	n.waitReason(app, "BatchEdit")
	holdsForThreeTries := func() {
		tries := leaseReads.Load() + 3
		testenv.Eventually(t, func(c *assert.CollectT) { assert.GreaterOrEqual(c, leaseReads.Load(), tries) })
		assert.Zero(t, n.restarts(manager))
	}

	func() {
		lag.Lock()
		defer lag.Unlock()
		n.set(port, "2")
		n.delete(lease)
		holdsForThreeTries()
		leaseFails.Store(true)
	}()
	holdsForThreeTries()
	leaseFails.Store(false)

	n.waitDelivered(app, "PORT", "2")
	assert.Equal(t, 1, n.restarts(manager))
}
