package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/goal"
)

// record writes one claim with its evidence.
func (p Page) record(b *body, c goal.Claim) {
	f := c.Finding
	parts := []string{fmt.Sprintf("### %s `%s`: %s", icons[c.Status], c.ID, standing(c)), inline(c.Text)}
	var facts []string
	fact := func(name, text string) {
		if text != "" {
			facts = append(facts, "- **"+name+":** "+text)
		}
	}
	fact("Observed", inline(f.Observation))
	fact("For a user", inline(f.UserImpact))
	fact("Recommended", inline(f.Recommended))
	if c.Kind == goal.Judged && f.Score > 0 {
		fact("Judged", fmt.Sprintf("QA scored it %g of 10, and it needs %g. No probe backs this", f.Score, c.PassMark()))
	}
	if c.Control != "" {
		fact("Control", "the probe "+c.Control)
	}
	if n := p.IssueOf(c); n != p.Issue {
		fact("Issue", fmt.Sprint("#", n))
	}
	var links []string
	for _, file := range append([]string{f.Log}, f.Files...) {
		if file != "" {
			links = append(links, p.link(file))
		}
	}
	fact("Record", strings.Join(links, ", "))
	if c.Runnable() {
		fact("To repeat it", "`"+Repeat(cmp.Or(c.Guilty, p.Head.Commit), goal.Ref{Goal: p.ID, Claim: c.ID})+"`")
	}
	parts = append(parts, strings.Join(facts, "\n"))
	for _, file := range f.Files {
		if IsImage(file) {
			parts = append(parts, fmt.Sprintf("![A capture](%s?raw=true)", p.Ledger+file))
		}
	}
	if f.Output != "" && c.Status != goal.Verified {
		parts = append(parts, code("text", f.Output))
	}
	if script := p.Probes[c.ID]; script != "" {
		parts = append(parts, folded("Probe", code("sh", script)))
	}
	b.add("%s", strings.Join(parts, "\n\n"))
}

// IsImage reports whether a captured file is shown as a picture. SVG is not, since it can hold scripts and links.
func IsImage(file string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, path.Ext(file))
}

// link links to a file in the ledger. Such paths are made of ids, which need no escaping.
func (p Page) link(file string) string {
	return fmt.Sprintf("[`%s`](%s)", path.Base(file), p.Ledger+file)
}

// blockers writes what stops the candidate.
func (p Page) blockers(b *body) {
	for _, blocker := range p.Blockers {
		b.add("**Blocked:** %s.", inline(blocker.Reason))
		if blocker.Output != "" {
			b.add("%s", code("text", blocker.Output))
		}
	}
}

// A Check is what a check run shows.
type Check struct {
	Title, Summary, Text string
	Notes                []Note
}

// Check is QA's verdict on the head candidate. It puts what needs attention first: blockers, regressions, gaps, and only then what was verified.
func (p Page) Check() Check {
	var summary, text body
	title := p.Tally()
	if p.SetupFails() {
		title = "Setup fails, so no claim could be tested"
	}
	summary.add("Loop %d of %s. Pawl ran every probe itself, on %s. [The evidence](%s) stays in the ledger.", p.Loop, p.name(), p.Head.Commit, p.Whole())
	if p.SetupFails() {
		p.blockers(&summary)
		return Check{Title: title, Summary: summary.end(p.folder())}
	}
	p.claimTable(&summary, p.Active())
	var found []Note
	for _, c := range p.Active() {
		if len(c.History) > 0 {
			p.record(&text, c)
		}
		if f := c.Finding; c.Status != goal.Verified {
			found = append(found, notes(c.ID, f.Recommended, f.Observation, f.Output)...)
		}
	}
	return Check{Title: title, Summary: summary.end(p.folder()), Text: text.end(p.folder()), Notes: found}
}
