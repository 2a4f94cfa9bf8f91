package workspace

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/sandbox"
)

// maxPrepared is enough for base under two setups, the last good commit and the head.
const maxPrepared = 4

// Prepared is a commit as its setup script left it. Nothing runs in it again: see [Manager.Copy].
type Prepared struct {
	Setup   Run
	Refused []string // hosts that setup asked for in vain

	commit, script string
	workspace      *Workspace
}

// Prepare checks a commit out and runs setup in it, with the gateway. It does so once for each commit and script,
// as long as that is among the last few asked for. A script that fails is not an error: see Prepared.Setup.
// It is not safe for concurrent use.
func (m *Manager) Prepare(ctx context.Context, commit, script string) (*Prepared, error) {
	if i := slices.IndexFunc(m.prepared, func(p *Prepared) bool { return p.commit == commit && p.script == script }); i >= 0 {
		p := m.prepared[i]
		m.prepared = append(slices.Delete(m.prepared, i, i+1), p)
		return p, nil
	}
	if len(m.prepared) == maxPrepared {
		m.prepared[0].workspace.Close()
		m.prepared = m.prepared[1:]
	}
	w, err := m.Empty()
	if err != nil {
		return nil, err
	}
	p := &Prepared{commit: commit, script: script, workspace: w}
	if err := m.setUp(ctx, p); err != nil {
		w.Close()
		return nil, err
	}
	m.prepared = append(m.prepared, p)
	return p, nil
}

func (m *Manager) setUp(ctx context.Context, p *Prepared) error {
	// Evidence depends on the files alone, and QA is not to read the Developer's commit message.
	snapshot, err := m.Repo.Commit(ctx, p.commit+"^{tree}", "Snapshot", time.Unix(946684800, 0))
	if err != nil {
		return err
	}
	cache, err := m.cache()
	if err != nil {
		return err
	}
	if err := m.fill(ctx, p.workspace, snapshot, cache); err != nil || p.script == "" {
		return err
	}
	pass := m.Gateway.ForSetup()
	defer pass.Close()
	door, err := m.Box.Door(pass)
	if err != nil {
		return err
	}
	place := p.workspace.Place
	place.Env = place.Env.With(pass.Env(door.URL))
	if p.Setup, err = m.RunScript(ctx, sandbox.Command{Place: place, Door: door}, p.script, m.SetupTimeout); err != nil {
		return fmt.Errorf("running setup: %w", err)
	}
	p.Refused = pass.Refused()
	if outage := pass.Outage(); outage != nil && !p.Setup.OK() {
		return fmt.Errorf("setup could not download what it needs: %w", outage)
	}
	return nil
}
