package publish

import (
	"context"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/render"
)

// pull ensures the goal's pull request, once there is work on the branch. Its description changes only between loops.
func (e *edition) pull(ctx context.Context) error {
	g, text := e.page.Goal, e.page.Pull()
	if g.Pushed == "" || g.State == goal.Cancelled || g.Merge.Commit != "" || g.Halt.Cause == goal.BranchGone {
		return nil
	}
	if _, made := g.Links[goal.PullLink]; !made {
		pull, err := e.GitHub.OpenPull(ctx, g.Branch)
		if err == nil && pull.Number == 0 {
			pull, err = e.GitHub.CreatePull(ctx, render.Title(g.Title), marker.Stamp(e.key(goal.PullLink), text), g.Branch, g.BaseBranch)
		}
		if err != nil {
			return err
		}
		mark, _ := marker.Read(pull.Body)
		g.Links[goal.PullLink] = goal.Link{Number: pull.Number, Digest: mark.Digest, Draft: pull.Draft}
	}
	link := g.Links[goal.PullLink]
	if link.Digest == marker.Digest(text) || g.Phase != goal.Concluded {
		return nil
	}
	pull, err := e.GitHub.Pull(ctx, link.Number)
	if body := e.replacement(goal.PullLink, pull.Body, text); err == nil && body != "" && !pull.Closed {
		err = e.GitHub.EditPull(ctx, link.Number, body)
	}
	if err == nil {
		link.Digest = marker.Digest(text)
		g.Links[goal.PullLink] = link
	}
	return err
}

// ready asks for review once every claim is verified. It does not wait for required checks, since some run only then.
func (e *edition) ready(ctx context.Context) error {
	link := e.page.Links[goal.PullLink]
	if !link.Draft || !e.page.Reviewable() {
		return nil
	}
	pull, err := e.GitHub.Pull(ctx, link.Number)
	if err != nil || pull.Closed {
		return err
	}
	if pull.Draft {
		err = e.GitHub.MarkReady(ctx, pull)
	}
	link.Draft = err != nil
	e.page.Links[goal.PullLink] = link
	return err
}
