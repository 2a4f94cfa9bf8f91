package harness

import (
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/gateway"
)

var pi = cli{
	name: "pi", pkg: "@earendil-works/pi-coding-agent", apis: []gateway.API{gateway.Anthropic, gateway.OpenAI},
	launch: launchPi, read: readPi, echoes: []string{`{"type":"message_update"`, `{"type":"turn_end"`, `{"type":"agent_end"`},
}

type piProvider struct {
	URL    string    `json:"baseUrl"`
	Key    string    `json:"apiKey"`
	API    string    `json:"api,omitempty"`
	Models []piModel `json:"models,omitempty"`
}

type piModel struct {
	ID string `json:"id"`
}

func launchPi(j job) (launch, error) {
	provider := piProvider{URL: j.endpoints[0].URL, Key: j.endpoints[0].Key}
	if j.provider() == compatible {
		provider.API, provider.Models = "openai-completions", []piModel{{j.model}}
	}
	models, jsonErr := json.Marshal(map[string]map[string]piProvider{"providers": {j.provider(): provider}})
	args := []string{"--mode", "json", "--offline", "--no-approve", "--no-context-files", "--no-skills", "--no-prompt-templates"}
	if j.tools {
		args = append(args, "--tools", "read,bash,edit,write,mcp__*")
	} else {
		args = append(args, "--no-tools")
	}
	if j.model != "" {
		args = append(args, "--provider", j.provider(), "--model", j.model)
	}
	if j.session == "" {
		args = append(args, "--no-session")
	} else {
		args = append(args, "--session-dir", j.session)
	}
	if j.resume != "" {
		args = append(args, "--session", j.resume)
	}
	prompt, err := j.promptWithSchema()
	return launch{
		args: args, stdin: prompt, env: environ.Vars{"PI_CODING_AGENT_DIR": filepath.Join(j.dir, "pi"), "PI_TELEMETRY": "0"},
		files: map[string]string{"pi/models.json": string(models), "pi/mcp.json": mcpFile(j.mcp, "direct")},
	}, errors.Join(err, jsonErr)
}

// readPi must see failures for itself: Pi exits with 0 after one.
func readPi(line []byte, o *outcome) {
	var e struct {
		Type    string
		Message struct {
			Role, StopReason, ErrorMessage string
			Content                        []struct{ Text string }
		}
	}
	_ = json.Unmarshal(line, &e)
	if e.Type != "message_end" || e.Message.Role != "assistant" {
		return
	}
	*o = outcome{}
	for _, block := range e.Message.Content {
		o.answer += block.Text
	}
	if e.Message.StopReason == "error" || e.Message.StopReason == "aborted" {
		o.fail("pi", e.Message.ErrorMessage)
	}
}
