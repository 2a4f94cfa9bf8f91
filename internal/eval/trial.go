package eval

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/step"
)

// A trial is one run: a task under an arm, or QA on a candidate.
type trial struct {
	record
	name, dir string
	task      task
	arm       arm
	repeat    int
	config    config.Config
	candidate *candidate // what QA is tried on; nil for a whole task
}

func (t *trial) save() error { return writeJSON(filepath.Join(t.dir, recordFile), &t.record) }

// errTotal reports a run that the eval's total limit stopped, and not its own. It goes on when that is raised.
var errTotal = errors.New("the total limit is reached")

// A quotaError reports that the model's account is used up, so that no other run would get further.
type quotaError struct{ reason string }

func (e quotaError) Error() string { return e.reason }

// overLimit returns the ending of a run that has used all its own dollars or tokens, or "".
func (t *trial) overLimit() string {
	switch limits := t.config.Limits; {
	case t.End.Spent.Tokens >= limits.Tokens:
		return fmt.Sprintf("it reached its limit of %d tokens", limits.Tokens)
	case t.End.Spent.USD >= limits.USD:
		return fmt.Sprintf("it reached its limit of $%g", limits.USD)
	}
	return ""
}

// loop has the engine work on the run's goal.
func (t *trial) loop(ctx context.Context, bench *run.Bench, repo repository) error {
	g := goal.New(goalID, repo.start, time.Now())
	first := ledger.Entry{Goal: &g}
	if t.candidate != nil {
		if err := t.candidate.submit(ctx, repo, &first); err != nil {
			return err
		}
	}
	view, failure := bench.Work(ctx, t.task.spec, first)
	ended := view.Goal(goalID)
	if ended == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), failure)
	}
	var paths []string
	for _, l := range ended.Loops {
		paths = append(paths, ledger.Paths(goalID).Evidence(l.Loop))
	}
	evidence, err := view.Read(ctx, paths...)
	if err == nil {
		err = t.follow(ended, evidence)
	}
	switch halt := ended.Halt; {
	case err != nil:
		return err
	case t.Done:
		t.Ending = "every claim is verified"
	case halt.Cause == goal.NeedsPerson, halt.Cause == goal.LimitReached && len(t.Loops) >= t.config.Limits.Loops:
		t.Ending = halt.Reason
	case halt.Cause == goal.LimitReached:
		return t.stopAtLimit()
	case halt.Cause == goal.QuotaSpent:
		return quotaError{halt.Reason}
	case halt.Reason != "":
		return errors.New(halt.Reason)
	default:
		return failure
	}
	return nil
}

func (t *trial) stopAtLimit() error {
	if t.Ending = t.overLimit(); t.Ending == "" {
		return errTotal
	}
	return nil
}

// solo calls the agent once for each loop that the limit allows, in one context.
// Spend is saved as it happens, and the files of a call that is cut short are kept for the next.
func (t *trial) solo(ctx context.Context, bench *run.Bench, limits goal.Limits) error {
	var (
		mu      sync.Mutex
		unsaved error
	)
	t.Session, t.End.Commit = cmp.Or(t.Session, rand.Text()), cmp.Or(t.End.Commit, t.Start.Commit)
	call := step.Solo{
		Spec: t.task.spec.Text, Base: t.Start.Commit, Session: t.Session,
		Left: func() goal.Spend {
			return goal.Spend{Tokens: limits.Tokens - t.End.Spent.Tokens, USD: limits.USD - t.End.Spent.USD}
		},
		Spent: func(s goal.Spend) {
			mu.Lock()
			defer mu.Unlock()
			t.End.charge(s)
			unsaved = t.save()
		},
	}
	for len(t.Loops) < limits.Loops {
		call.Round, call.Head = len(t.Loops)+1, t.End.Commit
		commit, err := bench.Solo(ctx, call, goal.Branch(goalID))
		t.End.Commit = commit
		failure, failed := errors.AsType[*harness.Failure](err)
		switch {
		case failed && failure.Class == harness.OverBudget:
			return t.stopAtLimit()
		case failed && failure.Class == harness.OutOfQuota:
			return quotaError{failure.Reason}
		case err != nil:
			return err
		}
		t.Loops = append(t.Loops, t.End)
		if err := cmp.Or(unsaved, t.save()); err != nil {
			return err
		}
	}
	t.Ending = "it made " + goal.Count(limits.Loops, "call")
	return nil
}

// testsDigest identifies what the run must be scored by, which for QA is nothing.
func (t *trial) testsDigest() string {
	if t.candidate != nil {
		return ""
	}
	return digest(fmt.Sprint(t.task.tests), fmt.Sprint(t.task.helpers))
}

func (t *trial) complete() bool { return t.Ending != "" && t.Scored == t.testsDigest() }

// score runs the hidden tests on each of the run's commits. No agent runs after it.
func (t *trial) score(ctx context.Context, bench *run.Bench) error {
	stages, failed := []*stage{&t.Start, &t.End}, map[string][]string{}
	for i := range t.Loops {
		stages = append(stages, &t.Loops[i])
	}
	for _, s := range stages {
		if _, known := failed[s.Commit]; !known {
			tests, err := failing(ctx, bench, t.task, s.Commit)
			if err != nil {
				return err
			}
			failed[s.Commit] = names(tests)
		}
		s.Failed = failed[s.Commit]
	}
	t.Scored = t.testsDigest()
	return nil
}
