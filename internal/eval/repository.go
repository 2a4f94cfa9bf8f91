package eval

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/git"
)

// A repository is where one run works. The usual commands can read it, as in pawl -C DIR report.
type repository struct {
	*git.Repo
	start string
}

// startTime is the date of the commits that are made of a task's files, so that they are the same each time.
var startTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// openRepository makes dir a repository whose one commit has the task's starting files. It is safe to repeat.
func openRepository(ctx context.Context, env environ.Vars, dir string, t task) (r repository, err error) {
	if r.Repo, err = git.Bare(ctx, env, filepath.Join(dir, ".git")); err != nil {
		return r, err
	}
	if r.start, err = r.Resolve(ctx, "refs/heads/main"); r.start != "" || err != nil {
		return r, err
	}
	if r.start, err = r.commit(ctx, "", t.path(startFolder), ""); err != nil {
		return r, err
	}
	if _, err := r.Text(ctx, "config", "core.bare", "false"); err != nil {
		return r, err
	}
	if err := r.Export(ctx, r.start, dir, filepath.Join(r.Dir, "index")); err != nil {
		return r, err
	}
	_, err = r.Text(ctx, "update-ref", "refs/heads/main", r.start)
	return r, err
}

// commit lays a folder's files, if there is such a folder, and then a patch over a parent, which may be "".
func (r repository) commit(ctx context.Context, parent, folder, patch string) (string, error) {
	scratch, err := os.MkdirTemp(r.Dir, "index")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	if !exists(folder) {
		folder = filepath.Join(scratch, "empty")
		err = os.Mkdir(folder, 0o700)
	}
	var out []byte
	do := func(args ...string) {
		if err == nil {
			out, err = r.Run(ctx, git.Call{
				Args: append([]string{"-C", folder}, args...), Stdin: strings.NewReader(patch),
				Env: environ.Vars{"GIT_WORK_TREE": folder, "GIT_INDEX_FILE": filepath.Join(scratch, "index")},
			})
		}
	}
	parents := strings.Fields(parent)
	if parent != "" {
		do("read-tree", parent)
	}
	if do("add", "--ignore-removal", "."); patch != "" {
		do("apply", "--cached")
	}
	if do("write-tree"); err != nil {
		return "", err
	}
	return r.Commit(ctx, strings.TrimSpace(string(out)), "Start", startTime, parents...)
}
