package probe

import (
	"context"

	"github.com/pawl/pawl/internal/goal"
)

// An Applicant is a probe that QA has handed in.
type Applicant struct {
	Probe
	Kind  goal.Kind
	Gap   bool // it is meant to fail, as a reproduction, so it needs no controls
	Trial goal.Trial
}

// Try runs applicants on the candidate and on their controls, and fills in their trials.
// It stops on each at the first run that settles a refusal.
func (r *Runner) Try(ctx context.Context, applicants []*Applicant, c *Controls) error {
	for _, a := range applicants {
		a.Trial.InspectsOnly = a.inspectsOnly()
	}
	err := r.twice(ctx, applicants, func(a *Applicant, run int) (job, bool) {
		runnable := a.Script != "" && (a.Gap || a.Kind == goal.Document || !a.Trial.InspectsOnly)
		return job{&a.Probe, []Subject{c.Candidate}, &a.Trial.Candidate}, runnable && a.Trial.Candidate.Passes() == run && (run == 0 || !a.Gap)
	})
	if err != nil {
		return err
	}
	base := c.Base
	base.Control = true
	err = r.twice(ctx, applicants, func(a *Applicant, _ int) (job, bool) {
		on := []Subject{base}
		if a.Kind == goal.Keep && base.Setup != c.Candidate.Setup { // The probe may use what only the new script builds.
			on = append(on, Under("base with the candidate's setup", base.Commit, c.Candidate.Setup)...)
		}
		return job{&a.Probe, on, &a.Trial.Base}, a.Trial.Candidate.Holds() && a.Trial.Base.Passes() == 0
	})
	if err != nil {
		return err
	}
	err = round(ctx, r, applicants, func(a *Applicant) (job, bool) {
		return job{&a.Probe, []Subject{{Name: "an empty workspace"}}, &a.Trial.Empty}, a.Kind == goal.Keep && a.Trial.Base.Passes() > 0
	})
	if err != nil {
		return err
	}
	return r.tryBare(ctx, applicants, c)
}

func (r *Runner) twice(ctx context.Context, applicants []*Applicant, want func(a *Applicant, run int) (job, bool)) error {
	for run := range 2 {
		if err := round(ctx, r, applicants, func(a *Applicant) (job, bool) { return want(a, run) }); err != nil {
			return err
		}
	}
	return nil
}

// tryBare runs the last control on the applicants that have passed the others.
func (r *Runner) tryBare(ctx context.Context, applicants []*Applicant, c *Controls) error {
	bare := map[*Applicant][]Subject{}
	for _, a := range applicants {
		if _, refusal := goal.Admit(a.Kind, a.Trial); refusal != "" {
			continue
		}
		base, err := r.Workspaces.Prepare(ctx, c.Base.Commit, c.Base.Setup)
		if err != nil {
			return err
		}
		a.Trial.BaseBroken = !base.Setup.OK()
		if bare[a], err = c.Bare(ctx, &a.Probe, a.Kind, c.Base.Setup); err != nil {
			return err
		}
	}
	return round(ctx, r, applicants, func(a *Applicant) (job, bool) { return job{&a.Probe, bare[a], &a.Trial.Bare}, true })
}

// finalRuns is how many more times a probe must pass if it would finish its goal.
const finalRuns = 4

// Confirm runs admitted applicants some more on the candidate. Later replays find out a probe that passed by luck,
// but the probes that finish a goal would have none.
func (r *Runner) Confirm(ctx context.Context, applicants []*Applicant, candidate Subject) error {
	for range finalRuns {
		err := round(ctx, r, applicants, func(a *Applicant) (job, bool) {
			return job{&a.Probe, []Subject{candidate}, &a.Trial.Candidate}, a.Trial.Candidate.Holds()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
