package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// A Review is one on a pull request.
type Review struct {
	Comment
	State     string    `json:"state"` // APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED or PENDING
	Commit    string    `json:"commit_id"`
	Submitted time.Time `json:"submitted_at"`
}

// A ReviewComment is one on a line of a pull request.
type ReviewComment struct {
	Comment
	Review  int64  `json:"pull_request_review_id"`
	ReplyTo int64  `json:"in_reply_to_id"`
	Commit  string `json:"original_commit_id"`
	Path    string `json:"path"`
	Line    int    `json:"original_line"`
}

// Thread returns the id of the first comment in the comment's thread.
func (c ReviewComment) Thread() int64 { return cmp.Or(c.ReplyTo, c.ID) }

// Reviews lists a pull request's reviews, oldest first.
func (c *Client) Reviews(ctx context.Context, number int) ([]Review, error) {
	reviews, err := all[Review](ctx, c, c.path("/pulls/%d/reviews", number), url.Values{})
	return reviews, explain(err, fmt.Sprintf("reading the reviews of pull request %d", number), "pull-requests: read")
}

// ReviewComments lists the comments on a pull request's lines, oldest first.
func (c *Client) ReviewComments(ctx context.Context, number int) ([]ReviewComment, error) {
	comments, err := all[ReviewComment](ctx, c, c.path("/pulls/%d/comments", number), url.Values{})
	return comments, explain(err, fmt.Sprintf("reading the review comments of pull request %d", number), "pull-requests: read")
}

// ReplyInThread adds a comment to a thread, and returns its id.
func (c *Client) ReplyInThread(ctx context.Context, number int, thread int64, body string) (int64, error) {
	type request struct {
		Body string `json:"body"`
	}
	reply, _, err := call[Comment](ctx, c, http.MethodPost, c.path("/pulls/%d/comments/%d/replies", number, thread), request{body})
	return reply.ID, explain(err, fmt.Sprintf("replying to a review of pull request %d", number), "pull-requests: write")
}
