package role

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/pawl/pawl/internal/harness"
)

// maxRivals bounds how many objects of one answer are held to its schema.
const maxRivals = 20

var errSeveral = errors.New("the answer holds several JSON objects; give exactly one")

// extract finds the JSON object in an answer. Models put it in a code fence, or among sentences that show code and JSON of their own.
// Whatever names a field of the schema is an attempt at the answer, and there must be only one. If that is cut off or malformed,
// it is an error: no part of it stands in for the whole.
func extract(text string, schema *jsonschema.Schema) (json.RawMessage, error) {
	if len(text) > harness.MaxAnswer {
		return nil, fmt.Errorf("the answer is larger than %d MB; shorten it", harness.MaxAnswer>>20)
	}
	field := regexp.MustCompile(`(?m)(?:["']|^\s*|[{,]\s*)(?:` + strings.Join(slices.Collect(maps.Keys(schema.Properties)), "|") + `)["']?\s*:`)
	var attempts []braced
	var likeliest braced // if there is no attempt
	for b := range braces(text) {
		switch i := slices.IndexFunc(attempts, func(a braced) bool { return a.text == b.text }); {
		case i >= 0:
			attempts[i].apart = attempts[i].apart || b.apart
		case field.MatchString(b.text):
			if attempts = append(attempts, b); len(attempts) > maxRivals {
				return nil, errSeveral
			}
		case b.likeness() > likeliest.likeness():
			likeliest = b
		}
	}
	if slices.ContainsFunc(attempts, func(a braced) bool { return a.apart }) { // Then what a sentence shows is a rival only if it would do as the answer.
		attempts = slices.DeleteFunc(attempts, func(a braced) bool { return !a.apart && (a.err != nil || len(check([]byte(a.text), schema)) > 0) })
	}
	if len(attempts) == 0 && likeliest.text != "" {
		attempts = []braced{likeliest}
	}
	for _, a := range attempts {
		if a.err != nil {
			return nil, fmt.Errorf("the answer is not valid JSON: %w", a.err)
		}
	}
	switch len(attempts) {
	case 0:
		return nil, errors.New("the answer holds no JSON object; answer with one, and nothing else")
	case 1:
		return json.RawMessage(attempts[0].text), nil
	}
	return nil, errSeveral
}

// A braced is a JSON object or, if it has an error, the start of something else in braces.
type braced struct {
	text  string
	err   error
	apart bool // no words come before it on its line
}

const space = " \t\r\n"

var errNoKey = errors.New("a key in double quotes must follow {, with no comment before it")

// likeness ranks what names no field, for the most helpful objection. Code in braces has none.
func (b braced) likeness() (rank int) {
	if b.text == "" || errors.Is(b.err, errNoKey) {
		return 0
	}
	if strings.Contains(b.text, `"`) {
		rank++
	}
	if b.apart {
		rank += 2
	}
	return rank + 1
}

// braces yields what a text has in braces, but not the values inside malformed JSON. It reads no part twice.
func braces(text string) iter.Seq[braced] {
	return func(yield func(braced) bool) {
		for at, apart, broken := 0, true, false; ; {
			skip := strings.IndexByte(text[at:], '{')
			if skip < 0 {
				return
			}
			gap, b := text[at:at+skip], readBraced(text[at+skip:])
			at += skip
			line, before := strings.TrimRight(text[:at], " \t\ufeff"), strings.TrimRight(text[:at], space)
			apart = strings.HasSuffix(line, "\n") || apart && strings.Trim(gap, space+"\ufeff") == ""
			b.apart, at = apart, at+len(b.text)
			if broken && (strings.HasSuffix(before, `":`) || strings.HasSuffix(before, "[") || strings.HasSuffix(before, ",")) {
				continue
			}
			if broken = b.err != nil && !strings.HasPrefix(text[at:], "}"); !yield(b) {
				return
			}
		}
	}
}

// readBraced reads from a brace to the end of its object or, if that is malformed, to the first brace after the fault.
func readBraced(text string) braced {
	end, err := 1, errNoKey
	if rest := strings.TrimLeft(text[1:], space); strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "}") {
		var object json.RawMessage
		if err = json.NewDecoder(strings.NewReader(text)).Decode(&object); err == nil {
			return braced{text: text[:len(object)]}
		}
		end = len(text)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			end = max(1, int(syntax.Offset)-1)
		}
	}
	if next := strings.IndexAny(text[end:], "{}"); next >= 0 {
		text = text[:end+next]
	}
	return braced{text: text, err: err}
}
