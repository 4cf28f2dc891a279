package announce

import (
	"testing"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"

	"github.com/quintet-dev/quintet/services/appenv/internal/olares"
)

func TestNothingIsPublishedWithoutAHost(t *testing.T) {
	assert.Nil(t, FromEnv(func(string) string { return "" }, logr.Discard()))
}

func TestAFullQueueDropsInsteadOfBlocking(t *testing.T) {
	neverStarted := FromEnv(func(name string) string { return map[string]string{"NATS_HOST": "127.0.0.1"}[name] }, logr.Discard())
	for range queueSize + 2 {
		neverStarted.Announce(olares.Event{})
	}
	assert.EqualValues(t, 2, testutil.ToFloat64(neverStarted.Events.WithLabelValues("dropped")))
}
