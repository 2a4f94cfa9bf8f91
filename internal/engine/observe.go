package engine

import (
	"bytes"
	"context"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
)

// observe brings the goal up to date with the world, and returns the entry to save if that changed it.
func (p *pass) observe(ctx context.Context) (*ledger.Entry, error) {
	g := p.goal
	facts, spec, err := p.job.Forge.Intake(ctx, g, p.Ledger.View().Goals())
	if err == nil {
		err = p.complete(ctx, &facts)
	}
	if err != nil {
		return nil, err
	}
	before, encoded := *g, ledger.Encode(g)
	if g.Observe(facts); bytes.Equal(encoded, ledger.Encode(g)) {
		return nil, nil
	}
	entry := &ledger.Entry{Goal: g, Message: goal.News(&before, g)}
	if g.Spec != before.Spec {
		entry.Files = git.Files{ledger.Paths(g.ID).File(ledger.SpecFile): []byte(spec)}
	}
	return entry, nil
}

// complete adds to a forge's facts those that come from the job, the ledger and git.
func (p *pass) complete(ctx context.Context, f *goal.Facts) error {
	g := p.goal
	f.Now, f.Limits, f.Named, f.Commands = time.Now(), p.Limits, p.job.Named && p.hold == nil, append(f.Commands, p.job.Commands...)
	if f.Upstream = p.Ledger.Tip(g.BaseBranch); p.hold == nil {
		f.Again = p.job.Again
	}
	if p.job.Idle { // Its caller may not know the goal's configuration.
		f.Limits = g.Budget.Limits
	}
	for _, other := range p.Ledger.View().Goals() {
		if other.ID != g.ID {
			f.OthersUSD += other.Budget.SpentOn(f.Now)
		}
	}
	if f.Merge.Commit != "" { // The merge may be newer than the last look at the default branch.
		if err := p.Ledger.Refresh(ctx); err != nil {
			return err
		}
		f.Upstream = p.Ledger.Tip(g.BaseBranch)
	}
	if f.Merge.Commit != "" && f.Merge.Head != g.Head.Commit {
		// Unless the merge took an earlier commit, it took all of Pawl's work, with a person's on top.
		if earlier, err := p.Mirror.Includes(ctx, g.Head.Commit, f.Merge.Head); err != nil {
			return err
		} else if !earlier {
			f.Merge.Head = g.Head.Commit
		}
	}
	if f.Branch = p.Ledger.Tip(g.Branch); f.Branch == "" || f.Branch == g.Pushed {
		return nil
	}
	contained, err := p.Mirror.Contains(ctx, f.Branch, g.Head.Commit)
	f.Rewritten = !contained
	return err
}
