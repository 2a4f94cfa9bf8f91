package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/pawl/pawl/internal/environ"
)

// Find opens the repository that contains dir, and returns it with the top of its working tree.
func Find(ctx context.Context, env environ.Vars, dir string) (repo *Repo, top string, err error) {
	repo = &Repo{env: hostEnv(env)}
	out, err := repo.Text(ctx, "-C", dir, "rev-parse", "--absolute-git-dir", "--show-toplevel")
	if exitedWith(err, 128) {
		return nil, "", fmt.Errorf("%s is not in a git working tree (%s); run git init there, or name a repository with -C", dir, strings.TrimPrefix(err.Error(), "git -C: fatal: "))
	}
	if repo.Dir, top, _ = strings.Cut(out, "\n"); strings.Contains(top, "\n") { // A path has a newline of its own.
		repo.Dir = ""
		repo.Dir, err = repo.Text(ctx, "-C", dir, "rev-parse", "--absolute-git-dir")
		top = strings.TrimPrefix(out, repo.Dir+"\n")
	}
	return repo, top, err
}

// Bare opens Pawl's own bare repository at dir, and makes it if it is not there.
func Bare(ctx context.Context, env environ.Vars, dir string) (*Repo, error) {
	repo := &Repo{Dir: dir, env: hostEnv(env), own: true}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	unlock, err := repo.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	if _, err := os.Stat(filepath.Join(dir, "objects", "pack")); err == nil {
		return repo, nil
	}
	_, err = repo.Text(ctx, "init", "--quiet", "--bare", "--template=", "--initial-branch=main")
	return repo, err
}

// lock keeps other processes, and other goroutines, from changing the repository's refs.
func (r *Repo) lock() (unlock func(), err error) {
	dir, err := os.Open(r.Dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX); err != nil {
		_ = dir.Close()
		return nil, fmt.Errorf("locking %s: %w", r.Dir, err)
	}
	return func() { _ = dir.Close() }, nil
}

// Tidy packs loose objects if there are many.
func (r *Repo) Tidy(ctx context.Context) error {
	unlock, err := r.lock()
	if err != nil {
		return err
	}
	defer unlock()
	_, err = r.Text(ctx, "gc", "--auto", "--quiet")
	return err
}
