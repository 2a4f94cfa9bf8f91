package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/guard"
	"github.com/pawl/pawl/internal/intake"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/patrol"
)

// sweep does all that a repository needs, with no event to say where to look. The guard comes before the goals
// that have work to do, since those may take hours. One thing's trouble does not keep the others waiting.
func (v *visit) sweep(ctx context.Context) error {
	resting, working, err := v.due(ctx)
	if err != nil {
		return err
	}
	var t tally
	if v.sweepGoals(ctx, resting, &t); t.fatal != nil {
		return t.fatal
	}
	p := v.patrol()
	if v.result.Guarded, err = p.Wanted(ctx, v.tip()); err != nil {
		return err
	}
	guarding := v.result.Guarded && !v.Survey
	if guarding {
		t.add("guarding "+p.Branch, p.Default(ctx, v.tip()))
		t.add("guarding pull requests", p.Pulls(ctx, v.tip()))
	}
	if v.Guard {
		return t.result()
	}
	if v.sweepGoals(ctx, working, &t); t.fatal != nil {
		return t.fatal
	}
	if v.Spec != "" {
		t.add(v.Spec, v.workOnFile(ctx))
	}
	switch {
	case len(v.result.Goals) == 0 && len(working) == 0:
		fmt.Fprintf(v.Out, "No goal has work to do: no open issue has the label %s.\n", intake.Label)
	case len(working) > 0 || v.Spec != "": // The goals may have opened pull requests, or merged them.
		if v.result.Guarded, err = p.Wanted(ctx, v.tip()); v.result.Guarded && !v.Survey {
			err = cmp.Or(p.Default(ctx, v.tip()), p.Pulls(ctx, v.tip()))
		}
		t.add("guarding", err)
	}
	return t.result()
}

// due returns the issues to look at: those whose goal is over but may have news, and those that may need work.
func (v *visit) due(ctx context.Context) (resting, working []int, err error) {
	labelled, err := v.client.Labelled(ctx, intake.Label)
	for _, issue := range labelled {
		working = append(working, issue.Number)
	}
	for _, g := range v.engine.Ledger.View().Goals() {
		switch i := slices.Index(working, g.Issue); {
		case g.Issue == 0 || i < 0 && !g.Watched():
		case g.Rests() && i < 0:
			resting = append(resting, g.Issue)
		case i < 0:
			working = append(working, g.Issue)
		}
	}
	slices.Sort(working)
	return resting, working, err
}

func (v *visit) sweepGoals(ctx context.Context, issues []int, t *tally) {
	for _, number := range issues {
		err := v.work(ctx, number)
		if refusal, ok := errors.AsType[*intake.Refusal](err); ok {
			v.Progress.Note(refusal.Error())
			continue
		}
		if _, input := errors.AsType[*InputError](err); input || ctx.Err() != nil && err != nil {
			t.fatal = err
			return
		}
		t.add(fmt.Sprint("goal ", number), err)
	}
}

func (v *visit) patrol() *patrol.Patrol {
	return &patrol.Patrol{
		Engine: v.engine, Reader: v.forge.Reader, Publisher: v.forge.Publisher, Remote: v.remote, Branch: v.repo.DefaultBranch, Again: v.Again,
		ForgeOf: func(g *goal.Goal) engine.Forge {
			if g.Local() {
				return &localSpec{ledger: v.engine.Ledger}
			}
			return v.forgeOf(g)
		},
		Guard:   func(stranger bool) guard.Guard { return v.guard(v.config, v.engine.Ledger.View(), stranger) },
		Secrets: v.forge.Secrets,
	}
}

// A tally gathers how the parts of a sweep ended.
type tally struct {
	failures   []error
	unfinished error
	fatal      error // it would be the same for every other part
}

func (t *tally) add(what string, err error) {
	switch {
	case errors.As(err, new(*ledger.RewoundError)): // A door that has no reader for the output logs this.
		t.unfinished = errors.Join(ErrUnfinished, err)
	case errors.Is(err, ErrUnfinished) || patrol.Held(err):
		t.unfinished = cmp.Or(t.unfinished, ErrUnfinished)
	case err != nil:
		t.failures = append(t.failures, fmt.Errorf("%s: %w", what, err))
	}
}

func (t *tally) result() error {
	if len(t.failures) > 0 {
		return errors.Join(t.failures...)
	}
	return t.unfinished
}
