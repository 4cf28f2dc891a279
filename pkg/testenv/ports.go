package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Ports come from below the range that the kernel gives to outgoing connections, which could otherwise take
// one between our choosing it and a server listening on it.
const firstPort, portCount = 15000, 17000

var (
	portOffset = rand.Int64N(portCount)
	portsTaken atomic.Int64
)

// PickAddress returns a loopback address that nothing listens on, and a different one each time.
func PickAddress() (string, error) {
	var err error
	for range 100 {
		var listener net.Listener
		listener, err = net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", firstPort+(portOffset+portsTaken.Add(1))%portCount))
		if err == nil {
			return listener.Addr().String(), listener.Close()
		}
	}
	return "", fmt.Errorf("find a free port: %w", err)
}

// FreeAddress is PickAddress for a test.
func FreeAddress(t testing.TB) string {
	t.Helper()
	address, err := PickAddress()
	require.NoError(t, err)
	return address
}
