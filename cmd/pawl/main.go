// Pawl turns a labelled GitHub issue, or a spec file, into verified work.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/secret"
)

func main() {
	sandbox.BecomeBridge()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // The first signal saves the work. A second one ends the process.
	os.Exit(execute(ctx, os.Args[1:], environ.Parse(os.Environ()), os.Stdout, os.Stderr))
}

// The exit codes.
const (
	exitOK = iota
	exitError
	exitBadInput
	exitUnfinished
)

func execute(ctx context.Context, args []string, env environ.Vars, stdout, stderr io.Writer) int {
	c := &cli{env: env, stdout: stdout, stderr: stderr}
	root := c.root()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, run.ErrUnfinished):
		return exitUnfinished
	}
	fmt.Fprintln(stderr, "pawl:", plain.Log(secret.FromEnv(env).Redact(err.Error())))
	if !c.parsed {
		fmt.Fprintln(stderr, "See pawl --help.")
	}
	if input := (*run.InputError)(nil); !c.parsed || errors.As(err, &input) {
		return exitBadInput
	}
	return exitError
}
