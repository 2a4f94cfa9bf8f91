package run

import (
	"cmp"
	"context"
	"io"
	"maps"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/probe"
	"github.com/pawl/pawl/internal/spec"
	"github.com/pawl/pawl/internal/step"
	"github.com/pawl/pawl/internal/workspace"
)

// A Bench is the engine and its parts, for one of the repositories that pawl eval makes.
type Bench struct {
	site   *site
	config config.Config
}

// OpenBench prepares to work on the repository at gitDir. Nothing that runs there sees the hidden folders.
func (o Options) OpenBench(ctx context.Context, gitDir string, c config.Config, hidden []string) (*Bench, error) {
	o.Out = io.Discard
	s, err := o.openSite(ctx, git.Remote{URL: gitDir})
	if err != nil {
		return nil, err
	}
	s.private = hidden
	roles := map[goal.Role]config.Role{goal.Solo: c.Roles[goal.Developer]}
	maps.Copy(roles, c.Roles)
	c.Roles = roles
	return &Bench{s, c}, nil
}

// Close ends the work. If it is over for good, the mirror, caches and contexts go too.
func (b *Bench) Close(ctx context.Context, forGood bool) {
	if b.site.close(ctx); forGood {
		_ = workspace.RemoveAll(b.site.dir)
	}
}

// Ready checks that there is a sandbox, and that every role has an agent.
func (b *Bench) Ready(ctx context.Context) (err error) {
	if b.site.steps == nil {
		b.site.steps, err = b.site.runner(ctx, b.config)
	}
	return err
}

// Work runs a goal until it rests, and returns the ledger. If that does not have the goal yet, it begins as first.
func (b *Bench) Work(ctx context.Context, text spec.Spec, first ledger.Entry) (ledger.View, error) {
	s, g := b.site, first.Goal
	e, err := s.engine(ctx, "")
	if err != nil {
		return ledger.View{}, err
	}
	s.configure(e, b.config)
	job := engine.Job{ID: g.ID, Forge: &localSpec{spec: text, ledger: e.Ledger}, Named: true, Listen: ledger.RenewEvery, Start: func(ctx context.Context) (*goal.Goal, error) {
		return g, s.mirror.FetchCommits(ctx, s.remote, g.Head.Commit)
	}}
	if first.Files != nil && e.Ledger.View().Goal(g.ID) == nil {
		job.Amend = func(*goal.Goal) ledger.Entry { return first }
	}
	_, err = s.work(ctx, e, job)
	return e.Ledger.View(), err
}

// Solo makes one plain call, and moves a branch to what it left. It returns that commit, also with an error.
func (b *Bench) Solo(ctx context.Context, call step.Solo, branch string) (string, error) {
	s := b.site
	if err := cmp.Or(b.Ready(ctx), s.mirror.FetchCommits(ctx, s.remote, call.Head)); err != nil {
		return call.Head, err
	}
	commit, failure := s.steps.Solo(ctx, call)
	if err := s.mirror.Push(context.WithoutCancel(ctx), s.remote, git.Update{Ref: "refs/heads/" + branch, New: commit, Any: true}); err != nil {
		return call.Head, err
	}
	return commit, failure
}

// Test runs scripts on a commit of the repository, as it would probes. It needs no agent.
func (b *Bench) Test(ctx context.Context, commit string, tests []*probe.Test) error {
	probes, err := b.site.prober(ctx, Need{Config: b.config})
	if err == nil {
		err = b.site.mirror.FetchCommits(ctx, b.site.remote, commit)
	}
	if err != nil {
		return err
	}
	return probes.Once(ctx, tests, probe.Subject{Name: probe.CandidateName, Commit: commit, Setup: workspace.Script(b.config.Setup)})
}
