package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/plain"
)

// confinement is the same for every command. Started by root, bubblewrap would otherwise leave root's capabilities.
var confinement = []string{
	"--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL", "--disable-userns",
	"--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--hostname", "pawl",
	"--new-session", "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp",
}

const withoutSandbox = "or pass --sandbox none to let agents run with all your rights"

// New returns a Box that isolates, after checking that it works here. dir is a folder for its own files.
// private lists folders, besides the user's home, that must not show even where they lie among the system's.
func New(ctx context.Context, env environ.Vars, dir string, private ...string) (*Box, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("the sandbox needs Linux; run Pawl in a Linux machine or container, " + withoutSandbox)
	}
	bwrap := lookPath(env["PATH"], "bwrap")
	if bwrap == "" {
		return nil, errors.New("the sandbox needs bubblewrap 0.8 or later; install it (apt install bubblewrap), " + withoutSandbox)
	}
	system, err := systemView(env, dir, private)
	if err != nil {
		return nil, err
	}
	b := &Box{bwrap: bwrap, system: slices.Concat(confinement, system), env: baseEnv(env).With(environ.Vars{"USER": "pawl", "LOGNAME": "pawl"})}
	try := func(mounts ...Mount) error {
		_, err := b.Run(ctx, Command{Place: Place{Dir: "/", Mounts: mounts}, Args: []string{"true"}})
		return err
	}
	// Overlays came with bubblewrap 0.11, and also depend on the kernel and the file system.
	lower, err := os.MkdirTemp(dir, "lower")
	if err != nil {
		return nil, err
	}
	if b.overlays = try(Mount{Host: lower, Guest: "/work", Access: Overlay, Changes: lower + "-changes"}) == nil; b.overlays {
		return b, nil
	}
	if err := try(); err != nil {
		return nil, fmt.Errorf("%w. It needs bubblewrap 0.8 or later, and user namespaces (on Ubuntu 24.04: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0); see to that, %s", err, withoutSandbox)
	}
	return b, nil
}

func (b *Box) runIsolated(ctx context.Context, c Command) (int, error) {
	status, statusWriter, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer status.Close()
	inherited := []*os.File{statusWriter}
	defer func() { closeAll(inherited) }()
	if c.Door != nil {
		end, stop, err := c.Door.attach(&c)
		if err != nil {
			return 0, err
		}
		defer stop()
		inherited = append(inherited, end)
	}
	complaints := plain.NewBuffer(2 << 10)
	if c.Stderr == nil {
		c.Stderr = complaints
	} else if shared := io.MultiWriter(c.Stderr, complaints); c.Stdout == c.Stderr {
		c.Stdout, c.Stderr = shared, shared // One writer is one pipe, which keeps the two in order.
	} else {
		c.Stderr = shared
	}
	args, err := b.arguments(c)
	if err != nil {
		return 0, err
	}
	cmd := command(ctx, c, args)
	cmd.ExtraFiles = inherited
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("starting the sandbox: %w", err)
	}
	closeAll(inherited)
	if _, err := wait(ctx, cmd); err != nil {
		return 0, err
	}
	if code, ran := exitCode(status); ran {
		return code, nil
	}
	return 0, fmt.Errorf("the sandbox failed: %s", plain.Line(complaints.String()))
}

func (b *Box) arguments(c Command) ([]string, error) {
	args := slices.Concat([]string{b.bwrap, "--json-status-fd", "3"}, b.system)
	for _, m := range c.Mounts {
		switch {
		case m.Access == ReadOnly:
			args = append(args, "--ro-bind", m.Host, m.Guest)
		case m.Access == Writable:
			args = append(args, "--bind", m.Host, m.Guest)
		case m.Changes == "":
			args = append(args, "--overlay-src", m.Host, "--tmp-overlay", m.Guest)
		default:
			scratch := filepath.Join(m.Changes, "scratch")
			if err := errors.Join(os.MkdirAll(m.Written(), 0o755), os.MkdirAll(scratch, 0o755)); err != nil {
				return nil, err
			}
			args = append(args, "--overlay-src", m.Host, "--overlay", m.Written(), scratch, m.Guest)
		}
	}
	return slices.Concat(args, []string{"--chdir", c.Dir, "--"}, c.Args), nil
}

// exitCode reads bubblewrap's reports. It gives a code only if the command really ran,
// which tells a failing command from a failing sandbox.
func exitCode(status io.Reader) (code int, ran bool) {
	for decoder := json.NewDecoder(status); ; {
		var report struct {
			Code *int `json:"exit-code"`
		}
		if decoder.Decode(&report) != nil {
			return 0, false
		}
		if report.Code != nil {
			return *report.Code, true
		}
	}
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

// LookPath returns the file that a command would run for a program's name, or "".
func (b *Box) LookPath(name string) string { return lookPath(b.env["PATH"], name) }

func lookPath(path, name string) string {
	dirs := filepath.SplitList(path)
	if strings.ContainsRune(name, '/') {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && filepath.IsAbs(file) && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file
		}
	}
	return ""
}
