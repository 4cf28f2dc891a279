package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Format is the version of the record's layout. A record of format 1 lacks some fields, and is otherwise the same.
const Format = 2

// Record is all that the operator remembers of a group.
type Record struct {
	Format int       `json:"format"`
	UID    types.UID `json:"uid"`
	// Generation and Retry are those of the group when the last rollout or teardown began.
	Generation int64  `json:"generation"`
	Retry      string `json:"retry,omitempty"`
	// Runs counts the runs so far, to give each an ID.
	Runs int `json:"runs"`
	// Plan is pinned for Generation, and Good is the last plan that was applied in full.
	Plan *Plan `json:"plan,omitempty"`
	Good *Plan `json:"good,omitempty"`
	// Forward rolls Plan out. Undo follows if that fails, or if the group is deleted.
	Forward *Run `json:"forward,omitempty"`
	Undo    *Run `json:"undo,omitempty"`
	// Inventory has every release that may exist. An entry is stored before its release is created.
	Inventory Inventory `json:"inventory"`
}

// Inventory maps keys to releases.
type Inventory map[string]*Entry

// Entry is a release as it was last started.
type Entry struct {
	Release
	// Fresh is set from the moment that the group creates the release until it is part of a success.
	Fresh bool `json:"fresh,omitempty"`
	// Deployed is set if there may be a HelmRelease, and Launched names the other steps that have ever started.
	// Only those are undone.
	Deployed bool     `json:"deployed,omitempty"`
	Launched []string `json:"launched,omitempty"`
	// ForeignSplit marks a subchart that Orkestra extracted.
	ForeignSplit bool `json:"foreignSplit,omitempty"`

	// Known sets these: whether the last success has the release, and whether the spec has dropped its application.
	good, dropped bool
}

// Releases returns the inventory's releases by key.
func (inv Inventory) Releases() []*Release {
	releases := make([]*Release, 0, len(inv))
	for _, key := range slices.Sorted(maps.Keys(inv)) {
		releases = append(releases, &inv[key].Release)
	}
	return releases
}

// RunKind says what a run is for.
type RunKind string

const (
	// Forward targets the spec, and removes whatever the spec has dropped.
	Forward RunKind = "forward"
	// Rollback targets the last success, and removes what has been created since.
	Rollback RunKind = "rollback"
	// Reversal targets nothing, and removes what a first rollout created.
	Reversal RunKind = "reversal"
	// Teardown targets nothing, and removes everything.
	Teardown RunKind = "teardown"
)

// Phase is where a run or a step stands.
type Phase string

// A run goes through Checking (rollbacks only), Reverting (those with dependants first), Applying and Removing; a step
// is Running. Both end as Succeeded or Failed.
const (
	Checking  Phase = "Checking"
	Reverting Phase = "Reverting"
	Applying  Phase = "Applying"
	Removing  Phase = "Removing"
	Running   Phase = "Running"
	Succeeded Phase = "Succeeded"
	Failed    Phase = "Failed"
)

// Run is one attempt to reach a target.
type Run struct {
	// ID is never used again, by this group or another.
	ID    string  `json:"id"`
	Kind  RunKind `json:"kind"`
	Phase Phase   `json:"phase"`
	// Steps has the steps that have started, by ID.
	Steps   map[string]*StepState `json:"steps"`
	Failure string                `json:"failure,omitempty"`
}

// StepState is the progress of a step.
type StepState struct {
	Phase Phase `json:"phase"`
	// Launched is set once the HelmRelease or Job is known to have been written.
	Launched bool      `json:"launched,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	// Deadline is set once the step's clock has begun to run.
	Deadline time.Time `json:"deadline,omitzero"`
	// FirstHealthy is set while the step soaks, and Cause is the last trouble that its pods showed.
	FirstHealthy time.Time `json:"firstHealthy,omitzero"`
	Cause        string    `json:"cause,omitempty"`
	// FailedAttempts is how many of its retries Flux has used.
	FailedAttempts int64 `json:"failedAttempts,omitempty"`
	// Problem is the last error, or what holds the step up.
	Problem string `json:"problem,omitempty"`
}

// NewRecord returns the record of a group for which nothing has been done.
func NewRecord(uid types.UID) *Record {
	return &Record{Format: Format, UID: uid, Inventory: Inventory{}}
}

// ParseRecord reads a stored record for the group with the given UID.
func ParseRecord(data []byte, uid types.UID) (*Record, error) {
	var record Record
	err := json.Unmarshal(data, &record)
	switch {
	case record.Format > Format:
		return nil, fmt.Errorf("it has format %d, and this operator reads up to %d", record.Format, Format)
	case err != nil:
		// The decoder's own words may quote a value.
		return nil, errors.New("it is not the JSON of a record")
	case !record.complete():
		return nil, errors.New("parts of it are missing")
	}
	if record.UID != uid {
		return record.inherit(uid), nil
	}
	return &record, nil
}

func (r *Record) complete() bool {
	if r.Format < 1 || r.Inventory == nil || (r.Forward != nil && r.Plan == nil) {
		return false
	}
	for key, entry := range r.Inventory {
		if entry == nil || entry.Key() != key {
			return false
		}
	}
	return r.Forward.complete(Forward) && r.Undo.complete(Rollback, Reversal, Teardown) &&
		!slices.Contains(r.Plan.All(), nil) && !slices.Contains(r.Good.All(), nil)
}

// complete reports whether the run, if there is one, is of one of the kinds and in a phase that its kind has.
func (run *Run) complete(kinds ...RunKind) bool {
	if run == nil {
		return true
	}
	known := slices.Contains([]Phase{Applying, Removing, Succeeded, Failed}, run.Phase) ||
		(run.Kind == Rollback && (run.Phase == Checking || run.Phase == Reverting))
	return known && slices.Contains(kinds, run.Kind) &&
		run.Steps != nil && !slices.Contains(slices.Collect(maps.Values(run.Steps)), nil)
}

// inherit takes over from a group of the same name, as after a restore from backup. What that group installed
// may be in use, and what it was in the middle of is void.
func (r *Record) inherit(uid types.UID) *Record {
	inherited := NewRecord(uid)
	inherited.Good, inherited.Inventory = r.Good, r.Inventory
	if inherited.Good != nil {
		inherited.Good.Generation = 0
	}
	for _, entry := range inherited.Inventory {
		entry.Fresh = false
	}
	return inherited
}
