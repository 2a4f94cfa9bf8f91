// Package workflow finds what a repository's GitHub Actions would give to the code on a goal's branch.
//
// It reads text and does not evaluate expressions, so where it cannot tell, it reports.
package workflow

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/pawl/pawl/internal/plain"
)

// Folder is where a repository keeps its workflows.
const Folder = ".github/workflows"

type workflow struct {
	On          ast.Node            `yaml:"on"`
	Env         ast.Node            `yaml:"env"`
	Permissions ast.Node            `yaml:"permissions"`
	Jobs        map[string]ast.Node `yaml:"jobs"`
}

type job struct {
	Permissions ast.Node `yaml:"permissions"`
	RunsOn      ast.Node `yaml:"runs-on"`
	Strategy    ast.Node `yaml:"strategy"`
	Uses        string   `yaml:"uses"`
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
			risks = []string{"cannot be read, so Pawl cannot tell what it does"}
		case startsFor(w.On, branch, base):
			risks = w.risks(files, getsCode, 0)
		case privileged(w.On):
			risks = w.risks(files, getsProposedCode, 0)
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
	text, err := plain.Decode(data)
	var whole yaml.MapSlice
	if err == nil {
		err = yaml.Unmarshal([]byte(text), &whole)
	}
	if err == nil {
		data, err = yaml.Marshal(whole)
	}
	if err == nil {
		err = yaml.Unmarshal(data, &w)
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
	// A job that matches neither of these never has the code: it only labels, greets, or runs Pawl.
	getsCode         = regexp.MustCompile(`(?i)checkout|\bgit\b|clone|artifact|docker/|tarball|zipball|uses: "?\./|\.github/workflows/`)
	getsProposedCode = regexp.MustCompile(`(?i)\.head[._]|head_ref|refs/pull/|merge_commit_sha|pr checkout|artifact|\.github/workflows/`)

	secret     = regexp.MustCompile(`(?i)\bsecrets(?:\.(\w+)|\s*[\[)]|: inherit)`)
	expression = regexp.MustCompile(`(?s)\$\{\{.*?\}\}|secrets: inherit`)
	hosted     = regexp.MustCompile(`^[-\s"']*(ubuntu|windows|macos)-[\w.-]+["']?$`)
)

// maxCalls is how deep GitHub lets workflows call each other.
const maxCalls = 10

func (w workflow) risks(files map[string][]byte, hasCode *regexp.Regexp, depth int) (risks []string) {
	for _, node := range w.Jobs {
		var j job
		if !hasCode.MatchString(text(node)) || yaml.NodeToValue(node, &j) != nil {
			continue
		}
		for _, m := range secret.FindAllStringSubmatch(strings.Join(expression.FindAllString(text(w.Env)+text(node), -1), " "), -1) {
			if m[1] == "" {
				risks = append(risks, "reads secrets")
			} else if !strings.EqualFold(m[1], "GITHUB_TOKEN") {
				risks = append(risks, "reads the secret "+m[1])
			}
		}
		if j.Permissions == nil {
			j.Permissions = w.Permissions
		}
		if strings.Contains(text(j.Permissions), "write") {
			risks = append(risks, "asks for a write or identity token")
		}
		if j.mayBeSelfHosted() {
			risks = append(risks, "may use a self-hosted runner")
		}
		if name, local := strings.CutPrefix(j.Uses, "./"+Folder+"/"); local && depth < maxCalls {
			called, _ := parse(files[name]) // If it cannot be read, that is reported under its own name.
			risks = append(risks, called.risks(files, hasCode, depth+1)...)
		}
	}
	return risks
}

func (j job) mayBeSelfHosted() bool {
	label := strings.TrimSpace(text(j.RunsOn))
	if strings.Contains(label, "matrix.") {
		return strings.Contains(label+text(j.Strategy), "self-hosted")
	}
	return label != "" && !hosted.MatchString(label)
}
