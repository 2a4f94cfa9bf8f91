package probe

import (
	"context"

	"github.com/pawl/pawl/internal/goal"
)

// Admitted is the probe of a verified or regressed claim.
type Admitted struct {
	Probe
	Status    goal.Status
	Candidate goal.Outcomes
	Good      goal.Outcomes
}

// confirmations is how often a probe must fail before its claim counts as regressed.
const confirmations = 3

// Replay runs admitted probes on a candidate whose setup works. One pass keeps a claim verified, and a regressed one
// needs two. A verified claim's probe that fails is run again, and if it never passes, on the last good commit too.
func (r *Runner) Replay(ctx context.Context, probes []*Admitted, candidate, good Subject) error {
	for round := range confirmations {
		_, err := r.run(ctx, candidate, pick(probes, func(p *Admitted) (job, bool) {
			again := p.Candidate.Fails()
			if p.Status == goal.Regressed {
				again = round == 1 && !again
			}
			return job{&p.Probe, &p.Candidate}, round == 0 || again
		}), r.width())
		if err != nil {
			return err
		}
	}
	suspects := pick(probes, func(p *Admitted) (job, bool) {
		return job{&p.Probe, &p.Good}, p.Status == goal.Verified && p.Candidate.Fails()
	})
	setUp, err := r.run(ctx, good, suspects, r.width())
	if !setUp { // The good commit no longer builds, so a failure there is no fault of the probe's.
		for _, j := range suspects {
			*j.into = nil
		}
	}
	return err
}
