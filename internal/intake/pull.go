package intake

import (
	"context"

	"github.com/pawl/pawl/internal/goal"
)

// pull adds to facts what has become of a goal's pull request.
func (r Reader) pull(ctx context.Context, g *goal.Goal, facts *goal.Facts) error {
	number, read := g.Links[goal.PullLink].Number, r.GitHub.Pull
	if number == 0 || g.Merge.Commit != "" {
		return nil
	}
	if g.WantsMerge() {
		read = r.GitHub.Settled
	}
	pull, err := read(ctx, number)
	// A pull request that a person has pointed at another branch is not the goal's to merge, and its merge is not the goal's.
	merged := pull.MergeCommit != "" && pull.Base == g.BaseBranch
	if facts.PullClosed = pull.Closed && !merged; merged {
		facts.Merge = goal.Merge{Commit: pull.MergeCommit, Head: pull.Head}
	}
	if err != nil || facts.PullClosed || merged && g.State == goal.Done || facts.Withdrawn != "" {
		return err
	}
	reviews, commands, err := r.reviews(ctx, g, number)
	facts.Reviews, facts.Commands = reviews, append(facts.Commands, commands...)
	if err != nil || !g.WantsMerge() || pull.Closed || pull.Draft || pull.Base != g.BaseBranch || pull.Head != g.Head.Commit || reviews.Objected {
		return err
	}
	rules, err := r.GitHub.MergeRules(ctx, g.BaseBranch)
	switch state := pull.MergeState; {
	case rules.Queue && (state == "clean" || state == "has_hooks" || state == "behind"):
		facts.Around.Gate = goal.Queue
	case state == "clean" || state == "has_hooks": // Not "unstable": a check that no rule requires is red, or still running.
		facts.Around.Gate = goal.Open
	case state == "behind":
		facts.Around.Gate = goal.OutOfDate
	}
	return err
}
