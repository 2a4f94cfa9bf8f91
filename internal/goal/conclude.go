package goal

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxAttempts is how often a claim may be planned and still be a gap before it is parked.
const maxAttempts = 3

// RefusedEvidence starts the finding on a claim that QA called verified, and Pawl did not.
const RefusedEvidence = "QA called this verified, but its evidence was refused"

// Conclude ends the loop with QA's review. It reports, by claim id, which probes it admitted.
func (g *Goal) Conclude(r Review) map[string]bool {
	admitted, parked, before := map[string]bool{}, len(g.With(Parked)), g.scores()
	for _, v := range r.Verdicts {
		admitted[v.Record.ClaimID] = g.apply(v)
	}
	if !g.SetupFails() {
		g.Handoff = r.Handoff
		g.countAttempts(before)
		for i := range g.Claims {
			c := &g.Claims[i]
			if c.Built = false; c.Kind == Judged && c.Status == Verified && c.Vouched == "" && r.index(c.ID) < 0 {
				g.set(c, Untested, Finding{Observation: "QA did not score it on this candidate."})
			}
		}
	}
	if g.Rules.QAAtEnd && g.SetupFails() { // This is no round of QA's, and the next loop may well mend it.
		g.Broken++
	} else {
		g.rank(len(g.With(Parked)) > parked)
	}
	g.endLoop()
	return admitted
}

func (g *Goal) endLoop() {
	g.Phase, g.Outdated = Concluded, nil
	g.Loops = append(g.Loops, LoopSummary{
		Loop: g.Loop, Commit: g.Head.Commit, Verified: len(g.With(Verified)), Claims: len(g.Active()), Scores: g.scores(), Score: g.score(),
		Spent: maps.Clone(g.Budget.ByRole),
	})
}

// apply acts on one verdict, and reports whether it admitted a probe.
func (g *Goal) apply(v Verdict) bool {
	c := g.Claim(v.Record.ClaimID)
	if c == nil {
		g.Claims = append(g.Claims, Claim{ID: v.Record.ClaimID, Kind: v.Kind, Text: v.Record.Claim, Status: Untested, FromQA: true})
		c = &g.Claims[len(g.Claims)-1]
	}
	refusal := v.Refusal()
	switch {
	case v.Claimed && refusal == "":
		return g.verify(c, v)
	case c.Status == Regressed: // Only its probe can clear a regression, but QA may explain it.
		c.Finding.UserImpact, c.Finding.Recommended = v.Finding.UserImpact, v.Finding.Recommended
	case c.Bound() && (v.Claimed || v.Record.Uncheckable || v.Record.NoChange): // A working probe outweighs no evidence.
	case c.Origin.Goal != "": // Only a person can release a merged goal's claim from its probe.
	case v.Record.NoChange && c.Requested() && !c.Bound():
		g.decline(c, v.Finding)
	case v.Record.Uncheckable || c.Status == Parked:
		g.set(c, Parked, v.Finding)
	case v.Claimed:
		v.Finding.Observation = RefusedEvidence + ": " + refusal + "."
		g.set(c, Gap, v.Finding)
	default:
		g.set(c, Gap, v.Finding)
	}
	return false
}

func (g *Goal) verify(c *Claim, v Verdict) bool {
	if c.Bound() {
		outdated := g.outdated(c.ID)
		if outdated == nil {
			return false
		}
		if c.Origin.Goal != "" {
			return g.propose(c, v, outdated.Reason)
		}
		g.Replacements, c.Merged = append(g.Replacements, *outdated), "" // The default branch does not have what the new probe asks for.
		if n := len(c.History) - 1; c.Status == Regressed && c.History[n].Loop == g.Loop {
			// The probe was wrong, not the product.
			c.Status, c.History, c.Regressions = Verified, c.History[:n], c.Regressions-1
		}
	}
	if c.Former {
		g.Replacements = append(g.Replacements, *cmp.Or(g.outdated(c.ID), &Outdated{c.ID, "QA found a gap that the earlier probe missed."}))
		c.Merged = ""
	}
	c.HeldAtBase = c.HeldAtBase || c.Kind == Change && v.Kind == Keep
	c.Kind, c.Attempts = v.Kind, 0
	g.set(c, Verified, v.Finding)
	if !g.Changed() && g.Merges > 0 { // Its work was merged before it was proved.
		c.Merged = g.Base.Commit
	}
	if c.Kind == Judged {
		return false
	}
	if c.Control, _ = Admit(v.Kind, v.Trial); c.Requested() {
		c.Control = strings.Replace(c.Control, "base", "the reviewed commit", 1)
	}
	return true
}

// countAttempts charges each planned claim that is still a gap, unless its score has risen.
func (g *Goal) countAttempts(scores map[string]float64) {
	for _, id := range g.Due() {
		c := g.Claim(id)
		if c.Status != Gap || c.Kind == Judged && c.Finding.Score > scores[id] {
			continue
		}
		if c.Attempts++; c.Attempts >= maxAttempts {
			g.set(c, Parked, c.Finding)
		}
	}
}

// Proved reports whether the head candidate meets every claim. Required checks may still be out.
func (g *Goal) Proved() bool {
	return g.Initialized == g.version() && len(g.ToMend) == 0 && g.Phase == Concluded && g.Replayed == g.Head && (g.Changed() || g.Merges > 0) &&
		len(g.Blockers) == 0 && g.asksForChange() &&
		!slices.ContainsFunc(g.Claims, func(c Claim) bool { return !c.Settled() })
}

// asksForChange reports whether any claim sets the candidate apart from base.
// A claim that QA made up and verified in one breath does not count.
func (g *Goal) asksForChange() bool {
	return slices.ContainsFunc(g.Claims, func(c Claim) bool {
		return c.Kind != Keep && c.Status != Retired && (!c.FromQA || c.Owner != 0 || c.Open())
	})
}
