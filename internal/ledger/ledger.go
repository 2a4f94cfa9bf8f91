// Package ledger keeps Pawl's only memory on a git branch.
//
// A write is one compare-and-swap push of the ledger, the goal's lease and its branch, so readers see all
// of it or none. Anyone with write access can rewrite the branch; that is reported as a [RewoundError].
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/pawl/pawl/internal/git"
)

// A Ledger is the memory of one repository, reached through a disposable local mirror.
type Ledger struct {
	repo   *git.Repo
	remote git.Remote
	watch  []string // the refs to read

	// Default is the name of the default branch, or "".
	Default string

	mu   sync.Mutex
	refs git.Refs // the remote's, as last seen
	view View
}

// Open reads the ledger on a remote. Each time that it does, it also reads the default branch, unless that is "".
func Open(ctx context.Context, mirror *git.Repo, remote git.Remote, defaultBranch string) (*Ledger, error) {
	l := &Ledger{repo: mirror, remote: remote, Default: defaultBranch, view: View{repo: mirror}, watch: []string{"refs/heads/pawl*", "refs/pawl/*"}}
	if defaultBranch != "" {
		l.watch = append(l.watch, "refs/heads/"+defaultBranch)
	}
	return l, l.Refresh(ctx)
}

// Peek reads the ledger in a person's own repository, and writes nothing. A clone that has no branch of its own
// for the ledger, or one that is behind, has the newest of its remotes'.
func Peek(ctx context.Context, repo *git.Repo) (View, error) {
	own, err := repo.Resolve(ctx, branchRef)
	if err != nil {
		return View{}, err
	}
	args := []string{"for-each-ref", "--count=1", "--sort=-committerdate", "--format=%(objectname)", "refs/remotes/*/" + Branch}
	if own != "" {
		args = append(args, "--contains", own)
	}
	newer, err := repo.Text(ctx, args...)
	if err != nil {
		return View{}, err
	}
	return At(ctx, repo, cmp.Or(newer, own))
}

// Refresh looks at the remote again.
func (l *Ledger) Refresh(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.refresh(ctx, patient(briefly))
}

func (l *Ledger) refresh(ctx context.Context, p *patience) error {
	refs, err := l.repo.Fetch(ctx, l.remote, l.watch...)
	for err != nil && !errors.Is(err, git.ErrNoRef) {
		if err = p.wait(ctx, err); err != nil {
			break
		}
		refs, err = l.repo.Fetch(ctx, l.remote, l.watch...)
	}
	if err != nil {
		return fmt.Errorf("reading the ledger: %w", err)
	}
	if refs[branchRef] != l.view.Commit {
		view, err := At(ctx, l.repo, refs[branchRef])
		if err != nil {
			return err
		}
		l.view = view
	}
	l.refs = refs
	return nil
}

// View returns the ledger as last seen.
func (l *Ledger) View() View {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.view
}

// Tip returns where the default branch or one of Pawl's was when last seen, or "".
func (l *Ledger) Tip(branch string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.refs["refs/heads/"+branch]
}

// RewoundError reports a ledger that no longer holds what a goal last wrote. Carrying on would
// repeat paid work and forget what was proved, so the goal waits for a person.
type RewoundError struct{ ID, Last string }

func (e *RewoundError) Error() string {
	lease := goalRef(e.ID, "lease")
	return fmt.Sprintf("the branch %s was deleted or rewound: it no longer holds %.7s. To restore it, point it at %s, which the ref %s keeps. To carry on from what is there now, delete that ref",
		Branch, e.Last, e.Last, lease)
}

// checkIntact holds the ledger to the commit that a goal last saw.
func (l *Ledger) checkIntact(ctx context.Context, id, last string) error {
	if last == "" {
		return nil
	}
	if l.view.Commit != "" {
		if ok, err := l.repo.Contains(ctx, l.view.Commit, last); ok || err != nil {
			return err
		}
	}
	return &RewoundError{ID: id, Last: last}
}
