package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v66/github"
)

// A Pull is a pull request.
type Pull struct {
	NodeID        string
	Number        int
	Body          string
	Base          string
	Branch, Head  string
	Fork          bool
	Closed, Draft bool
	MergeCommit   string // empty until it is merged
	MergeState    string // clean, unstable, has_hooks, behind, blocked, dirty, draft or unknown; not in a list
}

func pullOf(p *gh.PullRequest) Pull {
	pull := Pull{
		NodeID: p.GetNodeID(), Number: p.GetNumber(), Body: p.GetBody(), Branch: p.GetHead().GetRef(), Head: p.GetHead().GetSHA(),
		Fork: p.GetHead().GetRepo().GetID() != p.GetBase().GetRepo().GetID(), Closed: p.GetState() == "closed", Draft: p.GetDraft(),
		Base: p.GetBase().GetRef(), MergeState: p.GetMergeableState(),
	}
	if p.GetMerged() { // Before that, the field names a test merge.
		pull.MergeCommit = p.GetMergeCommitSHA()
	}
	return pull
}

// OpenPulls lists the open pull requests into a branch.
func (c *Client) OpenPulls(ctx context.Context, base string) ([]Pull, error) {
	found, err := all[*gh.PullRequest](ctx, c, c.path("/pulls"), url.Values{"base": {base}, "state": {"open"}})
	pulls := make([]Pull, len(found))
	for i, p := range found {
		pulls[i] = pullOf(p)
	}
	return pulls, explain(err, "listing pull requests", "pull-requests: read")
}

// Pull reads one pull request.
func (c *Client) Pull(ctx context.Context, number int) (Pull, error) {
	p, _, err := c.api.PullRequests.Get(ctx, c.owner, c.name, number)
	return pullOf(p), explain(err, fmt.Sprintf("reading pull request %d", number), "pull-requests: read")
}

// OpenPull returns the open pull request from a branch of this repository. Its number is 0 if there is none.
func (c *Client) OpenPull(ctx context.Context, branch string) (Pull, error) {
	pulls, err := all[*gh.PullRequest](ctx, c, c.path("/pulls"), url.Values{"head": {c.owner + ":" + branch}, "state": {"open"}})
	if len(pulls) == 0 {
		return Pull{}, explain(err, "listing pull requests", "pull-requests: read")
	}
	return pullOf(pulls[0]), nil
}

// CreatePull opens a pull request, as a draft where the repository's plan has drafts.
func (c *Client) CreatePull(ctx context.Context, title, body, branch, base string) (Pull, error) {
	request := &gh.NewPullRequest{Title: &title, Body: &body, Head: &branch, Base: &base, Draft: gh.Bool(true)}
	p, _, err := c.api.PullRequests.Create(ctx, c.owner, c.name, request)
	if Status(err) == http.StatusUnprocessableEntity {
		request.Draft = nil
		p, _, err = c.api.PullRequests.Create(ctx, c.owner, c.name, request)
	}
	return pullOf(p), explain(err, "opening the pull request", "pull-requests: write")
}

// EditPull replaces a pull request's description.
func (c *Client) EditPull(ctx context.Context, number int, body string) error {
	_, _, err := c.api.PullRequests.Edit(ctx, c.owner, c.name, number, &gh.PullRequest{Body: &body})
	return explain(err, fmt.Sprintf("updating pull request %d", number), "pull-requests: write")
}

// MarkReady turns a draft into a pull request that is ready for review.
func (c *Client) MarkReady(ctx context.Context, p Pull) error {
	_, err := graphQL[struct{}](ctx, c, "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { pullRequest { isDraft } } }", p.NodeID)
	return explain(err, fmt.Sprintf("marking pull request %d ready for review", p.Number), "pull-requests: write")
}
