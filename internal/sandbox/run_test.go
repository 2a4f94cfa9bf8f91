package sandbox

import (
	"context"
	"errors"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/sandbox/sandboxtest"
	"github.com/pawl/pawl/internal/testtool"
)

func TestExitCodesAndStreams(t *testing.T) {
	inBoth(t, func(t *testing.T, w *world) {
		for script, code := range map[string]int{"true": 0, "exit 1": 1, "exit 126": 126, "kill -9 $$": 137, "kill 0": 143} {
			_, got := w.output(w.command(script))
			want(t, script, got, code)
		}
		_, code := w.output(Command{Place: w.place, Args: []string{"no-such-program"}})
		want(t, "a missing program", code, 127)

		var stdout, stderr strings.Builder
		c := Command{Place: w.place, Args: []string{"sh", "-c", `cat; printf %s "$1" >&2`, "sh", "two $words"}}
		c.Stdin, c.Stdout, c.Stderr = strings.NewReader("input"), &stdout, &stderr
		_, err := w.Run(t.Context(), c)
		must(t, err)
		want(t, "streams", stdout.String()+"|"+stderr.String(), "input|two $words")
	})
}

func TestEndedContextIsAnError(t *testing.T) {
	inBoth(t, func(t *testing.T, w *world) {
		cause := errors.New("the cause")
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(cause)
		_, err := w.Run(ctx, w.command("true"))
		want(t, "the error is the cause", errors.Is(err, cause), true)
	})
}

func TestFailingSandboxIsAnError(t *testing.T) {
	t.Parallel()
	w := isolated(t, testtool.Env(t))
	missing := filepath.Join(t.TempDir(), "missing")
	_, err := w.Run(t.Context(), w.command("true", Mount{Host: missing, Guest: "/pawl/missing"}))
	wantError(t, err, "the sandbox failed", missing)

	c := w.command("true")
	c.Dir = "/pawl/nowhere"
	_, err = w.Run(t.Context(), c)
	wantError(t, err, "the sandbox failed", c.Dir)

	c = w.command("true", Mount{Host: write(t, missing, "#!/bin/sh\necho no listener >&2; exit 126", 0o755), Guest: bridgePath})
	c.Door, err = w.Door(http.NotFoundHandler())
	must(t, err)
	_, err = w.Run(t.Context(), c)
	wantError(t, err, "the sandbox failed", "no listener")
}

func TestNoSandboxSaysHowToGetOne(t *testing.T) {
	t.Parallel()
	testtool.Program(t, "bwrap")
	failing := func(version, complaint string) environ.Vars {
		return sandboxtest.WithBwrap(t, testtool.Env(t), `[ "$1" != --version ] || exec echo bubblewrap `+version+"\necho '"+complaint+"' >&2; exit 1")
	}
	for _, c := range []struct {
		env           environ.Vars
		cause, remedy string
	}{
		{environ.Vars{"PATH": t.TempDir()}, "needs bubblewrap", "apt install bubblewrap"},
		{failing("0.6.1", "bwrap: Unknown option --disable-userns"), "is 0.6", "upgrade it"},
		{failing("0.9.0", "bwrap: setting up uid map: Permission denied"), "uid map: Permission denied", "apparmor_restrict_unprivileged_userns=0"},
	} {
		_, err := New(t.Context(), c.env, t.TempDir())
		wantError(t, err, c.cause, c.remedy, "--sandbox none")
	}
}

func TestOldBubblewrapWorksWithoutOverlays(t *testing.T) {
	t.Parallel()
	w := isolated(t, sandboxtest.WithoutOverlays(t, testtool.Env(t)))
	want(t, "overlays", w.Overlays(), false)
	want(t, "output", w.sh("echo works"), "works")
}

func TestDoor(t *testing.T) {
	inBoth(t, func(t *testing.T, w *world) {
		for _, answer := range []string{"first", "second"} {
			door, err := w.Door(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, answer+r.URL.Path) }))
			must(t, err)
			get := "$SELF get " + door.URL + "/path"
			c := w.command(get + "; exit 3")
			c.Door = door
			out, code := w.output(c)
			want(t, "the answer", out, answer+"/path")
			want(t, "the exit code", code, 3)
			if out := w.sh(get); w.Isolated() && !strings.Contains(out, "refused") {
				t.Errorf("a command with no door got %q", out)
			}
		}
	})
}

func TestDoorLeavesNoFileOpen(t *testing.T) {
	t.Parallel()
	w := isolated(t, testtool.Env(t))
	c := w.command("ls /proc/$$/fd; true")
	c.Door, _ = w.Door(http.NotFoundHandler())
	out, _ := w.output(c)
	want(t, "open files", out, "0\n1\n2")
}

func TestScratchFoldersAreThereAndFresh(t *testing.T) {
	t.Parallel()
	w := isolated(t, testtool.Env(t))
	for range 2 {
		want(t, "output", w.sh(`for d in /tmp /var/tmp /dev/shm; do mkdir $d/mine; done; ls /proc/self/exe /dev/ptmx /dev/urandom | wc -l`), "3")
	}
}

func BenchmarkStart(b *testing.B) {
	env := testtool.Env(b)
	w := isolated(b, env)
	run := func(name string, w *world, change func(*Command)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c := Command{Place: w.place, Args: []string{"true"}}
				change(&c)
				_, err := w.Run(b.Context(), c)
				must(b, err)
			}
		})
	}
	run("none", newWorld(b, None(env)), func(*Command) {})
	run("isolated", w, func(*Command) {})
	run("door", w, func(c *Command) { c.Door, _ = w.Door(http.NotFoundHandler()) })
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			isolated(b, env)
		}
	})
}
