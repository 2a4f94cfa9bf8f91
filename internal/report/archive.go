package report

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/render"
)

// What one page holds of the ledger's files, in bytes. It names those that it leaves out.
const (
	maxText   = 3 << 20
	maxImages = 12 << 20
	maxFile   = 16 << 10  // of one text file
	maxRead   = 128 << 20 // from git, with what is cut or only summed up
)

// What it shows of one claim.
const (
	maxEvents   = 12
	maxCaptures = 12
)

// An archive is the ledger's files, as far as the page knows them.
type archive struct {
	sizes    map[string]int
	captures map[goal.Ref][]string // by the name that they were kept under, from all loops
	shared   map[string][]string   // each goal's helpers
	contents map[string]string     // of those that were chosen
}

func newArchive(sizes map[string]int) *archive {
	a := &archive{sizes: sizes, captures: map[goal.Ref][]string{}, shared: map[string][]string{}, contents: map[string]string{}}
	for _, file := range slices.Sorted(maps.Keys(sizes)) {
		switch parts := strings.Split(file, "/"); {
		case len(parts) == 7 && parts[4] == "captures": // goals/ID/loops/N/captures/NAME/FILE
			ref := goal.Ref{Goal: parts[1], Claim: parts[5]}
			a.captures[ref] = append(a.captures[ref], file)
		case len(parts) > 2 && path.Dir(file) == ledger.Paths(parts[1]).File(ledger.HelpersFolder):
			a.shared[parts[1]] = append(a.shared[parts[1]], file)
		}
	}
	return a
}

// loopOf returns the loop whose folder holds a file, or 0.
func loopOf(file string) (n int) {
	if parts := strings.Split(file, "/"); len(parts) > 4 && parts[2] == "loops" {
		n, _ = strconv.Atoi(parts[3])
	}
	return n
}

func laterLoop(x, y string) int { return cmp.Compare(loopOf(y), loopOf(x)) }

// script returns the path of a claim's probe or reproduction, or "".
func script(g *goal.Goal, c goal.Claim) string {
	if !c.Runnable() {
		return ""
	}
	return ledger.Paths(g.ID).Script(c)
}

// captured returns all of a claim's captures, first those that its finding cites and then the newest.
func (a *archive) captured(g *goal.Goal, c goal.Claim) []string {
	names := map[string]bool{c.ID: true}
	for _, e := range c.History { // A replay's captures are kept under the name of its log.
		names[strings.TrimSuffix(path.Base(e.Log), ".log")] = true
	}
	var earlier []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		earlier = append(earlier, a.captures[goal.Ref{Goal: g.ID, Claim: name}]...)
	}
	slices.SortStableFunc(earlier, laterLoop)
	return slices.Concat(c.Finding.Files, slices.DeleteFunc(earlier, func(file string) bool { return slices.Contains(c.Finding.Files, file) }))
}

// background returns the files that all of a goal's claims rest on.
func (a *archive) background(g *goal.Goal) []string {
	paths := ledger.Paths(g.ID)
	files := []string{paths.File(ledger.SpecFile), paths.File(ledger.ExpandedFile), paths.File(ledger.SetupFile)}
	return append(slices.DeleteFunc(files, func(file string) bool { return a.sizes[file] == 0 }), a.shared[g.ID]...)
}

// choose returns the files to read: as many as fit, with those first that a reader needs most.
func (a *archive) choose(goals []*goal.Goal) []string {
	var records, urgent, scripts, current, earlier []string
	for _, g := range slices.Backward(goals) {
		for n := g.Loop; n > 0; n-- {
			records = append(records, ledger.Paths(g.ID).Plan(n), ledger.Paths(g.ID).Evidence(n))
		}
		scripts = append(scripts, a.background(g)...)
		for _, c := range g.Claims {
			captures := first(a.captured(g, c), maxCaptures)
			if latest := append([]string{c.Finding.Log}, first(captures, len(c.Finding.Files))...); c.Settled() {
				scripts, current = append(scripts, script(g, c)), append(current, latest...)
			} else {
				urgent = append(append(urgent, script(g, c)), latest...)
			}
			earlier = append(earlier, captures...)
			for _, e := range newest(c.History, maxEvents) {
				earlier = append(earlier, e.Log)
			}
		}
	}
	slices.SortStableFunc(earlier, laterLoop)
	chosen, read, text, images := map[string]bool{}, maxRead, maxText, maxImages
	take := func(file string, cost int, left *int) {
		if size, exists := a.sizes[file]; exists && !chosen[file] && size <= read && cost <= *left && !strings.Contains(file, "\n") {
			chosen[file], read, *left = true, read-size, *left-cost
		}
	}
	for _, file := range slices.Concat(urgent, scripts, current, earlier) {
		if render.IsImage(file) {
			take(file, a.sizes[file], &images)
		} else {
			take(file, min(a.sizes[file], maxFile), &text)
		}
	}
	for _, file := range records {
		take(file, 0, &text)
	}
	return slices.Sorted(maps.Keys(chosen))
}

func first[T any](s []T, n int) []T { return s[:min(n, len(s))] }

// newest returns the last n of s, last first.
func newest[T any](s []T, n int) []T {
	s = slices.Clone(s[max(0, len(s)-n):])
	slices.Reverse(s)
	return s
}
