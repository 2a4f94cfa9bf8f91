package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// A replica is a copy of a folder that is cheap to make pristine again: only what changed is copied anew.
// Agents wrote both sides, and another run's setup may still be writing the source. So each folder is
// opened as a root, and no link can lead out of it.
type replica struct {
	dir    string
	source string
	copied map[string]pair // by path within dir
}

// A pair is how a file and its copy stood just after the copying.
type pair struct{ source, copy stamp }

// match makes the replica the same as source.
func (r *replica) match(source string) error {
	if r.source != source {
		r.source, r.copied = source, map[string]pair{}
	}
	from, err := os.OpenRoot(filepath.Dir(source))
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(filepath.Dir(r.dir))
	if err != nil {
		return err
	}
	defer to.Close()
	if err := r.matchEntry(from, to, filepath.Base(source)); err != nil {
		return err
	}
	return awaitTick(to.Name())
}

// matchEntry makes the last element of path the same in two folders.
// What has vanished from the source, or cannot be read there, is left out.
func (r *replica) matchEntry(from, to *os.Root, path string) error {
	name := filepath.Base(path)
	source, err := from.Lstat(name)
	switch {
	case err != nil:
	case source.IsDir():
		err = r.matchFolder(from, to, path, source.Mode()|0o700)
	default:
		err = r.matchFile(from, to, path, source)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return removeIn(to, name)
	}
	return err
}

func (r *replica) matchFolder(fromParent, toParent *os.Root, path string, mode fs.FileMode) error {
	name := filepath.Base(path)
	info, err := toParent.Lstat(name)
	if err != nil || !info.IsDir() {
		err = errors.Join(removeIn(toParent, name), toParent.Mkdir(name, 0o700), toParent.Chmod(name, mode))
	} else if info.Mode() != mode {
		err = toParent.Chmod(name, mode)
	}
	if err != nil {
		return err
	}
	from, want, err := openFolder(fromParent, name)
	if err != nil {
		return err
	}
	defer from.Close()
	to, have, err := openFolder(toParent, name)
	if err != nil {
		return err
	}
	defer to.Close()
	seen := make(map[string]bool, len(want))
	for _, name := range append(want, have...) {
		if seen[name] {
			continue
		}
		seen[name] = true
		if err := r.matchEntry(from, to, filepath.Join(path, name)); err != nil {
			return err
		}
	}
	return nil
}

func (r *replica) matchFile(from, to *os.Root, path string, source fs.FileInfo) error {
	name := filepath.Base(path)
	if info, err := to.Lstat(name); err == nil {
		if r.copied[path] == (pair{stampOf(source), stampOf(info)}) {
			return nil
		}
		if err := removeIn(to, name); err != nil {
			return err
		}
	}
	if err := copyEntry(from, to, source); err != nil {
		return err
	}
	info, err := to.Lstat(name)
	if err == nil {
		r.copied[path] = pair{stampOf(source), stampOf(info)}
	}
	return err
}

// copyEntry copies a link, or a regular file with its permissions and its time, which build tools go by.
// It leaves out sockets and pipes.
func copyEntry(from, to *os.Root, info fs.FileInfo) error {
	name := info.Name()
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := from.Readlink(name)
		if err != nil {
			return err
		}
		return to.Symlink(target, name)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	in, err := from.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Chmod(info.Mode().Perm()), out.Close(), to.Chtimes(name, time.Time{}, info.ModTime()))
}
