package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/goal"
)

// errCalledOff ends a step that a person no longer wants. The next intake says why.
var errCalledOff = errors.New("a person called the work off")

// listen reads intake beside a step, and ends the context that it returns if someone stops or withdraws the goal.
// g must be a copy that the step does not change.
func (p *pass) listen(ctx context.Context, g *goal.Goal) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for tick := time.Tick(p.job.Listen); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			case <-p.Nudge:
			}
			// If it cannot be read now, the step's end will find out why.
			if facts, err := p.job.Forge.Interruptions(ctx, g); err == nil && calledOff(g, facts) {
				cancel(errCalledOff)
			}
		}
	})
	return ctx, func() {
		cancel(nil)
		listening.Wait()
	}
}

func calledOff(g *goal.Goal, f goal.Facts) bool {
	return f.Withdrawn != "" || slices.ContainsFunc(f.Commands, func(c goal.Command) bool { return c.Verb == goal.Stop && !g.Heard(c.ID) })
}
