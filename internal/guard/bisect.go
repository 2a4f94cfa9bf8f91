package guard

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/probe"
)

// A Culprit is where on the default branch a claim broke.
type Culprit struct{ Good, Guilty string }

// Bisect finds, along the first parents of tip, the commit that broke a claim which fails on tip.
// A commit whose setup fails is passed over, as git bisect skips one.
func (g Guard) Bisect(ctx context.Context, c Case, tip string) (Culprit, error) {
	repo := g.Probes.Workspaces.Repo
	found := Culprit{Good: c.Claim.LastVerified().Commit, Guilty: tip}
	// The commit that brought the work is a suspect too: the claim may not have survived the merge.
	start := c.Since + "^@"
	if mended, err := repo.Includes(ctx, found.Good, c.Since); err == nil && mended {
		start = found.Good
	}
	suspects, err := repo.Commits(ctx, "--first-parent", "--ancestry-path", "--reverse", tip, "--not", start)
	if err != nil {
		return found, err
	}
	suspects = slices.DeleteFunc(suspects, func(commit string) bool { return commit == tip })
	for len(suspects) > 0 {
		middle := len(suspects) / 2
		trial := &probe.Admitted{Probe: probe.Probe{Script: c.Script, Helpers: c.Helpers}, On: c.Under("a suspect", suspects[middle])}
		if err := g.Probes.Replay(ctx, []*probe.Admitted{trial}); err != nil {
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
