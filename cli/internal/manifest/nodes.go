package manifest

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A parsed key, value or list item takes some 400 bytes however short its text, so their number is bounded too: in one
// document, and in all the documents that are kept because they hold our own kinds.
const (
	maxNodesInDocument = 400_000
	maxNodesKept       = 1_500_000
)

// estimateNodes counts the marks that begin a key, a value or an item, without parsing. Text that has them counts too.
func estimateNodes(text []byte) (nodes int) {
	for i, char := range text {
		spaced := i+1 == len(text) || text[i+1] <= ' '
		switch char {
		case ',', '[', '{':
			nodes++
		case '-':
			if spaced {
				nodes++
			}
		case ':', '?':
			if spaced || (i > 0 && text[i-1] == '"') {
				nodes += 2
			}
		}
	}
	return nodes
}

func (in *Input) checkNodeCount(nodes int) error {
	switch {
	case nodes > maxNodesInDocument:
		return fmt.Errorf("this document is past the limit of %d keys, values and list items; split it with ---",
			maxNodesInDocument)
	case in.nodesKept > maxNodesKept:
		return fmt.Errorf("the objects before this one are past the limit of %d keys, values and list items", maxNodesKept)
	}
	return nil
}

// checkAliases measures what the aliases would add, without expanding any.
func (in *Input) checkAliases(root *yaml.Node) error {
	const nodeBytes = 16
	sizes := map[*yaml.Node]int{}
	var measure func(*yaml.Node) (int, error)
	measure = func(node *yaml.Node) (int, error) {
		if node.Kind == yaml.AliasNode {
			size, measured := sizes[node.Alias]
			if !measured {
				return 0, &lineError{node.Line, "the alias is inside its own anchor"}
			}
			in.bytesAliased += size
			if in.bytesAliased > MaxBytes {
				return 0, fmt.Errorf("aliases expand this document past the limit of %d MiB", MaxBytes>>20)
			}
			return size, nil
		}
		total := nodeBytes + len(node.Value)
		for _, child := range node.Content {
			size, err := measure(child)
			if err != nil {
				return 0, err
			}
			total += size
		}
		if node.Anchor != "" {
			sizes[node] = total
		}
		return total, nil
	}
	_, err := measure(root)
	return err
}

// checkNodes finds what is valid YAML and cannot be JSON.
func checkNodes(node *yaml.Node) error {
	if node.Tag == "!!float" && strings.ContainsAny(node.Value, "nN") {
		return &lineError{node.Line, "JSON has no infinity and no NaN; if it is text, put it in quotes"}
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && resolve(child).Kind != yaml.ScalarNode {
			return &lineError{child.Line, "a key is a map or a list; render a {{ template }} first, or put it in quotes"}
		}
		if err := checkNodes(child); err != nil {
			return err
		}
	}
	return nil
}

// eachRepeat visits the keys that a map has twice, in node alone or also below it.
func eachRepeat(node *yaml.Node, below bool, visit func(first, again *yaml.Node)) {
	seen := map[string]*yaml.Node{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge" {
			if first := seen[resolve(child).Value]; first != nil {
				visit(first, child)
			}
			seen[resolve(child).Value] = child
		} else if below && len(child.Content) > 0 {
			eachRepeat(child, true, visit)
		}
	}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// eachEntry visits the entries of a map, its own before those that it merges in.
func eachEntry(node *yaml.Node, visit func(key, value *yaml.Node)) {
	var merged []*yaml.Node
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		switch key, value := node.Content[i], resolve(node.Content[i+1]); {
		case key.Tag != "!!merge":
			visit(resolve(key), value)
		case value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	for _, source := range merged {
		eachEntry(resolve(source), visit)
	}
}

// find follows a path such as spec.items[0].name as far as it exists. A key may hold dots, and may be in brackets.
func find(node *yaml.Node, path string) (found *yaml.Node, line int) {
	found, line = resolve(node), node.Line
	for {
		path = strings.TrimLeft(path, ".[]")
		var step string
		var next *yaml.Node
		if found.Kind == yaml.SequenceNode {
			step = path[:len(path)-len(strings.TrimLeft(path, "0123456789"))]
			if i, err := strconv.Atoi(step); err == nil && i < len(found.Content) {
				next, line = resolve(found.Content[i]), found.Content[i].Line
			}
		}
		eachEntry(found, func(key, value *yaml.Node) {
			rest, matches := strings.CutPrefix(path, key.Value)
			if matches && len(key.Value) > len(step) && (rest == "" || strings.ContainsAny(rest[:1], ".[]")) {
				step, next, line = key.Value, value, key.Line
			}
		})
		if next == nil {
			return found, line
		}
		found, path = next, path[len(step):]
	}
}
