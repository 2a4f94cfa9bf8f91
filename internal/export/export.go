// Package export is pawl export: it writes the roles for use without Pawl, from the templates that the engine uses.
package export

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/role"
	"github.com/pawl/pawl/internal/run"
)

// Forms are the ways to use the roles.
var Forms = []string{"claude", "shell", "agents"}

//go:embed templates
var templates embed.FS

// Write puts the named forms, or with none all of them, into the repository that contains dir.
// Unless force is set, it writes nothing if that would replace what a person wrote.
func Write(ctx context.Context, o run.Options, dir string, forms []string, force bool) error {
	if len(forms) == 0 {
		forms = Forms
	}
	for _, form := range forms {
		if !slices.Contains(Forms, form) {
			return run.Invalid("there is no form %q; use %s", form, strings.Join(Forms, ", "))
		}
	}
	_, top, err := git.Find(ctx, o.Env, dir)
	if err != nil {
		return &run.InputError{Err: err}
	}
	c, err := o.LocalConfig(top)
	if err != nil {
		return err
	}
	files, err := render(c, forms)
	if err != nil {
		return err
	}
	return place(top, files, force, o.Out)
}

// A part is one role, as the templates see it.
type part struct {
	Role             goal.Role
	Prompt, Contract string
}

// settings are what the templates are given.
type settings struct {
	config.Config
	part
	Planner, QA part
	PassMark    float64 // of a judged claim
}

func render(c config.Config, forms []string) (files []file, err error) {
	all := template.Must(template.New("").Delims("[%", "%]").ParseFS(templates, "templates/*"))
	s, parts := settings{Config: c, PassMark: goal.PassMark}, map[goal.Role]part{}
	for _, r := range goal.Roles() {
		if parts[r], err = partOf(c, r); err != nil {
			return nil, err
		}
	}
	s.Planner, s.QA = parts[goal.Planner], parts[goal.QA]
	add := func(path, name string, usedBy ...string) {
		if err == nil && slices.ContainsFunc(usedBy, func(form string) bool { return slices.Contains(forms, form) }) {
			var text strings.Builder
			err = all.ExecuteTemplate(&text, name, s)
			files = append(files, file{path, strings.TrimSpace(text.String()) + "\n"})
		}
	}
	for _, r := range goal.Roles() {
		s.part = parts[r]
		add(fmt.Sprintf(".claude/agents/pawl-%s.md", r), "subagent.md", "claude")
		add(fmt.Sprintf(".pawl/prompts/%s.md", r), "prompt.md", "shell")
	}
	add(".claude/skills/pawl-loop/SKILL.md", "skill.md", "claude")
	add(".pawl/loop.sh", "loop.sh", "claude", "shell")
	add(agentsFile, "section.md", "agents")
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	return files, err
}

func partOf(c config.Config, r goal.Role) (p part, err error) {
	brief := role.Brief{
		Role: r, Goal: &goal.Goal{Rules: goal.Rules{Priorities: c.Rules().Priorities}}, Addition: strings.TrimSpace(c.Roles[r].Prompt),
		ProbeTimeout: c.Limits.ProbeTimeout.Duration, AIFeatures: c.AIFeatures,
	}
	if p.Prompt, err = brief.Standing(); err == nil {
		p.Contract, err = brief.Contract()
	}
	p.Role, p.Prompt = r, strings.TrimSpace(p.Prompt)
	return p, err
}
