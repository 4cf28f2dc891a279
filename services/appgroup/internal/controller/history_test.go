package controller

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/notify"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/preview"
)

func (s *story) history() (*history.Record, history.History) {
	s.Helper()
	store := history.Store{Reader: env.Client, Namespace: operator.DefaultNamespace}
	record, err := store.Load(s.Context(), historySource(s.group))
	require.NoError(s, err)
	public, err := store.LoadCopy(s.Context(), historySource(s.group))
	require.NoError(s, err)
	return record, public
}

func TestHistory(t *testing.T) {
	s := start(t)
	db, web := s.app("db", "1.0.0"), withValues(s.app("web", "1.0.0"), `{"password":"hunter2"}`)
	web.Spec.Chart.Version = "1.x"
	s.install(db, web)
	s.set(db, broken(s.app("web", "1.1.0")))
	s.reaches(status.StateStalled, "Rolled back")
	s.set(db, s.app("web", "2.0.0", "nobody"))
	s.reaches(status.StateStalled, "not defined")

	record, public := s.history()
	var lines []string
	for _, entry := range public.Revisions {
		lines = append(lines, fmt.Sprint(entry.Number, " ", entry.Title, ": ", entry.Outcome, " ", entry.RolledBackTo))
	}
	assert.Equal(t, []string{
		"1 db 1.0.0, web 1.0.0: Good 0", "2 web 1.1.0, db 1.0.0: RolledBack 1", "3 web 2.0.0, db 1.0.0: Halted 0",
	}, lines)
	assert.Equal(t, "web: the pod never started", public.Revisions[1].Failure)
	assert.NotContains(t, fmt.Sprint(public), "hunter2")

	t.Log("an earlier spec comes back with the versions that it had")
	s.edit(s.group, func() { require.NoError(t, preview.Restore(s.group, record.Data[1])) })
	s.reaches(status.StateReady)
	assert.Equal(t, []string{"db@1.0.0", "web@1.0.0"}, s.releases())
	assert.Equal(t, "hunter2", s.release("web").GetValues()["password"])

	s.remove()
	record, _ = s.history()
	assert.Empty(t, record.Revisions)
}

func TestAHistoryThatIsLargerThanASecretIsKeptWhole(t *testing.T) {
	s := start(t)
	for range 7 {
		var noise strings.Builder
		for noise.Len() < 240<<10 {
			noise.WriteString(rand.Text())
		}
		s.install(withValues(s.app("web", "1.0.0"), `{"noise":"`+noise.String()+`"}`))
	}
	record, _ := s.history()
	assert.Len(t, record.Revisions, 7)
	assert.Equal(t, 7, len(record.Data))
}

func TestARefusedRecordIsNamedAndNotQuoted(t *testing.T) {
	s := start(t)
	webhook := env.Refuse(t, operator.DefaultNamespace, "secrets", http.StatusConflict)
	s.set(s.app("web", "1.0.0"))
	s.reaches(status.StateStalled, "because of the webhook")
	assert.Equal(t, guard.ReasonRefused, s.condition("Ready").Reason)
	assert.NotContains(t, s.condition("Ready").Message, "record.json.zst")
	assert.Empty(t, s.releases())
	webhook.Lift()
	s.reaches(status.StateReady)
}

func TestEachRolloutSendsOneNotification(t *testing.T) {
	posts := make(chan notify.Message, 10)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		var message notify.Message
		assert.NoError(t, json.NewDecoder(req.Body).Decode(&message))
		posts <- message
	}))
	t.Cleanup(server.Close)
	file := filepath.Join(t.TempDir(), "url")
	require.NoError(t, os.WriteFile(file, []byte(server.URL), 0o600))
	s := start(t, "--notify-url-file="+file)
	told := func(failed []string, text string) {
		t.Helper()
		select {
		case message := <-posts:
			assert.Contains(t, message.Text(), "The rollout of ApplicationGroup `"+s.name+"` at revision "+text)
			assert.Equal(t, failed, message.FailedTargets)
		case <-time.After(testenv.Timeout):
			require.Fail(t, "no notification", text)
		}
	}
	web := []string{"web"}
	s.set(broken(s.app("web", "0.1.0")))
	told(web, "1 (`web 0.1.0`) was rolled back: `web: the pod never started`.")
	s.set(s.app("web", "1.0.0"))
	told(nil, "2 (`web 1.0.0`) is complete.")
	s.set(broken(s.app("web", "2.0.0")))
	told(web, "3 (`web 2.0.0`) was rolled back to revision 2: `web: the pod never started`.")

	t.Log("a restart says nothing again, and a retry does")
	s.run("--notify-url-file=" + file)
	s.op.RequireQuiet(t)
	s.charts.change(func() { delete(s.charts.archives, "web@1.0.0") })
	s.annotate(s.group, v1alpha1.RetryAnnotation, "1")
	told(web, "3 (`web 2.0.0`) has failed: `web: the pod never started. The rollback failed too")

	s.set(s.app("web", "3.0.0", "nobody"))
	told(nil, "4 (`web 3.0.0`) has halted: `application \"web\" depends on \"nobody\"")
	s.run("--notify-url-file="+file, "--disable-remediation")
	s.set(broken(s.app("web", "4.0.0")))
	told(web, "5 (`web 4.0.0`) has halted: `web: the pod never started`.")
	s.op.RequireQuiet(t)
	assert.Empty(t, posts)
}
