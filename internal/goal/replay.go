package goal

import (
	"fmt"
	"slices"
)

// SetupBlocker is the id of the blocker that failing setup raises.
const SetupBlocker = "setup"

// A Replay is what Pawl saw when it ran an admitted probe again.
type Replay struct {
	ClaimID   string
	Candidate Outcomes
	Base      Outcomes // for behaviour to keep, on a base that has moved; run only when the probe never passes on the candidate
	Good      Outcomes // on the last good commit; run only when the probe never passes on the candidate
	Bare      Outcomes // as in a Trial; run only when the Developer may have changed what the control showed
	Finding   Finding  // the output, log and captures of the runs
}

// Replayed returns the status that a replay gives a claim that is verified or regressed.
func Replayed(before Status, r Replay) Status {
	switch {
	case before == Regressed && r.Candidate.Holds() && r.Bare.Passes() == 0:
		return Verified
	case before == Regressed:
		return Regressed
	case r.Candidate.Passes() == len(r.Candidate) && r.Bare.Passes() == 0:
		return Verified
	case r.Candidate.Fails() && r.Base.Fails() && r.Good.Passes() > 0:
		return Retired // People changed it on the default branch, and the goal is not to change it back.
	case r.Candidate.Fails() && !r.Good.Fails():
		return Regressed
	}
	return Untested
}

// RecordReplay takes in the replay of every bound claim on the head candidate.
func (g *Goal) RecordReplay(replays []Replay) {
	for _, r := range replays {
		c := g.Claim(r.ClaimID)
		status := Replayed(c.Status, r)
		if status == c.Status {
			continue
		}
		r.Finding.Observation = g.explain(status, r)
		// QA may not write a new probe for a merged goal's claim, and only a person may give up a merged one.
		if status == Untested && c.Origin.Goal != "" || status == Retired && c.Merged != "" {
			status = Parked
		}
		g.set(c, status, r.Finding)
		if status == Regressed {
			c.Regressions++
			c.Good = g.Sound
		}
	}
	g.dropBlocker(SetupBlocker)
	g.Replayed, g.Sound, g.Broken = g.Head, g.Head, 0
}

func (g *Goal) explain(status Status, r Replay) string {
	head, good := Short(g.Head.Commit), Short(g.Sound.Commit)
	switch {
	case status == Verified:
		return fmt.Sprintf("Its probe passes again on %s.", head)
	case status == Regressed:
		return fmt.Sprintf("Its probe held on %s and fails on %s.", good, head)
	case status == Retired:
		return fmt.Sprintf("The default branch itself no longer does this, as of %s.", Short(g.Base.Commit))
	case r.Candidate.Fails():
		return fmt.Sprintf("Its probe fails on %s and also on %s, where it once passed, so it needs a sound one.", head, good)
	case r.Bare.Passes() > 0:
		return fmt.Sprintf("Its probe passes with the setup script and test files of %s alone, so it needs one that tests the product.", head)
	}
	return fmt.Sprintf("Its probe passes only sometimes on %s, so it needs a sound one.", head)
}

// RecordFailedSetup raises one blocker in place of many regressions: no claim can be tested, so none changes.
func (g *Goal) RecordFailedSetup(output, log string) {
	g.dropBlocker(SetupBlocker)
	g.Blockers = slices.Insert(g.Blockers, 0, Blocker{ID: SetupBlocker, Reason: "setup fails on " + Short(g.Head.Commit), Output: output, Log: log})
	g.Replayed = g.Head
}

// SetupFails reports whether the last replayed candidate could not be set up.
func (g *Goal) SetupFails() bool {
	return slices.ContainsFunc(g.Blockers, func(b Blocker) bool { return b.ID == SetupBlocker })
}

func (g *Goal) dropBlocker(id string) {
	g.Blockers = slices.DeleteFunc(g.Blockers, func(b Blocker) bool { return b.ID == id })
}
