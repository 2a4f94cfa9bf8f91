package goal

import (
	"cmp"
	"slices"
)

// MaxRounds is how often the Developer may propose a contract in one loop.
const MaxRounds = 3

// A Contract is the talk, before any code, of what done means for this loop's plan.
type Contract struct {
	Round    int       `json:"round"`
	Proposed bool      `json:"proposed,omitempty"` // this round's criteria wait for QA
	Criteria []Term    `json:"criteria,omitempty"`
	Disputes []Dispute `json:"objections,omitempty"` // to the last round's
}

// A Term is one thing that must hold for a priority to be done, with the steps that will check it.
type Term struct {
	NewClaim
	Priority int `json:"priority"` // from 1
}

// An Offer is the Developer's answer in a round.
type Offer struct {
	Criteria []Term `json:"criteria"`
}

// An Assent is QA's answer in a round. With no objection, the two agree.
type Assent struct {
	Disputes []Dispute `json:"objections"`
}

// A Dispute is QA's objection to one criterion or, with no id, to what the criteria leave out.
type Dispute struct {
	ID     string `json:"id,omitempty"`
	Reason string `json:"reason"`
}

// CheckOffer holds proposed criteria to the rules.
func (g *Goal) CheckOffer(a Offer) Objections {
	var o Objections
	claims := make([]NewClaim, len(a.Criteria))
	for i, c := range a.Criteria {
		if claims[i] = c.NewClaim; g.Claim(c.ID) != nil {
			o.hard("there is already a claim %q; give the criterion an id of its own", c.ID)
		}
		if c.Kind == Keep {
			o.hard("criterion %q is a keep; a contract is for what the work will add", c.ID)
		}
		if n := len(g.Plan.Priorities); c.Priority > n {
			o.hard("criterion %q is for priority %d, and the plan has %d", c.ID, c.Priority, n)
		}
	}
	g.checkNew(claims, len(g.Claims), &o)
	return o
}

// Propose records a checked offer.
func (g *Goal) Propose(a Offer) {
	g.Contract.Criteria, g.Contract.Proposed = a.Criteria, true
}

// CheckAssent holds QA's objections to the rules.
func (g *Goal) CheckAssent(a Assent) Objections {
	var o Objections
	for _, d := range a.Disputes {
		if d.ID != "" && !slices.ContainsFunc(g.Contract.Criteria, func(c Term) bool { return c.ID == d.ID }) {
			o.hard("there is no criterion %q; use its id exactly, or leave the id out", d.ID)
		}
	}
	return o
}

// Agree takes QA's answer, and returns the ids of the criteria that became claims.
// When the rounds run out, the criteria that QA did not object to stand, and what it still misses joins the acceptance gate.
func (g *Goal) Agree(a Assent) (agreed []string) {
	if len(a.Disputes) > 0 && g.Contract.Round < MaxRounds {
		g.Contract.Round, g.Contract.Proposed, g.Contract.Disputes = g.Contract.Round+1, false, a.Disputes
		return nil
	}
	for _, c := range g.Contract.Criteria {
		if slices.ContainsFunc(a.Disputes, func(d Dispute) bool { return d.ID == c.ID }) || g.Claim(c.ID) != nil {
			continue
		}
		priority, claim := &g.Plan.Priorities[max(c.Priority, 1)-1], c.claim()
		claim.Owner = cmp.Or(g.trackedAs(*priority), len(g.Priorities))
		g.Claims, priority.Claims, agreed = append(g.Claims, claim), append(priority.Claims, c.ID), append(agreed, c.ID)
	}
	for _, d := range a.Disputes {
		if d.ID == "" {
			g.Plan.Acceptance = append(g.Plan.Acceptance, "QA will also look for this: "+d.Reason)
		}
	}
	g.Contract = Contract{}
	return agreed
}
