package goal

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// maxNotices bounds the lists that only inform people.
const maxNotices = 50

// CheckDevelopment holds the Developer's answer to the rules.
func (g *Goal) CheckDevelopment(a Development) Objections {
	var o Objections
	for _, each := range a.Outdated {
		if c := g.Claim(each.ClaimID); c == nil || !c.Bound() && !c.Former {
			o.soft("outdated names %q, which is not a claim with an admitted probe", each.ClaimID)
		}
	}
	return o
}

// Freeze makes the Developer's work the head candidate. It may be the same as before.
func (g *Goal) Freeze(c Candidate, outdated []Outdated, held []HeldBack) {
	g.Base.Commit = cmp.Or(g.Conflict.Upstream, g.Base.Commit)
	g.advance(c)
	g.Phase, g.Checkpoint = Frozen, ""
	g.Outdated = slices.DeleteFunc(outdated, func(o Outdated) bool {
		c := g.Claim(o.ClaimID)
		return c == nil || !c.Bound() && !c.Former
	})
	for _, h := range held {
		if !slices.Contains(g.HeldBack, h) {
			g.HeldBack = append(g.HeldBack, h)
		}
	}
	g.HeldBack = last(g.HeldBack, maxNotices)
}

// Absorb takes in what a step spent and, if the Developer's work has not been frozen, its checkpoint.
func (g *Goal) Absorb(role Role, spend Spend, checkpoint string, now time.Time) {
	g.Budget.Charge(role, spend, now)
	if n := len(g.Loops); n > 0 && g.Phase == Concluded && role == QA { // QA's own step ended the loop.
		g.Loops[n-1].Spent = maps.Clone(g.Budget.ByRole)
	}
	if checkpoint != "" && g.Phase == Planned {
		g.Checkpoint = checkpoint
	}
}

// NoteRefused records hosts that the gateway would not let an agent or a setup script reach, and returns the new ones.
func (g *Goal) NoteRefused(hosts []string) (fresh []string) {
	for _, host := range hosts {
		if !slices.Contains(g.RefusedHosts, host) {
			g.RefusedHosts, fresh = append(g.RefusedHosts, host), append(fresh, host)
		}
	}
	g.RefusedHosts = last(g.RefusedHosts, maxNotices)
	return fresh
}

// advance moves the head. What CI said of the old one, and its conflicts, do not carry over.
func (g *Goal) advance(c Candidate) {
	if c.Commit != g.Head.Commit {
		g.Waiting, g.FailsOnBase, g.Conflict = nil, false, Conflict{}
		g.Blockers = slices.DeleteFunc(g.Blockers, func(b Blocker) bool { return b.ID != SetupBlocker })
	}
	g.Head = c
}

// Changed reports whether the goal has any work to show.
func (g *Goal) Changed() bool { return g.Head.Commit != g.Base.Commit }

func last[T any](s []T, n int) []T { return s[max(0, len(s)-n):] }
