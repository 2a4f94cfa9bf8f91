package guard

import (
	"context"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/probe"
)

// Audit replays cases on a commit. base, if not "", is the commit that a pull request starts from.
func (g Guard) Audit(ctx context.Context, cases []Case, commit, base string) (goal.Audit, error) {
	audit := goal.Audit{Commit: commit}
	var named []string
	for _, c := range cases {
		named = append(named, c.Claim.LastVerified().Commit, c.Since)
	}
	atHand, err := g.Repo.Existing(ctx, named...)
	if err != nil {
		return audit, err
	}
	for _, c := range cases {
		c.On, c.Base = c.Under(probe.CandidateName, commit), c.Under("base", base)
		for _, good := range []string{c.Since, c.Claim.LastVerified().Commit} { // The last that will do is the best.
			if atHand[good] && good != commit {
				c.Good = c.Under("the commit where it held", good)
			}
		}
	}
	if err := g.Replay(ctx, cases); err != nil {
		return audit, err
	}
	for _, c := range cases {
		found := goal.Guarded{
			Ref: c.Ref(), Claim: c.Claim, Issue: c.Goal.IssueOf(c.Claim), Probe: c.Script, Output: c.Output, Took: c.Took, Recalled: c.Recalled,
			Standing: goal.StandingOf(c.Runs.On, c.Runs.Base, c.Runs.Good),
		}
		if found.Standing == goal.Blocked && audit.SetupOutput == "" {
			if audit.SetupOutput, err = g.setupOutput(ctx, commit, c.setups[0]); err != nil {
				return audit, err
			}
		}
		audit.Claims = append(audit.Claims, found)
	}
	return audit, nil
}

func (g Guard) setupOutput(ctx context.Context, commit, setup string) (string, error) {
	runner, err := g.Probes(ctx)
	if err != nil {
		return "", err
	}
	prepared, err := runner.Workspaces.Prepare(ctx, commit, setup)
	if err != nil {
		return "", err
	}
	return plain.Tail(strings.TrimSpace(prepared.Setup.Output+"\n"+prepared.Setup.Ending()), 2000), nil
}
