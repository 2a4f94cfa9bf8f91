package run

import (
	"context"
	"path/filepath"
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
	file := &localSpec{spec: text, source: source(top, specFile), ledger: e.Ledger}
	if err := file.checkOwns(e.Ledger.View().Goal(id)); err != nil {
		return err
	}
	if err := checkNotCheckedOut(ctx, repo, id); err != nil {
		return err
	}
	_, err = o.work(ctx, e, engine.Job{ID: id, Forge: file, Named: true, Listen: 2 * time.Second, Start: func(ctx context.Context) (*goal.Goal, error) {
		base, err := s.localBase(ctx, repo, top)
		g := goal.New(id, base, time.Now())
		g.Source = file.source
		return &g, err
	}})
	return err
}

// localBase brings in the checked-out commit. A repository with none starts from an empty one.
func (s *site) localBase(ctx context.Context, repo *git.Repo, top string) (string, error) {
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	if head == "" {
		return s.mirror.Commit(ctx, git.EmptyTree, "Start with no files", time.Now())
	}
	s.noteUncommitted(ctx, repo, top)
	refs, err := s.mirror.Fetch(ctx, s.remote, "HEAD")
	return refs["HEAD"], err
}

func (o Options) noteUncommitted(ctx context.Context, repo *git.Repo, top string) {
	if changes, err := repo.Text(ctx, "--work-tree", top, "status", "--porcelain", "--untracked-files=no"); err == nil && changes != "" {
		o.Progress.Note("this uses the checked-out commit, without your uncommitted changes")
	}
}

// checkNotCheckedOut refuses to run while the user has one of Pawl's branches checked out: moving it would change their files.
func checkNotCheckedOut(ctx context.Context, repo *git.Repo, id string) error {
	for _, branch := range []string{ledger.Branch, goal.Branch(id)} {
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

// localSpec is the forge of a local goal: a file that is read once, and nowhere to publish.
type localSpec struct {
	spec   spec.Spec
	source string
	ledger *ledger.Ledger
}

// checkOwns keeps two files with the same name from being taken for two versions of one spec.
func (l *localSpec) checkOwns(g *goal.Goal) error {
	switch {
	case g == nil || g.Source == l.source || g.Issue == 0 && g.Spec == l.spec.Digest():
		return nil
	case g.Issue != 0:
		return Invalid("goal %s belongs to an issue on GitHub; give %s another name", g.ID, l.source)
	}
	return Invalid("goal %s came from %s, not from %s; give the new file another name, or put it where the old one was", g.ID, g.Source, l.source)
}

func (l *localSpec) Intake(ctx context.Context, g *goal.Goal, _ []*goal.Goal) (facts goal.Facts, text string, err error) {
	if l.spec.Text != "" {
		facts.Title, facts.Spec = l.spec.Title, l.spec.Digest()
	}
	facts.Commands, err = l.ledger.Inbox(ctx, g.ID)
	return facts, l.spec.Text, err
}

func (l *localSpec) Interruptions(ctx context.Context, g *goal.Goal) (goal.Facts, error) {
	if err := l.ledger.Refresh(ctx); err != nil {
		return goal.Facts{}, err
	}
	facts, _, err := l.Intake(ctx, g, nil)
	return facts, err
}

func (*localSpec) Publish(context.Context, *goal.Goal, ledger.View) error { return nil }
