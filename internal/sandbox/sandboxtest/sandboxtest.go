// Package sandboxtest runs tests under the other conditions that a sandbox meets: an old bubblewrap, and another user.
package sandboxtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/testtool"
)

// Write makes a file, and the folders above it. It returns the path.
func Write(t testing.TB, path, text string, mode os.FileMode) string {
	t.Helper()
	syscall.ForkLock.RLock() // A child that inherited the open file would keep it from being run.
	defer syscall.ForkLock.RUnlock()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.WriteFile(path, []byte(text), mode))
	return path
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WithBwrap returns env with a shell script in the place of bubblewrap.
func WithBwrap(t testing.TB, env environ.Vars, script string) environ.Vars {
	t.Helper()
	program := Write(t, filepath.Join(t.TempDir(), "bwrap"), "#!/bin/sh\n"+script+"\n", 0o755)
	return env.With(environ.Vars{"PATH": filepath.Dir(program) + ":" + env["PATH"]})
}

// WithoutOverlays returns env with a bubblewrap that refuses overlays, as those before 0.11 do.
func WithoutOverlays(t testing.TB, env environ.Vars) environ.Vars {
	t.Helper()
	return WithBwrap(t, env, `case "$*" in *--overlay-src*) echo 'bwrap: Unknown option --overlay-src' >&2; exit 1; esac
exec '`+testtool.Program(t, "bwrap")+`' "$@"`)
}

const demotedVariable = "PAWL_TEST_DEMOTED"

// Demoted reports whether this is the run that [AsOrdinaryUser] starts.
func Demoted() bool { return os.Getenv(demotedVariable) != "" }

// AsOrdinaryUser runs the package's tests again as a user with no rights, if this process is root's.
func AsOrdinaryUser(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("the tests already run as an ordinary user")
	}
	const nobody = 65534
	dir, err := os.MkdirTemp("", "pawl")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	Must(t, os.Chown(dir, nobody, nobody))
	// The user has no way into the folder that holds the tests, so it gets a copy.
	self, err := os.Executable()
	Must(t, err)
	program, err := os.ReadFile(self)
	Must(t, err)
	cmd := exec.CommandContext(t.Context(), Write(t, filepath.Join(dir, "tests"), string(program), 0o755), "-test.timeout=5m")
	cmd.Dir, cmd.Env = dir, environ.Vars{"PATH": testtool.Env(t)["PATH"], "TMPDIR": dir, "CI": os.Getenv("CI"), demotedVariable: "true"}.List()
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("as user %d: %v\n%s", nobody, err, out)
	}
}
