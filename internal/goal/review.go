package goal

import (
	"cmp"
	"slices"
	"strings"
)

// A Verdict is one of QA's records, with what Pawl found when it tested the record.
type Verdict struct {
	Record  Record
	Kind    Kind // the kind of claim that the record is held to
	Claimed bool // QA calls the claim verified
	Trial   Trial
	Finding Finding
}

// Refusal returns why a claimed verification does not stand, or "".
func (v Verdict) Refusal() string {
	switch {
	case !v.Claimed:
		return ""
	case v.Kind == Judged && len(v.Finding.Files) == 0:
		return "it cites no captured file, and a judged claim needs one"
	case v.Kind == Judged && v.Finding.Score == 0:
		return "it has no score"
	case v.Kind == Judged:
		return ""
	}
	_, refusal := Admit(v.Kind, v.Trial)
	return refusal
}

// A Review gathers QA's verdicts over the answers of one loop. A later verdict on a claim
// replaces an earlier one, so an answer that is sent back need only mend what was refused.
type Review struct {
	Verdicts []Verdict
	Handoff  Handoff
}

// Add takes in the tested verdicts and the handoff of one answer.
func (r *Review) Add(verdicts []Verdict, h Handoff) {
	for _, v := range verdicts {
		if i := r.index(v.Record.ClaimID); i >= 0 {
			r.Verdicts[i] = v
		} else {
			r.Verdicts = append(r.Verdicts, v)
		}
	}
	if len(h.Preserve)+len(h.Update)+len(h.Validate) > 0 {
		r.Handoff = h
	}
}

func (r *Review) index(id string) int {
	return slices.IndexFunc(r.Verdicts, func(v Verdict) bool { return strings.EqualFold(v.Record.ClaimID, id) })
}

// Examine holds QA's answer to the rules, and returns the verdicts that Pawl must now test.
// It leaves out QA's approval of claims that replay has already settled.
func (g *Goal) Examine(a Report) ([]Verdict, Objections) {
	var (
		verdicts []Verdict
		o        Objections
		seen     = map[string]bool{}
		total    = len(g.Claims)
	)
	for i, r := range slices.Concat(a.Verified, a.Gaps) {
		if seen[strings.ToLower(r.ClaimID)] {
			o.hard("claim %q has two records; give it one, verified or gap", r.ClaimID)
		}
		seen[strings.ToLower(r.ClaimID)] = true
		g.checkID(r.ClaimID, &o)
		c := g.Claim(r.ClaimID)
		if c == nil {
			total++
			if strings.TrimSpace(r.Claim) == "" {
				o.hard(`there is no claim %q; use an existing id exactly, or state the new claim in "claim"`, r.ClaimID)
			}
		}
		v := Verdict{
			Record: r, Kind: g.kindFor(c, r), Claimed: i < len(a.Verified) && !r.Uncheckable && !r.NoChange,
			Finding: Finding{Observation: r.Observation, UserImpact: r.UserImpact, Recommended: r.Recommended, Score: r.Score},
		}
		if v.Kind == Judged && r.Score > 0 && r.Score < threshold(c) {
			v.Claimed = false // It is a gap. Sending it back would only ask for a higher score.
		}
		if g.hears(c, v) {
			verdicts = append(verdicts, v)
		}
	}
	if total > MaxClaims {
		o.hard("these records would make %d claims; a goal may have %d at most", total, MaxClaims)
	}
	return verdicts, o
}

// hears reports whether a verdict can bear on its claim. It cannot overrule a person, and its approval adds nothing
// to a working probe unless the Developer has called that outdated.
func (g *Goal) hears(c *Claim, v Verdict) bool {
	switch {
	case c == nil:
		return true
	case c.Vouched != "", c.Origin.Goal != "" && !c.Bound():
		return false
	}
	return !v.Claimed || !c.Bound() || g.outdated(c.ID) != nil && v.Record.Probe != ""
}

// kindFor returns the kind that a record is held to. QA cannot ease a claim's controls: all it may say
// is that a change, not yet proved, already held at base. Behaviour from before base that a new probe redefines is a change.
func (g *Goal) kindFor(c *Claim, r Record) Kind {
	switch {
	case c == nil:
		return cmp.Or(r.Kind, Change)
	case c.Requested() && r.Kind == Change: // The stricter kind, whose probe outlives the merge.
		return Change
	case c.Kind == Change && r.Kind == Keep && !c.Requested() && (!c.Bound() || c.Merged != ""):
		return Keep
	case c.Kind == Keep && r.Kind == Change && g.outdated(c.ID) != nil:
		return Change
	}
	return c.Kind
}

// HeldToFormer reports whether a claim's new probe counts only if its former one passes too.
func (g *Goal) HeldToFormer(id string) bool {
	c := g.Claim(id)
	return c != nil && c.Former && g.outdated(id) == nil
}

// ProbeReplaced reports whether a claim's probe has ever been replaced.
func (g *Goal) ProbeReplaced(id string) bool {
	return slices.ContainsFunc(g.Replacements, func(o Outdated) bool { return o.ClaimID == id })
}

func (g *Goal) outdated(id string) *Outdated {
	if i := slices.IndexFunc(g.Outdated, func(o Outdated) bool { return o.ClaimID == id }); i >= 0 {
		return &g.Outdated[i]
	}
	return nil
}

// CheckReview objects to refused evidence, and to planned claims that QA passed over.
func (g *Goal) CheckReview(r Review) Objections {
	var o Objections
	for _, v := range r.Verdicts {
		switch refusal := v.Refusal(); {
		case refusal == "":
		case v.Kind == Judged:
			o.soft("the record for %q was refused: %s", v.Record.ClaimID, refusal)
		case v.Finding.Output == "":
			o.soft("the probe for %q was refused: %s", v.Record.ClaimID, refusal)
		default:
			o.soft("the probe for %q was refused: %s. It printed:\n%s", v.Record.ClaimID, refusal, v.Finding.Output)
		}
	}
	for _, id := range g.Due() {
		if c := g.Claim(id); c.Open() && !c.Bound() && r.index(id) < 0 {
			o.soft("the planned claim %q has no record", id)
		}
	}
	for _, c := range g.With(Verified) {
		if c.Kind == Judged && c.Vouched == "" && r.index(c.ID) < 0 {
			o.soft("the judged claim %q has no record; no probe holds it, so score it on every candidate", c.ID)
		}
	}
	return o
}

// WouldSettle reports whether the review, as it stands, leaves no claim open.
func (g *Goal) WouldSettle(r Review) bool {
	return !slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return !v.Claimed || v.Refusal() != "" }) &&
		!slices.ContainsFunc(g.Claims, func(c Claim) bool { return !c.Settled() && r.index(c.ID) < 0 })
}
