// Package step carries out one step of a goal, and returns the ledger entry that records it.
// It knows nothing of GitHub, and writes nothing that lasts.
package step

import (
	"context"
	"fmt"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/guard"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/probe"
	"github.com/pawl/pawl/internal/workspace"
)

// A Runner carries out the steps of one repository's goals, one at a time.
// For a step that runs no agent and no probe, Repo is all that it needs.
type Runner struct {
	Repo       *git.Repo
	Sessions   string // the folder that keeps Developers' contexts, when they are continued
	Config     config.Config
	Harness    *harness.Runner
	Workspaces *workspace.Manager
	Probes     *probe.Runner
	Memory     probe.Memory
	Note       func(text string) // tells the user of something that happened within a step
}

// A task is one step under way.
type task struct {
	*Runner
	goal     *goal.Goal
	view     ledger.View
	flight   *Flight
	paths    ledger.Paths
	files    git.Files
	recorder *guard.Recorder
}

// Do carries out a step, changing g. After an error g is in no defined state, and only flight is worth keeping.
func (r *Runner) Do(ctx context.Context, s goal.Step, g *goal.Goal, view ledger.View, flight *Flight) (ledger.Entry, error) {
	t := &task{Runner: r, goal: g, view: view, flight: flight, paths: ledger.Paths(g.ID), files: git.Files{}}
	if s.Action.Runs() {
		t.recorder = &guard.Recorder{Folder: t.paths.Loop(g.Loop, ""), Files: t.files, Secrets: r.Workspaces.Secrets}
	}
	message, err := t.do(ctx, s)
	return ledger.Entry{Goal: g, Message: message, Files: t.files}, err
}

func (t *task) do(ctx context.Context, s goal.Step) (message string, err error) {
	switch s.Action {
	case goal.DoInitialize:
		return t.initialize(ctx)
	case goal.DoPlan:
		return t.plan(ctx)
	case goal.DoRepeat:
		return t.begin(t.goal.Repeated()), nil
	case goal.DoPropose:
		return t.propose(ctx)
	case goal.DoAgree:
		return t.agree(ctx)
	case goal.DoDevelop:
		return t.develop(ctx)
	case goal.DoReplay:
		return t.replay(ctx)
	case goal.DoQA:
		return t.qa(ctx)
	case goal.DoConclude:
		return t.conclude(goal.Review{}), nil
	case goal.DoDefer:
		t.goal.Defer()
		return t.endLoop(), nil
	case goal.DoSync:
		return t.sync(ctx)
	case goal.DoRestore:
		return t.restore(ctx)
	case goal.DoRestart:
		return t.restart(ctx)
	case goal.DoTakeOn:
		return t.takeOn(ctx)
	case goal.DoPause, goal.DoFinish:
		return t.rest(ctx, s)
	}
	return "", fmt.Errorf("there is no step %q to carry out", s.Action)
}

// subject returns a candidate with the text of its setup script.
func (t *task) subject(ctx context.Context, name string, c goal.Candidate) (probe.Subject, error) {
	setup, err := t.view.Setup(ctx, t.goal.ID, c)
	return probe.Subject{Name: name, Commit: c.Commit, Setup: setup}, err
}

func (t *task) guard() guard.Guard {
	return guard.Guard{
		View: t.view, Repo: t.Repo, Probes: func(context.Context) (*probe.Runner, error) { return t.Probes, nil },
		Memory: t.Memory, Fresh: t.goal.Replayed == goal.Candidate{}, // as when a person asks for a replay
	}
}

// controls returns the controls of a claim's probe, given those of the goal. Some claims have a base of their own.
func (t *task) controls(ctx context.Context, id string, c *probe.Controls) (*probe.Controls, error) {
	if t.goal.BaseOf(id) == t.goal.Base {
		return c, nil
	}
	base, err := t.subject(ctx, "its own base", t.goal.BaseOf(id))
	return &probe.Controls{Repo: c.Repo, Base: base, Candidate: c.Candidate}, err
}

// prepareHead runs setup on the head candidate, unless this run already has.
func (t *task) prepareHead(ctx context.Context) (c *probe.Controls, prepared *workspace.Prepared, err error) {
	c = &probe.Controls{Repo: t.Repo}
	if c.Base, err = t.subject(ctx, "base", t.goal.Base); err != nil {
		return nil, nil, err
	}
	if c.Candidate, err = t.subject(ctx, probe.CandidateName, t.goal.Head); err != nil {
		return nil, nil, err
	}
	t.Workspaces.Release(c.Base.Commit, c.Candidate.Commit, t.goal.Sound.Commit)
	if prepared, err = t.Workspaces.Prepare(ctx, c.Candidate.Commit, c.Candidate.Setup); err == nil {
		t.flight.refuse(prepared.Refused)
	}
	return c, prepared, err
}

// keepSetup stores the setup script that a role proposes, or the configured one in its place, and returns its digest.
// With neither, it returns "".
func (t *task) keepSetup(proposed string) string {
	script := workspace.Script(t.Config.Setup)
	if script == "" {
		script = workspace.Script(proposed)
	}
	if script != "" {
		t.files[t.paths.File(ledger.SetupFile)], t.files[t.paths.Setup(ledger.Digest(script))] = []byte(script), []byte(script)
	}
	return ledger.Digest(script)
}
