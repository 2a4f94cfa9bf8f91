package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/run"
)

// maxFailures is how many runs may fail before the rest are not tried.
const maxFailures = 3

// A batch is the runs of one command, under one total limit.
type batch struct {
	run.Options
	Request
	hidden []string
	trials []*trial
}

func newBatch(ctx context.Context, o run.Options, r Request) (b *batch, tasks []task, err error) {
	switch {
	case o.NoSandbox:
		return nil, nil, run.Invalid("only the sandbox keeps a task's tests and answers from the agents; leave out --sandbox none")
	case r.Loops < 1 || r.Repeats < 1 || r.Repeats > 1000:
		return nil, nil, run.Invalid("--loops must be 1 or more, and --repeats from 1 to 1000")
	}
	if tasks, err = loadTasks(r.Tasks); err != nil {
		return nil, nil, err
	}
	b = &batch{Options: o, Request: r}
	if b.Output, err = filepath.Abs(r.Output); err != nil {
		return nil, nil, err
	}
	all, err := filepath.Abs(r.Tasks)
	b.hidden = []string{all, b.Output}
	for _, t := range tasks {
		b.hidden = append(b.hidden, t.paths...)
		if repo, _, err := git.Find(ctx, o.Env, t.dir); err == nil { // Its history has the tests too.
			b.hidden = append(b.hidden, repo.Dir)
		}
	}
	return b, tasks, err
}

// load reads what is kept of the runs.
func (b *batch) load(ctx context.Context) error {
	for _, t := range b.trials {
		kept, err := readRecord(t.dir)
		switch {
		case err != nil:
			return &run.InputError{Err: err}
		case kept.Conditions == "":
			continue
		case kept.Conditions != t.Conditions:
			return run.Invalid("%s was run with another spec, start, settings or version of the prompts; name another folder with --output, or delete that one", t.dir)
		}
		if t.record = kept; t.Ending != "" || t.arm.solo {
			continue
		}
		// After a kill, the ledger knows more of the spend than the record does.
		if view, err := run.Ledger(ctx, b.Options, filepath.Join(t.dir, repoFolder), ""); err == nil && view.Goal(goalID) != nil {
			t.End.Spent = view.Goal(goalID).Budget.Spent
		}
	}
	return nil
}

// ready finds a missing sandbox, agent or key before anything is written or spent.
func (b *batch) ready(ctx context.Context) error {
	checked := map[string]bool{}
	for _, t := range b.unfinished() {
		if checked[t.arm.name] {
			continue
		}
		checked[t.arm.name] = true
		bench, err := b.OpenBench(ctx, filepath.Join(b.Output, fmt.Sprint(os.Getpid())), t.config, b.hidden)
		if err != nil {
			return err
		}
		err = bench.Ready(ctx)
		if bench.Close(ctx, true); err != nil {
			return fmt.Errorf("the arm %s: %w", t.arm.name, err)
		}
	}
	return nil
}

// run carries out the runs that are left, and then has report show all that are complete, however it stopped.
func (b *batch) run(ctx context.Context, report func() error) error {
	if err := b.load(ctx); err != nil {
		return err
	}
	if b.announce(); b.DryRun {
		return nil
	}
	if err := b.ready(ctx); err != nil {
		return err
	}
	release, err := claimOutput(b.Output)
	if err != nil {
		return err
	}
	defer release.Close()
	if err := b.load(ctx); err != nil { // Another eval may have had the folder until now.
		return err
	}
	var stop, failure error
	for i, failures := 0, 0; i < len(b.trials) && failures < maxFailures && ctx.Err() == nil; i++ {
		t := b.trials[i]
		if t.complete() || stop != nil && t.Ending == "" {
			continue
		}
		b.Progress.Note(fmt.Sprintf("run %d of %d: %s", i+1, len(b.trials), t.name))
		err := b.carryOut(ctx, t)
		if _, quota := errors.AsType[quotaError](err); quota || errors.Is(err, errTotal) {
			stop = err
		} else if err != nil && ctx.Err() == nil {
			failures, failure = failures+1, fmt.Errorf("%s failed, and the same command tries it again: %s", t.name, err.Error())
			b.Progress.Note(failure.Error())
		}
	}
	if err := cmp.Or(report(), failure); err != nil || !slices.ContainsFunc(b.trials, func(t *trial) bool { return !t.complete() }) {
		return err
	}
	switch {
	case errors.Is(stop, errTotal):
		fmt.Fprintf(b.Out, "The total limit is reached, with %s to go. Raise --total-usd or --total-tokens to carry on.\n", goal.Count(len(b.unfinished()), "run"))
	case stop != nil:
		fmt.Fprintf(b.Out, "Stopped: %s. The same command carries on.\n", plain.Log(stop.Error()))
	default:
		fmt.Fprintln(b.Out, "Interrupted. The same command carries on.")
	}
	return run.ErrUnfinished
}

// carryOut takes one run as far as it can go, within its own limits and what is left of the total.
func (b *batch) carryOut(ctx context.Context, t *trial) (err error) {
	c, left := t.config, b.left()
	if t.Ending == "" && (left.Tokens <= 0 || left.USD <= 0) {
		return errTotal
	}
	c.Limits.Tokens, c.Limits.USD = min(c.Limits.Tokens, t.End.Spent.Tokens+left.Tokens), min(c.Limits.USD, t.End.Spent.USD+left.USD)
	repo, err := openRepository(ctx, b.Env, filepath.Join(t.dir, repoFolder), t.task)
	if err != nil {
		return err
	}
	t.Start.Commit = repo.start
	bench, err := b.OpenBench(ctx, repo.Dir, c, b.hidden)
	if err != nil {
		return err
	}
	defer func() { bench.Close(ctx, t.Ending != "") }()
	switch err = t.save(); {
	case err != nil, t.Ending != "":
	case t.arm.solo:
		err = t.solo(ctx, bench, c.Limits.Limits)
	default:
		err = t.loop(ctx, bench, repo)
	}
	if err = cmp.Or(t.save(), err); err != nil || t.complete() {
		return err
	}
	if err := t.score(ctx, bench); err != nil {
		return err
	}
	return t.save()
}
