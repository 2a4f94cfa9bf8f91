package probe

import (
	"context"

	"github.com/pawl/pawl/internal/goal"
)

// A Test is a script that is run as a probe is, but only once and with no control.
type Test struct {
	Probe
	Name string
	runs goal.Outcomes
}

// Passed reports whether the test ran and passed. None runs on a subject whose setup fails.
func (t *Test) Passed() bool { return t.runs.Passes() > 0 }

// Once runs each test on a subject.
func (r *Runner) Once(ctx context.Context, tests []*Test, on Subject) error {
	return round(ctx, r, tests, func(t *Test) (job, bool) { return job{&t.Probe, []Subject{on}, &t.runs}, true })
}
