package step

import (
	"context"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/probe"
)

// try runs the newest probes of claims, given by the base that is their control.
func (e *examination) try(ctx context.Context, byBase map[goal.Candidate][]string) error {
	for _, ids := range byBase {
		applicants := make([]*probe.Applicant, len(ids))
		for i, id := range ids {
			applicants[i] = e.applicants[id]
		}
		controls, err := e.task.controls(ctx, ids[0], e.controls)
		if err == nil {
			err = e.Probes.Try(ctx, applicants, controls)
		}
		if err == nil {
			err = e.tryFormer(ctx, ids)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tryFormer runs the probes that verified claims before their gaps were found, so that no weaker one takes over.
func (e *examination) tryFormer(ctx context.Context, ids []string) error {
	for _, id := range ids {
		a := e.applicants[id]
		if a.Gap || !a.Trial.Candidate.Holds() || !e.goal.HeldToFormer(id) {
			continue
		}
		script, err := e.view.Read(ctx, e.paths.Probe(id))
		former := &probe.Admitted{Probe: probe.Probe{Script: script[0], Helpers: e.fixed}, On: []probe.Subject{e.controls.Candidate}}
		if err == nil {
			err = e.Probes.Replay(ctx, []*probe.Admitted{former})
		}
		if err != nil {
			return err
		}
		if a.Trial.Former = former.Runs.On; a.Trial.Former.Fails() {
			a.Output = former.Output
		}
	}
	return nil
}
