package harness

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/gateway"
)

var claude = cli{
	name: "claude", pkg: "@anthropic-ai/claude-code", apis: []gateway.API{gateway.Anthropic},
	launch: launchClaude, read: readClaude,
}

func launchClaude(j job) (launch, error) {
	tools := ""
	if j.tools {
		tools = "Bash,Read,Edit,Write,Glob,Grep,Agent"
	}
	allowed := tools
	for name := range j.mcp {
		allowed += ",mcp__" + name
	}
	// Skipping permissions altogether is refused to root, which Pawl may be without a sandbox.
	args := []string{
		"--print", "--output-format", "stream-json", "--verbose", "--json-schema", string(j.schema),
		"--setting-sources", "", "--disable-slash-commands", "--strict-mcp-config", "--mcp-config", filepath.Join(j.dir, "mcp.json"),
		"--permission-mode", "dontAsk", "--tools", tools, "--allowedTools", allowed,
	}
	if j.model != "" {
		args = append(args, "--model="+j.model)
	}
	if j.session == "" {
		args = append(args, "--no-session-persistence")
	} else if j.resume != "" {
		args = append(args, "--resume", j.resume)
	}
	return launch{args: args, keeps: "claude/projects", stdin: j.prompt, files: map[string]string{"mcp.json": mcpFile(j.mcp, "")}, env: j.endpoints[0].Env.With(environ.Vars{
		"CLAUDE_CONFIG_DIR": filepath.Join(j.dir, "claude"), "CLAUDE_CODE_TMPDIR": j.dir,
		"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1", "DISABLE_TELEMETRY": "1",
	})}, nil
}

type claudeEvent struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Parent  string `json:"parent_tool_use_id"`
	Error   string `json:"error"`
	Message struct {
		Content []struct {
			Name  string          `json:"name"`
			Text  string          `json:"text"`
			Input json.RawMessage `json:"input"`
		} `json:"content"`
	} `json:"message"`
	IsError    bool            `json:"is_error"`
	Errors     []string        `json:"errors"`
	Result     string          `json:"result"`
	Structured json.RawMessage `json:"structured_output"`
}

// readClaude keeps the last answer offered, also one that Claude Code found to break the schema: Pawl has its own way to send it back.
func readClaude(line []byte, o *outcome) {
	var e claudeEvent
	_ = json.Unmarshal(line, &e) // Other events use the same names for other shapes.
	switch {
	case e.Parent != "":
	case e.Type == "assistant" && e.Error == "billing_error":
		// Anthropic's API says this in prose alone, so the gateway cannot tell.
		o.failure = &Failure{Class: OutOfQuota, Reason: "the model's account is used up: claude reports a billing error"}
	case e.Type == "assistant":
		for _, block := range e.Message.Content {
			if block.Name == "StructuredOutput" {
				o.answer = string(block.Input)
			} else if strings.Contains(block.Text, "{") || !strings.Contains(o.answer, "{") {
				o.answer = cmp.Or(block.Text, o.answer)
			}
		}
	case e.Type != "result":
	case e.IsError && e.Subtype != "error_max_structured_output_retries" && o.failure == nil:
		o.fail("claude", cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype))
	case e.IsError:
		o.finished = o.failure == nil
	case len(e.Structured) > len("null"):
		o.answer = string(e.Structured)
	}
}
