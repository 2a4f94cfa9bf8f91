// Package publish makes GitHub show what the ledger says.
//
// Every write is an "ensure": it is skipped if GitHub has this rendering already, and a thing is looked for
// by its key before it is made. So publishing again mends a crash. What a person has changed is left alone.
package publish

import (
	"context"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/render"
)

// A Publisher writes to one repository.
type Publisher struct {
	GitHub  *github.Client
	Mirror  *git.Repo
	RepoURL string // where people see the repository

	statuses bool // the token cannot create check runs
}

// maxUncertain is how many writes in a row may fail with no answer.
const maxUncertain = 6

// Publish shows a goal, and records in g.Links where.
func (p *Publisher) Publish(ctx context.Context, g *goal.Goal, view ledger.View) error {
	page, err := p.page(ctx, g, view)
	if err != nil {
		return err
	}
	if g.Links == nil {
		g.Links = goal.Links{}
	}
	e := &edition{Publisher: p, page: page}
	if err = e.ensure(ctx, e.parts()...); github.Refused(err) { // People must still learn where the goal stands.
		_ = e.ensure(ctx, e.status, e.pause)
	}
	return err
}

func (e *edition) ensure(ctx context.Context, parts ...part) error {
	for _, part := range parts {
		err := e.insist(ctx, func(ctx context.Context) error {
			err := part(ctx)
			if err != nil {
				e.recent = nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Publisher) ledgerURL() string { return p.RepoURL + "/blob/" + ledger.Branch + "/" }

func (p *Publisher) page(ctx context.Context, g *goal.Goal, view ledger.View) (page render.Page, err error) {
	paths := ledger.Paths(g.ID)
	page = render.Page{Goal: g, Repo: p.RepoURL, Ledger: p.ledgerURL(), Folder: paths.Folder()}
	if n := len(g.Loops); n > 0 {
		page.Evidence = paths.Evidence(g.Loops[n-1].Loop)
	}
	spec, err := view.Read(ctx, paths.File(ledger.SpecFile))
	if page.Spec = spec[0]; err != nil {
		return page, err
	}
	if page.Probes, err = view.Probes(ctx, g.ID, g.Where(goal.Claim.Runnable)); err == nil {
		page.Setup, err = view.Setup(ctx, g.ID, g.Head)
	}
	return page, err
}

// An edition is one rendering of a goal on its way to GitHub.
type edition struct {
	*Publisher
	page   render.Page
	recent *recentIssues // nil until needed
}

// A part ensures one thing.
type part func(context.Context) error

// parts returns the things to show, in the order in which a person should see them happen.
func (e *edition) parts() []part {
	parts := []part{e.pull, e.check, e.thread}
	for _, t := range e.page.Priorities {
		parts = append(parts, func(ctx context.Context) error { return e.priority(ctx, t) })
	}
	for _, r := range e.page.Replies {
		parts = append(parts, func(ctx context.Context) error { return e.reply(ctx, r) })
	}
	for _, c := range e.page.Where(goal.Claim.Requested) {
		parts = append(parts, func(ctx context.Context) error { return e.answer(ctx, c) })
	}
	return append(parts, e.gates, e.unownedQuestion, e.ready, e.status, e.pause, e.unmerged, e.close)
}

// insist repeats a part whose write may or may not have landed. The part looks first, after a wait for GitHub's lists to catch up.
// A refusal gets one more try, since GitHub may not have caught up with a push either.
func (p *Publisher) insist(ctx context.Context, ensure part) error {
	for failures, refused := 1, false; ; failures++ {
		err := ensure(ctx)
		if github.Refused(err) && !refused {
			refused = true
		} else if !github.Uncertain(err) || failures >= maxUncertain {
			return err
		}
		select {
		case <-time.After(max(p.GitHub.Lag(), 500*time.Millisecond<<failures)):
		case <-ctx.Done():
			return err
		}
	}
}

func (e *edition) key(name string) string { return marker.Key(e.page.ID, name) }

// replacement returns the body to write in place of current, or "" if it needs none or a person has changed it.
func (e *edition) replacement(name, current, text string) string {
	if mark, ok := marker.Read(current); !ok || mark.Edited || mark.Digest == marker.Digest(text) {
		return ""
	}
	return marker.Stamp(e.key(name), text)
}
