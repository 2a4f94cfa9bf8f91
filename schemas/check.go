package schemas

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/google/jsonschema-go/jsonschema"
)

// A Fault is one place where a document breaks its schema.
type Fault struct {
	Path    []string // keys and indexes, from the root
	Message string   // names the place, the cause and the remedy
}

// Check validates a decoded document, and says what is wrong in words that a person or a model can act on.
// A null field counts as left out, and is deleted from the document.
func Check(schema *jsonschema.Schema, document any) []Fault {
	c := checker{leaves: map[*jsonschema.Schema]*jsonschema.Resolved{}}
	c.check(schema, document, nil)
	return c.faults
}

// maxFaults is enough to mend a document by.
const maxFaults = 20

type checker struct {
	faults []Fault
	leaves map[*jsonschema.Schema]*jsonschema.Resolved
}

func (c *checker) check(s *jsonschema.Schema, value any, path []string) {
	if len(c.faults) >= maxFaults {
		return
	}
	if !c.fits(s, value) {
		c.fail(path, "%s is %s; it must be %s", place(path), show(value), expected(s))
		return
	}
	switch value := value.(type) {
	case map[string]any:
		c.checkObject(s, value, path)
	case []any:
		for i, item := range value {
			c.check(s.Items, item, append(slices.Clip(path), strconv.Itoa(i)))
		}
	}
}

func (c *checker) checkObject(s *jsonschema.Schema, object map[string]any, path []string) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		at := append(slices.Clip(path), key)
		child := s.Properties[key]
		if len(s.Properties) == 0 {
			child = s.AdditionalProperties
		}
		switch {
		case child == nil:
			c.fail(at, "unknown key %q; did you mean %q?", place(at), nearest(key, s))
		case object[key] == nil:
			delete(object, key)
		default:
			c.check(child, object[key], at)
		}
	}
	for _, key := range s.Required {
		if object[key] == nil {
			c.fail(path, "%s is missing; it must be %s", place(append(slices.Clip(path), key)), expected(s.Properties[key]))
		}
	}
}

// fits validates a value, but not what it contains.
func (c *checker) fits(s *jsonschema.Schema, value any) bool {
	if c.leaves[s] == nil {
		leaf := *s
		leaf.Properties, leaf.AdditionalProperties, leaf.Required, leaf.Items = nil, nil, nil, nil
		resolved, err := leaf.Resolve(nil)
		if err != nil {
			panic(err)
		}
		c.leaves[s] = resolved
	}
	return c.leaves[s].Validate(value) == nil
}

func (c *checker) fail(path []string, format string, args ...any) {
	if len(c.faults) < maxFaults {
		c.faults = append(c.faults, Fault{path, fmt.Sprintf(format, args...)})
	}
}

func place(path []string) string { return cmp.Or(strings.Join(path, "."), "the top level") }

func show(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "a set of keys"
	case []any:
		return fmt.Sprintf("a list of %d", len(value))
	case string:
		if len(value) > 80 {
			return fmt.Sprintf("a text of %d bytes", len(value))
		}
	}
	if text, err := json.Marshal(value); err == nil {
		return string(text)
	}
	return fmt.Sprint(value)
}

// expected describes the values that a schema allows. A schema's title completes "it must be".
func expected(s *jsonschema.Schema) string {
	if len(s.Enum) > 0 {
		options := make([]string, len(s.Enum))
		for i, option := range s.Enum {
			options[i] = fmt.Sprint(option)
		}
		return "one of " + strings.Join(slices.DeleteFunc(options, func(o string) bool { return o == "" }), ", ")
	}
	byType := map[string]string{"object": "a set of keys", "array": "a list", "string": "text", "boolean": "true or false", "integer": "a whole number"}
	want := cmp.Or(s.Title, byType[s.Type], "a "+s.Type)
	if s.MaxLength != nil {
		want += fmt.Sprintf(", of at most %d characters", *s.MaxLength)
	}
	return want
}

func nearest(key string, s *jsonschema.Schema) string {
	key = strings.ToLower(key[:min(len(key), 100)])
	return slices.MinFunc(slices.Sorted(maps.Keys(s.Properties)), func(a, b string) int {
		return distance(key, a) - distance(key, b)
	})
}

// distance puts a key that contains the other, as max_loops does loops, ahead of any misspelling.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if strings.Contains(a, b) || strings.Contains(b, a) {
		return d - 1000
	}
	return d
}
