package step

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
)

// sync merges the default branch in. A merge with conflicts is kept, markers and all, for the Developer to start from.
func (t *task) sync(ctx context.Context) (string, error) {
	g, upstream := t.goal, t.goal.Around.Upstream
	if !g.Changed() {
		g.Sync(upstream)
		return "moved up to " + goal.Short(upstream), nil
	}
	tree, conflicts, err := t.Repo.Merge(ctx, g.Head.Commit, upstream)
	if err != nil {
		return "", err
	}
	if reason, err := t.unresolvable(ctx, tree, conflicts); reason != "" || err != nil {
		g.Stop(goal.Halt{Cause: goal.NeedsPerson, Reason: reason, Remedy: mergeByHand})
		return "paused: " + reason, err
	}
	message := fmt.Sprintf("Merge %s into %s\n\nPawl-Goal: %s", plain.Title(g.BaseBranch), g.Branch, g.ID)
	commit, err := t.Repo.Commit(ctx, tree, message, time.Now(), g.Head.Commit, upstream)
	if len(conflicts) == 0 {
		g.Sync(commit)
		return fmt.Sprintf("merged %s in, as %s", g.BaseBranch, goal.Short(commit)), err
	}
	for i, path := range conflicts {
		conflicts[i] = plain.Line(path)
	}
	g.Clash(commit, conflicts)
	return g.Blockers[len(g.Blockers)-1].Reason, err
}

// unresolvable says why a merge's conflicts are a person's to resolve, if they are. Where git writes no
// markers, Pawl could not tell a resolution from the loss of someone's change.
func (t *task) unresolvable(ctx context.Context, tree string, conflicts []string) (reason string, err error) {
	if len(conflicts) == 0 {
		return "", nil
	}
	marked, err := t.Repo.Markers(ctx, tree)
	for _, path := range conflicts {
		switch what := plain.Line(path) + " conflicts with " + t.goal.BaseBranch; {
		case strings.HasPrefix(strings.ToLower(path), ".github/"):
			return what + ", and only people may change it", err
		case marked[path] == 0:
			return what + ", and one side's change must be chosen: it is binary, or was deleted or moved", err
		}
	}
	return "", err
}

const mergeByHand = `Merge the default branch into the goal's branch yourself, or press "Update branch" on the pull request. Pawl then carries on.`

// leftConflicts objects to each file of a tree that has more conflict markers than in any of the commits that were joined.
func (t *task) leftConflicts(ctx context.Context, tree string, joined ...string) (o goal.Objections, err error) {
	left, err := t.Repo.Markers(ctx, tree)
	for _, commit := range joined {
		if err != nil || len(left) == 0 {
			break
		}
		var before map[string]int
		before, err = t.Repo.Markers(ctx, commit)
		maps.DeleteFunc(left, func(path string, n int) bool { return n <= before[path] })
	}
	for _, path := range slices.Sorted(maps.Keys(left)) {
		o = append(o, goal.Objection{Reason: fmt.Sprintf("%q still has conflict markers; resolve them, and keep what both sides meant", path)})
	}
	return o, err
}
