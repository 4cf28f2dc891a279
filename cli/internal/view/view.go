// Package view writes results for people, or as JSON or YAML.
package view

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v2"
	"golang.org/x/term"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Colour is the parameter of an ANSI escape sequence.
type Colour string

// The colours.
const (
	Plain  Colour = ""
	Bold   Colour = "1"
	Faint  Colour = "2"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// Cell is text in one colour.
type Cell struct {
	Text   string
	Colour Colour
}

// In returns text in this colour.
func (c Colour) In(text string) Cell { return Cell{text, c} }

// Screen is where text goes.
type Screen struct {
	io.Writer
	// Terminal allows redrawing, and Coloured allows colour.
	Terminal, Coloured bool
}

// New returns a screen that has colour only if out is a terminal, and NO_COLOR is not set.
func New(out io.Writer) Screen {
	file, isFile := out.(*os.File)
	terminal := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return Screen{out, terminal, terminal && os.Getenv("NO_COLOR") == ""}
}

// Line writes one line.
func (s Screen) Line(colour Colour, format string, args ...any) {
	fmt.Fprintln(s, s.paint(colour.In(OneLine(fmt.Sprintf(format, args...)))))
}

// Table writes rows in aligned columns, leaving out those that are empty. A cell is a Cell or anything printable.
// The last cell of a row widens no column.
func (s Screen) Table(indent string, rows [][]any) {
	cells, widths := make([][]Cell, len(rows)), map[int]int{}
	for i, row := range rows {
		for column, value := range row {
			cell, coloured := value.(Cell)
			if !coloured {
				cell.Text = fmt.Sprint(value)
			}
			cell.Text = OneLine(cell.Text)
			cells[i] = append(cells[i], cell)
			if column < len(row)-1 {
				widths[column] = max(widths[column], utf8.RuneCountInString(cell.Text))
			}
		}
	}
	for _, row := range cells {
		line := indent
		for column, cell := range row {
			line += s.paint(cell)
			if widths[column] > 0 {
				line += strings.Repeat(" ", max(0, widths[column]-utf8.RuneCountInString(cell.Text))+2)
			}
		}
		fmt.Fprintln(s, strings.TrimRight(line, " "))
	}
}

// Headings returns the first row of a table.
func Headings(names ...string) (row []any) {
	for _, name := range names {
		row = append(row, Bold.In(name))
	}
	return row
}

func (s Screen) paint(cell Cell) string {
	if !s.Coloured || cell.Colour == Plain || cell.Text == "" {
		return cell.Text
	}
	return "\x1b[" + string(cell.Colour) + "m" + cell.Text + "\x1b[0m"
}

// Encode writes a result in the format json or yaml.
func (s Screen) Encode(format string, result any) error {
	if format == "yaml" {
		return s.encodeYAML(result)
	}
	encoder := json.NewEncoder(s)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// encodeYAML goes through JSON for the field names. It reads that back as JSON, since a YAML parser refuses
// characters that JSON leaves unescaped.
func (s Screen) encodeYAML(result any) error {
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	var tree any
	if err := utiljson.Unmarshal(text, &tree); err != nil {
		return err
	}
	if text, err = yaml.Marshal(tree); err != nil {
		return err
	}
	_, err = s.Write(text)
	return err
}

// Verbatim writes lines of a file or a diff after an indent.
func (s Screen) Verbatim(indent string, lines []Cell) {
	for _, line := range lines {
		fmt.Fprintln(s, indent+s.paint(line.Colour.In(Visible(line.Text))))
	}
}

// Visible escapes the characters that would act on a terminal, or that hide or reorder the text around them.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

var lineBreak = regexp.MustCompile(`\s*\n\s*`)

// OneLine makes text from a file or a cluster safe for a terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, lineBreak.ReplaceAllString(text, " "))
}

// Count returns "1 app" or "2 apps".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
