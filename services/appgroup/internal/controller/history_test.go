package controller

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/status"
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

func TestAHistoryThatIsTooLargeIsShortened(t *testing.T) {
	s := start(t)
	for range 5 {
		var noise strings.Builder
		for noise.Len() < 320<<10 {
			noise.WriteString(rand.Text())
		}
		s.install(withValues(s.app("web", "1.0.0"), `{"noise":"`+noise.String()+`"}`))
	}
	record, _ := s.history()
	assert.Len(t, record.Revisions, 5)
	assert.NotContains(t, record.Data, 1)
	assert.Contains(t, record.Data, 4)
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
