package guard

import (
	"context"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/probe"
)

// A Guard replays the claims of merged goals.
type Guard struct {
	View   ledger.View
	Probes *probe.Runner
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

// Replay runs cases whose subjects are set.
func (g Guard) Replay(ctx context.Context, cases []Case) error {
	probes := make([]*probe.Admitted, len(cases))
	for i, c := range cases {
		probes[i] = c.Admitted
	}
	return g.Probes.Replay(ctx, probes)
}

// Audit replays cases on a commit. base, if not "", is the commit that a pull request starts from.
func (g Guard) Audit(ctx context.Context, cases []Case, commit, base string) (goal.Audit, error) {
	audit := goal.Audit{Commit: commit}
	for _, c := range cases {
		good, err := g.goodCommit(ctx, c, commit)
		if err != nil {
			return audit, err
		}
		c.On, c.Base, c.Good = c.Under(probe.CandidateName, commit), c.Under("base", base), c.Under("the commit where it held", good)
	}
	if err := g.Replay(ctx, cases); err != nil {
		return audit, err
	}
	for _, c := range cases {
		found := goal.Guarded{
			Ref: c.Ref(), Claim: c.Claim, Issue: c.Goal.IssueOf(c.Claim), Probe: c.Script, Output: c.Output, Took: c.Took,
			Standing: goal.StandingOf(c.Runs.On, c.Runs.Base, c.Runs.Good),
		}
		if found.Standing == goal.Blocked && audit.SetupOutput == "" {
			prepared, err := g.Probes.Workspaces.Prepare(ctx, commit, c.setups[0])
			if err != nil {
				return audit, err
			}
			audit.SetupOutput = plain.Tail(strings.TrimSpace(prepared.Setup.Output+"\n"+prepared.Setup.Ending()), 2000)
		}
		audit.Claims = append(audit.Claims, found)
	}
	return audit, nil
}

// goodCommit returns a commit at hand, other than the one in question, where a claim is known to have held, or "".
func (g Guard) goodCommit(ctx context.Context, c Case, commit string) (string, error) {
	for _, good := range []string{c.Claim.LastVerified().Commit, c.Since} {
		if has, err := g.Probes.Workspaces.Repo.Has(ctx, good); has && good != commit || err != nil {
			return good, err
		}
	}
	return "", nil
}
