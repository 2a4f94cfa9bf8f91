package probe

import (
	"context"
	"regexp"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
)

// testFile matches the paths where projects keep their tests.
var testFile = regexp.MustCompile(`(?i:(^|/)(__tests__|tests?|specs?|testdata|e2e)/|(^|[/._-])(conf)?(tests?|spec)([._-][^/]*)?$)|(Tests?|Spec)\.\w+$`)

// Controls makes the bare subjects for one candidate: a control with the candidate's setup script and tests, but not its
// product. A Developer who puts the behaviour in the setup, or waters the tests down, makes a probe pass there.
type Controls struct {
	Repo            *git.Repo
	Base, Candidate Subject
	grafts          map[string]string
}

// Bare returns the bare subject for a probe, or none if it would be the same as the probe's plain control.
// sinceSetup is the setup script with which that was last shown to fail.
func (c *Controls) Bare(ctx context.Context, p *Probe, kind goal.Kind, sinceSetup string) ([]Subject, error) {
	bare := Subject{Name: "base with the candidate's setup and tests", Commit: c.Base.Commit, Setup: c.Candidate.Setup, Control: true}
	if kind == goal.Keep {
		bare.Name, bare.Commit = "the candidate's setup and tests alone", git.EmptyTree
	}
	plain := bare.Commit
	if kind != goal.Document && p.runsTests() { // A document claim may well be about the tests.
		var err error
		if bare.Commit, err = c.graft(ctx, bare.Commit); err != nil {
			return nil, err
		}
	}
	if bare.Commit == plain && bare.Setup == sinceSetup {
		return nil, nil
	}
	return []Subject{bare}, nil
}

// graft returns a tree with the candidate's test files and all else as in origin, or origin if that is no different.
func (c *Controls) graft(ctx context.Context, origin string) (string, error) {
	if tree, ok := c.grafts[origin]; ok {
		return tree, nil
	}
	changes, err := c.Repo.Diff(ctx, c.Candidate.Commit, origin)
	tree := origin
	if changes = slices.DeleteFunc(changes, func(c git.Change) bool { return !testFile.MatchString(c.Path) }); len(changes) > 0 {
		tree, err = c.Repo.Undo(ctx, origin, changes)
	}
	if c.grafts == nil {
		c.grafts = map[string]string{}
	}
	c.grafts[origin] = tree
	return tree, err
}
