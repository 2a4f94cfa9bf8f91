//go:build slow

package main

import (
	"path/filepath"
	"testing"

	"github.com/pawl/pawl/internal/standin/model"
	"github.com/pawl/pawl/internal/testtool"
)

// TestHarnesses runs a goal in which each role is another real CLI. The model knows a role by the model that it asks for.
func TestHarnesses(t *testing.T) {
	for _, name := range []string{"claude", "codex", "opencode", "pi"} {
		testtool.File(t, "node_modules/.bin/"+name)
	}
	runScripts(t, filepath.Join(testtool.Root(), "testdata", "harnesses"), verbs{"models": func(w *world, _ []string) {
		server, err := model.Start(func(r model.Request) model.Reply {
			if script := w.agents.find(r.Model, ".sh"); script != nil && len(r.Results) == 0 {
				return model.Reply{Shell: string(script)}
			}
			return model.Reply{Answer: string(w.agents.find(r.Model, ""))}
		})
		w.Check(err)
		w.Defer(server.Close)
		for name, value := range server.Env() {
			w.Setenv(name, value)
		}
	}})
}
