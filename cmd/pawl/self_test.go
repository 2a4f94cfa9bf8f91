//go:build slow

package main

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/standin/hub"
	"github.com/pawl/pawl/internal/standin/hubtest"
	"github.com/pawl/pawl/internal/standin/model"
	"github.com/pawl/pawl/internal/testtool"
	"github.com/pawl/pawl/internal/workspace"
)

// selfScript is what the model does for each role: one shell command, whose output must hold a word, and then an answer.
var selfScript = map[string]struct{ shell, expect, answer string }{
	"You are the Initializer": {"cat cmd/pawl/root.go", "AddCommand", `{"size": "fix", "setup": "CGO_ENABLED=0 go build -o pawl ./cmd/pawl", "claims": [
		{"id": "lists-roles", "claim": "pawl roles prints the four roles in order."},
		{"id": "has-help", "kind": "keep", "claim": "pawl --help lists the run command."}]}`},
	"You are the Planner": {"", "", `{"priorities": [{"title": "Add pawl roles", "claims": ["lists-roles"]}], "acceptance_gate": ["Run pawl roles."]}`},
	"You are the Developer": {`cat >cmd/pawl/roles.go <<'END'
package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/goal"
)

func (c *cli) rolesCommand() *cobra.Command {
	return &cobra.Command{Use: "roles", Short: "List the roles", Run: func(*cobra.Command, []string) {
		for _, role := range goal.Roles() {
			fmt.Fprintln(c.stdout, role)
		}
	}}
}
END
sed -i '0,/root.AddCommand(/s//&c.rolesCommand(), /' cmd/pawl/root.go && git status --short`, "roles.go", `{"summary": "Add pawl roles"}`},
	"You are QA": {"./pawl roles", "initializer\nplanner", `{"verified_records": [
		{"claim_id": "lists-roles", "observation": "It printed four roles.", "probe": "got=$(./pawl roles | xargs); echo \"$got\"; [ \"$got\" = 'initializer planner developer qa' ]"},
		{"claim_id": "has-help", "observation": "The help lists run.", "probe": "./pawl --help | grep '^  run '"}]}`},
}

// TestPawlChangesItself takes a labelled issue on a copy of this repository through the real Claude Code CLI,
// in the sandbox, to a pull request whose evidence comes from building and running the change.
func TestPawlChangesItself(t *testing.T) {
	t.Parallel()
	testtool.File(t, "node_modules/.bin/claude")
	testtool.Program(t, "bwrap")
	server := must(model.Start(func(r model.Request) model.Reply {
		for opening, turn := range selfScript {
			switch {
			case !strings.Contains(r.Prompt, opening):
			case turn.shell != "" && len(r.Results) == 0:
				return model.Reply{Shell: turn.shell}
			case turn.shell != "" && !strings.Contains(r.Results[0], turn.expect):
				t.Errorf("%s, whose command printed: %s", opening, r.Results[0])
			default:
				return model.Reply{Answer: turn.answer}
			}
		}
		return model.Reply{Text: "The script has no answer."}
	}))
	defer server.Close()
	// The build gets its modules through the gateway, from this machine's own module cache.
	modules := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(output(t, nil, "go env GOMODCACHE"), "cache", "download"))))
	defer modules.Close()

	env, source := testtool.Env(t), t.TempDir()
	defer func() { _ = workspace.RemoveAll(env["HOME"]) }()
	output(t, env.With(environ.Vars{"COPY": source}), `git -c safe.directory='*' ls-files -z -co --exclude-standard | tar --null --ignore-failed-read -cf - -T - | tar -xf - -C "$COPY"
		cd "$COPY"; git init -q; git add -A; git -c user.name=Tester -c user.email=tester@example.com commit -qm Copy`)
	github := hubtest.Start(t)
	repo := must(github.CreateRepo("acme/pawl", source))
	repo.Grant("alice", "write")
	repo.OpenIssue("alice", "List the roles", "`pawl roles` should print the roles, one a line, in the order in which they run.", "pawl")

	env = env.With(server.Env().Only("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"), environ.Vars{
		"GITHUB_TOKEN": repo.ActionToken(), "GITHUB_API_URL": github.URL, "GITHUB_SERVER_URL": github.URL,
		"GOPROXY": modules.URL, "PAWL": must(exec.LookPath("pawl")), "REMOTE": repo.GitDir,
	})
	t.Log(output(t, env, `"$PAWL" run --repo acme/pawl 2>&1`))

	issues, checks := repo.Issues(), repo.Checks()
	pull := issues[slices.IndexFunc(issues, func(i hub.Issue) bool { return i.Pull != nil })]
	if pull.State != "open" || pull.Pull.Draft || issues[1].State != "closed" {
		t.Errorf("the pull request is %+v, and the priority's issue is %s", pull.Pull, issues[1].State)
	}
	if len(checks) != 1 || checks[0].SHA != pull.Pull.HeadSHA || checks[0].Conclusion != "success" || !strings.Contains(checks[0].Text, "**Control:** the probe fails on base\n") {
		t.Errorf("the checks are %+v", checks)
	}
	if got := output(t, env, `git -C "$REMOTE" diff --name-only main pawl/goal-1`); got != "cmd/pawl/roles.go\ncmd/pawl/root.go" {
		t.Errorf("the pull request changes %q", got)
	}
	log := output(t, env, `git -C "$REMOTE" show pawl/ledger:goals/1/loops/1/logs/lists-roles.log`)
	if strings.Count(log, "\ninitializer planner developer qa\n") != 2 || !strings.Contains(log, `unknown command "roles"`) {
		t.Errorf("the execution record is:\n%s", log)
	}
}

// output runs a shell script at the top of this repository. With no env, it has the test's own.
func output(t *testing.T, env environ.Vars, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	if cmd.Dir = testtool.Root(); env != nil {
		cmd.Env = env.List()
	}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}
