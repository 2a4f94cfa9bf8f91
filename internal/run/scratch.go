package run

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/pawl/pawl/internal/workspace"
)

// contextLife is how long a Developer's continued context is kept.
const contextLife = 30 * 24 * time.Hour

// claimScratch makes this run's folder, and clears away those of runs that were killed.
func (s *site) claimScratch() error {
	if s.scratch != nil {
		return nil
	}
	old, _ := filepath.Glob(filepath.Join(s.dir, "run*"))
	for _, dir := range old {
		// A folder that is only just made may not be locked yet.
		if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > time.Minute {
			if abandoned, err := Lock(dir); err == nil {
				_ = cmp.Or(workspace.RemoveAll(dir), abandoned.Close())
			}
		}
	}
	contexts, _ := filepath.Glob(filepath.Join(s.dir, "sessions", "*", "*"))
	for _, dir := range contexts {
		if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > contextLife {
			_ = workspace.RemoveAll(filepath.Dir(dir))
		}
	}
	dir, err := os.MkdirTemp(s.dir, "run")
	if err == nil {
		s.scratch, err = Lock(dir)
	}
	return err
}

// Lock keeps other processes from locking a folder until the result is closed. It fails at once if one has it.
func Lock(dir string) (*os.File, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (s *site) close(ctx context.Context) {
	if s.scratch != nil {
		_ = cmp.Or(workspace.RemoveAll(s.scratch.Name()), s.scratch.Close(), s.mirror.Tidy(ctx))
	}
}
