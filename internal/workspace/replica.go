package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// A replica is a copy of a folder that is cheap to make pristine again: only what changed is copied anew.
// No link is ever followed, on either side, since agents wrote both.
type replica struct {
	dir    string
	source string
	copied map[string]pair // by path within dir
}

// A pair is how a file and its copy stood just after the copying.
type pair struct{ source, copy stamp }

// A stamp changes whenever a file does. A program can set a file's mtime, but not its ctime.
type stamp struct {
	inode, mode        uint64
	size, mtime, ctime int64
}

func stampOf(path string) (stamp, error) {
	var s unix.Stat_t
	err := unix.Lstat(path, &s)
	return stamp{s.Ino, uint64(s.Mode), s.Size, s.Mtim.Nano(), s.Ctim.Nano()}, err
}

// match makes the replica the same as source.
func (r *replica) match(source string) error {
	if r.copied == nil || r.source != source {
		r.source, r.copied = source, map[string]pair{}
	}
	return r.matchPath(".")
}

func (r *replica) matchPath(path string) error {
	from, to := filepath.Join(r.source, path), filepath.Join(r.dir, path)
	sourceStamp, err := stampOf(from)
	if errors.Is(err, fs.ErrNotExist) { // Another run's setup may be changing the cache.
		return RemoveAll(to)
	}
	if err != nil {
		return err
	}
	if sourceStamp.mode&unix.S_IFMT == unix.S_IFDIR {
		return r.matchFolder(path, fs.FileMode(sourceStamp.mode).Perm())
	}
	if copyStamp, err := stampOf(to); err == nil && r.copied[path] == (pair{sourceStamp, copyStamp}) {
		return nil
	}
	if err := errors.Join(RemoveAll(to), copyEntry(from, to)); err != nil {
		return err
	}
	copyStamp, _ := stampOf(to) // A socket or a pipe is not copied.
	r.copied[path] = pair{sourceStamp, copyStamp}
	return nil
}

func (r *replica) matchFolder(path string, perm fs.FileMode) error {
	to := filepath.Join(r.dir, path)
	perm |= 0o700
	if info, err := os.Lstat(to); err != nil || !info.IsDir() {
		if err := errors.Join(RemoveAll(to), os.Mkdir(to, perm)); err != nil {
			return err
		}
	} else if info.Mode().Perm() != perm {
		if err := os.Chmod(to, perm); err != nil {
			return err
		}
	}
	want, wantErr := os.ReadDir(filepath.Join(r.source, path))
	have, haveErr := os.ReadDir(to)
	if err := errors.Join(wantErr, haveErr); err != nil {
		return err
	}
	seen := make(map[string]bool, len(want))
	for _, entry := range append(want, have...) {
		if seen[entry.Name()] {
			continue
		}
		seen[entry.Name()] = true
		if err := r.matchPath(filepath.Join(path, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func copyEntry(from, to string) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return copyFile(from, to, info)
	case info.Mode()&fs.ModeSymlink == 0:
		return nil
	}
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	return os.Symlink(target, to)
}

// copyFile copies a regular file with its mode and its time, which build tools go by.
func copyFile(from, to string, info fs.FileInfo) error {
	in, err := os.OpenFile(from, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// RemoveAll is os.RemoveAll for trees with read-only folders, such as Go's module cache.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
