package guard

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/probe"
)

// A Culprit is where on the default branch a claim broke.
type Culprit struct{ Good, Guilty string }

// Bisect finds, along the first parents of tip, the commit that broke a claim which fails on tip.
// A commit whose setup fails is passed over, as git bisect skips one.
func (g Guard) Bisect(ctx context.Context, c Case, tip string) (Culprit, error) {
	found := Culprit{Good: c.Claim.LastVerified().Commit, Guilty: tip}
	suspects, err := suspects(ctx, g.Repo, c.Since, found)
	if err != nil {
		return found, err
	}
	runner, err := g.Probes(ctx)
	if err != nil {
		return found, err
	}
	for len(suspects) > 0 {
		middle := len(suspects) / 2
		runner.Workspaces.Release()
		trial := &probe.Admitted{Probe: probe.Probe{Script: c.Script, Helpers: c.Helpers}, On: c.Under("a suspect", suspects[middle])}
		if err := runner.Replay(ctx, []*probe.Admitted{trial}); err != nil {
			return found, err
		}
		switch {
		case trial.Runs.On.Passes() > 0:
			found.Good, suspects = suspects[middle], suspects[middle+1:]
		case trial.Runs.On.Fails():
			found.Guilty, suspects = suspects[middle], suspects[:middle]
		default:
			suspects = slices.Delete(suspects, middle, middle+1)
		}
	}
	return found, nil
}

// suspects returns, oldest first, the first parents of the guilty commit that have the work and are not known to be good.
// The commit that brought the work is one: the claim may not have survived the merge.
func suspects(ctx context.Context, repo *git.Repo, since string, known Culprit) ([]string, error) {
	start := since + "^@"
	if mended, err := repo.Includes(ctx, known.Good, since); err == nil && mended {
		start = known.Good
	}
	line, err := repo.Commits(ctx, "--first-parent", "--reverse", known.Guilty, "--not", start)
	if err != nil {
		return nil, err
	}
	// Together with --first-parent, --ancestry-path would lose the way through a merge's second parent.
	later, err := repo.Commits(ctx, "--ancestry-path", known.Guilty, "--not", since)
	return slices.DeleteFunc(line, func(commit string) bool {
		return commit == known.Guilty || commit != since && !slices.Contains(later, commit)
	}), err
}
