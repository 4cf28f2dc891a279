package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/status"
	grouppreview "github.com/quintet-dev/quintet/services/appgroup/preview"
	cozypreview "github.com/quintet-dev/quintet/services/cozystack-config/preview"
	functionpreview "github.com/quintet-dev/quintet/services/function/preview"
)

// section is a heading, with a table and notes below it.
type section struct {
	heading string
	fields  []view.Cell
	rows    [][]any
	notes   []view.Cell
}

func (s *section) add(cells ...any) { s.rows = append(s.rows, cells) }

func (s *section) warn(message string) {
	s.notes = append(s.notes, view.Yellow.In("warning: "+message))
}

// noteStall says so if the outcome is a stall.
func (s *section) noteStall(outcome *status.Outcome) {
	if outcome != nil && outcome.State == status.StateStalled {
		s.notes = append(s.notes, view.Red.In("stalls: "+outcome.Message))
	}
}

func (s *section) print(screen view.Screen) {
	screen.Line(view.Bold, "%s", s.heading)
	screen.Verbatim("  ", s.fields)
	screen.Table("  ", s.rows)
	for _, note := range s.notes {
		screen.Line(note.Colour, "  %s", note.Text)
	}
}

// Print writes the result for people.
func (r *Result) Print(screen view.Screen) {
	screen.Sections(r.Releases.Warnings())
	r.printSteps(screen)
	screen.Sections(r.Releases.Differences())
	r.printWarnings(screen)
	screen.Line(view.Faint, "%s Nothing was written.", r.summary())
}

// printSteps leaves out an object with nothing to tell.
func (r *Result) printSteps(screen view.Screen) {
	for _, obj := range r.Objects {
		s := &section{heading: fmt.Sprintf("%s (%s)", obj.title(), obj.Action)}
		if len(obj.Fields) > 0 {
			s.fields = diff.Lines(obj.Fields)[1:] // the first line names the object again
		}
		r.describe(obj, s)
		if obj.Staging != nil && obj.Action == Changed {
			obj.Staging.describe(s)
		}
		if back := obj.RolledBack; back != nil {
			s.warn(fmt.Sprintf("this is %s, which was rolled back; its targets stay on revision %d", back, back.RolledBackTo))
		}
		if obj.Action != Unchanged || len(s.rows)+len(s.notes) > 0 {
			s.print(screen)
		}
	}
	for _, s := range r.jointSections() {
		if len(s.rows)+len(s.notes) > 0 {
			s.print(screen)
		}
	}
}

func (r *Result) printWarnings(screen view.Screen) {
	for _, warning := range r.Warnings {
		screen.Line(view.Yellow, "warning: %s", warning)
	}
}

func (r *Result) summary() string {
	counts := map[Action]int{}
	for _, obj := range r.Objects {
		counts[obj.Action]++
	}
	var summary []string
	for _, action := range []Action{Created, Changed, Unchanged} {
		if counts[action] > 0 {
			summary = append(summary, fmt.Sprint(counts[action], " ", action))
		}
	}
	if r.Skipped > 0 {
		summary = append(summary, fmt.Sprint(r.Skipped, " of other kinds not looked at"))
	}
	verdict := "No changes"
	if r.Changes {
		verdict = "Plan"
	}
	return verdict + ": " + strings.Join(summary, ", ") + "."
}

func (r *Result) describe(obj *Object, s *section) {
	switch {
	case obj.Group != nil:
		describeGroup(obj.Group, obj.changes(), s)
	case obj.Package != nil:
		describePackage(obj.Package, s)
	case obj.Function != nil:
		describeFunction(*obj.Function, "", s)
	case obj.Version != nil:
		s.noteStall(&obj.Version.Outcome)
	case obj.App != nil:
		s.noteStall(&obj.App.Outcome)
		for _, version := range obj.App.DeletedVersions {
			s.add(view.Red.In("delete"), "HelmApplicationVersion "+version)
		}
		if obj.App.Deleted {
			s.add(view.Red.In("delete"), obj.title())
		}
	case obj.kind.Operator == "appenv":
		describeDirectUsers(obj, s)
		for _, source := range r.Env.Sources {
			if source.Kind == obj.Kind && source.Namespace == obj.Namespace && source.Name == obj.Name {
				s.noteStall(source.Fault)
			}
		}
	case obj.kind.Operator == "cozystack-config":
		for _, definition := range r.Definitions.Definitions {
			if definition.Kind == obj.Kind && definition.Name == obj.Name {
				describeDefinition(definition, s)
			}
		}
	}
}

// jointSections hold what no single object accounts for.
func (r *Result) jointSections() (sections []*section) {
	changed := func(operator string) bool {
		return slices.ContainsFunc(r.Objects, func(obj *Object) bool {
			return obj.kind.Operator == operator && obj.Action != Unchanged
		})
	}
	if r.Env != nil {
		sections = append(sections, r.describeApps(changed("appenv")))
	}
	if r.Definitions == nil {
		return sections
	}
	for _, definition := range r.Definitions.Definitions {
		given := func(obj *Object) bool { return obj.Kind == definition.Kind && obj.Name == definition.Name }
		if !slices.ContainsFunc(r.Objects, given) {
			s := &section{heading: fmt.Sprintf("%s %s (affected)", definition.Kind, definition.Name)}
			describeDefinition(definition, s)
			sections = append(sections, s)
		}
	}
	server := &section{heading: "API server"}
	for _, workload := range r.Definitions.Workloads {
		name := workload.Kind + " " + workload.Namespace + "/" + workload.Name
		switch {
		case workload.Restarts:
			server.add(view.Yellow.In("restart"), name)
		case workload.Held != "":
			server.add(view.Red.In("held"), name, workload.Held)
		case changed("cozystack-config"):
			server.add(view.Faint.In("no restart"), name)
		}
	}
	return append(sections, server)
}

func (r *Result) describeApps(expected bool) *section {
	s, staged := &section{heading: "Apps"}, false
	for _, source := range r.Env.Sources {
		staged = staged || source.Staged
	}
	for _, app := range r.Env.Apps {
		action, effects := view.Green.In("update"), []string{}
		if len(app.Restarts) > 0 {
			action, effects = view.Yellow.In("restart"), append(effects, strings.Join(app.Restarts, ", "))
		}
		if len(app.Deferred) > 0 {
			effects = append(effects, "later "+strings.Join(app.Deferred, ", "))
		}
		if app.Held != nil {
			action, effects = view.Red.In("held"), append(effects, app.Held.Message)
		}
		s.add(turn(staged, app.Wave, app.Idle), action, app.Namespace+"/"+app.Name, strings.Join(app.Changed, ", "),
			cmp.Or(strings.Join(effects, "; "), "no restart"))
	}
	if len(s.rows) == 0 && expected {
		s.add(view.Faint.In("none gets another value"))
	}
	return s
}

// turn says when a target of a staged rollout moves.
func turn(staged bool, wave int, idle bool) string {
	switch {
	case !staged:
		return ""
	case idle:
		return "last"
	}
	return fmt.Sprint("wave ", wave)
}

var groupColours = map[grouppreview.Action]view.Colour{
	grouppreview.Install: view.Green, grouppreview.Upgrade: view.Yellow, grouppreview.Prune: view.Red,
	grouppreview.Leave: view.Faint, grouppreview.Keep: view.Faint,
}

func describeGroup(group *grouppreview.Result, withSteps bool, s *section) {
	for _, warning := range group.Warnings {
		s.warn(warning)
	}
	if !withSteps {
		return
	}
	for _, step := range group.Steps {
		versions, details := cmp.Or(step.To, step.From), []string{}
		moves := step.From != "" && step.To != "" && step.From != step.To
		if moves {
			versions = step.From + " -> " + step.To
		}
		fields := slices.DeleteFunc(slices.Clone(step.Fields), func(field string) bool { return moves && field == "chart" })
		if len(fields) > 0 {
			details = append(details, "changes "+strings.Join(fields, ", "))
		}
		if len(step.Jobs) > 0 {
			details = append(details, "runs "+strings.Join(step.Jobs, ", "))
		}
		s.add(fmt.Sprint("step ", step.Wave), groupColours[step.Action].In(string(step.Action)),
			path.Join(step.Application, step.Subchart), versions, strings.Join(details, "; "))
	}
}

func describeDefinition(definition cozypreview.Definition, s *section) {
	for _, move := range definition.Moves {
		s.add(turn(definition.MaxInFlight > 0, move.Wave, move.Idle), view.Yellow.In("move"), move.Release,
			strings.TrimSuffix(transition(move.From, definition.Chart)+"; "+move.Note, "; "))
	}
	for _, release := range definition.Updates {
		s.add("", view.Green.In("update"), release, "keeps its chart")
	}
	for _, release := range definition.Skipped {
		s.add("", view.Faint.In("skip"), release, "suspended")
	}
	if len(definition.Moves) > 0 {
		s.notes = append(s.notes, view.Plain.In(view.Count(len(definition.Moves), "release")+", "+pace(definition.MaxInFlight)))
	}
	for _, warning := range definition.Warnings {
		s.warn(warning)
	}
	s.noteStall(&definition.Outcome)
}

// transition leaves out the charts' source if it stays the same.
func transition(from, to string) string {
	if chart, source, found := strings.Cut(to, " from "); found && strings.HasSuffix(from, " from "+source) {
		from, to = strings.TrimSuffix(from, " from "+source), chart
	}
	return from + " -> " + to
}

func pace(maxInFlight int) string {
	if maxInFlight == 0 {
		return "all at once"
	}
	return fmt.Sprint("at most ", maxInFlight, " at a time")
}

func describePackage(pkg *functionpreview.PackageChange, s *section) {
	waves := slices.ContainsFunc(pkg.Functions, func(user functionpreview.FunctionChange) bool { return user.Wave != 0 })
	restarts := 0
	for _, user := range pkg.Functions {
		describeFunction(user, turn(waves, user.Wave, false), s)
		if user.Action == functionpreview.Restart {
			restarts++
		}
	}
	if restarts > 1 {
		s.notes = append(s.notes, view.Plain.In(view.Count(restarts, "restart")+", "+pace(pkg.MaxInFlight)))
	}
	if pkg.Problem != nil {
		s.notes = append(s.notes, view.Red.In("held: "+pkg.Problem.Message))
	}
}

func describeFunction(change functionpreview.FunctionChange, when string, s *section) {
	switch change.Action {
	case functionpreview.Create:
		s.add(when, view.Green.In("start"), change.Function, change.Image)
	case functionpreview.Restart:
		s.add(when, view.Yellow.In("restart"), change.Function, change.Image)
	case functionpreview.Update:
		s.add(when, view.Green.In("update"), change.Function, "no restart")
	case functionpreview.Blocked:
		s.add(when, view.Red.In("blocked"), change.Function, change.Problem.Message)
	}
	for _, warning := range change.Warnings {
		s.warn(change.Function + ": " + warning.Message)
	}
}
