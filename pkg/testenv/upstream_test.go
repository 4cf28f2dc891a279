package testenv

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

func decode[T any](t *testing.T, text string) *T {
	var value T
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return &value
}

func TestSchemaGaps(t *testing.T) {
	for name, tc := range map[string]struct {
		ours, theirs string
		want         []string
	}{
		"ours may have more":  {`{properties: {a: {type: string}, b: {}}}`, `{properties: {a: {type: string}}}`, nil},
		"a missing field":     {`{}`, `{properties: {a: {type: string}}}`, []string{"K.a is missing"}},
		"a type in a list":    {`{items: {type: string}}`, `{items: {type: integer}}`, []string{`K[] has type "string", not "integer"`}},
		"a field in a map":    {`{additionalProperties: {}}`, `{additionalProperties: {properties: {a: {}}}}`, []string{"K.*.a is missing"}},
		"free-form is pruned": {`{}`, `{x-kubernetes-preserve-unknown-fields: true}`, []string{"K drops unknown fields"}},
	} {
		got := schemaGaps("K", decode[apiextensionsv1.JSONSchemaProps](t, tc.ours), decode[apiextensionsv1.JSONSchemaProps](t, tc.theirs))
		assert.Equal(t, tc.want, got, name)
	}
}

func TestLostValues(t *testing.T) {
	for name, tc := range map[string]struct {
		sent, stored string
		want         []string
	}{
		"defaults and nulls are no loss": {`{a: 1, b: null}`, `{a: 1, c: 2}`, nil},
		"a pruned field":                 {`{a: [{b: 1}]}`, `{a: [{}]}`, []string{"o.a[0].b"}},
		"a changed value":                {`{a: "1"}`, `{a: 1}`, []string{"o.a"}},
		"a shorter list":                 {`{a: [1, 2]}`, `{a: [1]}`, []string{"o.a"}},
	} {
		assert.Equal(t, tc.want, lostValues("o", *decode[any](t, tc.sent), *decode[any](t, tc.stored)), name)
	}
}
