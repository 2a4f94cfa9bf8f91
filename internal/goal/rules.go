package goal

import "slices"

// Rules are the settings that change what a goal does next. The zero value is Harness-of-Harness, with no merge and no hold.
type Rules struct {
	Merge      MergeRule `json:"merge,omitempty"`
	Hold       bool      `json:"hold,omitempty"`       // a person approves the claims before any code is written
	Contract   bool      `json:"contract,omitempty"`   // the Developer and QA agree on criteria before new work
	QAAtEnd    bool      `json:"qa_at_end,omitempty"`  // QA waits until every claim has been built
	Priorities int       `json:"priorities,omitempty"` // in one loop; 0 for [MaxPriorities]
	Without    []Part    `json:"without,omitempty"`
}

// MergeRule says when Pawl merges its pull request.
type MergeRule string

// The times to merge.
const (
	Never    MergeRule = "never"
	WhenDone MergeRule = "done"
	EachLoop MergeRule = "each-loop"
)

// A Part is a part of the loop that can be left out, to measure what it is worth.
type Part string

// The parts that can be left out.
const (
	PlanUpdates  Part = "plan-updates" // every loop repeats the first plan
	PlanEvidence Part = "evidence"     // the Planner is told nothing of what QA found
	WarmStart    Part = "warm-start"   // every Developer starts from base
)

// Has reports whether a part is in use.
func (r Rules) Has(p Part) bool { return !slices.Contains(r.Without, p) }

// MostPriorities is how many pieces of work a loop may take on.
func (r Rules) MostPriorities() int {
	if r.Priorities == 0 {
		return MaxPriorities
	}
	return r.Priorities
}

// Unbuilt reports whether a claim is work that no Developer has taken up since QA last looked.
func (c Claim) Unbuilt() bool { return c.Open() && !c.Built }

// Built returns the claims that wait for QA's next round.
func (g *Goal) Built() []Claim { return g.Where(func(c Claim) bool { return c.Open() && c.Built }) }

// Due returns the ids of the claims that QA owes a record: those planned since it last looked.
func (g *Goal) Due() []string {
	ids := g.Plan.Claims()
	return append(ids, slices.DeleteFunc(IDs(g.Built()), func(id string) bool { return slices.Contains(ids, id) })...)
}

// reviewDue reports whether QA should see the frozen candidate. It always sees the last that the limit on loops allows.
func (g *Goal) reviewDue() bool {
	planned := g.Plan.Claims()
	return !g.Rules.QAAtEnd || len(g.Outdated) > 0 || g.Budget.loopsLeft() <= 0 ||
		!slices.ContainsFunc(g.Claims, func(c Claim) bool { return c.Unbuilt() && c.Kind != Keep && !slices.Contains(planned, c.ID) })
}

// Defer ends a loop that QA does not see. Stalls and attempts count only in QA's rounds.
func (g *Goal) Defer() {
	for _, id := range g.Plan.Claims() {
		g.Claim(id).Built = true
	}
	g.endLoop()
}

// Repeated returns the last plan again, less the claims that no plan may name any more.
func (g *Goal) Repeated() Plan {
	p := g.Plan
	p.Priorities = slices.Clone(p.Priorities)
	for i := range p.Priorities {
		p.Priorities[i].Claims = slices.DeleteFunc(slices.Clone(p.Priorities[i].Claims), func(id string) bool { return !g.Claim(id).plannable() })
	}
	return p
}
