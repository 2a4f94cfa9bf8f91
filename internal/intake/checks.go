package intake

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/plain"
)

// checks reads how the repository's required checks stand on the head candidate.
func (r Reader) checks(ctx context.Context, g *goal.Goal) (*goal.Checks, error) {
	checks := &goal.Checks{Logs: map[string]string{}}
	required, err := r.GitHub.Required(ctx, g.BaseBranch)
	// Pawl's own checks only repeat what the ledger says.
	required = slices.DeleteFunc(required, func(q github.Requirement) bool { return q.Name == goal.QACheck || q.Name == goal.GuardCheck })
	if err != nil || len(required) == 0 {
		return checks, err
	}
	results, err := r.results(ctx, g.Head.Commit)
	pending, failed := standing(required, results)
	for _, name := range pending {
		if slices.ContainsFunc(results, func(r github.Result) bool { return r.Name == name && r.Stalled }) {
			name += " (which someone must approve or run again)"
		}
		checks.Pending = append(checks.Pending, name)
	}
	if err != nil || len(failed) == 0 {
		return checks, err
	}
	base, err := r.results(ctx, g.Base.Commit)
	_, failedOnBase := standing(required, base)
	for _, result := range failed {
		switch {
		case slices.ContainsFunc(failedOnBase, func(b github.Result) bool { return b.Name == result.Name }):
			checks.Pending, checks.OnBase = append(checks.Pending, result.Name+" (which fails on "+g.BaseBranch+" too, and must be mended there)"), true
		case slices.ContainsFunc(base, func(b github.Result) bool { return b.Name == result.Name && b.Pending && !b.Stalled }):
			checks.Pending = append(checks.Pending, result.Name+" (which fails, and is still running on "+g.BaseBranch+")")
		default:
			checks.Failed = append(checks.Failed, r.blocker(ctx, g, result, checks.Logs))
		}
	}
	return checks, err
}

func (r Reader) results(ctx context.Context, commit string) ([]github.Result, error) {
	runs, err := r.GitHub.CheckRuns(ctx, commit, "")
	if err != nil {
		return nil, err
	}
	statuses, err := r.GitHub.Statuses(ctx, commit)
	return append(runs, statuses...), err
}

// standing holds results to requirements. A check that has not reported is pending, never passed. Of an App's runs, only the newest counts.
func standing(required []github.Requirement, results []github.Result) (pending []string, failed []github.Result) {
	seen := map[string]bool{}
	for _, q := range required {
		own := slices.DeleteFunc(slices.Clone(results), func(r github.Result) bool {
			newer := func(s github.Result) bool { return s.Name == r.Name && s.App == r.App && s.ID > r.ID }
			return r.Name != q.Name || q.App != 0 && r.App != 0 && r.App != q.App || slices.ContainsFunc(results, newer)
		})
		failure := slices.IndexFunc(own, func(r github.Result) bool { return !r.Pending && !r.Passed })
		switch {
		case seen[q.Name]:
		case len(own) == 0 || slices.ContainsFunc(own, func(r github.Result) bool { return r.Pending }):
			pending, seen[q.Name] = append(pending, q.Name), true
		case failure >= 0:
			failed, seen[q.Name] = append(failed, own[failure]), true
		}
	}
	return pending, failed
}

const maxExcerpt = 2500

// blocker describes a failed check. A job's log is fetched once, and goes into logs.
func (r Reader) blocker(ctx context.Context, g *goal.Goal, result github.Result, logs map[string]string) goal.Blocker {
	b := goal.Blocker{
		ID: "check:" + plain.Line(result.Name), Reason: "the required check " + plain.Line(result.Name) + " fails on " + goal.Short(g.Head.Commit), Run: result.ID,
		Output: r.Secrets.Redact(plain.Head(strings.TrimSpace(plain.Visible(result.Title+"\n"+result.Summary)), maxExcerpt)),
	}
	if !result.Job {
		return b
	}
	if i := slices.IndexFunc(g.Blockers, func(old goal.Blocker) bool { return old.Run == b.Run }); i >= 0 {
		return g.Blockers[i]
	}
	log, err := r.GitHub.JobLog(ctx, result.ID)
	if err != nil { // The failure stands without it.
		b.Output = strings.TrimSpace(b.Output + "\nIts log could not be read: " + err.Error())
		return b
	}
	log = r.Secrets.Redact(plain.Visible(decoration.ReplaceAllString(log, "")))
	b.Output, b.Log = cmp.Or(excerpt(log), b.Output), ledger.Paths(g.ID).CheckLog(g.Loop, result.ID)
	logs[b.Log] = log
	return b
}

// decoration matches the time before each line of a job's log, and colours.
var decoration = regexp.MustCompile(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[\d;]*m`)

// excerpt returns what leads up to a log's last error. The runner's tidying up comes after that.
func excerpt(log string) string {
	if i := strings.LastIndex(log, "##[error]"); i >= 0 {
		line, _, _ := strings.Cut(log[i:], "\n")
		log = log[:i] + line
	}
	return plain.Tail(strings.TrimSpace(log), maxExcerpt)
}
