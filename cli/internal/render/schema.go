package render

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// checkSchemas is not left to Helm, which quotes the values and fetches any URL or file that a schema refers to.
func (r *rendering) checkSchemas(c *chart.Chart, values map[string]any) error {
	disabled := r.HelmRelease.GetUpgrade().DisableSchemaValidation
	if r.installs() {
		disabled = r.HelmRelease.GetInstall().DisableSchemaValidation
	}
	if len(c.Schema) > 0 && !disabled {
		schema, err := r.compile(c.Schema)
		if err != nil {
			return fmt.Errorf("the values schema of %s is invalid: %w", c.Name(), err)
		}
		if schema == nil {
			r.note("the values schema of " + c.Name() + " refers to another document, and is not checked")
		} else if invalid, found := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); found {
			broken := slices.Compact(slices.Sorted(slices.Values(violations(invalid))))
			return fmt.Errorf("the values break the schema of %s: %s", c.Name(), strings.Join(broken, "; "))
		}
	}
	for _, subchart := range c.Dependencies() {
		if own, given := values[subchart.Name()].(map[string]any); given {
			if err := r.checkSchemas(subchart, own); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worker) compile(text []byte) (*jsonschema.Schema, error) {
	if schema, known := w.schemas[string(text)]; known {
		return schema, nil
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	const location = "file:///values.schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(location)
	if _, external := errors.AsType[*jsonschema.LoadURLError](err); err != nil && !external {
		return nil, err
	}
	w.schemas[string(text)] = schema
	return schema, nil
}

func violations(invalid *jsonschema.ValidationError) (found []string) {
	for _, cause := range invalid.Causes {
		found = append(found, violations(cause)...)
	}
	if len(found) > 0 {
		return found
	}
	switch invalid.ErrorKind.(type) {
	case *kind.Type, *kind.Required, *kind.AdditionalProperties, *kind.Enum: // their messages quote no value
		return []string{invalid.Error()}
	}
	location, rule := strings.Join(invalid.InstanceLocation, "/"), strings.Join(invalid.ErrorKind.KeywordPath(), "/")
	return []string{fmt.Sprintf("at '/%s': breaks the rule %q", location, rule)}
}
