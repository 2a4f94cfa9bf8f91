//go:build slow

package action

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/pawl/pawl/internal/scaffold"
	"github.com/pawl/pawl/internal/testtool"
)

// TestWorkflowAgrees has act evaluate the condition and the concurrency group of the workflow that pawl init writes.
func TestWorkflowAgrees(t *testing.T) {
	act := testtool.File(t, "bin/act")
	var parsed struct {
		Jobs struct {
			Pawl struct{ If, Concurrency string }
		}
	}
	check(t, yaml.Unmarshal(workflow(t), &parsed))
	// One job evaluates them for every case: its payload holds all the events, and each step reads its own.
	steps, events := []map[string]string{}, map[string]json.RawMessage{}
	for i, c := range cases {
		own := strings.NewReplacer("github.event_name", "'"+c.event+"'", "github.event.", fmt.Sprintf("github.event.case%d.", i))
		events[fmt.Sprint("case", i)] = c.json()
		steps = append(steps, map[string]string{"if": own.Replace(parsed.Jobs.Pawl.If), "run": fmt.Sprintf("echo case%d=%s", i, own.Replace(parsed.Jobs.Pawl.Concurrency))})
	}
	encodedSteps, _ := json.Marshal(steps)
	encodedEvents, _ := json.Marshal(events)
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "cases.yml"), fmt.Appendf(nil, "on: push\njobs: {cases: {runs-on: here, steps: %s}}", encodedSteps), 0o644))
	check(t, os.WriteFile(filepath.Join(dir, "event.json"), encodedEvents, 0o644))
	cmd := exec.Command(act, "push", "-W", "cases.yml", "-e", "event.json", "-P", "here=-self-hosted", "-s", "GITHUB_TOKEN=none",
		"--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-")
	cmd.Dir, cmd.Env = dir, append(testtool.Env(t).List(), "ACT_DISABLE_VERSION_CHECK=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("act: %v\n%s", err, out)
	}
	groups := map[string]lane{}
	for _, m := range regexp.MustCompile(`\| (case\d+)=pawl-(.*)`).FindAllStringSubmatch(string(out), -1) {
		groups[m[1]] = lane(m[2])
	}
	for i, c := range cases {
		if got := groups[fmt.Sprint("case", i)]; got != c.want && !c.unsubscribed {
			t.Errorf("%s: the workflow's lane is %q, want %q", c.name, got, c.want)
		}
	}
}

// TestActionlint checks this repository's workflows, and the one that pawl init writes against the inputs of action.yml.
func TestActionlint(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(filepath.Join(dir, ".github"), os.DirFS(filepath.Join(testtool.Root(), ".github"))))
	check(t, os.Mkdir(filepath.Join(dir, ".git"), 0o755))
	check(t, os.WriteFile(filepath.Join(dir, "action.yml"), read(t, "action.yml"), 0o644))
	local := strings.Replace(string(workflow(t)), "acme/pawl@v1.0.0", "./", 1)
	check(t, os.WriteFile(filepath.Join(dir, scaffold.WorkflowPath), []byte(local), 0o644))
	cmd := exec.Command(testtool.File(t, "bin/actionlint"))
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("actionlint: %v\n%s", err, out)
	}
}

func workflow(t *testing.T) []byte {
	text, err := scaffold.Workflow(scaffold.Choices{Action: "acme/pawl@v1.0.0", Branch: "main", Spec: "docs/spec.md"})
	check(t, err)
	return text
}
