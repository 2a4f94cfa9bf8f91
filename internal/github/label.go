package github

import (
	"context"
	"net/http"

	gh "github.com/google/go-github/v66/github"
)

// EnsureLabel makes a label unless the repository has one of that name, which it leaves as it is.
func (c *Client) EnsureLabel(ctx context.Context, name, color, description string) error {
	_, _, err := c.api.Issues.GetLabel(ctx, c.owner, c.name, name)
	if Gone(err) {
		_, _, err = c.api.Issues.CreateLabel(ctx, c.owner, c.name, &gh.Label{Name: &name, Color: &color, Description: &description})
	}
	if Status(err) == http.StatusUnprocessableEntity { // Someone else has just made it.
		return nil
	}
	return explain(err, "making the label "+name, "issues: write")
}
