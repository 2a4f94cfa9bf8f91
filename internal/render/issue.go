package render

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
)

// Priority is the body of a priority's issue. A fix has no issue for its gates, and keeps them here.
func (p Page) Priority(t goal.Tracked) string {
	var b body
	b.add("Part of #%d, last planned for loop %d. Pawl closes this issue when its claims are verified, and reopens it if one regresses.", p.Issue, t.Loop)
	if t.Target != "" {
		b.add("## Target\n\n%s", prose(t.Target))
	}
	if t.Validation != "" {
		b.add("## Done when\n\n%s", prose(t.Validation))
	}
	if owned := p.Owned(t); len(owned) > 0 {
		b.add("## Claims\n")
		for _, c := range owned {
			b.line("%s", claimLine(c))
			if c.Status != goal.Verified && c.Finding.Observation != "" {
				b.line("  - %s", inline(c.Finding.Observation))
			}
		}
	}
	if p.Size == goal.Fix && t.Loop == p.Loop {
		p.gates(&b)
	}
	return b.end(p.folder())
}

// Gates is the body of the issue that holds a build's gates.
func (p Page) Gates() string {
	var b body
	b.add("The gates of #%d for loop %d. Pawl updates this issue with each plan, and closes it when the goal is done.", p.Issue, p.Loop)
	p.gates(&b)
	return b.end(p.folder())
}

func (p Page) gates(b *body) {
	if len(p.Plan.Acceptance) > 0 {
		b.add("## Acceptance gate\n")
		for _, check := range p.Plan.Acceptance {
			b.line("- %s", inline(check))
		}
	}
	b.add("## Preservation gate\n\nEvery verified claim is replayed on every candidate.")
	if len(p.Plan.Preservation) > 0 {
		b.add("The Planner sees these as most at risk:\n")
		for _, id := range p.Plan.Preservation {
			b.line("- `%s`: %s", id, inline(p.Claim(id).Text))
		}
	}
}

// Regression is the comment that goes with a regression: what fails now, and how it was proved before.
func (p Page) Regression(claims []goal.Claim) string {
	var b body
	if claims[0].Guilty == "" {
		b.add("**Regression.** What this issue delivered no longer holds. It leads the next plan.")
	} else {
		b.add("**Regression.** What this issue delivered no longer holds on the default branch. Label this issue `pawl` to have it mended, or close it as not planned to retire the claim.")
	}
	for _, c := range claims {
		p.record(&b, c)
		if c.Guilty != "" {
			b.add("Bisection finds that it broke in %s. It last held on %s.", c.Guilty, c.Good.Commit)
		}
		b.add("| Loop | Commit | Status | Note |\n|---|---|---|---|")
		for _, e := range c.History {
			note := inline(e.Note)
			if e.Log != "" {
				note += " " + p.link(e.Log)
			}
			b.line("| %d | %s | %s | %s |", e.Loop, goal.Short(e.Commit), e.Status, note)
		}
	}
	return b.end(p.folder())
}

// Question is the comment that asks a person about parked claims.
func (p Page) Question(claims []goal.Claim) string {
	var b body
	b.add("**Pawl has parked %s, and needs your decision.** It could not meet what follows, or could not check it here. Other work goes on.", goal.Count(len(claims), "claim"))
	if claims[0].Proposal != (goal.Proposal{}) {
		b.add("May [this probe](%s/probes/%s.sh) take the old one's place? Comment `/pawl accept %[2]s` if so, or `/pawl continue` to hold the work to the old one.", p.folder(), claims[0].ID)
	} else {
		b.add("Does it hold, or should it go? Comment `/pawl accept %s` to vouch for it, `/pawl retire %[1]s` to drop it, or `/pawl` and your advice to have it tried again.", claims[0].ID)
	}
	for _, c := range claims {
		p.record(&b, c)
	}
	return b.end(p.folder())
}

// Pull is the description of the pull request: what was asked, what was proved and how, and what a reviewer must weigh.
func (p Page) Pull() string {
	var b body
	switch {
	case !p.AwaitsChecks():
		b.add("Work in progress on %s: %s.", p.name(), p.Tally())
	case p.Issue == 0:
		b.add("Meets %s. Every claim below holds on %s.", p.name(), p.Head.Commit)
	default:
		b.add("Closes %s. Every claim below holds on %s.", p.name(), p.Head.Commit)
	}
	p.cautions(&b)
	b.add("## What was asked\n\n%s", code("text", plain.Head(strings.TrimSpace(p.Spec), 1500)))
	for _, g := range p.Guidance {
		b.add("%s added: %s", inline(g.By), inline(g.Text))
	}
	b.add("## Evidence\n\nPawl ran each probe itself, in a clean copy of the commit. A control shows that a probe can fail, not that it asks the right question: that is for you to read.")
	if p.Setup != "" {
		b.add("%s", folded("The setup script, which runs before the probes", code("sh", p.Setup)))
	}
	for _, c := range p.Active() {
		p.record(&b, c)
	}
	return b.end(p.folder())
}

// cautions lists what a reviewer would otherwise take for granted.
func (p Page) cautions(b *body) {
	var items []string
	for _, r := range p.Replacements {
		items = append(items, fmt.Sprintf("The probe of `%s` was replaced: %s", r.ClaimID, inline(r.Reason)))
	}
	for _, c := range p.Active() {
		switch {
		case c.Vouched != "":
			items = append(items, fmt.Sprintf("`%s` stands on the word of %s, and is never replayed.", c.ID, inline(c.Vouched)))
		case c.HeldAtBase:
			items = append(items, fmt.Sprintf("`%s` already held before this work.", c.ID))
		case c.Kind == goal.Judged:
			items = append(items, fmt.Sprintf("`%s` is only judged, by a model.", c.ID))
		}
	}
	for _, c := range p.With(goal.Retired) {
		items = append(items, fmt.Sprintf("`%s` was dropped: %s", c.ID, inline(c.Finding.Observation)))
	}
	for _, h := range p.HeldBack {
		items = append(items, fmt.Sprintf("A change to %s was held back: %s.", inline(h.Path), h.Reason))
	}
	if len(items) > 0 {
		b.add("## Read first\n")
	}
	for _, item := range items {
		b.line("- %s", item)
	}
}
