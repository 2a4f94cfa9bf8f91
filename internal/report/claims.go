package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/render"
)

// A row is a claim in the grid, with all that opens under it.
type row struct {
	goal.Claim
	Spans        []span
	Issue        int
	Replacements []goal.Outdated
	Repeat       string // the command that runs its probe
	Output       string // of its probe, unless it is verified
	Script, Log  *exhibit
	Captures     []*exhibit
	Events       []event // newest first

	MoreCaptures, MoreEvents int
}

type event struct {
	goal.Event
	Guarded bool
	Record  *exhibit
}

func (a *archive) row(g *goal.Goal, c goal.Claim, loops []loop) row {
	r := row{Claim: c, Spans: spans(c, loops), Issue: g.IssueOf(c), Script: a.exhibit("Probe", script(g, c), true)}
	if r.Script != nil {
		r.Repeat = render.Repeat(cmp.Or(c.Guilty, g.Head.Commit), goal.Ref{Goal: g.ID, Claim: c.ID})
		if !c.Bound() {
			r.Script.Label = "Reproduction"
		}
	}
	if c.Status != goal.Verified {
		r.Output = plain.Tail(c.Finding.Output, 1000)
	}
	for _, replaced := range g.Replacements {
		if replaced.ClaimID == c.ID {
			r.Replacements = append(r.Replacements, replaced)
		}
	}
	for _, e := range newest(c.History, maxEvents) {
		r.Events = append(r.Events, event{e, guarded(g, e), a.exhibit("Log", e.Log, false)})
	}
	if !slices.ContainsFunc(r.Events, func(e event) bool { return e.Log == c.Finding.Log }) {
		r.Log = a.exhibit("Latest log", c.Finding.Log, false)
	}
	captures := a.captured(g, c)
	for i, file := range first(captures, maxCaptures) {
		label := path.Base(file)
		if n := loopOf(file); n > 0 {
			label += fmt.Sprint(", loop ", n)
		}
		r.Captures = append(r.Captures, a.exhibit(label, file, i < len(c.Finding.Files)))
	}
	r.MoreCaptures, r.MoreEvents = len(captures)-len(r.Captures), len(c.History)-len(r.Events)
	return r
}
