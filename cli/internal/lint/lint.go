// Package lint runs the checks that need no cluster: first a kind's schema, then its operator's own.
package lint

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/manifest"
)

// Result is the verdict on an input.
type Result struct {
	// Objects counts those that were checked, and Skipped those of unrelated kinds.
	Objects  int                `json:"objects"`
	Skipped  int                `json:"skipped"`
	Findings []manifest.Finding `json:"findings"`
}

// Count returns the number of findings of one severity.
func (r Result) Count(severity manifest.Severity) (n int) {
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			n++
		}
	}
	return n
}

// checker collects the findings about one object.
type checker struct {
	manifest.Object
	// typed is set once the object is known to fit its schema.
	typed    client.Object
	findings []manifest.Finding
	// misshapen means that further checks would only repeat what was found.
	misshapen bool
}

func (c *checker) fail(path, format string, args ...any) {
	c.findings = append(c.findings, c.Finding(manifest.Error, path, format, args...))
}

func (c *checker) warn(path, format string, args ...any) {
	c.findings = append(c.findings, c.Finding(manifest.Warning, path, format, args...))
}

// Check returns all findings, those from reading included. It changes nothing in the input.
func Check(in *manifest.Input) Result {
	result := Result{Objects: len(in.Objects), Skipped: in.Skipped, Findings: append([]manifest.Finding{}, in.Findings...)}
	checkers, byTitle := make([]*checker, len(in.Objects)), map[string]*checker{}
	for i, obj := range in.Objects {
		c := &checker{Object: obj}
		if obj.Kind.HoldsData() {
			c.checkData()
		} else {
			c.checkSchema()
		}
		if first := byTitle[obj.Title()]; first != nil && first.File == obj.File && obj.GetName() != "" {
			c.warn("metadata.name", "%s is also on line %d; the last one counts", obj.Title(), first.Finding("", "metadata.name", "").Line)
		}
		checkers[i], byTitle[obj.Title()] = c, c
	}
	for _, c := range checkers {
		c.checkSettings()
		if c.typed != nil {
			c.askOperator(byTitle)
		}
		result.Findings = append(result.Findings, c.findings...)
	}
	result.Findings = manifest.Sort(result.Findings)
	return result
}

// Typed returns an object as its Go type.
func Typed(kind *kinds.Kind, fields map[string]any) (client.Object, error) {
	typed, newErr := kinds.Scheme().New(kind.GroupVersionKind)
	text, encodeErr := json.Marshal(fields)
	if err := errors.Join(newErr, encodeErr); err != nil {
		return nil, err
	}
	return typed.(client.Object), json.Unmarshal(text, typed)
}

// suggest returns the end of a sentence about a name that is not among the known ones.
func suggest(name string, known []string) string {
	nearest := kinds.Nearest(name, known)
	if i := slices.IndexFunc(known, func(k string) bool { return sharePrefix(name, k) }); nearest == "" && i >= 0 {
		nearest = known[i]
	}
	if nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the fields here are " + strings.Join(known, ", ")
}

// sharePrefix pairs such names as dependsOn and dependencies.
func sharePrefix(a, b string) bool {
	const letters = 5
	return len(a) >= letters && len(b) >= letters && strings.EqualFold(a[:letters], b[:letters])
}
