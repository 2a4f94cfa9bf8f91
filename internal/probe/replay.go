package probe

import (
	"context"

	"github.com/pawl/pawl/internal/goal"
)

// Admitted is the probe of a verified or regressed claim, with the subjects to replay it on.
// Each list is one commit under the setup scripts that are worth trying.
type Admitted struct {
	Probe
	Regressed bool
	Recalled  bool // it is known to pass on these files, and is not run on them again
	On        []Subject
	Base      []Subject // if it never passes: the commit that the candidate starts from
	Good      []Subject // if it does not pass there either: a commit where it held
	Bare      []Subject // if it passes: see [Controls]

	Runs struct{ On, Base, Good, Bare goal.Outcomes }
}

// confirmations is how often a probe must fail before its claim counts as regressed.
const confirmations = 3

// Replay runs admitted probes. One pass keeps a claim verified, and a regressed one needs two.
func (r *Runner) Replay(ctx context.Context, probes []*Admitted) error {
	var rounds []func(*Admitted) (job, bool)
	for run := range confirmations {
		rounds = append(rounds, func(p *Admitted) (job, bool) {
			again := p.Runs.On.Fails()
			if p.Regressed {
				again = run == 1 && !again
			}
			return job{&p.Probe, p.On, &p.Runs.On}, (run == 0 || again) && !p.Recalled
		})
	}
	rounds = append(rounds,
		func(p *Admitted) (job, bool) { return job{&p.Probe, p.Base, &p.Runs.Base}, p.Runs.On.Fails() },
		func(p *Admitted) (job, bool) {
			return job{&p.Probe, p.Good, &p.Runs.Good}, p.Runs.On.Fails() && p.Runs.Base.Passes() == 0
		},
		func(p *Admitted) (job, bool) { return job{&p.Probe, p.Bare, &p.Runs.Bare}, p.Runs.On.Passes() > 0 },
	)
	for _, want := range rounds {
		if err := round(ctx, r, probes, want); err != nil {
			return err
		}
	}
	return nil
}
