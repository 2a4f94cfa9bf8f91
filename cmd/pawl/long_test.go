//go:build slow

package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/standin/hub"
)

const claimsALoop = 5

// TestLongRun builds five claims a loop, and in every fifth loop breaks an earlier one, chosen at random.
func TestLongRun(t *testing.T) {
	t.Parallel()
	loops := sized(10, 100)
	broken, r := map[int]int{}, random(0) // the claim that a loop breaks
	for loop := 4; loop < loops; loop += 5 {
		broken[loop] = r.IntN((loop - 1) * claimsALoop)
	}
	runWritten(t, "run", map[string]string{"long": "long\n-- repo/app.sh --\n. ./parts/$1\n-- spec.md --\nEach part prints its number."}, verbs{"long": func(w *world, _ []string) {
		w.scriptLongRun(loops, broken)
		w.startGitHub([]string{"app"})
		w.github.repo.OpenIssue("alice", "Many parts", w.ReadFile("spec.md"), "pawl")
		w.github.Inject(func(r hub.Request) hub.Fault {
			if r.Push { // With real agents, the hours would pass.
				w.github.ResetLimits()
			}
			return hub.Fault{}
		})
		if code := w.runGoals(); code != 0 {
			w.Fatalf("the exit code is %d", code)
		}
		w.checkReopenings(loops, broken)
		w.checkFlat(loops)
	}})
}

func (w *world) scriptLongRun(loops int, broken map[int]int) {
	w.configure([]string{fmt.Sprintf("limits: {loops: %d, usd: 1000, daily_usd: 1000}", loops)})
	w.write("agent/planner.host", `awk '/^RssAnon/ {print $2}' /proc/$(cat pid)/status >>memory; git -C "$REMOTE" rev-parse pawl/ledger >>tips`, 0o644)
	var claims []string
	for loop := 1; loop <= loops; loop++ {
		var ids, records, priorities []string
		script := "mkdir -p parts\n"
		if n, ok := broken[loop-1]; ok {
			priorities = append(priorities, fmt.Sprintf(`{"title": "Mend part %d", "claims": ["part-%[1]d"]}`, n))
			script += fmt.Sprintf("echo 'echo %d' >parts/%[1]d\n", n)
		}
		for n := (loop - 1) * claimsALoop; n < loop*claimsALoop; n++ {
			claims = append(claims, fmt.Sprintf(`{"id": "part-%d", "claim": "Asked for part %[1]d, the program prints that number and nothing else.", "steps": ["Run app.sh %[1]d"]}`, n))
			records = append(records, fmt.Sprintf(`{"claim_id": "part-%d", "observation": "It printed %[1]d.", "probe": "[ \"$(sh app.sh %[1]d)\" = %[1]d ]"}`, n))
			ids, script = append(ids, fmt.Sprintf(`"part-%d"`, n)), script+fmt.Sprintf("echo 'echo %d' >parts/%[1]d\n", n)
		}
		if n, ok := broken[loop]; ok {
			script += fmt.Sprintf("echo 'echo wrong' >parts/%d\n", n)
		}
		priorities = append(priorities, fmt.Sprintf(`{"title": "Parts of loop %d", "claims": [%s]}`, loop, strings.Join(ids, ",")))
		w.write(fmt.Sprint("agent/planner-", loop), `{"priorities": [`+strings.Join(priorities, ",")+"]}\n", 0o644)
		w.write(fmt.Sprint("agent/developer-", loop), script+fmt.Sprintf(`echo '{"summary": "Loop %d"}'`, loop), 0o644)
		w.write(fmt.Sprint("agent/qa-", loop), `{"verified_records": [`+strings.Join(records, ",")+"]}\n", 0o644)
	}
	// The answer is longer than one argument of a program may be.
	w.write("repo/claims.json", `{"claims": [`+strings.Join(claims, ",")+"]}\n", 0o644)
	w.write("agent/initializer", "cat claims.json", 0o644)
}

// checkReopenings holds that each regression reopened the issue that delivered its claim, before the next candidate, and that no other did.
func (w *world) checkReopenings(loops int, broken map[int]int) {
	var got, want []string
	titles, candidate := map[int]string{}, ""
	for _, e := range w.github.repo.Timeline() {
		switch {
		case e.Kind == hub.Opened:
			titles[e.Number] = e.Text
		case e.Kind == hub.Pushed && e.Branch == goal.Branch("1"):
			candidate = e.Text
		case e.Kind == hub.Reopened:
			got = append(got, candidate+" reopened "+titles[e.Number])
		}
	}
	for loop := range loops {
		if n, ok := broken[loop]; ok {
			want = append(want, fmt.Sprintf("Loop %d reopened Parts of loop %d", loop, n/claimsALoop+1))
		}
	}
	g := must(ledger.Peek(w.t.Context(), w.remote())).Goal("1")
	if !slices.Equal(got, want) || g.State != goal.Done || g.Loop != loops || len(g.With(goal.Verified)) != loops*claimsALoop || len(titles) != loops+2 {
		w.Fatalf("the goal is %s after %d loops, with %s and %d issues\ngot  %q\nwant %q", g.State, g.Loop, g.Tally(), len(titles), got, want)
	}
	w.t.Logf("%d loops, %s, %d regressions each reopened the right issue, %d requests", g.Loop, g.Tally(), len(got), len(w.github.Requests()))
}

// checkFlat compares the end of the run with loop 5, which like every fifth follows a regression.
func (w *world) checkFlat(loops int) {
	memory, tips := strings.Fields(w.ReadFile("memory")), strings.Fields(w.ReadFile("tips"))
	spec := len(w.git("show", ledger.Branch+":goals/1/spec.md"))
	// pack is what git sends for some revisions. A clone is packed afresh; a push is thin.
	pack := func(flags string, revisions ...string) int {
		call := git.Call{Args: strings.Fields("pack-objects --revs --no-reuse-delta --delta-base-offset --threads=1 --stdout " + flags), Stdin: strings.NewReader(strings.Join(revisions, "\n") + "\n")}
		return len(must(w.remote().Run(w.t.Context(), call)))
	}
	checkout := func(commit string) (size int) {
		for field := range strings.FieldsSeq(w.git("ls-tree", "-r", "--format=%(objectsize)", commit)) {
			size += must(strconv.Atoi(field))
		}
		return size
	}
	for _, m := range []struct {
		name string
		at   func(loop int) int
		most func(early int) int
	}{
		{"bytes of Planner input", func(loop int) int { return len(w.ReadFile(fmt.Sprintf("prompts/planner-%d-1", loop))) - spec },
			func(early int) int { return min(2*early, 32<<10) }},
		// The cache of GitHub's replies may fill, up to its 32 MB, and the collector lets the heap double.
		{"KB of memory", func(loop int) int { return must(strconv.Atoi(memory[loop-1])) }, func(early int) int { return early + 64<<10 }},
		{"bytes a loop added to a clone of the ledger", func(loop int) int {
			from := max(1, loop-20) // Git's choice of deltas makes one loop's share too noisy.
			return (pack("", tips[loop-1]) - pack("", tips[from-1])) / (loop - from)
		}, func(early int) int { return 2 * early }},
		{"bytes a loop pushed", func(loop int) (size int) {
			for commit := range strings.FieldsSeq(w.git("rev-list", tips[loop-2]+".."+tips[loop-1])) {
				size += pack("--thin", commit, "^"+commit+"~")
			}
			return size
		}, func(early int) int { return early * 5 / 4 }},
		{"bytes a loop added to the ledger's files", func(loop int) int { return checkout(tips[loop-1]) - checkout(tips[loop-2]) },
			func(early int) int { return 2 * early }},
	} {
		var values []int
		for loop := 5; loop <= loops; loop += 5 {
			values = append(values, m.at(loop))
		}
		if w.t.Logf("%s, at every fifth loop: %v", m.name, values); slices.Max(values) > m.most(values[0]) {
			w.t.Errorf("%s passes %d", m.name, m.most(values[0]))
		}
	}
}
