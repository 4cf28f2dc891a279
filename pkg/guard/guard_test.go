package guard_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/quintet-dev/quintet/pkg/guard"
)

func TestAFailedWriteIsLostOrRefusedOrNeither(t *testing.T) {
	var pods schema.GroupResource
	// An admission webhook gives a code and no reason.
	denied := func(code int32) error { return &apierrors.StatusError{ErrStatus: metav1.Status{Code: code}} }
	for name, test := range map[string]struct {
		err           error
		lost, refused bool
	}{
		"changed":           {err: apierrors.NewConflict(pods, "a", errors.New("modified")), lost: true},
		"created":           {err: apierrors.NewAlreadyExists(pods, "a"), lost: true},
		"deleted":           {err: apierrors.NewNotFound(pods, "a"), lost: true},
		"stale":             {err: guard.ErrStale, lost: true},
		"invalid":           {err: apierrors.NewInvalid(schema.GroupKind{}, "a", nil), refused: true},
		"over quota":        {err: apierrors.NewForbidden(pods, "a", errors.New("quota")), refused: true},
		"too large":         {err: apierrors.NewRequestEntityTooLargeError("3 MiB"), refused: true},
		"denied with 400":   {err: denied(http.StatusBadRequest), refused: true},
		"denied with 403":   {err: denied(http.StatusForbidden), refused: true},
		"denied with 422":   {err: denied(http.StatusUnprocessableEntity), refused: true},
		"throttled":         {err: apierrors.NewTooManyRequests("busy", 1)},
		"server in trouble": {err: apierrors.NewInternalError(errors.New("etcd"))},
		"no answer":         {err: errors.New("connection reset")},
	} {
		wrapped := fmt.Errorf("write: %w", test.err)
		assert.Equal(t, test.lost, guard.Lost(wrapped), name)
		assert.Equal(t, test.refused, guard.Refused(wrapped), name)
	}
}

func TestAPatchHoldsTheDifferenceAndTheVersionThatWasRead(t *testing.T) {
	before := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "7"}, Data: map[string]string{"kept": "1"}}
	after := before.DeepCopy()
	after.Data["new"] = "2"
	patch, err := guard.Patch(before).Data(after)
	require.NoError(t, err)
	assert.JSONEq(t, `{"metadata":{"resourceVersion":"7"},"data":{"new":"2"}}`, string(patch))
}
