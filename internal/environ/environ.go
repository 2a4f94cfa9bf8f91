// Package environ holds a process environment as a value, so that nothing reads the real one by accident.
package environ

import (
	"maps"
	"slices"
	"strings"
)

// Vars are environment variables by name.
type Vars map[string]string

// Parse reads NAME=value entries, as os.Environ gives them.
func Parse(entries []string) Vars {
	v := Vars{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		v[name] = value
	}
	return v
}

// With returns a copy with others laid over it, in order.
func (v Vars) With(others ...Vars) Vars {
	merged := Vars{}
	maps.Copy(merged, v)
	for _, other := range others {
		maps.Copy(merged, other)
	}
	return merged
}

// Only returns those of the named variables that have a value.
func (v Vars) Only(names ...string) Vars {
	kept := Vars{}
	for _, name := range names {
		if v[name] != "" {
			kept[name] = v[name]
		}
	}
	return kept
}

// List returns sorted NAME=value entries. It is never nil, which exec would read as "inherit everything".
func (v Vars) List() []string {
	entries := make([]string, 0, len(v))
	for _, name := range slices.Sorted(maps.Keys(v)) {
		entries = append(entries, name+"="+v[name])
	}
	return entries
}
