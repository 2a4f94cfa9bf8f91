package goal

import (
	"cmp"
	"slices"
	"strings"
)

// CheckInitialization holds the Initializer's answer to the rules.
func (g *Goal) CheckInitialization(a Initialization) Objections {
	var o Objections
	seen := map[string]bool{}
	for _, c := range a.Claims {
		if seen[strings.ToLower(c.ID)] {
			o.hard("two claims have the id %q; give each its own", c.ID)
		}
		seen[strings.ToLower(c.ID)] = true
		g.checkID(c.ID, &o)
	}
	if len(a.Claims) > MaxClaims {
		o.hard("there are %d claims; a goal may have %d at most", len(a.Claims), MaxClaims)
	}
	if !slices.ContainsFunc(a.Claims, func(c NewClaim) bool { return c.Kind != Keep }) {
		o.soft("every claim is a keep, so nothing would be built; state what the spec asks to change")
	}
	return o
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

// Initialize takes the claims of a checked answer. After a change of spec, a claim that is restated
// word for word keeps its evidence, a reworded one must be proved again, and one left out is retired.
func (g *Goal) Initialize(a Initialization, setup string) {
	stated := map[string]bool{}
	for _, n := range a.Claims {
		stated[n.ID] = true
		fresh := Claim{ID: n.ID, Kind: cmp.Or(n.Kind, Change), Text: n.Text, Steps: n.Steps, Status: Untested}
		switch c := g.Claim(n.ID); {
		case c == nil:
			g.Claims = append(g.Claims, fresh)
		case c.Text != n.Text:
			c.Kind, c.Text, c.Steps, c.Attempts, c.HeldAtBase = fresh.Kind, n.Text, n.Steps, 0, false
			g.set(c, Untested, Finding{Observation: "The spec changed, and so did this claim."})
		}
	}
	for i := range g.Claims {
		if c := &g.Claims[i]; !stated[c.ID] && c.Status != Retired {
			g.set(c, Retired, Finding{Observation: "The approved spec no longer asks for this."})
		}
	}
	if g.Initialized == "" {
		g.Base.Setup, g.Replayed.Setup, g.Sound.Setup = setup, setup, setup
	}
	g.Head.Setup = cmp.Or(setup, g.Head.Setup)
	g.Size, g.Initialized = cmp.Or(a.Size, Build), g.Spec
	g.Phase, g.Stalls, g.Below, g.Best = Concluded, 0, 0, Best{}
}
