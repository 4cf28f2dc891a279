package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/history"
)

// Revision is an entry of a history, with its state.
type Revision struct {
	history.Entry
	State history.Outcome `json:"state"`
}

// RevisionOf adds the state to an entry.
func RevisionOf(entry history.Entry) Revision { return Revision{entry, entry.State()} }

var revisionColours = map[history.Outcome]view.Colour{
	history.Good: view.Green, history.Superseded: view.Faint, history.Halted: view.Red, history.Failed: view.Red, history.RolledBack: view.Red,
}

func (r Revision) state() view.Cell {
	return cmp.Or(revisionColours[r.State], view.Yellow).In(string(r.State))
}

func stamp(t metav1.Time) string { return t.UTC().Format(time.RFC3339) }

// notes says what people did to the revision, and when it failed.
func (r Revision) notes(more ...string) string {
	notes := []string{r.Cause}
	for _, approval := range r.Approvals {
		notes = append(notes, fmt.Sprintf("wave %d approved at %s", approval.Wave, stamp(approval.Time)))
	}
	if r.Wave != nil {
		notes = append(notes, fmt.Sprintf("wave %d waits", *r.Wave))
	}
	if p := r.Promotion; p != nil {
		notes = append(notes, fmt.Sprintf("promoted by %s at %s", cmp.Or(p.By, p.Manager), stamp(p.Time)))
		if p.ForgotEarlier {
			notes = append(notes, "earlier values forgotten")
		}
	}
	if r.RolledBackTo != 0 {
		notes = append(notes, fmt.Sprint("back to revision ", r.RolledBackTo))
	}
	notes = append(notes, more...)
	if !r.FailedAt.IsZero() {
		notes = append(notes, "failed at "+stamp(r.FailedAt))
	}
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}

// PrintHistory writes a line for each revision.
func PrintHistory(screen view.Screen, revisions []Revision) {
	rows := [][]any{view.Headings("REVISION", "TIME", "WHAT", "BY", "STATE", "NOTE")}
	for _, r := range revisions {
		rows = append(rows, []any{r.Number, stamp(r.Time), r.Title, r.Manager, r.state(), r.notes(r.Failure)})
	}
	screen.Table("", rows)
}
