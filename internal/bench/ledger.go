package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
)

const manyClaims = 500

// longGoal returns a repository whose goal has run so many loops. Each proves three claims, leaves one a gap,
// breaks one, and mends the last that broke. So every list in the Planner's prompt grows.
func (l *lab) longGoal(loops int) string {
	s := l.newStory(manyClaims)
	for loop := range loops {
		id := func(n int) string { return fmt.Sprint("claim-", 4*loop+n) }
		t := turn{work: git.Files{"shop.sh": fmt.Appendln(nil, "echo", loop)}, probes: map[string]string{}, gap: id(3), broken: id(-4)}
		for n := range 3 {
			t.probes[id(n)] = "sh shop.sh basket | grep -q " + id(n) + "\n"
		}
		s.play(t)
	}
	return s.save()
}

// nextPlanner resumes a long goal, and returns its Planner's prompt and the time until that call.
func (l *lab) nextPlanner(dir string, loop int) (string, time.Duration) {
	c, took := l.firstCall(dir, l.reporting())
	expect(c.Role == goal.Planner && c.Loop == loop && strings.Contains(c.Prompt, "## Regressed"), "the first call is not the Planner's with the evidence for loop %d: %+v", loop, c)
	return c.Prompt, took
}

func plannerInput(l *lab) {
	size := func(loop int) int {
		prompt, _ := l.nextPlanner(l.longGoal(loop-1), loop)
		return len(prompt) - len(specText)
	}
	early := size(5)
	for _, loop := range []int{30, 100} {
		late := size(loop)
		l.add(result{
			"Planner input, spec aside", fmt.Sprintf("loop %d against loop 5, %d claims", loop, manyClaims), number(early) + " bytes", number(late) + " bytes",
			times(ratio(late, early)), "at most 32 KB and 2x", late <= 32_000 && late <= 2*early,
		})
	}
}

func longLedger(l *lab) {
	lengths, dirs := []int{10, 30, 100}, map[int]string{}
	for _, loops := range lengths {
		dirs[loops] = l.longGoal(loops)
	}
	measure := func(what string, repeats int, target func(growth float64) float64, once func(loops int) time.Duration) {
		var each []func() time.Duration
		for _, loops := range lengths {
			each = append(each, func() time.Duration { return once(loops) })
		}
		took := medians(repeats, each...)
		for i := 1; i < len(lengths); i++ {
			input := fmt.Sprintf("%d loops against %d, %d claims", lengths[i], lengths[0], manyClaims)
			l.add(atMost(target(ratio(lengths[i], lengths[0])), what, input, took[0], took[i]))
		}
	}
	linear := func(growth float64) float64 { return growth }
	measure("`status`", 9, func(float64) float64 { return 2 }, func(loops int) time.Duration {
		var p *process
		took := timed(func() { p = l.pawl("status", "-C", dirs[loops]).succeed() })
		g := l.status("-C", dirs[loops])
		p.require(p.count("regressed") > 0 && g.Loops == loops && len(g.Claims) == manyClaims, "did not show the goal")
		return took
	})
	measure("`report`", 5, linear, func(loops int) time.Duration {
		var p *process
		took := timed(func() { p = l.pawl("report", "-C", dirs[loops], "-o", "-").succeed() })
		p.require(strings.Count(p.output(), claimText) >= manyClaims, "left out claims")
		return took
	})
	measure("Start-up, to the first agent call", 3, linear, func(loops int) time.Duration {
		l.coldCache()
		_, took := l.nextPlanner(dirs[loops], loops+1)
		return took
	})
}
