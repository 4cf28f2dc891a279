// Package configfile writes YAML that a YAML 1.1 reader, such as the runtime's
// PyYAML, reads back as exactly the JSON values that went in.
package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Parse decodes JSON for Encode, keeping every digit of its numbers. No input is null.
func Parse(raw []byte) (any, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	err := decoder.Decode(&value)
	return value, err
}

// Encode writes a tree of the types that Parse returns, with its keys sorted.
//
// A YAML library would have to be overruled on every scalar, and took a quarter of the operator's allocations.
func Encode(document map[string]any) ([]byte, error) {
	var e encoder
	e.value(document, "")
	return e.Bytes(), e.err
}

// maxSimpleKey is the longest key that is written without a question mark. Readers look only so far for its colon.
const maxSimpleKey = 128

type encoder struct {
	bytes.Buffer
	err error
}

// value starts where the line has got to, indents any further lines, and ends the last.
func (e *encoder) value(value any, indent string) {
	lead := ""
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			e.WriteString(lead + "- ")
			e.value(item, indent+"  ")
			lead = indent
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			e.WriteString(lead)
			e.entry(key, value[key], indent)
			lead = indent
		}
	}
	if !isBlock(value) {
		e.scalar(value)
		e.WriteByte('\n')
	}
}

func (e *encoder) entry(key string, value any, indent string) {
	simple := len(key) <= maxSimpleKey && !strings.ContainsAny(key, "\r\n\u0085\u2028\u2029")
	if !simple {
		e.WriteString("? ")
	}
	e.quote(key)
	switch {
	case !simple:
		e.WriteString("\n" + indent + ": ")
	case isBlock(value):
		e.WriteString(":\n  " + indent)
	default:
		e.WriteString(": ")
	}
	e.value(value, indent+"  ")
}

func isBlock(value any) bool {
	items, _ := value.([]any)
	entries, _ := value.(map[string]any)
	return len(items)+len(entries) > 0
}

func (e *encoder) scalar(value any) {
	switch value := value.(type) {
	case nil:
		e.WriteString("null")
	case bool:
		e.WriteString(strconv.FormatBool(value))
	case json.Number:
		e.number(value)
	case string:
		e.quote(value)
	case []any:
		e.WriteString("[]")
	case map[string]any:
		e.WriteString("{}")
	default:
		e.err = fmt.Errorf("%T is not a JSON type", value)
	}
}

// number keeps an integer's digits, and gives a float the dot and the signed
// exponent without which YAML 1.1 takes it for a string.
func (e *encoder) number(n json.Number) {
	if !strings.ContainsAny(n.String(), ".eE") {
		e.WriteString(n.String())
		return
	}
	float, err := n.Float64()
	if err != nil {
		e.err = errors.New("a number is beyond the range of a 64-bit float")
	}
	text := strconv.FormatFloat(float, 'e', -1, 64)
	if !strings.Contains(text, ".") {
		text = strings.Replace(text, "e", ".0e", 1)
	}
	e.WriteString(text)
}

var escapes = map[rune]string{
	0: `\0`, '\a': `\a`, '\b': `\b`, '\t': `\t`, '\n': `\n`, '\v': `\v`, '\f': `\f`, '\r': `\r`, 0x1b: `\e`,
	'"': `\"`, '\\': `\\`, 0x85: `\N`, 0x2028: `\L`, 0x2029: `\P`,
}

// quote writes only printable ASCII, which makes the file independent of the reader's locale.
func (e *encoder) quote(text string) {
	if !utf8.ValidString(text) {
		e.err = errors.New("a string is not valid UTF-8")
	}
	e.WriteByte('"')
	for _, r := range text {
		switch {
		case escapes[r] != "":
			e.WriteString(escapes[r])
		case ' ' <= r && r <= '~':
			e.WriteRune(r)
		case r < 0xA0:
			fmt.Fprintf(e, `\x%02X`, r)
		case r <= 0xFFFF:
			fmt.Fprintf(e, `\u%04X`, r)
		default:
			fmt.Fprintf(e, `\U%08X`, r)
		}
	}
	e.WriteByte('"')
}
