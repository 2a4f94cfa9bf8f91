package workflow

import (
	"regexp"
	"slices"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

var (
	hosted     = regexp.MustCompile(`^(ubuntu|windows|macos)-(latest|slim|\d[\d.]*)(-(arm|intel|x?large))?$`)
	fromMatrix = regexp.MustCompile(`^\$\{\{\s*matrix\.([\w-]+)\s*\}\}$`)
)

func (j job) mayBeSelfHosted() bool {
	var labels words
	if j.RunsOn == nil || yaml.NodeToValue(j.RunsOn, &labels) != nil {
		return j.RunsOn != nil
	}
	const many = 10 // GitHub's runners need one label, and each may cost a reading of the matrix.
	return len(labels) > many || slices.ContainsFunc(labels, func(label string) bool {
		if m := fromMatrix.FindStringSubmatch(label); m != nil {
			values := j.matrix(m[1])
			return len(values) == 0 || slices.ContainsFunc(values, func(value string) bool { return !hosted.MatchString(value) })
		}
		return !hosted.MatchString(label)
	})
}

// matrix returns the values that a key of the job's matrix takes, or none if they cannot all be read.
func (j job) matrix(key string) (values []string) {
	var axes map[string]ast.Node
	var included []map[string]ast.Node
	if j.Strategy.Matrix == nil || yaml.NodeToValue(j.Strategy.Matrix, &axes) != nil || axes["include"] != nil && yaml.NodeToValue(axes["include"], &included) != nil {
		return nil
	}
	for _, entry := range append(included, axes) {
		var some words
		if entry[key] != nil && yaml.NodeToValue(entry[key], &some) != nil {
			return nil
		}
		values = append(values, some...)
	}
	return values
}
