package workflow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// words is a list that may be written as its one item.
type words []string

func (w *words) UnmarshalYAML(node ast.Node) error {
	if node.Type() == ast.SequenceType {
		return yaml.NodeToValue(node, (*[]string)(w))
	}
	*w = make(words, 1)
	return yaml.NodeToValue(node, &(*w)[0])
}

// A filter narrows an event. Filters by path are passed over: an agent may change any file.
type filter struct {
	Branches       words `yaml:"branches"`
	BranchesIgnore words `yaml:"branches-ignore"`
	Tags           words `yaml:"tags"`
	TagsIgnore     words `yaml:"tags-ignore"`
}

func (f filter) admits(branch string) bool {
	switch {
	case f.Branches != nil:
		return matches(f.Branches, branch)
	case f.BranchesIgnore != nil:
		return !matches(f.BranchesIgnore, branch)
	}
	return f.Tags == nil && f.TagsIgnore == nil
}

// events returns a workflow's events with their filters. A filter that cannot be read admits everything.
func events(on ast.Node) map[string]filter {
	found := map[string]filter{}
	var filters map[string]ast.Node
	var names words
	if on != nil && yaml.NodeToValue(on, &filters) != nil {
		_ = yaml.NodeToValue(on, &names)
	}
	for _, name := range names {
		found[name] = filter{}
	}
	for name, node := range filters {
		var f filter
		if node == nil || yaml.NodeToValue(node, &f) != nil {
			f = filter{}
		}
		found[name] = f
	}
	return found
}

// startsFor reports whether a workflow would run on the code of a branch, or of its pull request into base.
func startsFor(on ast.Node, branch, base string) bool {
	subjects := map[string]string{"push": branch, "create": branch, "pull_request": base, "pull_request_review": base, "pull_request_review_comment": base}
	for event, f := range events(on) {
		if subject, ok := subjects[event]; ok && f.admits(subject) {
			return true
		}
	}
	return false
}

// privileged reports whether a pull request would start a workflow that runs the default branch's code, and can fetch the proposed one.
func privileged(on ast.Node) bool {
	found := events(on)
	return slices.ContainsFunc([]string{"pull_request_target", "workflow_run"}, func(event string) bool { _, ok := found[event]; return ok })
}

var wildcards = strings.NewReplacer(`\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `?`, `\+`, `+`, `\[`, `[`, `\]`, `]`)

// matches applies GitHub's filter patterns: the last that fits decides, and one that starts with "!" excludes.
func matches(patterns []string, name string) (matched bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if fits, _ := regexp.MatchString("^"+wildcards.Replace(regexp.QuoteMeta(pattern))+"$", name); fits {
			matched = !negated
		}
	}
	return matched
}
