package goal

import "slices"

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
	Base         Outcomes
	BaseBroken   bool // setup itself fails on base
	Empty        Outcomes
	// Bare is on the control, base or an empty workspace, with the candidate's setup and tests but not its product.
	// A probe that passes there is satisfied by what the Developer wrote round the product.
	Bare Outcomes
	// Former is of the probe that verified the claim before QA found a gap in it, on the candidate.
	Former Outcomes
}

const bareRefusal = "it passes with the candidate's setup script and test files alone, so it does not test the product"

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
	case t.Former.Fails():
		return "", "the probe that verified this claim earlier, which is still in $PAWL_HISTORY/probes, fails on the candidate"
	case kind == Keep && t.Base.Passes() == 0:
		return "", "it fails on base, so it does not show behaviour that was kept"
	case kind == Keep && !t.Empty.Fails():
		return "", "it also passes in an empty workspace, so it cannot fail"
	case kind == Keep && t.Bare.Passes() > 0:
		return "", bareRefusal
	case kind == Keep:
		return "passes on base and fails in an empty workspace", ""
	case !t.Base.Fails() && kind == Change:
		return "", `it also passes on base, so it does not show the change (if the behaviour really held before, say so with "kind": "keep")`
	case !t.Base.Fails():
		return "", "it also passes on base, so it does not show the change"
	case t.Bare.Passes() > 0:
		return "", bareRefusal
	case t.BaseBroken:
		return "fails on base, where setup fails too", ""
	case slices.Contains(t.Base, TimedOut):
		return "times out on base", ""
	}
	return "fails on base", ""
}
