package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/gateway"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/sandbox"
)

// runnerWith has the variables set, and nothing on its PATH but empty programs of the given names.
func runnerWith(t *testing.T, yaml, variables, programs string) *Runner {
	env := environ.Vars{"PATH": t.TempDir()}
	for _, name := range strings.Fields(variables) {
		env[name] = "http://127.0.0.1:1"
	}
	for _, name := range strings.Fields(programs) {
		if err := os.WriteFile(filepath.Join(env["PATH"], name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	c, err := config.Parse("pawl.yml", []byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	gate, err := gateway.New(env, c)
	if err != nil {
		t.Fatal(err)
	}
	return &Runner{Box: sandbox.None(env), Gateway: gate, Config: c}
}

func TestChoiceOfAgent(t *testing.T) {
	const both = "ANTHROPIC_API_KEY OPENAI_API_KEY"
	for _, c := range []struct{ yaml, variables, programs, want string }{
		{"", "OPENAI_API_KEY", "claude codex", "codex openai "},
		{"", "CLAUDE_CODE_OAUTH_TOKEN", "claude codex", "claude anthropic "},
		{"", "OPENAI_BASE_URL", "claude codex", "codex openai "},
		{"", "ANTHROPIC_BASE_URL OPENAI_API_KEY", "claude codex", "codex openai "},
		{"", both, "claude codex", "claude anthropic "},
		{"", both, "codex", "codex openai "},
		{"{model: opus, roles: {qa: {harness: codex}}}", both, "claude codex", "codex openai "},
		{"{model: opus, roles: {qa: {model: sonnet}}}", both, "claude", "claude anthropic sonnet"},
		{"{harness: pi, model: claude-x}", both, "", "pi anthropic claude-x"},
		{"{harness: pi, model: qwen/coder}", both, "", "pi openai qwen/coder"},
		{"{harness: opencode, model: openai/anthropic/claude-x}", both, "", "opencode openai anthropic/claude-x"},
		{"{harness: codex, model: openai/gpt-oss}", both, "", "codex openai openai/gpt-oss"},
	} {
		a, err := runnerWith(t, c.yaml, c.variables, c.programs).agentFor(goal.QA)
		if err != nil {
			t.Errorf("%+v: %v", c, err)
		} else if got := fmt.Sprint(a.name, " ", a.providers[0].API(), " ", a.model); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestCheckNamesTheRemedy(t *testing.T) {
	for _, c := range []struct{ yaml, variables, programs, want string }{
		{"", "", "claude", "set ANTHROPIC_API_KEY"},
		{"", "ANTHROPIC_API_KEY", "", "npm install --global @anthropic-ai/claude-code"},
		{"roles: {qa: {harness: codex}}", "ANTHROPIC_API_KEY", "claude codex", "set OPENAI_API_KEY"},
		{"harness: pi", "CLAUDE_CODE_OAUTH_TOKEN", "pi", "no key that it can use"},
		{"harness: command", "", "", "set command"},
		{"command: [./agent]", "", "", "relative path"},
		{"command: [agent]", "", "", "not installed"},
		{`command: [""]`, "", "", "not installed"},
		{"{command: [agent], mcp: {db: {command: [db]}}}", "", "agent", "MCP server db"},
	} {
		if err := runnerWith(t, c.yaml, c.variables, c.programs).Check(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, yaml := range []string{
		"mcp: {db: {command: []}}", "mcp: {db: {}}", `mcp: {"a,Bash": {command: [x]}}`,
		"hosts: [https://example.com]", `hosts: ["*"]`, `hosts: ["*.com"]`, "prices: {m: {input: 1}}", "prices: {m: {input: -1, output: 1}}",
	} {
		if _, err := config.Parse("pawl.yml", []byte(yaml)); err == nil {
			t.Errorf("%s was accepted", yaml)
		}
	}
}
