package run

import (
	"context"
	"path"

	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/spec"
)

// workOnFile works on a spec file of the default branch. Only writers can change that, so it needs no approval.
// The goal has no issues: its pull request is where it meets people.
func (v *visit) workOnFile(ctx context.Context) error {
	file := path.Clean(v.Spec)
	id, err := spec.ID(file)
	if err != nil {
		return Invalid("the spec file %s: %w", file, err)
	}
	g := v.engine.Ledger.View().Goal(id)
	if g != nil && (g.Local() || g.Source != file) {
		return Invalid("the ledger has another goal with the id %s; give %s another name", id, file)
	}
	if _, err := v.readSpec(ctx, file); err != nil {
		return Invalid("the spec file %s on %s: %w", file, v.repo.DefaultBranch, err)
	}
	return v.do(ctx, engine.Job{ID: id, Forge: fileForge{v.forge, v}, Start: func(ctx context.Context) (*goal.Goal, error) {
		g, err := v.start(ctx, id)
		g.Source = file
		return g, err
	}})
}

func (v *visit) readSpec(ctx context.Context, file string) (spec.Spec, error) {
	files, err := v.mirror.Read(ctx, v.tip()+":"+file)
	if err != nil {
		return spec.Spec{}, err
	}
	return spec.FromFile(files[0])
}

func (v *visit) forgeOf(g *goal.Goal) engine.Forge {
	if g.Issue == 0 {
		return fileForge{v.forge, v}
	}
	return v.forge
}

// fileForge is GitHub, with a file in place of the goal's issue.
type fileForge struct {
	forge
	visit *visit
}

func (f fileForge) Intake(ctx context.Context, g *goal.Goal, all []*goal.Goal) (goal.Facts, string, error) {
	facts, _, err := f.forge.Intake(ctx, g, all)
	s, unreadable := f.visit.readSpec(ctx, g.Source)
	if unreadable == nil { // A file that is gone or broken leaves the last good text.
		facts.Title, facts.Spec = s.Title, s.Digest()
	}
	return facts, s.Text, err
}
