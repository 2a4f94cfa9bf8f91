//go:build slow

package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/standin/hub"
)

// A reference is what an undisturbed run of a story did.
type reference struct {
	opening string // the lines that set the story up
	outcome string
	turns   []string
	writes  int
	took    time.Duration
}

func undisturbed(t *testing.T, story, token string) *reference {
	r := &reference{opening: "story " + story + "\ngithub " + token + "\nas alice open 'A goal' spec.md pawl\n"}
	runWritten(t, "undisturbed", map[string]string{story: r.opening + "remember"}, verbs{"remember": func(w *world, _ []string) {
		start := time.Now()
		if code := w.runGoals(); code != 0 {
			w.Fatalf("the exit code is %d", code)
		}
		r.took, r.outcome, r.turns = time.Since(start), w.outcome(), w.agents.turns
		requests := w.github.Requests()
		pushes, writes := countOf(requests, func(r hub.Request) bool { return r.Push }), countOf(requests, func(r hub.Request) bool { return r.Write })
		r.writes = pushes + writes
		t.Logf("undisturbed: %d pushes, %d other writes, %d requests, %d model calls", pushes, writes, len(requests), len(r.turns))
	}})
	return r
}

func countOf[T any](all []T, match func(T) bool) int {
	return len(all) - len(slices.DeleteFunc(slices.Clone(all), match))
}

// check holds a disturbed run to the reference. No call is made again once a later one has begun, and each kill repeats one at most.
func (r *reference) check(w *world, kills int) {
	w.same(r.outcome)
	w.agents.mu.Lock()
	defer w.agents.mu.Unlock()
	turns := w.agents.turns
	if !slices.Equal(slices.Compact(slices.Clone(turns)), r.turns) || len(turns) > len(r.turns)+kills {
		w.Fatalf("after %d kills the calls are %v, want %v", kills, turns, r.turns)
	}
}

// TestCrashes kills a three-loop goal with a regression at its writes. Three runs are killed at every write in turn.
// With -full each write and way also gets a run to itself, and without it, a few that the seed picks.
func TestCrashes(t *testing.T) {
	t.Parallel()
	r, scenarios := undisturbed(t, "greet", "action"), map[string]string{}
	var singles []string
	for _, way := range []string{"before", "unanswered", "after"} {
		scenarios[way+"-each"] = r.opening + "crash " + way + " 0"
		for n := range r.writes {
			singles = append(singles, fmt.Sprint(way, " ", n+1))
		}
	}
	for _, i := range random(0).Perm(len(singles))[:sized(2, len(singles))] {
		scenarios[strings.ReplaceAll(singles[i], " ", "-")] = r.opening + "crash " + singles[i]
	}
	for n := range sized(1, 10) {
		scenarios[fmt.Sprint("random-", n)] = fmt.Sprint(r.opening, "kill-at-random ", n)
	}
	runWritten(t, "killed", scenarios, verbs{"crash": r.crash, "kill-at-random": r.killAtRandom})
}

// A crasher kills Pawl at chosen writes.
type crasher struct {
	*world
	way  string
	only int // the write to stop at, or 0 for each

	mu           sync.Mutex
	seen         map[string]bool
	leased, due  bool // this process has pushed before; it dies at its next request
	dead         bool
	fired, kills int
}

// crash runs the goal to its end, each time on an empty disk: WAY N. Before, the write is not made. Unanswered,
// it is made and Pawl never hears. After, Pawl has the reply, and gets as far as its next request.
func (r *reference) crash(w *world, args []string) {
	c := &crasher{world: w, way: args[0], only: must(strconv.Atoi(args[1])), seen: map[string]bool{}}
	w.github.Inject(c.choose)
	for code := -1; code != 0; {
		c.mu.Lock()
		c.leased, c.due, c.dead = false, false, false
		c.mu.Unlock()
		w.emptyDisk()
		if code = w.runGoals(); code > 0 {
			w.Fatalf("the exit code is %d", code)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.only == 0 && c.fired < r.writes || c.fired == 0 {
		w.Fatalf("it stopped at %d of %d writes", c.fired, r.writes)
	}
	r.check(w, c.kills)
	w.t.Logf("%s %d: %d kills, %d calls paid twice", c.way, c.only, c.kills, len(w.agents.turns)-len(r.turns))
}

func (c *crasher) choose(r hub.Request) hub.Fault {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.due || c.dead {
		c.die()
		return hub.Reset()
	}
	key := r.Method + r.Path + r.Body
	if r.Push { // A process first takes the lease. Any later push is known by the ledger that it builds on.
		if key = "lease"; c.leased {
			key = c.git("for-each-ref", "refs/heads/pawl/ledger")
		}
		c.leased = true
	}
	if !r.Push && !r.Write || c.seen[key] {
		return hub.Fault{}
	}
	if c.seen[key] = true; c.only != 0 && c.only != len(c.seen) {
		return hub.Fault{}
	}
	switch c.fired++; c.way {
	case "before":
		c.die()
		return hub.Reset()
	case "unanswered":
		return hub.LoseReplyAnd(func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.die()
		})
	}
	c.due = true
	return hub.Fault{}
}

func (c *crasher) die() {
	if !c.dead {
		c.dead, c.kills = true, c.kills+1
		c.kill()
	}
}

func (w *world) kill() {
	text, _ := os.ReadFile(w.dir + "/pid")
	if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

func (w *world) emptyDisk() { w.Setenv("XDG_CACHE_HOME", must(os.MkdirTemp(w.env["HOME"], "cache"))) }

// killAtRandom kills Pawl at random moments until the goal is done. Half of the time the next run gets the disk as the last one left it.
func (r *reference) killAtRandom(w *world, args []string) {
	chance, kills := random(must(strconv.ParseUint(args[0], 10, 64))), 0
	for span, code := r.took/10, -1; code != 0; span += span / 20 { // The span grows, so that it ends on any machine.
		_ = os.Remove(w.MkAbs("pid"))
		timer := time.AfterFunc(time.Duration(chance.Float64()*float64(span)), w.kill)
		code = w.runGoals()
		// A push that the dead process had started may take the lease from under the next, which then gives way.
		if timer.Stop(); code == 1 || code == 2 || kills > 200 {
			w.Fatalf("the exit code is %d after %d kills", code, kills)
		}
		w.until("GitHub to finish", func() bool {
			return !slices.ContainsFunc(w.github.Requests(), func(r hub.Request) bool { return r.Status == 0 })
		})
		if code != 0 {
			kills++
		}
		if chance.IntN(2) == 0 {
			w.emptyDisk()
		}
	}
	r.check(w, kills)
	w.t.Logf("at random: %d kills", kills)
}
