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
	DoRepeat     Action = "repeat-plan"
	DoPropose    Action = "propose"
	DoAgree      Action = "agree"
	DoDevelop    Action = "develop"
	DoReplay     Action = "replay"
	DoQA         Action = "qa"
	DoConclude   Action = "conclude"
	DoDefer      Action = "defer-qa"
	DoSync       Action = "sync"
	DoMerge      Action = "merge"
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
	return map[Action]Role{DoInitialize: Initializer, DoPlan: Planner, DoPropose: Proposer, DoAgree: Reviewer, DoDevelop: Developer, DoQA: QA}[a]
}

// Runs reports whether an action runs an agent or a probe, and so needs the sandbox and may take long.
func (a Action) Runs() bool { return a.Role() != "" || a == DoReplay }

// A Step is what happens next, and why.
type Step struct {
	Action Action `json:"step"`
	Reason string `json:"reason"`
	Halt   Halt   `json:"-"` // for DoPause
}

// Next decides a goal's next step. Nothing else does: no role can end a goal.
func Next(g *Goal, now time.Time) Step {
	s := g.next(now)
	switch {
	case len(g.Around.Exposures) > 0 && (s.Action.Role() != "" || s.Action == DoSync && g.Changed()):
		return pause(g.exposed())
	case s.Action == DoPlan && g.held():
		return pause(Halt{Cause: Held, Reason: "its claims wait for a writer's approval", Remedy: "Continue if they say what you want. If not, retire some, give guidance or edit the spec."})
	case s.Action == DoPlan && g.Loop > 0 && !g.Rules.Has(PlanUpdates):
		s.Action = DoRepeat
	}
	return s
}

func (g *Goal) held() bool {
	return g.Rules.Hold && g.Loop == 0 && !g.Repair && g.Released != g.Initialized
}

func (g *Goal) next(now time.Time) Step {
	switch {
	case g.State == Done && g.WantsMerge():
		return g.towardsMerge()
	case g.State == Done && len(g.With(Regressed)) > 0:
		return Step{Action: Rest, Reason: "a claim has regressed since the merge; label its reopened issue to have it mended"}
	case g.State == Done && g.Merge.Commit == "" && g.Links[PullLink].Closed:
		return Step{Action: Rest, Reason: "its pull request was closed without a merge; reopen it, or continue to have a new one"}
	case g.State == Done:
		return Step{Action: Rest, Reason: "every claim is verified on " + Short(g.Head.Commit)}
	case g.State != Running:
		return Step{Action: Rest, Reason: g.Halt.Reason}
	case g.Merge.Commit != "" && g.Merge.Head == g.Head.Commit && g.AwaitsChecks():
		return Step{Action: DoFinish, Reason: "every claim is verified, and the work is merged"}
	case g.Merge.Commit != "":
		return Step{Action: DoRestart, Reason: "its pull request was merged, and work is left"}
	case g.syncDue():
		return Step{Action: DoSync, Reason: g.BaseBranch + " has moved to " + Short(g.Around.Upstream)}
	case len(g.ToMend) > 0:
		return Step{Action: DoTakeOn, Reason: "a claim has regressed on the default branch"}
	case g.Initialized == "":
		return g.paid(now, DoInitialize, "the spec has no claims yet")
	case g.Initialized != g.version() && g.Phase != Frozen:
		return g.paid(now, DoInitialize, "the spec has changed")
	case g.Replayed != g.Head:
		return Step{Action: DoReplay, Reason: "the probes have not run on " + Short(g.Head.Commit)}
	case g.Contract.Proposed:
		return g.paid(now, DoAgree, fmt.Sprintf("QA has not seen round %d of the contract", g.Contract.Round))
	case g.Contract.Round > 0:
		return g.paid(now, DoPropose, fmt.Sprintf("loop %d has new work and no contract", g.Loop))
	case g.Phase == Planned:
		return g.paid(now, DoDevelop, fmt.Sprintf("loop %d has a plan and no candidate", g.Loop))
	case g.Phase == Frozen && g.SetupFails():
		return Step{Action: DoConclude, Reason: "setup fails, so QA has nothing to try"}
	case g.Phase == Frozen && !g.reviewDue():
		return Step{Action: DoDefer, Reason: "QA waits until every claim has been built"}
	case g.Phase == Frozen:
		return g.paid(now, DoQA, "QA has not seen "+Short(g.Head.Commit)+" in this loop")
	case (g.Proved() || g.WantsMerge()) && len(g.Waiting) > 0:
		return Step{Action: Wait, Reason: "required checks have not passed yet: " + list(g.Waiting)}
	case g.Proved():
		return Step{Action: DoFinish, Reason: "every claim is verified and no blocker stands"}
	case g.WantsMerge():
		return g.towardsMerge()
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
	case len(g.Urgent()) > 0:
		return Step{Action: DoPlan, Reason: "a reviewer asks for " + Count(len(g.Urgent()), "change")}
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
	case max(g.Stalls, g.Broken) >= maxStalls:
		return Halt{
			Cause: NeedsPerson, Reason: fmt.Sprintf("%d loops in a row brought no progress", max(g.Stalls, g.Broken)),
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
