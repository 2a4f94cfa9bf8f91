package goal

import (
	"slices"
	"time"
)

// Cause is the kind of reason that a goal stopped for. It decides what starts the goal again.
type Cause string

// The causes of a halt. A request to continue lifts any but Withdrawn.
const (
	LimitReached Cause = "limit"     // also lifted by a raised limit
	QuotaSpent   Cause = "quota"     // also lifted by the quota's reset
	StepFailed   Cause = "failure"   // also lifted by running the goal by name
	NeedsPerson  Cause = "stuck"     // also lifted by a changed spec
	PullClosed   Cause = "pull"      // also lifted by reopening the pull request
	BranchGone   Cause = "branch"    // also lifted by restoring the branch
	Withdrawn    Cause = "withdrawn" // lifted by a writer's label on the open issue
)

// A Halt says why a goal is paused or cancelled, and what to do about it.
type Halt struct {
	Cause  Cause     `json:"cause"`
	Reason string    `json:"reason"`
	Remedy string    `json:"remedy,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

// Stop pauses the goal, or cancels it if it was withdrawn.
func (g *Goal) Stop(h Halt) {
	g.State, g.Halt = Paused, h
	g.Halts++
	if h.Cause == Withdrawn {
		g.State = Cancelled
	}
}

// Facts are what the world says of a goal just now.
type Facts struct {
	Now       time.Time
	Limits    Limits
	OthersUSD float64 // what the repository's other goals have spent today

	Title, Spec, ApprovedBy string // the approved spec, by digest; empty if there is no news
	Unapproved              bool   // the spec has an edit that no writer has approved
	Withdrawn               string // why the goal is no longer wanted

	Continue int64 // identifies a writer's latest request to continue; later requests are greater
	Named    bool  // a person has just run this goal by name

	Branch     string // where the goal branch is; empty if it does not exist
	Rewritten  bool   // the branch no longer contains the head candidate
	PullClosed bool
	Checks     *Checks // nil unless the head candidate is ready for them
}

// Checks are the required checks that have not passed on the head candidate.
type Checks struct {
	Pending []string
	Failed  []Blocker
}

// Observe brings the goal up to date with what people have done.
func (g *Goal) Observe(f Facts) {
	g.Budget.Limits, g.Budget.OthersUSD, g.Unapproved = f.Limits, f.OthersUSD, f.Unapproved
	respecified := f.Spec != "" && f.Spec != g.Spec
	if respecified {
		g.Title, g.Spec, g.ApprovedBy = f.Title, f.Spec, f.ApprovedBy
	}
	if g.State == Done && !respecified {
		return
	}
	if f.Withdrawn != "" {
		if g.State != Cancelled && g.State != Done {
			g.Stop(Halt{Cause: Withdrawn, Reason: f.Withdrawn, Remedy: "To carry on, have the issue open and label it again."})
		}
		return
	}
	continued := f.Continue > g.Continued
	if continued {
		g.Continued = f.Continue
		g.Continue()
	}
	if g.State == Done || g.lifted(f, respecified) {
		g.State, g.Halt = Running, Halt{}
	}
	if g.State == Running {
		g.follow(f, continued)
	}
}

// Continue grants the limits afresh, and gives parked claims their attempts back.
func (g *Goal) Continue() {
	if g.State != Paused {
		return
	}
	if g.Halt.Cause == BranchGone {
		g.Pushed = ""
	}
	g.State, g.Halt, g.Stalls, g.Budget.Granted = Running, Halt{}, 0, g.Budget.Spent
	for i := range g.Claims {
		if c := &g.Claims[i]; c.Status == Parked {
			c.Attempts = 0
			g.set(c, Gap, c.Finding)
		}
	}
}

func (g *Goal) lifted(f Facts, respecified bool) bool {
	switch g.Halt.Cause {
	case LimitReached:
		_, still := g.Budget.exhausted(f.Now, g.Phase == Concluded && g.Initialized == g.Spec)
		return !still
	case QuotaSpent:
		return f.Named || !g.Halt.Until.IsZero() && !f.Now.Before(g.Halt.Until)
	case StepFailed:
		return f.Named || respecified
	case NeedsPerson:
		return respecified
	case PullClosed:
		return !f.PullClosed
	case BranchGone:
		return f.Branch != ""
	case Withdrawn:
		return true
	}
	return false
}

// follow takes in what happened to the goal branch and its pull request.
func (g *Goal) follow(f Facts, continued bool) {
	if continued && f.PullClosed {
		delete(g.Links, PullLink)
	}
	if continued && f.Branch == "" {
		g.Pushed = ""
	}
	switch {
	case f.Branch == "" && g.Pushed != "":
		g.Stop(Halt{Cause: BranchGone, Reason: "its branch " + g.Branch + " was deleted", Remedy: "Continue to have Pawl make the branch again."})
	case f.PullClosed && !continued:
		g.Stop(Halt{Cause: PullClosed, Reason: "its pull request was closed", Remedy: "Reopen it, or continue to have Pawl open a new one."})
	case f.Branch != g.Pushed:
		g.adopt(f.Branch, f.Rewritten)
	case f.Checks != nil:
		g.Blockers = append(slices.DeleteFunc(g.Blockers, func(b Blocker) bool { return b.ID != SetupBlocker }), f.Checks.Failed...)
		g.Waiting = f.Checks.Pending
	}
}

// adopt makes a person's push the head candidate. No earlier candidate is ever restored over it.
func (g *Goal) adopt(commit string, rewritten bool) {
	g.advance(Candidate{Commit: commit, Setup: g.Head.Setup})
	g.Pushed, g.Best.Candidate, g.Below = commit, Candidate{}, 0
	if rewritten {
		g.Rewrites++
	}
}

// AwaitsChecks reports whether only the repository's required checks can still stand between the head and done.
func (g *Goal) AwaitsChecks() bool {
	without := *g
	without.Blockers = nil
	return !g.SetupFails() && without.Proved()
}

// News says in a few words what Observe changed.
func News(before, after *Goal) string {
	switch {
	case before.Spec == "":
		return "started from " + Short(after.Base.Commit)
	case after.State != Running && after.Halts != before.Halts:
		return string(after.State) + ": " + after.Halt.Reason
	case after.Spec != before.Spec:
		return "took in the changed spec"
	case after.Head != before.Head:
		return "adopted " + Short(after.Head.Commit) + ", which a person pushed"
	case after.State != before.State:
		return "running again"
	case after.Budget.Limits != before.Budget.Limits:
		return "took in the changed limits"
	case after.Unapproved != before.Unapproved:
		return "noted an edit of the spec"
	}
	return "noted the required checks"
}
