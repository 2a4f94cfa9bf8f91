package main

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/standin/hub"
)

// requests counts from one call of QA to the next, since nothing is being published at that moment.
func requests(l *lab) {
	const loops = 15
	g := l.gitHub(100)
	var seen [loops + 1]atomic.Int64
	l.listen(func(c call) {
		if c.Role == goal.QA {
			seen[c.Loop].Store(int64(len(g.Requests())))
		}
	})
	g.finish(loops)
	all := g.Requests()
	for _, last := range []int{5, loops} {
		var most traffic
		for loop := last - 2; loop <= last; loop++ {
			t := tally(all[seen[loop-1].Load():seen[loop].Load()])
			most = traffic{max(most.counted, t.counted), max(most.writes, t.writes), max(most.pushes, t.pushes)}
		}
		l.add(result{
			what: "GitHub requests in a loop of three priorities", input: fmt.Sprintf("the most in loops %d to %d", last-2, last),
			pawl:   fmt.Sprintf("%d that count, %d writes, %d pushes", most.counted, most.writes, most.pushes),
			target: "at most 25, 12 and 4", met: most.counted <= 25 && most.writes <= 12 && most.pushes <= 4,
		})
	}
}

// pacing has the stand-in hold each write until an agent is at work. One that is still held after a long wait kept an agent from starting.
func pacing(l *lab) {
	const loops, agentTime, patience = 4, 500 * time.Millisecond, 3 * time.Second
	var (
		g               = l.gitHub(100)
		steady, working atomic.Bool
		writes, waited  atomic.Int64
	)
	l.listen(func(c call) {
		if c.Role == goal.QA {
			steady.Store(c.Loop < loops)
		}
		working.Store(true)
		time.Sleep(agentTime)
		working.Store(false)
	})
	g.Inject(func(r hub.Request) hub.Fault {
		if r.Write && steady.Load() {
			writes.Add(1)
			for start := time.Now(); !working.Load(); time.Sleep(time.Millisecond) {
				if time.Since(start) > patience {
					waited.Add(1)
					break
				}
			}
		}
		return hub.Fault{}
	})
	g.finish(loops)
	l.add(result{
		what: "Writes that an agent waits for", input: fmt.Sprint(loops-1, " loops, with calls that outlast the writes"),
		pawl: fmt.Sprintf("%d of %d", waited.Load(), writes.Load()), target: "none", met: waited.Load() == 0 && writes.Load() > 0,
	})
}

// stablePrompts compares what each role is given in every loop. The stable part ends with the expanded spec.
func stablePrompts(l *lab) {
	const loops = 6
	var mu sync.Mutex
	prompts := map[goal.Role][]string{}
	l.listen(func(c call) {
		mu.Lock()
		defer mu.Unlock()
		prompts[c.Role] = append(prompts[c.Role], c.Prompt)
	})
	l.gitHub(100).finish(loops)
	mu.Lock()
	defer mu.Unlock()
	for _, role := range []goal.Role{goal.Planner, goal.Developer, goal.QA} {
		expect(len(prompts[role]) == loops, "%s had %d calls in %d loops", role.The(), len(prompts[role]), loops)
		shared := prompts[role][0]
		before, _, found := strings.Cut(shared, endOfSpec)
		expect(found, "%s was not given the spec", role.The())
		for _, prompt := range prompts[role] {
			for !strings.HasPrefix(prompt, shared) {
				shared = shared[:len(shared)-1]
			}
		}
		stable := len(before) + len(endOfSpec)
		l.add(result{
			what: "The start of the prompt for " + role.The(), input: fmt.Sprint(loops, " loops"), baseline: number(stable) + " bytes of instructions and spec",
			pawl: number(len(shared)) + " bytes identical", target: "all of those", met: len(shared) >= stable,
		})
	}
}
