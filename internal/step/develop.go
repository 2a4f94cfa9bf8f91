package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/guard"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/role"
	"github.com/pawl/pawl/internal/workspace"
)

// checkpointTime bounds the saving of the Developer's work after a failure or an interrupt.
const checkpointTime = time.Minute

func (t *task) develop(ctx context.Context) (string, error) {
	parent := t.goal.Head.Commit
	w, err := t.Workspaces.Checkout(ctx, parent)
	if err != nil {
		return "", err
	}
	defer w.Close()
	request, err := t.request(ctx, goal.Developer, t.goal.Loop, w)
	if err == nil && t.goal.Checkpoint != "" {
		request.Brief.Clashed, err = t.Workspaces.Resume(ctx, w, t.goal.Checkpoint)
	}
	if err != nil {
		return "", err
	}
	t.flight.watch(func(ctx context.Context) (string, error) { return t.checkpoint(ctx, w, parent) })
	defer t.flight.watch(nil)

	var tree string
	var held []goal.HeldBack
	answer, err := role.Ask(ctx, request, func(a goal.Development) (o goal.Objections, err error) {
		tree, held, err = t.Workspaces.Freeze(ctx, w, parent)
		if unfreezable := (*workspace.UnfreezableError)(nil); errors.As(err, &unfreezable) {
			return goal.Objections{{Reason: unfreezable.Error()}}, nil
		}
		return t.goal.CheckDevelopment(a), err
	})
	if err != nil {
		saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkpointTime)
		defer cancel()
		t.flight.Now(saving)
		return "", err
	}
	return t.freeze(context.WithoutCancel(ctx), answer, tree, held)
}

func (t *task) freeze(ctx context.Context, answer goal.Development, tree string, held []goal.HeldBack) (string, error) {
	before := t.goal.Head
	message := cmp.Or(plain.Commit(answer.Summary), plain.Title(t.goal.Plan.Priorities[0].Title))
	commit, err := t.commit(ctx, tree, message+"\n\n"+guard.Trailers(t.goal.ID, t.goal.Loop), before.Commit)
	if err != nil {
		return "", err
	}
	t.flight.keep(commit) // If the push is refused, the work is not lost.
	for _, h := range held {
		t.Note("held back " + plain.Line(h.Path) + ": " + h.Reason)
	}
	if notes := textFile(answer.Notes); notes != nil {
		t.files[t.paths.File(ledger.NotesFile)] = notes
	}
	t.goal.Freeze(goal.Candidate{Commit: cmp.Or(commit, before.Commit), Setup: cmp.Or(t.keepSetup(answer.Setup), before.Setup)}, answer.Outdated, held)
	if commit == "" {
		return fmt.Sprintf("loop %d changed no file", t.goal.Loop), nil
	}
	subject, _, _ := strings.Cut(message, "\n")
	return fmt.Sprintf("loop %d froze %s: %s", t.goal.Loop, goal.Short(commit), plain.Head(subject, 80)), nil
}

func (t *task) checkpoint(ctx context.Context, w *workspace.Workspace, parent string) (string, error) {
	tree, _, err := t.Workspaces.Freeze(ctx, w, parent)
	if err != nil {
		return "", err
	}
	return t.commit(ctx, tree, "Checkpoint of unfinished work", parent)
}

// commit makes a commit of tree on parent, or returns "" if it would change nothing.
func (t *task) commit(ctx context.Context, tree, message, parent string) (string, error) {
	repo := t.Workspaces.Repo
	if before, err := repo.Resolve(ctx, parent+"^{tree}"); err != nil || before == tree {
		return "", err
	}
	return repo.Commit(ctx, tree, message, time.Now(), parent)
}

// restore puts the best candidate's files back with a new commit.
func (t *task) restore(ctx context.Context) (string, error) {
	best := t.goal.Best.Candidate
	tree, err := t.Workspaces.Repo.Resolve(ctx, best.Commit+"^{tree}")
	if err != nil {
		return "", err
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
