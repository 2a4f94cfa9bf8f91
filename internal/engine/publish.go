package engine

import (
	"context"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
)

// advance shows the goal and takes its next step, or reports that it rests. news says that people have just changed it.
func (p *pass) advance(ctx context.Context, news bool) (rests bool, err error) {
	next := goal.Next(p.goal, time.Now())
	rests = p.resting(next)
	var shown *showing
	switch {
	case p.goal.Published || !rests && !news && quiet(p.goal, next):
	case !rests && next.Action.Runs(): // GitHub asks for a pause between writes, and no agent need wait for that.
		shown = p.publish(ctx)
	default:
		err := p.await(p.publish(ctx))
		// What has just been shown may be all that kept GitHub from allowing the merge.
		if p.goal.Published = err == nil; err != nil || rests {
			return p.job.Idle || !p.goal.WantsMerge(), err
		}
	}
	if rests {
		return true, nil
	}
	return false, p.step(ctx, next, shown)
}

// quiet reports whether what there is to show can wait for the next step, which will say more. A candidate's verdict comes all at once.
func quiet(g *goal.Goal, next goal.Step) bool {
	_, proposed := g.Links[goal.PullLink]
	switch next.Action {
	case goal.DoFinish, goal.DoPause, goal.DoSync:
		return true
	}
	return g.Phase == goal.Frozen && (proposed || g.Replayed == g.Head)
}

// A showing is a copy of the goal on its way to the forge.
type showing struct {
	goal *goal.Goal
	done chan error
}

func (p *pass) publish(ctx context.Context) *showing {
	s, view := &showing{ledger.Clone(p.goal), make(chan error, 1)}, p.Ledger.View()
	go func() { s.done <- p.job.Forge.Publish(ctx, s.goal, view) }()
	return s
}

// await waits for a showing, if there is one, and notes where things were shown. No later state may
// be saved before that, or a crash would keep this one from ever being shown.
func (p *pass) await(s *showing) error {
	if s == nil {
		return nil
	}
	err := <-s.done
	p.goal.Links, p.dirty = s.goal.Links, true
	return err
}
