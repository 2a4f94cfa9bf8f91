// Package action is the door for GitHub Actions: it turns a job's inputs and event into a visit, and the visit into outputs.
//
// A run may take the place of another that was waiting its turn. So the event says only which kind of visit to make,
// and the visit finds all that there is to do.
package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sethvargo/go-githubactions"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/run"
)

// A job is one run of the Action.
type job struct {
	runner  *githubactions.Action
	options run.Options
	inputs
	repo *run.Repository

	before    map[string]position // of each goal before this job's first step; nil until there is one to take
	goals     []*goal.Goal
	continued bool
}

// Run does what the job's event calls for. Work that is left is no error.
func Run(ctx context.Context, o run.Options) error {
	if o.Env["GITHUB_EVENT_NAME"] == "" || o.Env["GITHUB_REPOSITORY"] == "" {
		return run.Invalid("pawl action runs in a GitHub Actions job; pawl init writes the workflow, and pawl run --repo does the same work from here")
	}
	j := &job{options: o, runner: githubactions.New(githubactions.WithWriter(o.Out), githubactions.WithGetenv(func(name string) string { return o.Env[name] }))}
	lane, err := j.lane()
	if err == nil && lane != ignored {
		err = j.work(ctx, lane)
	}
	return j.report(lane, err)
}

func (j *job) work(ctx context.Context, lane lane) error {
	cleanUp, err := j.prepare()
	defer cleanUp()
	if err != nil {
		return err
	}
	if j.repo, err = run.Open(j.options, j.options.Env["GITHUB_REPOSITORY"]); err != nil {
		return err
	}
	errand := run.Errand{Issue: j.issue, Named: j.issue != 0, Spec: j.spec}
	if lane == guardLane {
		errand = run.Errand{Guard: true}
	}
	if j.options.Env["GITHUB_EVENT_NAME"] == "schedule" { // It runs only on the default branch.
		errand.Default = j.options.Env["GITHUB_REF_NAME"]
	}
	shift, cancel := context.WithTimeout(ctx, j.timeout)
	defer cancel()
	if err = j.visit(shift, errand); err == nil || shift.Err() == nil {
		return err
	}
	if !errors.Is(err, run.ErrUnfinished) {
		j.warn(fmt.Errorf("cut short: %w", err))
	}
	if ctx.Err() == nil { // Whoever cancels a job does not want another.
		j.carryOn(ctx)
	}
	return run.ErrUnfinished
}

// handOver is time enough for a pull request's job to end once it has started this one. Until then it is a pending check.
const handOver = time.Minute

// visit runs the errand. If its work then waits for checks, to be done or to be merged, it looks again for a while: their end starts no job.
func (j *job) visit(ctx context.Context, errand run.Errand) error {
	var until time.Time
	if j.options.Env["GITHUB_EVENT_NAME"] == "workflow_dispatch" && !errand.Guard {
		until = time.Now().Add(min(j.wait, handOver))
	}
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		last := positions(j.goals)
		result, err := j.repo.Visit(ctx, errand)
		j.remember(result.Goals)
		if j.before != nil && advanced(last, j.goals) {
			until = time.Now().Add(j.wait)
		}
		if err != nil && !errors.Is(err, run.ErrUnfinished) || !slices.ContainsFunc(j.goals, waits) || !time.Now().Before(until) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
			errand.Named = false
		}
	}
}

// remember keeps the newest state of each goal that the job has seen.
func (j *job) remember(goals []*goal.Goal) {
	for _, g := range goals {
		j.goals = append(slices.DeleteFunc(j.goals, func(old *goal.Goal) bool { return old.ID == g.ID }), g)
	}
}

func waits(g *goal.Goal) bool { return goal.Next(g, time.Now()).Action == goal.Wait }
