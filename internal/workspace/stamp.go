package workspace

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// A stamp changes whenever a file does. A program can set a file's mtime, but not its ctime.
type stamp struct {
	inode              uint64
	mode               fs.FileMode
	size, mtime, ctime int64
}

func stampOf(info fs.FileInfo) stamp {
	s := info.Sys().(*syscall.Stat_t)
	return stamp{s.Ino, info.Mode(), info.Size(), info.ModTime().UnixNano(), ctime(s)}
}

// awaitTick returns once the clock of dir's file system has moved on, so that any later write changes a stamp.
func awaitTick(dir string) error {
	file, err := os.CreateTemp(dir, "clock")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	for first := int64(0); ; time.Sleep(time.Millisecond) {
		_, writeErr := file.WriteString(".")
		info, err := file.Stat()
		if err := errors.Join(writeErr, err); err != nil {
			return err
		}
		if now := stampOf(info).ctime; first == 0 {
			first = now
		} else if now != first {
			return nil
		}
	}
}

// stamps describe the files and folders of a tree, by path.
type stamps map[string]stamp

// stampTree stamps what it can read in dir, and enters only the folders that enter accepts. It follows no link.
func stampTree(dir string, enter func(path string) bool) (stamps, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	found := stamps{}
	return found, fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() && !enter(path) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil {
			found[path] = stampOf(info)
		}
		return nil
	})
}

// untouched lists the files in dir that still have their stamps, each ended by a NUL.
func (s stamps) untouched(dir string) (*bytes.Buffer, error) {
	now, err := stampTree(dir, func(path string) bool { return s[path].mode.IsDir() })
	var list bytes.Buffer
	for path, stamp := range now {
		if !stamp.mode.IsDir() && stamp == s[path] {
			list.WriteString(path + "\x00")
		}
	}
	return &list, err
}
