// Package run puts the engine together for a repository, local or on GitHub, and works on its goals.
package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/environ"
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
}

// InputError reports bad usage, configuration or spec. Nothing was written or spent.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// Invalid makes an [InputError].
func Invalid(format string, args ...any) error { return &InputError{fmt.Errorf(format, args...)} }

// ErrUnfinished reports that work is left: a goal is paused, waiting, or held by another worker. The user has been told which.
var ErrUnfinished = errors.New("work is left")

// loadConfig reads the operator's file if there is one, and else the repository's, which may be nil.
func (o Options) loadConfig(repository func() ([]byte, error)) (config.Config, error) {
	name, read := config.Path, repository
	if o.Config != "" {
		name, read = o.Config, func() ([]byte, error) { return readConfig(o.Config) }
	}
	data, err := read()
	switch {
	case errors.Is(err, fs.ErrNotExist) && o.Config != "":
		return config.Config{}, Invalid("--config %s: there is no such file; give the path from the folder that you are in", o.Config)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return config.Config{}, Invalid("reading the configuration: %w", err)
	}
	c, err := config.Parse(name, data)
	if err != nil {
		return c, &InputError{err}
	}
	c.FromOperator = o.Config != ""
	return c, nil
}

func readConfig(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, config.MaxBytes+1))
}

// work runs one goal and tells the user how it ended.
func (o Options) work(ctx context.Context, e *engine.Engine, job engine.Job) error {
	g, err := e.Work(ctx, job)
	var (
		held    *ledger.HeldError
		rewound *ledger.RewoundError
		failed  *engine.StepError
	)
	switch {
	case errors.As(err, &held), errors.As(err, &rewound):
		fmt.Fprintf(o.Out, "Goal %s cannot go on: %v.\n", job.ID, err)
		return ErrUnfinished
	case err != nil && ctx.Err() != nil:
		fmt.Fprintf(o.Out, "Goal %s was interrupted. The same command carries on.\n", job.ID)
		return ErrUnfinished
	case err != nil && !errors.As(err, &failed):
		return err
	}
	fmt.Fprint(o.Out, render.Summary(g, time.Now()))
	if err == nil && g.State != goal.Done && g.State != goal.Cancelled {
		return ErrUnfinished
	}
	return err
}
