package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/render"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/secret"
)

// GitHub drops a whole summary that is over 1 MiB.
const maxPart, maxSummary = 20 << 10, 900 << 10

// A goalOutput is one goal in the output "goals". It holds no word of an agent's or an issue's, since later steps paste outputs
// into scripts. Nor can it hold a line break, which matters: go-githubactions ends each value with the same, known line.
type goalOutput struct {
	ID       string     `json:"id"`
	State    goal.State `json:"state"`
	Loops    int        `json:"loops"`
	Branch   string     `json:"branch"`
	Pull     int        `json:"pull_request,omitempty"`
	Claims   int        `json:"claims"`
	Verified int        `json:"verified"`
}

// report writes the outputs and the summary, and returns what should fail the job.
func (j *job) report(lane lane, err error) error {
	result, headline := "finished", "Nothing is left to do."
	switch {
	case errors.Is(err, run.ErrUnfinished) && j.continued:
		result, headline, err = "unfinished", "This job's time is up. It has started the next.", nil
	case errors.Is(err, run.ErrUnfinished):
		result, headline, err = "unfinished", "Work is left. A later run carries on, unless a goal says below that it needs you.", nil
	case err != nil:
		result, headline = "failed", plain.Fence("text", plain.Head(j.clean(err.Error()), maxPart))
		j.runner.Errorf("%s", j.clean(err.Error()))
	case lane == ignored:
		result, headline = "ignored", "This event does not concern Pawl."
		j.options.Progress.Note(headline)
	case lane == guardLane:
		headline = "The guard is up to date. Its verdicts are in the check " + goal.GuardCheck + "."
	case slices.ContainsFunc(j.goals, waits):
		headline = "The work is done, and waits to be merged. A later run looks again."
	}
	if j.options.Env["GITHUB_STEP_SUMMARY"] != "" {
		j.runner.AddStepSummary(j.summary(headline))
	}
	if j.options.Env["GITHUB_OUTPUT"] == "" {
		return err
	}
	goals := []goalOutput{}
	for _, g := range j.goals {
		goals = append(goals, goalOutput{g.ID, g.State, g.Loop, g.Branch, g.Links[goal.PullLink].Number, len(g.Active()), len(g.With(goal.Verified))})
	}
	encoded, unencoded := json.Marshal(goals)
	j.runner.SetOutput("result", result)
	j.runner.SetOutput("continued", strconv.FormatBool(j.continued))
	j.runner.SetOutput("goals", string(encoded))
	return errors.Join(err, unencoded)
}

func (j *job) summary(headline string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## Pawl\n\n%s\n", headline)
	for i, g := range j.goals {
		if b.Len() > maxSummary {
			fmt.Fprintf(&b, "\nThere is no room for %s more.\n", goal.Count(len(j.goals)-i, "goal"))
			break
		}
		fmt.Fprintf(&b, "\n### %s\n\n%s\n", plain.Markdown(plain.Line(j.clean("Goal "+g.ID+": "+g.Title))), plain.Fence("text", plain.Head(j.clean(render.Table(g, time.Now())), maxPart)))
		if pull := g.Links[goal.PullLink].Number; pull != 0 {
			web, _, _ := j.options.Server() // There are goals, so it is sound.
			fmt.Fprintf(&b, "\n[Pull request %d](%s/%s/pull/%[1]d)\n", pull, web, j.options.Env["GITHUB_REPOSITORY"])
		}
	}
	return b.String()
}

func (j *job) warn(err error) { j.runner.Warningf("%s", j.clean(err.Error())) }

func (j *job) clean(text string) string {
	return plain.Log(secret.FromEnv(j.options.Env).Redact(text))
}
