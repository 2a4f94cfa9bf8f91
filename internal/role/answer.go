package role

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/schemas"
)

// decode reads a role's answer and holds it to the role's schema.
func decode[T Answer](role goal.Role, text string) (answer T, o goal.Objections) {
	schema := schemas.Load(string(role))
	object, err := extract(text, schema)
	if err != nil {
		return answer, goal.Objections{{Reason: err.Error()}}
	}
	if o = check(object, schema); len(o) > 0 {
		return answer, o
	}
	if err := json.Unmarshal(object, &answer); err != nil {
		o = append(o, goal.Objection{Reason: err.Error()})
	}
	return answer, o
}

func check(object json.RawMessage, schema *jsonschema.Schema) (o goal.Objections) {
	if tooMany(object) {
		return goal.Objections{{Reason: fmt.Sprintf("the answer has more than %d values; shorten it", maxValues)}}
	}
	var document any
	if err := json.Unmarshal(object, &document); err != nil {
		return goal.Objections{{Reason: err.Error()}}
	}
	for _, fault := range schemas.Check(schema, document) {
		o = append(o, goal.Objection{Reason: fault.Message})
	}
	return o
}

// maxValues bounds the memory of a decoded answer, in which a value of two bytes can take hundreds.
const maxValues = 200_000

func tooMany(object json.RawMessage) bool {
	decoder := json.NewDecoder(bytes.NewReader(object))
	for range maxValues {
		if _, err := decoder.Token(); err != nil {
			return false
		}
	}
	return true
}
