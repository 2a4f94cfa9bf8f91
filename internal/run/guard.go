package run

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/guard"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/probe"
	"github.com/pawl/pawl/internal/workspace"
)

// guard returns the guard, which needs no agent. A stranger's code gets caches of its own, and never runs without a sandbox.
func (s *site) guard(c config.Config, view ledger.View, stranger bool) guard.Guard {
	g := guard.Guard{View: view, Repo: s.mirror, Setup: workspace.Script(c.Setup)}
	if !stranger {
		g.Memory, g.Probes = s.memory(c), func(ctx context.Context) (*probe.Runner, error) { return s.prober(ctx, Need{Config: c}) }
		return g
	}
	var apart *probe.Runner
	g.Probes = func(ctx context.Context) (*probe.Runner, error) {
		if s.NoSandbox {
			return nil, errors.New("a fork's code is never run with --sandbox none; run Pawl with its sandbox")
		}
		shared, err := s.prober(ctx, Need{Config: c})
		if err == nil && apart == nil {
			apart = new(*shared)
			apart.Workspaces, err = shared.Workspaces.Apart()
		}
		return apart, err
	}
	return g
}

func (s *site) memory(c config.Config) probe.Memory {
	return probe.Memory{Dir: filepath.Join(s.dir, "passes"), Setting: fmt.Sprint(s.NoSandbox, c.Limits.ProbeTimeout, s.Env["PATH"])}
}
