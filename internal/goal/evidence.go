package goal

import (
	"fmt"
	"slices"
)

// QAStatus is the verdict on a whole candidate.
type QAStatus string

// The verdicts on a candidate.
const (
	Pass    QAStatus = "pass"    // every claim holds
	Partial QAStatus = "partial" // some hold, and nothing is broken
	Fail    QAStatus = "fail"    // none holds, one has regressed, or setup fails
)

// MaxRepeated is the most claims that a loop's files list only to say that they still hold. When there are
// more they are counted instead, or each loop would add more to the ledger than the one before.
const MaxRepeated = 50

// Evidence is what one loop proved. It is stored as evidence.json.
type Evidence struct {
	Iteration int              `json:"iteration"`
	Candidate string           `json:"candidate"`
	QAStatus  QAStatus         `json:"qa_status"`
	Blockers  []Blocker        `json:"blockers,omitempty"`
	Verified  []EvidenceRecord `json:"verified_records"`
	Unlisted  int              `json:"unlisted_verified,omitempty"` // verified earlier, and still so: see [MaxRepeated]
	Gaps      []EvidenceRecord `json:"gap_records"`
	Handoff   Handoff          `json:"planner_handoff"`
}

// An EvidenceRecord is the evidence for or against one claim.
type EvidenceRecord struct {
	ClaimID     string      `json:"claim_id"`
	Claim       string      `json:"claim"`
	Kind        Kind        `json:"kind"`
	Status      Status      `json:"status"`
	Issue       int         `json:"issue"` // 0 for a local goal
	Control     string      `json:"control,omitempty"`
	Vouched     string      `json:"vouched_by,omitempty"`
	Observation string      `json:"observation,omitempty"`
	UserImpact  string      `json:"user_impact,omitempty"`
	Recommended string      `json:"recommended_update,omitempty"`
	Score       float64     `json:"score,omitempty"`
	Executions  []Execution `json:"execution_records"`
}

// An Execution points at something that Pawl ran or captured. Its path is from the ledger's root.
type Execution struct {
	Type        string `json:"type"` // probe, replay or capture
	Path        string `json:"path"`
	Observation string `json:"observation"`
}

// QAStatus sums up the head candidate.
func (g *Goal) QAStatus() QAStatus {
	verified := len(g.With(Verified))
	switch {
	case g.SetupFails() || len(g.With(Regressed)) > 0 || verified == 0:
		return Fail
	case verified < len(g.Active()):
		return Partial
	}
	return Pass
}

// Green reports whether all that has been attempted so far holds. Claims that no loop has reached do not count against it.
func (g *Goal) Green() bool {
	return g.QAStatus() != Fail && !slices.ContainsFunc(g.Claims, func(c Claim) bool {
		return !c.Settled() && (c.Owner != 0 || len(c.History) > 0)
	})
}

// IssueOf returns the issue that owns a claim: its priority's, or else the goal's.
func (g *Goal) IssueOf(c Claim) int {
	if link := g.Links[PriorityLink(c.Owner)]; link.Number != 0 && !link.Gone {
		return link.Number
	}
	return g.Issue
}

// Evidence returns the records of the loop just concluded. replayLog is where its replay was logged.
func (g *Goal) Evidence(replayLog string) Evidence {
	e := Evidence{
		Iteration: g.Loop, Candidate: g.Head.Commit, QAStatus: g.QAStatus(), Blockers: g.Blockers,
		Verified: []EvidenceRecord{}, Gaps: []EvidenceRecord{},
		Handoff: Handoff{append([]string{}, g.Handoff.Preserve...), append([]string{}, g.Handoff.Update...), append([]string{}, g.Handoff.Validate...)},
	}
	repeated := len(g.Where(g.repeated))
	for _, c := range g.Active() {
		switch {
		case c.Status == Verified && g.SetupFails(): // Nothing ran on this candidate.
		case repeated > MaxRepeated && g.repeated(c):
			e.Unlisted++
		case c.Status == Verified:
			e.Verified = append(e.Verified, g.record(c, replayLog))
		case len(c.History) > 0:
			e.Gaps = append(e.Gaps, g.record(c, replayLog))
		}
	}
	return e
}

// repeated reports whether a claim was verified before this loop, on the evidence that it still has.
func (g *Goal) repeated(c Claim) bool {
	return c.Status == Verified && c.Kind != Judged && c.History[len(c.History)-1].Loop < g.Loop && !g.ProbeReplaced(c.ID)
}

// Statuses returns, by id, how the loop left those of a goal's claims that it lists or counts.
func (e Evidence) Statuses(claims []Claim) map[string]Status {
	statuses := map[string]Status{}
	for _, c := range claims {
		if e.Unlisted > 0 && c.StatusAfter(e.Iteration-1) == Verified && c.StatusAfter(e.Iteration) != Retired {
			statuses[c.ID] = Verified
		}
	}
	for _, r := range slices.Concat(e.Verified, e.Gaps) {
		statuses[r.ClaimID] = r.Status
	}
	return statuses
}

func (g *Goal) record(c Claim, replayLog string) EvidenceRecord {
	f := c.Finding
	r := EvidenceRecord{
		ClaimID: c.ID, Claim: c.Text, Kind: c.Kind, Status: c.Status, Issue: g.IssueOf(c), Control: c.Control, Vouched: c.Vouched,
		Observation: f.Observation, UserImpact: f.UserImpact, Recommended: f.Recommended, Score: f.Score,
		Executions: []Execution{},
	}
	if f.Log != "" {
		r.Executions = append(r.Executions, Execution{"probe", f.Log, f.Observation})
	}
	if c.Bound() && !g.SetupFails() && c.History[len(c.History)-1].Commit != g.Head.Commit {
		r.Executions = append(r.Executions, Execution{"replay", replayLog, fmt.Sprintf("Still %s on %s.", c.Status, Short(g.Head.Commit))})
	}
	for _, file := range f.Files {
		r.Executions = append(r.Executions, Execution{"capture", file, f.Observation})
	}
	return r
}
