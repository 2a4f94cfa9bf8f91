package hub

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	open   = "open"
	closed = "closed"
)

// Limits on text. GitHub's refusal of a body names maxBody characters, but what it counts, except in a pull request, is bytes.
const (
	maxTitle     = 256
	maxLabel     = 50
	maxBody      = 65_536
	maxBodyBytes = 262_144
)

// An issue is also the common part of a pull request. The two share one run of numbers.
type issue struct {
	repo                     *Repo
	id                       int64
	number                   int
	author, title, body      string
	state, reason            string
	labels                   []string
	created, updated, closed time.Time
	closer                   string
	edited                   time.Time // of the body
	editor                   string
	deleted                  bool
	moved                    *issue // what a transfer made of it
	parent                   *issue
	children                 []*issue
	comments                 []*comment
	events                   []eventJSON
	pull                     *pull
}

// add numbers a new issue or pull request, whose text has been checked.
func (r *Repo) add(i *issue, labels []string) {
	i.repo, i.id, i.number, i.state = r, r.hub.newID(), len(r.items)+1, open
	i.created = r.hub.now()
	i.updated = i.created
	r.items = append(r.items, i)
	e := Event{Actor: i.author, Kind: Opened, Number: i.number, Text: i.title}
	if i.parent != nil {
		i.parent.children = append(i.parent.children, i)
		e.Parent = i.parent.number
	}
	if i.pull != nil {
		e.Kind, e.Branch, e.Draft = PullOpened, i.pull.Head, i.pull.Draft
	}
	r.record(e)
	i.setLabels(i.author, labels)
}

func (r *Repo) item(number int) (*issue, error) {
	if number < 1 || number > len(r.items) {
		return nil, errNotFound
	}
	switch i := r.items[number-1]; {
	case i.deleted:
		return nil, refuse(http.StatusGone, "This issue was deleted")
	case i.moved != nil:
		return nil, errNotFound
	case i.hidden():
		return nil, errNoIssues
	default:
		return i, nil
	}
}

func (i *issue) hidden() bool {
	return i.deleted || i.moved != nil || i.pull == nil && i.repo.settings.NoIssues
}

func (r *Repo) visible() []*issue { return keep(r.items, func(i *issue) bool { return !i.hidden() }) }

func (i *issue) permission() string {
	if i.pull != nil {
		return pullRequests
	}
	return issues
}

func (i *issue) nodeID() string {
	if i.pull != nil {
		return fmt.Sprintf("PR_%x", i.pull.id)
	}
	return fmt.Sprintf("I_%x", i.id)
}

// note marks the issue as changed, and puts the change on the timeline.
func (i *issue) note(e Event) {
	i.updated, e.Number = i.repo.hub.now(), i.number
	i.repo.record(e)
}

// log adds to the events that the API lists.
func (i *issue) log(by string, e eventJSON) {
	e.ID, e.Actor, e.Created = i.repo.hub.newID(), i.repo.hub.user(by), i.repo.hub.now()
	i.events = append(i.events, e)
}

func (i *issue) checkText(title, body string, labels []string) error {
	switch {
	case strings.TrimSpace(title) == "":
		return unprocessable(problem{Resource: "Issue", Field: "title", Code: "missing_field"})
	case utf8.RuneCountInString(title) > maxTitle:
		return tooLong("Issue", "title", maxTitle)
	case len(body) > maxBodyBytes, i.pull != nil && utf8.RuneCountInString(body) > maxBody:
		return tooLong("Issue", "body", maxBody)
	case slices.ContainsFunc(labels, func(name string) bool { return utf8.RuneCountInString(name) > maxLabel }):
		return tooLong("Label", "name", maxLabel)
	}
	return nil
}
