package github

import (
	"context"
	"fmt"
	"net/url"
	"time"

	gh "github.com/google/go-github/v66/github"
)

// A Comment is a comment on an issue or a pull request.
type Comment struct {
	ID   int64     `json:"id"`
	Body string    `json:"body"`
	User User      `json:"user"`
	At   time.Time `json:"created_at"`
}

// Comments lists an issue's comments, oldest first.
func (c *Client) Comments(ctx context.Context, number int) ([]Comment, error) {
	comments, err := all[Comment](ctx, c, c.path("/issues/%d/comments", number), url.Values{})
	return comments, explain(err, fmt.Sprintf("reading the comments on issue %d", number), "issues: read")
}

// CreateComment comments on an issue, and returns the comment's id.
func (c *Client) CreateComment(ctx context.Context, number int, body string) (int64, error) {
	comment, _, err := c.api.Issues.CreateComment(ctx, c.owner, c.name, number, &gh.IssueComment{Body: &body})
	return comment.GetID(), explain(err, fmt.Sprintf("commenting on issue %d", number), "issues: write")
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, id int64, body string) error {
	_, _, err := c.api.Issues.EditComment(ctx, c.owner, c.name, id, &gh.IssueComment{Body: &body})
	return explain(err, "updating a comment", "issues: write")
}
