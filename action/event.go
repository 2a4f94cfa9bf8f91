package action

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/intake"
	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/run"
)

// A lane is a kind of visit. The workflow gives each its own concurrency group, so that the guard never waits behind a goal.
type lane string

const (
	ignored   lane = ""
	goalsLane lane = "goals" // a sweep
	guardLane lane = "guard" // the guard alone
)

// An event holds the parts of a payload that say whether it concerns Pawl.
type event struct {
	Ref        string
	Sender     struct{ Login, Type string }
	Label      *github.Label
	Issue      github.Issue
	Comment    struct{ Body string }
	Inputs     struct{ Issue, Guard string } // A payload has every input as text.
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	}
}

func (j *job) lane() (lane, error) {
	var e event
	if file := j.options.Env["GITHUB_EVENT_PATH"]; file != "" {
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &e)
		}
		if err != nil {
			return ignored, run.Invalid("reading the event in GITHUB_EVENT_PATH: %w", err)
		}
	}
	return e.lane(j.options.Env["GITHUB_EVENT_NAME"]), nil
}

// lane must agree with the job's condition and group in the workflow that pawl init writes, and TestWorkflowAgrees holds it to that.
// A run that entered a group and then did nothing would lose the work of the run whose place it took.
// The events of a pull request do not come here: wake.sh turns them into workflow_dispatch.
func (e event) lane(name string) lane {
	byBot := e.Sender.Type == "Bot"
	if e.Sender.Login == "dependabot[bot]" { // Its jobs, like a fork's, get no secrets and a token that cannot write.
		return ignored
	}
	switch name {
	case "workflow_dispatch":
		if e.Inputs.Guard == "true" && e.Inputs.Issue == "" {
			return guardLane
		}
		return goalsLane
	case "schedule", "repository_dispatch", "workflow_run", "check_suite", "status":
		return goalsLane
	case "push":
		return guardLane.when(e.Repository.DefaultBranch == "" || e.Ref == "refs/heads/"+e.Repository.DefaultBranch)
	case "issues":
		if e.Label != nil {
			return goalsLane.when(!byBot && e.Label.Is(intake.Label))
		}
		return goalsLane.when(!byBot && (e.Issue.Has(intake.Label) || marked(e.Issue.Body)))
	case "issue_comment":
		command := !byBot && !marked(e.Comment.Body) && strings.Contains(strings.ToLower(e.Comment.Body), "/pawl")
		if e.Issue.Pull != nil && !marked(e.Issue.Body) {
			return guardLane.when(command)
		}
		return goalsLane.when(command)
	}
	return ignored
}

func (l lane) when(wanted bool) lane {
	if wanted {
		return l
	}
	return ignored
}

func marked(body string) bool {
	_, ok := marker.Read(body)
	return ok
}
