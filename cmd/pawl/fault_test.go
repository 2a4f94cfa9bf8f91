//go:build slow

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/standin/hub"
	"github.com/pawl/pawl/internal/testtool"
)

// TestFaults fails one request in five, to GitHub and to the model. One run must finish the goal as if nothing had happened.
func TestFaults(t *testing.T) {
	t.Parallel()
	r, scenarios := undisturbed(t, sized("fix", "greet"), "app"), map[string]string{}
	for n := range sized(1, 10) {
		scenarios[fmt.Sprint(n)] = fmt.Sprint(r.opening, "unreliable ", n)
	}
	runWritten(t, "seed", scenarios, verbs{"unreliable": r.unreliable})
}

// dice spoil the first request, and after it one in five.
type dice struct {
	sync.Mutex
	chance           *rand.Rand
	requests, spoilt int
}

// roll returns which of so many faults a request gets, or -1.
func (d *dice) roll(faults int) int {
	d.Lock()
	defer d.Unlock()
	if d.requests++; d.chance.IntN(5) > 0 && d.requests > 1 {
		return -1
	}
	d.spoilt++
	return d.chance.IntN(faults)
}

func (r *reference) unreliable(w *world, args []string) {
	stream := must(strconv.ParseUint(args[0], 10, 64))
	hubDice, modelDice := &dice{chance: random(2 * stream)}, &dice{chance: random(2*stream + 1)}
	faults := []hub.Fault{
		hub.Fail(500), hub.Fail(503), hub.LoseReplyAs(502), hub.Reset(), hub.LoseReply(), hub.Slow(300 * time.Millisecond),
		hub.PrimaryLimit(403, 0), hub.PrimaryLimit(429, 0), hub.SecondaryLimit(403, time.Second), hub.SecondaryLimit(429, time.Second),
	}
	w.github.Lag(900 * time.Millisecond)
	w.github.Inject(func(hub.Request) hub.Fault {
		switch n := hubDice.roll(len(faults) + 1); {
		case n == len(faults):
			w.github.ExpireTokens()
		case n >= 0:
			return faults[n]
		}
		return hub.Fault{}
	})
	model, statuses := httputil.NewSingleHostReverseProxy(must(url.Parse(w.agents.server.URL))), []int{429, 500, 503, 529}
	front := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		switch n := modelDice.roll(len(statuses) + 1); {
		case n == len(statuses):
			panic(http.ErrAbortHandler)
		case n >= 0:
			http.Error(out, `{"type": "error", "error": {"type": "api_error", "message": "Try again."}}`, statuses[n])
		default:
			model.ServeHTTP(out, request)
		}
	}))
	w.Defer(front.Close)
	w.Setenv("ANTHROPIC_BASE_URL", front.URL)
	if code := w.runGoals(); code != 0 {
		w.Fatalf("the exit code is %d", code)
	}
	r.check(w, 0)
	w.t.Logf("GitHub failed %d of %d requests, and the model %d of %d", hubDice.spoilt, hubDice.requests, modelDice.spoilt, modelDice.requests)
}

// TestMishaps runs the scenarios in testdata/reliability.
func TestMishaps(t *testing.T) {
	t.Parallel()
	runScripts(t, filepath.Join(testtool.Root(), "testdata", "reliability"), serveVerbs(), verbs{"fail": (*world).fail, "together": (*world).together})
}

// fail spoils the requests whose "METHOD PATH" has a pattern: PATTERN STATUS, or PATTERN kill to make the write and kill Pawl. By itself, it ends that.
func (w *world) fail(args []string) {
	if w.github.Inject(nil); len(args) == 0 {
		return
	}
	pattern, fault := regexp.MustCompile(args[0]), hub.LoseReplyAnd(w.kill)
	if status, err := strconv.Atoi(args[1]); err == nil {
		fault = hub.Fail(status)
	}
	w.github.Inject(func(r hub.Request) hub.Fault {
		if pattern.MatchString(r.Method + " " + r.Path) {
			return fault
		}
		return hub.Fault{}
	})
}

// together works on the given issues at once, each in a process with a disk of its own, and prints their exit codes in order of ending.
func (w *world) together(issues []string) {
	w.Check(w.Exec("sh", "-c", `for n in `+strings.Join(issues, " ")+`; do
		(XDG_CACHE_HOME=$(mktemp -d) pawl run --repo acme/app --issue $n --config pawl.yml >&2; echo $?) &
	done; wait`))
}
