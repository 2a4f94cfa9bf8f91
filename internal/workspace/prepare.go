package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/sandbox"
)

// maxPrepared is enough for the head, in which QA may be working, and all of its controls.
const maxPrepared = 8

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
	if err := m.pack(ctx, snapshot); err != nil {
		return err
	}
	if err := m.fill(ctx, p.workspace, forEvidence, snapshot, cache); err != nil || p.script == "" {
		return err
	}
	pass := m.Gateway.ForSetup()
	defer pass.Close()
	cmd, err := pass.Open(m.Box, p.workspace.Place, m.Dir)
	if err != nil {
		return err
	}
	if p.Setup, err = m.RunScript(ctx, cmd, p.script, m.SetupTimeout); err != nil {
		return fmt.Errorf("running setup: %w", err)
	}
	p.Refused = pass.Refused()
	if outage := pass.Outage(); outage != nil && !p.Setup.OK() {
		return fmt.Errorf("setup could not download what it needs: %w", outage)
	}
	return nil
}

// snapshots holds the objects of prepared commits' files alone. The mirror's include the ledger, with the Developer's notes.
func (m *Manager) snapshots() sandbox.Mount {
	return sandbox.Mount{Host: filepath.Join(m.Dir, "snapshots"), Guest: guestObjects}
}

// pack adds to the snapshots' objects those that the last one did not have.
func (m *Manager) pack(ctx context.Context, snapshot string) error {
	dir := filepath.Join(m.snapshots().Host, "pack")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	_, err := m.Repo.Run(ctx, git.Call{
		Args:  []string{"pack-objects", "--quiet", "--revs", "--window=0", "--compression=1", filepath.Join(dir, "pack")},
		Stdin: strings.NewReader(snapshot + "\n^" + cmp.Or(m.packed, git.EmptyTree) + "^{tree}\n"),
	})
	if err == nil {
		m.packed = snapshot
	}
	return err
}

// Release discards the prepared commits other than those given, so that the next one can be made of their files.
func (m *Manager) Release(but ...string) {
	m.prepared = slices.DeleteFunc(m.prepared, func(p *Prepared) bool {
		if slices.Contains(but, p.commit) {
			return false
		}
		p.workspace.Close()
		return true
	})
}

// Apart returns a manager that shares no cache and no workspace with m, and whose files go when m's do.
func (m *Manager) Apart() (*Manager, error) {
	dir, err := os.MkdirTemp(m.Dir, "apart")
	return &Manager{Repo: m.Repo, Box: m.Box, Gateway: m.Gateway, Secrets: m.Secrets, Dir: dir, Cache: filepath.Join(dir, "cache"), SetupTimeout: m.SetupTimeout}, err
}
