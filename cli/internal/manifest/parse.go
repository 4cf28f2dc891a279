package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"
)

// document holds a value as kubectl would send it, which is by the rules of YAML 1.1, and a tree for its lines.
type document struct {
	value any
	node  *yaml.Node
}

// lineError is a fault at a line of one part.
type lineError struct {
	line    int
	message string
}

func (e *lineError) Error() string { return e.message }

// part is the text between two separators.
type part struct {
	text        []byte
	linesBefore int
}

// A byte-order mark turns up in the middle of files that were joined.
const byteOrderMark = "\ufeff"

var separator = regexp.MustCompile(`^\x{feff}?---\s*(#.*\s*)?$`)

// split cuts a file where kubectl does, so that a fault, or an anchor, stays within its document.
func split(raw []byte) []part {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw) // these replace what they cannot decode, and never fail
	var parts []part
	var start, end, lines, linesBefore int
	cut := func() {
		if body := bytes.TrimPrefix(text[start:end], []byte(byteOrderMark)); len(bytes.TrimSpace(body)) > 0 {
			parts = append(parts, part{body, linesBefore})
		}
	}
	for line := range bytes.Lines(text) {
		lines++
		if separator.Match(line) {
			cut()
			start, linesBefore = end+len(line), lines
		}
		end += len(line)
	}
	cut()
	return parts
}

var looksLikeJSON = regexp.MustCompile(`^\s*\{\s*"`)

func (in *Input) parse(text []byte) ([]document, error) {
	if err := checkCharacters(text); err != nil {
		return nil, err
	}
	if !looksLikeJSON.Match(text) {
		return in.parseYAML(text)
	}
	documents, err := parseJSON(text)
	if err != nil {
		if asYAML, err := in.parseYAML(text); err == nil {
			return asYAML, nil
		}
	}
	return documents, err
}

// checkCharacters finds the line, which the parsers do not give for these faults.
func checkCharacters(text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return &lineError{number, "this is not UTF-8; save the file as UTF-8, or as UTF-16 with a byte-order mark"}
		}
		if i := bytes.IndexFunc(line, func(r rune) bool { return r < ' ' && r != '\t' && r != '\r' && r != '\n' }); i >= 0 {
			return &lineError{number, fmt.Sprintf("the control character %U is not allowed", line[i])}
		}
		if bytes.HasPrefix(line, []byte("\u00a0")) {
			return &lineError{number, noBreakSpaces}
		}
	}
	return nil
}

func (in *Input) parseYAML(text []byte) ([]document, error) {
	var root, extra yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, syntaxError(text, err)
	}
	if err := decoder.Decode(&extra); err == nil {
		return nil, &lineError{extra.Line, "another document begins here; put --- before it, on a line of its own that ends in LF or CRLF"}
	} else if !errors.Is(err, io.EOF) {
		return nil, syntaxError(text, err)
	}
	if err := in.checkAliases(&root); err != nil {
		return nil, err
	}
	if err := checkNodes(&root); err != nil {
		return nil, err
	}
	doc := document{node: root.Content[0]}
	converted, err := kubeyaml.YAMLToJSON(text)
	if err == nil {
		err = kubejson.Unmarshal(converted, &doc.value)
	}
	if err != nil {
		// The library's words may quote a value.
		cause := "a key, a tag or a merge (<<) in this document has no form in JSON"
		if strings.Contains(err.Error(), "excessive aliasing") {
			cause = "this document has more aliases than kubectl accepts"
		}
		return nil, &lineError{doc.node.Line, cause}
	}
	return []document{doc}, nil
}

var (
	yamlError     = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

func syntaxError(text []byte, err error) error {
	if anchor := unknownAnchor.FindStringSubmatch(err.Error()); anchor != nil {
		before, _, _ := bytes.Cut(text, []byte("*"+anchor[1]))
		return &lineError{lineAfter(before),
			"* begins an alias, and this document has no such anchor before it; if it is text, put it in quotes"}
	}
	fault := &lineError{1, err.Error()}
	if match := yamlError.FindStringSubmatch(err.Error()); match != nil {
		hint, _ := strconv.Atoi(match[1])
		fault.line, fault.message = firstBadLine(text, max(hint, 1), match[2]), match[2]
	}
	// The parser may stumble only on the line after the cause, or well after a stray first line.
	lines := bytes.SplitN(text, []byte("\n"), fault.line+1)
	for _, number := range []int{min(fault.line, len(lines)), max(1, min(fault.line-1, len(lines))), 1} {
		for _, known := range commonCauses {
			if known.line.Match(lines[number-1]) {
				return &lineError{number, known.cause}
			}
		}
	}
	fault.message = "not valid YAML: " + fault.message
	return fault
}

// commonCauses explain a syntax error better than the parser does.
var commonCauses = []struct {
	line  *regexp.Regexp
	cause string
}{
	{regexp.MustCompile(`^ *\t`), "the line is indented with a tab; use spaces"},
	{regexp.MustCompile(`(^ *|[:-])\x{a0}`), noBreakSpaces},
	{regexp.MustCompile("^ *```"), "this is a Markdown fence; remove the line"},
	{regexp.MustCompile(`^\s*(//|/\*)`), "neither JSON nor YAML has comments of this form; remove it"},
}

const noBreakSpaces = "the line has no-break spaces, as text from a web page can; use plain spaces"

// firstBadLine improves on the parser, which often names the line where the enclosing block begins. It looks for the
// shortest run of lines that has the same fault.
func firstBadLine(text []byte, hint int, fault string) int {
	const affordableBytes = 1 << 20
	if len(text) > affordableBytes {
		return hint
	}
	lines := bytes.SplitAfter(text, []byte("\n"))
	low, high := min(hint, len(lines)), len(lines)
	for low < high {
		middle := (low + high) / 2
		decoder := yaml.NewDecoder(bytes.NewReader(bytes.Join(lines[:middle], nil)))
		err := decoder.Decode(&yaml.Node{})
		if err == nil {
			err = decoder.Decode(&yaml.Node{})
		}
		if err != nil && strings.HasSuffix(err.Error(), fault) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

func lineAfter(text []byte) int { return 1 + bytes.Count(text, []byte("\n")) }

// parseJSON reads a stream of JSON values. YAML's parser will not do, as it refuses some of JSON's escapes.
func parseJSON(text []byte) ([]document, error) {
	var documents []document
	values := json.NewDecoder(bytes.NewReader(text))
	tokens := &jsonLines{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	tokens.UseNumber()
	for {
		var raw json.RawMessage
		var doc document
		err := values.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			// A stream's offsets leave out some white space, so the faulty value is read again by itself.
			start, end := int(values.InputOffset()), len(bytes.TrimRight(text, " \t\r\n"))
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], &raw)); ok {
				end = min(end, start+int(syntax.Offset)-1)
			}
			return documents, &lineError{lineAfter(text[:end]), "not valid JSON: " + err.Error()}
		}
		doc.node = tokens.next()
		if kubejson.Unmarshal(raw, &doc.value) != nil {
			return documents, &lineError{doc.node.Line, "a number in this object is too large"}
		}
		documents = append(documents, doc)
	}
}

// jsonLines makes trees of JSON values that are known to be valid.
type jsonLines struct {
	*json.Decoder
	text         []byte
	offset, line int
}

func (j *jsonLines) next() *yaml.Node {
	token, _ := j.Token()
	end := int(j.InputOffset())
	j.line, j.offset = j.line+bytes.Count(j.text[j.offset:end], []byte("\n")), end
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: j.line, Value: fmt.Sprint(token)}
	if opening, nested := token.(json.Delim); nested {
		node.Kind = yaml.SequenceNode
		if opening == '{' {
			node.Kind = yaml.MappingNode
		}
		for j.More() {
			node.Content = append(node.Content, j.next())
		}
		_, _ = j.Token()
	}
	return node
}
