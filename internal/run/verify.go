package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/guard"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/render"
)

// A Verification says what to replay.
type Verification struct {
	Dir, Ref string
	Claim    string // GOAL/CLAIM: only this one, whether or not it binds the commit
	Fresh    bool   // run every probe, even one that has lately passed on the same files
	JUnit    string // a file to write
}

// Verify replays the claims that bind a commit of a local repository. It writes nothing there.
// A regression, or failing setup, is [ErrUnfinished].
func Verify(ctx context.Context, o Options, v Verification) error {
	repo, top, err := git.Find(ctx, o.Env, v.Dir)
	if err != nil {
		return &InputError{err}
	}
	c, err := o.LocalConfig(top)
	if err != nil {
		return err
	}
	commit, err := repo.Resolve(ctx, v.Ref+"^{commit}")
	if err != nil || commit == "" {
		return errors.Join(err, Invalid("this repository has no commit %s; check the name, or git fetch it", v.Ref))
	}
	if v.Ref == "HEAD" {
		o.noteUncommitted(ctx, repo, top)
	}
	view, err := ledger.Peek(ctx, repo)
	if err != nil {
		return err
	}
	bindings, err := v.bind(ctx, repo, view, commit)
	if err != nil {
		return err
	}
	audit := goal.Audit{Commit: commit}
	if len(bindings) > 0 {
		if audit, err = o.audit(ctx, repo, top, c, view, bindings, commit, v.Fresh || v.Claim != ""); err != nil {
			return err
		}
	}
	return o.report(audit, v.JUnit)
}

// named returns the one claim that was asked for. An inherited claim is run as its original, with that goal's helpers and setup.
func (v Verification) named(view ledger.View) ([]guard.Binding, error) {
	id, name, _ := strings.Cut(v.Claim, "/")
	g := view.Goal(id)
	if g == nil || g.Named(name) == nil || !g.Named(name).Runnable() {
		return nil, Invalid("the ledger has no probe for %q; write it as GOAL/CLAIM, with the ids that pawl status shows", v.Claim)
	}
	claim := g.Named(name)
	if claim.Inherited() {
		return Verification{Claim: claim.Origin.String()}.named(view)
	}
	return []guard.Binding{{Goal: g, Claim: *claim}}, nil
}

func (v Verification) bind(ctx context.Context, repo *git.Repo, view ledger.View, commit string) ([]guard.Binding, error) {
	if v.Claim != "" {
		return v.named(view)
	}
	// A pass must mean that the claims hold, not that Pawl could not see them.
	shallow, err := repo.Text(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return nil, err
	}
	bindings, err := guard.Bind(ctx, repo, view, commit)
	unseen := func(g *goal.Goal) bool {
		return g.State == goal.Done && !slices.ContainsFunc(bindings, func(b guard.Binding) bool { return b.Goal.ID == g.ID })
	}
	if err == nil && shallow == "true" && (view.Commit == "" || slices.ContainsFunc(view.Goals(), unseen)) {
		err = fmt.Errorf("this clone is shallow, so Pawl cannot tell which claims bind it; run git fetch --unshallow origin %[1]s:refs/remotes/origin/%[1]s", ledger.Branch)
	}
	if err == nil && view.Commit == "" {
		// git config exits with 1 if there is no such setting, which leaves nothing to warn of.
		if fetched, _ := repo.Text(ctx, "config", "--get-all", "remote.origin.fetch"); fetched != "" && !strings.Contains(fetched, "*") {
			err = fmt.Errorf("this clone fetches only some branches, and lacks the ledger; run git fetch origin %[1]s:refs/remotes/origin/%[1]s", ledger.Branch)
		}
	}
	return bindings, err
}

func (o Options) audit(ctx context.Context, repo *git.Repo, top string, c config.Config, view ledger.View, bindings []guard.Binding, commit string, fresh bool) (goal.Audit, error) {
	s, err := o.openSite(ctx, git.Remote{URL: repo.Dir})
	if err != nil {
		return goal.Audit{}, err
	}
	defer s.close(ctx)
	s.private = []string{top}
	named := []string{commit}
	for _, b := range bindings {
		named = append(named, b.Claim.LastVerified().Commit)
	}
	wanted, err := repo.Existing(ctx, named...)
	if err != nil {
		return goal.Audit{}, err
	}
	if err := s.mirror.FetchCommits(ctx, s.remote, slices.Sorted(maps.Keys(wanted))...); err != nil {
		return goal.Audit{}, explainPartial(ctx, repo, err)
	}
	g := s.guard(c, view, false)
	g.Fresh = fresh
	cases, err := g.Load(ctx, bindings)
	if err != nil {
		return goal.Audit{}, err
	}
	return g.Audit(ctx, cases, commit, "")
}

func (o Options) report(audit goal.Audit, junit string) error {
	if len(audit.Claims) == 0 {
		fmt.Fprintf(o.Out, "No claim binds %s: it contains the work of no goal in the branch %s.\n", goal.Short(audit.Commit), ledger.Branch)
	} else {
		fmt.Fprint(o.Out, render.Audit(audit))
	}
	if junit != "" {
		text, err := render.JUnit(audit)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(junit), 0o755)
		}
		if err == nil {
			err = os.WriteFile(junit, text, 0o644)
		}
		if err != nil {
			return fmt.Errorf("writing the JUnit report: %w", err)
		}
	}
	switch {
	case len(audit.With(goal.Broken, goal.Blocked)) > 0:
		return ErrUnfinished
	case !audit.Passed():
		return fmt.Errorf("%s could not be verified; install what the probe needs, or retire the claim", audit.With(goal.Unsound)[0].Ref)
	}
	return nil
}
