package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"
)

// A checkout is what is known of a workspace's files from before anything ran among them.
type checkout struct {
	commit string
	stamps stamps
}

// A spare is the files of a closed workspace. To make the next one of them costs what has changed, not what the repository holds.
// Its folder has "work", and "index", which git wrote before anything ran and which no sandbox has seen.
type spare struct {
	checkout
	dir string
}

// A purpose keeps the folders that agents have worked in apart from those that evidence is gathered in.
type purpose int

const (
	forAgents purpose = iota
	forEvidence
	purposes
)

// keep sets a closing workspace's files aside, in place of any earlier ones. With no sandbox, something may still be writing there.
func (m *Manager) keep(w *Workspace, p purpose) {
	if !m.Box.Isolated() {
		return
	}
	dir, err := os.MkdirTemp(m.Dir, "spare")
	if err != nil {
		return
	}
	s := &spare{w.checkedOut, dir}
	if move(w.root, dir) == nil {
		s = m.spares[p].Swap(s)
	}
	if s != nil {
		_ = RemoveAll(s.dir)
	}
}

type spares [purposes]atomic.Pointer[spare]

func move(from, to string) error {
	return errors.Join(os.Rename(filepath.Join(from, "work"), filepath.Join(to, "work")), os.Rename(filepath.Join(from, "index"), filepath.Join(to, "index")))
}

// reuse gives an empty workspace a spare's files, less all that was touched. If there is none, or it will not do, the workspace stays empty.
func (m *Manager) reuse(ctx context.Context, w *Workspace, p purpose, commit string) {
	s := m.spares[p].Swap(nil)
	if s == nil {
		return
	}
	defer func() { _ = RemoveAll(s.dir) }()
	changes, err := m.Repo.Diff(ctx, s.commit, commit)
	// Attributes decide how a file is written, and git would not write an unchanged one again.
	if err != nil || slices.ContainsFunc(changes, changesAttributes) {
		return
	}
	if s.scrub() && os.Remove(filepath.Join(w.root, "work")) == nil {
		_ = move(s.dir, w.root) // If that fails, the checkout will say why.
	}
}

// scrub removes whatever is not as it was checked out, so that git may run there outside the sandbox. It reports whether it could.
func (s *spare) scrub() bool {
	work := filepath.Join(s.dir, "work")
	var failed atomic.Bool
	failed.Store(os.Chmod(work, 0o755) != nil)
	whole, err := walk(work, func(in *os.Root, file string, now stamp) bool {
		was := s.stamps[file]
		if now == was || now.mode&fs.ModeDir != 0 && now.mode == was.mode && now.inode == was.inode {
			return true
		}
		if removeIn(in, path.Base(file)) != nil {
			failed.Store(true)
		}
		return false
	})
	return whole && err == nil && !failed.Load()
}
