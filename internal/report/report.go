// Package report shows the ledger as one HTML page that needs no other file, no script and no network.
//
// This file holds all its I/O: two calls to git, however large the ledger. The rest is pure.
package report

import (
	"context"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
)

// HTML returns the page for some of a ledger's goals.
func HTML(ctx context.Context, view ledger.View, goals []*goal.Goal, now time.Time) ([]byte, error) {
	sizes, err := view.Sizes(ctx)
	if err != nil {
		return nil, err
	}
	a := newArchive(sizes)
	paths := a.choose(goals)
	contents, err := view.Read(ctx, paths...)
	if err != nil {
		return nil, err
	}
	for i, path := range paths {
		a.contents[path] = contents[i]
	}
	return a.page(view.Commit, goals, now)
}
