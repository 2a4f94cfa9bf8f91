package run

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/spec"
)

// Local works on the goal that a spec file describes, in the repository at dir. That repository is the remote:
// it gains the ledger and the goal's branch, and its working tree, index and other branches are not touched.
func Local(ctx context.Context, o Options, dir, specFile string) error {
	text, err := spec.Read(specFile)
	if err != nil {
		return Invalid("--spec %s: %w", specFile, err)
	}
	id, err := spec.ID(specFile)
	if err != nil {
		return Invalid("--spec %s: %w", specFile, err)
	}
	repo, top, err := git.Find(ctx, o.Env, dir)
	if err != nil {
		return &InputError{err}
	}
	if format, err := repo.Text(ctx, "rev-parse", "--show-object-format"); err == nil && format != "sha1" {
		return Invalid("this repository uses SHA-256 object ids, which Pawl does not support; use one with SHA-1 ids")
	}
	c, err := o.LocalConfig(top)
	if err != nil {
		return err
	}
	s, err := o.openSite(ctx, git.Remote{URL: repo.Dir})
	if err != nil {
		return err
	}
	defer s.close(ctx)
	s.private = []string{top}
	e, err := s.engine(ctx, "")
	if err != nil {
		return err
	}
	s.configure(e, c)
	file, g := &localSpec{spec: text, source: source(top, specFile), ledger: e.Ledger, mirror: s.mirror}, e.Ledger.View().Goal(id)
	if err := cmp.Or(file.checkOwns(g), checkNotCheckedOut(ctx, repo, id, g)); err != nil {
		return err
	}
	var fromNothing bool
	if file.head, fromNothing, err = s.localBase(ctx, repo); err != nil {
		return err
	}
	_, err = o.work(ctx, e, engine.Job{ID: id, Forge: file, Named: true, Listen: 2 * time.Second, Start: func(ctx context.Context) (*goal.Goal, error) {
		if fromNothing {
			if err := checkEmpty(ctx, repo, top, file.source, source(top, o.Config)); err != nil {
				return nil, err
			}
		} else {
			s.noteUncommitted(ctx, repo, top)
		}
		g, err := s.newGoal(ctx, c, id, file.head)
		g.Source = file.source
		return g, err
	}})
	return err
}

// localBase brings in the checked-out commit. A repository with none starts from an empty one.
func (s *site) localBase(ctx context.Context, repo *git.Repo) (commit string, fromNothing bool, err error) {
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return "", false, err
	}
	if head == "" {
		commit, err = s.mirror.Commit(ctx, git.EmptyTree, "Start with no files", time.Now())
		return commit, true, err
	}
	refs, err := s.mirror.Fetch(ctx, s.remote, "HEAD")
	return refs["HEAD"], false, explainPartial(ctx, repo, err)
}

// explainPartial names the likely cause of a failed fetch from a person's repository, if that is a partial clone.
func explainPartial(ctx context.Context, repo *git.Repo, err error) error {
	if err == nil {
		return nil
	}
	if partial, _ := repo.Text(ctx, "config", "--get-regexp", `^remote\..*\.promisor$`); partial != "" {
		return Invalid("this is a partial clone, and Pawl needs the whole history; run git fetch --refetch --no-filter (%w)", err)
	}
	return err
}

// checkEmpty refuses a repository with no commits that has files besides Pawl's own inputs. The work would
// be done without them, and would share no history with the commit that adds them.
func checkEmpty(ctx context.Context, repo *git.Repo, top string, inputs ...string) error {
	out, err := repo.Text(ctx, "-C", top, "--work-tree", top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for file := range strings.SplitSeq(out, "\x00") {
		if file != "" && !slices.Contains(inputs, file) && !strings.HasPrefix(file, ".github/") {
			return Invalid("this repository has files, such as %q, but no commit, and Pawl works only from a commit; make one first: git add -A && git commit -m Start", file)
		}
	}
	return err
}

func (o Options) noteUncommitted(ctx context.Context, repo *git.Repo, top string) {
	if changes, err := repo.Text(ctx, "--work-tree", top, "status", "--porcelain", "--untracked-files=no"); err == nil && changes != "" {
		o.Progress.Note("this uses the checked-out commit, without your uncommitted changes")
	}
}

// checkNotCheckedOut refuses to run while the user has one of Pawl's branches checked out: moving it would change their files.
func checkNotCheckedOut(ctx context.Context, repo *git.Repo, id string, g *goal.Goal) error {
	for _, branch := range []string{ledger.Branch, cmp.Or(g, &goal.Goal{Branch: goal.Branch(id)}).Branch} {
		where, err := repo.Text(ctx, "for-each-ref", "--format=%(worktreepath)", "refs/heads/"+branch)
		if err != nil {
			return err
		}
		if where != "" {
			return Invalid("%s is checked out in %s, so Pawl cannot move it; switch to another branch there", branch, where)
		}
	}
	return nil
}

// source names a spec file for the ledger, giving away no path outside the repository.
func source(top, file string) string {
	if absolute, err := filepath.Abs(file); err == nil {
		dir, _ := filepath.EvalSymlinks(filepath.Dir(absolute))
		if relative, err := filepath.Rel(top, filepath.Join(dir, filepath.Base(file))); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return filepath.Base(file)
}
