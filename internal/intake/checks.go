package intake

import (
	"context"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
)

// checks reads how the repository's required checks stand on the head candidate.
func (r Reader) checks(ctx context.Context, g *goal.Goal) (*goal.Checks, error) {
	required, err := r.GitHub.Required(ctx, g.BaseBranch)
	// Pawl's own checks only repeat what the ledger says.
	required = slices.DeleteFunc(required, func(q github.Requirement) bool { return q.Name == goal.QACheck || q.Name == goal.GuardCheck })
	if err != nil || len(required) == 0 {
		return &goal.Checks{}, err
	}
	runs, err := r.GitHub.CheckRuns(ctx, g.Head.Commit, "")
	if err != nil {
		return nil, err
	}
	statuses, err := r.GitHub.Statuses(ctx, g.Head.Commit)
	return standing(required, append(runs, statuses...), g.Head.Commit), err
}

// standing holds results to requirements. A check that has not reported is pending, never passed.
func standing(required []github.Requirement, results []github.Result, commit string) *goal.Checks {
	var checks goal.Checks
	seen := map[string]bool{}
	for _, q := range required {
		own := slices.DeleteFunc(slices.Clone(results), func(r github.Result) bool {
			return r.Name != q.Name || q.App != 0 && r.App != 0 && r.App != q.App
		})
		failed := slices.IndexFunc(own, func(r github.Result) bool { return !r.Pending && !r.Passed })
		switch {
		case seen[q.Name]:
		case len(own) == 0 || slices.ContainsFunc(own, func(r github.Result) bool { return r.Pending }):
			checks.Pending, seen[q.Name] = append(checks.Pending, q.Name), true
		case failed >= 0:
			checks.Failed, seen[q.Name] = append(checks.Failed, goal.Blocker{
				ID: "check:" + q.Name, Reason: "the required check " + q.Name + " fails on " + goal.Short(commit),
				Output: plain.Head(strings.TrimSpace(own[failed].Title+"\n"+own[failed].Summary), 2000),
			}), true
		}
	}
	return &checks
}
