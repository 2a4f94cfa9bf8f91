package role

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/prompts"
)

// A Brief is what a role's prompt is made from. The template decides which parts the role sees.
type Brief struct {
	Role           goal.Role
	Goal           *goal.Goal
	Spec, Expanded string
	Addition       string      // the repository's own words for this role
	Guidelines     []Guideline // for roles that see code
	Absent         string      // what the checkout only points to, if anything
	Setup          string
	FixedSetup     bool // the configuration sets the script
	Notes          string
	Clashed        bool // the checkpoint conflicts with a person's push
	ProbeTimeout   time.Duration
	Browser        bool
	DesignGuide    string
	AIFeatures     bool
	Rubrics        []goal.Rubric // all that are known; see InUse

	Previous   string // the answer that was sent back
	Objections goal.Objections
	CutShort   string // why the last call ended early
}

// A Guideline is a file of instructions for agents, such as AGENTS.md.
type Guideline struct{ Name, Text string }

// InUse returns the rubrics that the goal has claims from.
func (b Brief) InUse() []goal.Rubric {
	return slices.DeleteFunc(slices.Clone(b.Rubrics), func(r goal.Rubric) bool {
		return !slices.ContainsFunc(b.Goal.Active(), func(c goal.Claim) bool { return c.Rubric == r.Name })
	})
}

// AlsoDue returns the claims that QA must check though they are not planned: behaviour to keep that has no probe yet,
// claims whose probe was withdrawn, and judged claims, which replay cannot hold.
func (b Brief) AlsoDue() []goal.Claim {
	planned := b.Goal.Due()
	return b.Goal.Where(func(c goal.Claim) bool { return due(c) && !slices.Contains(planned, c.ID) })
}

// Unplanned returns the open claims that QA need not check.
func (b Brief) Unplanned() []goal.Claim {
	planned := b.Goal.Due()
	return b.Goal.Where(func(c goal.Claim) bool { return c.Open() && !c.Bound() && !due(c) && !slices.Contains(planned, c.ID) })
}

// Earlier returns the claims that earlier loops built, and that QA has not seen.
func (b Brief) Earlier() []goal.Claim {
	return claimsByID(b.Goal, b.Goal.Due()[len(b.Goal.Plan.Claims()):])
}

// Requests returns the reviewers' requests that are still to be met.
func (b Brief) Requests() []goal.Claim {
	return b.Goal.Where(func(c goal.Claim) bool { return c.Requested() && c.Open() && !c.Bound() })
}

// Unbuilt returns the claims of a status that the next plan should draw on, less the reviewers' requests.
func (b Brief) Unbuilt(status goal.Status) []goal.Claim {
	return b.Goal.Where(func(c goal.Claim) bool { return c.Status == status && !c.Built && !c.Requested() })
}

// Blind returns the claims with all evidence taken off them, for a Planner that is to do without.
func (b Brief) Blind() (claims []goal.Claim) {
	for _, c := range b.Goal.Claims {
		if c.Status != goal.Retired && c.Status != goal.Parked {
			claims = append(claims, goal.Claim{ID: c.ID, Kind: c.Kind, Text: c.Text, Status: "to prove"})
		}
	}
	return claims
}

func due(c goal.Claim) bool {
	return c.Status == goal.Untested && (c.Kind == goal.Keep || len(c.History) > 0) || c.Kind == goal.Judged && c.Vouched == "" && (c.Status == goal.Verified || c.Status == goal.Gap)
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"fence":     func(s string) string { return plain.Fence("", s) },
		"indent":    func(s string) string { return "    " + strings.ReplaceAll(s, "\n", "\n    ") },
		"inHistory": func(path string) string { return strings.SplitN(path, "/", 3)[2] }, // less "goals/ID/"
		"line":      plain.Line,
		"count":     goal.Count,
		"next":      func(n int) int { return n + 1 },
		"first":     first,
		"claims":    claimsByID,
		"latest":    latest,
		"notes":     notes,
		"brief":     overview,
		"detailed":  func(budget int, claims []goal.Claim) excerpt { return fit(budget, claims, detailed) },
	}).ParseFS(prompts.Files, "*.md"))
})

// Prompt writes the role's prompt.
func (b Brief) Prompt() (string, error) {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, string(b.Role)+".md", b); err != nil {
		return "", fmt.Errorf("writing the %s's prompt: %w", b.Role, err)
	}
	return strings.TrimSpace(out.String()) + "\n", nil
}
