package publish

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/render"
)

// check ensures that the head candidate shows its verdict, once it has one. What becomes of merged work is the guard's to say.
func (e *edition) check(ctx context.Context) error {
	g := e.page.Goal
	if !g.Changed() || g.Phase != goal.Concluded || g.Replayed != g.Head || g.Merge.Commit != "" {
		return nil
	}
	if len(g.Built()) > 0 && len(g.With(goal.Regressed)) == 0 && !g.SetupFails() { // QA has yet to look.
		return nil
	}
	report := github.Report{Name: goal.QACheck, Commit: g.Head.Commit, Key: e.key(goal.CheckLink), Passed: g.Green(), URL: e.page.Whole()}
	shown := e.page.Check()
	digest := marker.Digest(fmt.Sprint(report, shown))
	if g.Links[goal.CheckLink].Digest == digest {
		return nil
	}
	err := e.report(ctx, report, shown)
	if err == nil {
		g.Links[goal.CheckLink] = goal.Link{Digest: digest}
	}
	return err
}

// Guard shows an audit on its commit. key identifies what was audited: see [Publisher.Guarded].
func (p *Publisher) Guard(ctx context.Context, a goal.Audit, key string, onPull bool) error {
	report := github.Report{Name: goal.GuardCheck, Commit: a.Commit, Key: key, Passed: a.Passed(), URL: p.ledgerURL() + "README.md#" + key}
	return p.insist(ctx, func(ctx context.Context) error {
		return p.report(ctx, report, render.Guard(a, p.ledgerURL()+"README.md", onPull))
	})
}

// Guarded returns the guard's latest result on a commit, with the key that it was given, or the zero result.
func (p *Publisher) Guarded(ctx context.Context, commit string) (github.Result, error) {
	runs, err := p.GitHub.CheckRuns(ctx, commit, goal.GuardCheck)
	if len(runs) > 0 {
		return slices.MaxFunc(runs, func(a, b github.Result) int { return int(a.ID - b.ID) }), nil
	}
	if err != nil && github.Status(err) != http.StatusForbidden {
		return github.Result{}, err
	}
	statuses, err := p.GitHub.Statuses(ctx, commit)
	for _, s := range statuses {
		if s.Name == goal.GuardCheck {
			_, s.Key, _ = strings.Cut(s.URL, "#")
			return s, nil
		}
	}
	if github.Status(err) == http.StatusForbidden { // This token makes check runs, and there is none.
		err = nil
	}
	return github.Result{}, err
}

// report ensures a check run or, under a personal token, a commit status whose link leads to the evidence.
func (p *Publisher) report(ctx context.Context, r github.Report, shown render.Check) (err error) {
	r.Title, r.Summary, r.Text = shown.Title, shown.Summary, shown.Text
	if !p.statuses {
		err = p.checkRun(ctx, r, shown.Notes)
		if p.statuses = github.Status(err) == http.StatusForbidden; !p.statuses {
			return err
		}
	}
	statuses, err := p.GitHub.Statuses(ctx, r.Commit)
	if err != nil || slices.Contains(statuses, github.Result{Name: r.Name, Passed: r.Passed, Title: r.Title, URL: r.URL}) {
		return err
	}
	return p.GitHub.SetStatus(ctx, r)
}

func (p *Publisher) checkRun(ctx context.Context, r github.Report, notes []render.Note) error {
	runs, err := p.GitHub.CheckRuns(ctx, r.Commit, r.Name)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(runs, func(run github.Result) bool { return run.Key == r.Key }); i >= 0 {
		// An update would add its annotations to those there, so it has none. Only the App that made a run
		// can change it: another's is no receipt, and is superseded by a new one.
		if err := p.GitHub.UpdateCheck(ctx, runs[i].ID, r); github.Status(err) != http.StatusForbidden && !github.Gone(err) {
			return err
		}
	}
	if r.Annotations, err = p.annotations(ctx, r.Commit, notes); err != nil {
		return err
	}
	return p.GitHub.CreateCheck(ctx, r)
}

// maxAnnotations is what one request may carry.
const maxAnnotations = 50

// annotations keeps the notes that name a line which the commit really has.
func (p *Publisher) annotations(ctx context.Context, commit string, notes []render.Note) ([]github.Annotation, error) {
	notes = slices.DeleteFunc(slices.Clone(notes), func(n render.Note) bool { return !filepath.IsLocal(n.Path) })
	notes = notes[:min(len(notes), 10*maxAnnotations)]
	names := make([]string, len(notes))
	for i, n := range notes {
		names[i] = commit + ":" + n.Path
	}
	files, err := p.Mirror.Read(ctx, names...)
	var found []github.Annotation
	for i, file := range files {
		if len(file) > 0 && notes[i].Line <= strings.Count(string(file), "\n")+1 {
			found = append(found, github.Annotation(notes[i]))
		}
	}
	return found[:min(len(found), maxAnnotations)], err
}
