package run

import (
	"context"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/guard"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/spec"
)

// localSpec is the forge of a local goal: a file that is read once, and nowhere to publish.
type localSpec struct {
	spec   spec.Spec
	source string
	ledger *ledger.Ledger
	mirror *git.Repo
	head   string // the checked-out commit, which stands for the default branch; "" if it is of no concern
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
	// A merge matters only to a goal that has more to do.
	if facts.Around.Upstream = l.head; l.head != "" && l.head != g.Base.Commit && g.Merge.Commit == "" && (g.State != goal.Done || facts.Spec != g.Spec) {
		if facts.Merge.Commit, err = guard.Arrival(ctx, l.mirror, g, l.head); err != nil {
			return facts, "", err
		}
		facts.Merge.Head = g.Head.Commit
	}
	facts.Commands, err = l.ledger.Inbox(ctx, g.ID)
	return facts, l.spec.Text, err
}

func (l *localSpec) Interruptions(ctx context.Context, g *goal.Goal) (goal.Facts, error) {
	if err := l.ledger.Refresh(ctx); err != nil {
		return goal.Facts{}, err
	}
	commands, err := l.ledger.Inbox(ctx, g.ID)
	return goal.Facts{Commands: commands}, err
}

func (*localSpec) Publish(context.Context, *goal.Goal, ledger.View) error { return nil }

func (*localSpec) Merge(context.Context, *goal.Goal) (string, error) {
	return "a local goal is yours to merge", nil
}
