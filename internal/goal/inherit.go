package goal

import (
	"fmt"
	"slices"
)

// A Ref names a claim across goals.
type Ref struct {
	Goal        string `json:"goal"`
	Claim       string `json:"claim"`
	Regressions int    `json:"regressions,omitempty"` // how many it had had when the reference was made
}

func (r Ref) String() string { return r.Goal + "/" + r.Claim }

// LocalID is the id that the claim has in a goal that inherits it.
func (r Ref) LocalID() string { return r.Goal + "." + r.Claim }

// A Proposal is a new probe for a merged goal's claim. It has passed its controls, and waits for a person.
type Proposal struct {
	Reason  string `json:"reason"`
	Kind    Kind   `json:"kind"`
	Control string `json:"control"`
}

// Inherit takes on a merged goal's claim that does not hold on the head candidate, as a regression of this goal's own.
// A merged claim that holds is replayed too, but leaves no trace here.
func (g *Goal) Inherit(from Ref, original Claim, kind Kind, f Finding) {
	if g.Claim(from.LocalID()) == nil {
		g.Claims = append(g.Claims, Claim{ID: from.LocalID(), Text: original.Text, Steps: original.Steps})
	}
	c := g.Claim(from.LocalID())
	c.Origin, c.Kind, c.Replaced, c.Merged = from, kind, false, ""
	g.set(c, Regressed, f)
	c.Control, c.Good = original.Control, g.Base
	c.Regressions++
}

func (g *Goal) propose(c *Claim, v Verdict, reason string) bool {
	v.Finding.Observation = fmt.Sprintf("This claim of goal %s has a new probe, to which a person must agree. The Developer's reason: %s", c.Origin.Goal, reason)
	g.set(c, Parked, v.Finding)
	control, _ := Admit(v.Kind, v.Trial)
	c.Proposal = Proposal{Reason: reason, Kind: v.Kind, Control: control}
	return true
}

// Overrides returns the merged goal's claim that c takes the place of once its own goal is merged, if any.
func (c Claim) Overrides() (Ref, bool) {
	return Ref{Goal: c.Origin.Goal, Claim: c.Origin.Claim}, c.Origin.Goal != "" && (c.Replaced || c.Status == Retired || c.Vouched != "")
}

// Overrides reports whether one of the goal's claims takes the place of a merged goal's.
func (g *Goal) Overrides(original Ref) bool {
	return slices.ContainsFunc(g.Claims, func(c Claim) bool {
		ref, ok := c.Overrides()
		return ok && ref == original
	})
}

// ToMend returns the claims that have regressed on the default branch and that an issue owns.
func ToMend(goals []*Goal, issue int) []Ref {
	var refs []Ref
	for _, g := range goals {
		for _, c := range g.Claims {
			if c.Guilty != "" && g.Issue != issue && g.IssueOf(c) == issue {
				refs = append(refs, Ref{Goal: g.ID, Claim: c.ID, Regressions: c.Regressions})
			}
		}
	}
	return refs
}

// Unmended returns those of refs that the goal has not taken on.
func (g *Goal) Unmended(refs []Ref) []Ref {
	return slices.DeleteFunc(slices.Clone(refs), func(r Ref) bool {
		c := g.Claim(r.LocalID())
		return c != nil && c.Origin == r
	})
}

// noteToMend makes a new goal a repair, if its issue owns regressed claims. It then needs no Initializer.
func (g *Goal) noteToMend(refs []Ref) {
	if g.Repair = g.Repair || g.Initialized == "" && len(refs) > 0; g.Repair {
		g.ToMend = g.Unmended(refs)
	}
}

// BeginRepair readies a goal that has just inherited the claims in ToMend. setup is their goal's script.
func (g *Goal) BeginRepair(setup string) {
	g.Base.Setup, g.Head.Setup = setup, setup
	g.Size, g.ToMend, g.Stalls, g.Replayed = Fix, nil, 0, Candidate{}
	if g.Initialized == "" {
		g.Initialized, g.Sound = g.Spec, g.Head
	}
}
