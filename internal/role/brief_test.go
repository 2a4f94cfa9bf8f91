package role

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/goal"
)

// crowded returns a goal with n wordy claims in every status.
func crowded(n int) *goal.Goal {
	g := goal.New("1", "base", time.Time{})
	words := strings.Repeat("word ", 2000)
	statuses := []goal.Status{goal.Verified, goal.Gap, goal.Regressed, goal.Untested, goal.Parked}
	for i := range n {
		status := statuses[i%len(statuses)]
		g.Claims = append(g.Claims, goal.Claim{
			ID: fmt.Sprint("claim-", i), Kind: goal.Change, Text: words[:200], Steps: []string{words[:100]}, Status: status,
			Finding: goal.Finding{Observation: words, Output: words}, History: []goal.Event{{Loop: i, Status: status, Note: words}},
		})
		g.Handoff.Update = append(g.Handoff.Update, words)
	}
	g.Begin(goal.Plan{Priorities: []goal.Priority{{Title: "An earlier plan", Claims: []string{"claim-1"}}}})
	return &g
}

func prompt(t *testing.T, b Brief) string {
	t.Helper()
	text, err := b.Prompt()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestPlannerInputIsBounded(t *testing.T) {
	text := prompt(t, Brief{Role: goal.Planner, Goal: crowded(2000)})
	if len(text) > 32<<10 || !strings.Contains(text, " more.") || strings.Contains(text, "An earlier plan") {
		t.Errorf("the prompt has %d bytes:\n%s", len(text), text)
	}
}

func TestStablePartComesFirst(t *testing.T) {
	for _, r := range goal.Roles() {
		var starts []string
		for _, g := range []*goal.Goal{crowded(5), crowded(50)} {
			g.Loop = len(g.Claims)
			text := prompt(t, Brief{Role: r, Goal: g, Spec: "THE SPEC", Addition: "OUR WORDS", Notes: fmt.Sprint(g.Loop)})
			start, _, _ := strings.Cut(text, "THE SPEC")
			starts = append(starts, start)
		}
		if starts[0] != starts[1] || !strings.Contains(starts[0], "OUR WORDS") {
			t.Errorf("the prompt of %s differs before the spec", r.The())
		}
	}
}

func TestExampleAnswersFitTheirSchemas(t *testing.T) {
	example := regexp.MustCompile("(?s)```json\n(.*?)```")
	for _, r := range goal.Roles() {
		text := example.FindStringSubmatch(prompt(t, Brief{Role: r, Goal: crowded(5)}))[1]
		if _, o := decode[goal.Report](r, text); len(o) > 0 {
			t.Errorf("the example for %s: %v", r.The(), o)
		}
	}
}
