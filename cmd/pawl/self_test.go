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
// The change is a second program, since all of Pawl takes minutes to build with an empty cache.
var selfScript = map[string]struct{ shell, expect, answer string }{
	"You are the Initializer": {"cat internal/goal/role.go", "func Roles", `{"size": "fix",
		"setup": "export CGO_ENABLED=0; go build ./internal/plain; [ ! -d cmd/roles ] || go build -o $HOME/roles ./cmd/roles", "claims": [
		{"id": "lists-roles", "claim": "roles prints the four roles in order."},
		{"id": "has-roles", "kind": "keep", "claim": "The package goal still has its roles."}]}`},
	"You are the Planner": {"", "", `{"priorities": [{"title": "Add the program roles", "claims": ["lists-roles"]}], "acceptance_gate": ["Run roles."]}`},
	"You are the Developer": {`mkdir cmd/roles; cat >cmd/roles/main.go <<'END'
package main

import (
	"fmt"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
)

func main() {
	for _, role := range goal.Roles() {
		fmt.Println(plain.Line(string(role)))
	}
}
END
git status --short`, "cmd/roles", `{"summary": "Add the program roles"}`},
	"You are QA": {"$HOME/roles", "initializer\nplanner", `{"verified_records": [
		{"claim_id": "lists-roles", "observation": "It printed four roles.", "probe": "got=$($HOME/roles | xargs); echo \"$got\"; [ \"$got\" = 'initializer planner developer qa' ]"},
		{"claim_id": "has-roles", "observation": "Go lists the file.", "probe": "go list -f {{.GoFiles}} ./internal/goal | grep role.go"}]}`},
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
	repo.OpenIssue("alice", "List the roles", "A program `roles` should print the roles, one a line, in the order in which they run.", "pawl")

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
	if got := output(t, env, `git -C "$REMOTE" diff --name-only main pawl/goal-1`); got != "cmd/roles/main.go" {
		t.Errorf("the pull request changes %q", got)
	}
	log := output(t, env, `git -C "$REMOTE" show pawl/ledger:goals/1/loops/1/logs/lists-roles.log`)
	if strings.Count(log, "\ninitializer planner developer qa") != 6 || strings.Count(log, "roles: not found") != 2 {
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
