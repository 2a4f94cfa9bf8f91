package git

import (
	"context"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/environ"
)

// Has reports whether the repository has a commit.
func (r *Repo) Has(ctx context.Context, commit string) (bool, error) {
	if commit == "" {
		return false, nil
	}
	id, err := r.Resolve(ctx, commit+"^{commit}")
	return id != "", err
}

// Existing returns those of some commits, given by their whole ids, that the repository has.
func (r *Repo) Existing(ctx context.Context, commits ...string) (map[string]bool, error) {
	asked := strings.Join(slices.Compact(slices.Sorted(slices.Values(commits))), "\n")
	out, err := r.text(ctx, Call{Args: []string{"cat-file", "--batch-check=%(objecttype) %(objectname)"}, Stdin: strings.NewReader(asked + "\n")})
	found := map[string]bool{}
	for line := range strings.SplitSeq(out, "\n") {
		if id, ok := strings.CutPrefix(line, "commit "); ok {
			found[id] = true
		}
	}
	return found, err
}

// Includes is [Repo.Contains] for an ancestor that the repository may not have.
func (r *Repo) Includes(ctx context.Context, commit, ancestor string) (bool, error) {
	if ancestor == "" {
		return false, nil
	}
	included, err := r.Contains(ctx, commit, ancestor)
	if exitedWith(err, 128) {
		if has, err := r.Has(ctx, ancestor); !has {
			return false, err
		}
	}
	return included, err
}

// Commits runs git rev-list, and returns what it lists. Paths among args are taken literally.
func (r *Repo) Commits(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.text(ctx, Call{Args: append([]string{"rev-list"}, args...), Env: environ.Vars{"GIT_LITERAL_PATHSPECS": "1"}})
	return strings.Fields(out), err
}

// PatchID identifies the change between two commits, wherever in the files it falls and whatever is round it.
func (r *Repo) PatchID(ctx context.Context, from, to string) (string, error) {
	patch, err := r.Text(ctx, "diff-tree", "-r", "-U0", "--full-index", "--no-renames", from, to)
	if err != nil {
		return "", err
	}
	out, err := r.text(ctx, Call{Args: []string{"patch-id", "--stable"}, Stdin: strings.NewReader(patch + "\n")})
	id, _, _ := strings.Cut(out, " ")
	return id, err
}

// MergeBase returns the best common ancestor of two commits, or "" if they have none.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := r.Text(ctx, "merge-base", a, b)
	if exitedWith(err, 1) {
		return "", nil
	}
	return base, err
}
