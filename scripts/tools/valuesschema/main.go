// Valuesschema reads a chart's values.yaml and prints a JSON schema that rejects unknown keys and wrong types.
// An empty map accepts any keys, and a null accepts any value.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"sigs.k8s.io/yaml"
)

// passedThrough names the values that go to Kubernetes as they are, whatever their defaults hold.
var passedThrough = []string{"resources", "podSecurityContext", "securityContext"}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "valuesschema:", err)
		os.Exit(1)
	}
}

func run() error {
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	// Helm itself adds these two: the library chart's values, and a parent chart's globals.
	values := map[string]any{"common": map[string]any{}, "global": map[string]any{}}
	if err := yaml.Unmarshal(text, &values); err != nil {
		return err
	}
	schema := schemaOf("", values)
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(schema)
}

func schemaOf(key string, value any) map[string]any {
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 || slices.Contains(passedThrough, key) {
			return map[string]any{"type": "object"}
		}
		properties := map[string]any{}
		for name, item := range value {
			properties[name] = schemaOf(name, item)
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
