package run

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/intake"
	"github.com/pawl/pawl/internal/publish"
	"github.com/pawl/pawl/internal/secret"
)

// An Errand says what a visit is for. The zero Errand is a sweep: all that the repository needs, with no event to say where to look.
type Errand struct {
	Issue int  // only the goal of this issue
	Named bool // a person asked for it by name, which lifts a pause for a failure; a refusal is then an [InputError]

	Spec   string // with a sweep: also work on this spec file of the default branch
	Survey bool   // only what takes no step and no replay. Goals that need more are listed in [Result.Due]
	Guard  bool   // only the guard

	Default string          // the default branch, if the caller is sure of it and of the repository's name; that saves a request
	Again   string          // a commit that the guard or its goal should replay, though it has its check
	Nudge   <-chan struct{} // says, during a step, that people may have said something
}

// A Result is what a visit found, also when it ends in an error.
type Result struct {
	Goals   []*goal.Goal // those that it looked at, as they now stand
	Due     []int        // after a survey, the issues of the goals that have a step to take
	Guarded bool         // merged claims bind the default branch, or it requires the guard's check; set by sweeps and surveys
}

// forge is where a goal on GitHub meets people.
type forge struct {
	intake.Reader
	*publish.Publisher
}

// A visit is one errand under way.
type visit struct {
	*remoteSite
	Errand
	result Result
	engine *engine.Engine
	forge  forge
	config config.Config
}

// GitHub works on one issue of a repository or, if issue is 0, on every goal there that has work left.
func GitHub(ctx context.Context, o Options, name string, issue int) error {
	r, err := Open(o, name)
	if err == nil {
		_, err = r.Visit(ctx, Errand{Issue: issue, Named: issue != 0})
	}
	return err
}

// Visit runs an errand. It returns [ErrUnfinished] if a goal is paused, waiting, interrupted, or held by another worker.
// When ctx ends, the work in hand is saved before Visit returns.
func (r *Repository) Visit(ctx context.Context, e Errand) (Result, error) {
	v, err := r.arrive(ctx, e)
	if v == nil {
		return Result{}, err
	}
	defer v.close(ctx)
	if err != nil {
		return Result{}, errors.Join(err, v.tellAll(ctx, err))
	}
	if e.Issue == 0 {
		err = v.sweep(ctx)
	} else if err = v.work(ctx, e.Issue); errors.As(err, new(*intake.Refusal)) && e.Named {
		err = &InputError{err}
	} else if errors.As(err, new(*intake.Refusal)) {
		v.Progress.Note(err.Error())
		err = nil
	}
	return v.result, err
}

// Config returns the settings that apply to the repository.
func (r *Repository) Config(ctx context.Context) (config.Config, error) {
	v, err := r.arrive(ctx, Errand{})
	if err != nil {
		return config.Config{}, err
	}
	return v.config, nil
}

// arrive returns a visit also with an error, if it has come far enough to tell people of that.
func (r *Repository) arrive(ctx context.Context, e Errand) (*visit, error) {
	s, err := r.site(ctx, e.Default)
	if err != nil {
		return nil, err
	}
	v := &visit{remoteSite: s, Errand: e, forge: forge{intake.Reader{GitHub: s.client, Secrets: secret.FromEnv(s.Env)}, &publish.Publisher{GitHub: s.client, Mirror: s.mirror, RepoURL: s.url}}}
	switch v.engine, err = s.engine(ctx, s.repo.DefaultBranch); {
	case errors.Is(err, git.ErrNoRef):
		return v, Invalid("%s has no commits, so a pull request would have no base; push a first commit, such as a README", s.repo.FullName)
	case errors.As(err, new(*git.Error)):
		return nil, fmt.Errorf("fetching %s (the token needs the permission contents: write): %w", s.repo.FullName, err)
	case err != nil:
		return v, err
	}
	v.config, err = s.loadConfig(func() ([]byte, error) {
		files, err := s.mirror.Read(ctx, v.tip()+":"+config.Path)
		if err != nil {
			return nil, err
		}
		return files[0], nil
	})
	s.configure(v.engine, v.config)
	v.engine.Nudge, v.engine.Paced = e.Nudge, s.client.Hosted()
	return v, err
}

// tip is where the default branch was when the ledger was last read.
func (v *visit) tip() string { return v.engine.Ledger.Tip(v.repo.DefaultBranch) }

func (v *visit) work(ctx context.Context, number int) error {
	id := strconv.Itoa(number)
	if g := v.engine.Ledger.View().Goal(id); g != nil && g.Issue != number {
		return &intake.Refusal{Issue: number, Reason: "a local goal in the ledger has that id; open a new issue for this work"}
	}
	err := v.do(ctx, engine.Job{ID: id, Forge: v.forge, Start: func(ctx context.Context) (*goal.Goal, error) {
		issue, err := v.client.Issue(ctx, number)
		if github.Gone(err) {
			return nil, &intake.Refusal{Issue: number, Reason: v.repo.FullName + " has no such issue; check the number"}
		}
		if err == nil {
			err = v.forge.Admit(ctx, issue)
		}
		if err != nil {
			return nil, err
		}
		g, err := v.start(ctx, id)
		g.Issue = number
		return g, err
	}})
	if errors.Is(err, engine.ErrDue) {
		v.result.Due, err = append(v.result.Due, number), nil
	}
	if untold := v.tell(ctx, number, err); untold != nil {
		return untold
	}
	return err
}

func (v *visit) start(ctx context.Context, id string) (*goal.Goal, error) {
	g, err := v.newGoal(ctx, v.config, id, v.tip())
	g.BaseBranch = v.repo.DefaultBranch
	return g, err
}

func (v *visit) do(ctx context.Context, job engine.Job) error {
	job.Named, job.Survey, job.Again, job.Listen = v.Named, v.Survey || v.Guard, v.Again, 30*time.Second
	g, err := v.Options.work(ctx, v.engine, job)
	if g != nil {
		v.result.Goals = append(v.result.Goals, g)
	}
	return err
}
