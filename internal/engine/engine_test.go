package engine

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/progress"
	"github.com/pawl/pawl/internal/step"
	"github.com/pawl/pawl/internal/testtool"
)

// The scenarios in testdata test the engine. These cover what takes a simulated clock, or a second worker at one exact moment.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A world is a remote with one goal, whose first step fails at once. It is also that goal's forge.
type world struct {
	Forge
	*testing.T
	remote            *git.Repo
	base              string
	onIntake, onShown func()
}

func simulate(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, remote: must(git.Bare(t.Context(), testtool.Env(t), t.TempDir())), onIntake: func() {}, onShown: func() {}}
		w.base = must(w.remote.Commit(t.Context(), git.EmptyTree, "Base", time.Now()))
		must(w.remote.Text(t.Context(), "update-ref", "refs/heads/main", w.base))
		test(w)
	})
}

func (w *world) Intake(context.Context, *goal.Goal, []*goal.Goal) (goal.Facts, string, error) {
	w.onIntake()
	return goal.Facts{Spec: "digest"}, "A spec.", nil
}

func (w *world) Publish(context.Context, *goal.Goal, ledger.View) error {
	w.onShown()
	return nil
}

func (w *world) engine() *Engine {
	mirror, asked := must(git.Bare(w.Context(), testtool.Env(w), w.TempDir())), false
	return &Engine{
		Ledger: must(ledger.Open(w.Context(), mirror, git.Remote{URL: w.remote.Dir}, "main")), Mirror: mirror,
		Limits: goal.Limits{Loops: 1, Tokens: 1, USD: 1, DailyUSD: 1}, Progress: progress.New(io.Discard, ""),
		Steps: func(context.Context) (_ *step.Runner, err error) {
			if asked {
				err = errors.New("the step fails")
			}
			asked = true
			return nil, err
		},
	}
}

func (w *world) work(e *Engine) error {
	_, err := e.Work(w.Context(), Job{ID: "1", Forge: w, Start: func(context.Context) (*goal.Goal, error) { return new(goal.New("1", w.base, time.Now())), nil }})
	return err
}

func (w *world) stored() *goal.Goal { return must(ledger.Peek(w.Context(), w.remote)).Goal("1") }

func TestStepIsSavedWhileGitHubHoldsUpItsShowing(t *testing.T) {
	simulate(t, func(w *world) {
		var afterAMinute goal.State
		w.onShown = func() {
			if time.Sleep(time.Minute); afterAMinute == "" {
				afterAMinute = w.stored().State
			}
		}
		if err := w.work(w.engine()); !errors.As(err, new(*StepError)) || afterAMinute != goal.Paused || !w.stored().Published {
			w.Errorf("after a minute the goal was %s, and the run ended with %v", afterAMinute, err)
		}
	})
}

func TestStepGivesWayToABusyLedger(t *testing.T) {
	simulate(t, func(w *world) {
		edits := make([]git.Edit, 60)
		edits[0].Files = git.Files{"format": []byte("1")}
		must(w.remote.Text(w.Context(), "update-ref", "refs/heads/"+ledger.Branch, must(w.remote.Append(w.Context(), "", edits...))[59]))
		e, begun := w.engine(), time.Now()
		e.Paced = true
		if err := w.work(e); !errors.As(err, new(*StepError)) || time.Since(begun) < 10*time.Minute || time.Since(begun) > 12*time.Minute {
			w.Errorf("after %s the run ended with %v", time.Since(begun), err)
		}
	})
}

func TestGoalThatAnotherWroteMeanwhileIsLeftAlone(t *testing.T) {
	simulate(t, func(w *world) {
		late := w.engine()
		w.onIntake = func() {
			w.onIntake = func() {}
			_ = w.work(w.engine())
			_ = late.Ledger.Refresh(w.Context())
		}
		if err := w.work(late); !errors.As(err, new(*ledger.HeldError)) {
			w.Errorf("the late worker ended with %v", err)
		}
	})
}
