//go:build slow

package harness_test

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/standin/model"
)

// says makes a call in a new workspace, as each loop has, and checks whether the model is reminded of an earlier prompt.
func (w *world) says(server *model.Server, prompt, earlier string, continued bool) {
	w.Helper()
	w.call.Prompt, w.work, w.home = prompt, w.TempDir(), w.TempDir()
	result, err := w.run()
	w.must(err)
	requests := server.Requests()
	body := requests[len(requests)-1].Body
	if result.Answer != done.Answer || result.Continued != continued || strings.Contains(body, earlier) != continued || !strings.Contains(body, prompt) {
		w.Fatalf("for %s, got %+v; the model was reminded of %s: %t", prompt, result, earlier, strings.Contains(body, earlier))
	}
}

func TestCLIContinuesItsConversation(t *testing.T) {
	test := func(w *world) {
		w.call.Session = w.TempDir()
		replies := make(chan model.Reply, 5)
		for _, reply := range []model.Reply{done, {Shell: "touch made"}, done, done} {
			replies <- reply
		}
		close(replies)
		server := w.serve(func(model.Request) model.Reply { return <-replies })
		w.says(server, "PROMPT-1", "PROMPT-0", false)
		w.says(server, "PROMPT-2", "PROMPT-1", true)
		if _, err := os.Stat(filepath.Join(w.work, "made")); err != nil || w.spent.Tokens != 3*1250 {
			w.Errorf("the continued call cost %+v, and its tool: %v", w.spent, err)
		}
		w.must(filepath.WalkDir(filepath.Join(w.call.Session, w.config.Harness), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return os.WriteFile(path, []byte(strings.Repeat("damaged\n", 100)), 0o600)
		}))
		w.says(server, "PROMPT-3", "PROMPT-1", false)
	}
	conform(t, clis, test)
	// Without a sandbox each workspace has another path, and OpenCode and Pi start afresh.
	t.Run("none", func(t *testing.T) {
		conform(t, []string{"claude", "codex"}, func(w *world) {
			w.noSandbox = true
			test(w)
		})
	})
}

func TestConversationIsDroppedOnlyIfTheModelWillNotTakeIt(t *testing.T) {
	conform(t, []string{"claude", "codex", "pi"}, func(w *world) {
		w.call.Session = w.TempDir()
		server := w.serve(func(r model.Request) model.Reply {
			if strings.Contains(r.Body, "PROMPT-1") && strings.Contains(r.Body, "PROMPT-3") {
				return model.Reply{Error: &model.Error{Status: http.StatusBadRequest, Code: "invalid_request_error"}}
			}
			return done
		})
		w.says(server, "PROMPT-1", "PROMPT-0", false)
		w.env["ANTHROPIC_API_KEY"], w.env["OPENAI_API_KEY"] = "sk-a-key-that-was-revoked", "sk-a-key-that-was-revoked"
		w.fails(harness.BadRequest, "valid one")
		w.env = w.env.With(server.Env())
		w.says(server, "PROMPT-2", "PROMPT-1", true)
		w.says(server, "PROMPT-3", "PROMPT-1", false)
	})
}
