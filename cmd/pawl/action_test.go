//go:build slow

package main

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/standin/hub"
	"github.com/pawl/pawl/internal/testtool"
)

// throughTheAction names the scenarios of testdata/script that also run with the Action as their door.
var throughTheAction = []string{"github", "writers", "people", "guard", "required-checks", "review"}

var actionVerbs = verbs{
	"runner": (*world).becomeRunner, "job": (*world).runJob, "job-token": (*world).setJobToken, "dispatches": (*world).printDispatches,
	"forbid": (*world).forbidFeature, "traffic": (*world).printTraffic, "token-of": (*world).setPersonalToken, "ruleset": (*world).addRuleset,
}

// TestAction runs the scenarios in testdata/action, whose README lists their commands.
func TestAction(t *testing.T) {
	runScripts(t, filepath.Join(testtool.Root(), "testdata", "action"), actionVerbs)
}

// TestActionDoor runs copies of scenarios in which each pawl run --repo is a scheduled job, and all else is the same.
func TestActionDoor(t *testing.T) {
	dir, run := t.TempDir(), regexp.MustCompile(`(?m)^(exec|! exec|exits \d) pawl run --repo acme/app(.*)$`)
	results := map[string]string{"exec": "finished", "exits 0": "finished", "exits 3": "unfinished"}
	inputs := strings.NewReplacer("--config ", "config=", "--issue ", "issue=", "--sandbox ", "sandbox=")
	for _, name := range throughTheAction {
		text := string(must(os.ReadFile(filepath.Join(testtool.Root(), "testdata", "script", name+".txtar"))))
		copied := run.ReplaceAllStringFunc(text, func(line string) string {
			m := run.FindStringSubmatch(line)
			return "job " + cmp.Or(results[m[1]], "failed") + " schedule" + inputs.Replace(m[2])
		})
		if copied == text || strings.Contains(copied, "pawl run --repo") {
			t.Fatalf("%s has no run on GitHub, or one that cannot be made a job", name)
		}
		if err := os.WriteFile(filepath.Join(dir, name+".txtar"), []byte("runner\n"+copied), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	runScripts(t, dir, actionVerbs)
}

// installer stands in for each program that would change the machine. It notes its arguments and environment, and runs the scenario's NAME.sh.
const installer = `#!/bin/sh
name=${0##*/}
echo "$name $*" >>%[1]q/installs
export -p >>%[1]q/installers-env
if [ $name = sudo ]; then shift; exec "$@"; fi
. %[1]q/$name.sh
`

// becomeRunner gives the scenario a job's variables and a runner's installers.
func (w *world) becomeRunner([]string) {
	for _, name := range []string{"sudo", "apt-get", "sysctl", "npm"} {
		w.write("installers/"+name, fmt.Sprintf(installer, w.dir), 0o755)
	}
	w.write("installs", "", 0o644)
	w.Check(os.MkdirAll(w.MkAbs("temp"), 0o755))
	for name, value := range (environ.Vars{
		"PATH": w.MkAbs("installers") + ":" + w.Getenv("PATH"), "RUNNER_TEMP": w.MkAbs("temp"), "GITHUB_REPOSITORY": "acme/app",
		"GITHUB_WORKFLOW_REF": "acme/app/.github/workflows/pawl.yml@refs/heads/main", "GITHUB_EVENT_NAME": "schedule",
		"GITHUB_OUTPUT": w.MkAbs("outputs"), "GITHUB_STEP_SUMMARY": w.MkAbs("summary"), "INPUT_WAIT": "0s", "GITHUB_ACTION_PATH": testtool.Root(),
	}) {
		w.Setenv(name, value)
	}
}

// runJob runs pawl action, and checks its result and its exit code: RESULT EVENT[:FILE] [INPUT=VALUE...].
func (w *world) runJob(args []string) {
	event, file, _ := strings.Cut(args[1], ":")
	env := environ.Vars{"GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": file, "INPUT_TOKEN": w.Getenv("GITHUB_TOKEN"), "GITHUB_TOKEN": ""}
	for name, value := range environ.Parse(args[2:]) {
		if file, ok := strings.CutPrefix(value, "@"); ok {
			value = w.ReadFile(file)
		}
		env["INPUT_"+strings.ToUpper(name)] = value
	}
	for name, value := range env {
		defer w.Setenv(name, w.Getenv(name))
		w.Setenv(name, value)
	}
	w.write("outputs", "", 0o644)
	w.write("summary", "", 0o644)
	code := w.run([]string{"pawl", "action"})
	outputs := regexp.MustCompile(`(?m)^(\w+)<<\w+\n(.*)\n\w+$`).ReplaceAllString(w.ReadFile("outputs"), "$1=$2")
	if w.write("outputs", outputs, 0o644); !strings.HasPrefix(outputs, "result="+args[0]+"\n") || (code != 0) != (args[0] == "failed") {
		w.Fatalf("the job should be %s, but its exit code is %d, and its outputs are:\n%s", args[0], code, outputs)
	}
}

func (w *world) setJobToken(permissions []string) {
	w.Setenv("GITHUB_TOKEN", w.github.repo.ActionToken(permissions...))
}

// forbidFeature turns off "pulls" for jobs, or "issues", or with no argument, nothing.
func (w *world) forbidFeature(what []string) {
	w.github.repo.Configure(hub.Settings{Public: true, NoActionPulls: slices.Contains(what, "pulls"), NoIssues: slices.Contains(what, "issues")})
}

// printDispatches prints the workflow runs that were started since requests were last counted.
func (w *world) printDispatches([]string) {
	var lines []string
	for _, r := range w.github.fresh() {
		if strings.HasSuffix(r.Path, "/dispatches") && r.Status == http.StatusNoContent {
			lines = append(lines, r.Path+" "+strings.TrimSpace(r.Body))
		}
	}
	w.printLines(lines)
}

// printTraffic prints the number of requests of any kind since they were last counted.
func (w *world) printTraffic([]string) { fmt.Fprintln(w.Stdout(), len(w.github.fresh())) }
