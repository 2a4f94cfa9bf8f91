package patrol

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/guard"
)

// Pulls replays the merged claims on each open pull request into the default branch. There a regression only fails the check.
func (p *Patrol) Pulls(ctx context.Context, tip string) error {
	pulls, err := p.Reader.GitHub.OpenPulls(ctx, p.Branch)
	for _, pull := range pulls {
		if failure := p.pull(ctx, pull, tip); failure != nil && !Held(failure) {
			err = errors.Join(err, fmt.Errorf("guarding pull request %d: %w", pull.Number, failure))
		}
	}
	return err
}

func (p *Patrol) pull(ctx context.Context, pull github.Pull, tip string) error {
	own := p.goalOf(pull)
	if own != nil && !own.Reviewable() { // Its loops replay these claims. The check is for branches that require it.
		return nil
	}
	shown, err := p.Publisher.Guarded(ctx, pull.Head)
	if err != nil {
		return err
	}
	var asked []goal.Command
	if own == nil && (pull.Fork || shown.Key != "" && !shown.Passed) {
		if asked, err = p.obey(ctx, pull); err != nil {
			return err
		}
	}
	// A fork's code runs only when a writer asks, and then only the commit that is there.
	if pull.Fork && len(asked) == 0 && shown.Key == "" {
		return nil
	}
	bindings, base, err := p.bindPull(ctx, pull, tip, own)
	key := keyOf(bindings)
	if err != nil || base == "" || shown.Key == key && len(asked) == 0 && p.Again != pull.Head {
		return err
	}
	g := p.Guard(pull.Fork)
	g.Fresh = len(asked) > 0
	r, err := p.audit(ctx, bindings, g, pull.Head, base)
	if err == nil {
		err = p.Publisher.Guard(ctx, r.audit, key, true)
	}
	for _, c := range asked {
		if err == nil {
			err = p.Publisher.Reply(ctx, c, fmt.Sprintf("On %s, %s.", goal.Short(pull.Head), r.audit.Tally()))
		}
	}
	return err
}

func (p *Patrol) goalOf(pull github.Pull) *goal.Goal {
	for _, g := range p.Engine.Ledger.View().Goals() {
		if !pull.Fork && g.Branch == pull.Branch {
			return g
		}
	}
	return nil
}

// bindPull fetches a pull request, and returns the claims that bind it and the commit that it starts from.
// That is "" if it has just moved, or shares no history with the default branch.
func (p *Patrol) bindPull(ctx context.Context, pull github.Pull, tip string, own *goal.Goal) (bindings []guard.Binding, base string, err error) {
	mirror := p.Engine.Mirror
	has, err := mirror.Has(ctx, pull.Head)
	if err == nil && !has {
		if _, err = mirror.Fetch(ctx, p.Remote, fmt.Sprintf("refs/pull/%d/head", pull.Number)); err == nil {
			has, err = mirror.Has(ctx, pull.Head)
		}
	}
	if err != nil || !has {
		return nil, "", err
	}
	if base, err = mirror.MergeBase(ctx, tip, pull.Head); err != nil || base == "" {
		return nil, "", err
	}
	// What binds is what was merged. A goal's own pull request may override some of that.
	if bindings, err = p.bind(ctx, base); err != nil {
		return nil, "", err
	}
	return slices.DeleteFunc(bindings, func(b guard.Binding) bool {
		return b.Claim.Kind == goal.Document || own != nil && (b.Goal.ID == own.ID || own.Overrides(b.Ref()))
	}), base, nil
}

// obey carries out the commands to retire on a pull request, and returns the requests to verify that have no reply yet.
func (p *Patrol) obey(ctx context.Context, pull github.Pull) (asked []goal.Command, err error) {
	commands, err := p.Reader.Commands(ctx, pull.Number, func(id int64) bool {
		return slices.ContainsFunc(p.Engine.Ledger.View().Goals(), func(g *goal.Goal) bool { return g.Heard(id) && g.Published })
	})
	for _, c := range commands {
		replied, err := p.Publisher.Replied(ctx, c)
		switch {
		case err != nil || replied:
		case c.Verb == goal.Verify:
			asked = append(asked, c)
		case c.Verb == goal.Retire:
			err = p.retire(ctx, c)
		default:
			err = p.Publisher.Reply(ctx, c, "This pull request is not a goal's, so here Pawl takes only /pawl verify and /pawl retire GOAL/CLAIM.")
		}
		if err != nil {
			return nil, err
		}
	}
	return asked, err
}

// retire hands a command to the one goal that has all the claims that it names.
func (p *Patrol) retire(ctx context.Context, c goal.Command) error {
	owners := slices.DeleteFunc(slices.Clone(p.Engine.Ledger.View().Goals()), func(g *goal.Goal) bool {
		return len(c.Claims) == 0 || slices.ContainsFunc(c.Claims, func(id string) bool {
			claim := g.Named(id)
			return claim == nil || claim.Inherited()
		})
	})
	if len(owners) != 1 {
		return p.Publisher.Reply(ctx, c, fmt.Sprintf("Nothing was done: %q does not name claims of one goal. Write each as GOAL/CLAIM, as the check shows it.", strings.Join(c.Claims, " ")))
	}
	_, err := p.Engine.Work(ctx, engine.Job{ID: owners[0].ID, Forge: p.ForgeOf(owners[0]), Idle: true, Commands: []goal.Command{c}})
	return err
}
