package role

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
)

// An excerpt is as many claims as a prompt has room for, and a count of the rest.
// It keeps a role's input bounded, however long the goal runs.
type excerpt struct {
	Shown []shown
	More  int
}

// shown is a claim with its texts cut to size.
type shown struct {
	goal.Claim
	Earlier string // how a regressed claim was verified
}

func (s shown) size() int {
	const markup = 40
	f := s.Finding
	n := markup + len(s.ID) + len(s.Text) + len(s.Earlier) + len(f.Observation) + len(f.UserImpact) + len(f.Recommended) + len(f.Output)
	for _, step := range s.Steps {
		n += len(step) + markup/4
	}
	return n
}

// fit shows claims in order until budget bytes are used. Once half is gone, the rest are only brief.
func fit(budget int, claims []goal.Claim, show func(goal.Claim) shown) excerpt {
	var e excerpt
	left := budget
	for i, c := range claims {
		s := show(c)
		if left < budget/2 {
			s = brief(c)
		}
		if left -= s.size(); left < 0 && i > 0 {
			e.More = len(claims) - i
			break
		}
		e.Shown = append(e.Shown, s)
	}
	return e
}

// overview is fit for a list that is to be chosen from: where the claims would not all fit, each is cut short, so that more do.
func overview(budget int, claims []goal.Claim) excerpt {
	if e := fit(budget, claims, brief); e.More == 0 {
		return e
	}
	short := slices.Clone(claims)
	for i := range short {
		short[i].Text = plain.Clip(short[i].Text, 100)
	}
	return fit(budget, short, brief)
}

func brief(c goal.Claim) shown {
	c.Text, c.Steps, c.Finding = plain.Line(c.Text), nil, goal.Finding{Score: c.Finding.Score}
	return shown{Claim: c}
}

func detailed(c goal.Claim) shown {
	s := brief(c)
	for _, step := range c.Steps[:min(len(c.Steps), 12)] {
		s.Steps = append(s.Steps, plain.Clip(step, 300))
	}
	if c.Status == goal.Verified {
		return s
	}
	f := c.Finding
	s.Finding = goal.Finding{
		Score: f.Score, Observation: plain.Clip(f.Observation, 800), UserImpact: plain.Clip(f.UserImpact, 300), Recommended: plain.Clip(f.Recommended, 600), Output: plain.Tail(f.Output, 600),
	}
	if i := slices.IndexFunc(c.History, func(e goal.Event) bool { return e.Status == goal.Verified }); i >= 0 {
		s.Earlier = fmt.Sprintf("verified in loop %d. %s", c.History[i].Loop, plain.Clip(c.History[i].Note, 300))
	}
	return s
}

// notes bounds one of the lists in QA's handoff.
func notes(all []string) []string {
	var kept []string
	for _, note := range all[:min(len(all), 5)] {
		kept = append(kept, plain.Clip(note, 300))
	}
	return kept
}

// latest orders claims by when their status last changed, newest first.
func latest(claims []goal.Claim) []goal.Claim {
	loop := func(c goal.Claim) int { return c.History[len(c.History)-1].Loop }
	slices.SortStableFunc(claims, func(a, b goal.Claim) int { return cmp.Compare(loop(b), loop(a)) })
	return claims
}

func claimsByID(g *goal.Goal, ids []string) []goal.Claim {
	return g.Where(func(c goal.Claim) bool { return slices.Contains(ids, c.ID) })
}

// first returns at most n items of a slice. Templates cannot call generic functions.
func first(n int, slice reflect.Value) reflect.Value { return slice.Slice(0, min(n, slice.Len())) }
