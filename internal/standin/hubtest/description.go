package hubtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
)

// A description is GitHub's, still mostly as text. Loading all 13 MB takes seconds, so each operation is loaded when it is first used.
type description struct {
	Paths      map[string]map[string]json.RawMessage `json:"paths"`      // operations by path and method
	Components map[string]map[string]json.RawMessage `json:"components"` // by kind and name

	routes     []*route // the most specific first
	operations sync.Map // of func() (*operation, error), by method and path
}

var descriptions sync.Map // of func() (*description, error), by file

// once runs load at most once for each key.
func once[T any](results *sync.Map, key string, load func() (T, error)) (T, error) {
	result, _ := results.LoadOrStore(key, sync.OnceValues(load))
	return result.(func() (T, error))()
}

func describe(file string) (*description, error) {
	return once(&descriptions, file, func() (*description, error) {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		d := &description{}
		if err := json.Unmarshal(text, d); err != nil {
			return nil, err
		}
		for path := range d.Paths {
			d.routes = append(d.routes, newRoute(path))
		}
		slices.SortFunc(d.routes, func(a, b *route) int { return cmp.Or(b.literal-a.literal, strings.Compare(a.path, b.path)) })
		return d, nil
	})
}

type route struct {
	path    string
	literal int // how much of path is not a parameter
	pattern *regexp.Regexp
}

var (
	parameter = regexp.MustCompile(`\{[^}]+\}`)
	byID      = regexp.MustCompile(`^/repositories/\d+`)
)

func newRoute(path string) *route {
	pattern := parameter.ReplaceAllStringFunc(path, func(name string) string {
		value := `[^/]+`
		if slices.Contains([]string{"{path}", "{ref}", "{branch}"}, name) { // These may hold slashes.
			value = `.*`
		}
		return "(?P<" + strings.ReplaceAll(strings.Trim(name, "{}"), "-", "_") + ">" + value + ")"
	})
	return &route{path, len(parameter.ReplaceAllString(path, "")), regexp.MustCompile("^" + pattern + "$")}
}

// find returns the operation for a request, and the parameters in its path.
func (d *description) find(method, path string) (*operation, map[string]string, error) {
	path = byID.ReplaceAllString(path, "/repos/OWNER/NAME") // Link headers use this form, which the description leaves out.
	for _, r := range d.routes {
		text := d.Paths[r.path][strings.ToLower(method)]
		m := r.pattern.FindStringSubmatch(path)
		if text == nil || m == nil {
			continue
		}
		args := map[string]string{}
		for i, name := range r.pattern.SubexpNames() {
			args[name] = m[i]
		}
		op, err := once(&d.operations, method+" "+r.path, func() (*operation, error) { return d.load(text) })
		return op, args, err
	}
	return nil, nil, errors.New("there is no such operation")
}

var reference = regexp.MustCompile(`"#/components/([^/"]+)/([^/"]+)"`)

// load makes a description of one operation, with only the components that it reaches.
func (d *description) load(text json.RawMessage) (*operation, error) {
	reached := map[string]map[string]json.RawMessage{}
	var reach func(kind, name string)
	follow := func(text []byte) {
		for _, m := range reference.FindAllSubmatch(text, -1) {
			reach(string(m[1]), string(m[2]))
		}
	}
	reach = func(kind, name string) {
		if reached[kind] == nil {
			reached[kind] = map[string]json.RawMessage{}
		}
		switch {
		case reached[kind][name] != nil:
		case kind == "examples":
			reached[kind][name] = json.RawMessage("{}")
		default:
			reached[kind][name] = d.Components[kind][name]
			follow(reached[kind][name])
		}
	}
	follow(text)
	reach("schemas", basicError)
	reach("schemas", validationError)
	components, err := json.Marshal(reached)
	if err != nil {
		return nil, err
	}
	var doc openapi3.T
	if err := json.Unmarshal(fmt.Appendf(nil, `{"openapi":"3.0.3","paths":{"/":{"get":%s}},"components":%s}`, text, components), &doc); err != nil {
		return nil, err
	}
	if err := openapi3.NewLoader().ResolveRefsIn(&doc, nil); err != nil {
		return nil, err
	}
	return &operation{doc.Paths.Value("/").Get, doc.Components.Schemas}, nil
}
