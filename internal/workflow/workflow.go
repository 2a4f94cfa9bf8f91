// Package workflow finds what a repository's GitHub Actions would give to the code on a goal's branch.
//
// It reads text and does not evaluate expressions, so where it cannot tell, it reports.
package workflow

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/yamlfile"
)

// Folder is where a repository keeps its workflows.
const Folder = ".github/workflows"

const unreadable = "cannot be read, so Pawl cannot tell what it does"

const maxBytes = 512 << 10

type workflow struct {
	On          ast.Node            `yaml:"on"`
	Env         ast.Node            `yaml:"env"`
	Permissions ast.Node            `yaml:"permissions"`
	Jobs        map[string]ast.Node `yaml:"jobs"`
}

type job struct {
	Permissions ast.Node `yaml:"permissions"`
	RunsOn      ast.Node `yaml:"runs-on"`
	Strategy    struct {
		Matrix ast.Node `yaml:"matrix"`
	} `yaml:"strategy"`
	Uses  string `yaml:"uses"`
	Steps []struct {
		Uses string   `yaml:"uses"`
		With ast.Node `yaml:"with"`
	} `yaml:"steps"`
}

// Exposures lists, in words, what the workflows among files would expose if branch were pushed and proposed for base.
func Exposures(files map[string][]byte, branch, base string) []string {
	var found []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := parse(files[name])
		var risks []string
		switch {
		case !strings.HasSuffix(name, ".yml") && !strings.HasSuffix(name, ".yaml"):
		case err != nil:
			risks = []string{unreadable}
		case startsFor(w.On, branch, base):
			risks = w.risks(files, false, map[string]bool{})
		case privileged(w.On):
			risks = w.risks(files, true, map[string]bool{})
		}
		slices.Sort(risks)
		for _, risk := range slices.Compact(risks) {
			found = append(found, fmt.Sprint(plain.Line(name), " ", risk))
		}
	}
	return found
}

// parse expands anchors and drops comments, so that the text of each part says all that it does, and no more.
func parse(data []byte) (w workflow, err error) {
	if len(data) > maxBytes {
		return w, errors.New("it is too large")
	}
	text, err := plain.Decode(data)
	var root ast.Node
	if err == nil {
		root, err = yamlfile.Parse(text)
	}
	var whole map[string]any
	if err == nil && root != nil {
		err = yaml.NodeToValue(root, &whole)
	}
	if err == nil {
		data, err = yaml.Marshal(whole)
	}
	if err == nil {
		root, err = yamlfile.Parse(string(data)) // Aliases and merges can take it past a limit.
	}
	if err == nil && root != nil {
		err = yaml.NodeToValue(root, &w)
	}
	return w, err
}

func text(n ast.Node) string {
	if n == nil {
		return ""
	}
	return n.String()
}

var (
	// harmless are the actions that never run a branch's code. A copy of Pawl's own may have any name, and is known by an input.
	harmless      = regexp.MustCompile(`(?i)^actions/(labeler|stale|first-interaction|add-to-project|setup-[a-z]+)@|^[^/]+/pawl@|\bapp_key:`)
	namesProposed = regexp.MustCompile(`(?i)\.head[._]|head_ref|refs/pull/|merge_commit_sha|pr checkout|artifact|\.github/workflows/`)

	secret     = regexp.MustCompile(`(?i)\bsecrets(?:\.(\w+)|\s*[\[)]|: inherit)`)
	expression = regexp.MustCompile(`(?s)\$\{\{.*\}\}|secrets: inherit`)
)

// mayHaveCode errs towards yes, since any action or command can fetch a branch.
func (j job) mayHaveCode() bool {
	for _, step := range j.Steps {
		if !harmless.MatchString(step.Uses + " " + text(step.With)) {
			return true
		}
	}
	return j.Uses != ""
}

// risks lists what the workflow's jobs expose. One that starts with the default branch's code counts only if it names the proposed code.
// called holds the workflows that have been followed, so that each is read once.
func (w workflow) risks(files map[string][]byte, fromDefault bool, called map[string]bool) (risks []string) {
	env, writes := text(w.Env), strings.Contains(text(w.Permissions), "write")
	envSecrets, envNamesProposed := secretsIn(env), namesProposed.MatchString(env)
	for _, node := range w.Jobs {
		var j job
		if node == nil || yaml.NodeToValue(node, &j) != nil {
			risks = append(risks, unreadable)
			continue
		}
		if !j.mayHaveCode() || fromDefault && !envNamesProposed && !namesProposed.MatchString(text(node)) {
			continue
		}
		risks, envSecrets = append(append(risks, secretsIn(text(node))...), envSecrets...), nil
		if j.Permissions == nil && writes || strings.Contains(text(j.Permissions), "write") {
			risks = append(risks, "asks for a write or identity token")
		}
		if j.mayBeSelfHosted() {
			risks = append(risks, "may use a self-hosted runner")
		}
		if name, local := strings.CutPrefix(j.Uses, "./"+Folder+"/"); local && !called[name] {
			called[name] = true
			other, _ := parse(files[name]) // If it cannot be read, that is reported under its own name.
			risks = append(risks, other.risks(files, fromDefault, called)...)
		}
	}
	return risks
}

func secretsIn(text string) (risks []string) {
	for _, m := range secret.FindAllStringSubmatch(strings.Join(expression.FindAllString(text, -1), " "), -1) {
		if m[1] == "" {
			risks = append(risks, "reads secrets")
		} else if !strings.EqualFold(m[1], "GITHUB_TOKEN") {
			risks = append(risks, "reads the secret "+m[1])
		}
	}
	return risks
}
