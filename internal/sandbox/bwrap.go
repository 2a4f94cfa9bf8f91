package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/pawl/pawl/internal/environ"
)

// confinement is the same for every command. Started by root, bubblewrap would otherwise leave root's capabilities.
var confinement = []string{
	"--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL", "--disable-userns",
	"--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--hostname", "pawl",
	"--new-session", "--die-with-parent", "--as-pid-1", "--json-status-fd", "3",
	"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp",
}

const withoutSandbox = "or pass --sandbox none to let agents run with all your rights"

// New returns a Box that isolates, after checking that it works here. dir is a folder for its own files.
// private lists the folders of which nothing may show, wherever they lie and even if they are on PATH.
// Of the user's home, only installed toolchains show.
func New(ctx context.Context, env environ.Vars, dir string, private ...string) (*Box, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("the sandbox needs Linux; run Pawl in a Linux machine or container, " + withoutSandbox)
	}
	bwrap := host.lookPath(env["PATH"], "bwrap")
	if bwrap == "" {
		return nil, errors.New("the sandbox needs bubblewrap 0.8 or later; install it (apt install bubblewrap), " + withoutSandbox)
	}
	own, err := settings(env, dir)
	if err := errors.Join(err, sealInheritedFiles()); err != nil {
		return nil, fmt.Errorf("preparing the sandbox: %w", err)
	}
	b := &Box{bwrap: append([]string{bwrap}, confinement...), view: newView(host, env, append([]string{dir}, private...)), path: env["PATH"]}
	b.env = commandEnv(host, env, b.view.reaches).With(environ.Vars{"USER": "pawl", "LOGNAME": "pawl"})
	for _, m := range slices.Concat(b.view.mounts(), own) {
		args := m.arguments()
		if m.Access == ReadOnly {
			args[0] += "-try" // A tool may be upgraded or removed while Pawl runs.
		}
		b.bwrap = append(b.bwrap, args...)
	}
	if err := b.check(ctx, dir); err != nil {
		return nil, err
	}
	return b, nil
}

// check starts the sandbox, and finds out whether it has overlays. Those came with bubblewrap 0.11,
// and also depend on the kernel and on the file system of dir.
func (b *Box) check(ctx context.Context, dir string) error {
	try := func(mounts ...Mount) error {
		_, err := b.Run(ctx, Command{Place: Place{Dir: "/", Mounts: mounts}, Args: []string{"true"}})
		return err
	}
	lower, err := os.MkdirTemp(dir, "lower")
	if err != nil {
		return fmt.Errorf("preparing the sandbox: %w", err)
	}
	overlay := Mount{Host: lower, Guest: Work, Access: Overlay, Changes: lower + "-changes"}
	b.overlays = try(overlay) == nil
	_ = os.Remove(overlay.scratch() + "/work") // The kernel leaves it with no permissions, which would stop os.RemoveAll.
	if b.overlays {
		return nil
	}
	if err = try(); err == nil || ctx.Err() != nil {
		return err
	}
	var version strings.Builder
	var major, minor int
	_ = command(ctx, Command{Stdout: &version}, []string{b.bwrap[0], "--version"}).Run()
	if _, unknown := fmt.Sscanf(version.String(), "bubblewrap %d.%d", &major, &minor); unknown == nil && major == 0 && minor < 8 {
		return fmt.Errorf("the sandbox needs bubblewrap 0.8 or later, and %s is 0.%d; upgrade it, %s", b.bwrap[0], minor, withoutSandbox)
	}
	return fmt.Errorf("%w. It needs user namespaces; allow them (on Ubuntu 24.04: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0), %s", err, withoutSandbox)
}

// sealInheritedFiles keeps the files that Pawl's own parent left open from passing on to commands.
// Go opens all others so that they close on exec.
func sealInheritedFiles() error {
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}
