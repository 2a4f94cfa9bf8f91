package harness

import (
	"cmp"
	_ "embed" // for the plugin
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/gateway"
)

var opencode = cli{
	name: "opencode", pkg: "opencode-ai", apis: []gateway.API{gateway.Anthropic, gateway.OpenAI},
	launch: launchOpenCode, read: readOpenCode,
}

//go:embed opencode.js
var openCodePlugin string

type openCodeSettings struct {
	Enabled    []string                    `json:"enabled_providers"`
	Providers  map[string]openCodeProvider `json:"provider"`
	Model      string                      `json:"model,omitempty"`
	Permission map[string]string           `json:"permission"`
	MCP        map[string]openCodeServer   `json:"mcp"`
	Share      string                      `json:"share"`
	Snapshot   bool                        `json:"snapshot"`
	Formatter  bool                        `json:"formatter"`
	LSP        bool                        `json:"lsp"`
}

type openCodeProvider struct {
	Package string              `json:"npm,omitempty"`
	Options map[string]string   `json:"options"`
	Models  map[string]struct{} `json:"models,omitempty"`
}

type openCodeServer struct {
	Type    string            `json:"type"`
	Command []string          `json:"command"`
	Env     map[string]string `json:"environment"`
	Dir     string            `json:"cwd"`
}

func newOpenCodeSettings(j job) openCodeSettings {
	s := openCodeSettings{Enabled: []string{j.provider()}, Permission: map[string]string{"*": "deny"}, MCP: map[string]openCodeServer{}, Share: "disabled"}
	provider := openCodeProvider{Options: map[string]string{"baseURL": j.endpoints[0].URL, "apiKey": j.endpoints[0].Key}}
	switch j.provider() {
	case compatible:
		provider.Package = "@ai-sdk/openai-compatible"
	case string(gateway.Anthropic):
		provider.Options["baseURL"] += "/v1"
	}
	if j.model != "" {
		s.Model, provider.Models = j.provider()+"/"+j.model, map[string]struct{}{j.model: {}}
	}
	s.Providers = map[string]openCodeProvider{j.provider(): provider}
	if j.tools {
		s.Permission = map[string]string{"*": "allow", "question": "deny", "skill": "deny", "webfetch": "deny", "websearch": "deny"}
	}
	for name, server := range j.mcp {
		s.MCP[name] = openCodeServer{"local", server.Command, server.Env, j.workspace}
	}
	return s
}

func launchOpenCode(j job) (launch, error) {
	settings, jsonErr := json.Marshal(newOpenCodeSettings(j))
	prompt, err := j.promptWithSchema()
	// Without a title, it spends a request on making one up.
	args := []string{"run", "--format", "json", "--title", "pawl", "--auto"}
	if j.resume != "" {
		args = append(args, "--session", j.resume)
	}
	return launch{
		args: args, stdin: prompt, dir: "start",
		env: environ.Vars{
			"OPENCODE_DB": filepath.Join(cmp.Or(j.session, j.dir), "opencode.db"),
			"HOME":        filepath.Join(j.dir, "home"), "PAWL_HOME": j.home, "PAWL_WORKSPACE": j.workspace,
			"OPENCODE_DISABLE_PROJECT_CONFIG": "1", "OPENCODE_DISABLE_EXTERNAL_SKILLS": "1", "OPENCODE_DISABLE_CLAUDE_CODE": "1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
		},
		files: map[string]string{
			"home/.config/opencode/opencode.json":   string(settings),
			"home/.config/opencode/plugins/pawl.js": openCodePlugin,
			"home/.config/opencode/.npmrc":          "offline=true\n", // or it downloads a library for plugins on every call
		},
	}, errors.Join(err, jsonErr)
}

func readOpenCode(line []byte, o *outcome) {
	var e struct {
		Type  string
		Part  struct{ Text string }
		Error struct {
			Name string
			Data struct{ Message string }
		}
	}
	_ = json.Unmarshal(line, &e)
	switch e.Type {
	case "text":
		*o = outcome{answer: e.Part.Text}
	case "error":
		o.fail("opencode", e.Error.Name+": "+e.Error.Data.Message)
	}
}
