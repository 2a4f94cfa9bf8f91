package goal

import (
	"cmp"
	"fmt"
)

// An Objection is a reason to send an answer back to its role.
type Objection struct {
	Reason string
	// Soft objections are dropped once the role has had its returns: the answer is weak, but safe to act on.
	Soft bool
}

// Objections collects what is wrong with an answer.
type Objections []Objection

func (o *Objections) hard(format string, args ...any) {
	*o = append(*o, Objection{Reason: fmt.Sprintf(format, args...)})
}

func (o *Objections) soft(format string, args ...any) {
	*o = append(*o, Objection{Reason: fmt.Sprintf(format, args...), Soft: true})
}

// Fatal reports whether the answer must not be acted on.
func (o Objections) Fatal() bool {
	for _, each := range o {
		if !each.Soft {
			return true
		}
	}
	return false
}

// Initialization is the Initializer's answer.
type Initialization struct {
	Size    Size       `json:"size"`
	Spec    string     `json:"spec"`
	Setup   string     `json:"setup"`
	Claims  []NewClaim `json:"claims"`
	Rubrics []string   `json:"rubrics"` // of those built in
	Loops   int        `json:"estimated_loops"`
	Needs   []string   `json:"needs"` // submodules and LFS files that the checkout lacks, and the work cannot do without
}

// A NewClaim is a claim as the Initializer states it.
type NewClaim struct {
	ID    string   `json:"id"`
	Kind  Kind     `json:"kind"`
	Text  string   `json:"claim"`
	Steps []string `json:"steps"`
}

func (n NewClaim) claim() Claim {
	return Claim{ID: n.ID, Kind: cmp.Or(n.Kind, Change), Text: n.Text, Steps: n.Steps, Status: Untested}
}

// A Plan is the Planner's answer.
type Plan struct {
	Priorities   []Priority `json:"priorities"`
	Declined     []Decline  `json:"declined,omitempty"`
	Preservation []string   `json:"preservation_gate,omitempty"`
	Acceptance   []string   `json:"acceptance_gate,omitempty"`
}

// A Priority is one piece of work in a loop.
type Priority struct {
	Title      string   `json:"title"`
	Target     string   `json:"target,omitempty"`
	Validation string   `json:"validation,omitempty"`
	Claims     []string `json:"claims,omitempty"`
	Blockers   []string `json:"blockers,omitempty"`
}

// Development is the Developer's answer. Its work is in its workspace.
type Development struct {
	Summary  string     `json:"summary"`
	Notes    string     `json:"notes"`
	Setup    string     `json:"setup"`
	Outdated []Outdated `json:"outdated"`
	Needs    []string   `json:"needs"` // as in an [Initialization]
}

// Outdated is the Developer's case that a claim's probe no longer asks the right question.
type Outdated struct {
	ClaimID string `json:"claim_id"`
	Reason  string `json:"reason"`
}

// A Report is QA's answer.
type Report struct {
	Verified []Record `json:"verified_records"`
	Gaps     []Record `json:"gap_records"`
	Handoff  Handoff  `json:"planner_handoff"`
	Helpers  []Helper `json:"helpers"`
}

// A Helper is a file that a goal's probes share. Once a probe may rely on it, it never changes.
type Helper struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// A Record is what QA says of one claim.
type Record struct {
	ClaimID     string   `json:"claim_id"`
	Claim       string   `json:"claim"`
	Kind        Kind     `json:"kind"`
	Probe       string   `json:"probe"`
	Observation string   `json:"observation"`
	UserImpact  string   `json:"user_impact"`
	Recommended string   `json:"recommended_update"`
	Score       float64  `json:"score"`
	Files       []string `json:"files"`
	NoChange    bool     `json:"asks_no_change"`
	Uncheckable bool     `json:"uncheckable"`
}

// A Handoff is QA's advice to the next Planner.
type Handoff struct {
	Preserve []string `json:"preservation_constraints"`
	Update   []string `json:"update_targets"`
	Validate []string `json:"validation_requirements"`
}
