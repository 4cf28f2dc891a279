package chartrepo

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// largeIndex is above maxDocumentBytes, so it can be read only in pieces.
func largeIndex(newest int) string {
	var text strings.Builder
	text.WriteString("apiVersion: v1\nentries:\n  app:\n")
	for minor := range newest + 1 {
		fmt.Fprintf(&text, "  - version: 1.%d.0\n    description: %s\n    urls:\n    - a.tgz\n", minor, strings.Repeat("x", 5000))
	}
	return text.String()
}

func TestSessionsShareOneDownloadUntilTheIndexChanges(t *testing.T) {
	var newest, downloads atomic.Int32
	repo := Repository{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		etag := fmt.Sprintf(`"%d"`, newest.Load())
		if r.Header.Get("If-None-Match") != etag {
			downloads.Add(1)
		}
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(largeIndex(int(newest.Load()))))
	}))}
	for round, minor := range []int32{900, 901} {
		newest.Store(minor)
		var sessions sync.WaitGroup
		for range 8 {
			sessions.Go(func() {
				chart, err := NewSession("", "app").Resolve(t.Context(), repo, "app", "*")
				assert.NoError(t, err)
				assert.Equal(t, fmt.Sprintf("1.%d.0", minor), chart.Version)
			})
		}
		sessions.Wait()
		_, err := NewSession("").Resolve(t.Context(), repo, "app", "1.0.0")
		require.NoError(t, err)
		assert.EqualValues(t, round+1, downloads.Load())
	}
}

func TestADownloadThatItsCallerAbandonsStillServesTheOthers(t *testing.T) {
	var requests atomic.Int32
	arrived := make(chan struct{})
	repo := Repository{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			close(arrived)
			<-r.Context().Done()
		}
		repository.ServeHTTP(w, r)
	}))}
	ctx, leave := context.WithCancel(t.Context())
	var sessions sync.WaitGroup
	sessions.Go(func() {
		_, err := NewSession("").Resolve(ctx, repo, "app", "")
		assert.ErrorIs(t, err, context.Canceled)
	})
	<-arrived
	sessions.Go(leave)
	_, err := NewSession("").Resolve(t.Context(), repo, "app", "")
	require.NoError(t, err)
	sessions.Wait()
}
