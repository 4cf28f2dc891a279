package render

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// A template can encode, cut or hash a secret, and a secret can be a common word, so the output is never searched for
// one. Instead the release is rendered again with every secret scrambled, and only what both renderings agree on is shown.

func (r *rendering) hasSecrets() bool {
	return len(r.secrets) > 0 || r.readSecret || r.Published != nil
}

// runWithout renders with some values scrambled or, as a chart may parse them, else with those left out.
func (r *rendering) runWithout(v variant) ([]diff.Object, error) {
	v.lenient = true
	if objects, err := r.run(v); err == nil {
		return objects, nil
	}
	v.omit = true
	return r.run(v)
}

// mask returns a copy of values without what the variant takes out. paths are the secrets in them.
func (r *rendering) mask(values map[string]any, paths sets.Set[string], v variant) map[string]any {
	public := v.conceal && r.Published != nil
	return mapTree(node{value: values}, func(n node) any {
		text, isText := n.value.(string)
		switch {
		case public && !r.Published[n.key] && !strings.Contains(r.chart.source, n.key):
			return nil
		case !paths.Has(n.path) && (!public || !isText || r.Published[text] || r.chart.switches[text]):
			return n.value
		case v.omit:
			return nil
		}
		return scramble(n.value)
	}).(map[string]any)
}

// withoutUnpublished leaves out the post-renderers and common metadata that have a string which is not published.
func (r *rendering) withoutUnpublished(spec helmv2.HelmReleaseSpec) helmv2.HelmReleaseSpec {
	unpublished := func(part any) (found bool) {
		var tree any
		text, _ := json.Marshal(part) // it was decoded from JSON
		_ = json.Unmarshal(text, &tree)
		for _, leaf := range leaves(tree) {
			text, isText := leaf.value.(string)
			found = found || (isText && !r.Published[text])
		}
		return found
	}
	spec.PostRenderers = slices.DeleteFunc(slices.Clone(spec.PostRenderers), func(p helmv2.PostRenderer) bool { return unpublished(p) })
	if unpublished(spec.CommonMetadata) {
		spec.CommonMetadata = nil
	}
	return spec
}

// scramble changes every letter and digit, and keeps the punctuation that gives a URL or a list its form.
func scramble(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return scrambleNumber(value)
	case float64:
		return float64(scrambleNumber(int64(value)))
	case string:
		scrambled := strings.Map(func(r rune) rune {
			for _, span := range [][2]rune{{'a', 'z'}, {'A', 'Z'}, {'0', '9'}} {
				if r >= span[0] && r <= span[1] {
					return span[0] + (r-span[0]+1)%(span[1]-span[0]+1)
				}
			}
			if unicode.IsSpace(r) || strings.ContainsRune(`.,:/@=-_"'{}[]`, r) {
				return r
			}
			return 'x'
		}, value)
		if scrambled == value && value != "" {
			return strings.Repeat("x", len(value))
		}
		return scrambled
	}
	return value
}

func scrambleNumber(n int64) int64 {
	scrambled, _ := strconv.ParseInt(scramble(strconv.FormatInt(n, 10)).(string), 10, 64) // too large gives the largest
	return scrambled
}

func scrambleSecret(secret map[string]any) {
	data, _ := secret["data"].(map[string]any)
	for key, value := range data {
		text, _ := value.(string)
		decoded, _ := base64.StdEncoding.DecodeString(text)
		data[key] = base64.StdEncoding.EncodeToString([]byte(scramble(string(decoded)).(string)))
	}
	// kubectl keeps a copy of the data there.
	unstructured.RemoveNestedField(secret, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
}

var sha256Sum = regexp.MustCompile(`^[0-9a-f]{64}$`)

// withhold sets what may be shown of each object. If no variant renders, that is only the kinds and templates.
func (r *rendering) withhold() {
	if r.Release == nil || r.job.Offline {
		return
	}
	safe := r.objects
	if r.hasSecrets() {
		var err error
		if safe, err = r.runWithout(variant{masked: r.secrets, conceal: true}); err != nil {
			r.note("the chart does not render without its secrets, so no field is known to be free of them and all are withheld")
		}
	}
	for i, twin := range r.twins(safe) {
		o := &r.objects[i]
		o.Shown = mapTree(node{value: agreed(o.Body, o.Body, twin.Body, diff.Withheld)}, func(n node) any {
			_, isMap := n.value.(map[string]any)
			switch text, _ := n.value.(string); {
			case o.IsSecret() && !isMap && (strings.HasPrefix(n.path, "\x00data") || strings.HasPrefix(n.path, "\x00stringData")):
				return diff.Withheld
			case sha256Sum.MatchString(text):
				// It says nothing to a reader, and differs between releases that are otherwise alike.
				return diff.Checksum
			}
			return n.value
		}).(map[string]any)
	}
}

// twins returns, for each object, its counterpart in another run, or an empty one. They are paired by their place in
// their template, as a name too can be secret or random.
func (r *rendering) twins(others []diff.Object) []diff.Object {
	byPlace := map[string][]diff.Object{}
	for _, o := range others {
		byPlace[o.File+o.API()] = append(byPlace[o.File+o.API()], o)
	}
	twins := make([]diff.Object, len(r.objects))
	for i, o := range r.objects {
		if left := byPlace[o.File+o.API()]; len(left) > 0 {
			twins[i], byPlace[o.File+o.API()] = left[0], left[1:]
		}
	}
	return twins
}

// agreed returns a copy of shown, with label wherever value and other differ, and without the keys that other lacks.
func agreed(shown, value, other any, label string) any {
	switch shown := shown.(type) {
	case map[string]any:
		fields, _ := value.(map[string]any)
		otherFields, _ := other.(map[string]any)
		result := make(map[string]any, len(shown))
		for key, item := range shown {
			if otherItem, found := otherFields[key]; found {
				result[key] = agreed(item, fields[key], otherItem, label)
			} else {
				result[label] = label
			}
		}
		return result
	case []any:
		items, _ := value.([]any)
		otherItems, _ := other.([]any)
		result := make([]any, len(shown))
		for i := range shown {
			result[i] = label
			if i < len(items) && i < len(otherItems) {
				result[i] = agreed(shown[i], items[i], otherItems[i], label)
			}
		}
		return result
	}
	if reflect.DeepEqual(value, other) || shown == diff.Withheld {
		return shown
	}
	return label
}

// plainError is an error of our own, which quotes no value.
type plainError struct{ error }

// failure returns the error if a rendering without the secrets gives the same one, and otherwise only its place.
func (r *rendering) failure() string {
	if r.err == nil {
		return ""
	}
	if _, plain := errors.AsType[plainError](r.err); plain || !r.hasSecrets() {
		return r.err.Error()
	}
	for _, omit := range []bool{false, true} {
		if _, err := r.run(variant{masked: r.secrets, conceal: true, omit: omit}); err != nil && err.Error() == r.err.Error() {
			return err.Error()
		}
	}
	const withheld = "the message is withheld, as it may quote a secret"
	// Helm names the template before it quotes anything.
	if position := helmchart.TemplatePosition.FindString(r.err.Error()); position != "" {
		return position + " fails; " + withheld
	}
	return withheld
}
