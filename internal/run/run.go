// Package run puts the engine together for a repository, local or on GitHub, and works on its goals.
package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/progress"
	"github.com/pawl/pawl/internal/render"
)

// Options are what every run is given.
type Options struct {
	Env       environ.Vars
	Config    string // a file to use in place of the repository's configuration
	NoSandbox bool
	Out       io.Writer // for results
	Progress  *progress.Reporter

	App        *github.App // act as this App, whatever the environment says
	Ceiling    bool        // the repository's configuration applies on top of Config, and can only tighten its limits
	Unattended bool        // nobody reads the output, so a writer is told of an [InputError] on the issue that it stops
	// Provide, if not nil, may install what is about to be needed. It is called only when there is work, before anything is written.
	Provide func(context.Context, Need) error
}

// A Need is the sandbox, for probes, and perhaps the agents that the configuration names.
type Need struct {
	Agents bool
	Config config.Config
}

// InputError reports bad usage, configuration or spec. Nothing was written or spent.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// Invalid makes an [InputError].
func Invalid(format string, args ...any) error { return &InputError{fmt.Errorf(format, args...)} }

// ErrUnfinished reports that work is left: a goal is paused, waiting, or held by another worker. The user has been told which.
var ErrUnfinished = errors.New("work is left")

// work runs one goal and tells the user how it ended. It returns the goal as it then stands, if that is known.
func (o Options) work(ctx context.Context, e *engine.Engine, job engine.Job) (*goal.Goal, error) {
	g, err := e.Work(ctx, job)
	var (
		held    *ledger.HeldError
		rewound *ledger.RewoundError
		failed  *engine.StepError
	)
	switch {
	case errors.As(err, &held), errors.As(err, &rewound):
		fmt.Fprintf(o.Out, "Goal %s cannot go on: %v.\n", job.ID, err)
		return g, errors.Join(ErrUnfinished, err)
	case errors.Is(err, engine.ErrDue):
		return nil, err
	case err != nil && ctx.Err() != nil:
		fmt.Fprintf(o.Out, "Goal %s was interrupted. The same command carries on.\n", job.ID)
		return g, ErrUnfinished
	case err != nil && !errors.As(err, &failed):
		return nil, err
	}
	fmt.Fprint(o.Out, render.Summary(g, time.Now()))
	if err == nil && g.State != goal.Done && g.State != goal.Cancelled {
		return g, ErrUnfinished
	}
	return g, err
}
