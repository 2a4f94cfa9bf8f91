package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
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

const checkpointMessage = "Checkpoint of unfinished work"

func (t *task) develop(ctx context.Context) (string, error) {
	parent, joined := t.goal.Head.Commit, []string{t.goal.Head.Commit}
	if c := t.goal.Conflict; c.Commit != "" {
		parent, joined = c.Commit, append(joined, c.Upstream)
	} else if !t.goal.Rules.Has(goal.WarmStart) {
		parent = cmp.Or(t.goal.Adopted, t.goal.Base.Commit)
	}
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
	if t.Config.Continued() {
		request.Session = t.session()
	}
	t.flight.watch(func(ctx context.Context) (string, error) { return t.checkpoint(ctx, w, parent) })
	defer t.flight.watch(nil)

	var frozen workspace.Frozen
	asked := false
	answer, err := role.Ask(ctx, request, func(a goal.Development) (o goal.Objections, err error) {
		frozen, err = t.Workspaces.Freeze(ctx, w, parent)
		if unfreezable := (*workspace.UnfreezableError)(nil); errors.As(err, &unfreezable) {
			return goal.Objections{{Reason: unfreezable.Error()}}, nil
		}
		if err == nil && (len(joined) > 1 || request.Brief.Clashed) {
			o, err = t.leftConflicts(ctx, frozen.Tree, joined...)
		}
		if len(frozen.Doubtful) > 0 && !asked {
			o, asked = append(o, askAboutOutput(frozen.Doubtful)), true
		}
		return append(o, t.goal.CheckDevelopment(a)...), err
	})
	if err != nil {
		saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkpointTime)
		defer cancel()
		t.flight.Now(saving)
		return "", err
	}
	ctx = context.WithoutCancel(ctx)
	message, err := t.freeze(ctx, answer, frozen, joined)
	// If the push is refused, the work is not lost. A checkpoint is a change to what was checked out.
	work := t.goal.Head.Commit
	if err == nil && (parent != joined[0] || work == parent) {
		work, err = t.commit(ctx, frozen.Tree, checkpointMessage, parent)
	}
	if err == nil {
		t.flight.keep(work)
	}
	return message + t.stopFor(answer.Needs, w.Absent), err
}

// askAboutOutput is put to the Developer once. What it then leaves in place is meant to be committed.
func askAboutOutput(paths []string) goal.Objection {
	return goal.Objection{Soft: true, Reason: "this is new, and looks like build output: " + plain.Some(paths) +
		". If a build makes it, list it in .gitignore. If it belongs in the repository, leave it as it is"}
}

// session is the folder in which a goal's Developers keep their one context. It is disposable: without it the next starts afresh.
func (t *task) session() string {
	return filepath.Join(t.Sessions, fmt.Sprint(t.goal.ID, "-", t.goal.Started.Unix()))
}

func (t *task) freeze(ctx context.Context, answer goal.Development, frozen workspace.Frozen, parents []string) (string, error) {
	before := t.goal.Head
	message := cmp.Or(plain.Commit(answer.Summary), plain.Title(t.goal.Plan.Priorities[0].Title))
	commit, err := t.commit(ctx, frozen.Tree, message+"\n\n"+guard.Trailers(t.goal.ID, t.goal.Loop), parents...)
	if err != nil {
		return "", err
	}
	for _, h := range frozen.Held {
		t.Note("held back " + plain.Line(h.Path) + ": " + h.Reason)
	}
	if len(frozen.Doubtful) > 0 {
		t.Note("the Developer chose to commit what looks like build output: " + plain.Some(frozen.Doubtful))
	}
	if notes := textFile(answer.Notes); notes != nil && t.goal.Rules.Has(goal.WarmStart) {
		t.files[t.paths.File(ledger.NotesFile)] = notes
	}
	t.goal.Freeze(goal.Candidate{Commit: cmp.Or(commit, before.Commit), Setup: cmp.Or(t.keepSetup(answer.Setup), before.Setup)}, answer.Outdated, frozen.Held)
	if commit == "" {
		return fmt.Sprintf("loop %d changed no file", t.goal.Loop), nil
	}
	subject, _, _ := strings.Cut(message, "\n")
	return fmt.Sprintf("loop %d froze %s: %s", t.goal.Loop, goal.Short(commit), plain.Head(subject, 80)), nil
}

func (t *task) checkpoint(ctx context.Context, w *workspace.Workspace, parent string) (string, error) {
	frozen, err := t.Workspaces.Freeze(ctx, w, parent)
	if err != nil {
		return "", err
	}
	return t.commit(ctx, frozen.Tree, checkpointMessage, parent)
}

// commit makes a commit of tree, or returns "" if it has one parent and would change nothing.
func (t *task) commit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	if before, err := t.Repo.Resolve(ctx, parents[0]+"^{tree}"); err != nil || before == tree && len(parents) == 1 {
		return "", err
	}
	return t.Repo.Commit(ctx, tree, message, time.Now(), parents...)
}
