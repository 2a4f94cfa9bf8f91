package intake

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
)

// onPriorities returns what writers have said on a goal's sub-issues. To close one as not planned retires its open claims.
// Unless the goal is live, only issues that the guard has reopened count, and only for retiring: other commands there are for the repair.
func (r Reader) onPriorities(ctx context.Context, g *goal.Goal, live bool) (all []goal.Command, err error) {
	if live && g.State == goal.Running && g.Phase != goal.Concluded { // Pawl has just changed them itself, so each look would cost a request.
		return nil, nil
	}
	var children []github.Issue
	if live && g.Issue != 0 && len(g.Priorities) > 0 {
		if children, err = r.GitHub.SubIssues(ctx, g.Issue); err != nil {
			return nil, err
		}
	}
	for _, t := range append([]goal.Tracked{{}}, g.Priorities...) {
		link, open := g.Links[goal.GatesLink], []goal.Claim(nil)
		if t.Number != 0 {
			link, open = g.Links[goal.PriorityLink(t.Number)], slices.DeleteFunc(g.Owned(t), goal.Claim.Settled)
		}
		guilty := slices.ContainsFunc(open, func(c goal.Claim) bool { return c.Guilty != "" })
		pending, listed := live && len(open) > 0 && !link.Closed, slices.ContainsFunc(children, func(i github.Issue) bool { return i.Number == link.Number })
		// A finished issue is not worth a request of its own.
		if link.Number == 0 || link.Gone || !guilty && !pending && !listed {
			continue
		}
		said, err := r.onIssue(ctx, g, link.Number, children, guilty || pending)
		if err != nil {
			return nil, err
		}
		for _, c := range said {
			if len(c.Claims) == 0 && (guilty || c.ID < 0) {
				c.Claims = goal.IDs(open)
			}
			if !guilty || c.Verb == goal.Retire {
				all = append(all, c)
			}
		}
	}
	return all, nil
}

// onIssue returns the new commands on an issue, which it reads only if it is not among those at hand.
func (r Reader) onIssue(ctx context.Context, g *goal.Goal, number int, atHand []github.Issue, retirable bool) (said []goal.Command, err error) {
	var issue github.Issue
	if i := slices.IndexFunc(atHand, func(i github.Issue) bool { return i.Number == number }); i >= 0 {
		issue = atHand[i]
	} else if issue, err = r.GitHub.Issue(ctx, number); github.Gone(err) {
		return nil, nil
	}
	if err == nil && issue.Comments > 0 {
		said, err = r.Commands(ctx, number, g.Heard)
	}
	if err != nil || !retirable || !issue.Closed() || issue.Reason != "not_planned" {
		return said, err
	}
	events, err := r.GitHub.Events(ctx, number)
	for _, e := range slices.Backward(events) {
		if e.Kind == "closed" {
			trusted, err := r.GitHub.CanWrite(ctx, e.Actor)
			if trusted { // Events and comments are numbered apart.
				said = append(said, goal.Command{ID: -e.ID, By: e.Actor.Login, At: e.At, Verb: goal.Retire})
			}
			return said, err
		}
	}
	return said, err
}
