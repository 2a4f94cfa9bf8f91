package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/gateway"
)

var codex = cli{name: "codex", pkg: "@openai/codex", apis: []gateway.API{gateway.OpenAI}, launch: launchCodex, read: readCodex, keepsTools: true}

// codexSettings takes whether there are tools, and the gateway's address. A login shell would lose the PATH.
const codexSettings = `model_provider = "pawl"
approval_policy = "never"
project_doc_max_bytes = 0
allow_login_shell = false
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
agents.enabled = false
skills.include_instructions = false
skills.bundled.enabled = false

[features]
plugins = false
apps = false
hooks = false
goals = false
image_generation = false
shell_snapshot = false
unbounded_connection_retries = false
shell_tool = %[1]t
view_image = %[1]t

[model_providers.pawl]
name = "pawl"
base_url = %[2]q
env_key = "OPENAI_API_KEY"
wire_api = "responses"

`

type codexServer struct {
	Command  string            `toml:"command"`
	Args     []string          `toml:"args"`
	Env      map[string]string `toml:"env"`
	Required bool              `toml:"required"` // or the first turn may begin without it
	Startup  int               `toml:"startup_timeout_sec"`
	Approval string            `toml:"default_tools_approval_mode"`
}

func launchCodex(j job) (launch, error) {
	servers := map[string]codexServer{}
	for name, s := range j.mcp {
		servers[name] = codexServer{s.Command[0], s.Command[1:], s.Env, true, 120, "approve"}
	}
	tables, tomlErr := toml.Marshal(map[string]map[string]codexServer{"mcp_servers": servers})
	schema, err := j.strictSchema()
	// Codex's own sandbox cannot start inside Pawl's.
	access := map[bool]string{true: "danger-full-access", false: "read-only"}[j.tools]
	args := []string{"exec", "--json", "--skip-git-repo-check", "--ignore-rules", "--sandbox", access, "--output-schema", filepath.Join(j.dir, "schema.json")}
	if j.model != "" {
		args = append(args, "--model="+j.model)
	}
	if j.session == "" {
		args = append(args, "--ephemeral")
	} else if j.resume != "" {
		args = append(args, "--cd", j.workspace, "resume", j.resume) // or it works where the conversation began
	}
	return launch{
		args: append(args, "-"), stdin: j.prompt, keeps: "codex/sessions", env: j.endpoints[0].Env.With(environ.Vars{"CODEX_HOME": filepath.Join(j.dir, "codex")}),
		files: map[string]string{"schema.json": schema, "codex/config.toml": fmt.Sprintf(codexSettings, j.tools, j.endpoints[0].URL) + string(tables)},
	}, errors.Join(err, tomlErr)
}

func readCodex(line []byte, o *outcome) {
	var e struct {
		Type  string
		Item  struct{ Type, Text string }
		Error struct{ Message string }
	}
	_ = json.Unmarshal(line, &e)
	switch {
	case e.Type == "item.completed" && e.Item.Type == "agent_message":
		o.answer = e.Item.Text
	case e.Type == "turn.failed":
		o.fail("codex", e.Error.Message)
	}
}
