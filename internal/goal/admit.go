package goal

import (
	"fmt"
	"slices"
)

// Outcome is how one run of a probe ended.
type Outcome string

// The outcomes of a run.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	TimedOut Outcome = "timed out"
)

// Outcomes are the runs of one probe in one place.
type Outcomes []Outcome

// Passes counts the runs that passed.
func (o Outcomes) Passes() int {
	n := 0
	for _, each := range o {
		if each == Passed {
			n++
		}
	}
	return n
}

// Holds reports whether the probe passed twice, and never failed.
func (o Outcomes) Holds() bool { return len(o) >= 2 && o.Passes() == len(o) }

// Fails reports whether the probe was run, and never passed.
func (o Outcomes) Fails() bool { return len(o) > 0 && o.Passes() == 0 }

// A Trial is what Pawl saw when it ran a probe that QA handed in.
type Trial struct {
	InspectsOnly bool // every command in the probe only looks at files
	Candidate    Outcomes
	Base         Outcomes // under base's own setup and, if that differs, under the candidate's
	BaseBroken   bool     // setup itself fails on base
	Empty        Outcomes
}

// Admit decides whether a probe proves a claim of the given kind.
// It returns the control that the probe passed, or else the reason to refuse it.
func Admit(kind Kind, t Trial) (control, refusal string) {
	switch {
	case t.InspectsOnly && kind != Document:
		return "", "it never runs the product: it is empty or only inspects files, and code that exists is not behaviour"
	case slices.Contains(t.Candidate, TimedOut):
		return "", "it timed out on the candidate"
	case t.Candidate.Passes() == 0:
		return "", "it fails on the candidate"
	case !t.Candidate.Holds():
		return "", "it passes only sometimes on the candidate"
	case kind == Keep && t.Base.Passes() == 0:
		return "", "it fails on base, so it does not show behaviour that was kept"
	case kind == Keep && !t.Empty.Fails():
		return "", "it also passes in an empty workspace, so it cannot fail"
	case kind == Keep:
		return "passes on base and fails in an empty workspace", ""
	case !t.Base.Fails() && kind == Change:
		return "", `it also passes on base, so it does not show the change (if the behaviour really held before, say so with "kind": "keep")`
	case !t.Base.Fails():
		return "", "it also passes on base, so it does not show the change"
	case t.BaseBroken:
		return "fails on base, where setup fails too", ""
	case slices.Contains(t.Base, TimedOut):
		return "times out on base", ""
	}
	return "fails on base", ""
}

// PassMark is the score, out of 10, that a judged claim must reach.
const PassMark = 7

// judge returns the reason to refuse QA's word for a judged claim, if there is one.
func judge(f Finding) string {
	switch {
	case f.Score < PassMark:
		return fmt.Sprintf("its score is %g of 10, and a judged claim needs %d", f.Score, PassMark)
	case len(f.Files) == 0:
		return "it cites no captured file, and a judged claim needs one"
	}
	return ""
}
