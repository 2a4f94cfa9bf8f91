package publish

import (
	"context"
	"errors"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/marker"
)

// answer ensures the one reply to a reviewer's request, once it is met or QA has found that it asks for no change.
func (e *edition) answer(ctx context.Context, c goal.Claim) (err error) {
	r, key := c.Request, marker.Key("answer", c.ID)
	if _, made := e.page.Links[key]; made || e.page.Phase != goal.Concluded || c.Status != goal.Verified && !r.Declined {
		return nil
	}
	var link goal.Link
	if r.Thread == 0 {
		link, err = e.comment(ctx, r.Pull, key, e.page.Answer(c))
	} else {
		link, err = e.inThread(ctx, r, key, e.page.Answer(c))
	}
	if err == nil {
		e.page.Links[key] = link
	}
	return err
}

func (e *edition) inThread(ctx context.Context, r goal.Request, key, text string) (goal.Link, error) {
	comments, err := e.GitHub.ReviewComments(ctx, r.Pull)
	if err != nil {
		return goal.Link{}, err
	}
	for _, c := range comments {
		if _, ok, err := marker.Find(ctx, e.GitHub, key, c.Body, c.User); ok || err != nil {
			return goal.Link{ID: c.ID}, err
		}
	}
	id, err := e.GitHub.ReplyInThread(ctx, r.Pull, r.Thread, marker.Stamp(key, text))
	if github.Gone(err) {
		return goal.Link{Gone: true}, nil
	}
	return goal.Link{ID: id}, err
}

// Merge asks GitHub to merge a goal's head candidate, and returns its reason if it refuses.
func (p *Publisher) Merge(ctx context.Context, g *goal.Goal) (refusal string, err error) {
	rules, err := p.GitHub.MergeRules(ctx, g.BaseBranch)
	if err == nil {
		err = p.GitHub.Merge(ctx, g.Links[goal.PullLink].Number, g.Head.Commit, rules)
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
