package goal

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// CheckInitialization holds the Initializer's answer to the rules.
func (g *Goal) CheckInitialization(a Initialization) Objections {
	var o Objections
	g.checkNew(a.Claims, 0, &o)
	if !slices.ContainsFunc(a.Claims, func(c NewClaim) bool { return c.Kind != Keep }) {
		o.soft("every claim is a keep, so nothing would be built; state what the spec asks to change")
	}
	return o
}

// checkNew objects to claims whose ids clash, and to more than a goal may have besides its others.
func (g *Goal) checkNew(claims []NewClaim, others int, o *Objections) {
	if total := len(claims) + others; total > MaxClaims {
		o.hard("there are %d claims; a goal may have %d at most", total, MaxClaims)
		return
	}
	seen := map[string]bool{}
	for _, c := range claims {
		if seen[strings.ToLower(c.ID)] {
			o.hard("two claims have the id %q; give each its own", c.ID)
		}
		seen[strings.ToLower(c.ID)] = true
		g.checkID(c.ID, o)
	}
}

// checkID objects to an id that was used up. Ids name files, so letter case does not tell two apart.
func (g *Goal) checkID(id string, o *Objections) {
	for _, c := range g.Claims {
		switch {
		case c.ID == id && c.Status == Retired:
			o.hard("claim %q is retired, and an id is never used again", id)
		case c.ID != id && strings.EqualFold(c.ID, id):
			o.hard("there is no claim %q; write its id exactly: %q", id, c.ID)
		}
	}
}

// Initialize takes the claims of a checked answer, and for a build, a judged claim for each criterion of the rubrics.
// After a change of spec, a claim that is restated word for word keeps its evidence,
// a reworded one must be proved again, and one left out is retired.
func (g *Goal) Initialize(a Initialization, setup string, rubrics ...Rubric) {
	g.Size = cmp.Or(a.Size, Build)
	var stated []Claim
	for _, n := range a.Claims {
		stated = append(stated, n.claim())
	}
	for _, r := range rubrics {
		if g.Size == Build {
			stated = append(stated, r.claims()...)
		}
	}
	kept := map[string]bool{}
	for _, fresh := range stated {
		kept[fresh.ID] = true
		g.restate(fresh)
	}
	for i := range g.Claims {
		if c := &g.Claims[i]; !kept[c.ID] && c.Status != Retired && c.Origin.Goal == "" && !c.Requested() {
			g.set(c, Retired, Finding{Observation: "The approved spec no longer asks for this."})
		}
	}
	if g.Initialized == "" {
		g.Base.Setup, g.Replayed.Setup, g.Sound.Setup = setup, setup, setup
	}
	g.Head.Setup, g.Initialized = cmp.Or(setup, g.Head.Setup), g.version()
	g.Phase, g.Contract, g.Stalls, g.Below, g.Best = Concluded, Contract{}, 0, 0, Best{}
	if g.unpark(); g.Size == Build {
		const claimsAPriority = 4 // for want of the Initializer's own guess; one more loop is for repairs
		g.Estimate = g.Loop + cmp.Or(a.Loops, 2+len(g.Where(Claim.Open))/(claimsAPriority*g.Rules.MostPriorities()))
	}
}

func (g *Goal) restate(fresh Claim) {
	switch c := g.Claim(fresh.ID); {
	case c == nil:
		g.Claims = append(g.Claims, fresh)
	case c.Status == Retired || c.Origin.Goal != "" || c.Requested(): // A person's decision or request, or another goal's claim.
	case c.Text != fresh.Text:
		c.Kind, c.Text, c.Steps, c.Threshold, c.Weight = fresh.Kind, fresh.Text, fresh.Steps, fresh.Threshold, fresh.Weight
		c.Attempts, c.HeldAtBase, c.Built, c.Merged = 0, false, false, ""
		g.set(c, Untested, Finding{Observation: "The spec changed, and so did this claim."})
	}
}

// version identifies the spec together with the guidance that has joined it.
func (g *Goal) version() string {
	if len(g.Guidance) == 0 {
		return g.Spec
	}
	return g.Spec + "+" + strconv.Itoa(len(g.Guidance))
}
