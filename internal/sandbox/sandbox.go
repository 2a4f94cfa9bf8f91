// Package sandbox runs programs that Pawl does not trust.
//
// A program sees the system's tools, the folders that it is given, and a loopback of its own.
// It inherits no environment, and nothing that it starts outlives it.
package sandbox

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/pawl/pawl/internal/environ"
)

// Access is what a program may do with a mount.
type Access int

// The kinds of access.
const (
	ReadOnly Access = iota
	Writable
	Overlay // writes succeed, but never reach Host. Only where [Box.Overlays] says so
)

// A Mount shows a file or folder of the host's at another path.
type Mount struct {
	Host, Guest string
	Access      Access
	Changes     string // for an overlay: a folder that keeps what is written, in place of memory that does not
}

// Written returns the folder in which an overlay's changed files can be found.
func (m Mount) Written() string { return filepath.Join(m.Changes, "files") }

// A Place is where a program runs. Its paths are as the program sees them: see [Box.Path].
type Place struct {
	Dir    string
	Mounts []Mount
	Env    environ.Vars
}

// A Command is one run of a program.
type Command struct {
	Place
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Door           *Door // the only way out; without one the program has loopback alone
}

// A Box runs commands, in bubblewrap or, if the operator insists, in nothing.
type Box struct {
	bwrap    string   // the program; empty for no sandbox
	system   []string // its arguments for what every command sees
	env      environ.Vars
	overlays bool
}

// None returns a Box that isolates nothing but the environment.
func None(env environ.Vars) *Box {
	return &Box{env: baseEnv(env).With(env.Only("TMPDIR"))}
}

// Isolated reports whether this is a real sandbox. Without one, all commands share the host's loopback.
func (b *Box) Isolated() bool { return b.bwrap != "" }

// Overlays reports whether mounts may have [Overlay] access.
func (b *Box) Overlays() bool { return b.overlays }

// Path returns where a command finds a mount.
func (b *Box) Path(m Mount) string {
	if b.Isolated() {
		return m.Guest
	}
	return m.Host
}

// Show returns p with one more mount, and with the variable name, if given, holding its path.
func (b *Box) Show(p Place, name string, m Mount) Place {
	p.Mounts = append(slices.Clip(p.Mounts), m)
	if name != "" {
		p.Env = p.Env.With(environ.Vars{name: b.Path(m)})
	}
	return p
}

// Run runs a command to its end and returns its exit code. As in a shell, that is 127 for a program
// that does not exist. An error means that the sandbox failed or that ctx ended, and says nothing of the command.
func (b *Box) Run(ctx context.Context, c Command) (int, error) {
	c.Args = append([]string{"/bin/sh", "-c", `exec "$@"`, "sh"}, c.Args...)
	c.Env = b.env.With(c.Env)
	if b.Isolated() {
		return b.runIsolated(ctx, c)
	}
	cmd := command(ctx, c, c.Args)
	cmd.Dir = c.Dir
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	if c.Door != nil {
		defer c.Door.serve(c.Door.listener)()
	}
	return wait(ctx, cmd)
}

// command prepares a process that leads a group of its own, so that it can be killed with all that it starts.
func command(ctx context.Context, c Command, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Env.List(), c.Stdin, c.Stdout, c.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 200 * time.Millisecond // Without a sandbox, a server left running would hold the output open.
	return cmd
}

func wait(ctx context.Context, cmd *exec.Cmd) (int, error) {
	err := cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return 0, context.Cause(ctx)
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return 0, nil
	case !errors.As(err, &exit):
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}
