package step

import (
	"context"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
)

// A Flight is what a step has spent and made so far. It can be read while the step runs, and outlasts its failure.
type Flight struct {
	role goal.Role

	mu      sync.Mutex
	spend   goal.Spend
	refused []string

	work       sync.Mutex // held while a checkpoint is made, so that the workspace is not removed under it
	snapshot   func(context.Context) (string, error)
	checkpoint string
}

// NewFlight starts the account of a step that calls role, or none.
func NewFlight(role goal.Role) *Flight { return &Flight{role: role} }

// Spend returns what the step has used so far.
func (f *Flight) Spend() goal.Spend {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.spend
}

func (f *Flight) charge(s goal.Spend) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spend = f.spend.Plus(s)
}

func (f *Flight) refuse(hosts []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.refused = append(f.refused, hosts...)
}

// watch says how to take a checkpoint from now on; nil means keep the last one.
func (f *Flight) watch(snapshot func(context.Context) (string, error)) {
	f.work.Lock()
	defer f.work.Unlock()
	f.snapshot = snapshot
}

// keep makes commit the checkpoint for good.
func (f *Flight) keep(commit string) {
	f.work.Lock()
	defer f.work.Unlock()
	f.snapshot, f.checkpoint = nil, commit
}

// Now returns the account as it stands, with a fresh checkpoint if the Developer is at work.
// Files may change while they are read, so a checkpoint that fails leaves the last one.
func (f *Flight) Now(ctx context.Context) ledger.InFlight {
	f.work.Lock()
	defer f.work.Unlock()
	if f.snapshot != nil {
		if commit, err := f.snapshot(ctx); err == nil {
			f.checkpoint = commit
		}
	}
	return ledger.InFlight{Role: f.role, Spend: f.Spend(), Checkpoint: f.checkpoint}
}

// Settle charges g with a step that has ended. It returns the hosts that the step was the first to be refused.
func (f *Flight) Settle(ctx context.Context, g *goal.Goal, now time.Time) (refused []string) {
	account := f.Now(ctx)
	g.Absorb(account.Role, account.Spend, account.Checkpoint, now)
	return g.NoteRefused(f.refused)
}
