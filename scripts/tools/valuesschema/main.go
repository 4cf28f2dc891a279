// Valuesschema reads a chart's values.yaml and prints a JSON schema that rejects unknown keys and wrong types.
// An empty map accepts any keys, and a null accepts any value. Each argument is a file that maps the dotted paths
// of values to schemas, which replace the inferred ones.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

type constraints map[string]map[string]any

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "valuesschema:", err)
		os.Exit(1)
	}
}

func run(files []string) error {
	given := constraints{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := yaml.Unmarshal(text, &given); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	// Helm itself adds these two: the library chart's values, and a parent chart's globals.
	values := map[string]any{"common": map[string]any{}, "global": map[string]any{}}
	if err := yaml.Unmarshal(text, &values); err != nil {
		return err
	}
	schema := given.schemaOf("", values)
	if len(given) > 0 {
		return fmt.Errorf("constraints on values that do not exist: %v", slices.Sorted(maps.Keys(given)))
	}
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(schema)
}

// schemaOf removes the constraints that it uses.
func (c constraints) schemaOf(path string, value any) map[string]any {
	if schema, ok := c[path]; ok {
		delete(c, path)
		return schema
	}
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 {
			return map[string]any{"type": "object"}
		}
		properties := map[string]any{}
		for name, item := range value {
			properties[name] = c.schemaOf(strings.TrimPrefix(path+"."+name, "."), item)
		}
		return map[string]any{"type": "object", "additionalProperties": false, "properties": properties}
	case []any:
		return map[string]any{"type": "array"}
	case string:
		return map[string]any{"type": "string"}
	case bool:
		return map[string]any{"type": "boolean"}
	case float64:
		return map[string]any{"type": "integer"}
	}
	return map[string]any{}
}
