package github

import (
	"context"
	"net/url"
	"slices"

	gh "github.com/google/go-github/v66/github"
)

// A Report is a finished check run, as Pawl writes it.
type Report struct {
	Name, Commit         string
	Key                  string // its external id
	Passed               bool
	Title, Summary, Text string
	URL                  string
	Annotations          []Annotation
}

// An Annotation marks a line as the place of a failure.
type Annotation struct {
	Path           string
	Line           int
	Title, Message string
}

func (r Report) conclusion() *string {
	if r.Passed {
		return gh.String("success")
	}
	return gh.String("failure")
}

func (r Report) output() *gh.CheckRunOutput {
	output := &gh.CheckRunOutput{Title: &r.Title, Summary: &r.Summary, Text: optional(r.Text)}
	for _, a := range r.Annotations {
		output.Annotations = append(output.Annotations, &gh.CheckRunAnnotation{
			Path: &a.Path, StartLine: &a.Line, EndLine: &a.Line, AnnotationLevel: gh.String("failure"), Title: &a.Title, Message: &a.Message,
		})
	}
	return output
}

// CreateCheck makes a check run. Only an App's token can: see [Client.SetStatus].
func (c *Client) CreateCheck(ctx context.Context, r Report) error {
	_, _, err := c.api.Checks.CreateCheckRun(ctx, c.owner, c.name, gh.CreateCheckRunOptions{
		Name: r.Name, HeadSHA: r.Commit, ExternalID: &r.Key, DetailsURL: &r.URL, Status: gh.String("completed"), Conclusion: r.conclusion(), Output: r.output(),
	})
	return explain(err, "creating the check run", "checks: write")
}

// UpdateCheck replaces what a check run says.
func (c *Client) UpdateCheck(ctx context.Context, id int64, r Report) error {
	_, _, err := c.api.Checks.UpdateCheckRun(ctx, c.owner, c.name, id, gh.UpdateCheckRunOptions{
		Name: r.Name, DetailsURL: &r.URL, Status: gh.String("completed"), Conclusion: r.conclusion(), Output: r.output(),
	})
	return explain(err, "updating the check run", "checks: write")
}

// SetStatus shows a report as a commit status, which has room for its title alone.
func (c *Client) SetStatus(ctx context.Context, r Report) error {
	_, _, err := c.api.Repositories.CreateStatus(ctx, c.owner, c.name, r.Commit, &gh.RepoStatus{
		Context: &r.Name, State: r.conclusion(), Description: &r.Title, TargetURL: &r.URL,
	})
	return explain(err, "setting the commit status", "checks: write, or for a personal token, commit statuses: write")
}

// A Result is what a check run or a commit status says of a commit.
type Result struct {
	ID, App        int64 // both 0 for a commit status
	Name, Key      string
	Pending        bool
	Passed         bool
	Stalled        bool // it is pending, and will stay so until a person acts
	Job            bool // it is a job of GitHub Actions, and so has a log
	Title, Summary string
	URL            string // of a commit status
}

// CheckRuns lists the latest run of each check on a commit, or of the named one.
func (c *Client) CheckRuns(ctx context.Context, commit, name string) ([]Result, error) {
	query := url.Values{"filter": {"latest"}}
	if name != "" {
		query.Set("check_name", name)
	}
	var results []Result
	err := pages(ctx, c, c.path("/commits/%s/check-runs", commit), query, func(page gh.ListCheckRunsResults) bool {
		for _, run := range page.CheckRuns {
			// A run that was called off, or waits for approval, has not tried the code.
			stalled := slices.Contains([]string{"cancelled", "action_required", "stale"}, run.GetConclusion())
			results = append(results, Result{
				ID: run.GetID(), App: run.GetApp().GetID(), Name: run.GetName(), Key: run.GetExternalID(), Job: run.GetApp().GetSlug() == "github-actions",
				Pending: run.GetStatus() != "completed" || stalled, Stalled: stalled,
				Passed: slices.Contains([]string{"success", "neutral", "skipped"}, run.GetConclusion()),
				Title:  run.GetOutput().GetTitle(), Summary: run.GetOutput().GetSummary(),
			})
		}
		return true
	})
	return results, explain(err, "listing check runs", "checks: read")
}

// Statuses lists the latest commit status of each name on a commit.
func (c *Client) Statuses(ctx context.Context, commit string) ([]Result, error) {
	var results []Result
	err := pages(ctx, c, c.path("/commits/%s/status", commit), url.Values{}, func(page gh.CombinedStatus) bool {
		for _, s := range page.Statuses {
			results = append(results, Result{Name: s.GetContext(), Pending: s.GetState() == "pending", Passed: s.GetState() == "success", Title: s.GetDescription(), URL: s.GetTargetURL()})
		}
		return true
	})
	return results, explain(err, "listing commit statuses", "statuses: read")
}
