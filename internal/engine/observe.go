package engine

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
)

// observe brings the goal up to date with the world, and returns the entry to save if that changed it.
func (p *pass) observe(ctx context.Context) (*ledger.Entry, error) {
	g := p.goal
	before, encoded := *g, ledger.Encode(g)
	if !p.job.Idle { // Its caller may not know the goal's configuration.
		g.Rules = p.Rules
	}
	facts, spec, err := p.job.Forge.Intake(ctx, g, p.Ledger.View().Goals())
	if err == nil {
		err = p.complete(ctx, &facts)
	}
	if err != nil {
		return nil, err
	}
	if g.Observe(facts); bytes.Equal(encoded, ledger.Encode(g)) {
		return nil, nil
	}
	entry := &ledger.Entry{Goal: g, Message: goal.News(&before, g), Files: git.Files{}}
	if g.Spec != before.Spec {
		entry.Files[ledger.Paths(g.ID).File(ledger.SpecFile)] = []byte(spec)
	}
	if facts.Checks != nil {
		for path, log := range facts.Checks.Logs {
			entry.Files[path] = []byte(log)
		}
	}
	return entry, nil
}

// complete adds to a forge's facts those that come from the job, the ledger and git.
func (p *pass) complete(ctx context.Context, f *goal.Facts) error {
	g := p.goal
	f.Now, f.Limits, f.Named, f.Commands = time.Now(), p.Limits, p.job.Named && !p.begun, append(f.Commands, p.job.Commands...)
	if !p.begun {
		f.Again = p.job.Again
	}
	if p.job.Idle {
		f.Limits = g.Budget.Limits
	}
	for _, other := range p.Ledger.View().Goals() {
		if other.ID != g.ID {
			f.OthersUSD += other.Budget.SpentOn(f.Now)
		}
	}
	if f.Merge.Commit != "" && !g.Local() { // The merge may be newer than the last look at the default branch.
		if err := p.Ledger.Refresh(ctx); err != nil {
			return err
		}
	}
	if f.Merge.Commit != "" && f.Merge.Head != g.Head.Commit {
		// Unless the merge took an earlier commit, it took all of Pawl's work, with a person's on top.
		if earlier, err := p.Mirror.Includes(ctx, g.Head.Commit, f.Merge.Head); err != nil {
			return err
		} else if !earlier {
			f.Merge.Head = g.Head.Commit
		}
	}
	if f.Branch = p.Ledger.Tip(g.Branch); f.Branch != "" && f.Branch != g.Pushed {
		contained, err := p.Mirror.Contains(ctx, f.Branch, g.Head.Commit)
		if f.Rewritten = !contained; err != nil {
			return err
		}
	}
	return cmp.Or(p.locateReviews(ctx, f.Reviews), p.survey(ctx, f))
}

// locateReviews gives the head candidate to a new request whose own commit has been pushed away.
func (p *pass) locateReviews(ctx context.Context, r *goal.Reviews) error {
	for i := 0; r != nil && i < len(r.Asks); i++ {
		if a := &r.Asks[i]; p.goal.Claim(a.ClaimID()) == nil {
			if has, err := p.Mirror.Has(ctx, a.Reviewed); err != nil {
				return err
			} else if !has {
				a.Reviewed = p.goal.Head.Commit
			}
		}
	}
	return nil
}
