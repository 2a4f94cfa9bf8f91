package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v66/github"
)

// noCommit is the id of no commit.
const noCommit = "0000000000000000000000000000000000000000"

// CheckAccess reports each thing that a goal will need and that the token may not do, with its remedy.
//
// A job's token cannot read its own permissions. So this asks for writes that can never succeed, such as an issue
// with no title: GitHub calls them invalid if the token may write, and forbidden if not. Nothing is left behind.
func (c *Client) CheckAccess(ctx context.Context) error {
	repo, err := c.Repo(ctx)
	if err != nil {
		return err
	}
	branch := repo.DefaultBranch
	return errors.Join(
		c.mayPush(ctx),
		c.knock(ctx, "opening issues", "issues: write", "/issues", gh.IssueRequest{Title: new("")}),
		c.knock(ctx, "opening pull requests", "pull-requests: write", "/pulls", gh.NewPullRequest{Title: new("Pawl checks its access"), Head: &branch, Base: &branch}),
		c.mayReport(ctx),
		c.mayReadChecks(ctx, branch),
	)
}

// knock asks for a write that GitHub must refuse. It returns nil if the refusal is of the write, and not of the token.
func (c *Client) knock(ctx context.Context, activity, permission, path string, body any) (err error) {
	for range 3 { // Since it changes nothing, it is the one POST that may be sent again.
		if _, _, err = call[struct{}](ctx, c, http.MethodPost, c.path("%s", path), body); !Uncertain(err) {
			break
		}
	}
	switch Status(err) {
	case http.StatusUnprocessableEntity, http.StatusNotFound:
		return nil
	case http.StatusGone:
		return fmt.Errorf("%w; turn that on under Settings > General > Features", explain(err, activity, permission))
	}
	return explain(err, activity, permission)
}

// mayPush also asks for the role behind a personal token, since GitHub tells a reader "not found" where it tells an App "forbidden".
func (c *Client) mayPush(ctx context.Context) error {
	r, _, err := c.api.Repositories.Get(ctx, c.owner, c.name)
	if may := r.GetPermissions(); may["pull"] && !may["push"] {
		if user, _, err := call[User](ctx, c, http.MethodGet, "user", nil); err == nil {
			return fmt.Errorf("pushing branches: %s cannot write to the repository; use the token of someone who can", user.Login)
		}
	}
	return cmp.Or(explain(err, "reading the repository", "metadata: read"),
		c.knock(ctx, "pushing branches", "contents: write", "/git/refs", map[string]string{"ref": "refs/pawl/access", "sha": noCommit}))
}

// mayReport passes if a verdict can be shown as a check run or else as a commit status.
func (c *Client) mayReport(ctx context.Context) error {
	const activity, permission = "reporting verdicts", "checks: write, or for a personal token, commit statuses: write"
	if c.knock(ctx, activity, permission, "/check-runs", gh.CreateCheckRunOptions{Name: "pawl/access", HeadSHA: noCommit}) == nil {
		return nil
	}
	return c.knock(ctx, activity, permission, "/statuses/"+noCommit, gh.RepoStatus{State: new("pending")})
}

// mayReadChecks passes if the token can see how the branch's required checks end, or if there are none.
func (c *Client) mayReadChecks(ctx context.Context, branch string) error {
	required, err := c.Required(ctx, branch)
	if err != nil || len(required) == 0 {
		return err
	}
	_, runs := c.CheckRuns(ctx, escapeRef(branch), "")
	_, statuses := c.Statuses(ctx, escapeRef(branch))
	return errors.Join(runs, statuses)
}

func escapeRef(name string) string { return strings.ReplaceAll(url.PathEscape(name), "%2F", "/") }

// RuleTypes lists the kinds of ruleset rule, such as "pull_request", that apply to a branch. It need not exist.
func (c *Client) RuleTypes(ctx context.Context, branch string) ([]string, error) {
	rules, err := all[struct{ Type string }](ctx, c, c.path("/rules/branches/%s", escapeRef(branch)), url.Values{})
	if Gone(err) || Status(err) == http.StatusForbidden { // An old server, or a plan without rulesets.
		return nil, nil
	}
	types := make([]string, len(rules))
	for i, rule := range rules {
		types[i] = rule.Type
	}
	return types, explain(err, "reading the rules of "+branch, "metadata: read")
}
