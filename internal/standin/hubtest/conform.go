package hubtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
)

func conformJSON(schema *openapi3.Schema, text []byte) error {
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return err
	}
	return conform(schema, value, "body")
}

// conform checks decoded JSON against a schema, but by other rules than OpenAPI's: a field that the schema does not name
// is a fault, and a missing one is not. Without their required fields alternatives overlap, so oneOf is read as anyOf.
func conform(schema *openapi3.Schema, value any, at string) error {
	var faults []error
	for _, s := range shapes(schema) {
		err := s.conform(value, at)
		if err == nil {
			return nil
		}
		if !slices.ContainsFunc(faults, func(seen error) bool { return seen.Error() == err.Error() }) {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}

// A shape is one way to satisfy a schema: parts that all apply, and whose fields add up.
type shape []*openapi3.Schema

func shapes(schema *openapi3.Schema) []shape {
	own := *schema
	own.AllOf, own.AnyOf, own.OneOf, own.Discriminator = nil, nil, nil, nil
	all := []shape{{&own}}
	times := func(choices ...*openapi3.SchemaRef) {
		var product []shape
		for _, choice := range choices {
			for _, right := range shapes(choice.Value) {
				for _, left := range all {
					product = append(product, slices.Concat(left, right))
				}
			}
		}
		if len(choices) > 0 {
			all = product
		}
	}
	for _, part := range schema.AllOf {
		times(part)
	}
	times(schema.AnyOf...)
	times(schema.OneOf...)
	return all
}

func (s shape) conform(value any, at string) error {
	if value == nil {
		if slices.ContainsFunc(s, func(part *openapi3.Schema) bool { return part.Nullable }) {
			return nil
		}
		return fmt.Errorf("%s may not be null", at)
	}
	for _, part := range s {
		if err := conformPart(part, value, at); err != nil {
			return err
		}
	}
	object, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if err := s.conformField(name, object[name], at+"."+name); err != nil {
			return err
		}
	}
	return nil
}

// conformPart checks all but the fields of an object.
func conformPart(part *openapi3.Schema, value any, at string) error {
	switch value := value.(type) {
	case map[string]any:
		if !part.Type.Permits(openapi3.TypeObject) {
			return fmt.Errorf("%s may not be an object", at)
		}
		return nil
	case []any:
		if !part.Type.Permits(openapi3.TypeArray) {
			return fmt.Errorf("%s may not be an array", at)
		}
		for i := 0; i < len(value) && part.Items != nil; i++ {
			if err := conform(part.Items.Value, value[i], fmt.Sprintf("%s[%d]", at, i)); err != nil {
				return err
			}
		}
		return nil
	case string:
		if part.Format == "uri" { // kin-openapi does not know this format.
			if u, err := url.Parse(value); err != nil || !u.IsAbs() {
				return fmt.Errorf("%s: %q is not a URI", at, value)
			}
		}
	}
	return brief(at, part.VisitJSON(value))
}

func (s shape) conformField(name string, value any, at string) error {
	known, freeForm := false, true
	for _, part := range s {
		freeForm = freeForm && len(part.Properties) == 0
		field := part.Properties[name]
		if len(part.Properties) == 0 {
			field = part.AdditionalProperties.Schema
		}
		if field == nil {
			continue
		}
		known = true
		if err := conform(field.Value, value, at); err != nil {
			return err
		}
	}
	if !known && !freeForm {
		return fmt.Errorf("there is no field %s", at)
	}
	return nil
}

// brief leaves out the whole schema and the whole value, which kin-openapi prints with each error.
func brief(at string, err error) error {
	if e, ok := errors.AsType[*openapi3.SchemaError](err); ok {
		for _, name := range e.JSONPointer() {
			at += "." + name
		}
		return fmt.Errorf("%s: %s", at, e.Reason)
	}
	return err
}
