package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/step"
)

const (
	maxTries = 3                // of a step that costs nothing; roles have their own retries
	showTime = 15 * time.Second // that a finished step waits for its showing, before it is saved all the same
	saveTime = time.Minute      // for a write that must be made even after an interrupt
)

// step carries out one step and saves it. If it fails, the goal stays as it was, less what the step spent.
func (p *pass) step(ctx context.Context, next goal.Step, shown *showing) error {
	before, flight := ledger.Clone(p.goal), step.NewFlight(next.Action.Role())
	entry, err := p.attempt(ctx, next, before, flight)
	if shown == nil {
		return p.record(ctx, next, before, flight, entry, err)
	}
	select {
	case <-shown.done:
		p.goal.Links, before.Links = shown.goal.Links, maps.Clone(shown.goal.Links)
		return cmp.Or(p.record(ctx, next, before, flight, entry, err), shown.err)
	case <-time.After(showTime): // A rate limit can hold a showing up for an hour.
	}
	if err = p.record(ctx, next, before, flight, entry, err); err != nil {
		shown.cancel()
	}
	return cmp.Or(err, p.await(shown))
}

// record saves a step's entry or, if it ended in err or cannot be saved, its spend.
func (p *pass) record(ctx context.Context, next goal.Step, before *goal.Goal, flight *step.Flight, entry ledger.Entry, err error) error {
	if err == nil {
		p.settle(ctx, flight)
		if err = p.save(ctx, entry); err == nil {
			p.noteChanges(before)
			return nil
		}
	}
	if cutOff(err) {
		return err
	}
	p.goal = before
	p.settle(ctx, flight)
	message := string(next.Action) + " was cut short"
	overBudget := next.Action != goal.DoPause && goal.Next(p.goal, time.Now()).Action == goal.DoPause
	if ctx.Err() == nil && !overBudget && !errors.Is(err, ledger.ErrBranchMoved) && !errors.Is(err, errCalledOff) {
		message = p.halt(err)
	}
	if err = p.save(ctx, ledger.Entry{Goal: p.goal, Message: message}); err != nil && p.goal.Checkpoint != "" && !cutOff(err) {
		p.goal.Checkpoint = "" // The remote may be refusing that very work. The spend must be kept all the same.
		err = p.save(ctx, ledger.Entry{Goal: p.goal, Message: message})
	}
	return errors.Join(err, context.Cause(ctx))
}

// halt pauses the goal for a failure, and returns the message to save that with.
func (p *pass) halt(err error) string {
	if p.goal.Stop(step.HaltFor(err)); p.goal.Halt.Cause == goal.StepFailed {
		p.fault = &StepError{err}
	}
	return "paused: " + p.goal.Halt.Reason
}

// cutOff reports whether err means that there is no use in trying another write.
func cutOff(err error) bool { return final(err) || errors.Is(err, ledger.ErrUnreachable) }

// final reports whether err means that this worker may write no more.
func final(err error) bool {
	var held *ledger.HeldError
	var rewound *ledger.RewoundError
	return errors.As(err, &held) || errors.As(err, &rewound)
}

// attempt runs the step, more than once if that costs nothing.
func (p *pass) attempt(ctx context.Context, next goal.Step, before *goal.Goal, flight *step.Flight) (ledger.Entry, error) {
	do, err := p.doer(ctx, next, flight)
	if err != nil {
		return ledger.Entry{}, err
	}
	if next.Action != goal.DoPause && next.Action != goal.DoFinish {
		defer p.Progress.Step(p.goal, next, flight.Spend)()
	}
	ctx, stop := p.listen(ctx, before)
	defer stop()
	p.keeper.watch(flight)
	defer p.keeper.watch(nil)
	for try := 1; ; try++ {
		entry, err := do(ctx)
		if err != nil && ctx.Err() != nil {
			return entry, context.Cause(ctx)
		}
		if err == nil || next.Action.Role() != "" || try == maxTries {
			return entry, err
		}
		p.Progress.Note(fmt.Sprintf("goal %s: %s failed, and will be tried again: %v", p.goal.ID, next.Action, err))
		p.goal = ledger.Clone(before)
		select {
		case <-time.After(time.Duration(try) * time.Second):
		case <-ctx.Done():
		}
	}
}

// doer returns what carries out a step. Only one that runs an agent or a probe needs them installed.
func (p *pass) doer(ctx context.Context, next goal.Step, flight *step.Flight) (_ func(context.Context) (ledger.Entry, error), err error) {
	runner := &step.Runner{Repo: p.Mirror}
	switch {
	case next.Action == goal.DoMerge:
		return p.merge, nil
	case next.Action.Runs():
		runner, err = p.Steps(ctx)
	}
	return func(ctx context.Context) (ledger.Entry, error) {
		return runner.Do(ctx, next, p.goal, p.Ledger.View(), flight)
	}, err
}

func (p *pass) merge(ctx context.Context) (ledger.Entry, error) {
	refusal, err := p.job.Forge.Merge(ctx, p.goal)
	p.goal.NoteOffer(refusal)
	return ledger.Entry{Goal: p.goal, Message: cmp.Or(refusal, "asked GitHub to merge "+goal.Short(p.goal.Head.Commit))}, err
}

func (p *pass) settle(ctx context.Context, flight *step.Flight) {
	if hosts := flight.Settle(ctx, p.goal, time.Now()); len(hosts) > 0 {
		p.Progress.Note(fmt.Sprintf("goal %s: the gateway refused %s; to allow a host, list it under hosts in the configuration", p.goal.ID, strings.Join(hosts, ", ")))
	}
}

// lasting returns a context for a write, which an interrupt does not end at once: the write holds work that is paid for.
func lasting(ctx context.Context) (context.Context, context.CancelFunc) {
	writing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(saveTime, cancel) })
	return writing, func() { stop(); cancel() }
}

func (p *pass) save(ctx context.Context, entry ledger.Entry) error {
	ctx, cancel := lasting(ctx)
	defer cancel()
	// If the save fails, the goal in memory must not be saved later without the entry's files.
	p.goal.Published, p.dirty = false, false
	if err := p.hold.Save(ctx, entry); err != nil {
		return err
	}
	p.Progress.Note("goal " + p.goal.ID + ": " + entry.Message)
	return nil
}

// release gives up the lease, and with it saves where the goal was published.
func (p *pass) release(ctx context.Context, cause error) error {
	if cutOff(cause) {
		return nil
	}
	ctx, cancel := lasting(ctx)
	defer cancel()
	if p.dirty && !p.stored(p.goal) {
		return p.hold.Release(ctx, &ledger.Entry{Goal: p.goal, Message: "came to rest"})
	}
	return p.hold.Release(ctx, nil)
}

// noteChanges tells the user of each claim that a step has turned for the worse.
func (p *pass) noteChanges(before *goal.Goal) {
	for _, c := range p.goal.With(goal.Regressed, goal.Gap, goal.Parked, goal.Untested) {
		if old := before.Claim(c.ID); len(c.History) > 0 && (old == nil || old.Status != c.Status) {
			p.Progress.Note(fmt.Sprintf("goal %s:   %s %s: %.200s", p.goal.ID, c.Status, c.ID, c.Finding.Observation))
		}
	}
}
