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

// Try runs applicants on the candidate and on their controls, and fills in their trials. It stops on each at the first
// run that settles a refusal. If setup has changed since base, base is run with both scripts: otherwise a probe
// could tell the two scripts apart, and not the two commits.
func (r *Runner) Try(ctx context.Context, applicants []*Applicant, candidate, base Subject) error {
	for _, a := range applicants {
		a.Trial.InspectsOnly = InspectsOnly(a.Script)
	}
	for round := range 2 {
		_, err := r.run(ctx, candidate, pick(applicants, func(a *Applicant) (job, bool) {
			runnable := a.Script != "" && (a.Gap || a.Kind == goal.Document || !a.Trial.InspectsOnly)
			return job{&a.Probe, &a.Trial.Candidate}, runnable && a.Trial.Candidate.Passes() == round && (round == 0 || !a.Gap)
		}), r.width())
		if err != nil {
			return err
		}
	}
	bases := []Subject{base, base}
	if base.Setup != candidate.Setup {
		bases[1] = Subject{Name: base.Name + " with the candidate's setup", Commit: base.Commit, Setup: candidate.Setup}
	}
	broken := true
	for _, on := range bases {
		setUp, err := r.run(ctx, on, pick(applicants, func(a *Applicant) (job, bool) {
			return job{&a.Probe, &a.Trial.Base}, a.Trial.Candidate.Holds() && a.Trial.Base.Passes() == 0
		}), r.width())
		if err != nil {
			return err
		}
		broken = broken && !setUp
	}
	for _, a := range applicants {
		a.Trial.BaseBroken = broken
	}
	_, err := r.run(ctx, Subject{Name: "an empty workspace"}, pick(applicants, func(a *Applicant) (job, bool) {
		return job{&a.Probe, &a.Trial.Empty}, a.Kind == goal.Keep && a.Trial.Base.Passes() > 0
	}), r.width())
	return err
}
