package goal

import (
	"fmt"
	"slices"
	"strings"
)

// Heard reports whether a command has been obeyed.
func (g *Goal) Heard(id int64) bool {
	return slices.ContainsFunc(g.Replies, func(r Reply) bool { return r.To == id })
}

func (g *Goal) obey(c Command, f *Facts) {
	if g.Heard(c.ID) {
		return
	}
	reply := Reply{To: c.ID, Where: c.Where}
	switch c.Verb {
	case Stop:
		reply.Text = g.stopFor(c.By)
	case Continue:
		reply.Text = g.resume(f)
	case Retire, Accept:
		reply.Text = g.decide(c)
	case Verify:
		if reply.Text = "The work is merged, so the guard replays its probes."; g.Merge.Commit == "" {
			g.Replayed, reply.Text = Candidate{}, "Pawl will replay every probe on "+Short(g.Head.Commit)+"."
		}
	case Guide:
		g.Guidance, reply.Text = append(g.Guidance, Guidance{c.By, c.Text}), "That guidance has joined the spec, and the claims will be revised to match."
	case Unclear:
	default:
		reply.Text, reply.Help = "These are Pawl's commands.", true
	}
	if c.Verb != Guide && c.Text != "" {
		reply.Text += " The lines after the command were not read: give guidance, or another command, in a comment of its own."
	}
	reply.Text = strings.TrimSpace(reply.Text + " " + c.Note)
	g.Replies = append(g.Replies, reply)
}

func (g *Goal) stopFor(who string) string {
	if g.State != Running && g.State != Paused && !g.WantsMerge() {
		return fmt.Sprintf("The goal is %s, so there is nothing to stop.", g.State)
	}
	g.Stop(Halt{Cause: Stopped, Reason: who + " said stop", Remedy: "It waits until you continue."})
	return "Stopped. Nothing more is spent or merged until you continue."
}

// resume grants the limits afresh, and gives parked claims their attempts back.
func (g *Goal) resume(f *Facts) string {
	if g.Offered.Commit == g.Head.Commit && g.Merge.Commit == "" && g.State != Paused {
		g.Offered.Commit, g.Offered.Refusal = "", ""
		return "Pawl will ask again to merge " + Short(g.Head.Commit) + "."
	}
	if g.State != Paused && (g.State != Done || !f.PullClosed) {
		return fmt.Sprintf("The goal is %s, so there is nothing to continue.", g.State)
	}
	if f.PullClosed {
		delete(g.Links, PullLink)
		f.PullClosed = false
	}
	if f.Branch == "" {
		g.Pushed = ""
	}
	reply := "Continuing, with the limits granted afresh."
	switch g.Halt.Cause {
	case Held:
		g.Released, reply = g.Initialized, "Continuing: the claims are approved."
	case Exposed:
		reply = "Continuing: that CI may run the agents' code, for every goal in this repository."
	}
	g.Cleared = append(g.Cleared, g.Halt.Exposures...)
	g.State, g.Halt, g.Stalls, g.Broken, g.Synced, g.Budget.Granted = Running, Halt{}, 0, 0, "", g.Budget.Spent
	g.unpark()
	return reply
}

func (g *Goal) unpark() {
	for i := range g.Claims {
		c := &g.Claims[i]
		if c.Status != Parked {
			continue
		}
		if c.Attempts = 0; c.Origin.Goal != "" {
			g.set(c, Regressed, c.Finding)
		} else {
			g.set(c, Gap, c.Finding)
		}
	}
}

// Named finds a claim as a person would name it: in any letter case, and with or without its goal.
func (g *Goal) Named(name string) *Claim {
	for i, c := range g.Claims {
		for _, alias := range []string{c.ID, Ref{Goal: g.ID, Claim: c.ID}.String(), c.Origin.String()} {
			if strings.EqualFold(alias, name) {
				return &g.Claims[i]
			}
		}
	}
	return nil
}

// Subjects returns the claims that a command to retire or accept is about: those named, or else the only parked one.
// If it cannot be obeyed for all of them, it returns the reason.
func (g *Goal) Subjects(c Command) (claims []*Claim, refusal string) {
	if parked := IDs(g.With(Parked)); len(c.Claims) == 0 && len(parked) == 1 {
		c.Claims = parked
	}
	for _, name := range c.Claims {
		switch claim := g.Named(name); {
		case claim == nil:
			return nil, fmt.Sprintf("there is no claim %q; the claims are %s", name, list(IDs(g.Active())))
		case c.Verb == Accept && claim.Status != Parked:
			return nil, fmt.Sprintf("only a parked claim can be accepted, and %s is %s", name, claim.Status)
		default:
			claims = append(claims, claim)
		}
	}
	if len(claims) == 0 && (c.Verb == Retire || c.Verb == Accept) {
		return nil, fmt.Sprintf("say which claim to %s; the claims are %s", c.Verb, list(IDs(g.Active())))
	}
	return claims, ""
}

func (g *Goal) decide(c Command) string {
	claims, refusal := g.Subjects(c)
	if refusal != "" {
		return "Nothing was done: " + refusal + ". If that was guidance, say it again after /pawl guide."
	}
	var ids []string
	for _, claim := range claims {
		if ids = append(ids, claim.ID); c.Verb == Retire {
			g.set(claim, Retired, Finding{Observation: c.By + " retired it."})
		} else {
			g.accept(claim, c.By)
		}
	}
	return fmt.Sprintf("%s: %s.", map[Verb]string{Retire: "Retired", Accept: "Accepted"}[c.Verb], list(ids))
}

// accept verifies a parked claim on a person's word or, if it waits with a new probe, lets that take over.
func (g *Goal) accept(c *Claim, who string) {
	proposal := c.Proposal
	if proposal == (Proposal{}) {
		g.set(c, Verified, Finding{Observation: who + " vouches for it."})
		c.Vouched = who
		return
	}
	c.Kind, c.Replaced = proposal.Kind, true
	c.Finding.Observation = who + " agreed to its new probe."
	g.set(c, Verified, c.Finding)
	c.Control, g.Replayed = proposal.Control, Candidate{}
	g.Replacements = append(g.Replacements, Outdated{c.ID, proposal.Reason})
}
