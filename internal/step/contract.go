package step

import (
	"context"
	"fmt"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/role"
)

// consult asks a role that may read and run the head candidate, and whose files are thrown away.
func consult[T role.Answer](ctx context.Context, t *task, r goal.Role, loop int, check func(T) goal.Objections) (answer T, err error) {
	w, err := t.Workspaces.Checkout(ctx, t.goal.Head.Commit)
	if err != nil {
		return answer, err
	}
	defer w.Close()
	request, err := t.request(ctx, r, loop, w)
	if err != nil {
		return answer, err
	}
	return role.Ask(ctx, request, func(a T) (goal.Objections, error) { return check(a), nil })
}

func (t *task) propose(ctx context.Context) (string, error) {
	offer, err := consult(ctx, t, goal.Proposer, t.goal.Loop, t.goal.CheckOffer)
	t.goal.Propose(offer)
	return fmt.Sprintf("loop %d, round %d of the contract: %d criteria proposed", t.goal.Loop, t.goal.Contract.Round, len(offer.Criteria)), err
}

func (t *task) agree(ctx context.Context) (string, error) {
	assent, err := consult(ctx, t, goal.Reviewer, t.goal.Loop, t.goal.CheckAssent)
	if err != nil {
		return "", err
	}
	agreed := t.goal.Agree(assent)
	if t.goal.Contract.Round > 0 {
		return fmt.Sprintf("loop %d: QA has %s to the contract", t.goal.Loop, goal.Count(len(assent.Disputes), "objection")), nil
	}
	t.files[t.paths.Plan(t.goal.Loop)] = ledger.Encode(&t.goal.Plan)
	return fmt.Sprintf("loop %d has its contract, which adds %s", t.goal.Loop, goal.Count(len(agreed), "claim")), nil
}
