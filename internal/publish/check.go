package publish

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/marker"
)

// check ensures that the head candidate shows its verdict, once it has one.
func (e *edition) check(ctx context.Context) error {
	g := e.page.Goal
	if !g.Changed() || g.Phase != goal.Concluded || g.Replayed != g.Head {
		return nil
	}
	shown := e.page.Check()
	report := github.Report{
		Name: goal.QACheck, Commit: g.Head.Commit, Key: e.key(goal.CheckLink), Passed: g.Green(),
		Title: shown.Title, Summary: shown.Summary, Text: shown.Text, URL: e.page.Whole(),
	}
	digest := marker.Digest(fmt.Sprint(report))
	if g.Links[goal.CheckLink].Digest == digest {
		return nil
	}
	var err error
	if !e.statuses {
		err = e.checkRun(ctx, report)
		e.statuses = github.Status(err) == http.StatusForbidden
	}
	if e.statuses {
		err = e.commitStatus(ctx, report)
	}
	if err == nil {
		g.Links[goal.CheckLink] = goal.Link{Digest: digest}
	}
	return err
}

func (e *edition) checkRun(ctx context.Context, report github.Report) error {
	runs, err := e.GitHub.CheckRuns(ctx, report.Commit, report.Name)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(runs, func(r github.Result) bool { return r.Key == report.Key }); i >= 0 {
		// Only the App that made a run can change it. Another's is no receipt, and is superseded by a new one.
		if err := e.GitHub.UpdateCheck(ctx, runs[i].ID, report); github.Status(err) != http.StatusForbidden && !github.Gone(err) {
			return err
		}
	}
	return e.GitHub.CreateCheck(ctx, report)
}

// commitStatus stands in for the check run under a personal token. Its link leads to the evidence.
func (e *edition) commitStatus(ctx context.Context, report github.Report) error {
	statuses, err := e.GitHub.Statuses(ctx, report.Commit)
	if err != nil || slices.Contains(statuses, github.Result{Name: report.Name, Passed: report.Passed, Title: report.Title}) {
		return err
	}
	return e.GitHub.SetStatus(ctx, report)
}
