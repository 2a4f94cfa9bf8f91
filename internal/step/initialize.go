package step

import (
	"context"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
)

func (t *task) initialize(ctx context.Context) (string, error) {
	absent, err := t.Workspaces.CheckRepository(ctx, t.goal.Head.Commit)
	if err != nil {
		return "", err
	}
	if absent.Any() {
		t.Note("in Pawl's checkouts, " + absent.String() + "; the goal will pause if it needs them")
	}
	answer, err := consult(ctx, t, goal.Initializer, 0, t.goal.CheckInitialization)
	if err != nil {
		return "", err
	}
	t.files[t.paths.File(ledger.ExpandedFile)] = textFile(answer.Spec)
	t.goal.Initialize(answer, t.keepSetup(answer.Setup), t.Config.RubricsFor(answer.Rubrics)...)
	return "the spec is a " + string(t.goal.Size) + " with " + goal.Count(len(t.goal.Active()), "claim") + t.stopFor(answer.Needs, absent), nil
}

// textFile returns the content of a ledger file, or nil, which removes the file, for no text.
func textFile(text string) []byte {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	return []byte(text + "\n")
}
