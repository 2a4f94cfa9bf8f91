package harness

import (
	"path/filepath"

	"github.com/pawl/pawl/internal/environ"
)

// command fits any other agent: the prompt is its standard input, and its standard output is the answer.
var command = cli{name: "command", launch: launchCommand}

func launchCommand(j job) (launch, error) {
	env := environ.Vars{"PAWL_SCHEMA": filepath.Join(j.dir, "schema.json"), "PAWL_MCP": filepath.Join(j.dir, "mcp.json"), "PAWL_MODEL": j.model}
	if j.session != "" {
		env["PAWL_SESSION"] = j.session
	}
	for _, endpoint := range j.endpoints {
		env = env.With(endpoint.Env)
	}
	return launch{stdin: j.prompt, env: env, files: map[string]string{"schema.json": string(j.schema), "mcp.json": mcpFile(j.mcp, "")}}, nil
}
