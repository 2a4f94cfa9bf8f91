// Package doctor is pawl doctor: it finds what would stop a goal, and says how to mend it. It changes nothing and spends nothing.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/gateway"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/secret"
	"github.com/pawl/pawl/internal/workspace"
)

// An exam prints its findings as it makes them.
type exam struct {
	run.Options
	failed []string
}

// Run examines this machine, and the repository OWNER/NAME on GitHub or, if name is "", the local one at dir.
func Run(ctx context.Context, o run.Options, dir, name string) error {
	e := &exam{Options: o}
	c := config.Default()
	if name == "" {
		e.say("skip", "github", "add --repo OWNER/NAME to check the token, its permissions and the rulesets")
		local, err := e.localConfig(ctx, dir)
		if e.check("settings", "they are sound", err) {
			c = local
		}
	} else if repo := e.github(ctx, name); repo != nil {
		remote, err := repo.Config(ctx)
		if e.check("settings", "they are sound", err) {
			c = remote
		}
	}
	if err := e.machine(ctx, c); err != nil {
		return err
	}
	if len(e.failed) > 0 {
		return errors.New("a goal would fail; mend what is said above of: " + strings.Join(e.failed, ", "))
	}
	return nil
}

func (e *exam) localConfig(ctx context.Context, dir string) (config.Config, error) {
	_, top, err := git.Find(ctx, e.Env, dir)
	if err != nil {
		return config.Config{}, err
	}
	return e.LocalConfig(top)
}

func (e *exam) machine(ctx context.Context, c config.Config) error {
	dir, err := os.MkdirTemp(e.Env["TMPDIR"], "pawl-doctor")
	if err != nil {
		return err
	}
	defer func() { _ = workspace.RemoveAll(dir) }()
	agents := &harness.Runner{Box: sandbox.None(e.Env), Config: c, Env: e.Env, Dir: dir}
	if e.NoSandbox {
		e.say("warn", "sandbox", "with --sandbox none, agents and probes run with all your rights")
	} else if box, err := sandbox.New(ctx, e.Env, dir); e.check("sandbox", "bubblewrap starts", err) {
		agents.Box = box
	}
	if agents.Gateway, err = gateway.New(e.Env, c); err == nil {
		_, err = agents.Missing()
	}
	if err != nil {
		e.check("key", "", err)
		e.say("skip", "harness", "it needs a key first")
		return nil
	}
	e.keys(ctx, agents.Gateway)
	e.check("harness", "every role's agent is installed", agents.Check())
	return nil
}

func (e *exam) keys(ctx context.Context, gate *gateway.Gateway) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if len(gate.Providers()) == 0 {
		e.say("skip", "key", "none is set, and harness: command may need none")
	}
	for _, p := range gate.Providers() {
		e.check("key", fmt.Sprintf("the %s endpoint does not refuse it", p.API()), gate.CheckKey(ctx, p))
	}
}

// check prints how one check ended, and reports whether it passed.
func (e *exam) check(what, sound string, err error) bool {
	if err != nil {
		e.failed = append(e.failed, what)
		e.say("FAIL", what, err.Error())
	} else {
		e.say("ok", what, sound)
	}
	return err == nil
}

func (e *exam) say(mark, what, text string) {
	for line := range strings.Lines(plain.Log(secret.FromEnv(e.Env).Redact(text))) {
		fmt.Fprintf(e.Out, "%-4s  %-11s  %s\n", mark, what, strings.TrimSpace(line))
	}
}
