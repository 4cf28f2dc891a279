package v1alpha1

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func TestReviewAllowsOnlyTheListedTransitions(t *testing.T) {
	allowed := map[string]State{
		"submit ": StateSubmitted, "submit draft": StateSubmitted, "submit rejected": StateSubmitted,
		"cancel submitted": StateDraft,
		"pass submitted":   StatePassed, "reject submitted": StateRejected, "release passed": StateActive,
		"suspend active": StateSuspended, "recover suspended": StateActive,
	}
	for _, action := range []Action{"submit", "cancel", "pass", "reject", "release", "suspend", "recover", "approve"} {
		for _, from := range []State{"", "draft", "submitted", "passed", "rejected", "active", "suspended", "odd"} {
			v := &HelmApplicationVersion{Status: HelmApplicationVersionStatus{State: from}}
			err := v.Review(action, "ann", "why", noon)
			if to, ok := allowed[string(action)+" "+string(from)]; ok {
				require.NoError(t, err)
				assert.Equal(t, []any{to, to, "ann", "why"},
					[]any{v.Status.State, v.Status.Audit[0].State, v.Status.Audit[0].Operator, v.Status.Audit[0].Message})
			} else {
				assert.Error(t, err, "%s from %s", action, from)
				assert.Equal(t, HelmApplicationVersionStatus{State: from}, v.Status)
			}
		}
	}
}

func TestReviewKeepsTheNewestTenRecordsAndBindsAPass(t *testing.T) {
	v := &HelmApplicationVersion{ObjectMeta: metav1.ObjectMeta{UID: "u", Generation: 3}}
	for i := range 11 {
		require.NoError(t, v.Review([]Action{ActionSubmit, ActionCancel}[i%2], "ann", "", noon.Add(time.Duration(i)*time.Second)))
	}
	require.NoError(t, v.Review(ActionPass, "bob", "", noon))
	require.Len(t, v.Status.Audit, 10)
	assert.Equal(t, "u/3", v.Status.Audit[0].Revision)
	assert.Equal(t, 2, v.Status.Audit[9].Time.Second())
}
