package fleet

import (
	"slices"

	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/cli/internal/render"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

var gravestFirst = []render.Class{
	render.VolumeDeleted, render.Reinstall, render.MissingChart, render.RenderFailure, render.MissingAPI, render.ImmutableField,
	render.ObjectDeleted,
}

// The other things that can be true of a release.
const (
	difference render.Class = "difference"
	unchanged  render.Class = "unchanged"
	unread     render.Class = "unread"
	note       render.Class = "note"
	newAPI     render.Class = "newAPI"
)

// Finding is one message about some releases, each as namespace/name.
type Finding struct {
	// Class is set for a danger.
	Class    render.Class `json:"class,omitempty"`
	Message  string       `json:"message"`
	Releases []string     `json:"releases"`
}

// Diff is the differences that exactly these releases have. A release can be in several.
type Diff struct {
	Releases []string      `json:"releases"`
	Changes  []diff.Change `json:"changes"`
}

// Report is what the changes do. Its texts have placeholders such as <release> where the releases' own names differ.
type Report struct {
	Dangers []Finding `json:"dangers,omitempty"`
	// Unread says what could not be read. What the change does to those releases is not known.
	Unread []Finding `json:"unread,omitempty"`
	// Notes say where a diff may not be exact.
	Notes []Finding `json:"notes,omitempty"`
	// Diffs has the rarest first.
	Diffs []Diff `json:"diffs,omitempty"`
	// Unchanged releases render the same objects as before.
	Unchanged []string `json:"unchanged,omitempty"`
}

// Has reports whether there is a danger of the class.
func (r *Report) Has(class render.Class) bool {
	return slices.ContainsFunc(r.Dangers, func(danger Finding) bool { return danger.Class == class })
}

// Warnings returns what a reader must see first.
func (r *Report) Warnings() (sections []view.Section) {
	add := func(heading string, colour view.Colour, findings []Finding) {
		section := view.Section{Heading: heading}
		for _, finding := range findings {
			section.Lines = append(section.Lines, colour.In(view.OneLine(finding.Message)))
			if len(finding.Releases) > 0 {
				section.Lines = append(section.Lines, view.Faint.In("  "+count(finding.Releases)+": "+rollout.Names(finding.Releases)))
			}
		}
		if len(findings) > 0 {
			sections = append(sections, section)
		}
	}
	add("Dangers", view.Red, r.Dangers)
	add("Not read, so the effect is not known", view.Yellow, r.Unread)
	return sections
}

// Differences returns a section for each diff. Their headings hold no text from the cluster.
func (r *Report) Differences() (sections []view.Section) {
	for i, group := range r.Diffs {
		heading := count(group.Releases)
		if slices.ContainsFunc(r.Diffs[i+1:], func(later Diff) bool { return contains(later.Releases, group.Releases) }) {
			heading += ", besides a diff below"
		}
		lines := append([]view.Cell{view.Faint.In("# " + rollout.Names(group.Releases))}, diff.Lines(group.Changes)...)
		sections = append(sections, view.Section{Heading: heading, Lines: lines})
	}
	if len(r.Unchanged) > 0 {
		lines := []view.Cell{view.Faint.In("# " + rollout.Names(r.Unchanged))}
		sections = append(sections, view.Section{Heading: count(r.Unchanged) + " with no change to any object", Lines: lines})
	}
	notes := view.Section{Heading: "Notes"}
	for _, finding := range r.Notes {
		notes.Lines = append(notes.Lines, view.Plain.In("# "+rollout.Names(finding.Releases)+": "+finding.Message))
	}
	if len(notes.Lines) > 0 {
		sections = append(sections, notes)
	}
	return sections
}

// contains takes sorted lists.
func contains(all, some []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool {
		_, found := slices.BinarySearch(all, name)
		return !found
	})
}

func count(releases []string) string { return view.Count(len(releases), "release") }
