package kinds

import (
	"context"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// Schema defaults and validates objects with the API server's own code.
type Schema struct {
	Structure *schema.Structural

	openAPI validation.SchemaValidator
	rules   func() *cel.Validator
}

func compile(published *apiextensionsv1.JSONSchemaProps) *Schema {
	var props apiextensions.JSONSchemaProps
	utilruntime.Must(apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(published, &props, nil))
	structure, err := schema.NewStructural(&props)
	utilruntime.Must(err)
	openAPI, _, err := validation.NewSchemaValidator(&props)
	utilruntime.Must(err)
	return &Schema{structure, openAPI, sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structure, true, celconfig.PerCallLimit) })}
}

// Default drops the nulls in obj and fills in the defaults.
func (s *Schema) Default(obj map[string]any) {
	defaulting.PruneNonNullableNullsWithoutDefaults(obj, s.Structure)
	defaulting.Default(obj, s.Structure)
}

// Validate returns why the API server would refuse to create obj, which has its defaults.
func (s *Schema) Validate(obj map[string]any) field.ErrorList {
	faults := append(validation.ValidateCustomResource(nil, obj, s.openAPI), listtype.ValidateListSetsAndMaps(nil, s.Structure, obj)...)
	if len(faults) == 0 { // the rules assume the rest
		faults, _ = s.rules().Validate(context.Background(), nil, s.Structure, obj, nil, celconfig.RuntimeCELCostBudget)
	}
	return faults
}
