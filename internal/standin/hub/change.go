package hub

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A change is an update to an issue. What is nil stays as it is.
type change struct {
	Title  *string   `json:"title"`
	Body   *string   `json:"body"`
	State  *string   `json:"state"`
	Reason string    `json:"state_reason"`
	Labels *[]string `json:"labels"`
}

// update makes all of a change or none of it. The caller has decided whether labels may be set.
func (i *issue) update(by actor, c change) error {
	title, body, state, labels := i.title, i.body, i.state, i.labels
	assign(&title, c.Title)
	assign(&body, c.Body)
	assign(&state, c.State)
	assign(&labels, c.Labels)
	least := triage
	if title != i.title || body != i.body {
		least = write
	}
	if err := cmp.Or(by.mayChange(i.author, least), i.checkText(title, body, labels), i.checkState(state, c.Reason)); err != nil {
		return err
	}
	i.setText(by.login, title, body)
	i.setLabels(by.login, labels)
	i.setState(by.login, state, c.Reason)
	if i.pull != nil && i.state == open {
		return i.followHead()
	}
	return nil
}

func (i *issue) checkState(state, reason string) error {
	switch {
	case state != open && state != closed:
		return invalid("Issue", "state")
	case !slices.Contains([]string{"", "completed", "not_planned", "duplicate", "reopened"}, reason):
		return invalid("Issue", "state_reason")
	case i.pull != nil && i.state == closed && state == open:
		return i.checkReopen()
	}
	return nil
}

func (i *issue) setText(by, title, body string) {
	if title == i.title && body == i.body {
		return
	}
	if title != i.title {
		i.log(by, eventJSON{Event: "renamed", Rename: &renameJSON{i.title, title}})
	}
	if body != i.body {
		i.edited, i.editor = i.repo.hub.now(), by
	}
	i.title, i.body = title, body
	i.note(Event{Actor: by, Kind: Edited, Text: title})
}

func hasLabel(labels []string, name string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, name) })
}

func (i *issue) setLabels(by string, labels []string) {
	changed := func(kind Kind, name string) {
		i.log(by, eventJSON{Event: string(kind), Label: new(label(name))})
		i.note(Event{Actor: by, Kind: kind, Text: name})
	}
	var kept []string
	for _, name := range i.labels {
		if hasLabel(labels, name) {
			kept = append(kept, name)
		} else {
			changed(Unlabeled, name)
		}
	}
	for _, name := range labels {
		if !hasLabel(kept, name) {
			kept = append(kept, name)
			changed(Labeled, name)
		}
	}
	i.labels = kept
}

// setState ignores reason unless the state changes. A pull request never has one.
func (i *issue) setState(by, state, reason string) {
	if state == i.state {
		return
	}
	kind := Reopened
	i.state, i.reason, i.closed, i.closer = state, "reopened", time.Time{}, ""
	if state == closed {
		kind, i.reason, i.closed, i.closer = Closed, cmp.Or(reason, "completed"), i.repo.hub.now(), by
	}
	if i.pull != nil {
		i.reason = ""
	}
	i.log(by, eventJSON{Event: string(kind)})
	if i.pull != nil && i.pull.Merged {
		kind = Merged
	}
	i.note(Event{Actor: by, Kind: kind, Text: i.title})
}
