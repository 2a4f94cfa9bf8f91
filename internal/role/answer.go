package role

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/schemas"
)

// decode reads a role's answer and holds it to the role's schema.
func decode[T Answer](role goal.Role, text string) (answer T, o goal.Objections) {
	object, err := extract(text)
	var document any
	if err == nil && tooMany(object) {
		err = fmt.Errorf("the answer has more than %d values; shorten it", maxValues)
	}
	if err == nil {
		err = json.Unmarshal(object, &document)
	}
	if err != nil {
		return answer, goal.Objections{{Reason: err.Error()}}
	}
	for _, fault := range schemas.Check(schemas.Load(string(role)), document) {
		o = append(o, goal.Objection{Reason: fault.Message})
	}
	if err := json.Unmarshal(object, &answer); err != nil && len(o) == 0 {
		o = append(o, goal.Objection{Reason: err.Error()})
	}
	return answer, o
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

// extract finds the JSON object in an answer. Models put it in a code fence, or after a sentence that may
// have braces of its own. An object that is cut off or malformed is an error: no part of it stands in for the whole.
func extract(text string) (json.RawMessage, error) {
	if len(text) > harness.MaxAnswer {
		return nil, fmt.Errorf("the answer is larger than %d MB; shorten it", harness.MaxAnswer>>20)
	}
	var found json.RawMessage
	for {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		text = text[start:]
		switch rest := strings.TrimLeft(text[1:], space); {
		case strings.HasPrefix(rest, "}") && found == nil:
			text, found = rest, json.RawMessage(text[:len(text)-len(rest)+1])
			continue
		case !strings.HasPrefix(rest, `"`):
			text = rest
			continue
		}
		var object json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text))
		if err := decoder.Decode(&object); err != nil {
			return nil, fmt.Errorf("the answer is not valid JSON: %w", err)
		}
		if !empty(found) && string(found) != string(object) {
			return nil, errors.New("the answer holds several JSON objects; give exactly one")
		}
		text, found = text[decoder.InputOffset():], object
	}
	if found == nil {
		return nil, errors.New("the answer holds no JSON object; answer with one, and nothing else")
	}
	return found, nil
}

const space = " \t\r\n"

// empty reports whether an object has no field, like the braces in a sentence about code.
func empty(object json.RawMessage) bool { return len(bytes.Trim(object, "{}"+space)) == 0 }
