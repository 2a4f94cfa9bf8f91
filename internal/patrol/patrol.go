// Package patrol takes the guard to GitHub: to the default branch, and to people's pull requests.
//
// A check run on a commit is the receipt for its audit, so a sweep that finds one replays nothing.
package patrol

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/guard"
	"github.com/pawl/pawl/internal/intake"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/publish"
	"github.com/pawl/pawl/internal/secret"
)

// A Patrol guards one repository.
type Patrol struct {
	Engine    *engine.Engine
	Reader    intake.Reader
	Publisher *publish.Publisher
	Remote    git.Remote
	Branch    string // the default branch
	Again     string // a commit to replay even if it has its check
	// ForgeOf returns where a goal meets people.
	ForgeOf func(*goal.Goal) engine.Forge
	// Guard returns the guard. For a stranger's code it must keep nothing that later runs would use.
	Guard   func(stranger bool) guard.Guard
	Secrets secret.Known
}

func (p *Patrol) bind(ctx context.Context, commit string) ([]guard.Binding, error) {
	return guard.Bind(ctx, p.Engine.Mirror, p.Engine.Ledger.View(), commit)
}

// Wanted reports whether the guard has anything to do: a merged claim binds the default branch, or no
// pull request can reach that without the guard's check. A repository that has no goal is not asked.
func (p *Patrol) Wanted(ctx context.Context, tip string) (bool, error) {
	bindings, err := p.bind(ctx, tip)
	if err != nil || len(bindings) > 0 || len(p.Engine.Ledger.View().Goals()) == 0 {
		return len(bindings) > 0, err
	}
	required, err := p.Reader.GitHub.Required(ctx, p.Branch)
	return slices.ContainsFunc(required, func(q github.Requirement) bool { return q.Name == goal.GuardCheck }), err
}

// keyOf identifies an audit by its claims, so that retiring one brings a new audit.
func keyOf(bindings []guard.Binding) string {
	refs := make([]goal.Ref, len(bindings))
	for i, b := range bindings {
		refs[i] = b.Ref()
	}
	return "guard-" + marker.Digest(fmt.Sprint(refs))
}

// A round is one audit, with the cases that it ran.
type round struct {
	guard.Guard
	cases []guard.Case
	audit goal.Audit
}

func (p *Patrol) audit(ctx context.Context, bindings []guard.Binding, g guard.Guard, commit, base string) (r round, err error) {
	if r.audit.Commit = commit; len(bindings) == 0 {
		return r, nil
	}
	r.Guard = g
	r.Fresh = r.Fresh || p.Again == commit
	if r.cases, err = r.Load(ctx, bindings); err != nil {
		return r, err
	}
	if r.audit, err = r.Audit(ctx, r.cases, commit, base); err == nil {
		p.Engine.Progress.Note(fmt.Sprintf("guard: on %s, %s", goal.Short(commit), r.audit.Tally()))
	}
	return r, err
}

// Default replays the merged claims on the default branch's tip. A regression reopens the issue that delivered the claim.
func (p *Patrol) Default(ctx context.Context, tip string) error {
	bindings, err := p.bind(ctx, tip)
	if err != nil || len(bindings) == 0 {
		return err
	}
	key := keyOf(bindings)
	if shown, err := p.Publisher.Guarded(ctx, tip); err != nil || shown.Key == key && p.Again != tip {
		return err
	}
	r, err := p.audit(ctx, bindings, p.Guard(false), tip, "")
	if err != nil {
		return err
	}
	// The ledger comes first: with the check written, no later sweep would look again.
	for _, g := range p.Engine.Ledger.View().Goals() {
		if err := p.record(ctx, g, r); err != nil {
			return err
		}
	}
	return p.Publisher.Guard(ctx, r.audit, key, false)
}

// record writes what an audit of the default branch has changed for one goal. A goal that is still at work replays for itself.
func (p *Patrol) record(ctx context.Context, g *goal.Goal, r round) error {
	files, tip := git.Files{}, r.audit.Commit
	recorder := guard.Recorder{Folder: ledger.Paths(g.ID).File("guard/" + goal.Short(tip)), Files: files, Secrets: p.Secrets}
	var changes []func(*goal.Goal)
	for i, c := range r.cases {
		if c.Goal.ID != g.ID || !g.Rests() {
			continue
		}
		switch id := c.Claim.ID; {
		case r.audit.Claims[i].Standing == goal.Broken && c.Claim.Status == goal.Verified:
			culprit, err := r.Bisect(ctx, c, tip)
			if err != nil {
				return err
			}
			finding := recorder.Keep(goal.Finding{}, id, &c.Probe)
			changes = append(changes, func(g *goal.Goal) {
				g.NoteMerge(goal.Merge{Commit: c.Since, Head: g.Head.Commit})
				g.Reopen(id, culprit.Good, culprit.Guilty, finding)
			})
		case c.Claim.Guilty != "" && c.Runs.On.Holds():
			finding := recorder.Keep(goal.Finding{}, id, &c.Probe)
			changes = append(changes, func(g *goal.Goal) { g.Mended(id, tip, finding) })
		}
	}
	if len(changes) == 0 {
		return nil
	}
	_, err := p.Engine.Work(ctx, engine.Job{ID: g.ID, Forge: p.ForgeOf(g), Idle: true, Amend: func(g *goal.Goal) ledger.Entry {
		for _, change := range changes {
			change(g)
		}
		return ledger.Entry{Goal: g, Files: files, Message: fmt.Sprintf("the guard found %s on %s", g.Tally(), goal.Short(tip))}
	}})
	return err
}

// Held reports whether err only says that another worker has a goal, so that a later sweep should try again.
func Held(err error) bool {
	_, held := errors.AsType[*ledger.HeldError](err)
	return held
}
