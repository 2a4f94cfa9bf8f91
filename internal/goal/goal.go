// Package goal holds Pawl's rules: what a plan may say, what counts as evidence, and what happens next.
//
// It does no I/O and reads no clock, so every decision can be repeated from the ledger alone.
package goal

import (
	"cmp"
	"time"
)

// State is where a goal stands as a whole.
type State string

// The states of a goal.
const (
	Running   State = "running"
	Paused    State = "paused"
	Done      State = "done"
	Cancelled State = "cancelled"
)

// Phase is how far the current loop has come.
type Phase string

// The phases of a loop. Between loops the phase is Concluded.
const (
	Concluded Phase = ""
	Planned   Phase = "planned"
	Frozen    Phase = "frozen"
)

// Size tells a small repair from a product.
type Size string

// The sizes of a goal.
const (
	Fix   Size = "fix"
	Build Size = "build"
)

// A Candidate is a commit together with the setup script that it is run with.
type Candidate struct {
	Commit string `json:"commit"`
	Setup  string `json:"setup,omitempty"` // the script's digest; empty when there is none
}

// A Goal is all that Pawl knows about one piece of work, apart from long texts. It is stored as goal.json.
type Goal struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Issue   int       `json:"issue,omitempty"`
	Source  string    `json:"source,omitempty"` // a local goal's spec file
	Started time.Time `json:"started"`
	State   State     `json:"state"`
	Halt    Halt      `json:"halt,omitzero"`
	Halts   int       `json:"halts,omitempty"` // how often it has stopped, so that each stop is announced once

	Spec        string     `json:"spec"` // the digest of the approved spec
	ApprovedBy  string     `json:"approved_by,omitempty"`
	Unapproved  bool       `json:"unapproved_edit,omitempty"`
	Initialized string     `json:"initialized,omitempty"` // the digest of the spec that the claims came from
	Released    string     `json:"released,omitempty"`    // likewise, once a writer has approved those claims
	Estimate    int        `json:"estimated_loops,omitempty"`
	Size        Size       `json:"size,omitempty"`
	Guidance    []Guidance `json:"guidance,omitempty"` // what writers have added to the spec
	Repair      bool       `json:"repair,omitempty"`   // it mends claims of merged goals, and has none of its own
	ToMend      []Ref      `json:"to_mend,omitempty"`  // such claims that it has yet to take on

	BaseBranch string    `json:"base_branch,omitempty"`
	Branch     string    `json:"branch"`
	Base       Candidate `json:"base"`
	Head       Candidate `json:"head"`
	Replayed   Candidate `json:"replayed"`             // the last candidate that replay has seen
	Sound      Candidate `json:"sound"`                // the last one whose setup worked: every verified claim held on it
	Pushed     string    `json:"pushed,omitempty"`     // where Pawl last saw the goal branch
	Adopted    string    `json:"adopted,omitempty"`    // the last commit that a person pushed to it
	Rewrites   int       `json:"rewrites,omitempty"`   // how often a person rewrote the goal branch
	Checkpoint string    `json:"checkpoint,omitempty"` // a commit of Developer work that was cut short
	Synced     string    `json:"synced,omitempty"`     // the loop and phase in which the default branch was last merged in
	Conflict   Conflict  `json:"conflict,omitzero"`
	Offered    Offering  `json:"offered,omitzero"`
	Cleared    []string  `json:"cleared,omitempty"` // the exposures that a writer has agreed to
	Work       Work      `json:"work,omitzero"`
	Merge      Merge     `json:"merge,omitzero"`   // of the current branch
	Merges     int       `json:"merges,omitempty"` // of earlier branches

	Loop     int           `json:"loop"`
	Phase    Phase         `json:"phase,omitempty"`
	Plan     Plan          `json:"plan,omitzero"`
	Contract Contract      `json:"contract,omitzero"`
	Handoff  Handoff       `json:"planner_handoff,omitzero"`
	Loops    []LoopSummary `json:"loops,omitempty"`

	Claims       []Claim    `json:"claims,omitempty"`
	Priorities   []Tracked  `json:"priorities,omitempty"`
	Blockers     []Blocker  `json:"blockers,omitempty"`
	Waiting      []string   `json:"waiting_for,omitempty"`   // required checks that have not reported
	FailsOnBase  bool       `json:"fails_on_base,omitempty"` // one of those fails, but not through this goal's work
	Outdated     []Outdated `json:"outdated,omitempty"`
	Replacements []Outdated `json:"replacements,omitempty"`
	HeldBack     []HeldBack `json:"held_back,omitempty"`
	RefusedHosts []string   `json:"refused_hosts,omitempty"`

	Best     Best `json:"best,omitzero"`
	Stalls   int  `json:"stalls,omitempty"`   // loops in a row without progress
	Broken   int  `json:"broken,omitempty"`   // loops in a row whose setup failed, where QA waits for the end
	Below    int  `json:"below,omitempty"`    // loops in a row that ended below the best candidate
	Restored bool `json:"restored,omitempty"` // the best candidate was restored since the last plan

	Rules     Rules        `json:"rules,omitzero"`
	Around    Surroundings `json:"-"`
	Budget    Budget       `json:"budget"`
	Replies   []Reply      `json:"replies,omitempty"` // one for each command that was obeyed
	Links     Links        `json:"links,omitzero"`
	Published bool         `json:"published,omitempty"` // GitHub shows this very state
}

// Branch returns the name of a goal's branch.
func Branch(id string) string { return "pawl/goal-" + id }

// New starts a goal from the commit base.
func New(id, base string, now time.Time) Goal {
	start := Candidate{Commit: base}
	return Goal{
		ID: id, Started: now.UTC().Truncate(time.Second), State: Running, Branch: Branch(id),
		Base: start, Head: start, Replayed: start, Sound: start,
	}
}

// Local reports whether the goal lives in someone's own repository, with nothing on GitHub.
func (g *Goal) Local() bool { return g.BaseBranch == "" }

// Thread returns the number of the issue or pull request where the goal meets people, or 0 if it has none yet.
func (g *Goal) Thread() int {
	return cmp.Or(g.Issue, g.Links[ThreadLink].Number, g.Links[PullLink].Number)
}

// A Blocker stops a candidate whatever its claims say.
type Blocker struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	Output string `json:"output,omitempty"`
	Log    string `json:"log,omitempty"`
	Run    int64  `json:"run,omitempty"` // of a failed check
}

// HeldBack is a change of the Developer's that Pawl left out of a candidate.
type HeldBack struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// A LoopSummary is what one concluded loop left behind.
type LoopSummary struct {
	Loop     int                `json:"loop"`
	Commit   string             `json:"commit"`
	Verified int                `json:"verified"`
	Claims   int                `json:"claims"`
	Scores   map[string]float64 `json:"scores,omitempty"` // of the judged claims
	Score    float64            `json:"score,omitempty"`  // their weighted mean
	Spent    map[Role]Spend     `json:"spent,omitempty"`  // by then, in all
}

// Short abbreviates a commit for people.
func Short(commit string) string { return commit[:min(len(commit), 7)] }
