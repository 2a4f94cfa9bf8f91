package goal

import (
	"cmp"
	"slices"
	"time"
)

// Facts are what the world says of a goal just now.
type Facts struct {
	Now       time.Time
	Limits    Limits
	Around    Surroundings
	OthersUSD float64 // what the repository's other goals have spent today

	Title, Spec, ApprovedBy string // the approved spec, by digest; empty if there is no news
	Unapproved              bool   // the spec has an edit that no writer has approved
	Withdrawn               string // why the goal is no longer wanted

	Commands []Command // from writers, oldest first
	ToMend   []Ref     // regressed claims of merged goals, which this goal's issue owns
	Again    string    // a commit that a writer wants replayed
	Named    bool      // a person has just run this goal by name

	Default    string // the default branch's name
	Fork       string // the last commit of the default branch that the goal branch has
	Branch     string // where the goal branch is; empty if it does not exist
	Rewritten  bool   // the branch no longer contains the head candidate
	PullClosed bool
	Merge      Merge
	Checks     *Checks  // nil unless the head candidate is ready for them
	Reviews    *Reviews // nil unless it has an open pull request
}

// Checks are the required checks that have not passed on the head candidate.
type Checks struct {
	Pending []string
	Failed  []Blocker
	OnBase  bool              // one fails on base too, and is counted as pending
	Logs    map[string]string // of newly failed checks, by ledger path
}

// Observe brings the goal up to date with what people have done.
func (g *Goal) Observe(f Facts) {
	g.Budget.Limits, g.Budget.OthersUSD, g.Unapproved, g.BaseBranch = f.Limits, f.OthersUSD, f.Unapproved, cmp.Or(f.Default, g.BaseBranch)
	version, decided := g.version(), len(g.With(Parked))
	if f.Spec != "" && f.Spec != g.Spec {
		g.Title, g.Spec, g.ApprovedBy = f.Title, f.Spec, f.ApprovedBy
	}
	g.notePull(f)
	if f.Again == g.Head.Commit && g.Merge.Commit == "" {
		g.Replayed = Candidate{}
		delete(g.Links, CheckLink)
	}
	for _, c := range f.Commands {
		g.obey(c, &f)
	}
	g.Around = f.Around
	g.Around.Exposures = Uncleared(f.Around.Exposures, g)
	if f.Withdrawn != "" {
		g.Rules.Merge = ""
		// A merge closes the issue of a goal that was only waiting for its checks.
		if g.State != Cancelled && g.State != Done && (g.Merge.Commit == "" || !g.AwaitsChecks()) {
			g.Stop(Halt{Cause: Withdrawn, Reason: f.Withdrawn, Remedy: "To carry on, have the issue open and label it again."})
		}
		return
	}
	g.noteToMend(f.ToMend)
	news := g.noteReviews(f.Reviews) || g.version() != version || len(g.ToMend) > 0
	if f.Checks != nil && f.Branch == g.Pushed && g.Merge.Commit == "" {
		news = g.noteChecks(f.Checks) || news
	}
	pushed := g.Merge.Commit == "" && f.Branch != "" && f.Branch != g.Pushed
	if g.State == Done && (news || g.unsettled(f, pushed)) || g.lifted(f, news || pushed || len(g.With(Parked)) < decided) {
		g.State, g.Halt = Running, Halt{}
	}
	if g.State == Running && g.Merge.Commit == "" {
		g.follow(f)
	}
}

// unsettled reports whether done work that is not merged yet must be looked at again.
func (g *Goal) unsettled(f Facts, pushed bool) bool {
	return g.Merge.Commit == "" && !f.PullClosed && (pushed || g.Replayed != g.Head || g.Around.Behind && g.needsSync())
}

// follow takes in what happened to the goal branch and its pull request.
func (g *Goal) follow(f Facts) {
	switch {
	case f.Branch == "" && g.Pushed != "":
		g.Stop(Halt{Cause: BranchGone, Reason: "its branch " + g.Branch + " was deleted", Remedy: "Continue to have Pawl make the branch again."})
	case f.PullClosed:
		g.Stop(Halt{Cause: PullClosed, Reason: "its pull request was closed", Remedy: "Reopen it, or continue to have Pawl open a new one."})
	case f.Branch != g.Pushed:
		g.adopt(f.Branch, f.Rewritten)
		g.Base.Commit = cmp.Or(f.Fork, g.Base.Commit)
	}
}

// noteChecks takes in how the required checks stand, and reports whether they have begun or ceased to block the head.
func (g *Goal) noteChecks(c *Checks) (news bool) {
	blocked := len(g.Blockers)
	g.Blockers = append(slices.DeleteFunc(g.Blockers, func(b Blocker) bool { return b.ID != SetupBlocker && b.ID != ConflictBlocker }), c.Failed...)
	g.Waiting, g.FailsOnBase = c.Pending, c.OnBase
	return len(g.Blockers) != blocked
}

// adopt makes a person's push the head candidate. No earlier candidate is ever restored over it.
func (g *Goal) adopt(commit string, rewritten bool) {
	g.advance(Candidate{Commit: commit, Setup: g.Head.Setup})
	g.Pushed, g.Adopted, g.Synced, g.Stalls = commit, commit, "", 0
	for i := range g.Claims {
		if c := &g.Claims[i]; c.Kind == Judged && c.Status == Verified && c.Vouched == "" {
			g.set(c, Untested, Finding{Observation: "A person has pushed since QA scored it, and no probe holds it."})
		}
	}
	g.ForgetBest()
	if rewritten {
		g.Rewrites++
	}
}

// AwaitsChecks reports whether only the repository's required checks can still stand between the head and done.
func (g *Goal) AwaitsChecks() bool {
	without := *g
	without.Blockers = nil
	return !g.SetupFails() && g.Conflict == Conflict{} && without.Proved()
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
	case len(after.Replies) > len(before.Replies):
		return after.Replies[len(after.Replies)-1].Text
	case after.Merge != before.Merge:
		return "merged as " + Short(after.Merge.Commit)
	case after.Head != before.Head:
		return "adopted " + Short(after.Head.Commit) + ", which a person pushed"
	case len(after.Claims) > len(before.Claims):
		return "took in " + Count(len(after.Claims)-len(before.Claims), "request") + " from review"
	case after.State != before.State:
		return "running again"
	case after.Budget.Limits != before.Budget.Limits:
		return "took in the changed limits"
	case after.Unapproved != before.Unapproved:
		return "noted an edit of the spec"
	}
	return "noted news of its pull request"
}
