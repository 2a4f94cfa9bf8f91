package goal

import (
	"fmt"
	"slices"
)

// Surroundings are what is read afresh on every pass, and never stored.
type Surroundings struct {
	Upstream  string   // where the default branch is
	Behind    bool     // the head candidate lacks it
	Conflicts bool     // and the two cannot be merged cleanly; known only of a proved head
	Gate      Gate     // known only of a head that Pawl wants to merge
	Exposures []string // what the repository's CI would give to agents' code, and no writer has agreed to
}

// ConflictBlocker is the id of the blocker that a conflict with the default branch raises.
const ConflictBlocker = "conflict"

// A Conflict is a merge of the default branch that the Developer must finish.
type Conflict struct {
	Upstream string `json:"upstream"`
	Commit   string `json:"commit"` // the merge, with its conflict markers
}

// syncDue reports whether to merge the default branch in now. That is done once a loop, so that a busy branch is not
// chased for ever, and again only where it stands between proved work and its merge.
func (g *Goal) syncDue() bool {
	switch {
	case !g.Around.Behind || g.Conflict != Conflict{} || g.Phase == Frozen:
		return false
	case g.Changed() && (g.Phase != Concluded || g.Replayed != g.Head):
		return false
	}
	return g.Synced != g.moment() || g.needsSync()
}

func (g *Goal) needsSync() bool {
	gate := g.Around.Gate
	return g.Around.Conflicts || g.FailsOnBase || g.WantsMerge() && g.Offered.Commit != g.Head.Commit && (gate == Open || gate == OutOfDate)
}

func (g *Goal) moment() string { return fmt.Sprint(g.Loop, g.Phase) }

// Sync makes commit, which joins the head candidate and the default branch, the head. A goal with no work yet just moves up.
func (g *Goal) Sync(commit string) {
	untouched := !g.Changed() && !slices.ContainsFunc(g.Claims, Claim.Bound) && !g.SetupFails()
	best := g.Best.Candidate == g.Head
	g.advance(Candidate{Commit: commit, Setup: g.Head.Setup})
	if g.Base.Commit, g.Synced = g.Around.Upstream, g.moment(); best {
		g.Best.Candidate = g.Head
	}
	if untouched {
		g.Replayed, g.Sound = g.Head, g.Head
	}
}

// Clash hands a merge that has conflicts in the given files to the Developer.
func (g *Goal) Clash(commit string, files []string) {
	g.Conflict, g.Synced, g.Stalls = Conflict{Upstream: g.Around.Upstream, Commit: commit}, g.moment(), 0
	g.Blockers = append(g.Blockers, Blocker{ID: ConflictBlocker, Reason: fmt.Sprintf("merging %s brings conflicts in %s", g.BaseBranch, list(files))})
}

// ForgetBest gives up a best candidate that can no longer be restored.
func (g *Goal) ForgetBest() { g.Best.Candidate, g.Below = Candidate{}, 0 }

// exposed is the pause before agents' code first meets what the repository's CI would give it.
func (g *Goal) exposed() Halt {
	return Halt{
		Cause: Exposed, Exposures: g.Around.Exposures,
		Reason: "this repository's CI would run what the agents write, before anyone has read it: " + list(g.Around.Exposures),
		Remedy: "Keep those jobs from running for branches named pawl/**, and then continue. To continue now accepts the risk.",
	}
}

// Uncleared returns the exposures that no writer has agreed to, for any of the goals.
func Uncleared(exposures []string, goals ...*Goal) []string {
	return slices.DeleteFunc(slices.Clone(exposures), func(e string) bool {
		return slices.ContainsFunc(goals, func(g *Goal) bool { return slices.Contains(g.Cleared, e) })
	})
}
