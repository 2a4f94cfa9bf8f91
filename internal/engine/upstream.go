package engine

import (
	"context"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/workflow"
)

// survey adds to the facts how the goal's work stands to the default branch.
func (p *pass) survey(ctx context.Context, f *goal.Facts) (err error) {
	g, head := p.goal, p.goal.Head.Commit
	if g.Local() || p.Ledger.Default == "" {
		return nil
	}
	f.Default, f.Around.Upstream = p.Ledger.Default, p.Ledger.Tip(p.Ledger.Default)
	if f.Withdrawn != "" || g.State == goal.Done && g.Merge.Commit != "" && f.Spec == "" && len(f.Commands) == 0 {
		return nil
	}
	upstream, pushed := f.Around.Upstream, f.Branch != "" && f.Branch != g.Pushed
	if pushed {
		head = f.Branch
	}
	if f.Around.Exposures, err = p.exposures(ctx, upstream); err != nil || upstream == g.Base.Commit && !pushed {
		return err
	}
	if f.Fork, err = p.Mirror.MergeBase(ctx, upstream, head); err != nil {
		return err
	}
	// Work that the default branch already has is about to be reported as merged.
	f.Around.Behind = f.Fork != "" && f.Fork != upstream && (f.Fork != head || !g.Changed()) && g.Merge.Commit == "" && f.Merge.Commit == ""
	if f.Around.Behind && g.AwaitsChecks() {
		_, conflicts, err := p.Mirror.Merge(ctx, head, upstream)
		f.Around.Conflicts = len(conflicts) > 0
		return err
	}
	return nil
}

// exposures returns what a commit's workflows would expose, less what a writer has agreed to.
func (p *pass) exposures(ctx context.Context, commit string) ([]string, error) {
	if _, known := p.exposed[commit]; !known {
		files, err := p.Mirror.ReadFolder(ctx, commit+":"+workflow.Folder)
		if err != nil {
			return nil, err
		}
		p.exposed[commit] = workflow.Exposures(files, p.goal.Branch, p.Ledger.Default)
	}
	return goal.Uncleared(p.exposed[commit], p.Ledger.View().Goals()...), nil
}
