package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v66/github"
)

const dispatchPermission = "actions: write"

func dispatchPath(file string) string {
	return "/actions/workflows/" + url.PathEscape(file) + "/dispatches"
}

// Dispatch starts a run, on the default branch, of the workflow with a file name such as "pawl.yml".
func (c *Client) Dispatch(ctx context.Context, file string) error {
	repo, err := c.Repo(ctx)
	if err != nil {
		return err
	}
	_, _, err = call[struct{}](ctx, c, http.MethodPost, c.path("%s", dispatchPath(file)), gh.CreateWorkflowDispatchEventRequest{Ref: repo.DefaultBranch})
	if err = explain(err, "starting "+file, dispatchPermission); Gone(err) || Status(err) == http.StatusUnprocessableEntity {
		return fmt.Errorf("%w; it must be on %s, with the trigger workflow_dispatch", err, repo.DefaultBranch)
	}
	return err
}

// CheckDispatch reports whether the token lacks the permission for [Client.Dispatch]. It starts nothing: no ref can have two dots.
func (c *Client) CheckDispatch(ctx context.Context, file string) error {
	return c.knock(ctx, "starting "+file, dispatchPermission, dispatchPath(file), gh.CreateWorkflowDispatchEventRequest{Ref: "pawl..access"})
}

// ActionsOpenPulls reports whether the repository lets a job's token open pull requests. Only an administrator's token may ask.
func (c *Client) ActionsOpenPulls(ctx context.Context) (bool, error) {
	settings, _, err := c.api.Repositories.GetDefaultWorkflowPermissions(ctx, c.owner, c.name)
	return settings.GetCanApprovePullRequestReviews(), explain(err, "reading the settings of Actions", "administration: read")
}
