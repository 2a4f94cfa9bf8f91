// Package probe runs probes: each time in a pristine copy of a commit, with loopback as its only network.
package probe

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/workspace"
)

// A Runner runs the probes of one repository.
type Runner struct {
	Workspaces *workspace.Manager
	Timeout    time.Duration
}

// A Subject is what a probe is run against: a commit and its setup script. With no commit, it is an empty workspace.
type Subject struct {
	Name   string // how the execution record calls it
	Commit string
	Setup  string
}

// A Probe is a script, with the record of all its runs so far.
type Probe struct {
	Script string
	Output string // the end of the output that best explains it: of its first failure, or else of its first run
	failed bool
	log    strings.Builder
}

// Log returns the execution record.
func (p *Probe) Log() string { return "Probe:\n" + p.Script + p.log.String() }

// maxQuoted is how much of a probe's output is shown outside its log.
const maxQuoted = 1500

func (p *Probe) record(on Subject, run workspace.Run, explains bool) goal.Outcome {
	where := on.Name
	if on.Commit != "" {
		where += " " + on.Commit
	}
	if explains && !p.failed && (p.log.Len() == 0 || !run.OK()) {
		p.Output, p.failed = plain.Tail(strings.TrimSpace(plain.Visible(run.Output)), maxQuoted), !run.OK()
	}
	fmt.Fprintf(&p.log, "\n=== On %s: %s\n%s", where, run.Ending(), run.Output)
	switch {
	case run.TimedOut:
		return goal.TimedOut
	case run.OK():
		return goal.Passed
	}
	return goal.Failed
}

// A job is a probe to run, and where its outcome goes.
type job struct {
	probe *Probe
	into  *goal.Outcomes
}

// width is how many probes run at once. Most spend their time waiting, but each copy that is not an overlay
// costs disk, and without a sandbox they would fight over ports.
func (r *Runner) width() int {
	switch box := r.Workspaces.Box; {
	case box.Overlays():
		return min(4*runtime.NumCPU(), 32)
	case box.Isolated():
		return min(2*runtime.NumCPU(), 8)
	}
	return 1
}

// run runs each job once on a subject, width at a time. It reports whether the subject's setup worked.
// Only runs on the candidate explain a probe: a control is meant to fail.
func (r *Runner) run(ctx context.Context, on Subject, jobs []job, width int) (setUp bool, err error) {
	if len(jobs) == 0 {
		return true, nil
	}
	fresh, setUp := r.Workspaces.Empty, true
	if on.Commit != "" {
		prepared, err := r.Workspaces.Prepare(ctx, on.Commit, on.Setup)
		if err != nil {
			return false, err
		}
		fresh, setUp = func() (*workspace.Workspace, error) { return r.Workspaces.Copy(prepared) }, prepared.Setup.OK()
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(width)
	for _, j := range jobs {
		group.Go(func() error {
			w, err := fresh()
			if err != nil {
				return err
			}
			defer w.Close()
			run, err := r.Workspaces.RunScript(ctx, sandbox.Command{Place: w.Place}, j.probe.Script, r.Timeout)
			*j.into = append(*j.into, j.probe.record(on, run, on.Name == CandidateName))
			return err
		})
	}
	return setUp, group.Wait()
}

// CandidateName is the name of the subject that is being judged.
const CandidateName = "the candidate"

// pick makes jobs of the items that want one.
func pick[T any](items []*T, want func(*T) (job, bool)) []job {
	var jobs []job
	for _, item := range items {
		if j, ok := want(item); ok {
			jobs = append(jobs, j)
		}
	}
	return jobs
}
