package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"
)

// An Issue is an issue, or a pull request seen as one.
type Issue struct {
	ID       int64     `json:"id"`
	NodeID   string    `json:"node_id"`
	Number   int       `json:"number"`
	Title    string    `json:"title"`
	Body     string    `json:"body"`
	State    string    `json:"state"`
	Reason   string    `json:"state_reason"`
	User     User      `json:"user"`
	Labels   []Label   `json:"labels"`
	Comments int       `json:"comments"`
	Parent   string    `json:"parent_issue_url"`
	Repo     string    `json:"repository_url"`
	Pull     *struct{} `json:"pull_request"`
}

// A Label is a label on an issue.
type Label struct {
	Name string `json:"name"`
}

// Is compares names as GitHub does.
func (l Label) Is(name string) bool { return strings.EqualFold(l.Name, name) }

// Closed reports whether the issue is closed.
func (i Issue) Closed() bool { return i.State == "closed" }

// Has reports whether the issue has a label.
func (i Issue) Has(label string) bool {
	return slices.ContainsFunc(i.Labels, func(l Label) bool { return l.Is(label) })
}

// Issue reads one issue. See [Gone] for one that does not exist, or was transferred.
func (c *Client) Issue(ctx context.Context, number int) (Issue, error) {
	issue, _, err := call[Issue](ctx, c, http.MethodGet, c.path("/issues/%d", number), nil)
	return issue, explain(err, fmt.Sprintf("reading issue %d", number), "issues: read")
}

// Labelled lists the open issues that have a label, oldest first.
func (c *Client) Labelled(ctx context.Context, label string) ([]Issue, error) {
	issues, err := all[Issue](ctx, c, c.path("/issues"), url.Values{"labels": {label}, "state": {"open"}, "sort": {"created"}, "direction": {"asc"}})
	return slices.DeleteFunc(issues, func(i Issue) bool { return i.Pull != nil }), explain(err, "listing issues", "issues: read")
}

// IssuesAfter lists the issues, open or closed, that have a higher number than the given one and have changed since a time.
func (c *Client) IssuesAfter(ctx context.Context, number int, since time.Time) ([]Issue, error) {
	var issues []Issue
	query := url.Values{"state": {"all"}, "sort": {"created"}, "direction": {"desc"}, "since": {since.UTC().Format(time.RFC3339)}}
	err := pages(ctx, c, c.path("/issues"), query, func(page []Issue) bool {
		issues = append(issues, page...)
		return len(page) > 0 && page[len(page)-1].Number > number
	})
	return slices.DeleteFunc(issues, func(i Issue) bool { return i.Pull != nil || i.Number <= number }), explain(err, "listing issues", "issues: read")
}

// SubIssues lists an issue's sub-issues in this repository. A server that has no such thing lists none.
func (c *Client) SubIssues(ctx context.Context, parent int) ([]Issue, error) {
	issues, err := all[Issue](ctx, c, c.path("/issues/%d/sub_issues", parent), url.Values{})
	if Gone(err) {
		return nil, nil
	}
	elsewhere := func(i Issue) bool {
		return !strings.HasSuffix(strings.ToLower(i.Repo), strings.ToLower("/"+c.path("")))
	}
	return slices.DeleteFunc(issues, elsewhere), explain(err, "listing sub-issues", "issues: read")
}

// CreateIssue opens an issue under a parent, given by its id. Where GitHub cannot link the two, it stands alone.
func (c *Client) CreateIssue(ctx context.Context, title, body string, parent int64) (Issue, error) {
	type request struct {
		Title  string `json:"title"`
		Body   string `json:"body"`
		Parent int64  `json:"parent_issue_id,omitempty"`
	}
	issue, _, err := call[Issue](ctx, c, http.MethodPost, c.path("/issues"), request{title, body, parent})
	if Status(err) == http.StatusUnprocessableEntity && parent != 0 { // A parent takes 100 sub-issues at most.
		return c.CreateIssue(ctx, title, body, 0)
	}
	return issue, explain(err, "opening an issue", "issues: write")
}

// Attach makes an issue a sub-issue of parent, if it is not yet and GitHub can do that.
func (c *Client) Attach(ctx context.Context, parent int, issue Issue) error {
	if issue.Parent != "" || parent == 0 {
		return nil
	}
	type request struct {
		ID int64 `json:"sub_issue_id"`
	}
	_, _, err := call[Issue](ctx, c, http.MethodPost, c.path("/issues/%d/sub_issues", parent), request{issue.ID})
	if Gone(err) || Status(err) == http.StatusUnprocessableEntity { // No sub-issues on this server, or no room.
		return nil
	}
	return explain(err, "adding a sub-issue", "issues: write")
}

// An IssueEdit changes an issue. Empty fields stay as they are.
type IssueEdit struct{ Body, State, Reason string }

// EditIssue changes an issue.
func (c *Client) EditIssue(ctx context.Context, number int, e IssueEdit) error {
	_, _, err := c.api.Issues.Edit(ctx, c.owner, c.name, number, &gh.IssueRequest{Body: optional(e.Body), State: optional(e.State), StateReason: optional(e.Reason)})
	return explain(err, fmt.Sprintf("updating issue %d", number), "issues: write")
}

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

// An Event is something that happened to an issue.
type Event struct {
	ID    int64     `json:"id"`
	Kind  string    `json:"event"`
	Actor User      `json:"actor"`
	Label Label     `json:"label"`
	At    time.Time `json:"created_at"`
}

// Events lists what happened to an issue, oldest first.
func (c *Client) Events(ctx context.Context, number int) ([]Event, error) {
	events, err := all[Event](ctx, c, c.path("/issues/%d/events", number), url.Values{})
	return events, explain(err, fmt.Sprintf("reading the history of issue %d", number), "issues: read")
}

// LastEdit returns who last edited an issue's body, and when. The time is zero if nobody has.
func (c *Client) LastEdit(ctx context.Context, issue Issue) (User, time.Time, error) {
	type reply struct {
		Node struct {
			LastEditedAt time.Time
			Editor       User
		}
	}
	r, err := graphQL[reply](ctx, c, "query($id: ID!) { node(id: $id) { ... on Issue { lastEditedAt editor { login } } } }", issue.NodeID)
	return r.Node.Editor, r.Node.LastEditedAt, explain(err, fmt.Sprintf("reading the edits of issue %d", issue.Number), "issues: read")
}
