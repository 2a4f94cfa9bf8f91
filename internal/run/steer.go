package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/progress"
)

// Steer gives a command to a local goal, as a comment would on GitHub. It calls no model.
func Steer(ctx context.Context, o Options, dir, id string, c goal.Command) error {
	o.Progress = progress.New(io.Discard, "") // It would only repeat the reply.
	repo, _, err := git.Find(ctx, o.Env, dir)
	if err != nil {
		return &InputError{err}
	}
	s, err := o.openSite(ctx, git.Remote{URL: repo.Dir})
	if err != nil {
		return err
	}
	e, err := s.engine(ctx, "")
	if err != nil {
		return err
	}
	g := e.Ledger.View().Goal(id)
	switch {
	case g == nil:
		return Invalid("there is no goal %q; pawl status lists the goals", id)
	case !g.Local():
		return Invalid("goal %s is on GitHub; comment on its issue or pull request instead", id)
	}
	if c.By, _ = repo.Text(ctx, "config", "user.name"); c.By == "" {
		c.By = "the repository's owner"
	}
	if _, refusal := g.Subjects(c); refusal != "" {
		return Invalid("%s", refusal)
	}
	if err := checkNotCheckedOut(ctx, repo, id, g); err != nil {
		return err
	}
	if c.ID, err = e.Ledger.Post(ctx, id, c); err != nil {
		return err
	}
	g, err = e.Work(ctx, engine.Job{ID: id, Forge: &localSpec{ledger: e.Ledger}, Idle: true})
	if _, held := errors.AsType[*ledger.HeldError](err); held {
		fmt.Fprintln(o.Out, "The Pawl that is working on this goal will take that in.")
		return nil
	}
	if err != nil {
		return err
	}
	reply := g.Replies[slices.IndexFunc(g.Replies, func(r goal.Reply) bool { return r.To == c.ID })].Text
	if g.State == goal.Running {
		reply += " Run the goal again with pawl run."
	}
	fmt.Fprintln(o.Out, plain.Log(strings.TrimSpace(reply)))
	return nil
}
