package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Ports come from below the range that the kernel gives to outgoing connections, which could otherwise take
// one between our choosing it and a server listening on it.
const firstPort, portCount = 15000, 17000

// reservations holds, until this process ends, the UDP twin of each port that it picked. That keeps other
// processes from picking the port while its server is starting or restarting.
var reservations sync.Map

// PickAddress returns a loopback address that nothing listens on, and that no other caller is given.
func PickAddress() (string, error) {
	listener, err := listen()
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// listen reserves a port and listens on it.
func listen() (listener net.Listener, err error) {
	for range 100 {
		address := fmt.Sprintf("127.0.0.1:%d", firstPort+rand.IntN(portCount))
		if listener, err = reserve(address); err == nil {
			return listener, nil
		}
	}
	return nil, fmt.Errorf("find a free port: %w", err)
}

func reserve(address string) (net.Listener, error) {
	twin, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	reservations.Store(address, twin)
	return net.Listen("tcp", address)
}

// FreeAddress is PickAddress for a test.
func FreeAddress(t testing.TB) string {
	t.Helper()
	address, err := PickAddress()
	require.NoError(t, err)
	return address
}

// NewServer starts a server that closes when the test ends. Unlike httptest's, its port stays reserved, so a controller
// that outlives the test and goes on calling it cannot reach another test's server.
func NewServer(t testing.TB, handler http.Handler) *httptest.Server {
	t.Helper()
	server := NewUnstartedServer(t, handler)
	server.Start()
	return server
}

// NewUnstartedServer is [NewServer] for a caller that starts it with TLS.
func NewUnstartedServer(t testing.TB, handler http.Handler) *httptest.Server {
	t.Helper()
	listener, err := listen()
	require.NoError(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	t.Cleanup(server.Close)
	return server
}
