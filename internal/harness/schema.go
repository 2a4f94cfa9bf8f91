package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// promptWithSchema is for a CLI that has no other way to be given one.
func (j job) promptWithSchema() (string, error) {
	var schema bytes.Buffer
	err := json.Compact(&schema, j.schema)
	return fmt.Sprintf("%s\n\nYour last message is the answer: one JSON object that fits this JSON Schema.\n\n%s\n", strings.TrimRight(j.prompt, "\n"), &schema), err
}

// strictSchema returns the schema in the dialect of OpenAI's strict mode.
func (j job) strictSchema() (string, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(j.schema, &schema); err != nil {
		return "", err
	}
	text, err := json.Marshal(strict(&schema, false))
	return string(text), err
}

// strict requires every property, and makes the optional ones nullable. It keeps only a value's shape:
// a limit or a pattern, which the API would reject or enforce by cutting the text off, is left to Pawl's own check.
func strict(s *jsonschema.Schema, optional bool) *jsonschema.Schema {
	out := &jsonschema.Schema{Type: s.Type, Description: s.Description, Enum: slices.Clip(s.Enum)}
	if s.Title != "" {
		out.Description = strings.TrimSpace(s.Description + " It must be " + s.Title + ".")
	}
	if optional {
		out.Type, out.Types = "", []string{s.Type, "null"}
	}
	if optional && out.Enum != nil {
		out.Enum = append(out.Enum, nil)
	}
	if s.Items != nil {
		out.Items = strict(s.Items, false)
	}
	if s.Type == "object" {
		out.Properties, out.Required = map[string]*jsonschema.Schema{}, slices.Sorted(maps.Keys(s.Properties))
		out.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
		for name, property := range s.Properties {
			out.Properties[name] = strict(property, !slices.Contains(s.Required, name))
		}
	}
	return out
}
