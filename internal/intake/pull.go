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
	if facts.PullClosed = pull.Closed && pull.MergeCommit == ""; pull.MergeCommit != "" {
		facts.Merge = goal.Merge{Commit: pull.MergeCommit, Head: pull.Head}
	}
	if err != nil || pull.Closed || facts.Withdrawn != "" {
		return err
	}
	reviews, commands, err := r.reviews(ctx, g, number)
	facts.Reviews, facts.Commands = reviews, append(facts.Commands, commands...)
	if err != nil || !g.WantsMerge() || pull.Draft || pull.Head != g.Head.Commit || reviews.Objected {
		return err
	}
	rules, err := r.GitHub.MergeRules(ctx, g.BaseBranch)
	switch state := pull.MergeState; {
	case rules.Queue && state != "dirty" && state != "blocked":
		facts.Around.Gate = goal.Queue
	case state == "clean" || state == "unstable" || state == "has_hooks":
		facts.Around.Gate = goal.Open
	case state == "behind":
		facts.Around.Gate = goal.OutOfDate
	}
	return err
}
