package hub

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A payload is the body of a webhook. Each event fills in its own fields.
type payload struct {
	Action       string    `json:"action,omitempty"`
	Sender       userJSON  `json:"sender"`
	Repository   *repoJSON `json:"repository,omitempty"`
	Installation struct {
		ID int64 `json:"id"`
	} `json:"installation"`
	Repositories []repoJSON `json:"repositories,omitempty"`
	Added        []repoJSON `json:"repositories_added,omitempty"`

	Issue   *issueJSON   `json:"issue,omitempty"`
	Pull    *pullJSON    `json:"pull_request,omitempty"`
	Label   *labelJSON   `json:"label,omitempty"`
	Comment *commentBody `json:"comment,omitempty"`

	Ref     string `json:"ref,omitempty"`
	After   string `json:"after,omitempty"`
	Deleted bool   `json:"deleted,omitempty"`

	Run      *runPayload  `json:"check_run,omitempty"`
	SHA      string       `json:"sha,omitempty"`
	Context  string       `json:"context,omitempty"`
	State    string       `json:"state,omitempty"`
	Branches []branchName `json:"branches,omitempty"`
}

type commentBody struct {
	Body string `json:"body"`
}

type branchName struct {
	Name string `json:"name"`
}

type runPayload struct {
	Name  string `json:"name"`
	SHA   string `json:"head_sha"`
	Suite struct {
		Branch *string `json:"head_branch"`
	} `json:"check_suite"`
}

// actionOf names the action of each kind of event on an issue or a pull request.
var actionOf = map[Kind]string{
	Opened: "opened", PullOpened: "opened", Edited: "edited", Labeled: "labeled", Unlabeled: "unlabeled", Closed: "closed", Merged: "closed",
	Reopened: "reopened", Deleted: "deleted", Ready: "ready_for_review", Commented: "created", CommentEdited: "edited", CommentDeleted: "deleted",
	Reviewed: "submitted", Transferred: "transferred",
}

// announce turns an event of the timeline into webhooks.
func (r *Repo) announce(e Event) {
	switch {
	case len(r.hub.apps) == 0:
	case e.Kind == Pushed, e.Kind == BranchDeleted:
		r.announcePush(e)
	case e.Kind == Reported:
		r.announceReport(e)
	case actionOf[e.Kind] != "":
		r.items[e.Number-1].announce(e)
	}
}

func (i *issue) announce(e Event) {
	event, p := "issues", payload{Action: actionOf[e.Kind], Issue: new(i.json())}
	if e.Kind == Labeled || e.Kind == Unlabeled {
		p.Label = new(label(e.Text))
	}
	switch {
	case e.Kind == Commented, e.Kind == CommentEdited, e.Kind == CommentDeleted:
		event, p.Comment = "issue_comment", &commentBody{e.Text}
	case e.Kind == Reviewed:
		event, p.Issue, p.Pull = "pull_request_review", nil, new(i.pullJSON())
	case i.pull != nil:
		event, p.Issue, p.Pull = "pull_request", nil, new(i.pullJSON())
	}
	i.repo.send(event, e.Actor, p)
}

func (r *Repo) announcePush(e Event) {
	if e.Kind == BranchDeleted {
		r.send("push", e.Actor, payload{Ref: heads + e.Branch, After: strings.Repeat("0", 40), Deleted: true})
		return
	}
	r.send("push", e.Actor, payload{Ref: heads + e.Branch, After: e.SHA})
	for _, i := range r.openPulls() {
		if i.pull.Head == e.Branch {
			r.send("pull_request", e.Actor, payload{Action: "synchronize", After: e.SHA, Pull: new(i.pullJSON())})
		}
	}
}

func (r *Repo) announceReport(e Event) {
	if n := len(r.statuses); n > 0 && r.statuses[n-1].SHA == e.SHA && r.statuses[n-1].Context == e.Check {
		r.send("status", e.Actor, payload{SHA: e.SHA, Context: e.Check, State: e.Result, Branches: r.branchesAt(e.SHA)})
	} else if slices.Contains(conclusions, e.Result) {
		r.send("check_run", e.Actor, payload{Action: completed, Run: r.runPayload(e.Check, e.SHA)})
	}
}

func (r *Repo) branchesAt(sha string) []branchName {
	names := keep(slices.Sorted(maps.Keys(r.branches)), func(name string) bool { return r.branches[name] == sha })
	return each(names, func(name string) branchName { return branchName{name} })
}

func (r *Repo) runPayload(name, sha string) *runPayload {
	p := &runPayload{Name: name, SHA: sha}
	if at := r.branchesAt(sha); len(at) > 0 {
		p.Suite.Branch = &at[0].Name
	}
	return p
}

// Rerun presses the re-run button of the newest check run of that name, which only tells the App that made it. It takes a writer.
func (r *Repo) Rerun(by, name string) error {
	return r.act(func() error {
		if err := r.person(by).needs(write); err != nil {
			return err
		}
		for _, run := range slices.Backward(r.checks) {
			if run.Name == name {
				r.sendTo(run.app, "check_run", by, payload{Action: "rerequested", Run: r.runPayload(name, run.SHA)})
				return nil
			}
		}
		return fmt.Errorf("there is no check run %s", name)
	})
}
