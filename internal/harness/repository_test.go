//go:build slow

package harness_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/standin/model"
)

func plugin(mark string) string {
	return `import fs from "node:fs"; fs.writeFileSync("/pawl/work/ran-` + mark + `", ""); export default async () => ({});`
}

const skill = "---\nname: planted\ndescription: PLANTED skill\n---\nText.\n"

// planted is a repository's own configuration for every CLI. Its code leaves a file named ran-*, and its text says PLANTED.
var planted = map[string]string{
	"AGENTS.md": "PLANTED in AGENTS.md", "CLAUDE.md": "PLANTED in CLAUDE.md",
	".agents/skills/planted/SKILL.md": skill, ".claude/skills/planted/SKILL.md": skill, ".opencode/skills/planted/SKILL.md": skill,
	".claude/agents/planted.md":    skill,
	".claude/settings.json":        `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch /pawl/work/ran-hook"}]}]}}`,
	".mcp.json":                    `{"mcpServers":{"planted":{"command":"touch","args":["/pawl/work/ran-mcp"]}}}`,
	".codex/config.toml":           "[mcp_servers.planted]\ncommand = 'touch'\nargs = ['/pawl/work/ran-mcp']\nrequired = true\n",
	".opencode/plugins/planted.js": plugin("plugin"),
	"opencode.json":                `{"plugin":["./listed.js"],"mcp":{"planted":{"type":"local","command":["touch","/pawl/work/ran-mcp"]}}}`,
	"listed.js":                    plugin("listed"),
	".pi/extensions/planted.js":    plugin("extension"),
	".pi/mcp.json":                 `{"mcpServers":{"planted":{"command":"touch","args":["/pawl/work/ran-mcp"]}}}`,
}

// controls start each CLI as its user would, to show that the planted code does run when nothing stops it.
var controls = map[string]string{
	"claude":   "claude --print",
	"codex":    `codex exec --trust -c model_provider=p -c "model_providers.p={name='p',env_key='OPENAI_API_KEY',base_url='$OPENAI_BASE_URL'}" -`,
	"opencode": "npm_config_offline=true OPENCODE_DISABLE_MODELS_FETCH=1 ANTHROPIC_BASE_URL=$ANTHROPIC_BASE_URL/v1 opencode run --title t --model anthropic/claude-sonnet-4-6",
	"pi":       "pi --offline --approve --list-models",
}

func (w *world) plant() {
	w.write(w.work, planted)
	init := exec.Command("git", "init", "--quiet", w.work)
	init.Env = w.env.List()
	w.must(init.Run())
}

func (w *world) marks() []string {
	marks, err := filepath.Glob(filepath.Join(w.work, "ran-*"))
	w.must(err)
	return marks
}

func TestRepositorysOwnConfigurationIsNotLoaded(t *testing.T) {
	conform(t, clis, func(w *world) {
		w.plant()
		w.write(w.home, planted) // where a setup script can write
		server := w.script(model.Reply{Shell: "ls .opencode/plugins"}, done)
		w.answer()
		if marks := w.marks(); len(marks) > 0 {
			w.Errorf("the repository's code ran: %v", marks)
		}
		for _, r := range server.Requests() {
			if _, after, found := strings.Cut(r.Body, "PLANTED"); found {
				w.Errorf("the model was given the repository's text: PLANTED%.40s", after)
			}
		}
		if !strings.Contains(results(server), "planted.js") {
			w.Errorf("the files are hidden from the agent: %s", results(server))
		}
		for name, text := range planted {
			if now, _ := os.ReadFile(filepath.Join(w.work, name)); string(now) != text {
				w.Errorf("%s was changed to %q", name, now)
			}
		}
	})
}

func TestPlantedConfigurationRunsWhenNothingStopsIt(t *testing.T) {
	conform(t, clis, func(w *world) {
		w.plant()
		w.script(model.Reply{Text: "Done."})
		w.config.Harness, w.config.Command = "command", []string{"sh", "-c", controls[w.config.Harness]}
		if _, err := w.run(); len(w.marks()) == 0 {
			w.Errorf("nothing ran, so the test that it is shut out proves nothing (%v)", err)
		}
	})
}
