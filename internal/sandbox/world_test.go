package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/sandbox/sandboxtest"
	"github.com/pawl/pawl/internal/testtool"
)

var must, write = sandboxtest.Must, sandboxtest.Write

// canary is what the tests set out, and what no command in a sandbox may print.
const canary = "canary-5f1c"

// verbs let the test program stand in for other programs.
var verbs = map[string]func(args []string) error{
	"dial": func(args []string) error {
		conn, err := net.Dial(args[0], args[1])
		if err == nil {
			_, err = io.Copy(os.Stdout, conn)
		}
		return err
	},
	"get": func(args []string) error {
		response, err := http.Get(args[0])
		if err != nil {
			return err
		}
		defer response.Body.Close()
		_, err = io.Copy(os.Stdout, response.Body)
		return err
	},
	"pawl": func(args []string) error { // DIR WORK SCRIPT
		box, err := New(context.Background(), environ.Parse(os.Environ()), args[0])
		if err == nil {
			place := Place{Dir: Work, Mounts: []Mount{{Host: args[1], Guest: Work, Access: Writable}}}
			_, err = box.Run(context.Background(), Command{Place: place, Args: []string{"sh", "-c", args[2]}})
		}
		return err
	},
}

func TestMain(m *testing.M) {
	BecomeBridge()
	if len(os.Args) < 2 || verbs[os.Args[1]] == nil {
		os.Exit(m.Run())
	}
	if err := verbs[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// A world is a box with a workspace and a home. In it, $SELF is the test program.
type world struct {
	*Box
	t     testing.TB
	place Place
	work  string
}

func isolated(t testing.TB, env environ.Vars, private ...string) *world {
	t.Helper()
	testtool.Program(t, "bwrap")
	box, err := New(t.Context(), env, t.TempDir(), private...)
	must(t, err)
	return newWorld(t, box)
}

func newWorld(t testing.TB, box *Box) *world {
	self, err := os.Executable()
	must(t, err)
	work := Mount{Host: t.TempDir(), Guest: Work, Access: Writable}
	place := box.Show(Place{Dir: box.Path(work)}, "", work)
	place = box.Show(place, "HOME", Mount{Host: t.TempDir(), Guest: Home, Access: Writable})
	return &world{Box: box, t: t, work: work.Host, place: box.Show(place, "SELF", Mount{Host: self, Guest: "/pawl/self"})}
}

// inBoth runs a test with a sandbox and without one.
func inBoth(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	t.Run("isolated", func(t *testing.T) { test(t, isolated(t, testtool.Env(t))) })
	t.Run("none", func(t *testing.T) { test(t, newWorld(t, None(testtool.Env(t)))) })
}

func (w *world) command(script string, mounts ...Mount) Command {
	place := w.place
	place.Mounts = slices.Concat(place.Mounts, mounts)
	return Command{Place: place, Args: []string{"sh", "-c", script}}
}

// output runs a command that the sandbox must be able to start, and returns all that it prints.
func (w *world) output(c Command) (string, int) {
	w.t.Helper()
	var out strings.Builder
	c.Stdout, c.Stderr = &out, &out
	code, err := w.Run(w.t.Context(), c)
	must(w.t, err)
	return strings.TrimSpace(out.String()), code
}

func (w *world) sh(script string, mounts ...Mount) string {
	w.t.Helper()
	out, _ := w.output(w.command(script, mounts...))
	return out
}

func want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}

func TestAsOrdinaryUser(t *testing.T) {
	t.Parallel()
	sandboxtest.AsOrdinaryUser(t)
}
