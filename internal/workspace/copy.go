package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/pawl/pawl/internal/sandbox"
)

// Copy returns a throw-away copy of a prepared commit, for one command: workspace, home and caches.
// It is safe for concurrent use.
func (m *Manager) Copy(p *Prepared) (*Workspace, error) { return m.copy(p, &Workspace{}) }

// LastingCopy is Copy for a role: what it writes lasts until the workspace is closed, and can be read.
func (m *Manager) LastingCopy(p *Prepared) (*Workspace, error) {
	return m.copy(p, &Workspace{lasting: true})
}

func (m *Manager) copy(p *Prepared, w *Workspace) (*Workspace, error) {
	work, workErr := m.throwAway(w, filepath.Join(p.workspace.root, "work"), sandbox.Work)
	home, homeErr := m.throwAway(w, filepath.Join(p.workspace.root, "home"), sandbox.Home)
	cache, cacheErr := m.throwAwayCache(w)
	if err := errors.Join(workErr, homeErr, cacheErr); err != nil {
		w.Close()
		return nil, fmt.Errorf("copying the workspace: %w", err)
	}
	w.Place, w.Absent = m.Box.Show(m.place(work, home, cache), "", m.snapshots()), p.workspace.Absent
	return w, nil
}

// Read returns a regular file of at most limit bytes. No path or link can lead out of the workspace.
func (w *Workspace) Read(name string, limit int64) ([]byte, error) {
	if relative, err := filepath.Rel(w.Place.Dir, name); err == nil {
		name = relative
	}
	work := w.Place.Mounts[0]
	if work.Changes != "" {
		if data, err := ReadIn(work.Written(), name, limit); !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	return ReadIn(work.Host, name, limit)
}

// ReadIn is [Workspace.Read] for any folder that an agent or a probe has written to.
func ReadIn(dir, name string, limit int64) ([]byte, error) {
	file, size, err := openIn(dir, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size < 0 || size > limit {
		return nil, fmt.Errorf("it is not a regular file of at most %d KB", limit>>10)
	}
	return io.ReadAll(io.LimitReader(file, limit))
}

// openIn opens a file without leaving dir. The size of anything but a regular file is -1.
func openIn(dir, name string) (file *os.File, size int64, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, 0, err
	}
	defer root.Close()
	if file, err = root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); err != nil { // A pipe must not block Pawl.
		return nil, 0, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file, info.Size(), nil
	}
	return file, -1, nil
}

// throwAwayCache lets w use the caches that setup fills, without being able to change what others find there.
func (m *Manager) throwAwayCache(w *Workspace) (sandbox.Mount, error) {
	if cache, err := m.cache(); err != nil || !m.Box.Isolated() { // With no sandbox a copy would protect nothing.
		return cache, err
	}
	return m.throwAway(w, m.Cache, guestCache)
}

// throwAway returns a mount that shows source and forgets every write: an overlay where
// the sandbox has them, and else a replica that w borrows until it is closed.
func (m *Manager) throwAway(w *Workspace, source, guest string) (sandbox.Mount, error) {
	if m.Box.Overlays() {
		return m.overlay(w, source, guest)
	}
	r, err := m.borrow(guest, source)
	if err != nil {
		return sandbox.Mount{}, err
	}
	w.close = append(w.close, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.idle[guest] = append(m.idle[guest], r)
	})
	return sandbox.Mount{Host: r.dir, Guest: guest, Access: sandbox.Writable}, r.match(source)
}

// overlay keeps a lasting workspace's writes on disk, and any other's in memory.
func (m *Manager) overlay(w *Workspace, source, guest string) (mount sandbox.Mount, err error) {
	mount = sandbox.Mount{Host: source, Guest: guest, Access: sandbox.Overlay}
	if w.lasting {
		if mount.Changes, err = os.MkdirTemp(m.Dir, "changes"); err == nil {
			w.close = append(w.close, func() { _ = RemoveAll(mount.Changes) })
		}
	}
	return mount, err
}

// borrow takes an idle replica, if possible one that last matched source.
func (m *Manager) borrow(guest, source string) (*replica, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.idle == nil {
		m.idle = map[string][]*replica{}
	}
	idle := m.idle[guest]
	if len(idle) == 0 {
		dir, err := os.MkdirTemp(m.Dir, "copy")
		return &replica{dir: filepath.Join(dir, filepath.Base(source))}, err
	}
	i := max(0, slices.IndexFunc(idle, func(r *replica) bool { return r.source == source }))
	r := idle[i]
	m.idle[guest] = slices.Delete(idle, i, i+1)
	return r, nil
}
