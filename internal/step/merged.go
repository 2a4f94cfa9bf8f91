package step

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/guard"
	"github.com/pawl/pawl/internal/ledger"
)

// rest ends the goal's work, for now or for good, and records how to recognise it once someone merges it.
func (t *task) rest(ctx context.Context, s goal.Step) (message string, err error) {
	if t.goal.Work.Head != t.goal.Head.Commit && t.goal.Changed() {
		t.goal.Work, err = guard.Fingerprint(ctx, t.Repo, t.goal)
	}
	if s.Action == goal.DoPause {
		t.goal.Stop(s.Halt)
		return "paused: " + s.Reason, err
	}
	t.goal.State = goal.Done
	return "done: " + t.goal.Tally(), err
}

// restart carries on from the default branch after a merge, with whatever work the merge left behind.
func (t *task) restart(ctx context.Context) (string, error) {
	var err error
	unmerged := t.goal.Checkpoint
	if merged := t.goal.Merge.Head; merged != t.goal.Head.Commit {
		tree := cmp.Or(unmerged, t.goal.Head.Commit) + "^{tree}"
		if unmerged, err = t.Repo.Commit(ctx, tree, "Work that came after the merge", time.Now(), merged); err != nil {
			return "", err
		}
	}
	t.goal.Restart(unmerged)
	return fmt.Sprintf("carrying on from %s, on %s", goal.Short(t.goal.Base.Commit), t.goal.Branch), nil
}

// takeOn gives a repair its claims. They come with their probes, so no Initializer is paid for.
func (t *task) takeOn(ctx context.Context) (string, error) {
	var setup string
	refs := t.goal.ToMend
	for _, ref := range refs {
		owner := t.view.Goal(ref.Goal)
		claim := owner.Claim(ref.Claim)
		texts, err := t.view.Read(ctx, ledger.Paths(ref.Goal).Probe(ref.Claim), ledger.Paths(ref.Goal).Setup(owner.Sound.Setup))
		if err != nil {
			return "", err
		}
		t.goal.Inherit(ref, *claim, goal.Change, claim.Finding)
		t.files[t.paths.Reproduction(ref.LocalID())], setup = []byte(texts[0]), texts[1]
	}
	t.goal.BeginRepair(t.keepSetup(setup))
	return "took on " + goal.Count(len(refs), "regressed claim"), nil
}
