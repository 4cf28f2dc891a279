package rollout

import (
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/suspend"
)

// WaveLabel orders a target: lower waves finish before higher ones begin.
const WaveLabel = "quintet.dev/wave"

// Annotations that hold a target's [Mark].
const (
	MovedAtAnnotation      = "quintet.dev/moved-at"
	WasUnhealthyAnnotation = "quintet.dev/was-unhealthy"
	WasUnreadyAnnotation   = "quintet.dev/was-unready"
	MoveFailedAnnotation   = "quintet.dev/move-failed"
	MovedForAnnotation     = "quintet.dev/moved-for"
)

// State is where a target stands.
type State string

// A target goes from Waiting to Proven, and can fail from Moving on.
const (
	// Waiting lacks the revision.
	Waiting State = "Waiting"
	// Moving has it, and has yet to become healthy.
	Moving State = "Moving"
	// Soaking is healthy, and must stay so.
	Soaking State = "Soaking"
	// Proven has stayed healthy.
	Proven State = "Proven"
	// Failed has the revision and does not work.
	Failed State = "Failed"
	// Skipped is suspended or stalled.
	Skipped State = "Skipped"
	// Idle has the revision and runs nothing, so it proves nothing.
	Idle State = "Idle"
)

// Target is what a service has observed of one dependant of a source.
type Target struct {
	// Name is unique among the source's targets, and appears in messages.
	Name string
	// Current means that the target holds the revision that it was described for.
	Current bool
	// New means that the target has no earlier revision to keep, so it never waits.
	New bool
	// Health is the target's own verdict.
	Health health.State
	// Workloads run its pods. There are none while those have yet to hear of its change.
	Workloads []health.Ref
	Wave      int
	Mark      Mark
	// Err names a malformed wave label, which holds a staged rollout.
	Err       error
	Suspended bool
	// Stalled means that a problem of its own keeps the target from any revision.
	Stalled bool
	// Stranger means that the source's owner has not vouched for the target, so its failure is only reported.
	Stranger bool
	// RestartPending means that the operator has yet to get the rest of the move accepted, so the timeout has not begun.
	RestartPending bool
}

// NewTarget reads the wave, suspension and mark from a target's metadata. The
// caller fills in Current and Health, and Mark if another object carries it.
func NewTarget(name string, obj metav1.Object) Target {
	target := Target{Name: name, Suspended: suspend.Requested(obj), Mark: MarkOf(obj)}
	if value, set := obj.GetLabels()[WaveLabel]; set {
		var err error
		if target.Wave, err = strconv.Atoi(value); err != nil {
			target.Err = finding.At(finding.Label(WaveLabel), "label %s on %s is %q: use an integer", WaveLabel, name, value)
		}
	}
	return target
}

// Mark records a move until the target has proved healthy. The zero value is no mark.
type Mark struct {
	MovedAt time.Time
	// WasUnhealthy excuses a failure: the target was failing on a good revision before the move.
	WasUnhealthy bool
	// WasUnready tells the target's other sources that it was not running well before the move, so a failure may still be theirs.
	WasUnready bool
	// Failed keeps a failure in force while the target's controller retries.
	Failed bool
	// For lists, with commas, the sources that moved the target. It is empty where a target has only one source.
	For string
}

// MarkOf reads the mark from an object's annotations.
func MarkOf(obj metav1.Object) Mark {
	annotations := obj.GetAnnotations()
	value, set := annotations[MovedAtAnnotation]
	if !set {
		return Mark{}
	}
	movedAt, err := time.Parse(time.RFC3339Nano, value)
	// An offset can push a time past the years that can be written back.
	if year := movedAt.UTC().Year(); err != nil || year <= 1 || year > 9999 {
		// Reading a damaged time as long ago makes the target prove its health.
		movedAt = time.Unix(0, 0).UTC()
	}
	return Mark{
		MovedAt:      movedAt,
		WasUnhealthy: annotations[WasUnhealthyAnnotation] == "true",
		WasUnready:   annotations[WasUnreadyAnnotation] == "true",
		Failed:       annotations[MoveFailedAnnotation] == "true",
		For:          annotations[MovedForAnnotation],
	}
}

// IsZero reports whether there is no mark.
func (m Mark) IsZero() bool { return m.MovedAt.IsZero() }

// Apply makes the object's annotations say m. The zero Mark clears them.
func (m Mark) Apply(obj metav1.Object) {
	annotations := obj.GetAnnotations()
	for key, value := range m.Annotations() {
		if value == "" {
			delete(annotations, key)
			continue
		}
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[key] = value
	}
	obj.SetAnnotations(annotations)
}

// Annotations returns the value of each of a mark's annotations, empty if it must be absent.
func (m Mark) Annotations() map[string]string {
	annotations := map[string]string{MovedAtAnnotation: "", MovedForAnnotation: m.For}
	if !m.IsZero() {
		annotations[MovedAtAnnotation] = m.MovedAt.UTC().Format(time.RFC3339Nano)
	}
	flags := map[string]bool{WasUnhealthyAnnotation: m.WasUnhealthy, WasUnreadyAnnotation: m.WasUnready, MoveFailedAnnotation: m.Failed}
	for key, set := range flags {
		annotations[key] = ""
		if set && !m.IsZero() {
			annotations[key] = "true"
		}
	}
	return annotations
}

func (m Mark) sources() []string { return words(m.For) }

// of reports whether the mark is there for that source.
func (m Mark) of(source string) bool {
	return !m.IsZero() && (m.For == "" || slices.Contains(m.sources(), source))
}

// Keep returns the mark for only those of its sources that pass the test, which is no mark if none does.
func (m Mark) Keep(keep func(source string) bool) Mark {
	m.For = strings.Join(slices.DeleteFunc(m.sources(), func(source string) bool { return !keep(source) }), ",")
	if m.For == "" {
		return Mark{}
	}
	return m
}

// Join returns the mark of a move for one more source. A target that is in flight for others stays so. A failure that
// it had under them is in their records.
func (m Mark) Join(move Mark) Mark {
	switch {
	case move.IsZero():
		return m
	case m.IsZero() || m.Failed || m.For == move.For:
		return move
	}
	move.For = strings.Join(slices.Compact(slices.Sorted(slices.Values(append(m.sources(), move.sources()...)))), ",")
	move.WasUnhealthy, move.WasUnready = move.WasUnhealthy && m.WasUnhealthy, m.WasUnready
	return move
}
