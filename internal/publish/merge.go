package publish

import (
	"context"
	"errors"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
)

// Merge asks GitHub to merge a goal's head candidate, and returns its reason if it refuses.
func (p *Publisher) Merge(ctx context.Context, g *goal.Goal) (refusal string, err error) {
	rules, err := p.GitHub.MergeRules(ctx, g.BaseBranch)
	if err == nil {
		err = p.GitHub.Merge(ctx, g.Links[goal.PullLink].Number, g.Head.Commit, g.Tally()+".\n\nPawl-Goal: "+g.ID, rules)
	}
	if refused, ok := errors.AsType[*github.MergeRefusal](err); ok {
		return refused.Reason, nil
	}
	return "", err
}

// unmerged tells people, once, that GitHub has refused the merge.
func (e *edition) unmerged(ctx context.Context) error {
	if e.page.Offered.Refusal == "" {
		return nil
	}
	return e.once(ctx, e.page.Links[goal.PullLink].Number, goal.MergeLink, e.page.Offered.Nth, e.page.Unmerged())
}

// close closes the issue of a goal that is done and whose work was all merged before that, so that no pull request will.
func (e *edition) close(ctx context.Context) error {
	g := e.page.Goal
	if _, made := g.Links[goal.ClosedLink]; made || g.State != goal.Done || g.Changed() || g.Merges == 0 || g.Issue == 0 {
		return nil
	}
	err := e.GitHub.EditIssue(ctx, g.Issue, github.IssueEdit{State: "closed", Reason: "completed"})
	if err == nil || github.Gone(err) {
		g.Links[goal.ClosedLink], err = goal.Link{Closed: true}, nil
	}
	return err
}
