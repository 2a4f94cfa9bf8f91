package goal

import (
	"cmp"
	"slices"
)

const (
	maxStalls = 3 // loops without progress before a pause
	maxBelow  = 2 // loops below the best candidate before it is restored
)

// Best is the candidate with most verified claims, then the highest score.
type Best struct {
	Candidate Candidate `json:"candidate"`
	Claims    []string  `json:"claims,omitempty"`
	Score     float64   `json:"score,omitempty"`
}

// standing compares the head candidate with the best: negative below it, positive above.
func (g *Goal) standing() int {
	if g.SetupFails() {
		return -min(len(g.Best.Claims), 1)
	}
	margin := 0
	for _, c := range g.Claims {
		switch inBest := slices.Contains(g.Best.Claims, c.ID); {
		case c.Status == Verified && !inBest && c.Origin.Goal == "" && c.Vouched == "":
			margin++
		// A claim whose evidence has been withdrawn is no credit to the best candidate either.
		case c.Status == Regressed && (inBest || c.Origin.Goal != ""), c.Status == Gap && c.Kind == Judged && inBest:
			margin--
		}
	}
	return cmp.Or(margin, cmp.Compare(g.score(), g.Best.Score))
}

// rank keeps count of progress at the end of a loop. Parking a claim that was really worked on
// frees the next loops for other work, so it ends a stall too.
func (g *Goal) rank(parked bool) {
	standing := g.standing()
	previous := g.Base.Commit
	if n := len(g.Loops); n > 0 {
		previous = g.Loops[n-1].Commit
	}
	// Beating the best is not enough: a flaky probe that is rewritten every loop would do that for ever.
	record := !slices.ContainsFunc(last(g.Loops, maxStalls), func(l LoopSummary) bool { return l.Verified >= len(g.With(Verified)) })
	g.Stalls++
	if standing > 0 && (record || g.score() > g.Best.Score) || parked && g.Head.Commit != previous {
		g.Stalls = 0
	}
	switch {
	case standing < 0:
		g.Below++
	case !g.SetupFails():
		g.Below, g.Best = 0, Best{Candidate: g.Head, Claims: IDs(g.With(Verified)), Score: g.score()}
	}
}

// belowBest reports whether restoring the best candidate would bring anything back.
func (g *Goal) belowBest() bool {
	return g.Below > 0 && g.Best.Candidate != g.Head && g.Best.Candidate.Commit != ""
}

// Restore makes commit, which has the best candidate's files, the head. What was proved
// only on the abandoned work is open again, and is no regression.
func (g *Goal) Restore(commit string) {
	g.advance(Candidate{Commit: commit, Setup: g.Best.Candidate.Setup})
	for i := range g.Claims {
		c := &g.Claims[i]
		if (c.Status == Verified || c.Status == Regressed) && c.Origin.Goal == "" && c.Vouched == "" && !slices.Contains(g.Best.Claims, c.ID) {
			g.set(c, Untested, Finding{Observation: "The work that met this claim was set aside when the best candidate was restored."})
		}
	}
	g.Best.Candidate, g.Below, g.Restored, g.Checkpoint = g.Head, 0, true, ""
}
