package goal

import (
	"fmt"
	"slices"
	"strings"
)

// Kind decides which controls a claim's probe must pass.
type Kind string

// The kinds of claim.
const (
	Change   Kind = "change"
	Keep     Kind = "keep"
	Document Kind = "document"
	Judged   Kind = "judged"
)

// Status is what the evidence says of a claim.
type Status string

// The statuses of a claim.
const (
	Untested  Status = "untested"
	Verified  Status = "verified"
	Gap       Status = "gap"
	Regressed Status = "regressed"
	Parked    Status = "parked"
	Retired   Status = "retired"
)

// Statuses lists the statuses, with those that need attention first.
func Statuses() []Status { return []Status{Regressed, Gap, Parked, Untested, Verified, Retired} }

// MaxClaims is the most claims that a goal may have.
const MaxClaims = 2000

// A Claim is one checkable statement about the product.
type Claim struct {
	ID     string   `json:"id"`
	Kind   Kind     `json:"kind"`
	Text   string   `json:"claim"`
	Steps  []string `json:"steps,omitempty"`
	Status Status   `json:"status"`

	FromQA      bool `json:"from_qa,omitempty"`
	HeldAtBase  bool `json:"held_at_base,omitempty"` // it was a change until QA found that it already held
	Built       bool `json:"built,omitempty"`        // a Developer has taken it up since QA last looked
	Owner       int  `json:"priority,omitempty"`     // the tracked priority that first planned it; never changes
	Attempts    int  `json:"attempts,omitempty"`     // loops that planned it and left it a gap
	Regressions int  `json:"regressions,omitempty"`

	Rubric    string  `json:"rubric,omitempty"` // the rubric that a judged claim is a criterion of
	Threshold float64 `json:"threshold,omitempty"`
	Weight    float64 `json:"weight,omitempty"`

	Request  Request  `json:"request,omitzero"`   // the review that it comes from
	Origin   Ref      `json:"origin,omitzero"`    // the merged goal's claim that this one stands for
	Proposal Proposal `json:"proposal,omitzero"`  // a new probe for it, until a person agrees
	Replaced bool     `json:"replaced,omitempty"` // a person has agreed, so it has a probe of its own
	Vouched  string   `json:"vouched_by,omitempty"`
	Merged   string   `json:"merged,omitempty"` // the commit that brought it to the default branch
	Guilty   string   `json:"guilty,omitempty"` // the commit that broke it there

	Former  bool      `json:"former_probe,omitempty"` // QA found a gap in it while its probe passed, and that probe must go on passing
	Control string    `json:"control,omitempty"`      // what showed that its admitted probe can fail
	Base    Candidate `json:"base,omitzero"`          // where its probe must fail, if that is not the goal's base
	Good    Candidate `json:"last_good,omitzero"`     // where a regressed claim last held
	Finding Finding   `json:"finding,omitzero"`
	History []Event   `json:"history,omitempty"`
}

// A Finding is the latest word on a claim.
type Finding struct {
	Observation  string   `json:"observation,omitempty"`
	UserImpact   string   `json:"user_impact,omitempty"`
	Recommended  string   `json:"recommended_update,omitempty"`
	Score        float64  `json:"score,omitempty"`
	Output       string   `json:"output,omitempty"` // the end of what Pawl saw when it ran the probe
	Log          string   `json:"log,omitempty"`    // the whole execution record, as a ledger path
	Files        []string `json:"files,omitempty"`  // captured files, as ledger paths
	Reproduction bool     `json:"reproduction,omitempty"`
}

// An Event is one change of a claim's status.
type Event struct {
	Loop   int    `json:"loop"`
	Commit string `json:"commit"`
	Status Status `json:"status"`
	Note   string `json:"note,omitempty"`
	Log    string `json:"log,omitempty"`
}

// Bound reports whether the claim has an admitted probe, which every candidate must face.
func (c Claim) Bound() bool {
	expired := c.Kind == Document && c.Merged != ""
	return c.Kind != Judged && c.Vouched == "" && !expired && (c.Status == Verified || c.Status == Regressed)
}

// Runnable reports whether the ledger has a script for the claim: its admitted probe, or one that reproduces its gap.
func (c Claim) Runnable() bool { return c.Bound() || c.Finding.Reproduction }

// Inherited reports whether the claim is a merged goal's, held to that goal's probe.
func (c Claim) Inherited() bool { return c.Origin.Goal != "" && !c.Replaced }

// LastVerified returns the event in which the claim was last verified, or the zero event.
func (c Claim) LastVerified() Event {
	for _, e := range slices.Backward(c.History) {
		if e.Status == Verified {
			return e
		}
	}
	return Event{}
}

// StatusAfter returns the status that the claim had when the loop after the given one began.
func (c Claim) StatusAfter(loop int) Status {
	for _, e := range slices.Backward(c.History) {
		if e.Loop <= loop {
			return e.Status
		}
	}
	return Untested
}

// Open reports whether the claim is work that a plan may take up.
func (c Claim) Open() bool {
	return c.Status == Untested || c.Status == Gap || c.Status == Regressed
}

func (c Claim) plannable() bool { return c.Status != Parked && c.Status != Retired }

// Settled reports whether the claim needs nothing more.
func (c Claim) Settled() bool { return c.Status == Verified || c.Status == Retired }

// Claim finds a claim by its id, or returns nil.
func (g *Goal) Claim(id string) *Claim {
	if i := slices.IndexFunc(g.Claims, func(c Claim) bool { return c.ID == id }); i >= 0 {
		return &g.Claims[i]
	}
	return nil
}

// With returns the claims that have the given statuses, ordered by status as given.
func (g *Goal) With(statuses ...Status) []Claim {
	var found []Claim
	for _, status := range statuses {
		found = append(found, g.Where(func(c Claim) bool { return c.Status == status })...)
	}
	return found
}

// Where returns the claims that match.
func (g *Goal) Where(match func(Claim) bool) []Claim {
	var found []Claim
	for _, c := range g.Claims {
		if match(c) {
			found = append(found, c)
		}
	}
	return found
}

// Active returns the claims that are not retired, with those that need attention first.
func (g *Goal) Active() []Claim { return g.With(Regressed, Gap, Parked, Untested, Verified) }

// Tally sums up the claims in a few words.
func (g *Goal) Tally() string {
	if len(g.Claims) == 0 {
		return "no claims yet"
	}
	parts := []string{fmt.Sprintf("%d of %d claims verified", len(g.With(Verified)), len(g.Active()))}
	for _, status := range []Status{Regressed, Gap, Parked} {
		switch n := len(g.With(status)); {
		case n > 1 && status == Gap:
			parts = append(parts, fmt.Sprintf("%d gaps", n))
		case n > 0:
			parts = append(parts, fmt.Sprintf("%d %s", n, status))
		}
	}
	return strings.Join(parts, ", ")
}

// IDs returns the ids of claims.
func IDs(claims []Claim) []string {
	ids := make([]string, len(claims))
	for i, c := range claims {
		ids[i] = c.ID
	}
	return ids
}

// set records a finding, and an event when the status changes.
func (g *Goal) set(c *Claim, status Status, f Finding) { g.setAt(g.Head.Commit, c, status, f) }

func (g *Goal) setAt(commit string, c *Claim, status Status, f Finding) {
	if c.Status != status {
		c.History = append(c.History, Event{Loop: g.Loop, Commit: commit, Status: status, Note: f.Observation, Log: f.Log})
	}
	c.Former = (c.Former || c.Bound()) && (status == Gap || status == Parked) && c.Origin.Goal == ""
	c.Status, c.Finding = status, f
	if !c.Bound() {
		c.Control = ""
	}
	if status != Regressed {
		c.Good, c.Guilty = Candidate{}, ""
	}
	if status != Verified {
		c.Vouched = ""
	}
	if status != Parked {
		c.Proposal = Proposal{}
	}
}

// list names the first few of many things.
func list(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
