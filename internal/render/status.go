package render

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
)

// Status is what pawl status --json prints.
type Status struct {
	Goals []GoalStatus `json:"goals"`
}

// GoalStatus is one goal in a Status.
type GoalStatus struct {
	ID     string        `json:"id"`
	Title  string        `json:"title"`
	State  goal.State    `json:"state"`
	Loops  int           `json:"loops"`
	Branch string        `json:"branch"`
	Head   string        `json:"head"`
	Next   goal.Step     `json:"next"`
	Remedy string        `json:"remedy,omitempty"`
	Spent  goal.Spend    `json:"spent"`
	Limits goal.Limits   `json:"limits"`
	Claims []ClaimStatus `json:"claims"`
}

// ClaimStatus is one claim in a GoalStatus.
type ClaimStatus struct {
	ID          string      `json:"id"`
	Kind        goal.Kind   `json:"kind"`
	Claim       string      `json:"claim"`
	Status      goal.Status `json:"status"`
	Regressions int         `json:"regressions"`
	Issue       int         `json:"issue,omitempty"`
}

// StatusOf describes goals for a program.
func StatusOf(goals []*goal.Goal, now time.Time) Status {
	s := Status{Goals: []GoalStatus{}}
	for _, g := range goals {
		status := GoalStatus{
			ID: g.ID, Title: g.Title, State: g.State, Loops: g.Loop, Branch: g.Branch, Head: g.Head.Commit,
			Next: goal.Next(g, now), Remedy: remedy(g), Spent: g.Budget.Spent, Limits: g.Budget.Limits, Claims: []ClaimStatus{},
		}
		for _, c := range g.Claims {
			status.Claims = append(status.Claims, ClaimStatus{c.ID, c.Kind, c.Text, c.Status, c.Regressions, g.IssueOf(c)})
		}
		s.Goals = append(s.Goals, status)
	}
	return s
}

// remedy says what a person can do for a goal that has stopped, or "".
func remedy(g *goal.Goal) string {
	switch {
	case g.State != goal.Paused || !strings.Contains(strings.ToLower(g.Halt.Remedy), "continue"):
		return g.Halt.Remedy
	case g.Issue != 0:
		return g.Halt.Remedy + " To continue, comment `/pawl continue` on the issue."
	case !g.Local():
		return g.Halt.Remedy + " To continue, comment `/pawl continue` on its issue or pull request."
	}
	return g.Halt.Remedy + " To continue, run pawl continue " + g.ID + ", and then the goal."
}

// Summary says, for a terminal, where a goal stands and what comes next.
func Summary(g *goal.Goal, now time.Time) string {
	next := goal.Next(g, now)
	lines := []string{fmt.Sprintf("Goal %s is %s after %s: %s (%s).", g.ID, g.State, goal.Count(g.Loop, "loop"), g.Tally(), g.Budget.Spent)}
	switch {
	case next.Action != goal.Rest:
		lines = append(lines, fmt.Sprintf("Next: %s, because %s.", next.Action, next.Reason))
	case g.State == goal.Done && g.Merge.Commit == "":
		lines = append(lines, fmt.Sprintf("Next: nothing, because %s. The work is on %s.", next.Reason, g.Branch))
	default:
		lines = append(lines, "Next: nothing, because "+strings.TrimSuffix(plain.Line(next.Reason), ".")+".", remedy(g))
	}
	if g.Estimate > 0 && g.State != goal.Done && g.State != goal.Cancelled {
		lines = append(slices.DeleteFunc(lines, func(l string) bool { return l == "" }), Estimate(g))
	}
	return plain.Log(strings.TrimSpace(strings.Join(lines, "\n"))) + "\n"
}

// Table is a Summary followed by the goal's claims.
func Table(g *goal.Goal, now time.Time) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, c := range g.With(goal.Statuses()...) {
		fmt.Fprintf(table, "  %s\t%s\t%s\n", standing(c), c.ID, plain.Clip(c.Text, 100))
	}
	_ = table.Flush()
	return Summary(g, now) + plain.Log(b.String())
}

// standing is a claim's status, with what a reader should know of it. A judged claim always says so.
func standing(c goal.Claim) string {
	var notes []string
	if c.Vouched != "" {
		notes = append(notes, "vouched for")
	} else if c.Kind == goal.Judged {
		notes = append(notes, "judged")
	}
	if c.Regressions > 0 {
		notes = append(notes, goal.Count(c.Regressions, "regression"))
	}
	if len(notes) == 0 {
		return string(c.Status)
	}
	return fmt.Sprintf("%s (%s)", c.Status, strings.Join(notes, ", "))
}
