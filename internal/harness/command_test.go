package harness_test

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/standin/model"
	"github.com/pawl/pawl/internal/testtool"
)

func shellWorld(t *testing.T, script string) *world {
	w := newWorld(t)
	w.config.Command = []string{"sh", "-ec", script}
	return w
}

// inBothBoxes runs a test with a sandbox and without.
func inBothBoxes(t *testing.T, script string, test func(*world)) {
	for name, noSandbox := range map[string]bool{"sandbox": false, "none": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := shellWorld(t, script)
			w.noSandbox = noSandbox
			test(w)
		})
	}
}

func TestCommandGetsThePromptAndItsVariables(t *testing.T) {
	inBothBoxes(t, `cat; echo " $PAWL_ROLE $PAWL_LOOP $PAWL_ATTEMPT $PAWL_MODEL"; grep -c outdated "$PAWL_SCHEMA"; grep -o '"tracker"' "$PAWL_MCP"; echo log >&2`, func(w *world) {
		w.config.Model, w.config.MCP = "mine", map[string]config.Server{"tracker": {Command: []string{"cat"}}}
		if got := w.answer(); got != "Do the work. developer 2 1 mine\n1\n\"tracker\"\n" {
			w.Errorf("got %q", got)
		}
		if w.spent != (goal.Spend{Unpriced: true}) {
			w.Errorf("a call that the gateway did not meter cost %+v, want unknown", w.spent)
		}
	})
}

const askModel = `curl -sf "$OPENAI_BASE_URL/chat/completions" -H "Authorization: Bearer $OPENAI_API_KEY" -d '{"model":"gpt-5.5","messages":[{"role":"user","content":"Hi"}]}'`

func TestCommandIsMeteredThroughTheGateway(t *testing.T) {
	testtool.Program(t, "curl")
	inBothBoxes(t, askModel+"; env", func(w *world) {
		w.script(model.Reply{Text: "Hello."})
		if got := w.answer(); !strings.Contains(got, "Hello.") || !strings.Contains(got, "ANTHROPIC_API_KEY=pawl-dummy-") || strings.Contains(got, model.Key) {
			w.Errorf("got %s", got)
		}
		if w.spent.Tokens != 1250 || w.spent.Unpriced {
			w.Errorf("the call cost %+v", w.spent)
		}
	})
}

func TestCommandThatIgnoresTheBudgetIsStopped(t *testing.T) {
	testtool.Program(t, "curl")
	w := shellWorld(t, "while :; do "+askModel+" || :; done")
	w.call.Left.USD = 0.01
	server := w.script(model.Reply{Text: "Hello."})
	w.fails(harness.OverBudget, "budget")
	if n := len(server.Requests()); n != 2 {
		t.Errorf("made %d requests at $0.0066 each", n)
	}
}

func TestRefusedHostsComeBackWithAFailure(t *testing.T) {
	testtool.Program(t, "curl")
	result, err := shellWorld(t, "curl -sSf https://unlisted.test").run()
	if err == nil || !slices.Equal(result.Refused, []string{"unlisted.test"}) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestCommandThatFailsHasCrashed(t *testing.T) {
	shellWorld(t, "echo 401 quota overloaded >&2; exit 3").fails(harness.Crashed, "exited with 3: 401 quota overloaded")
}

func TestCallEndsAtItsDeadline(t *testing.T) {
	inBothBoxes(t, "while :; do echo; sleep 0.05; done", func(w *world) {
		w.config.Limits.RoleTimeout.Duration = 300 * time.Millisecond
		w.fails(harness.TimedOut, "limits.role_timeout")
	})
}

func TestSilentCallEnds(t *testing.T) {
	inBothBoxes(t, "sleep 60", func(w *world) {
		w.config.Limits.SilenceTimeout.Duration = 200 * time.Millisecond
		w.fails(harness.TimedOut, "limits.silence_timeout")
	})
}

func TestOutputAndTrafficAreSignsOfLife(t *testing.T) {
	testtool.Program(t, "curl")
	for name, sign := range map[string]string{"output": "echo >&2", "traffic": askModel + " >/dev/null"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := shellWorld(t, "for i in $(seq 12); do "+sign+"; sleep 0.2; done; echo alive")
			w.config.Limits.SilenceTimeout.Duration = 2 * time.Second
			w.script(model.Reply{Text: "Hello."})
			if got := w.answer(); got != "alive\n" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestCancelledCallIsNoFailure(t *testing.T) {
	w := shellWorld(t, "sleep 60")
	r := w.runner()
	w.call.Place = w.place(r.Box)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := r.Run(ctx, w.call); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

// impostor puts a script on the PATH under a CLI's name.
func impostor(t *testing.T, name, script string) *world {
	w := newWorld(t)
	w.config.Harness, w.env["PATH"] = name, t.TempDir()+":"+w.env["PATH"]
	w.write(filepath.SplitList(w.env["PATH"])[0], map[string]string{name: "#!/bin/sh\n" + script})
	w.script(model.Reply{})
	return w
}

func TestFloodTakesBoundedMemoryAndIsKnownAsTooLarge(t *testing.T) {
	const flood = "head -c 300M /dev/zero"
	for name, w := range map[string]*world{"command": shellWorld(t, flood), "events": impostor(t, "claude", flood)} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		answer := w.answer()
		runtime.ReadMemStats(&after)
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; len(answer) <= harness.MaxAnswer || allocated > 150 {
			t.Errorf("%s: an answer of %d bytes, with %d MB allocated in all", name, len(answer), allocated)
		}
	}
}

func TestHugeEventsDoNotDisplaceTheAnswer(t *testing.T) {
	w := impostor(t, "pi", `printf '{"type":"tool_execution_end"'; head -c 20M /dev/zero; echo
		echo '{"type":"message_end","message":{"role":"assistant","content":[{"text":"{}"}]}}'
		printf '{"type":"agent_end"'; head -c 20M /dev/zero`)
	if got := w.answer(); got != "{}" {
		t.Errorf("got %.50q", got)
	}
}

func TestOnlyTheOperatorCanShowAHostProgram(t *testing.T) {
	dir := t.TempDir()
	agent, data, server := filepath.Join(dir, "agent"), filepath.Join(dir, "data"), filepath.Join(dir, "server")
	script := "cat " + data + " " + server + " " + dir + "/beside 2>/dev/null; (: >>" + data + ") 2>/dev/null && echo wrote; :"
	w := newWorld(t)
	w.write(dir, map[string]string{"agent": "#!/bin/sh\n" + script, "data": "data\n", "server": "server\n", "beside": "beside\n"})
	w.config.Command, w.config.MCP = []string{agent, data}, map[string]config.Server{"s": {Command: []string{"cat", server}}}
	if err := w.runner().Check(); err == nil || !strings.Contains(err.Error(), "--config") {
		t.Errorf("a repository named a host program, and got %v", err)
	}
	w.config = w.config.AsOperator()
	if got := w.answer(); got != "data\nserver\n" {
		t.Errorf("the operator's program saw %q", got)
	}
	w.config.Operator, w.config.Command = nil, []string{"sh", "-c", script, data}
	if got := w.answer(); got != "" {
		t.Errorf("the repository's program saw %q", got)
	}
}

func TestCommandKeepsItsSession(t *testing.T) {
	inBothBoxes(t, `cd "$PAWL_SESSION"; ! grep -qs unreadable log || exit 1; cat >>log; cat log`, func(w *world) {
		w.call.Session = w.TempDir()
		for _, turn := range [][2]string{{"one ", "one "}, {"unreadable", "one unreadable"}, {"three", "three"}} {
			w.call.Prompt = turn[0]
			if result, err := w.run(); err != nil || result.Answer != turn[1] || result.Continued != (turn[0] != turn[1]) {
				w.Errorf("for %q, got %+v, %v", turn[0], result, err)
			}
		}
	})
}
