package goal

import (
	"fmt"
	"slices"
	"strconv"
)

// A Merge is the arrival of a goal's branch on the default branch.
type Merge struct {
	Commit string `json:"commit"` // on the default branch
	Head   string `json:"head"`   // the last commit of the goal's that it brought
}

// Work is how to recognise a goal's work in a history that has squashed or rebased it, with none of its commits at hand.
type Work struct {
	Head  string            `json:"head"`
	Patch string            `json:"patch,omitempty"` // the patch id of the whole change
	Files map[string]string `json:"files,omitempty"` // some of the changed files' blobs, by path
	Loop  int               `json:"loop,omitempty"`  // the loop that the head's message names
}

func (g *Goal) notePull(f Facts) {
	if link, ok := g.Links[PullLink]; ok && g.Merge.Commit == "" {
		link.Closed = f.PullClosed
		g.Links[PullLink] = link
	}
	g.NoteMerge(f.Merge)
}

// NoteMerge records the merge of the goal's branch, unless one is known.
func (g *Goal) NoteMerge(m Merge) {
	if m.Commit == "" || g.Merge.Commit != "" {
		return
	}
	g.Merge = m
	for i := range g.Claims {
		// Work that was pushed after the merge did not arrive with it.
		if c := &g.Claims[i]; c.Status == Verified && c.Merged == "" && (m.Head == g.Head.Commit || c.LastVerified().Commit != g.Head.Commit) {
			c.Merged = m.Commit
		}
	}
}

// Restart moves a goal whose pull request was merged to a new branch, from the default branch's tip.
// unmerged, if not "", is a commit with the work that the merge left behind. The Developer starts from it.
func (g *Goal) Restart(unmerged string) {
	tip := g.Around.Upstream
	for i := range g.Claims { // The new base may have a claim's work, and QA has yet to prove it.
		if c := &g.Claims[i]; !c.Settled() && !c.Bound() && c.Owner != 0 && c.Kind != Keep && c.Base == (Candidate{}) {
			c.Base = g.Base
		}
	}
	g.Merges++
	g.Rewrites++
	g.Branch, g.Pushed, g.Adopted, g.Merge, g.Work = Branch(g.ID)+"-"+strconv.Itoa(g.Merges+1), "", "", Merge{}, Work{}
	g.advance(Candidate{Commit: tip, Setup: g.Head.Setup})
	g.Base, g.Best, g.Below, g.Conflict = g.Head, Best{}, 0, Conflict{}
	delete(g.Links, PullLink)
	if g.Thread() == 0 { // Its status comment was on that pull request.
		delete(g.Links, StatusLink)
	}
	if unmerged == "" {
		return
	}
	g.Phase, g.Checkpoint = Planned, unmerged
	for i := range g.Claims {
		if c := &g.Claims[i]; c.Bound() && c.Merged == "" && c.Origin.Goal == "" {
			g.set(c, Untested, Finding{Observation: fmt.Sprintf("Its work came after the merge, and must be proved on %s.", g.Branch)})
		}
	}
}

// Rests reports whether the goal's work is over, so that the guard may write to it.
func (g *Goal) Rests() bool {
	return g.State == Done || g.State == Cancelled || g.State == Paused && g.Merge.Commit != ""
}

// Watched reports whether anything may still happen to a goal on GitHub, even though its issue is not open and labelled.
func (g *Goal) Watched() bool {
	pull, made := g.Links[PullLink]
	return g.State == Running || g.State == Paused || !g.Published || made && !pull.Closed && g.Merge.Commit == "" ||
		slices.ContainsFunc(g.Claims, func(c Claim) bool { return c.Guilty != "" })
}
