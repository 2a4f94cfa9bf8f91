package run

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/browser"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/gateway"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/probe"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/secret"
	"github.com/pawl/pawl/internal/step"
	"github.com/pawl/pawl/internal/workspace"
)

// A site is Pawl's disposable files for one repository: a mirror, caches, and this run's workspaces.
type site struct {
	Options
	root    string // of all sites
	dir     string
	remote  git.Remote
	mirror  *git.Repo
	private []string // further folders that the sandbox must hide
	scratch *os.File // this run's folder, locked while the run lives
	steps   *step.Runner
	probes  *probe.Runner
}

func (o Options) openSite(ctx context.Context, remote git.Remote) (*site, error) {
	cache := o.Env["XDG_CACHE_HOME"]
	if !filepath.IsAbs(cache) {
		if !filepath.IsAbs(o.Env["HOME"]) {
			return nil, errors.New("there is no folder for Pawl's working files; set HOME or XDG_CACHE_HOME")
		}
		cache = filepath.Join(o.Env["HOME"], ".cache")
	}
	s := &site{Options: o, root: filepath.Join(cache, "pawl"), remote: remote}
	s.dir = filepath.Join(s.root, fmt.Sprintf("%x", sha256.Sum256([]byte(remote.URL)))[:16])
	var err error
	if s.mirror, err = git.Bare(ctx, o.Env, filepath.Join(s.dir, "mirror.git")); err != nil {
		return nil, fmt.Errorf("making Pawl's working files (XDG_CACHE_HOME moves them): %w", err)
	}
	return s, nil
}

// engine opens the ledger, and with it reads the default branch, if there is one. It needs [site.configure] before it takes a step.
func (s *site) engine(ctx context.Context, defaultBranch string) (*engine.Engine, error) {
	if err := s.mirror.Identify(ctx, s.Env); err != nil {
		return nil, &InputError{err}
	}
	l, err := ledger.Open(ctx, s.mirror, s.remote, defaultBranch)
	if err == nil && l.Tip("pawl") != "" {
		err = inTheWay("pawl")
	}
	return &engine.Engine{Ledger: l, Mirror: s.mirror, Progress: s.Progress}, err
}

func inTheWay(branch string) error {
	return Invalid("a branch named %s is in the way of Pawl's own, since git cannot have one branch's name as a folder in another's; rename it", branch)
}

func (s *site) configure(e *engine.Engine, c config.Config) {
	e.Limits, e.Rules = c.Limits.Limits, c.Rules()
	e.Steps = func(ctx context.Context) (runner *step.Runner, err error) {
		if s.steps == nil {
			s.steps, err = s.runner(ctx, c)
		}
		return s.steps, err
	}
}

// newGoal starts a goal from a commit, unless that lacks a file which the settings name, or its branch could not be made.
func (s *site) newGoal(ctx context.Context, c config.Config, id, commit string) (*goal.Goal, error) {
	g := goal.New(id, commit, time.Now())
	if _, err := step.DesignGuide(ctx, s.mirror, commit, c.DesignGuide); err != nil {
		return &g, &InputError{err}
	}
	other, err := s.mirror.FetchedBelow(ctx, ledger.Branch, g.Branch)
	if other != "" {
		err = inTheWay(other)
	}
	return &g, err
}

// runner checks that the agents are there, and puts together what steps need.
func (s *site) runner(ctx context.Context, c config.Config) (*step.Runner, error) {
	if s.Provide != nil {
		s.probes = nil // The sandbox shows what was installed when it was made.
	}
	probes, err := s.prober(ctx, Need{Agents: true, Config: c})
	if err != nil {
		return nil, err
	}
	m := probes.Workspaces
	agents := &harness.Runner{Box: m.Box, Gateway: m.Gateway, Config: c, Env: s.Env, Dir: m.Dir}
	if err := agents.Check(); err != nil {
		return nil, &InputError{err}
	}
	return &step.Runner{Repo: s.mirror, Sessions: filepath.Join(s.dir, "sessions"), Config: c, Harness: agents, Workspaces: m, Probes: probes, Memory: s.memory(c), Note: s.Progress.Note}, nil
}

// prober checks that there is a sandbox, and puts together what probes need.
func (s *site) prober(ctx context.Context, need Need) (*probe.Runner, error) {
	if s.probes != nil {
		return s.probes, nil
	}
	c := need.Config
	if s.Provide != nil {
		if err := s.Provide(ctx, need); err != nil {
			return nil, err
		}
	}
	if err := s.claimScratch(); err != nil {
		return nil, fmt.Errorf("making Pawl's working files (XDG_CACHE_HOME moves them): %w", err)
	}
	dir, box := s.scratch.Name(), sandbox.None(s.Env)
	if !s.NoSandbox {
		var err error
		if box, err = sandbox.New(ctx, s.Env, dir, slices.Concat(s.private, s.keyFiles(), []string{s.root})...); err != nil {
			return nil, err
		}
	}
	gate, err := gateway.New(s.Env, c)
	if err != nil {
		return nil, &InputError{err}
	}
	s.probes = &probe.Runner{Browser: browser.Find(box), Timeout: c.Limits.ProbeTimeout.Duration, Workspaces: &workspace.Manager{
		Repo: s.mirror, Box: box, Gateway: gate, Secrets: secret.FromEnv(s.Env),
		Dir: dir, Cache: filepath.Join(s.dir, "cache"), SetupTimeout: c.Limits.SetupTimeout.Duration,
	}}
	return s.probes, nil
}

// keyFiles returns the files that hold the operator's private keys. They may lie beside a toolchain, which the sandbox shows.
func (s *site) keyFiles() (files []string) {
	for _, file := range s.Env.Only("PAWL_APP_KEY_FILE", git.SigningKeyVariable) {
		if absolute, err := filepath.Abs(file); err == nil && file != "" {
			files = append(files, absolute)
		}
	}
	return files
}
