package render

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
)

var meanings = map[goal.Standing]string{
	goal.Broken:  "Its probe fails every time here, and held before.",
	goal.Unsound: "Its probe fails here, but also where it once passed. Pawl cannot verify the claim: this machine may lack a tool that the probe needs.",
	goal.Blocked: "Setup fails, so its probe could not be run.",
	goal.Flaky:   "Its probe passes only sometimes. That is not counted as a regression.",
	goal.Excused: "Its probe already fails on the commit that this work starts from, so it is not charged here.",
}

// reproduces reports whether what failed is a gap's reproduction, which has never passed.
func reproduces(c goal.Guarded) bool {
	return c.Claim.Finding.Reproduction && !c.Claim.Bound() && (c.Standing == goal.Broken || c.Standing == goal.Unsound)
}

func meaning(c goal.Guarded) string {
	if reproduces(c) {
		return "The probe that reproduces this gap fails here."
	}
	return meanings[c.Standing]
}

// Repeat is the command that runs a claim's probe again.
func Repeat(commit string, ref goal.Ref) string {
	return fmt.Sprintf("pawl verify --ref %s --claim %s", commit[:min(len(commit), 12)], ref)
}

// Guard is the check run that shows an audit. onPull says that the commit is a pull request's.
func Guard(a goal.Audit, ledger string, onPull bool) Check {
	var summary, text body
	summary.add("Pawl replayed the probes of merged goals on %s. No model was called. `pawl verify --ref %.12s` does the same in a clone.", a.Commit, a.Commit)
	if n := a.Recalled(); n > 0 {
		summary.add("%s had passed on the very same files earlier today, and did not run again.", goal.Count(n, "probe"))
	}
	if a.SetupOutput != "" {
		summary.add("**Setup fails**, so some probes could not be run. If the build has changed, put steps that serve before and after the change under `setup` in `.github/pawl.yml` on the default branch, and then push here again.\n\n%s", code("text", a.SetupOutput))
	}
	if wrong := a.With(goal.Broken, goal.Unsound); len(wrong) > 0 && onPull {
		summary.add("If this pull request means to change that behaviour, someone with write permission can comment `/pawl retire %s` on it.", wrong[0].Ref)
	}
	check := Check{Title: a.Tally()}
	if len(a.Claims) > 0 {
		summary.add("| Standing | Claim | Issue |\n|---|---|---|")
	}
	for _, c := range a.With(goal.Standings()...) {
		summary.line("| %s | `%s`: %s | %s |", c.Standing, c.Ref, inline(c.Claim.Text), issueLink(c.Issue))
		if c.Standing == goal.Holding || c.Standing == goal.Blocked {
			continue
		}
		text.add("### `%s`: %s\n\n%s\n\n%s\n\n%s\n\n%s\n\nTo repeat it: `%s`", c.Ref, c.Standing, inline(c.Claim.Text), meanings[c.Standing],
			code("text", c.Output), folded("Probe", code("sh", c.Probe)), Repeat(a.Commit, c.Ref))
		check.Notes = append(check.Notes, notes(c.Ref.String(), c.Output)...)
	}
	check.Summary, check.Text = summary.end(ledger), text.end(ledger)
	return check
}

func issueLink(number int) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprint("#", number)
}

// Audit is an audit for a terminal: a line for each claim, and for those that do not hold, why.
func Audit(a goal.Audit) string {
	var b strings.Builder
	tally := a.Tally()
	for _, c := range a.With(goal.Standings()...) {
		standing := string(c.Standing)
		if reproduces(c) { // It was asked for by name, so it is the only one.
			standing, tally = string(goal.Gap), "the gap is still there"
		}
		fmt.Fprintf(&b, "%-9s  %s  %s\n", standing, c.Ref, plain.Clip(c.Claim.Text, 100))
		if c.Standing != goal.Holding && c.Standing != goal.Blocked {
			b.WriteString(indent(meaning(c) + "\n" + c.Output))
		}
	}
	if a.SetupOutput != "" {
		b.WriteString("Setup fails:\n" + indent(a.SetupOutput) + "If the build has changed, put the new steps under setup in .github/pawl.yml.\n")
	}
	if n := a.Recalled(); n > 0 {
		fmt.Fprintf(&b, "%s had passed on the very same files earlier today; --fresh runs all again.\n", goal.Count(n, "probe"))
	}
	fmt.Fprintf(&b, "On %s, %s.\n", goal.Short(a.Commit), tally)
	return plain.Log(b.String())
}

func indent(s string) string {
	return "    " + strings.ReplaceAll(strings.TrimSpace(s), "\n", "\n    ") + "\n"
}
