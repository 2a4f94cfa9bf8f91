package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// shaped is a tool or an answer format in OpenAI's APIs.
type shaped struct {
	Name       string          `json:"name"`
	Strict     bool            `json:"strict"`
	Schema     json.RawMessage `json:"schema"`
	Parameters json.RawMessage `json:"parameters"`
}

// check applies strict mode's rules: an object at the root, and every object closed, with all its properties required.
func (s shaped) check() error {
	if !s.Strict {
		return nil
	}
	var root jsonschema.Schema
	err := json.Unmarshal([]byte(cmp.Or(string(s.Schema), string(s.Parameters))), &root)
	if err == nil && root.Type != "object" {
		err = errors.New("the root must be of type object")
	}
	if err = cmp.Or(err, checkStrict(&root)); err != nil {
		return fmt.Errorf("invalid schema for %q: %w", s.Name, err)
	}
	return nil
}

func checkStrict(s *jsonschema.Schema) error {
	if s == nil {
		return nil
	}
	if s.Type == "object" || slices.Contains(s.Types, "object") {
		if closed, _ := json.Marshal(s.AdditionalProperties); string(closed) != "false" {
			return errors.New("'additionalProperties' is required to be supplied and to be false")
		}
	}
	for name := range s.Properties {
		if !slices.Contains(s.Required, name) {
			return fmt.Errorf("'required' must include every key in properties; missing %q", name)
		}
	}
	for _, child := range slices.Concat(slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.Defs)), s.AnyOf, []*jsonschema.Schema{s.Items}) {
		if err := checkStrict(child); err != nil {
			return err
		}
	}
	return nil
}
