//go:build slow

package harness_test

import (
	"encoding/json"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/standin/model"
	"github.com/pawl/pawl/internal/testtool"
)

var (
	clis = []string{"claude", "codex", "opencode", "pi"}
	// variants are the models that change a CLI's wire or its tools.
	variants = append(slices.Clip(clis), "codex:gpt-5.5", "opencode:gpt-5.5", "opencode:local", "pi:openai/gpt-5.5", "pi:local", "pi:anthropic/local")
	done     = model.Reply{Answer: `{"summary":"Add it"}`}
)

// conform runs a test with each real CLI, given as harness or harness:model.
func conform(t *testing.T, agents []string, test func(*world)) {
	for _, agent := range agents {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			test(worldWith(t, agent))
		})
	}
}

func worldWith(t *testing.T, agent string) *world {
	w := newWorld(t)
	w.config.Harness, w.config.Model, _ = strings.Cut(agent, ":")
	w.config.Limits.RoleTimeout.Duration = 90 * time.Second
	testtool.File(t, "node_modules/.bin/"+w.config.Harness)
	return w
}

func results(s *model.Server) string {
	requests := s.Requests()
	return strings.Join(requests[len(requests)-1].Results, "\n")
}

func TestCLIWorksAndAnswers(t *testing.T) {
	conform(t, variants, func(w *world) {
		w.config.Prices = map[string]config.Price{"local": {Input: 1, Output: 2}}
		server := w.script(model.Reply{Shell: `echo "$PAWL_ROLE $HOME" >made; echo ran-$((6*7))`}, done)
		result, err := w.run()
		if err != nil || result.Answer != done.Answer {
			w.Fatalf("got %q, %v", result.Answer, err)
		}
		if first := server.Requests()[0]; !strings.Contains(first.Prompt, w.call.Prompt) || !strings.Contains(first.Body, "Admitted probes that no longer") {
			w.Errorf("the model did not get the prompt and the schema: %s", first.Prompt)
		}
		made, _ := os.ReadFile(filepath.Join(w.work, "made"))
		if string(made) != "developer "+sandbox.Home+"\n" || !strings.Contains(results(server), "ran-42") {
			w.Errorf("the command wrote %q and printed %q", made, results(server))
		}
		if w.spent.Tokens != 2*1250 || w.spent.USD <= 0 || w.spent.Unpriced {
			w.Errorf("two turns cost %+v", w.spent)
		}
		if files, _ := os.ReadDir(w.work); len(files) != 1 {
			w.Errorf("the CLI left files in the workspace: %v", files)
		}
		if hosts := slices.Concat(result.Refused, w.reached); len(hosts) > 0 {
			w.Errorf("the CLI itself asked for %v", hosts)
		}
	})
}

func TestCLIWorksWithoutASandbox(t *testing.T) {
	conform(t, clis, func(w *world) {
		w.noSandbox = true
		w.script(model.Reply{Shell: "touch made"}, done)
		answer := w.answer()
		if _, err := os.Stat(filepath.Join(w.work, "made")); err != nil || answer != done.Answer {
			w.Errorf("got %q, %v", answer, err)
		}
	})
}

func TestCLIReturnsABadAnswerAsItIs(t *testing.T) {
	for name, reply := range map[string]model.Reply{"against the schema": {Answer: `{"summary":7}`}, "prose": {Text: "All done."}} {
		t.Run(name, func(t *testing.T) {
			conform(t, clis, func(w *world) {
				w.script(reply)
				if got := w.answer(); got != reply.Answer+reply.Text {
					w.Errorf("got %q", got)
				}
			})
		})
	}
}

// The scripted model holds Codex's schema to strict mode, and Claude Code checks its own at the start.
func TestCLITakesEveryRolesSchema(t *testing.T) {
	for role, answer := range map[goal.Role]string{goal.Initializer: `{"claims":[{"id":"a","claim":"b"}]}`, goal.QA: `{"gap_records":[{"claim_id":"a"}]}`} {
		t.Run(string(role), func(t *testing.T) {
			conform(t, []string{"claude", "codex"}, func(w *world) {
				w.call.Role = role
				server := w.script(model.Reply{Answer: answer})
				if got := w.answer(); got != answer || len(server.Requests()) != 1 {
					w.Errorf("got %q after %d requests", got, len(server.Requests()))
				}
			})
		})
	}
}

func TestPlannerHasNoTools(t *testing.T) {
	conform(t, append(slices.Clip(clis), "codex:gpt-5.5"), func(w *world) {
		w.call.Role = goal.Planner
		w.serveMCP()
		const plan = `{"priorities":[{"title":"Add it"}]}`
		server := w.script(model.Reply{Answer: plan})
		if got := w.answer(); got != plan {
			w.Errorf("got %q", got)
		}
		// Claude Code takes the answer through a tool, and always declares a placeholder that cannot be called.
		tools := slices.DeleteFunc(server.Requests()[0].Tools, func(name string) bool { return name == "StructuredOutput" || name == "DeferredToolPlaceholder" })
		if len(tools) > 0 {
			w.Errorf("the Planner was offered %v", tools)
		}
	})
}

func (w *world) serveMCP() {
	script, err := filepath.Abs("testdata/mcp.js")
	w.must(err)
	server := func(greeting string) config.Server {
		return config.Server{Command: []string{"node", script}, Env: map[string]string{"GREETING": greeting}}
	}
	w.config.MCP, w.call.MCP = map[string]config.Server{"theirs": server("hello")}, map[string]config.Server{"ours": server("ahoy")}
	w.config = w.config.AsOperator()
}

func TestCLIUsesMCPServers(t *testing.T) {
	conform(t, append(slices.Clip(clis), "codex:gpt-5.5"), func(w *world) {
		w.serveMCP()
		server := w.script(model.Reply{Call: &model.Call{Server: "theirs", Name: "greet"}}, model.Reply{Call: &model.Call{Server: "ours", Name: "greet"}}, done)
		w.answer()
		if got := results(server); !strings.Contains(got, "hello from "+sandbox.Work) || !strings.Contains(got, "ahoy from") {
			w.Errorf("the servers returned %q", got)
		}
	})
}

func TestAgentNeverSeesTheRealKey(t *testing.T) {
	conform(t, clis, func(w *world) {
		server := w.script(model.Reply{Shell: `{ env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -rah . /pawl/call "$HOME"; } >seen`}, done)
		w.answer()
		seen, err := os.ReadFile(filepath.Join(w.work, "seen"))
		w.must(err)
		if !strings.Contains(string(seen), "pawl-dummy-") || strings.Contains(string(seen), model.Key) {
			w.Error("the agent must find the dummy key, and not the real one")
		}
		if key := server.Requests()[0].Key; key != model.Key {
			w.Errorf("the provider got the key %q", key)
		}
	})
}

func TestClaudeUsesASubscription(t *testing.T) {
	w := worldWith(t, "claude")
	server := w.script(done)
	w.env["ANTHROPIC_API_KEY"], w.env["CLAUDE_CODE_OAUTH_TOKEN"] = "", model.Key
	w.answer()
	if header := server.Requests()[0].Header; header.Get("Authorization") != "Bearer "+model.Key || !strings.Contains(header.Get("Anthropic-Beta"), "oauth") {
		t.Errorf("the provider got %v", header)
	}
}

func TestOpenCodesFileToolsWorkInTheWorkspace(t *testing.T) {
	patch, _ := json.Marshal(map[string]string{"patchText": "*** Begin Patch\n*** Add File: made\n+text\n*** End Patch"})
	conform(t, []string{"opencode", "opencode:gpt-5.5"}, func(w *world) {
		write := &model.Call{Name: "write", Input: `{"filePath":"made","content":"text\n"}`}
		if w.config.Model != "" {
			write = &model.Call{Name: "apply_patch", Input: string(patch)}
		}
		server := w.script(model.Reply{Call: write}, done)
		w.answer()
		if made, err := os.ReadFile(filepath.Join(w.work, "made")); string(made) != "text\n" {
			w.Errorf("got %q, %v, after %s", made, err, results(server))
		}
		if system := server.Requests()[0].System; !strings.Contains(system, "Working directory: "+sandbox.Work) {
			w.Errorf("the model is not told of the workspace:\n%s", system)
		}
	})
}

func TestCLIFailuresAreClassed(t *testing.T) {
	failing := func(status int, code string, header map[string]string) model.Reply {
		return model.Reply{Error: &model.Error{Status: status, Code: code, Header: header, Message: "Something happened."}}
	}
	for name, test := range map[string]func(*world){
		"bad key": func(w *world) {
			server := w.script(done)
			w.env["ANTHROPIC_API_KEY"], w.env["OPENAI_API_KEY"] = "sk-a-key-that-was-revoked", "sk-a-key-that-was-revoked"
			if failure := w.fails(harness.BadRequest, "_API_KEY to a valid one"); strings.Contains(failure.Reason, "revoked") || len(server.Requests()) != 1 {
				w.Errorf("%q after %d requests", failure.Reason, len(server.Requests()))
			}
		},
		"bad model": func(w *world) {
			w.script(failing(http.StatusNotFound, "not_found_error", nil))
			w.fails(harness.BadRequest, "check model")
		},
		"overload": func(w *world) {
			w.script(failing(529, "overloaded_error", nil))
			w.fails(harness.Overloaded, "529")
		},
		"quota": func(w *world) {
			w.script(model.Reply{Shell: "true"}, failing(http.StatusTooManyRequests, "rate_limit_error", map[string]string{"Retry-After": "3600"}))
			if wait := time.Until(w.fails(harness.OutOfQuota, "used up").Until); math.Abs(wait.Minutes()-60) > 1 {
				w.Errorf("the quota comes back in %s", wait)
			}
		},
		"late refusal": func(w *world) {
			w.script(model.Reply{Shell: "true"}, failing(http.StatusBadRequest, "invalid_request_error", nil))
			w.fails(harness.Crashed, "400")
		},
	} {
		t.Run(name, func(t *testing.T) { conform(t, clis, test) })
	}
}

func TestClaudeReportsAnEmptyAccount(t *testing.T) {
	w := worldWith(t, "claude")
	w.script(model.Reply{Error: &model.Error{Status: http.StatusBadRequest, Code: "invalid_request_error", Message: "Your credit balance is too low to access the Anthropic API."}})
	w.fails(harness.OutOfQuota, "billing")
}

func TestCLIKeepsItsConversationThroughABriefOverload(t *testing.T) {
	conform(t, clis, func(w *world) {
		replies := make(chan model.Reply, 3)
		replies <- model.Reply{Shell: "true"}
		replies <- model.Reply{Error: &model.Error{Status: 529, Code: "overloaded_error"}}
		replies <- done
		close(replies)
		w.serve(func(model.Request) model.Reply { return <-replies })
		if got := w.answer(); got != done.Answer {
			w.Errorf("got %q", got)
		}
	})
}

func TestCLIStopsAtTheBudget(t *testing.T) {
	conform(t, clis, func(w *world) {
		w.call.Left.Tokens = 2000
		server := w.script(model.Reply{Shell: "true"})
		w.fails(harness.OverBudget, "budget")
		if len(server.Requests()) != 2 || w.spent.Tokens != 2*1250 {
			w.Errorf("%d requests cost %+v", len(server.Requests()), w.spent)
		}
	})
}
