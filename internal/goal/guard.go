package goal

import (
	"fmt"
	"slices"
	"time"
)

// Standing is what the guard found of one merged claim on one commit.
type Standing string

// The standings, worst first.
const (
	Broken  Standing = "regressed" // it fails here, and held before
	Unsound Standing = "unsound"   // its probe fails here and also where it was verified, so Pawl cannot tell
	Blocked Standing = "blocked"   // setup fails, so its probe was not run
	Flaky   Standing = "flaky"     // its probe passes only sometimes
	Excused Standing = "excused"   // it already failed on the commit that this one starts from
	Holding Standing = "holds"
)

// Standings lists the standings, worst first.
func Standings() []Standing { return []Standing{Broken, Unsound, Blocked, Flaky, Excused, Holding} }

// StandingOf decides a claim's standing. base holds runs on the commit that a pull request starts from, if it is one.
// good holds runs where the claim was verified, if that commit is at hand.
func StandingOf(here, base, good Outcomes) Standing {
	switch {
	case len(here) == 0:
		return Blocked
	case here.Passes() == len(here):
		return Holding
	case !here.Fails():
		return Flaky
	case base.Passes() > 0:
		return Broken
	case good.Fails():
		return Unsound
	case base.Fails():
		return Excused
	}
	return Broken
}

// A Guarded is one claim as the guard found it.
type Guarded struct {
	Ref      Ref
	Claim    Claim
	Issue    int // the one that owns it
	Standing Standing
	Probe    string
	Output   string
	Took     time.Duration
	Recalled bool // its probe had lately passed on the same files, and was not run again
}

// An Audit is the guard's replay of all the claims that bind a commit.
type Audit struct {
	Commit      string
	Claims      []Guarded
	SetupOutput string // of a setup script that failed
}

// With returns the claims that have the given standings, in that order.
func (a Audit) With(standings ...Standing) []Guarded {
	var found []Guarded
	for _, s := range standings {
		found = append(found, slices.DeleteFunc(slices.Clone(a.Claims), func(g Guarded) bool { return g.Standing != s })...)
	}
	return found
}

// Recalled counts the claims whose probes were not run again.
func (a Audit) Recalled() int {
	return len(slices.DeleteFunc(slices.Clone(a.Claims), func(g Guarded) bool { return !g.Recalled }))
}

// Passed reports whether nothing has regressed, and Pawl could tell.
func (a Audit) Passed() bool { return len(a.With(Broken, Unsound, Blocked)) == 0 }

// Tally sums the audit up in a few words.
func (a Audit) Tally() string {
	tally := fmt.Sprintf("%d of %d claims hold", len(a.With(Holding)), len(a.Claims))
	for _, s := range Standings() {
		if n := len(a.With(s)); n > 0 && s != Holding {
			tally += fmt.Sprintf(", %d %s", n, s)
		}
	}
	return tally
}

// Reopen records that a merged claim has regressed on the default branch, between the commits good and guilty.
func (g *Goal) Reopen(id, good, guilty string, f Finding) {
	c := g.Claim(id)
	if c.Status != Verified {
		return
	}
	if c.Owner == 0 { // No plan ever needed it, so it has no issue yet.
		g.track(Priority{Title: c.Text, Claims: []string{id}})
	}
	f.Observation = fmt.Sprintf("Its probe held on %s and has failed on the default branch since %s.", Short(good), Short(guilty))
	g.setAt(guilty, c, Regressed, f)
	c.Good, c.Guilty = Candidate{Commit: good, Setup: g.Head.Setup}, guilty
	c.Regressions++
}

// Mended records that a claim which had regressed on the default branch holds there again.
func (g *Goal) Mended(id, commit string, f Finding) {
	if c := g.Claim(id); c.Guilty != "" {
		f.Observation = fmt.Sprintf("Its probe passes again on %s.", Short(commit))
		g.setAt(commit, c, Verified, f)
	}
}
