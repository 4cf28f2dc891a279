package progress

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
)

const (
	barWidth = 10
	legend   = "# proven   x failed   ~ moving or soaking   - waiting or skipped"
	// rowsPerOperator keeps five operators on one screen.
	rowsPerOperator = 4
)

var stateCells = map[status.State]view.Cell{
	status.StateReady: view.Green.In("ready"), status.StateReconciling: view.Yellow.In("rolling"), status.StateStalled: view.Red.In("stuck"),
	StateUnknown: view.Faint.In("unknown"), StateDeleted: view.Faint.In("deleted"),
}

// reasonCells name the state of a source's revision, where that says more than the condition.
var reasonCells = map[string]view.Cell{
	rollout.ReasonHalted: view.Red.In("halted"), rollout.ReasonRolledBack: view.Red.In("rolled back"),
	rollout.ReasonAwaitingApproval: view.Yellow.In("waiting"), rollout.ReasonOutsideWindow: view.Yellow.In("waiting"),
	ReasonPending: view.Yellow.In("pending"),
}

// Bar draws the targets with the marks of the legend. A rollback gets words, so that nobody takes it for the rollout.
func (p *Progress) Bar() string {
	if p == nil {
		return ""
	} else if p.Rollback {
		return fmt.Sprintf("%d/%d on the good revision", p.Done, p.Total)
	}
	// A single failure or move must show, and a full bar must mean that all is done.
	failed := min(barWidth, max(0, (p.Failed*barWidth+p.Total-1)/p.Total))
	moving := min(barWidth-failed, (p.Moving*barWidth+p.Total-1)/p.Total)
	done := min(barWidth-failed-moving, max(0, p.Done*barWidth/p.Total))
	return fmt.Sprintf("[%s%s%s%s] %d/%d", strings.Repeat("#", done), strings.Repeat("x", failed), strings.Repeat("~", moving),
		strings.Repeat("-", barWidth-done-failed-moving), p.Done, p.Total)
}

// needsLegend is false for a full bar, which explains itself.
func (r Row) needsLegend() bool {
	return r.Progress != nil && !r.Progress.Rollback && r.Progress.Done < r.Progress.Total
}

func (r Row) state() view.Cell {
	if r.Unhealthy() && r.State != status.StateStalled {
		return view.Red.In("unhealthy")
	}
	if r.Suspended && r.State != status.StateStalled && !r.Deleting {
		return view.Yellow.In("suspended")
	}
	return cmp.Or(reasonCells[r.Reason], stateCells[r.State])
}

// rank puts what calls for attention first, and a rollout before the targets that it moves.
func (r Row) rank() int {
	rank := 2 * slices.Index([]status.State{status.StateStalled, status.StateReconciling, StateUnknown, status.StateReady}, r.State)
	if r.Unhealthy() {
		rank = 0
	}
	if r.Progress == nil {
		rank++
	}
	return rank
}

// lines returns a row of a table, and a second one for the cause if targets fail.
func (r Row) lines() [][]any {
	message, cause := r.Message, ""
	if before, after, found := strings.Cut(message, "; failed: "); found {
		message, cause = before, "failed: "+after
	} else if r.Unhealthy() && !strings.Contains(message, r.Health.Message) {
		cause = r.Health.Message
	}
	if r.Unchecked {
		message += " (as last reported; you may not read the " + r.Kind + ")"
	}
	lines := [][]any{{r.state(), r.Kind + " " + path.Join(r.Namespace, r.Name), r.Progress.Bar(), message}}
	if cause != "" {
		lines = append(lines, []any{"", view.Red.In(cause)})
	}
	return lines
}

// Print writes one object, and if detailed its releases and troubled targets below.
func (r Row) Print(screen view.Screen, detailed bool) {
	screen.Table("", r.lines())
	if r.OperatorDown {
		screen.Line(view.Red, "The %s operator is not running, so changes wait.", r.Operator)
	}
	if !detailed {
		return
	}
	if r.Revision != nil {
		screen.Table("  ", [][]any{{r.Revision, r.Revision.state(), r.Revision.notes()}})
	}
	var releases, targets [][]any
	for _, release := range r.Releases {
		releases = append(releases, []any{release.Name, release.Version, release.Step, release.Error})
	}
	for _, target := range r.Targets {
		targets = append(targets, []any{target.Name, target.Cause})
	}
	screen.Table("  ", releases)
	screen.Table("  ", targets)
	if r.Warning != "" {
		screen.Line(view.Yellow, "warning: %s", r.Warning)
	}
	if r.needsLegend() {
		screen.Line(view.Faint, legend)
	}
}

// Overview is how all objects are doing.
type Overview struct {
	// Operators are those that are installed, and Down those of them that are known not to run.
	Operators []string `json:"operators"`
	Down      []string `json:"down,omitempty"`
	Objects   []Row    `json:"objects"`
}

// MarkDown notes that an operator does not run.
func (o *Overview) MarkDown(operator string) {
	o.Down = append(o.Down, operator)
	for i := range o.Objects {
		if o.Objects[i].Operator == operator {
			o.Objects[i].MarkDown()
		}
	}
}

// Print writes a line for each operator, and below it what needs attention or else, with all, everything.
func (o *Overview) Print(screen view.Screen, all bool) {
	if len(o.Operators) == 0 {
		screen.Line(view.Plain, "None of the operators is installed.")
	}
	withLegend := false
	for _, operator := range o.Operators {
		rows := slices.DeleteFunc(slices.Clone(o.Objects), func(row Row) bool { return row.Operator != operator })
		slices.SortStableFunc(rows, func(a, b Row) int { return a.rank() - b.rank() })
		summary := view.Plain.In(summarize(rows))
		if slices.Contains(o.Down, operator) {
			summary = view.Red.In("NOT RUNNING, so changes wait; " + summary.Text)
		}
		screen.Table("", [][]any{{view.Bold.In(fmt.Sprintf("%-16s", operator)), summary}})

		rows = slices.DeleteFunc(rows, func(row Row) bool { return !all && row.state() == stateCells[status.StateReady] })
		var table, more [][]any
		if hidden := len(rows) - rowsPerOperator; hidden > 1 && !all {
			rows, more = rows[:rowsPerOperator], [][]any{{view.Faint.In(fmt.Sprintf("and %d more; --all lists them", hidden))}}
		}
		for _, row := range rows {
			table, withLegend = append(table, row.lines()...), withLegend || row.needsLegend()
		}
		screen.Table("  ", append(table, more...))
	}
	if withLegend {
		screen.Line(view.Faint, legend)
	}
}

// summarize counts the rows by state, as in "1 stuck, 51 ready".
func summarize(rows []Row) string {
	var names []string
	counts := map[string]int{}
	for _, row := range rows {
		name := row.state().Text
		counts[name]++
		if counts[name] == 1 {
			names = append(names, name)
		}
	}
	for i, name := range names {
		names[i] = fmt.Sprint(counts[name], " ", name)
	}
	return cmp.Or(strings.Join(names, ", "), "no objects")
}
