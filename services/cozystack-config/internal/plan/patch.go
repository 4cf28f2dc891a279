package plan

import (
	"maps"
	"slices"
)

// Patch is a JSON merge patch. It is built field by field rather than by comparing
// objects, because cached objects are partial. The nil Patch changes nothing.
type Patch map[string]any

// Set sets the value at a path. A nil value removes the field.
func (p *Patch) Set(value any, path ...string) {
	if *p == nil {
		*p = Patch{}
	}
	if len(path) == 1 {
		(*p)[path[0]] = value
		return
	}
	child, _ := (*p)[path[0]].(Patch)
	child.Set(value, path[1:]...)
	(*p)[path[0]] = child
}

// Get returns the value at a path, or nil.
func (p Patch) Get(path ...string) any {
	if len(path) == 1 {
		return p[path[0]]
	}
	child, _ := p[path[0]].(Patch)
	return child.Get(path[1:]...)
}

// Fields lists the paths that the patch changes.
func (p Patch) Fields() []string {
	var fields []string
	for _, key := range slices.Sorted(maps.Keys(p)) {
		child, nested := p[key].(Patch)
		if !nested {
			fields = append(fields, key)
		}
		for _, field := range child.Fields() {
			fields = append(fields, key+"."+field)
		}
	}
	return fields
}

// change sets a string that differs, and removes one that should be empty.
func (p *Patch) change(have, want string, path ...string) {
	switch want {
	case have:
	case "":
		p.Set(nil, path...)
	default:
		p.Set(want, path...)
	}
}
