package controller_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/notify"
	"github.com/quintet-dev/quintet/pkg/testenv"
)

func TestPeopleAreToldOnceOfEachTurnOfARollout(t *testing.T) {
	var down atomic.Bool
	received := make(chan notify.Message, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var message notify.Message
		if assert.NoError(t, json.NewDecoder(request.Body).Decode(&message)); down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			received <- message
		}
	}))
	defer receiver.Close()
	file := filepath.Join(t.TempDir(), "url")
	require.NoError(t, os.WriteFile(file, []byte(receiver.URL+"\n"), 0o600))
	w, op := start(t, "--notify-url-file="+file)
	next := func(event notify.Event, revision int) notify.Message {
		t.Helper()
		for {
			select {
			case message := <-received:
				if message.Namespace != w.ns {
					continue // another test's Package
				}
				require.Equal(t, []any{event, "Package", "pkg", revision}, []any{message.Event, message.Kind, message.Name, message.Revision})
				return message
			case <-time.After(testenv.Timeout):
				require.FailNow(t, "no message arrived", event)
			}
		}
	}

	pkg := w.pkg(oneAtATime, `metadata: {annotations: {quintet.dev/approve-waves: "1"}}`)
	fleet := w.fleet(pkg, "a", "b")
	w.edit(fleet[1], `metadata: {labels: {quintet.dev/wave: "1"}}`)
	w.outcome(pkg, 1, history.Good)
	op.RequireQuiet(t)

	t.Log("a receiver that is down delays no rollout")
	down.Store(true)
	w.setImage(pkg, "app:2")
	w.runs(fleet[0], "app:2")
	w.prove(fleet[0])
	w.outcome(pkg, 2, history.AwaitingApproval)
	w.edit(pkg, `metadata: {annotations: {quintet.dev/approved: 2/1}}`)
	w.runs(fleet[1], "app:2")
	w.prove(fleet[1])
	w.outcome(pkg, 2, history.Good)
	down.Store(false)
	assert.Equal(t, new(1), next(notify.AwaitingApproval, 2).Wave)
	next(notify.Completed, 2)

	w.setImage(pkg, "app:3")
	w.runs(fleet[0], "app:3")
	w.fail(fleet[0])
	assert.Equal(t, []string{w.ns + "/a"}, next(notify.Halted, 3).FailedTargets)

	t.Log("a new process repeats nothing")
	op.Stop()
	run(t, "--notify-url-file="+file).RequireQuiet(t)
	w.edit(pkg, rollsBack)
	message := next(notify.RolledBack, 3)
	assert.Equal(t, []string{w.ns + "/a"}, message.FailedTargets)
	assert.Contains(t, message.Text(), "at revision 3 (`app:3`) was rolled back to revision 2: `"+w.ns+"/a: ")

	t.Log("a rollback that fails is news too")
	w.runs(fleet[0], "app:2")
	w.fail(fleet[0])
	assert.Contains(t, next(notify.Halted, 3).Cause, "The rollback: Rollout halted")
}
