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
	runs := !rests && next.Action.Runs()
	var busy bool
	if runs && p.Paced {
		if busy, err = p.Ledger.Busy(ctx); err != nil {
			return false, err
		}
	}
	var shown *showing
	switch {
	case p.goal.Published || !rests && !news && quiet(p.goal, next):
	case runs && !busy: // GitHub asks for a pause between writes, and no agent need wait for that.
		shown = p.publish(ctx)
	default:
		err := p.await(p.publish(ctx))
		// What has just been shown may be all that kept GitHub from allowing the merge.
		if p.goal.Published = err == nil; err != nil || rests {
			return p.job.Idle || !p.goal.WantsMerge(), err
		}
	}
	switch {
	case rests:
		return true, nil
	case busy:
		p.Progress.Note("goal " + p.goal.ID + ": waiting its turn, to keep the repository within 6 pushes a minute")
		return false, ledger.GiveWay(ctx)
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
	goal   *goal.Goal
	cancel func()
	done   chan struct{}
	err    error // once done
}

func (p *pass) publish(ctx context.Context) *showing {
	ctx, cancel := context.WithCancel(ctx)
	s, view := &showing{goal: ledger.Clone(p.goal), cancel: cancel, done: make(chan struct{})}, p.Ledger.View()
	go func() {
		defer close(s.done)
		defer cancel()
		s.err = p.job.Forge.Publish(ctx, s.goal, view)
	}()
	return s
}

// await waits for a showing, and notes where things were shown. A later state should not
// be saved before that, or a crash would keep this one from ever being shown.
func (p *pass) await(s *showing) error {
	<-s.done
	p.goal.Links, p.dirty = s.goal.Links, true
	return s.err
}

// catchUp shows the goal as the ledger has it, and then takes in the news afresh. The last worker may have shown some of it
// and not recorded where. News that undid such a thing, as reopening does a cancellation, would then seem to need no write.
func (p *pass) catchUp(ctx context.Context) (*ledger.Entry, error) {
	p.goal = ledger.Clone(p.loaded)
	_ = p.await(p.publish(ctx)) // The news may be why it cannot be shown. If not, the next showing fails likewise.
	return p.observe(ctx)
}
