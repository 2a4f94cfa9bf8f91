package publish

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/render"
)

// A subIssue is an issue as it should be.
type subIssue struct {
	name, title, text string
	finished, dropped bool // dropped: its goal was cancelled
}

func (e *edition) priority(ctx context.Context, t goal.Tracked) error {
	name, owned := goal.PriorityLink(t.Number), e.page.Owned(t)
	if e.page.Issue == 0 {
		return e.announce(ctx, e.page.Thread(), name, goal.Parked, owned, e.page.Question)
	}
	guilty := slices.ContainsFunc(owned, func(c goal.Claim) bool { return c.Guilty != "" })
	want := subIssue{name, render.Title(t.Title), e.page.Priority(t), e.page.Finished(t), e.page.State == goal.Cancelled && !guilty}
	err := e.issue(ctx, want)
	// A new regression on the default branch needs an issue that can be labelled, even if the old one was deleted.
	if err == nil && guilty && e.page.Links[name].Gone && e.page.Links[series(name, goal.Regressed)].Nth != falls(owned, goal.Regressed) {
		delete(e.page.Links, name)
		err = e.issue(ctx, want)
	}
	link := e.page.Links[name]
	if err != nil || link.Number == 0 {
		return err
	}
	if link.Gone {
		link.Number = e.page.Issue
	}
	if err := e.announce(ctx, link.Number, name, goal.Regressed, owned, e.page.Regression); err != nil {
		return err
	}
	return e.announce(ctx, link.Number, name, goal.Parked, owned, e.page.Question)
}

func (e *edition) gates(ctx context.Context) error {
	if _, made := e.page.Links[goal.GatesLink]; !made && (e.page.Issue == 0 || e.page.Size == goal.Fix || e.page.Loop == 0) {
		return nil
	}
	return e.issue(ctx, subIssue{goal.GatesLink, render.Title("Gates: " + e.page.Title), e.page.Gates(), e.page.State == goal.Done, e.page.State == goal.Cancelled})
}

// thread gives a spec file's goal an issue, if it needs a person and has no pull request on which to say so.
func (e *edition) thread(ctx context.Context) error {
	if _, made := e.page.Links[goal.ThreadLink]; !made && (e.page.Thread() != 0 || e.page.State != goal.Paused) {
		return nil
	}
	return e.issue(ctx, subIssue{goal.ThreadLink, render.Title(e.page.Title), e.page.Stand(), e.page.State == goal.Done, false})
}

// issue ensures a sub-issue. It changes the state only when Pawl's own view of it changes, so it never fights a person.
func (e *edition) issue(ctx context.Context, want subIssue) error {
	links := e.page.Links
	if links[want.name] == (goal.Link{}) {
		if err := e.findOrCreate(ctx, want); err != nil {
			return err
		}
	}
	link, closed, digest := links[want.name], want.finished || want.dropped, marker.Digest(want.text)
	if link.Number == 0 || link.Gone || link.Digest == digest && link.Closed == closed {
		return nil
	}
	current, err := e.GitHub.Issue(ctx, link.Number)
	if link.Gone = github.Gone(err); link.Gone {
		links[want.name] = link
		return nil
	}
	if err != nil {
		return err
	}
	edit := github.IssueEdit{Body: e.replacement(want.name, current.Body, want.text)}
	switch {
	case closed == link.Closed || closed == current.Closed():
	case want.finished:
		edit.State, edit.Reason = "closed", "completed"
	case closed:
		edit.State, edit.Reason = "closed", "not_planned"
	default:
		edit.State, edit.Reason = "open", "reopened"
	}
	if edit != (github.IssueEdit{}) {
		if err := e.GitHub.EditIssue(ctx, link.Number, edit); err != nil {
			return err
		}
	}
	link.Digest, link.Closed = digest, closed
	links[want.name] = link
	return nil
}

func (e *edition) findOrCreate(ctx context.Context, want subIssue) error {
	recent, err := e.recentIssues(ctx)
	if err != nil {
		return err
	}
	for _, issue := range recent.issues {
		if mark, ok, err := marker.Find(ctx, e.GitHub, e.key(want.name), issue.Body, issue.User); err != nil {
			return err
		} else if ok {
			return e.attach(ctx, want.name, issue, mark.Digest)
		}
	}
	if want.dropped {
		return nil
	}
	issue, err := e.GitHub.CreateIssue(ctx, want.title, marker.Stamp(e.key(want.name), want.text), recent.parent)
	if err != nil {
		return err
	}
	return e.attach(ctx, want.name, issue, marker.Digest(want.text))
}

func (e *edition) attach(ctx context.Context, name string, issue github.Issue, digest string) error {
	if err := e.GitHub.Attach(ctx, e.page.Issue, issue); err != nil {
		return err
	}
	e.page.Links[name] = goal.Link{Number: issue.Number, ID: issue.ID, Digest: digest}
	return nil
}

// recentIssues are those that Pawl may have made without recording it.
type recentIssues struct {
	issues []github.Issue
	parent int64 // the id of the goal's issue
}

func (e *edition) recentIssues(ctx context.Context) (*recentIssues, error) {
	if e.recent != nil {
		return e.recent, nil
	}
	// Issues are made in order, so one that has no link yet is newer than all that have.
	newest := e.page.Issue
	for name, link := range e.page.Links {
		if name != goal.PullLink {
			newest = max(newest, link.Number)
		}
	}
	issues, err := e.GitHub.IssuesAfter(ctx, newest, e.page.Started.Add(-24*time.Hour)) // A day's grace for a wrong clock.
	if err != nil {
		return nil, err
	}
	parent, err := e.GitHub.Issue(ctx, e.page.Issue)
	if err != nil && !github.Gone(err) {
		return nil, fmt.Errorf("finding the goal's issue: %w", err)
	}
	e.recent = &recentIssues{issues, parent.ID}
	return e.recent, nil
}
