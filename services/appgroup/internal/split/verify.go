package split

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// verify renders the parts, and refuses unless their objects are exactly the whole's.
func (r *renderer) verify(ctx context.Context, whole rendering, parts []Part) ([]rendering, error) {
	var rendered []rendering
	var union []helmchart.Object
	var causes []string
	for _, part := range parts {
		one, err := r.part(ctx, part)
		if err != nil {
			return nil, refusef("%s does not render by itself: %v", partName(part.Subchart), err)
		}
		if call := one.unrecorded; call != nil {
			causes = append(causes, fmt.Sprintf(
				"%s would generate its own value with %s, where the whole chart shares one between its parts: set it in the values",
				call.template, call.function))
		}
		rendered = append(rendered, one)
		union = append(union, one.objects...)
	}
	if found := append(abridge(differences(whole.objects, union)), abridge(causes)...); len(found) > 0 {
		return nil, refusef("splitting would change the result: %s", strings.Join(found, "; "))
	}
	return rendered, nil
}

// differences names objects and fields, but never a value, which may be a secret.
func differences(whole, split []helmchart.Object) []string {
	type identity struct{ file, name string }
	unmatched := map[identity][]helmchart.Object{}
	for _, o := range split {
		id := identity{o.File, title(o)}
		unmatched[id] = append(unmatched[id], o)
	}
	var found []string
	for _, want := range whole {
		id := identity{want.File, title(want)}
		if len(unmatched[id]) == 0 {
			found = append(found, fmt.Sprintf("%s (%s) would be missing", title(want), want.File))
			continue
		}
		got := unmatched[id][0]
		unmatched[id] = unmatched[id][1:]
		if !reflect.DeepEqual(want.Body, got.Body) {
			field := strings.TrimPrefix(firstDifference(want.Body, got.Body), ".")
			found = append(found, fmt.Sprintf("%s (%s) would differ at %s", title(want), want.File, field))
		}
	}
	for _, o := range split {
		if id := (identity{o.File, title(o)}); len(unmatched[id]) > 0 {
			delete(unmatched, id)
			found = append(found, fmt.Sprintf("%s (%s) would be added", title(o), o.File))
		}
	}
	return found
}

// firstDifference returns a path, such as ".spec.ports[0].name", into two values that differ.
func firstDifference(a, b any) string {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		if !ok {
			return ""
		}
		for _, key := range append(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b))...) {
			inA, okA := a[key]
			inB, okB := b[key]
			if okA != okB || !reflect.DeepEqual(inA, inB) {
				return "." + key + firstDifference(inA, inB)
			}
		}
	case []any:
		b, _ := b.([]any)
		for i := range min(len(a), len(b)) {
			if !reflect.DeepEqual(a[i], b[i]) {
				return fmt.Sprintf("[%d]%s", i, firstDifference(a[i], b[i]))
			}
		}
	}
	return ""
}

// abridge keeps a list short enough for a status message.
func abridge(items []string) []string {
	const shown = 3
	if len(items) <= shown {
		return items
	}
	return append(items[:shown:shown], fmt.Sprintf("and %d more", len(items)-shown))
}
