package action

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/run"
)

// A position changes when a goal finishes a step, and not when one is cut short. A new goal's is the zero value.
type position struct {
	initialized      string
	loop             int
	phase            goal.Phase
	unreplayed, done bool
}

func positionOf(g *goal.Goal) position {
	return position{g.Initialized, g.Loop, g.Phase, g.Replayed != g.Head, g.State == goal.Done}
}

func positions(goals []*goal.Goal) map[string]position {
	byID := map[string]position{}
	for _, g := range goals {
		byID[g.ID] = positionOf(g)
	}
	return byID
}

func advanced(before map[string]position, goals []*goal.Goal) bool {
	return slices.ContainsFunc(goals, func(g *goal.Goal) bool { return before[g.ID] != positionOf(g) })
}

// carryOn starts the next job, if this one finished a step. A goal's limits bound its steps, and so they bound the chain of jobs.
func (j *job) carryOn(ctx context.Context) {
	if j.before == nil || !advanced(j.before, j.goals) {
		j.warn(fmt.Errorf("no step finished in %s, so this job starts no other; raise the input timeout. The next event or scheduled run carries on", j.timeout))
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if j.continued = j.withWorkflow(ctx, (*github.Client).Dispatch); j.continued {
		j.options.Progress.Note("this job's time is up, and it has started the next")
	}
}

// withWorkflow does something to this job's workflow. It uses the job's token, so that an App needs no right to start workflows.
// A failure only delays the work, and is a warning.
func (j *job) withWorkflow(ctx context.Context, do func(*github.Client, context.Context, string) error) bool {
	own := j.options
	own.App = nil
	repo, err := run.Open(own, own.Env["GITHUB_REPOSITORY"])
	// The variable reads OWNER/NAME/.github/workflows/FILE@REF.
	file, _, found := strings.Cut(own.Env["GITHUB_WORKFLOW_REF"], "@refs/")
	if err == nil && !found {
		err = errors.New("GITHUB_WORKFLOW_REF does not name this job's workflow")
	}
	if err == nil {
		err = do(repo.Client, ctx, path.Base(file))
	}
	if err != nil {
		j.warn(fmt.Errorf("work that outlasts this job will wait for the next event or scheduled run: %w", err))
	}
	return err == nil
}
