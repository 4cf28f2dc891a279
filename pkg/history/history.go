// Package history keeps the last revisions of a source, so that a change can be seen, approved and taken back.
//
// The [Record] is a Secret in the operator's namespace, which tenants can neither read nor forge. Users read its
// [History], a copy without values in a ConfigMap, which no operator ever trusts. Both are stored formats.
package history

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Keep is how many revisions a record holds, besides the last good one and those that a target still has.
const Keep = 10

// CauseAnnotation on a source says why it was changed.
const CauseAnnotation = "kubernetes.io/change-cause"

// Data is what a revision hands to its targets. The keys must suit a Secret.
type Data map[string][]byte

// Equal reports whether the two hand out the same.
func (d Data) Equal(other Data) bool { return maps.EqualFunc(d, other, bytes.Equal) }

// Digest is not keyed, so it may be kept only where the data may be.
func (d Data) Digest() string {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(d)) {
		fmt.Fprintf(hash, "%q %d ", key, len(d[key]))
		hash.Write(d[key])
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Outcome is what became of a revision.
type Outcome string

// The outcomes.
const (
	// Pending is spreading, or has yet to prove itself.
	Pending Outcome = "Pending"
	// AwaitingApproval has reached a wave that waits for a person.
	AwaitingApproval Outcome = "AwaitingApproval"
	// Good reached every target, and they stayed healthy through its bake. It is final.
	Good Outcome = "Good"
	// Halted broke targets, and its rollout stopped.
	Halted Outcome = "Halted"
	// Failed broke targets in a rollout that nothing could stop.
	Failed Outcome = "Failed"
	// RolledBack broke targets, which were returned to a good revision. It is final.
	RolledBack Outcome = "RolledBack"
	// Superseded was replaced before it had an outcome.
	Superseded Outcome = "Superseded"

	// Rolling and Baking are the two states of a Pending revision: see [Entry.State].
	Rolling Outcome = "Rolling"
	Baking  Outcome = "Baking"
)

// Entry describes one revision. It never holds a secret value.
type Entry struct {
	Number int         `json:"number"`
	Time   metav1.Time `json:"time"`
	// Title is an image or a chart. A value has none.
	Title string `json:"title,omitempty"`
	// Manager is the field manager that brought it, and Cause its kubernetes.io/change-cause.
	Manager   string     `json:"manager,omitempty"`
	Cause     string     `json:"cause,omitempty"`
	Approvals []Approval `json:"approvals,omitempty"`
	Promotion *Promotion `json:"promotion,omitempty"`
	Outcome   Outcome    `json:"outcome"`
	// Wave is the one that awaits approval.
	Wave *int `json:"wave,omitempty"`
	// BakingSince is when the last target proved healthy.
	BakingSince metav1.Time `json:"bakingSince,omitzero"`
	// Failure names the first targets that failed, and why.
	Failure      string      `json:"failure,omitempty"`
	FailedAt     metav1.Time `json:"failedAt,omitzero"`
	RolledBackTo int         `json:"rolledBackTo,omitempty"`
}

// State is the outcome, but for a Pending revision, which is Rolling or Baking.
func (e *Entry) State() Outcome {
	switch {
	case e.Outcome != Pending:
		return e.Outcome
	case e.BakingSince.IsZero():
		return Rolling
	}
	return Baking
}

// Stopped reports whether the revision has halted or was rolled back.
func (e *Entry) Stopped() bool { return e.Outcome == Halted || e.Outcome == RolledBack }

// Final reports whether the outcome can no longer change.
func (e *Entry) Final() bool { return e.Outcome == Good || e.Outcome == RolledBack }

// String names the revision in a message.
func (e *Entry) String() string {
	if e.Title == "" {
		return fmt.Sprint("revision ", e.Number)
	}
	return fmt.Sprintf("revision %d (%s)", e.Number, e.Title)
}

// Approval lets one wave of a revision move.
type Approval struct {
	Wave    int         `json:"wave"`
	Time    metav1.Time `json:"time"`
	Manager string      `json:"manager,omitempty"`
}

// Promotion sent a revision to every target at once.
type Promotion struct {
	Time    metav1.Time `json:"time"`
	Manager string      `json:"manager,omitempty"`
	// By is the name that the annotation gave.
	By            string `json:"by,omitempty"`
	ForgotEarlier bool   `json:"forgotEarlier,omitempty"`
}

// Source identifies the object that a history is about.
type Source struct {
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name"`
	UID       types.UID `json:"uid"`
}

// History is the part of a record that users may read.
type History struct {
	Source Source `json:"source"`
	// Revisions has the oldest first.
	Revisions []Entry `json:"revisions"`
	// Status is in the copy only, and only for a source that has none of its own.
	Status *Status `json:"-"`
}

// Latest returns the present revision, or nil.
func (h *History) Latest() *Entry {
	if len(h.Revisions) == 0 {
		return nil
	}
	return &h.Revisions[len(h.Revisions)-1]
}

// Find returns a revision by its number, or nil.
func (h *History) Find(number int) *Entry {
	if i := slices.IndexFunc(h.Revisions, func(e Entry) bool { return e.Number == number }); i >= 0 {
		return &h.Revisions[i]
	}
	return nil
}

// Record is all that an operator remembers of a source. Its maps, slices and data are replaced and never changed in
// place, except for those that Clone copies.
type Record struct {
	History
	// NamespaceUID keeps a new tenant of the namespace's name from inheriting the record.
	NamespaceUID types.UID `json:"namespaceUID,omitempty"`
	// GoneSince is when the source was found to be gone.
	GoneSince metav1.Time `json:"goneSince,omitzero"`
	// Digest is that of the latest revision's data, which a record of version 1 may lack.
	Digest string `json:"digest"`
	// Staged means that a target was moved to the latest revision under a cap, and so had to prove itself.
	Staged bool `json:"movedInStages,omitempty"`
	// Failed are the targets whose failures count against the present rollout. They stay when a target goes.
	Failed map[string]Failure `json:"failed,omitempty"`
	// FailingBefore names, in order, the targets that were failing on a good revision and have not recovered since.
	FailingBefore []string `json:"failingBefore,omitempty"`
	// These are the source's annotations as they last were. Only a change of one counts.
	SeenCause     string `json:"seenCause,omitempty"`
	SeenApproval  string `json:"seenApproval,omitempty"`
	SeenRetry     string `json:"seenRetry,omitempty"`
	SeenPromotion string `json:"seenPromotion,omitempty"`
	// Data holds each revision's, by number.
	Data map[int]Data `json:"-"`

	resourceVersion string
	// apart is the data that is stored in Secrets of its own.
	apart map[int]Data
}

// Failure is why a target failed.
type Failure struct {
	Cause string `json:"cause"`
	// Timeout is set if the target only ran out of that much time, so that a longer one can lift the failure.
	Timeout time.Duration `json:"timeout,omitempty"`
}

// Clone returns a record whose entries, failures and set of data can be changed without changing r.
func (r *Record) Clone() *Record {
	clone := *r
	clone.Revisions, clone.Data, clone.Failed = slices.Clone(r.Revisions), maps.Clone(r.Data), maps.Clone(r.Failed)
	return &clone
}

// Equal reports whether saving r in place of other would change nothing. Data changes only together with an entry.
func (r *Record) Equal(other *Record) bool {
	a, b := *r, *other
	a.Data, a.apart, a.Failed, b.Data, b.apart, b.Failed = nil, nil, nil, nil, nil, nil
	return r == other || (maps.Equal(r.Failed, other.Failed) && reflect.DeepEqual(a, b))
}

// LastGood returns the newest good revision whose data is kept, or nil.
func (r *Record) LastGood() *Entry {
	for i, entry := range slices.Backward(r.Revisions) {
		if entry.Outcome == Good && r.Data[entry.Number] != nil {
			return &r.Revisions[i]
		}
	}
	return nil
}

// Add appends a Pending revision under the next number. Call [Record.Trim] afterwards.
func (r *Record) Add(entry Entry, data Data) {
	entry.Number, entry.Outcome = 1, Pending
	if previous := r.Latest(); previous != nil {
		entry.Number, previous.Wave = previous.Number+1, nil
		if previous.Outcome == Pending || previous.Outcome == AwaitingApproval {
			previous.Outcome = Superseded
		}
	}
	if r.Data == nil {
		r.Data = map[int]Data{}
	}
	r.Revisions, r.Data[entry.Number], r.Digest = append(r.Revisions, entry), data, data.Digest()
	r.Staged, r.Failed = false, nil
}

// Trim drops the revisions before the last [Keep], except the last good one and those that are held.
func (r *Record) Trim(held ...int) {
	latest, good := r.Latest().Number, 0
	if entry := r.LastGood(); entry != nil {
		good = entry.Number
	}
	r.Revisions = slices.DeleteFunc(r.Revisions, func(e Entry) bool {
		return e.Number <= latest-Keep && e.Number != good && !slices.Contains(held, e.Number)
	})
	maps.DeleteFunc(r.Data, func(number int, _ Data) bool { return r.Find(number) == nil })
}
