// Package workspace makes the folders that roles, setup scripts and probes run in, and takes the Developer's work out again.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/gateway"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/secret"
)

// A Manager makes the workspaces of one repository.
type Manager struct {
	Repo         *git.Repo
	Box          *sandbox.Box
	Gateway      *gateway.Gateway
	Secrets      secret.Known
	Dir          string // for this run's files, on the same file system as Repo
	Cache        string // the repository's package and build caches, which outlast the run
	SetupTimeout time.Duration

	gitTimeout time.Duration // if not the usual

	mu       sync.Mutex
	prepared []*Prepared // the most recently used last
	spares   spares
	packed   string // the last snapshot whose objects were set apart
	idle     map[string][]*replica
}

// A Workspace is a folder to work in, with a home and caches to go with it.
type Workspace struct {
	Place      sandbox.Place
	Absent     Absent
	root       string // holds work and home, for a workspace that has its own
	checkedOut checkout
	lasting    bool // writes to its overlays outlast the command that makes them
	close      []func()
}

// Close discards the workspace.
func (w *Workspace) Close() {
	for _, f := range w.close {
		f()
	}
	w.close = nil
}

// The mounts of a workspace, with sandbox.Work and sandbox.Home. Their paths are the same for every commit and copy, since builds record them.
const (
	guestCache   = "/pawl/cache"
	guestObjects = "/pawl/objects"
)

// caches are the tools' own stores of packages and build results. All are addressed by content or version,
// so one commit's entries do not stand in for another's.
//
// Other stores stay in the home, and so belong to one commit. Maven's and Gradle's take in the project's own builds
// and start-up scripts. Cargo's lies beside its settings and installed programs, and is locked from there.
var caches = map[string]string{
	"GOCACHE": "go-build", "GOMODCACHE": "go-mod", "npm_config_cache": "npm", "YARN_CACHE_FOLDER": "yarn",
	"PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv",
}

// cache returns the repository's own caches, which only setup may write to.
func (m *Manager) cache() (sandbox.Mount, error) {
	err := errors.Join(os.MkdirAll(m.Cache, 0o700), os.Chmod(m.Cache, 0o700)) // A setup script may have changed the mode.
	return sandbox.Mount{Host: m.Cache, Guest: guestCache, Access: sandbox.Writable}, err
}

func (m *Manager) objects() sandbox.Mount {
	return sandbox.Mount{Host: filepath.Join(m.Repo.Dir, "objects"), Guest: guestObjects}
}

func (m *Manager) place(work, home, cache sandbox.Mount) sandbox.Place {
	env := environ.Vars{"HOME": m.Box.Path(home), "GIT_CEILING_DIRECTORIES": filepath.Dir(m.Box.Path(work))}
	for name, folder := range caches {
		env[name] = filepath.Join(m.Box.Path(cache), folder)
	}
	return sandbox.Place{Dir: m.Box.Path(work), Mounts: []sandbox.Mount{work, home, cache}, Env: env}
}

// Empty returns a workspace with no files and no view of the repository.
func (m *Manager) Empty() (*Workspace, error) {
	root, err := os.MkdirTemp(m.Dir, "workspace")
	if err != nil {
		return nil, err
	}
	w := &Workspace{root: root, lasting: true, close: []func(){func() { _ = RemoveAll(root) }}}
	own := func(name, guest string) sandbox.Mount {
		err = errors.Join(err, os.Mkdir(filepath.Join(root, name), 0o755))
		return sandbox.Mount{Host: filepath.Join(root, name), Guest: guest, Access: sandbox.Writable}
	}
	w.Place = m.place(own("work", sandbox.Work), own("home", sandbox.Home), own("cache", guestCache))
	return w, err
}

// Checkout returns a workspace with a commit's files and history. What is written to its caches is not kept.
func (m *Manager) Checkout(ctx context.Context, commit string) (*Workspace, error) {
	w, err := m.Empty()
	if err != nil {
		return nil, err
	}
	cache, err := m.throwAwayCache(w)
	if err == nil {
		err = m.fill(ctx, w, forAgents, commit, cache)
	}
	if err != nil {
		w.Close()
		return nil, fmt.Errorf("checking out %s: %w", commit, err)
	}
	return w, nil
}

// fill checks a commit out into a workspace that nothing has run in yet.
func (m *Manager) fill(ctx context.Context, w *Workspace, p purpose, commit string, cache sandbox.Mount) error {
	work, index, objects := filepath.Join(w.root, "work"), filepath.Join(w.root, "index"), m.objects()
	if p == forEvidence {
		objects = m.snapshots()
	}
	w.Place = m.Box.Show(m.place(w.Place.Mounts[0], w.Place.Mounts[1], cache), "", objects)
	m.reuse(ctx, w, p, commit)
	if err := m.Repo.Export(ctx, commit, work, index); err != nil {
		return err
	}
	found, err := stampTree(work, func(string) bool { return true })
	if err != nil {
		return err
	}
	if w.Absent, err = m.absent(ctx, commit, work, found); err != nil {
		return err
	}
	if err := cmp.Or(m.gitDir(filepath.Join(work, ".git"), commit, objects), copyFile(index, filepath.Join(work, ".git", "index")), awaitTick(w.root)); err != nil {
		return err
	}
	w.checkedOut, w.close = checkout{commit, found}, slices.Insert(w.close, 0, func() { m.keep(w, p) })
	return nil
}

// copyFile keeps the time of an index, by which git tells which files it can trust without reading them.
func copyFile(from, to string) error {
	info, statErr := os.Stat(from)
	data, readErr := os.ReadFile(from)
	if err := cmp.Or(statErr, readErr); err != nil {
		return err
	}
	return cmp.Or(os.WriteFile(to, data, 0o644), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// gitDir writes a repository that borrows objects, with HEAD at commit.
func (m *Manager) gitDir(dir, commit string, objects sandbox.Mount) error {
	files := map[string]string{
		"HEAD":                    "ref: refs/heads/work\n",
		"refs/heads/work":         commit + "\n",
		"objects/info/alternates": m.Box.Path(objects) + "\n",
		"config":                  "[core]\n\trepositoryformatversion = 0\n[user]\n\tname = Pawl\n\temail = pawl@pawl.invalid\n",
	}
	if shallow, err := os.ReadFile(filepath.Join(m.Repo.Dir, "shallow")); err == nil && objects == m.objects() {
		files["shallow"] = string(shallow)
	}
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
