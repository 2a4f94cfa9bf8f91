package app

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/intake"
	"github.com/pawl/pawl/internal/progress"
	"github.com/pawl/pawl/internal/run"
)

// A visitor takes errands to the engine.
type visitor struct {
	options  run.Options
	app      *github.AppClient
	accounts accounts
	metrics  *metrics
	log      *slog.Logger

	mu   sync.Mutex
	open *expirable.LRU[string, *run.Repository] // kept so that their tokens and caches stay warm
}

// forgetAfter is how long a repository stays open with no visit, as when the App has been removed from it.
const forgetAfter = 24 * time.Hour

func (v *visitor) do(ctx context.Context, e errand, nudge <-chan struct{}) outcome {
	var (
		start  = time.Now()
		found  run.Result
		listed []errand
		err    error
	)
	switch {
	case e.Repo == "":
		listed, err = v.list(ctx)
	case v.accounts.include(e.account()): // It may have been stored under another --allow.
		found, err = v.visit(ctx, e, nudge)
	}
	o := conclude(e, found, err, time.Now())
	if o.next = append(o.next, listed...); ctx.Err() == nil {
		v.record(e, o, err, time.Since(start))
	}
	return o
}

func (v *visitor) record(e errand, o outcome, err error, took time.Duration) {
	v.metrics.errands.WithLabelValues(string(e.Kind), o.verdict).Observe(took.Seconds())
	log := v.log.With("kind", e.Kind, "repo", e.Repo, "issue", e.Issue, "seconds", took.Seconds())
	switch o.verdict {
	case finished:
		log.Debug("errand finished")
	case held:
		log.Info("errand held", "reason", err)
	default:
		log.Error("errand "+o.verdict, "error", err)
	}
}

// list returns a sweep for every repository that the server serves. One installation's trouble does not stop the others.
func (v *visitor) list(ctx context.Context) (sweeps []errand, err error) {
	installations, err := v.app.Installations(ctx)
	for _, in := range installations {
		if in.Suspended != "" || !v.accounts.include(in.Account.Login) {
			continue
		}
		names, failure := v.app.Repositories(ctx, in)
		err = errors.Join(err, failure)
		for _, name := range names {
			sweeps = append(sweeps, errand{Kind: sweep, Repo: name})
		}
	}
	return sweeps, err
}

func (v *visitor) visit(ctx context.Context, e errand, nudge <-chan struct{}) (found run.Result, err error) {
	r, err := v.repository(e.Repo)
	if err != nil {
		return found, err
	}
	if e.Kind == sweep {
		if err := r.Client.EnsureLabel(ctx, intake.Label, "2f6f4f", "Pawl works on this until it is proved"); err != nil {
			return found, err
		}
	}
	commits := slices.Compact(slices.Sorted(slices.Values(strings.Fields(e.Again))))
	if len(commits) == 0 {
		commits = []string{""}
	}
	for _, commit := range commits {
		one, failure := r.Visit(ctx, run.Errand{Issue: e.Issue, Survey: e.Kind == survey || e.Kind == sweep, Guard: e.Kind == guard, Again: commit, Nudge: nudge})
		found.Due, found.Guarded = append(found.Due, one.Due...), one.Guarded
		if err = failure; err != nil && !errors.Is(err, run.ErrUnfinished) {
			break
		}
	}
	return found, err
}

func (v *visitor) repository(name string) (r *run.Repository, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	r, ok := v.open.Get(name)
	if !ok {
		o, log := v.options, v.log.With("repo", name)
		o.Out, o.Progress = lines{log, slog.LevelDebug}, progress.New(timed{lines{log, slog.LevelInfo}}, "")
		if r, err = run.Open(o, name); err != nil {
			return nil, err
		}
	}
	v.open.Add(name, r)
	return r, nil
}
