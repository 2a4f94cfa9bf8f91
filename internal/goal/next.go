package goal

import (
	"fmt"
	"time"
)

// Action is a kind of step.
type Action string

// The actions. Wait and Rest change nothing, and end a run.
const (
	DoInitialize Action = "initialize"
	DoPlan       Action = "plan"
	DoDevelop    Action = "develop"
	DoReplay     Action = "replay"
	DoQA         Action = "qa"
	DoConclude   Action = "conclude"
	DoRestore    Action = "restore"
	DoRestart    Action = "restart"
	DoTakeOn     Action = "take-on"
	DoFinish     Action = "finish"
	DoPause      Action = "pause"
	Wait         Action = "wait"
	Rest         Action = "none"
)

// Role returns the role that an action calls, or "" for one that costs nothing.
func (a Action) Role() Role {
	return map[Action]Role{DoInitialize: Initializer, DoPlan: Planner, DoDevelop: Developer, DoQA: QA}[a]
}

// A Step is what happens next, and why.
type Step struct {
	Action Action `json:"step"`
	Reason string `json:"reason"`
	Halt   Halt   `json:"-"` // for DoPause
}

// Next decides a goal's next step. Nothing else does: no role can end a goal.
func Next(g *Goal, now time.Time) Step {
	switch {
	case g.State == Done && len(g.With(Regressed)) > 0:
		return Step{Action: Rest, Reason: "its work is merged; label the reopened issue to have the regression mended"}
	case g.State == Done:
		return Step{Action: Rest, Reason: "every claim is verified on " + Short(g.Head.Commit)}
	case g.State != Running:
		return Step{Action: Rest, Reason: g.Halt.Reason}
	case g.Merge.Commit != "" && g.Merge.Head == g.Head.Commit && g.AwaitsChecks():
		return Step{Action: DoFinish, Reason: "every claim is verified, and the work is merged"}
	case g.Merge.Commit != "":
		return Step{Action: DoRestart, Reason: "its pull request was merged, and work is left"}
	case len(g.ToMend) > 0:
		return Step{Action: DoTakeOn, Reason: "a claim has regressed on the default branch"}
	case g.Initialized == "":
		return g.paid(now, DoInitialize, "the spec has no claims yet")
	case g.Initialized != g.version() && g.Phase != Frozen:
		return g.paid(now, DoInitialize, "the spec has changed")
	case g.Replayed != g.Head:
		return Step{Action: DoReplay, Reason: "the probes have not run on " + Short(g.Head.Commit)}
	case g.Phase == Planned:
		return g.paid(now, DoDevelop, fmt.Sprintf("loop %d has a plan and no candidate", g.Loop))
	case g.Phase == Frozen && g.SetupFails():
		return Step{Action: DoConclude, Reason: "setup fails, so QA has nothing to try"}
	case g.Phase == Frozen:
		return g.paid(now, DoQA, "QA has not seen "+Short(g.Head.Commit)+" in this loop")
	case g.Proved() && len(g.Waiting) > 0:
		return Step{Action: Wait, Reason: "required checks have not passed yet: " + list(g.Waiting)}
	case g.Proved():
		return Step{Action: DoFinish, Reason: "every claim is verified and no blocker stands"}
	}
	return g.betweenLoops(now)
}

func (g *Goal) betweenLoops(now time.Time) Step {
	halt, halted := g.stuck()
	if !halted {
		halt, halted = g.Budget.exhausted(now, true)
	}
	switch {
	case g.belowBest() && (halted || g.Below >= maxBelow):
		return Step{Action: DoRestore, Reason: Short(g.Best.Candidate.Commit) + " met more claims than the work since"}
	case halted:
		return pause(halt)
	case len(g.Blockers) > 0:
		return Step{Action: DoPlan, Reason: g.Blockers[0].Reason}
	case len(g.With(Regressed)) > 0:
		return Step{Action: DoPlan, Reason: "regressed: " + list(IDs(g.With(Regressed)))}
	}
	return Step{Action: DoPlan, Reason: Count(len(g.Where(Claim.Open)), "claim") + " left to prove"}
}

// stuck returns the halt for a goal that more loops would not help.
func (g *Goal) stuck() (Halt, bool) {
	parked, idle := IDs(g.With(Parked)), len(g.Where(Claim.Open))+len(g.Blockers) == 0
	switch {
	case idle && len(parked) > 0:
		return Halt{
			Cause: NeedsPerson, Reason: "only parked claims remain: " + list(parked),
			Remedy: "Accept or retire each, give guidance on how to meet it, or continue to try again.",
		}, true
	case idle || !g.asksForChange():
		return Halt{
			Cause: NeedsPerson, Reason: "cannot reproduce: all that the spec asks for already holds at base",
			Remedy: "Add to the spec what you do, what happens, and what should happen instead.",
		}, true
	case g.Stalls >= maxStalls:
		return Halt{
			Cause: NeedsPerson, Reason: fmt.Sprintf("%d loops in a row brought no progress", g.Stalls),
			Remedy: "Read the gaps and make the spec clearer, or continue to try again.",
		}, true
	}
	return Halt{}, false
}

// paid returns a step that calls a model, unless a limit forbids it.
func (g *Goal) paid(now time.Time, a Action, reason string) Step {
	if halt, ok := g.Budget.exhausted(now, false); ok {
		return pause(halt)
	}
	return Step{Action: a, Reason: reason}
}

func pause(h Halt) Step { return Step{Action: DoPause, Reason: h.Reason, Halt: h} }
