package guard

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/probe"
)

// A Guard replays the claims of merged goals.
type Guard struct {
	View ledger.View
	Repo *git.Repo
	// Probes returns the runner. It is called only when something must be run.
	Probes func(context.Context) (*probe.Runner, error)
	Memory probe.Memory
	Fresh  bool   // run every probe, whatever is remembered
	Setup  string // the configured setup script, which is tried first
}

// A Case is a binding with its probe.
type Case struct {
	Binding
	*probe.Admitted
	setups []string // to try on any commit, in order
}

// Under returns the subjects for running the probe on a commit.
func (c Case) Under(name, commit string) []probe.Subject {
	return probe.Under(name, commit, c.setups...)
}

// Load reads the probes of bindings. A commit that is no candidate has no setup script of its own, and a later goal's may
// not build what an earlier one's probes run. So each probe passes if it does under the given scripts, or the newest
// goal's, or its own goal's.
func (g Guard) Load(ctx context.Context, bindings []Binding, setups ...string) ([]Case, error) {
	if g.Setup != "" {
		setups = append(setups, g.Setup)
	}
	cases := make([]Case, len(bindings))
	for end := len(bindings); end > 0; { // The newest goal first.
		owner := bindings[end-1].Goal
		start := slices.IndexFunc(bindings, func(b Binding) bool { return b.Goal == owner })
		claims := make([]goal.Claim, 0, end-start)
		for _, b := range bindings[start:end] {
			claims = append(claims, b.Claim)
		}
		scripts, err := g.View.Probes(ctx, owner.ID, claims)
		if err != nil {
			return nil, err
		}
		helpers, err := g.View.Helpers(ctx, owner.ID)
		if err != nil {
			return nil, err
		}
		own, err := g.View.Setup(ctx, owner.ID, owner.Sound)
		if err != nil {
			return nil, err
		}
		if len(setups) == 0 {
			setups = []string{own}
		}
		for i := start; i < end; i++ {
			admitted := &probe.Admitted{Probe: probe.Probe{Script: scripts[claims[i-start].ID], Helpers: helpers}, Regressed: claims[i-start].Guilty != ""}
			cases[i] = Case{Binding: bindings[i], Admitted: admitted, setups: append(slices.Clip(setups), own)}
		}
		end = start
	}
	return cases, nil
}

// Replay runs cases whose subjects are set, all on one commit. A probe that has lately passed on
// the same files is not run again, unless it has a regression to clear.
func (g Guard) Replay(ctx context.Context, cases []Case) error {
	if len(cases) == 0 {
		return nil
	}
	tree, err := g.Repo.Resolve(ctx, cases[0].On[0].Commit+"^{tree}")
	if err != nil {
		return err
	}
	passes := g.Memory.On(tree)
	var due []*probe.Admitted
	for _, c := range cases {
		if c.Recalled = !g.Fresh && !c.Regressed && passes.Has(c.Admitted); c.Recalled {
			c.Runs.On = goal.Outcomes{goal.Passed}
		}
		if !c.Recalled || len(c.Bare) > 0 {
			due = append(due, c.Admitted)
		}
	}
	if len(due) == 0 {
		return nil
	}
	runner, err := g.Probes(ctx)
	if err == nil {
		err = runner.Replay(ctx, due)
	}
	if err == nil {
		passes.Note(due)
	}
	return err
}
