//go:build slow

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/standin/model"
	"github.com/pawl/pawl/internal/testtool"
)

// TestExport runs the scenarios of pawl export, and what it writes.
func TestExport(t *testing.T) {
	testtool.Program(t, "jq")
	testtool.File(t, "node_modules/.bin/claude")
	runScripts(t, filepath.Join(testtool.Root(), "testdata", "export"), verbs{"follow-skill": func(w *world, _ []string) {
		server, err := model.Start(w.followSkill)
		w.Check(err)
		w.Defer(server.Close)
		w.Check(os.Mkdir(w.MkAbs("tools"), 0o755))
		for name, value := range server.Env().With(map[string]string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1", "DISABLE_TELEMETRY": "1"}) {
			w.Setenv(name, value)
		}
	}})
}

// followSkill is a model that does what the skill says, if it is told. It knows a subagent by its system prompt.
func (w *world) followSkill(r model.Request) model.Reply {
	for _, role := range goal.Roles() {
		if strings.Contains(r.System, "You are "+role.The()+" ") {
			return w.playSubagent(string(role), r)
		}
	}
	if !strings.Contains(r.Prompt, "The spec file is: spec.md") {
		return model.Reply{Text: "No skill was loaded."}
	}
	if len(r.Results)%3 == 0 {
		return model.Reply{Shell: "sh .pawl/loop.sh next spec.md"}
	}
	last := r.Results[len(r.Results)-1]
	if len(r.Results)%3 == 2 {
		return model.Reply{Shell: "cat >.pawl/state/answer <<'END'\n" + last + "\nEND\nsh .pawl/loop.sh answer"}
	}
	role, message, _ := strings.Cut(last, "\n")
	if !slices.Contains(goal.Roles(), goal.Role(role)) {
		return model.Reply{Text: last}
	}
	input := must(json.Marshal(map[string]any{"subagent_type": "pawl-" + role, "description": "Play a role", "prompt": message, "run_in_background": false}))
	return model.Reply{Call: &model.Call{Name: "Agent", Input: string(input)}}
}

// playSubagent notes the tools that a role is offered, and takes its turn.
func (w *world) playSubagent(role string, r model.Request) model.Reply {
	_ = os.WriteFile(filepath.Join(w.dir, "tools", role), []byte(strings.Join(slices.Sorted(slices.Values(r.Tools)), " ")+"\n"), 0o644)
	switch turn := string(w.agents.find(role, "")); {
	case len(r.Results) > 0:
		return model.Reply{Text: r.Results[0]}
	case strings.HasPrefix(turn, "{"):
		return model.Reply{Text: turn}
	default:
		return model.Reply{Shell: turn}
	}
}
