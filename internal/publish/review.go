package publish

import (
	"context"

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
