package action

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/testtool"
)

type eventCase struct {
	name, event, sender, fields string
	want                        lane
	unsubscribed                bool // the workflow's triggers never let it through
}

func (c eventCase) json() []byte {
	kind := "User"
	if c.sender != "alice" {
		kind = "Bot"
	}
	return fmt.Appendf(nil, `{%s, "sender": {"login": %q, "type": %q}, "repository": {"full_name": "acme/app", "default_branch": "main"}}`, c.fields, c.sender, kind)
}

func pull(repo, branch string) string {
	return fmt.Sprintf(`"pull_request": {"head": {"ref": %q, "repo": {"full_name": %q}}}`, branch, repo)
}

var own = fmt.Sprintf(`"body": %q`, marker.Stamp("1/status", "Comment /pawl continue."))

const (
	goalIssue = `"issue": {"labels": [{"name": "bug"}, {"name": "Pawl"}]}`
	command   = `"comment": {"body": "Thanks.\n/Pawl stop"}, `
	review    = `"review": {"state": "changes_requested"}, `
)

// handedOn is the group of a job that only runs wake.sh. Each run has its own, and act numbers its run 1.
const handedOn lane = "run-1"

var cases = []eventCase{
	{"the schedule", "schedule", "alice", `"schedule": "17 */3 * * *"`, goalsLane, false},
	{"a continuation", "workflow_dispatch", "github-actions[bot]", `"ref": "refs/heads/main"`, goalsLane, false},
	{"a goal's event, handed on", "workflow_dispatch", "github-actions[bot]", `"inputs": {"guard": "false"}`, goalsLane, false},
	{"another pull request's event, handed on", "workflow_dispatch", "github-actions[bot]", `"inputs": {"guard": "true"}`, guardLane, false},
	{"the end of CI", "workflow_run", "pawl[bot]", `"action": "completed"`, goalsLane, false},
	{"the label", "issues", "alice", `"label": {"name": "pawl"}, ` + goalIssue, goalsLane, false},
	{"the label removed", "issues", "alice", `"label": {"name": "PAWL"}, "issue": {"labels": []}`, goalsLane, false},
	{"another label", "issues", "alice", `"label": {"name": "bug"}, ` + goalIssue, ignored, false},
	{"a goal edited", "issues", "alice", goalIssue, goalsLane, false},
	{"another issue edited", "issues", "alice", `"issue": {"body": null, "labels": []}`, ignored, false},
	{"a priority closed by a person", "issues", "alice", `"issue": {` + own + `}`, goalsLane, false},
	{"a priority closed by Pawl", "issues", "pawl[bot]", `"issue": {` + own + `}`, ignored, false},
	{"a command", "issue_comment", "alice", command + goalIssue, goalsLane, false},
	{"talk", "issue_comment", "alice", `"comment": {"body": "Thanks."}, ` + goalIssue, ignored, false},
	{"Pawl's comment", "issue_comment", "pawl[bot]", command + goalIssue, ignored, false},
	{"Pawl's comment under a personal token", "issue_comment", "alice", `"comment": {` + own + `}, ` + goalIssue, ignored, false},
	{"a command on a goal's pull request", "issue_comment", "alice", command + `"issue": {"pull_request": {"url": "u"}, ` + own + `}`, goalsLane, false},
	{"a command on another pull request", "issue_comment", "alice", command + `"issue": {"pull_request": {"url": "u"}}`, guardLane, false},
	{"a person's pull request", "pull_request", "alice", pull("acme/app", "topic"), handedOn, false},
	{"a bot's pull request", "pull_request", "renovate[bot]", pull("acme/app", "topic"), handedOn, false},
	{"Dependabot's pull request", "pull_request", "dependabot[bot]", pull("acme/app", "topic"), ignored, false},
	{"a fork's pull request", "pull_request", "alice", pull("mallory/app", "pawl/goal-1"), ignored, false},
	{"a goal's pull request merged", "pull_request", "alice", pull("acme/app", "pawl/goal-1"), handedOn, false},
	{"Pawl's push to its pull request", "pull_request", "pawl[bot]", pull("acme/app", "pawl/goal-1"), ignored, false},
	{"a review of a goal", "pull_request_review", "alice", review + pull("acme/app", "pawl/goal-1"), handedOn, false},
	{"another review", "pull_request_review", "alice", review + pull("acme/app", "topic"), ignored, false},
	{"a push", "push", "pawl[bot]", `"ref": "refs/heads/main"`, guardLane, false},
	{"a push to the ledger", "push", "pawl[bot]", `"ref": "refs/heads/pawl/ledger"`, ignored, true},
	{"a star", "watch", "alice", `"action": "started"`, ignored, true},
}

func TestLanes(t *testing.T) {
	for _, c := range cases {
		var e event
		check(t, json.Unmarshal(c.json(), &e))
		if got := e.lane(c.event); got != c.want.when(c.want != handedOn) {
			t.Errorf("%s: the lane is %q, want %q", c.name, got, c.want)
		}
	}
}

// TestGitHubsExamples reads GitHub's own payloads. None has Pawl's label or a command, so only pushes and timers count.
func TestGitHubsExamples(t *testing.T) {
	var kinds []struct {
		Name     string
		Examples []json.RawMessage
	}
	data, err := os.ReadFile(testtool.File(t, "node_modules/@octokit/webhooks-examples/api.github.com/index.json"))
	check(t, err)
	check(t, json.Unmarshal(data, &kinds))
	may := map[string]lane{
		"push":              guardLane,
		"workflow_dispatch": goalsLane, "repository_dispatch": goalsLane, "workflow_run": goalsLane, "check_suite": goalsLane, "status": goalsLane,
	}
	for _, kind := range kinds {
		taken := 0
		for _, example := range kind.Examples {
			var e event
			if err := json.Unmarshal(example, &e); err != nil {
				t.Errorf("%s: %v", kind.Name, err)
			} else if got := e.lane(kind.Name); got != ignored && got != may[kind.Name] {
				t.Errorf("%s: the lane is %q", kind.Name, got)
			} else if got != ignored {
				taken++
			}
		}
		if taken == 0 && may[kind.Name] != ignored {
			t.Errorf("every %s is ignored", kind.Name)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join(testtool.Root(), name))
	check(t, err)
	return data
}
