// Package sandbox runs programs that Pawl does not trust.
//
// A program sees the system's tools, the toolchains on the operator's PATH, the folders that it is given, and a loopback
// of its own. It inherits no environment and no open file, and nothing that it starts outlives it.
package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/pawl/pawl/internal/environ"
)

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

// A Box runs commands, in bubblewrap or, if the operator insists, in nothing. It is safe for concurrent use.
type Box struct {
	bwrap    []string // the program and its arguments for every command; nil for no sandbox
	view     *view
	path     string // the operator's PATH
	env      environ.Vars
	overlays bool
}

var host = disk{os.DirFS("/")}

// None returns a Box that isolates nothing but the environment.
func None(env environ.Vars) *Box {
	return &Box{path: env["PATH"], env: commandEnv(host, env, filepath.IsAbs).With(env.Only("TMPDIR"))}
}

// Isolated reports whether this is a real sandbox. Without one, all commands share the host's loopback.
func (b *Box) Isolated() bool { return b.bwrap != nil }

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

// LookPath returns the file that a command would run for a program's name, or "".
func (b *Box) LookPath(name string) string { return host.lookPath(b.env["PATH"], name) }

// Program finds a program on the operator's PATH, or by its absolute path, and returns "" if there is none.
// A command can run that path once it has the mounts, in order. They are read-only, and hold what commands do not
// see already, such as the node_modules folder of a CLI in the user's repository.
//
// The program shows wherever it lies, so only the operator may choose an absolute path.
func (b *Box) Program(name string) (path string, mounts []Mount) {
	if path = host.lookPath(b.path+":"+b.env["PATH"], name); path == "" || !b.Isolated() {
		return path, nil
	}
	return path, b.view.mountsFor(path)
}

// Run runs a command to its end and returns its exit code. As in a shell, that is 127 for a program
// that does not exist. An error means that the sandbox failed or that ctx ended, and says nothing of the command.
func (b *Box) Run(ctx context.Context, c Command) (int, error) {
	c.Env = b.env.With(c.Env)
	if b.Isolated() {
		return b.runIsolated(ctx, c)
	}
	if c.Door != nil {
		defer c.Door.serve(c.Door.listener)()
	}
	cmd := command(ctx, c, shellExec(c.Args))
	killGroup := func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Dir, cmd.Cancel = c.Dir, killGroup
	cmd.WaitDelay = 200 * time.Millisecond // A server left running holds the output open.
	if err := cmd.Start(); err != nil {
		return 0, errors.Join(context.Cause(ctx), err)
	}
	defer func() { _ = killGroup() }()
	return wait(ctx, cmd)
}

// shellExec leaves it to a shell to find a program, on the command's own PATH.
func shellExec(args []string) []string {
	return append([]string{"/bin/sh", "-c", `exec "$@"`, "sh"}, args...)
}

// command prepares a process that leads a session of its own, away from Pawl's terminal and its signals.
func command(ctx context.Context, c Command, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Env.List(), c.Stdin, c.Stdout, c.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func wait(ctx context.Context, cmd *exec.Cmd) (int, error) {
	err := cmd.Wait()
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
