package controller

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// writeError is a failed write. It leaves out the API server's own words, in which a validation rule or an
// admission webhook may quote the values that were sent.
type writeError struct {
	step  plan.Step
	cause error
}

func (e *writeError) Unwrap() error { return e.cause }

func (e *writeError) Error() string {
	what := cmp.Or(e.step.Target, "the values")
	var answer apierrors.APIStatus
	if errors.As(e.cause, &answer) {
		code := int(answer.Status().Code)
		return fmt.Sprintf("write %s: the API server answered %d %s", what, code, http.StatusText(code))
	}
	return fmt.Sprintf("write %s: %v", what, e.cause)
}

// refusal turns a write that trying again at once would not help into an outcome.
func refusal(err error) (status.Outcome, bool) {
	var failed *writeError
	if errors.As(err, &failed) && guard.Refused(failed) {
		return status.Stalled("WriteRefused", "Could not %v; check quotas, admission policies and the size of the values", failed), true
	}
	return status.Outcome{}, false
}
