package goal

import (
	"fmt"
	"slices"
)

// A Request is a writer's review, or one of its comments. It becomes a claim, whose probe must fail on the commit that was reviewed.
type Request struct {
	ID       int64  `json:"id"`
	Pull     int    `json:"pull"`
	Thread   int64  `json:"thread,omitempty"` // the first comment of its thread; 0 for a review's own text
	By       string `json:"by"`
	Declined bool   `json:"declined,omitempty"` // the Planner or QA found that it asks for no change
}

// ClaimID is the id of the request's claim.
func (r Request) ClaimID() string { return fmt.Sprint("review-", r.ID) }

// An Ask is a request with its words.
type Ask struct {
	Request
	Text     string
	Reviewed string // the commit
}

// Reviews are what writers have said in review of the goal's pull request.
type Reviews struct {
	Pull     int
	Asks     []Ask
	Objected bool // someone has requested changes, and has not approved since
}

// noteReviews makes a claim of each new request, and reports whether that brings work. A request that is deleted or dismissed needs none.
func (g *Goal) noteReviews(r *Reviews) (work bool) {
	if r == nil || g.Initialized == "" {
		return false
	}
	for _, a := range r.Asks {
		if c := g.Claim(a.ClaimID()); c == nil && len(g.Claims) < MaxClaims {
			reviewed := Candidate{Commit: a.Reviewed, Setup: g.Head.Setup}
			g.Claims, work = append(g.Claims, Claim{ID: a.ClaimID(), Kind: Document, Text: a.Text, Status: Untested, Request: a.Request, Base: reviewed}), true
		} else if c != nil && !c.Settled() && c.Text != a.Text {
			c.Text, c.Attempts, work = a.Text, 0, true
			g.set(c, Untested, Finding{Observation: "The reviewer changed the request."})
		}
	}
	for i := range g.Claims {
		c := &g.Claims[i]
		if c.Request.Pull == r.Pull && !c.Settled() && !slices.ContainsFunc(r.Asks, func(a Ask) bool { return a.ID == c.Request.ID }) {
			g.set(c, Retired, Finding{Observation: "The reviewer's request was withdrawn."})
		}
	}
	return work
}

// A Decline is the Planner's word that a reviewer's comment asks for no change.
type Decline struct {
	ClaimID string `json:"claim_id"`
	Reply   string `json:"reply"`
}

// Decline retires the requests that a checked plan finds to ask for nothing.
func (g *Goal) Decline(declines []Decline) {
	for _, d := range declines {
		g.decline(g.Claim(d.ClaimID), Finding{Observation: d.Reply})
	}
}

func (g *Goal) decline(c *Claim, f Finding) {
	c.Request.Declined = true
	g.set(c, Retired, f)
}

// Requested reports whether the claim is a reviewer's request.
func (c Claim) Requested() bool { return c.Request.ID != 0 }

// Urgent returns the claims that a plan must take up before any other: regressions, and reviewers' requests.
func (g *Goal) Urgent() []Claim {
	return append(g.With(Regressed), g.Where(func(c Claim) bool { return c.Requested() && c.Unbuilt() && c.Status != Regressed })...)
}

// BaseOf returns the commit on which the probe of a claim, if it is about a change, must fail.
func (g *Goal) BaseOf(id string) Candidate {
	if c := g.Claim(id); c != nil && c.Base != (Candidate{}) {
		return c.Base
	}
	return g.Base
}
