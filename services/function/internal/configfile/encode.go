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

	"go.yaml.in/yaml/v3"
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
func Encode(document map[string]any) ([]byte, error) {
	root, err := toNode(document)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(root), encoder.Close()); err != nil {
		return nil, err
	}
	return escapeNonASCII(out.String()), nil
}

func toNode(value any) (*yaml.Node, error) {
	switch value := value.(type) {
	case nil:
		return plain("null"), nil
	case bool:
		return plain(strconv.FormatBool(value)), nil
	case json.Number:
		return number(value)
	case string:
		if !utf8.ValidString(value) {
			return nil, errors.New("a string is not valid UTF-8")
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: value}, nil
	case []any:
		return collection(yaml.SequenceNode, value)
	case map[string]any:
		pairs := make([]any, 0, 2*len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			pairs = append(pairs, key, value[key])
		}
		return collection(yaml.MappingNode, pairs)
	default:
		return nil, fmt.Errorf("%T is not a JSON type", value)
	}
}

func plain(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
}

func collection(kind yaml.Kind, items []any) (*yaml.Node, error) {
	node := &yaml.Node{Kind: kind}
	for _, item := range items {
		child, err := toNode(item)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	return node, nil
}

// number keeps an integer's digits, and gives a float the dot and the signed
// exponent without which YAML 1.1 takes it for a string.
func number(n json.Number) (*yaml.Node, error) {
	if !strings.ContainsAny(n.String(), ".eE") {
		return plain(n.String()), nil
	}
	float, err := n.Float64()
	if err != nil {
		return nil, errors.New("a number is beyond the range of a 64-bit float")
	}
	text := strconv.FormatFloat(float, 'e', -1, 64)
	if !strings.Contains(text, ".") {
		text = strings.Replace(text, "e", ".0e", 1)
	}
	return plain(text), nil
}

// escapeNonASCII makes the file independent of the reader's locale. The library
// has no switch for this; it is safe because every string is double-quoted.
func escapeNonASCII(text string) []byte {
	out := make([]byte, 0, len(text))
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf:
			out = append(out, byte(r))
		case r <= 0xFFFF:
			out = fmt.Appendf(out, `\u%04X`, r)
		default:
			out = fmt.Appendf(out, `\U%08X`, r)
		}
	}
	return out
}
