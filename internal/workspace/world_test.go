package workspace

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/gateway"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/sandbox/sandboxtest"
	"github.com/pawl/pawl/internal/testtool"
)

var must, write = sandboxtest.Must, sandboxtest.Write

func TestMain(m *testing.M) {
	sandbox.BecomeBridge()
	os.Exit(m.Run())
}

// The ways of running, which differ in how a workspace is copied.
const (
	installed = "installed" // whichever the machine's bubblewrap allows
	overlays  = "overlays"
	replicas  = "replicas"
	none      = "none"
)

// A world is one repository's Manager.
type world struct {
	*Manager
	t *testing.T
}

func newWorld(t *testing.T, way string) *world {
	t.Helper()
	env, site := testtool.Env(t), t.TempDir()
	t.Cleanup(func() { must(t, RemoveAll(site)) })
	m := &Manager{Box: sandbox.None(env), Dir: filepath.Join(site, "run"), Cache: filepath.Join(site, "cache"), SetupTimeout: time.Minute}
	must(t, os.Mkdir(m.Dir, 0o700))
	var err error
	if way != none {
		if testtool.Program(t, "bwrap"); way == replicas {
			env = sandboxtest.WithoutOverlays(t, env)
		}
		m.Box, err = sandbox.New(t.Context(), env, m.Dir, site)
		must(t, err)
	}
	if way == overlays && !m.Box.Overlays() {
		t.Skip("overlays need bubblewrap 0.11, and a file system that allows them")
	}
	m.Repo, err = git.Bare(t.Context(), env, filepath.Join(site, "mirror.git"))
	must(t, err)
	m.Gateway, err = gateway.New(env, config.Default())
	must(t, err)
	return &world{m, t}
}

// inEach runs a test in each of the ways.
func inEach(t *testing.T, ways []string, test func(*testing.T, *world)) {
	t.Parallel()
	for _, way := range ways {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, way))
		})
	}
}

// files are contents by path. A content may start with a mode other than the usual, and a space.
type files map[string]string

const (
	program   = "100755 "
	link      = "120000 "
	submodule = "160000 "
)

func (f files) with(changes files, without ...string) files {
	f = maps.Clone(f)
	maps.Copy(f, changes)
	maps.DeleteFunc(f, func(path, _ string) bool { return slices.Contains(without, path) })
	return f
}

// commit stores exactly these bytes, whatever the attributes among them say.
func (w *world) commit(f files, parents ...string) string {
	w.t.Helper()
	var in strings.Builder
	in.WriteString("commit refs/test\nmark :1\ncommitter A <a@pawl.invalid> 0 +0000\ndata 14\nSecret subject\n")
	for _, parent := range parents {
		fmt.Fprintf(&in, "from %s\ndeleteall\n", parent)
	}
	for path, text := range f {
		mode := "100644 "
		if slices.ContainsFunc([]string{program, link, submodule}, func(m string) bool { return strings.HasPrefix(text, m) }) {
			mode, text = text[:7], text[7:]
		}
		if mode == submodule {
			fmt.Fprintf(&in, "M %s%s %s\n", mode, text, path)
		} else {
			fmt.Fprintf(&in, "M %sinline %s\ndata %d\n%s\n", mode, path, len(text), text)
		}
	}
	in.WriteString("\nget-mark :1\n")
	out, err := w.Repo.Run(w.t.Context(), git.Call{Args: []string{"fast-import", "--quiet", "--force"}, Stdin: strings.NewReader(in.String())})
	must(w.t, err)
	return strings.TrimSpace(string(out))
}

func (w *world) wantTree(tree string, wanted files) {
	w.t.Helper()
	changes, err := w.Repo.Diff(w.t.Context(), git.EmptyTree, tree)
	must(w.t, err)
	var ids []string
	for _, c := range changes {
		ids = append(ids, c.After.ID)
	}
	contents, err := w.Repo.Read(w.t.Context(), ids...)
	must(w.t, err)
	got := files{}
	for i, c := range changes {
		mode := c.After.Mode + " "
		if got[c.Path] = strings.TrimPrefix(mode, "100644 ") + string(contents[i]); mode == submodule {
			got[c.Path] = mode + c.After.ID
		}
	}
	if !maps.Equal(got, wanted) {
		w.t.Errorf("the tree has\n%.60q\nwant\n%.60q", got, wanted)
	}
}

func (w *world) open(space *Workspace, err error) *Workspace {
	w.t.Helper()
	must(w.t, err)
	w.t.Cleanup(space.Close)
	return space
}

func (w *world) checkout(commit string) *Workspace { return w.open(w.Checkout(w.t.Context(), commit)) }

func (w *world) prepare(commit, script string) *Prepared {
	w.t.Helper()
	p, err := w.Prepare(w.t.Context(), commit, script)
	if must(w.t, err); !p.Setup.OK() {
		w.t.Fatalf("setup: %s: %s", p.Setup.Ending(), p.Setup.Output)
	}
	return p
}

// sh runs a script that must succeed, and returns what it prints.
func (w *world) sh(space *Workspace, script string) string {
	w.t.Helper()
	run, err := w.RunScript(w.t.Context(), sandbox.Command{Place: space.Place}, script, time.Minute)
	if must(w.t, err); !run.OK() {
		w.t.Fatalf("%s: %s: %s", script, run.Ending(), run.Output)
	}
	return strings.TrimSpace(run.Output)
}

// probe runs a script in a copy of its own.
func (w *world) probe(p *Prepared, script string) string {
	w.t.Helper()
	space := w.open(w.Copy(p))
	defer space.Close()
	return w.sh(space, script)
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestAsOrdinaryUser(t *testing.T) {
	t.Parallel()
	sandboxtest.AsOrdinaryUser(t)
}
