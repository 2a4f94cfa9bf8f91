package goal

import (
	"time"
)

// Cause is the kind of reason that a goal stopped for. It decides what starts the goal again.
type Cause string

// The causes of a halt. A request to continue lifts any but Withdrawn.
const (
	LimitReached Cause = "limit"   // also lifted by a raised limit
	QuotaSpent   Cause = "quota"   // also lifted by the quota's reset, or by running the goal by name
	StepFailed   Cause = "failure" // also lifted by running the goal by name
	Stopped      Cause = "stopped"
	NeedsPerson  Cause = "stuck"     // also lifted by a changed spec, a decision on a claim, a review or a push
	Held         Cause = "hold"      // also lifted by a changed spec, which is then held in its turn
	Exposed      Cause = "exposed"   // also lifted by a change of the workflows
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

	Exposures []string `json:"exposures,omitempty"` // what continuing would agree to
}

// Stop pauses the goal, or cancels it if it was withdrawn.
func (g *Goal) Stop(h Halt) {
	g.State, g.Halt = Paused, h
	g.Halts++
	if h.Cause == Withdrawn {
		g.State = Cancelled
	}
}

// lifted reports whether what stopped the goal is over. news is a changed spec, a decision on a claim, a review or a push.
func (g *Goal) lifted(f Facts, news bool) bool {
	switch g.Halt.Cause {
	case LimitReached:
		running := *g
		running.State, running.Around.Behind = Running, false // To merge the default branch in would only bring the same pause again.
		return Next(&running, f.Now).Halt.Cause != LimitReached
	case QuotaSpent:
		return f.Named || !g.Halt.Until.IsZero() && !f.Now.Before(g.Halt.Until)
	case StepFailed:
		return f.Named || news
	case NeedsPerson:
		return news
	case Held:
		return news || !g.held()
	case Exposed:
		return len(g.Around.Exposures) == 0
	case PullClosed:
		return !f.PullClosed
	case BranchGone:
		return f.Branch != "" || g.Merge.Commit != ""
	case Withdrawn:
		return true
	}
	return false
}
