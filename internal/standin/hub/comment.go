package hub

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

type comment struct {
	Comment
	on               *issue
	created, updated time.Time
}

func checkComment(body string) error {
	switch {
	case strings.TrimSpace(body) == "":
		return broken("IssueComment", "Body cannot be blank")
	case len(body) > maxBodyBytes:
		return tooLong("IssueComment", "Body", maxBody)
	}
	return nil
}

func (i *issue) comment(by, body string) (*comment, error) {
	if err := checkComment(body); err != nil {
		return nil, err
	}
	now := i.repo.hub.now()
	m := &comment{Comment{i.repo.hub.newID(), by, body}, i, now, now}
	i.comments = append(i.comments, m)
	i.note(Event{Actor: by, Kind: Commented, Text: body})
	return m, nil
}

func (m *comment) edit(by actor, body string) error {
	if err := cmp.Or(by.mayChange(m.Author, write), checkComment(body)); err != nil || body == m.Body {
		return err
	}
	m.Body, m.updated = body, m.on.repo.hub.now()
	m.on.note(Event{Actor: by.login, Kind: CommentEdited, Text: body})
	return nil
}

func (r *Repo) findComment(id int64) (*comment, error) {
	for _, i := range r.visible() {
		for _, m := range i.comments {
			if m.ID == id {
				return m, nil
			}
		}
	}
	return nil, errNotFound
}

type commentJSON struct {
	ID       int64     `json:"id"`
	URL      string    `json:"url"`
	HTMLURL  string    `json:"html_url"`
	IssueURL string    `json:"issue_url"`
	Body     string    `json:"body"`
	User     userJSON  `json:"user"`
	Created  time.Time `json:"created_at"`
	Updated  time.Time `json:"updated_at"`
}

func (m *comment) json() commentJSON {
	r := m.on.repo
	return commentJSON{
		ID: m.ID, URL: r.apiURL("/issues/comments/%d", m.ID), HTMLURL: fmt.Sprint(m.on.webURL(), "#issuecomment-", m.ID), IssueURL: m.on.apiURL(),
		Body: m.Body, User: r.hub.user(m.Author), Created: m.created, Updated: m.updated,
	}
}

func (c *call) comment(need role) (*comment, error) {
	m, err := c.repo.findComment(c.id())
	if err != nil {
		return nil, err
	}
	return m, c.token.permit(c.repo, m.on.permission(), need)
}

func listComments(c *call) (*reply, error) {
	i, err := c.item(read)
	if err != nil {
		return nil, err
	}
	since, err := c.since()
	if err != nil {
		return nil, err
	}
	return answerList(c, keep(i.comments, func(m *comment) bool { return !m.updated.Before(since) }), (*comment).json)
}

func getComment(c *call) (*reply, error) {
	m, err := c.comment(read)
	if err != nil {
		return nil, err
	}
	return answer(http.StatusOK, m.json())
}

type commentText struct {
	Body string `json:"body"`
}

func createComment(c *call) (*reply, error) {
	i, err := c.item(write)
	if err != nil {
		return nil, err
	}
	in, err := decode[commentText](c)
	if err != nil {
		return nil, err
	}
	m, err := i.comment(c.token.login, in.Body)
	if err != nil {
		return nil, err
	}
	return answer(http.StatusCreated, m.json())
}

func updateComment(c *call) (*reply, error) {
	m, err := c.comment(write)
	if err != nil {
		return nil, err
	}
	in, err := decode[commentText](c)
	if err != nil {
		return nil, err
	}
	if err := m.edit(c.actor(), in.Body); err != nil {
		return nil, err
	}
	return answer(http.StatusOK, m.json())
}
