package operator

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/healthz"
)

// probes outlives each manager, so that the process stays live while it waits for a CRD.
type probes struct {
	server *http.Server
	checks atomic.Pointer[[]healthz.Checker]
}

func serveProbes(address string) (*probes, error) {
	p := &probes{}
	p.notReady(errors.New("waiting for the API server"))

	mux := http.NewServeMux()
	mux.HandleFunc("/healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/readyz", func(w http.ResponseWriter, req *http.Request) {
		for _, check := range *p.checks.Load() {
			if err := check(req); err != nil {
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
				return
			}
		}
	})
	p.server = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	if address == "0" || address == "" {
		return p, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("listen for probes: %w", err)
	}
	go p.server.Serve(listener) //nolint:errcheck // if it stops early the liveness probe fails, which is the remedy
	return p, nil
}

func (p *probes) notReady(why error) {
	p.readyIf(func(*http.Request) error { return why })
}

func (p *probes) readyIf(checks ...healthz.Checker) {
	p.checks.Store(&checks)
}

func (p *probes) close() {
	_ = p.server.Close()
}
