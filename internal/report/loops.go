package report

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
)

// A loop is one column of the grid.
type loop struct {
	goal.LoopSummary
	Ended       bool
	Plan        goal.Plan
	Verdict     goal.QAStatus
	Blockers    []goal.Blocker
	Regressions int
	statuses    map[string]goal.Status // by claim id, as the loop's evidence has them; nil without evidence
}

// Total is what all roles had spent by the loop's end.
func (l loop) Total() (total goal.Spend) {
	for _, spent := range l.Spent {
		total = total.Plus(spent)
	}
	return total
}

// loops returns a goal's loops from the first, with the one under way.
func (a *archive) loops(g *goal.Goal) []loop {
	loops, paths := make([]loop, g.Loop), ledger.Paths(g.ID)
	exists := func(n int) bool { return n >= 1 && n <= len(loops) }
	for _, summary := range g.Loops {
		if exists(summary.Loop) {
			loops[summary.Loop-1] = loop{LoopSummary: summary, Ended: true}
		}
	}
	for i := range loops {
		l := &loops[i]
		l.Loop = i + 1
		_ = json.Unmarshal([]byte(a.contents[paths.Plan(l.Loop)]), &l.Plan) // A loop with no plan to read still has its row.
		var e goal.Evidence
		if json.Unmarshal([]byte(a.contents[paths.Evidence(l.Loop)]), &e) == nil {
			l.Verdict, l.Blockers, l.statuses = e.QAStatus, e.Blockers, e.Statuses(g.Claims)
		}
	}
	for _, c := range g.Claims {
		for _, e := range c.History {
			if e.Status == goal.Regressed && exists(e.Loop) && !guarded(g, e) {
				loops[e.Loop-1].Regressions++
			}
		}
	}
	return loops
}

// guarded reports whether an event happened on the default branch. It then carries the number of a loop that had no part in it.
func guarded(g *goal.Goal, e goal.Event) bool {
	return strings.HasPrefix(e.Log, ledger.Paths(g.ID).File("guard/"))
}

// A span is loops in a row that left a claim with the same status.
type span struct {
	Status       goal.Status
	From, Length int
}

func (s span) String() string {
	if s.Length == 1 {
		return fmt.Sprintf("loop %d: %s", s.From, s.Status)
	}
	return fmt.Sprintf("loops %d to %d: %s", s.From, s.From+s.Length-1, s.Status)
}

// spans returns a claim's row of the grid. A loop's evidence has the last word, since a claim's history does not tell
// what happened during a loop from what happened after it, and does not show a loop whose setup failed.
func spans(c goal.Claim, loops []loop) []span {
	var row []span
	for _, l := range loops {
		status, recorded := l.statuses[c.ID]
		switch latest := c.StatusAfter(l.Loop); {
		case recorded:
		case l.statuses == nil || latest == goal.Retired:
			status = latest
		default:
			status = goal.Untested
		}
		if n := len(row) - 1; n >= 0 && row[n].Status == status {
			row[n].Length++
		} else {
			row = append(row, span{status, l.Loop, 1})
		}
	}
	return row
}

// maxRoomy is the most loops whose cells have room for a sign each, even on a phone.
const maxRoomy = 16

// ruler returns the labels over the grid, each at the first of the loops that it spans.
func ruler(loops int) []span {
	step := 1
	if loops > maxRoomy {
		step = (loops + 49) / 50 * 5
	}
	var marks []span
	for from := 1; from <= loops; from += step {
		marks = append(marks, span{From: from, Length: min(step, loops-from+1)})
	}
	return marks
}
