package diff

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Action is what happens to an object or a field.
type Action string

// The actions.
const (
	Create Action = "create"
	Delete Action = "delete"
	// Abandon is for an object that leaves the release but that Helm does not delete.
	Abandon Action = "abandon"
	Update  Action = "update"
	// Regenerate is for a field that gets a new random value or time at each upgrade.
	Regenerate Action = "regenerate"
)

// What is printed in place of a value.
const (
	Withheld  = "(withheld)"
	Generated = "(generated)"
	Checksum  = "(checksum)"
)

// Change is one object that comes or goes, or one field of an object that stays.
type Change struct {
	Action Action `json:"action"`
	Kind   string `json:"kind"`
	// Namespace is empty for the release's own.
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Template  string `json:"template,omitempty"`
	Hook      bool   `json:"hook,omitempty"`
	Field     string `json:"field,omitempty"`
	// From and To are YAML, or the text itself for a string of several lines. One is empty where the field is absent.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Immutable reports that the API server would refuse the update.
	Immutable bool `json:"immutable,omitempty"`
	// Key and Path are the object and the field with nothing withheld, and so are never encoded.
	Key, Path string `json:"-"`
}

// Objects returns what turns before into after, ordered by object.
func Objects(before, after []Object) (changes []Change) {
	old, next := ByKey(before), ByKey(after)
	for _, key := range sortedKeys(old, next) {
		from, existed := old[key]
		to, exists := next[key]
		switch {
		case !existed:
			change := to.change(Create)
			change.To = format(to.Shown)
			changes = append(changes, change)
		case !exists && from.IsHook():
			changes = append(changes, from.change(Abandon))
		case !exists:
			changes = append(changes, from.change(Delete))
		default:
			changes = append(changes, Fields(from, to)...)
		}
	}
	return changes
}

// Fields returns the differences between two versions of one object.
func Fields(from, to Object) (changes []Change) {
	immutable := immutableFields(from)
	walk("", "", node{from.Body, from.Shown, true, true}, node{to.Body, to.Shown, true, true}, func(path, shownPath, a, b string, alike bool) {
		change := to.change(Update)
		change.Path, change.Field, change.From, change.To = path, strings.TrimPrefix(shownPath, "."), a, b
		change.Immutable = !alike && slices.ContainsFunc(immutable, func(field string) bool { return within(path, "."+field) })
		changes = append(changes, change)
	})
	return changes
}

func (o Object) change(action Action) Change {
	// The file starts with the chart's name, which is not part of a template's identity.
	_, template, _ := strings.Cut(o.File, "/")
	change := Change{
		Action: action, Kind: o.Text("kind"), Name: o.ShownText("metadata", "name"), Template: template, Hook: o.IsHook(), Key: o.Key(),
	}
	if o.Namespace != "" {
		change.Namespace = o.ShownText("metadata", "namespace")
	}
	return change
}

// Title names the object as a change to it does.
func (o Object) Title() string { return o.change(Update).Title() }

func within(path, field string) bool {
	rest, found := strings.CutPrefix(path, field)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// node is a place in an object's Body, with the same place in its Shown.
type node struct {
	value, shown       any
	present, printable bool
}

func (n node) String() string {
	switch {
	case !n.present:
		return ""
	case !n.printable:
		return Withheld
	}
	return format(n.shown)
}

// child is a node with the step that leads to it, as that may be printed.
type child struct {
	node
	step string
}

func walk(path, shownPath string, a, b node, report func(path, shownPath, from, to string, alike bool)) {
	if reflect.DeepEqual(a.value, b.value) {
		return
	}
	aSteps, aChildren := children(a)
	bSteps, bChildren := children(b)
	// A map that comes or goes is reported key by key, so that the keys of a Secret are named.
	_, aIsMap := a.value.(map[string]any)
	_, bIsMap := b.value.(map[string]any)
	alike := len(aSteps) > 0 && len(bSteps) > 0 && aIsMap == bIsMap && isPosition(aSteps[0]) == isPosition(bSteps[0])
	oneMap := (aIsMap || a.value == nil) && (bIsMap || b.value == nil) && len(aSteps)+len(bSteps) > 0
	if !alike && !oneMap {
		report(path, shownPath, a.String(), b.String(), storedAlike(path, a.value, b.value))
		return
	}
	for _, step := range sortedKeys(aChildren, bChildren) {
		from, to := aChildren[step], bChildren[step]
		shownStep := cmp.Or(to.step, from.step)
		if from.step == "."+Withheld {
			shownStep = from.step
		}
		walk(path+step, shownPath+shownStep, from.node, to.node, report)
	}
	if from, to := order(aSteps, aChildren, bChildren), order(bSteps, bChildren, aChildren); !slices.Equal(from[0], to[0]) {
		report(path, shownPath+" (order)", strings.Join(from[1], " "), strings.Join(to[1], " "), false)
	}
}

// order returns the steps that both sides have, and how they are printed.
func order(steps []string, own, other map[string]child) (shared [2][]string) {
	for _, step := range steps {
		if _, both := other[step]; both {
			shared[0], shared[1] = append(shared[0], step), append(shared[1], own[step].step)
		}
	}
	return shared
}

var (
	plainKey = regexp.MustCompile(`^[\w-]+$`)
	position = regexp.MustCompile(`^\[\d+\]$`)
)

func isPosition(step string) bool { return position.MatchString(step) }

// children splits a map by key, and a list of maps by the items' names or else by position. Other values have none.
func children(n node) (steps []string, bySteps map[string]child) {
	bySteps = map[string]child{}
	add := func(step string, c node, stepPrintable bool) {
		steps, bySteps[step] = append(steps, step), child{c, step}
		if !stepPrintable {
			bySteps[step] = child{c, "." + Withheld}
		}
	}
	switch value := n.value.(type) {
	case map[string]any:
		shown, _ := n.shown.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			step := "." + key
			if !plainKey.MatchString(key) {
				step = fmt.Sprintf("[%q]", key)
			}
			item, printable := shown[key]
			add(step, node{value[key], item, true, printable}, printable)
		}
	case []any:
		shown, _ := n.shown.([]any)
		named := uniquelyNamed(value)
		for i, item := range value {
			if _, isMap := item.(map[string]any); !isMap {
				return nil, nil
			}
			c := node{value: item, present: true, printable: i < len(shown)}
			if c.printable {
				c.shown = shown[i]
			}
			if named {
				add("["+nameOf(item)+"]", c, nameOf(c.shown) == nameOf(item))
			} else {
				add(fmt.Sprintf("[%d]", i), c, true)
			}
		}
	}
	return steps, bySteps
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

func uniquelyNamed(items []any) bool {
	names := map[string]bool{"": true}
	for _, item := range items {
		names[nameOf(item)] = true
	}
	return len(names) == len(items)+1
}

func sortedKeys[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

func format(value any) string {
	if text, isText := value.(string); isText && strings.Contains(text, "\n") {
		return text
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	_ = encoder.Encode(value) // JSON values always encode
	return strings.TrimSuffix(out.String(), "\n")
}
