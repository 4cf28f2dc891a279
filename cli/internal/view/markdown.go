package view

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Section is a heading over lines. Only the lines may hold text from a file or a cluster.
type Section struct {
	Heading string
	Lines   []Cell
}

// Sections writes each section's heading, and its lines indented.
func (s Screen) Sections(sections []Section) {
	for _, section := range sections {
		s.Line(Bold, "%s", section.Heading)
		s.Verbatim("  ", section.Lines)
	}
}

const (
	// MaxCommentBytes is GitHub's limit on a comment, which it counts in characters.
	MaxCommentBytes = 65536
	// reservedBytes is for the note on what was cut, and for a line or two that a workflow adds.
	reservedBytes = 1024
	maxLineBytes  = 1000
)

var backticks = regexp.MustCompile("`+")

// Comment writes Markdown that fits a pull request's comment: the summary, the open sections and then the folded ones.
// Lines go into code blocks, where no link, mention or markup has an effect.
func (s Screen) Comment(summary string, open, folded []Section) {
	out, cut := summary+"\n", 0
	all := slices.Concat(open, folded)
	for i, section := range all {
		room := MaxCommentBytes - reservedBytes - len(out)
		if i < len(all)-1 {
			room /= 2 // one long section must not crowd out all that follow
		}
		frame := "\n**%s**\n\n%[2]stext\n%s%[2]s\n"
		if i >= len(open) {
			frame = "\n<details><summary>%s</summary>\n\n%[2]sdiff\n%s%[2]s\n\n</details>\n"
		}
		body, fence, shown := fitLines(section.Lines, room-len(frame)-len(section.Heading))
		cut += len(section.Lines) - shown
		if shown > 0 {
			out += fmt.Sprintf(frame, section.Heading, fence, body)
		}
	}
	if cut > 0 {
		out += "\n> [!NOTE]\n> " + Count(cut, "line") + " did not fit into a comment. Run the command without `-o markdown` to see all.\n"
	}
	fmt.Fprint(s, out)
}

// fitLines returns as many lines as fit, and a fence that none of them can close.
func fitLines(lines []Cell, room int) (body, fence string, shown int) {
	const ellipsis = "...\n"
	var text strings.Builder
	longest := 2
	for _, cell := range lines {
		line := Visible(cell.Text)
		if len(line) > maxLineBytes {
			line = strings.ToValidUTF8(line[:maxLineBytes], "") + " (cut)"
		}
		run := longest
		for _, ticks := range backticks.FindAllString(line, -1) {
			run = max(run, len(ticks))
		}
		if text.Len()+len(line)+1+2*(run+1)+len(ellipsis) > room {
			text.WriteString(ellipsis)
			break
		}
		text.WriteString(line + "\n")
		longest, shown = run, shown+1
	}
	return text.String(), strings.Repeat("`", longest+1), shown
}
