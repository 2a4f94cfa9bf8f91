package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/role"
	"github.com/pawl/pawl/internal/workspace"
)

// A Solo is one call of an agent that has the spec and no protocol.
type Solo struct {
	Spec       string
	Base, Head string
	Round      int    // from 1
	Session    string // names the context that the rounds share
	Left       func() goal.Spend
	Spent      func(goal.Spend)
}

// Solo makes the call on the head commit, and returns a commit of what it left: also with an error, if the call began.
func (r *Runner) Solo(ctx context.Context, s Solo) (string, error) {
	t := &task{Runner: r, goal: &goal.Goal{ID: s.Session, Loop: s.Round, Base: goal.Candidate{Commit: s.Base}}}
	guidelines, err := t.guidelines(ctx)
	if err != nil {
		return s.Head, err
	}
	w, err := r.Workspaces.Checkout(ctx, s.Head)
	if err != nil {
		return s.Head, err
	}
	defer w.Close()
	failure := role.Work(ctx, role.Request{
		Brief: role.Brief{Goal: t.goal, Spec: s.Spec, Guidelines: guidelines, Absent: w.Absent.String()}, Loop: s.Round, Place: w.Place, Session: t.session(),
		Harness: r.Harness, Secrets: r.Workspaces.Secrets, Left: s.Left, Spent: s.Spent, Refused: func([]string) {}, Note: r.Note,
	})
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkpointTime)
	defer cancel()
	frozen, err := r.Workspaces.Freeze(ctx, w, s.Head)
	if unfreezable, ok := errors.AsType[*workspace.UnfreezableError](err); ok {
		r.Note("the call's work does not count, since " + unfreezable.Error())
		return s.Head, failure
	}
	var commit string
	if err == nil {
		commit, err = t.commit(ctx, frozen.Tree, fmt.Sprint("Call ", s.Round), s.Head)
	}
	return cmp.Or(commit, s.Head), cmp.Or(err, failure)
}
