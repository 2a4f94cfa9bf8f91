// Package engine repeats one pass over a goal until it comes to rest:
//
//	intake -> goal.Next -> step -> ledger -> publish
//
// The ledger is written before anything is shown, and nothing is carried from pass to pass that it could not give back.
package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/progress"
	"github.com/pawl/pawl/internal/step"
)

// An Engine works on the goals of one repository.
type Engine struct {
	Ledger   *ledger.Ledger
	Mirror   *git.Repo
	Limits   goal.Limits
	Rules    goal.Rules
	Progress *progress.Reporter
	Paced    bool            // the remote asks for few pushes, so steps give way when the ledger is busy
	Nudge    <-chan struct{} // if not nil, says that people may have said something
	// Steps returns the runner of agents and probes. It is called only when there is work for them.
	Steps func(context.Context) (*step.Runner, error)
}

// A Forge is where people meet a goal: GitHub, or a spec file.
type Forge interface {
	// Intake reports what people have said and done. With a spec that is new to the goal, it also returns the text.
	Intake(ctx context.Context, g *goal.Goal, all []*goal.Goal) (facts goal.Facts, spec string, err error)
	// Interruptions reports, while a step runs, whether the goal is withdrawn and what writers have said.
	Interruptions(ctx context.Context, g *goal.Goal) (goal.Facts, error)
	// Publish shows the goal as the ledger has it, and notes where in g.Links. It is safe to repeat.
	Publish(ctx context.Context, g *goal.Goal, view ledger.View) error
	// Merge asks for the head candidate to be merged, and returns the reason if that is refused.
	Merge(ctx context.Context, g *goal.Goal) (refusal string, err error)
}

// A Refusal is an error of a forge's that can tell whether it would only happen again.
type Refusal interface {
	error
	Refused() bool
}

func refused(err error) bool {
	refusal, ok := errors.AsType[Refusal](err)
	return ok && refusal.Refused()
}

// A Job is one goal to work on.
type Job struct {
	ID     string
	Forge  Forge
	Start  func(context.Context) (*goal.Goal, error) // makes the goal, if the ledger does not have it
	Named  bool                                      // a person asked for this goal by name
	Listen time.Duration                             // how often to look for interruptions

	Again    string                        // a commit to replay, if it is the head candidate
	Survey   bool                          // if there is a step to take, return [ErrDue] and write nothing
	Idle     bool                          // take in the news and publish it, but carry out no step
	Commands []goal.Command                // said somewhere that the forge does not read
	Amend    func(*goal.Goal) ledger.Entry // a change to make under the goal's lease
}

// ErrDue ends the survey of a goal that has a step to take.
var ErrDue = errors.New("the goal has a step to take")

// StepError reports that a step kept failing, and that the goal is paused for it.
type StepError struct{ error }

// Work runs a goal until it is done, paused, cancelled or waiting, and returns it as it then stands.
// A goal with nothing to do costs no write.
func (e *Engine) Work(ctx context.Context, job Job) (*goal.Goal, error) {
	p := &pass{Engine: e, job: job, exposed: map[string][]string{}}
	if err := e.Ledger.Check(ctx, job.ID); err != nil {
		return nil, err
	}
	if err := p.load(ctx); err != nil {
		return nil, err
	}
	news, err := p.observe(ctx)
	if err != nil {
		return nil, err
	}
	switch next := goal.Next(p.goal, time.Now()); {
	case p.resting(next) && news == nil && p.goal.Published && job.Amend == nil:
		return p.goal, nil
	case p.resting(next):
	case job.Survey:
		return p.goal, ErrDue
	case next.Action.Runs() || p.goal.Initialized == "" && next.Action != goal.DoPause:
		if _, err := e.Steps(ctx); err != nil { // A missing tool is found before anything is written.
			return nil, err
		}
	}
	left, err := p.acquire(ctx)
	if err != nil {
		return p.goal, err
	}
	held, stop := p.keeper.keep(ctx, p.hold)
	if err = p.run(held, news, left); err != nil && final(context.Cause(held)) {
		err = context.Cause(held)
	}
	stop()
	return p.goal, errors.Join(err, p.release(ctx, err))
}

// A pass is the work on one goal under its lease.
type pass struct {
	*Engine
	job    Job
	loaded *goal.Goal // as the ledger had it; nil for a new goal
	goal   *goal.Goal
	hold   *ledger.Hold
	keeper keeper
	begun  bool  // what the job itself says has been taken in
	dirty  bool  // the goal has news of GitHub that the ledger lacks
	fault  error // the failure that paused the goal

	exposed map[string][]string // by commit
}

func (p *pass) load(ctx context.Context) (err error) {
	p.loaded = p.Ledger.View().Goal(p.job.ID)
	if p.goal = p.Ledger.View().Goal(p.job.ID); p.goal == nil {
		p.goal, err = p.job.Start(ctx)
	}
	return err
}

// acquire takes the lease. It succeeds only if nobody has written the goal since it was loaded.
func (p *pass) acquire(ctx context.Context) (left ledger.InFlight, err error) {
	if !p.stored(p.loaded) { // Intake has read the ledger again, and with it a newer lease.
		return left, &ledger.HeldError{}
	}
	p.hold, left, err = p.Ledger.Acquire(ctx, p.job.ID)
	return left, err
}

// stored reports whether the ledger, as last seen, has just this goal.
func (p *pass) stored(g *goal.Goal) bool {
	return bytes.Equal(ledger.Encode(g), ledger.Encode(p.Ledger.View().Goal(p.job.ID)))
}

// open returns the first entry to save, if there is one. left is what the last worker had in flight.
func (p *pass) open(ctx context.Context, news *ledger.Entry, left ledger.InFlight) (_ *ledger.Entry, err error) {
	if (news != nil || p.job.Amend != nil) && p.loaded != nil && !p.loaded.Published {
		if news, err = p.catchUp(ctx); err != nil {
			return nil, err
		}
	}
	p.begun = true
	if p.goal.Absorb(left.Role, left.Spend, left.Checkpoint, time.Now()); news == nil && left != (ledger.InFlight{}) {
		news = &ledger.Entry{Goal: p.goal, Message: "took over from a worker that stopped"}
	}
	if p.job.Amend == nil {
		return news, nil
	}
	amended := p.job.Amend(p.goal)
	if news != nil && news.Files != nil {
		maps.Copy(amended.Files, news.Files)
	}
	return &amended, nil
}

func (p *pass) run(ctx context.Context, news *ledger.Entry, left ledger.InFlight) error {
	news, err := p.open(ctx, news, left)
	for rests := false; err == nil && !rests; {
		if news != nil {
			if err := p.save(ctx, *news); err != nil {
				return err
			}
		}
		if rests, err = p.advance(ctx, news != nil); err == nil && !rests {
			if err = p.Ledger.Refresh(ctx); err == nil {
				news, err = p.observe(ctx)
			}
		}
		if refused(err) && p.goal.State == goal.Running { // It would be the same after every step, and nobody would be told.
			news, rests, err = &ledger.Entry{Goal: p.goal, Message: p.halt(err)}, false, nil
		}
	}
	return cmp.Or(err, p.fault)
}

func (p *pass) resting(s goal.Step) bool {
	return p.job.Idle || s.Action == goal.Rest || s.Action == goal.Wait
}
