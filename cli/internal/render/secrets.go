package render

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quintet-dev/quintet/cli/internal/diff"
)

// This file finds out which values are secret: those that a Secret supplies, those whose name says so, and those on
// which a Secret's data depends. What either side of a comparison finds holds for both.

var (
	secretName = regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|dsn|salt|keys?( |$)`)
	// plainName is for a value that only points to a secret, or that lies beside one.
	plainName = regexp.MustCompile(`(?i)^existing|pullsecret|topologykey|(name|ref|file|path|image|repository|tag|version)s?$`)
)

// hasSecretName asks more of a chart's default, as most charts have a few harmless ones beside a secret or under "key".
func (n node) hasSecretName(given bool) bool {
	says := func(name string) bool { return secretName.MatchString(name) && !plainName.MatchString(name) }
	if !given {
		return says(n.name) && n.name != "key"
	}
	return says(n.name) || (says(n.holder) && !plainName.MatchString(n.name))
}

// maxProbes bounds the renderings spent on a chart whose Secrets depend on very many values.
const maxProbes = 48

func (r *rendering) findSecrets() {
	if r.values == nil || r.job.Offline {
		return
	}
	r.searchValues(variant{lenient: true})
	// Many charts keep the data of a Secret that exists, and take it from the values only at first.
	if r.readSecret {
		r.searchValues(variant{lenient: true, noLookups: true})
	}
}

func (r *rendering) searchValues(v variant) {
	objects := r.objects
	if r.err != nil || v.noLookups {
		objects, _ = r.run(v) // if this fails, the other side has to tell
	}
	data, given := secretData(objects), leaves(r.values)
	all, joined := maps.Clone(given), strings.Join(data, "\n")
	maps.Copy(all, r.withDefaults)
	var suspects []string
	for path, leaf := range all {
		_, isGiven := given[path]
		_, isBool := leaf.value.(bool)
		switch text := fmt.Sprint(leaf.value); {
		case isBool || text == "" || r.secrets.Has(path):
		case leaf.hasSecretName(isGiven):
			r.secrets.Insert(path)
		case len(data) == 0 || r.chart.switches[text]:
		// A large chart has too many defaults to try them all, and whoever can read the chart knows them.
		case isGiven || (strings.Contains(joined, text) && !plainName.MatchString(leaf.name)):
			suspects = append(suspects, path)
		}
	}
	slices.Sort(suspects)
	r.bisect(v, suspects, data)
}

// bisect marks those of the suspects on which data depends.
func (r *rendering) bisect(v variant, suspects, data []string) {
	if len(suspects) == 0 {
		return
	}
	v.masked = sets.New(suspects...)
	r.probes++
	if objects, err := r.runWithout(v); err == nil && slices.Equal(secretData(objects), data) {
		return
	}
	if len(suspects) == 1 || r.probes >= maxProbes {
		r.secrets.Insert(suspects...)
		return
	}
	r.bisect(v, suspects[:len(suspects)/2], data)
	r.bisect(v, suspects[len(suspects)/2:], data)
}

// secretData returns the values in the Secrets among objects, in order.
func secretData(objects []diff.Object) (data []string) {
	for _, o := range objects {
		if !o.IsSecret() {
			continue
		}
		for _, leaf := range leaves(o.Field("stringData")) {
			data = append(data, fmt.Sprint(leaf.value))
		}
		for _, leaf := range leaves(o.Field("data")) {
			decoded, _ := base64.StdEncoding.DecodeString(fmt.Sprint(leaf.value))
			data = append(data, fmt.Sprint(leaf.value), string(decoded))
		}
	}
	slices.Sort(data)
	return data
}

// node is a place in a tree of JSON values.
type node struct {
	// path tells it from all others. key is empty for the item of a list.
	path, key string
	// name is the key, or for an item the list's key and the item's own name. holder is the name of what it lies in.
	name, holder string
	value        any
}

// mapTree returns a copy of a tree, in which replace has chosen each value from the top down. A nil leaves a key out.
func mapTree(at node, replace func(node) any) any {
	switch value := replace(at).(type) {
	case map[string]any:
		replaced := make(map[string]any, len(value))
		for key, item := range value {
			if next := mapTree(node{at.path + "\x00" + key, key, key, at.name, item}, replace); next != nil || item == nil {
				replaced[key] = next
			}
		}
		return replaced
	case []any:
		replaced := make([]any, len(value))
		for i, item := range value {
			fields, _ := item.(map[string]any)
			name := strings.TrimSpace(at.name + " " + diff.NewObject(fields).Text("name"))
			replaced[i] = mapTree(node{fmt.Sprint(at.path, "\x00", i), "", name, at.holder, item}, replace)
		}
		return replaced
	default:
		return value
	}
}

// leaves returns the strings, numbers and booleans of a tree, by path.
func leaves(tree any) map[string]node {
	found := map[string]node{}
	mapTree(node{value: tree}, func(n node) any {
		switch n.value.(type) {
		case map[string]any, []any, nil:
		default:
			found[n.path] = n
		}
		return n.value
	})
	return found
}
