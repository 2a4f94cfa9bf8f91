package hub

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// act does what a person does, in a second of its own.
func (r *Repo) act(do func() error) error {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	if err := r.catchUp(); err != nil {
		return err
	}
	r.hub.tick()
	return do()
}

func (r *Repo) actOn(number int, doing string, do func(*issue) error) error {
	err := r.act(func() error {
		i, err := r.item(number)
		if err != nil {
			return err
		}
		return do(i)
	})
	if err != nil {
		return fmt.Errorf("%s #%d: %w", doing, number, err)
	}
	return nil
}

// OpenIssue opens an issue and returns its number. Anyone may, and with any labels, as through an issue template.
func (r *Repo) OpenIssue(by, title, body string, labels ...string) int {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	_ = r.catchUp() // Only the timeline's order depends on it, and the next request reports the failure.
	r.hub.tick()
	i := &issue{author: r.person(by).login, title: title, body: body}
	r.add(i, labels)
	return i.number
}

// OpenPull opens a pull request from a branch into the default branch, and returns its number.
func (r *Repo) OpenPull(by, head, title, body string) (number int, err error) {
	err = r.act(func() error {
		i, err := r.openPull(r.person(by).login, newPull{Title: title, Body: body, Head: head, Base: defaultBranch})
		if err == nil {
			number = i.number
		}
		return err
	})
	return number, err
}

// Label adds a label. It takes the role triage.
func (r *Repo) Label(by string, number int, name string) error {
	return r.relabel(by, number, func(labels []string) []string { return slices.Concat(labels, []string{name}) })
}

// Unlabel removes a label. It takes the role triage.
func (r *Repo) Unlabel(by string, number int, name string) error {
	return r.relabel(by, number, func(labels []string) []string {
		return keep(labels, func(label string) bool { return !strings.EqualFold(label, name) })
	})
}

func (r *Repo) relabel(by string, number int, edit func([]string) []string) error {
	return r.actOn(number, "labelling", func(i *issue) error {
		if err := r.person(by).needs(triage); err != nil {
			return err
		}
		return i.update(r.person(by), change{Labels: new(edit(i.labels))})
	})
}

// EditIssue changes the title and the body of an issue or a pull request; "" keeps one. Its author or a writer may.
func (r *Repo) EditIssue(by string, number int, title, body string) error {
	return r.update(by, number, "editing", change{Title: orNull(title), Body: orNull(body)})
}

// Close closes a pull request, or an issue as completed. Its author may, or anyone with the role triage.
func (r *Repo) Close(by string, number int) error { return r.CloseAs(by, number, "") }

// CloseAs is like [Repo.Close], with a reason such as not_planned.
func (r *Repo) CloseAs(by string, number int, reason string) error {
	return r.update(by, number, "closing", change{State: new(closed), Reason: reason})
}

// Reopen undoes [Repo.Close].
func (r *Repo) Reopen(by string, number int) error {
	return r.update(by, number, "reopening", change{State: new(open)})
}

func (r *Repo) update(by string, number int, doing string, c change) error {
	return r.actOn(number, doing, func(i *issue) error { return i.update(r.person(by), c) })
}

// DeleteIssue deletes an issue, as the owner. Its sub-issues stay, with no parent.
func (r *Repo) DeleteIssue(number int) error {
	return r.actOn(number, "deleting", func(i *issue) error {
		if i.pull != nil {
			return errors.New("a pull request cannot be deleted")
		}
		i.leaveParent()
		for _, child := range i.children {
			child.leaveParent()
		}
		i.deleted = true
		i.note(Event{Actor: r.owner, Kind: Deleted, Text: i.title})
		return nil
	})
}

// Comment comments on an issue or a pull request. Anyone may.
func (r *Repo) Comment(by string, number int, body string) error {
	return r.actOn(number, "commenting on", func(i *issue) error {
		_, err := i.comment(r.person(by).login, body)
		return err
	})
}

// EditComment replaces a comment's text. Its author or a writer may.
func (r *Repo) EditComment(by string, id int64, body string) error {
	return r.actOnComment(id, func(m *comment) error { return m.edit(r.person(by), body) })
}

// DeleteComment deletes a comment, as the owner.
func (r *Repo) DeleteComment(id int64) error {
	return r.actOnComment(id, func(m *comment) error {
		m.on.comments = keep(m.on.comments, func(other *comment) bool { return other != m })
		m.on.note(Event{Actor: r.owner, Kind: CommentDeleted, Text: m.Body})
		return nil
	})
}

func (r *Repo) actOnComment(id int64, do func(*comment) error) error {
	return r.act(func() error {
		m, err := r.findComment(id)
		if err != nil {
			return fmt.Errorf("comment %d: %w", id, err)
		}
		return do(m)
	})
}

// Merge merges a pull request by the method "merge" or "squash", and leaves its branch. It takes a writer, and fails
// on a draft or a conflict. Only an admin can merge before the required checks have passed.
func (r *Repo) Merge(by string, number int, method string) error {
	return r.actOn(number, "merging", func(i *issue) error {
		if i.pull == nil {
			return errors.New("it is not a pull request")
		}
		return i.merge(r.person(by), method)
	})
}

// DeleteBranch deletes a branch other than the default one, which closes its pull request. It takes a writer.
func (r *Repo) DeleteBranch(by, branch string) error {
	return r.act(func() error {
		if r.branches[branch] == "" || branch == defaultBranch {
			return fmt.Errorf("%s is no branch that can be deleted", branch)
		}
		if err := r.person(by).needs(write); err != nil {
			return err
		}
		if _, err := r.run("update-ref", "-d", heads+branch); err != nil {
			return err
		}
		return r.notePushes(by)
	})
}
