package hub

import (
	"errors"
	"fmt"

	"github.com/pawl/pawl/internal/git"
)

type pull struct {
	Pull
	id       int64 // not that of its issue
	baseSHA  string
	mergeSHA string
	weighed  string // the head whose mergeability has been asked for

	reviews      []reviewJSON
	lineComments []reviewCommentJSON
}

func (r *Repo) openPulls() []*issue {
	return keep(r.items, func(i *issue) bool { return i.pull != nil && i.state == open })
}

func (r *Repo) pullRequest(number int) (*issue, error) {
	i, err := r.item(number)
	if err != nil || i.pull == nil {
		return nil, errNotFound
	}
	return i, nil
}

// checkBranches decides whether a pull request from head into base may be opened.
func (r *Repo) checkBranches(head, base string) error {
	switch {
	case r.branches[base] == "":
		return invalid("PullRequest", "base")
	case r.branches[head] == "":
		return invalid("PullRequest", "head")
	}
	for _, i := range r.openPulls() {
		if i.pull.Head == head && i.pull.Base == base {
			return broken("PullRequest", "A pull request already exists for %s:%s.", r.owner, head)
		}
	}
	common, err := r.run("merge-base", r.branches[base], r.branches[head])
	switch {
	case saidNo(err):
		return broken("PullRequest", "The %s branch has no history in common with %s", head, base)
	case common == r.branches[head]:
		return broken("PullRequest", "No commits between %s and %s", base, head)
	}
	return err
}

// saidNo reports whether git's answer was no, rather than a failure.
func saidNo(err error) bool {
	e, ok := errors.AsType[*git.Error](err)
	return ok && e.Code == 1
}

func (i *issue) checkReopen() error {
	switch {
	case i.pull.Merged:
		return broken("PullRequest", "state cannot be changed. The pull request has been merged.")
	case i.repo.branches[i.pull.Head] == "":
		return broken("PullRequest", "state cannot be changed. The %s branch has been deleted.", i.pull.Head)
	}
	return i.repo.checkBranches(i.pull.Head, i.pull.Base)
}

// followHead brings an open pull request up to its branches. Its own ref keeps its commits after the branch has gone.
func (i *issue) followHead() error {
	r, p := i.repo, i.pull
	p.baseSHA = r.branches[p.Base]
	if _, _, fork := p.fork(); fork || p.HeadSHA == r.branches[p.Head] {
		return nil
	}
	return i.moveHead(r.branches[p.Head])
}

func (i *issue) moveHead(commit string) error {
	i.repo.hub.tick()
	i.pull.HeadSHA, i.updated = commit, i.repo.hub.now()
	_, err := i.repo.run("update-ref", fmt.Sprintf("refs/pull/%d/head", i.number), commit)
	return err
}

func (i *issue) markReady(by actor) error {
	if err := by.mayChange(i.author, write); err != nil {
		return err
	}
	if i.state == closed {
		return broken("PullRequest", "Pull request is closed")
	}
	if i.pull.Draft {
		i.pull.Draft = false
		i.log(by.login, eventJSON{Event: "ready_for_review"})
		i.note(Event{Actor: by.login, Kind: Ready, Text: i.title})
	}
	return nil
}
