package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/sandbox/sandboxtest"
	"github.com/pawl/pawl/internal/testtool"
)

// daemon starts a process that leaves its session, ignores polite signals and holds a lock. It ends with its folder.
const daemon = `setsid flock lock sh -c 'trap "" HUP INT TERM; touch ready; while [ -e ready ]; do sleep 0.1; done' >/dev/null 2>&1 &
until [ -e ready ]; do sleep 0.01; done
`

func daemonLives(t *testing.T, dir string) bool {
	t.Helper()
	lock, err := os.Open(filepath.Join(dir, "lock"))
	must(t, err)
	defer lock.Close()
	return syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil
}

func daemonReady(dir string) bool {
	return eventually(func() bool { return len(host.glob(dir, "ready")) > 0 })
}

func eventually(holds func() bool) bool {
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			return false
		}
	}
	return true
}

func TestNothingOutlivesACommand(t *testing.T) {
	testtool.Program(t, "setsid")
	inBoth(t, func(t *testing.T, w *world) {
		w.sh(daemon)
		want(t, "the daemon lives", daemonLives(t, w.work), !w.Isolated())
	})
}

func TestNothingOutlivesACancel(t *testing.T) {
	testtool.Program(t, "setsid")
	inBoth(t, func(t *testing.T, w *world) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			daemonReady(w.work)
			cancel()
		}()
		_, err := w.Run(ctx, w.command(daemon+"sleep 600"))
		want(t, "cancelled", errors.Is(err, context.Canceled), true)
		want(t, "the daemon lives", daemonLives(t, w.work), !w.Isolated())
	})
}

func TestCancelDuringStartIsPrompt(t *testing.T) {
	t.Parallel()
	w := isolated(t, testtool.Env(t))
	for delay := range 15 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(delay)*time.Millisecond)
		start := time.Now()
		_, err := w.Run(ctx, w.command("sleep 600"))
		cancel()
		if took := time.Since(start); !errors.Is(err, context.DeadlineExceeded) || took > 8*time.Second {
			t.Errorf("cancelled after %d ms, it returned %v after %s", delay, err, took)
		}
	}
}

func TestNothingOutlivesPawl(t *testing.T) {
	t.Parallel()
	testtool.Program(t, "bwrap")
	self, err := os.Executable()
	must(t, err)
	work := t.TempDir()
	pawl := exec.CommandContext(t.Context(), self, "pawl", t.TempDir(), work, daemon+"while [ -e ready ]; do sleep 0.1; done")
	pawl.Env = testtool.Env(t).List()
	must(t, pawl.Start())
	want(t, "the daemon lives beside Pawl", daemonReady(work) && daemonLives(t, work), true)
	must(t, pawl.Process.Kill())
	_ = pawl.Wait()
	want(t, "the daemon dies with Pawl", eventually(func() bool { return !daemonLives(t, work) }), true)
}

// TestNothingOutlivesPawlThatDiesDuringStart kills Pawl just before bubblewrap starts. All that comes of that start holds a lock.
func TestNothingOutlivesPawlThatDiesDuringStart(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	must(t, err)
	work := t.TempDir()
	pawl := exec.CommandContext(t.Context(), self, "pawl", t.TempDir(), work, "touch ran")
	pawl.Env = sandboxtest.WithBwrap(t, testtool.Env(t), `case "$*" in *'touch ran')
	exec 9>'`+work+`/lock'; flock 9; kill -9 $PPID
	while kill -0 $PPID 2>/dev/null; do sleep 0.01; done
esac
exec '`+testtool.Program(t, "bwrap")+`' "$@"`).List()
	wantError(t, pawl.Run(), "killed")
	want(t, "the sandbox ends", eventually(func() bool { return !daemonLives(t, work) }), true)
	want(t, "the command ran", len(host.glob(work, "ran")) > 0, false)
}
