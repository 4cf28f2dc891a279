package v1alpha1

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// State is how far a version has come in review. Apps use draft, active and suspended only.
type State string

// The states of a version.
const (
	StateDraft     State = "draft"
	StateSubmitted State = "submitted"
	StatePassed    State = "passed"
	StateRejected  State = "rejected"
	StateActive    State = "active"
	StateSuspended State = "suspended"
)

// Published reports whether the state is one that follows a release.
func (s State) Published() bool { return s == StateActive || s == StateSuspended }

// Action is a step of the review.
type Action string

// Publishers submit, cancel and release; reviewers pass and reject; administrators suspend and recover.
const (
	ActionSubmit  Action = "submit"
	ActionCancel  Action = "cancel"
	ActionPass    Action = "pass"
	ActionReject  Action = "reject"
	ActionRelease Action = "release"
	ActionSuspend Action = "suspend"
	ActionRecover Action = "recover"
)

var transitions = map[Action]struct {
	from []State
	to   State
}{
	ActionSubmit:  {[]State{StateDraft, StateRejected}, StateSubmitted},
	ActionCancel:  {[]State{StateSubmitted}, StateDraft},
	ActionPass:    {[]State{StateSubmitted}, StatePassed},
	ActionReject:  {[]State{StateSubmitted}, StateRejected},
	ActionRelease: {[]State{StatePassed}, StateActive},
	ActionSuspend: {[]State{StateActive}, StateSuspended},
	ActionRecover: {[]State{StateSuspended}, StateActive},
}

// Review applies an action to the version's status: the new state, and a record of it at the front
// of the audit list. A version with no state yet counts as a draft. On an error nothing is changed.
//
// The caller then updates the status subresource, and on a conflict reads the version again. The
// admission policy requires user to be the name that the API server knows the caller by, which a
// SelfSubjectReview returns. A pass is bound to the revision of v.
func (v *HelmApplicationVersion) Review(action Action, user, message string, now time.Time) error {
	transition, known := transitions[action]
	if !known {
		return fmt.Errorf("unknown review action %q", action)
	}
	if state := cmp.Or(v.Status.State, StateDraft); !slices.Contains(transition.from, state) {
		return fmt.Errorf("cannot %s version %s: its state is %s, not one of %v", action, v.Name, state, transition.from)
	}
	record := AuditRecord{State: transition.to, Operator: user, Message: message, Time: metav1.NewTime(now).Rfc3339Copy()}
	if action == ActionPass {
		record.Revision = v.Revision()
	}
	v.Status.Enter(record)
	return nil
}

// Enter sets the state of the record and puts the record first in the audit list. It checks nothing.
func (s *HelmApplicationVersionStatus) Enter(record AuditRecord) {
	s.State = record.State
	s.Audit = append([]AuditRecord{record}, s.Audit[:min(len(s.Audit), MaxAuditRecords-1)]...)
}
