package plan

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/rollout"
)

// Any annotations read as a record that is the same after it has been written, so damage causes no write loop.
func FuzzARecordIsStableOnceWritten(f *testing.F) {
	f.Add("REV", "Deployment/a,StatefulSet/b", "A,B", "SystemEnv/x", "2030-01-02T03:04:05.6Z", "true")
	f.Add("", ",,", " ", ",a,", "yesterday", "TRUE")
	f.Add("", "", "", "", "9999-12-31T23:59:59-01:00", "")
	f.Fuzz(func(t *testing.T, revision, owed, restartOn, movedFor, movedAt, failed string) {
		read := RecordOf(&metav1.ObjectMeta{Annotations: map[string]string{
			RevisionAnnotation: revision, OwedAnnotation: owed, RestartOnAnnotation: restartOn, rollout.MovedForAnnotation: movedFor,
			rollout.MovedAtAnnotation: movedAt, rollout.MoveFailedAnnotation: failed,
		}})
		written := &metav1.ObjectMeta{}
		read.Apply(written)
		again := RecordOf(written)
		require.False(t, again.Mark.IsZero(), "a damaged time must not free the slot")
		require.True(t, read.Mark.MovedAt.Equal(again.Mark.MovedAt), "%v became %v", read.Mark.MovedAt, again.Mark.MovedAt)
		again.Mark.MovedAt = read.Mark.MovedAt
		require.Equal(t, read, again)
	})
}
