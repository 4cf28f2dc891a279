package lint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (c *checker) checkSchema() {
	fields, root := c.DeepCopy().Object, *c.Kind.Schema().Structure
	delete(fields, "status") // the API server ignores it too
	root.Properties = maps.Clone(root.Properties)
	root.Properties["metadata"] = metadataSchema
	c.checkShape("", fields, &root)
	if c.misshapen {
		return
	}

	c.Kind.Schema().Default(fields)
	faults := c.Kind.Schema().Validate(fields)
	for _, fault := range faults {
		c.report(fault)
	}
	if len(faults) > 0 {
		return
	}
	typed, err := Typed(c.Kind, fields)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		c.fail(mismatch.Field, "%s does not fit the type %s", mismatch.Field, mismatch.Type)
		return
	} else if err != nil {
		c.fail("", "a time, a quantity or base64 data in this object is malformed")
		return
	}
	c.typed = typed

	if !c.Kind.Namespaced {
		typed.SetNamespace("") // as kubectl does
	}
	if typed.GetName() == "" {
		c.fail("metadata", "metadata.name is required")
		return
	}
	for _, fault := range apivalidation.ValidateObjectMetaAccessor(typed, typed.GetNamespace() != "", apivalidation.NameIsDNSSubdomain,
		field.NewPath("metadata")) {
		// These are names and labels, which are no secret. The path does not say which label.
		if bad, ok := fault.BadValue.(string); ok && bad != "" {
			c.fail(c.placeOf(fault.Field, bad), "%s: %.80q is not valid: %s", fault.Field, bad, withoutRegex.ReplaceAllString(fault.Detail, ""))
		} else {
			c.report(fault)
		}
	}
}

// placeOf narrows the path of a map of strings to the entry that has text as its key or value.
func (c *checker) placeOf(path, text string) string {
	for _, key := range slices.Sorted(maps.Keys(c.typed.GetLabels())) {
		if path == "metadata.labels" && c.typed.GetLabels()[key] == text {
			return path + "." + key
		}
	}
	return path + "." + text
}

var (
	withoutRegex = regexp.MustCompile(` \(e\.g\..*`)
	// withoutValue matches the one kind of detail that quotes the value.
	withoutValue = regexp.MustCompile(`(?s)(must be of type \S+): .*`)
)

func (c *checker) report(fault *field.Error) {
	path := strings.TrimPrefix(fault.Field, "<nil>")
	detail := withoutValue.ReplaceAllString(strings.TrimPrefix(fault.Detail, path+" in body "), "$1")
	if fault.Type == field.ErrorTypeRequired && detail == "" {
		c.fail(path, "%s is required", path)
	} else {
		c.fail(path, "%s: %s", cmp.Or(path, c.Kind.Kind), cmp.Or(detail, strings.ToLower(fault.Type.String())))
	}
}

// metadataSchema is what a CRD leaves to the API server.
var metadataSchema = func() schema.Structural {
	text, anything := schema.Structural{Generic: schema.Generic{Type: "string"}}, schema.Structural{Extensions: schema.Extensions{XPreserveUnknownFields: true}}
	texts := schema.Structural{Generic: schema.Generic{Type: "object"}, AdditionalProperties: &schema.StructuralOrBool{Structural: &text}}
	fields := map[string]schema.Structural{"name": text, "namespace": text, "labels": texts, "annotations": texts}
	for name := range strings.FieldsSeq(`generateName selfLink uid resourceVersion generation creationTimestamp
		deletionTimestamp deletionGracePeriodSeconds ownerReferences finalizers managedFields`) {
		fields[name] = anything
	}
	return schema.Structural{Generic: schema.Generic{Type: "object"}, Properties: fields}
}()

var typeNames = map[string]string{
	"object": "a map", "array": "a list", "string": "text", "boolean": "true or false", "integer": "a whole number", "number": "a number",
}

func typeOf(value any) string {
	switch value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case int64:
		return "integer"
	}
	return "number"
}

// checkShape finds unknown fields and wrong types. The API server's code would too, but not the remedy.
// A nil schema accepts anything.
func (c *checker) checkShape(path string, value any, s *schema.Structural) {
	if value == nil {
		return
	}
	s = cmp.Or(s, &schema.Structural{Extensions: schema.Extensions{XPreserveUnknownFields: true}})
	if !c.checkType(path, value, s.Type) {
		c.misshapen = true
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			c.checkShape(fmt.Sprintf("%s[%d]", path, i), item, s.Items)
		}
	case map[string]any:
		for name, child := range value {
			at := strings.TrimPrefix(path+"."+name, ".")
			switch property, known := s.Properties[name]; {
			case known:
				c.checkShape(at, child, &property)
			case s.AdditionalProperties != nil:
				c.checkShape(at, child, s.AdditionalProperties.Structural)
			case s.XPreserveUnknownFields:
				c.checkShape(at, child, nil)
			default:
				c.misshapen = true
				c.fail(at, "unknown field %.200q; %s", at, suggest(name, slices.Sorted(maps.Keys(s.Properties))))
			}
		}
	}
}

// versionField matches the only fields whose content a message may quote.
var versionField = regexp.MustCompile(`(?i)(version|\btag)$`)

func (c *checker) checkType(path string, value any, want string) (fits bool) {
	got := typeOf(value)
	numeric := got == "integer" || got == "number"
	switch {
	case want == "":
		if numeric && versionField.MatchString(path) && c.Spelling(path) != fmt.Sprint(value) {
			c.warn(path, "%s: %s is read as the number %v; write %[2]q", path, c.Spelling(path), value)
		}
		return true
	case got == want || (numeric && want == "number"):
		return true
	case want == "string" && numeric && versionField.MatchString(path):
		c.fail(path, "%s: %s is read as the number %v; write %[2]q", path, c.Spelling(path), value)
	case want == "string" && (numeric || got == "boolean"):
		c.fail(path, "%s must be text, and is read as %s; put it in quotes", path, typeNames[got])
	default:
		c.fail(path, "%s must be %s, not %s", path, typeNames[want], typeNames[got])
	}
	return false
}
