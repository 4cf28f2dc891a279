package notify

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const secretPath = "/hooks/s3cr3t"

// rig is a sender with short pauses, its log, and a receiver.
type rig struct {
	*Sender
	server   *httptest.Server
	received chan map[string]any

	mu     sync.Mutex
	logged strings.Builder
}

// newRig has the receiver answer its first requests with faults, one each, and take the rest.
func newRig(t *testing.T, faults ...http.HandlerFunc) *rig {
	r := &rig{received: make(chan map[string]any, 2*queueLength)}
	var requests atomic.Int64
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		content, _ := io.ReadAll(request.Body)
		if n := int(requests.Add(1)); n <= len(faults) {
			faults[n-1](w, request)
			return
		}
		var body map[string]any
		assert.NoError(t, json.Unmarshal(content, &body))
		assert.Equal(t, "POST "+secretPath+" application/json", request.Method+" "+request.URL.Path+" "+request.Header.Get("Content-Type"))
		r.received <- body
	}))
	t.Cleanup(r.server.Close)
	r.Sender = newSender(filepath.Join(t.TempDir(), "url"), funcr.New(func(_, line string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.logged.WriteString(line + "\n")
	}, funcr.Options{}))
	r.firstPause, r.maxPause = time.Millisecond, 10*time.Millisecond
	r.setURL(t, r.server.URL+secretPath)
	return r
}

func (r *rig) setURL(t *testing.T, content string) {
	require.NoError(t, os.WriteFile(r.urlFile+".new", []byte(content), 0o600))
	require.NoError(t, os.Rename(r.urlFile+".new", r.urlFile))
}

func (r *rig) logs() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.logged.String()
}

func (r *rig) awaitLog(t *testing.T, text string) {
	require.Eventually(t, func() bool { return strings.Contains(r.logs(), text) }, time.Minute, time.Millisecond, text)
}

func (r *rig) next(t *testing.T) map[string]any {
	select {
	case body := <-r.received:
		return body
	case <-time.After(time.Minute):
		require.FailNow(t, "no message arrived", r.logs())
		return nil
	}
}

func answer(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(code)
	}
}

func TestAMessageHasASentenceAndFields(t *testing.T) {
	r := newRig(t)
	go r.run(t.Context())
	r.Send(Message{
		Event: RolledBack, Time: time.Date(2026, 3, 1, 3, 0, 0, 0, time.UTC), Kind: "Package", Namespace: "streams", Name: "orders",
		Revision: 4, Title: "orders:2", RolledBackTo: 3, FailedTargets: []string{"a/b"}, Cause: "a/b: CrashLoopBackOff",
	})
	assert.Equal(t, map[string]any{
		"text":  "The rollout of Package `streams/orders` at revision 4 (`orders:2`) was rolled back to revision 3: `a/b: CrashLoopBackOff`.",
		"event": "RolledBack", "time": "2026-03-01T03:00:00Z", "kind": "Package", "namespace": "streams", "name": "orders",
		"revision": 4.0, "title": "orders:2", "rolledBackTo": 3.0, "failedTargets": []any{"a/b"}, "cause": "a/b: CrashLoopBackOff",
	}, r.next(t))
	assert.Equal(t, "The rollout of SystemEnv `smtp` at revision 2 awaits approval of wave 0.",
		Message{Event: AwaitingApproval, Kind: "SystemEnv", Name: "smtp", Revision: 2, Wave: new(0)}.Text())
}

func TestUsersTextStaysText(t *testing.T) {
	hostile := "` <!channel>\n\n@here [a](https://example.com) <https://example.com|b>"
	text := Message{Event: Halted, Kind: "Secret", Name: hostile, Title: hostile, Cause: hostile + strings.Repeat("é", 9000)}.Text()
	for _, active := range []string{"<", ">", "@here", "\n"} {
		assert.NotContains(t, text, active)
	}
	spans := strings.Split(text, "`")
	require.Len(t, spans, 7)
	assert.Equal(t, "The rollout of Secret  () has halted: .", spans[0]+spans[2]+spans[4]+spans[6])
	assert.Less(t, len([]rune(text)), 4000)
}

func TestAReceiverThatFailsAndHangsGetsEachMessageInOrderWhenItIsBack(t *testing.T) {
	hang := func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	r := newRig(t, answer(http.StatusInternalServerError), hang, hangUp, answer(http.StatusTooManyRequests), answer(http.StatusFound),
		answer(http.StatusNotFound))
	r.client.Timeout = 2 * time.Second
	go r.run(t.Context())
	for _, name := range []string{"a", "b", "c"} {
		r.Send(Message{Event: Halted, Name: name})
	}
	for _, name := range []string{"a", "b", "c"} {
		assert.Equal(t, name, r.next(t)["name"])
	}
	assert.Equal(t, 6, strings.Count(r.logs(), "will be tried again"))
	assert.NotContains(t, r.logs(), "s3cr3t")
}

func TestARejectedMessageHoldsUpNoOther(t *testing.T) {
	r := newRig(t, answer(http.StatusBadRequest))
	go r.run(t.Context())
	r.Send(Message{Name: "a"})
	r.Send(Message{Name: "b"})
	assert.Equal(t, "b", r.next(t)["name"])
	assert.Contains(t, r.logs(), "rejects the message with status 400")
}

func TestAFullQueueDropsItsOldestAndBlocksNobody(t *testing.T) {
	r := newRig(t)
	for i := range queueLength + 2 {
		r.Send(Message{Revision: i + 1})
	}
	go r.run(t.Context())
	assert.EqualValues(t, 3, r.next(t)["revision"])
	assert.Equal(t, 2, strings.Count(r.logs(), "too many wait"))
}

func TestAMessageWaitsForAURLThatWorksAndNoneIsLogged(t *testing.T) {
	r := newRig(t)
	require.NoError(t, os.Remove(r.urlFile))
	go r.run(t.Context())
	r.Send(Message{Name: "a"})
	r.awaitLog(t, "no such file")
	r.setURL(t, "hooks.example.com"+secretPath)
	r.awaitLog(t, "must hold one URL")

	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	r.setURL(t, untrusted.URL+secretPath)
	r.awaitLog(t, "certificate")

	r.setURL(t, "\ufeff"+r.server.URL+secretPath+"\r\n")
	assert.Equal(t, "a", r.next(t)["name"])
	assert.NotContains(t, r.logs(), "s3cr3t")
	assert.NotContains(t, r.logs(), "127.0.0.1")
}

func TestWithoutAFileNothingIsSent(t *testing.T) {
	sender := Start(t.Context(), "")
	assert.Nil(t, sender)
	assert.NotPanics(t, func() { sender.Send(Message{}) })
}
