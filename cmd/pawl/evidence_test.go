package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/schemas"
)

// evidence prints a line for each loop of a goal. On the way it holds every plan and
// evidence file to its schema, and checks that each file that they cite is in the ledger.
func (w *world) evidence(args []string) {
	ctx, paths := w.t.Context(), ledger.Paths(args[0])
	dir := w.Getenv("REMOTE")
	if w.github == nil {
		dir += "/.git"
	}
	view := must(ledger.Peek(ctx, must(git.Bare(ctx, w.env, dir))))
	var lines []string
	for _, loop := range view.Goal(args[0]).Loops {
		files := must(view.Read(ctx, paths.Plan(loop.Loop), paths.Evidence(loop.Loop)))
		for i, schema := range []string{"planner", "evidence"} {
			var document any
			w.Check(json.Unmarshal([]byte(files[i]), &document))
			if faults := schemas.Check(schemas.Load(schema), document); len(faults) > 0 {
				w.Fatalf("loop %d breaks the schema %s: %v", loop.Loop, schema, faults)
			}
		}
		var e goal.Evidence
		w.Check(json.Unmarshal([]byte(files[1]), &e))
		var claims []string
		for _, r := range slices.Concat(e.Verified, e.Gaps) {
			claims = append(claims, fmt.Sprint(r.ClaimID, " ", r.Status))
			if r.Status == goal.Verified && r.Vouched == "" && len(r.Executions) == 0 {
				w.Fatalf("loop %d verifies %s with no execution record", loop.Loop, r.ClaimID)
			}
			for _, execution := range r.Executions {
				if must(view.Read(ctx, execution.Path))[0] == "" {
					w.Fatalf("loop %d cites %s, which is not in the ledger", loop.Loop, execution.Path)
				}
			}
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%d %s: %s", e.Iteration, e.QAStatus, strings.Join(claims, ", "))))
	}
	w.printLines(lines)
}
