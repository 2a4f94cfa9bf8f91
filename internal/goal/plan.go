package goal

import (
	"slices"
	"strconv"
)

// MaxPriorities is the most pieces of work that one loop may take on.
const MaxPriorities = 3

// Tracked is a priority as it lives on from loop to loop. On GitHub it is one sub-issue.
type Tracked struct {
	Number     int    `json:"number"`
	Title      string `json:"title"`
	Target     string `json:"target,omitempty"`
	Validation string `json:"validation,omitempty"`
	Loop       int    `json:"loop"` // the last loop that planned it
}

// PriorityLink is the key of a tracked priority's link.
func PriorityLink(number int) string { return "priority-" + strconv.Itoa(number) }

// CheckPlan holds the Planner's answer to the rules.
// A plan that declines all the work that there is needs no priority.
func (g *Goal) CheckPlan(p Plan) Objections {
	var o Objections
	for _, d := range p.Declined {
		if c := g.Claim(d.ClaimID); c == nil || !c.Requested() || c.Status != Untested {
			o.hard("declined names %q, which is not a reviewer's new request", d.ClaimID)
			return o
		}
	}
	after := *g
	after.Claims = slices.Clone(g.Claims)
	if after.Decline(p.Declined); len(p.Declined) > 0 && len(p.Priorities)+len(after.Where(Claim.Open))+len(g.Blockers) == 0 {
		return nil
	}
	return after.checkWork(p)
}

func (g *Goal) checkWork(p Plan) Objections {
	var o Objections
	if n := len(p.Priorities); n < 1 || n > g.Rules.MostPriorities() {
		o.hard("the plan has %d priorities; give 1 to %d", n, g.Rules.MostPriorities())
		return o
	}
	for _, priority := range p.Priorities {
		g.checkPriority(priority, &o)
	}
	for _, id := range p.Preservation {
		if g.Claim(id) == nil {
			o.hard("the preservation gate names %q, which is not a claim's id", id)
		}
	}
	if o.Fatal() || !g.Rules.Has(PlanEvidence) { // The other objections would give the evidence away.
		return o
	}
	g.checkOrder(p.Priorities, &o)
	if len(g.Blockers) == 0 && !slices.ContainsFunc(p.Claims(), func(id string) bool { return g.Claim(id).Unbuilt() || g.Claim(id).Status == Regressed }) {
		o.soft("every planned claim is already built or verified; plan from these: %s", list(IDs(g.Where(Claim.Unbuilt))))
	}
	return o
}

func (g *Goal) checkPriority(p Priority, o *Objections) {
	if len(p.Claims) == 0 && len(g.Blockers) == 0 {
		o.hard("priority %q names no claim; list the claims that it will make hold", p.Title)
	}
	for _, id := range p.Claims {
		switch c := g.Claim(id); {
		case c == nil:
			o.hard("priority %q names %q, which is not a claim's id", p.Title, id)
		case !c.plannable():
			o.hard("priority %q names %q, which is %s; plan other work", p.Title, id, c.Status)
		}
	}
}

// checkOrder objects to new work that comes before a blocker, a regression or a reviewer's request.
func (g *Goal) checkOrder(priorities []Priority, o *Objections) {
	if len(g.Blockers) > 0 && !g.unblocks(priorities[0]) {
		o.hard("a blocker stands (%s), so the first priority must remove it; name %q in its blockers", g.Blockers[0].Reason, g.Blockers[0].ID)
		return
	}
	waiting := IDs(g.Urgent())
	for i, p := range priorities {
		before := len(waiting)
		waiting = slices.DeleteFunc(waiting, func(id string) bool { return slices.Contains(p.Claims, id) })
		forBlocker := len(g.Blockers) > 0 && (i == 0 || len(p.Claims) == 0 || len(p.Blockers) > 0)
		if before > 0 && len(waiting) == before && !forBlocker {
			o.hard("priority %q comes before the regressed or requested claims (%s); plan all of those first", p.Title, list(waiting))
			return
		}
	}
}

// unblocks reports whether a priority is about a blocker: it says so, or it returns to the work that is blocked.
func (g *Goal) unblocks(p Priority) bool {
	return len(p.Blockers) > 0 || len(p.Claims) == 0 ||
		slices.ContainsFunc(p.Claims, func(id string) bool { return g.Claim(id).Owner != 0 })
}

// Claims returns the ids of the planned claims, each once.
func (p Plan) Claims() []string {
	var ids []string
	for _, priority := range p.Priorities {
		for _, id := range priority.Claims {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// Begin starts the next loop with a checked plan.
func (g *Goal) Begin(p Plan) {
	g.Loop++
	g.Plan, g.Phase, g.Restored = p, Planned, false
	g.Budget.Spent.Loops++
	if g.Rules.Contract && slices.ContainsFunc(p.Claims(), func(id string) bool {
		c := g.Claim(id)
		return c.Owner == 0 && c.Open() && c.Origin.Goal == "" && !c.Requested()
	}) {
		g.Contract = Contract{Round: 1}
	}
	for _, priority := range p.Priorities {
		g.track(priority)
	}
}

// track finds a priority again by its claims, or starts tracking it.
func (g *Goal) track(p Priority) {
	number := g.trackedAs(p)
	if number == 0 {
		number = len(g.Priorities) + 1
		g.Priorities = append(g.Priorities, Tracked{Number: number, Title: p.Title})
	}
	if t := &g.Priorities[number-1]; t.Loop != g.Loop {
		t.Target, t.Validation, t.Loop = p.Target, p.Validation, g.Loop
	}
	for _, id := range p.Claims {
		if c := g.Claim(id); c.Owner == 0 {
			c.Owner = number
		}
	}
}

// trackedAs returns the number of the tracked priority that p continues, or 0.
func (g *Goal) trackedAs(p Priority) int {
	if len(p.Claims) == 0 { // All work on blockers alone shares one priority, which owns no claim.
		return 1 + slices.IndexFunc(g.Priorities, func(t Tracked) bool { return len(g.Owned(t)) == 0 })
	}
	owner, unowned := 0, false
	for _, id := range p.Claims {
		c := g.Claim(id)
		if c.Owner != 0 && c.Open() {
			return c.Owner
		}
		owner, unowned = max(owner, c.Owner), unowned || c.Owner == 0
	}
	if unowned { // New work does not reopen an issue whose claims all hold.
		return 0
	}
	return owner
}

// Owned returns the claims that a tracked priority owns.
func (g *Goal) Owned(t Tracked) []Claim {
	return g.Where(func(c Claim) bool { return c.Owner == t.Number })
}

// Finished reports whether a tracked priority needs no more work.
func (g *Goal) Finished(t Tracked) bool {
	owned := g.Owned(t)
	if len(owned) == 0 {
		return len(g.Blockers) == 0
	}
	return !slices.ContainsFunc(owned, func(c Claim) bool { return !c.Settled() })
}
