package guard

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
)

// maxFiles is how many of its changed files identify a goal's work.
const maxFiles = 20

// Trailers returns the lines that end the message of a loop's commit.
func Trailers(id string, loop int) string {
	return fmt.Sprintf("Pawl-Goal: %s\nPawl-Loop: %d", id, loop)
}

var loopTrailer = regexp.MustCompile(`(?m)^Pawl-Loop: (\d+)$`)

// Fingerprint describes a goal's work so that it can be recognised in a clone that has none of its commits.
func Fingerprint(ctx context.Context, repo *git.Repo, g *goal.Goal) (goal.Work, error) {
	w := goal.Work{Head: g.Head.Commit, Files: map[string]string{}}
	changes, err := repo.Diff(ctx, g.Base.Commit, w.Head)
	if err != nil || len(changes) == 0 {
		return w, err
	}
	for _, c := range changes[:min(len(changes), maxFiles)] {
		w.Files[c.Path] = c.After.ID
	}
	commit, err := repo.Read(ctx, w.Head)
	if err != nil {
		return w, err
	}
	if m := loopTrailer.FindSubmatch(commit[0]); m != nil {
		w.Loop, _ = strconv.Atoi(string(m[1]))
	}
	w.Patch, err = repo.PatchID(ctx, g.Base.Commit, w.Head)
	return w, err
}

// Arrival returns the commit, in the history of tip, with which a goal's work arrived there, or "" if it has not.
// Later commits may have changed or undone that work: that is what the guard is for.
func Arrival(ctx context.Context, repo *git.Repo, g *goal.Goal, tip string) (string, error) {
	if !g.Changed() {
		return "", nil
	}
	for _, known := range []string{g.Head.Commit, g.Merge.Commit} {
		if known == g.Merge.Commit && g.Merge.Head != g.Head.Commit {
			continue
		}
		if ok, err := repo.Includes(ctx, tip, known); ok || err != nil {
			return known, err
		}
	}
	if g.Work.Head != g.Head.Commit || len(g.Work.Files) == 0 {
		return "", nil
	}
	since := []string{"--reverse", tip}
	if has, err := repo.Has(ctx, g.Base.Commit); err != nil {
		return "", err
	} else if has {
		since = append(since, "^"+g.Base.Commit)
	}
	if found, err := rewritten(ctx, repo, g.Work, since); found != "" || err != nil || g.Work.Loop == 0 {
		return found, err
	}
	// A squash or a rebase that had conflicts still has the head's message, unless someone rewrote that too.
	named, err := repo.Commits(ctx, append(since, "--all-match", "--extended-regexp",
		"--grep=Pawl-Goal: "+regexp.QuoteMeta(g.ID)+"\r?$", fmt.Sprintf("--grep=Pawl-Loop: %d\r?$", g.Work.Loop))...)
	if len(named) == 0 {
		return "", err
	}
	return named[0], err
}

// earlierArrival is [arrival] for the latest of a local goal's earlier candidates that has arrived, and the loop that made it.
// Nobody tells a local goal of a merge, so it may have gone on since. Only candidates that are at hand can be recognised.
func earlierArrival(ctx context.Context, repo *git.Repo, g *goal.Goal, tip string) (commit string, loop int, err error) {
	if has, err := repo.Has(ctx, g.Base.Commit); !has || !g.Local() {
		return "", 0, err
	}
	for _, l := range slices.Backward(g.Loops) {
		if l.Commit == g.Head.Commit || l.Verified == 0 {
			continue
		}
		has, err := repo.Has(ctx, l.Commit)
		if has {
			then := *g
			then.Head.Commit = l.Commit
			if then.Work, err = Fingerprint(ctx, repo, &then); err == nil {
				commit, err = Arrival(ctx, repo, &then, tip)
			}
		}
		if commit != "" || err != nil {
			return commit, l.Loop, err
		}
	}
	return "", 0, nil
}

// rewritten looks for the work by its content: a commit that makes the same change, or after which its files have all been seen.
func rewritten(ctx context.Context, repo *git.Repo, w goal.Work, since []string) (string, error) {
	commits, err := repo.Commits(ctx, slices.Concat(since, []string{"--"}, slices.Collect(maps.Keys(w.Files)))...)
	if err != nil {
		return "", err
	}
	missing := maps.Clone(w.Files)
	for _, commit := range commits {
		parent, err := repo.Resolve(ctx, commit+"^")
		if parent == "" {
			parent = git.EmptyTree
		}
		var changes []git.Change
		if err == nil {
			changes, err = repo.Diff(ctx, parent, commit)
		}
		if err != nil {
			return "", err
		}
		touched := 0
		for _, c := range changes {
			if blob, ok := w.Files[c.Path]; ok {
				if touched++; blob == c.After.ID {
					delete(missing, c.Path)
				}
			}
		}
		if len(missing) == 0 {
			return commit, nil
		}
		if touched == len(w.Files) {
			if patch, err := repo.PatchID(ctx, parent, commit); patch == w.Patch || err != nil {
				return commit, err
			}
		}
	}
	return "", nil
}
