package step

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
)

// restore puts the best candidate's files back with a new commit. What the default branch has brought since then stays.
func (t *task) restore(ctx context.Context) (string, error) {
	best := t.goal.Best.Candidate
	tree, conflicts, err := t.Repo.Merge(ctx, best.Commit, t.goal.Base.Commit)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		t.goal.ForgetBest()
		return goal.Short(best.Commit) + " cannot be restored, since it conflicts with the default branch", nil
	}
	message := fmt.Sprintf("Restore %s\n\nIt met more claims than the work since.\n\nPawl-Goal: %s", goal.Short(best.Commit), t.goal.ID)
	commit, err := t.commit(ctx, tree, message, t.goal.Head.Commit)
	if err != nil {
		return "", err
	}
	setup, err := t.view.Setup(ctx, t.goal.ID, best)
	t.files[t.paths.File(ledger.SetupFile)] = textFile(setup)
	t.goal.Restore(cmp.Or(commit, t.goal.Head.Commit))
	return "restored the best candidate, " + goal.Short(best.Commit), err
}
