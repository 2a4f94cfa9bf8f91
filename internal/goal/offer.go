package goal

// Gate is what GitHub says to a merge of the pull request as it stands.
type Gate string

// The states of the gate.
const (
	Shut      Gate = ""       // a review, a check or a rule is in the way
	OutOfDate Gate = "behind" // the branch must have the default branch's latest commit
	Open      Gate = "open"
	Queue     Gate = "queue" // it may join the merge queue, which tests it with the default branch
)

// An Offering is Pawl's one request to merge a commit. If GitHub refuses it, a person must act.
type Offering struct {
	Commit  string `json:"commit"`
	Refusal string `json:"refusal,omitempty"`
	Nth     int    `json:"nth,omitempty"` // of the refusals
}

// Reviewable reports whether the pull request should stop being a draft: its claims are verified, or it is a loop's work that is to be merged.
func (g *Goal) Reviewable() bool {
	return g.AwaitsChecks() || g.Rules.Merge == EachLoop && g.Initialized == g.version() && g.Phase == Concluded && g.Replayed == g.Head &&
		g.Green() && len(g.Built())+len(g.Urgent()) == 0
}

// WantsMerge reports whether the head candidate is one that the settings tell Pawl to merge, once GitHub allows it.
func (g *Goal) WantsMerge() bool {
	refused := g.Offered.Commit == g.Head.Commit && g.Offered.Refusal != ""
	return (g.Rules.Merge == WhenDone || g.Rules.Merge == EachLoop) && !g.Local() && (g.State == Running || g.State == Done) &&
		g.Changed() && g.Merge.Commit == "" && !g.Links[PullLink].Closed && len(g.Blockers) == 0 && g.Reviewable() && !refused
}

// towardsMerge is the next step of a goal that wants to merge.
func (g *Goal) towardsMerge() Step {
	switch {
	case g.Offered.Commit == g.Head.Commit:
		return Step{Action: Wait, Reason: "its pull request has joined the merge queue; if the queue drops it, continue to have it join again"}
	case g.Around.Gate == Open || g.Around.Gate == Queue:
		return Step{Action: DoMerge, Reason: Short(g.Head.Commit) + " is verified, and GitHub allows the merge"}
	}
	return Step{Action: Wait, Reason: "Pawl will merge " + Short(g.Head.Commit) + " once no review or rule is in the way and every check is green; the merge box on its pull request says which is not"}
}

// NoteOffer records the request to merge the head candidate, and GitHub's refusal if there was one.
func (g *Goal) NoteOffer(refusal string) {
	if g.Offered.Commit, g.Offered.Refusal = g.Head.Commit, refusal; refusal != "" {
		g.Offered.Nth++
	}
}
