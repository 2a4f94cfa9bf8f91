package gateway

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A query is a request for inference.
type query struct {
	body      []byte
	model     string
	maxOutput int64
}

// hostedTools run at the provider's, where they reach any host and cost more than tokens. These start their types.
var hostedTools = []string{"web_search", "web_fetch", "mcp", "code_execution", "code_interpreter", "file_search", "image_generation"}

// unmetered are fields that do the same, or that start work whose tokens no reply shows.
var unmetered = []string{"mcp_servers", "web_search_options", "background"}

// largestOutput stands in for the limit of a request that sets none.
const largestOutput = 128_000

// fields reads an object by its exact keys, as the provider will. A struct would also take "Model" for "model".
type fields map[string]json.RawMessage

func field[T string | int64 | []fields](f fields, name string) (value T) {
	_ = json.Unmarshal(f[name], &value) // The provider rejects a field of the wrong type.
	return value
}

func readQuery(from io.Reader, noTools bool) (query, error) {
	body, err := io.ReadAll(from)
	if err != nil {
		return query{}, fmt.Errorf("the request is incomplete, or larger than %d MB", maxRequest>>20)
	}
	var f fields
	if json.Unmarshal(body, &f) != nil {
		return query{}, errors.New("the request is not a JSON object; send it uncompressed")
	}
	if err := f.check(); err != nil {
		return query{}, err
	}
	if noTools {
		if body, err = f.withoutTools(); err != nil {
			return query{}, err
		}
	}
	limit := max(field[int64](f, "max_tokens"), field[int64](f, "max_output_tokens"), field[int64](f, "max_completion_tokens"), 0)
	return query{body: body, model: field[string](f, "model"), maxOutput: min(cmp.Or(limit, largestOutput), 1<<30) * min(max(field[int64](f, "n"), 1), 128)}, nil
}

func (f fields) check() error {
	for _, name := range unmetered {
		if !slices.Contains([]string{"", "null", "false", "[]"}, string(f[name])) {
			return fmt.Errorf("%s is not allowed; leave it out", name)
		}
	}
	// Responses also takes lists of tools among the input.
	for _, holder := range append(field[[]fields](f, "input"), f) {
		for _, tool := range field[[]fields](holder, "tools") {
			kind := field[string](tool, "type")
			if i := slices.IndexFunc(hostedTools, func(prefix string) bool { return strings.HasPrefix(kind, prefix) }); i >= 0 {
				return fmt.Errorf("the provider's own %s tool is not allowed; leave it out", hostedTools[i])
			}
		}
	}
	return nil
}

// withoutTools empties each of a request's lists of tools.
func (f fields) withoutTools() (body []byte, err error) {
	items := field[[]fields](f, "input")
	for _, holder := range append(items, f) {
		if holder["tools"] != nil {
			holder["tools"] = json.RawMessage("[]")
		}
	}
	if items != nil {
		if f["input"], err = json.Marshal(items); err != nil {
			return nil, err
		}
	}
	return json.Marshal(f)
}

// ceiling is the most that the request can use: no token is shorter than a byte, and none dearer than one cached for an hour.
func (q query) ceiling() usage {
	return usage{hourWrite: int64(len(q.body)), output: q.maxOutput}
}
