package run

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/intake"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/publish"
)

// forge is where a goal on GitHub meets people.
type forge struct {
	intake.Reader
	*publish.Publisher
}

// A visit is one run on a repository on GitHub.
type visit struct {
	*remoteSite
	engine *engine.Engine
	forge  forge
	config config.Config
}

// GitHub works on one issue of a repository or, if issue is 0, on every goal there that has work left.
func GitHub(ctx context.Context, o Options, repo string, issue int) error {
	s, err := o.openRemote(ctx, repo)
	if err != nil {
		return err
	}
	defer s.close(ctx)
	v := &visit{remoteSite: s, forge: forge{intake.Reader{GitHub: s.client}, &publish.Publisher{GitHub: s.client, Mirror: s.mirror, RepoURL: s.url}}}
	base, err := s.defaultTip(ctx)
	if err != nil {
		return err
	}
	v.config, err = o.loadConfig(func() ([]byte, error) {
		files, err := s.mirror.Read(ctx, base+":"+config.Path)
		if err != nil {
			return nil, err
		}
		return files[0], nil
	})
	if err != nil {
		return err
	}
	if v.engine, err = s.engine(ctx, v.config); err != nil {
		return err
	}
	if issue != 0 {
		return v.named(ctx, issue)
	}
	return v.sweep(ctx, base)
}

func (v *visit) named(ctx context.Context, number int) error {
	err := v.work(ctx, number, true)
	if refusal := (*intake.Refusal)(nil); errors.As(err, &refusal) {
		return &InputError{refusal}
	}
	return err
}

func (v *visit) work(ctx context.Context, number int, named bool) error {
	id := strconv.Itoa(number)
	if g := v.engine.Ledger.View().Goal(id); g != nil && g.Issue != number {
		return &intake.Refusal{Issue: number, Reason: "a local goal in the ledger has that id; open a new issue for this work"}
	}
	return v.Options.work(ctx, v.engine, engine.Job{ID: id, Forge: v.forge, Named: named, Listen: 30 * time.Second, Start: func(ctx context.Context) (*goal.Goal, error) {
		issue, err := v.client.Issue(ctx, number)
		if github.Gone(err) {
			return nil, Invalid("%s has no issue %d; check the number", v.repo.FullName, number)
		}
		if err == nil {
			err = v.forge.Admit(ctx, issue)
		}
		if err != nil {
			return nil, err
		}
		base, err := v.defaultTip(ctx) // Earlier goals may have taken hours.
		g := goal.New(id, base, time.Now())
		g.Issue, g.BaseBranch = number, v.repo.DefaultBranch
		return &g, err
	}})
}

// GitHubGoals returns the goals in the ledger of a repository on GitHub.
func GitHubGoals(ctx context.Context, o Options, repo string) ([]*goal.Goal, error) {
	s, err := o.openRemote(ctx, repo)
	if err != nil {
		return nil, err
	}
	l, err := ledger.Open(ctx, s.mirror, s.remote)
	return l.View().Goals(), err
}
