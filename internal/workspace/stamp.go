package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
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

// walk calls visit, from several goroutines, with what it can read in dir. It enters the folders that visit accepts, and follows no link.
// It reports whether it could read everything.
func walk(dir string, visit func(in *os.Root, path string, s stamp) (enter bool)) (whole bool, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false, err
	}
	defer root.Close()
	var (
		walkers errgroup.Group
		missed  atomic.Bool
		below   func(folder *os.Root, prefix string, names []string)
	)
	walkers.SetLimit(runtime.NumCPU())
	below = func(folder *os.Root, prefix string, names []string) {
		defer folder.Close()
		for _, name := range names {
			info, err := folder.Lstat(name)
			if err != nil {
				missed.Store(true)
			}
			if err != nil || !visit(folder, prefix+name, stampOf(info)) || !info.IsDir() {
				continue
			}
			switch inner, names, err := openFolder(folder, name); {
			case err != nil:
				missed.Store(true)
			case !walkers.TryGo(func() error { below(inner, prefix+name+"/", names); return nil }):
				below(inner, prefix+name+"/", names)
			}
		}
	}
	top, names, err := openFolder(root, ".")
	if err == nil {
		below(top, "", names)
	}
	err = errors.Join(err, walkers.Wait())
	return !missed.Load(), err
}

// stampTree stamps what it can read in dir, and enters only the folders that enter accepts.
func stampTree(dir string, enter func(path string) bool) (stamps, error) {
	var mu sync.Mutex
	found := stamps{}
	_, err := walk(dir, func(_ *os.Root, path string, s stamp) bool {
		if s.mode.IsDir() && !enter(path) {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		found[path] = s
		return true
	})
	return found, err
}

// has reports whether any folder had a file of the given name.
func (s stamps) has(name string) bool {
	for file := range s {
		if path.Base(file) == name {
			return true
		}
	}
	return false
}
