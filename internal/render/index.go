// Package render turns the ledger into text for people. It does no I/O.
//
// Every string that a person or a model wrote passes through package plain on its way in.
package render

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/goal"
)

// Index is the ledger's README.
func Index(goals []*goal.Goal) string {
	var b strings.Builder
	b.WriteString("# Pawl's ledger\n\nThis branch is all that Pawl remembers: each goal's spec, claims, probes, plans and evidence.\n")
	b.WriteString("Do not delete or rewrite it.\n\n| Goal | Title | State | Loops | Claims |\n|---|---|---|---|---|\n")
	for _, g := range goals {
		fmt.Fprintf(&b, "| [%s](goals/%s) | %s | %s | %d | %s |\n", g.ID, g.ID, inline(g.Title), g.State, g.Loop, g.Tally())
	}
	return b.String()
}
