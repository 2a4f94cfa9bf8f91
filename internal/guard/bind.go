// Package guard holds later commits to what earlier goals proved. It needs no model and no key.
package guard

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
)

// A Binding is a claim that a commit must meet, because the commit contains the work that proved it.
type Binding struct {
	Goal  *goal.Goal
	Claim goal.Claim
	Since string // the commit in that history with which the work arrived
}

// Ref names the bound claim.
func (b Binding) Ref() goal.Ref { return goal.Ref{Goal: b.Goal.ID, Claim: b.Claim.ID} }

// Bind returns the claims that bind a commit, oldest goal first.
func Bind(ctx context.Context, repo *git.Repo, view ledger.View, commit string) ([]Binding, error) {
	// A goal that starts from this very commit, and has never been merged, has no work in it.
	goals := slices.DeleteFunc(slices.Clone(view.Goals()), func(g *goal.Goal) bool { return g.Base.Commit == commit && g.Merges == 0 })
	slices.SortStableFunc(goals, func(a, b *goal.Goal) int { return a.Started.Compare(b.Started) })
	var bindings []Binding
	overridden := map[goal.Ref]bool{}
	for _, g := range goals {
		h := history{repo: repo, goal: g, tip: commit, includes: map[string]bool{}}
		var err error
		if h.arrival, err = Arrival(ctx, repo, g, commit); err == nil && h.arrival == "" {
			h.earlier, h.loop, err = earlierArrival(ctx, repo, g, commit)
		}
		if err != nil {
			return nil, err
		}
		for _, c := range g.Claims {
			since, err := h.since(ctx, c)
			if err != nil {
				return nil, err
			}
			if original, ok := c.Overrides(); ok && since != "" {
				overridden[original] = true
			}
			// A document claim is about one change, and expires when that is merged.
			if since != "" && c.Bound() && !c.Inherited() && (c.Kind != goal.Document || commit == g.Head.Commit) {
				bindings = append(bindings, Binding{g, c, since})
			}
		}
	}
	return slices.DeleteFunc(bindings, func(b Binding) bool { return overridden[b.Ref()] }), nil
}

// A history is what one commit contains of one goal.
type history struct {
	repo     *git.Repo
	goal     *goal.Goal
	tip      string
	arrival  string
	earlier  string // failing that, the arrival of an earlier candidate
	loop     int    // the loop that made that candidate
	includes map[string]bool
}

// since returns the commit with which a claim's work arrived: by an earlier merge, with the whole of the goal's branch,
// or with the part of it that first proved the claim.
func (h history) since(ctx context.Context, c goal.Claim) (string, error) {
	// A probe that has been replaced asks for work that only the whole branch is sure to have.
	replaced := h.goal.ProbeReplaced(c.ID)
	for i, commit := range []string{c.Merged, h.arrival, c.LastVerified().Commit} {
		// A goal's base is no work of its own: what was proved there binds only once the goal is merged.
		if commit == "" || i == 2 && (replaced || commit == h.goal.Base.Commit) {
			continue
		}
		if _, known := h.includes[commit]; !known {
			included, err := h.repo.Includes(ctx, h.tip, commit)
			if err != nil {
				return "", err
			}
			h.includes[commit] = included
		}
		if h.includes[commit] {
			return commit, nil
		}
	}
	if e := c.LastVerified(); e.Commit != "" && e.Loop <= h.loop && !replaced {
		return h.earlier, nil
	}
	return "", nil
}
