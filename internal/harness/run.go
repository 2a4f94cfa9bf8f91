package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/gateway"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/sandbox"
)

// Run makes one call. Its error is a [*Failure], unless the sandbox failed or ctx ended.
func (r *Runner) Run(ctx context.Context, c Call) (Result, error) {
	a, err := r.agentFor(c.Role)
	if err != nil {
		return Result{}, &Failure{Class: BadRequest, Reason: err.Error()}
	}
	s, err := openSession(c.Session, a.cli)
	if err != nil {
		return Result{}, err
	}
	result, idle, err := r.start(ctx, a, c, s)
	if idle && s.id != "" {
		if err := s.forget(); err != nil {
			return Result{}, err
		}
		result, _, err = r.start(ctx, a, c, s)
	}
	return result, err
}

// start runs the CLI once. idle is what [neverBegan] says of it.
func (r *Runner) start(ctx context.Context, a agent, c Call, s session) (result Result, idle bool, err error) {
	dir, err := os.MkdirTemp(r.Dir, "call")
	if err != nil {
		return Result{}, false, err
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	alive, disarm := watch(r.Config.Limits, stop)
	defer disarm()
	pass := r.Gateway.ForCall(gateway.Grant{
		Providers: a.providers, NoTools: a.keepsTools && c.Role == goal.Planner, Left: c.Left, Spent: c.Spent, Traffic: alive,
		Failed: func(f gateway.Fault) {
			if failure, now := failureOf(f); now {
				stop(failure)
			}
		},
	})
	defer pass.Close()
	cmd, err := r.prepare(a, c, s, pass, dir)
	if err != nil {
		return Result{}, false, err
	}
	output, log := newOutput(a.cli), plain.NewBuffer(64<<10)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(alive, output), io.MultiWriter(alive, log)
	code, err := r.Box.Run(ctx, cmd)
	pass.Close()
	if a.name == command.name && !pass.Metered() && pass.Fault() == nil { // It may have a model of its own.
		c.Spent(goal.Spend{Unpriced: true})
	}
	o := output.end()
	if err == nil && (code != 0 && !o.finished || o.failure != nil) {
		ending := &Failure{Reason: fmt.Sprintf("%s exited with %d: %s", a.program[0], code, plain.Tail(strings.TrimSpace(log.String()), 1000))}
		err = explain(cmp.Or(o.failure, ending), pass.Fault())
	}
	result = Result{Answer: o.answer, Refused: pass.Refused(), Continued: s.id != "" && s.id == output.conversation}
	return result, neverBegan(o.answer, err, pass), cmp.Or(err, s.remember(output.conversation))
}

// explain prefers the gateway's account of a failure, which has the true status, to one that a CLI could not class.
func explain(told *Failure, seen *gateway.Fault) *Failure {
	if seen == nil || told.Class != Crashed {
		return told
	}
	failure, _ := failureOf(*seen)
	return failure
}

// A pulse is a sign of life. Writing to it gives one.
type pulse func()

func (p pulse) Write(b []byte) (int, error) {
	p()
	return len(b), nil
}

// watch stops a call at its deadline, or when it has given no sign of life for too long.
func watch(limits config.Limits, stop context.CancelCauseFunc) (alive pulse, disarm func()) {
	after := func(limit config.Duration, format string) *time.Timer {
		return time.AfterFunc(limit.Duration, func() { stop(&Failure{Class: TimedOut, Reason: fmt.Sprintf(format, limit)}) })
	}
	deadline := after(limits.RoleTimeout, "the call ran past its limit of %s; raise limits.role_timeout")
	silence := after(limits.SilenceTimeout, "the call printed nothing and used no network for %s; if that is in order, raise limits.silence_timeout")
	return func() { silence.Reset(limits.SilenceTimeout.Duration) }, func() { deadline.Stop(); silence.Stop() }
}

// prepare writes the CLI's settings into dir, and returns the command that starts it.
func (r *Runner) prepare(a agent, c Call, s session, pass *gateway.Pass, dir string) (sandbox.Command, error) {
	own := sandbox.Mount{Host: dir, Guest: "/pawl/call", Access: sandbox.Writable}
	cmd, err := pass.Open(r.Box, r.Box.Show(c.Place, "", own), r.Dir)
	if err != nil {
		return sandbox.Command{}, err
	}
	cmd.Env = cmd.Env.With(environ.Vars{"PAWL_ROLE": string(c.Role), "PAWL_LOOP": strconv.Itoa(c.Loop), "PAWL_ATTEMPT": strconv.Itoa(c.Attempt)})
	j := job{
		program: r.reveal(&cmd.Place, a.program, r.Config.Trusts(a.program) || a.name != command.name), prompt: c.Prompt, schema: c.Schema, model: a.model,
		endpoints: pass.Endpoints(cmd.Door.URL), tools: c.Role != goal.Planner, mcp: map[string]config.Server{}, dir: r.Box.Path(own), workspace: cmd.Dir, home: cmd.Env["HOME"],
	}
	if s.folder != "" {
		cmd.Place, j.session, j.resume = r.Box.Show(cmd.Place, "", s.mount()), r.Box.Path(s.mount()), s.id
	}
	serve := func(servers map[string]config.Server, own bool) {
		for name, s := range servers {
			// Some CLIs give a server next to no environment, and one that npx starts needs the gateway.
			j.mcp[name] = config.Server{Command: r.reveal(&cmd.Place, s.Command, own || r.Config.Trusts(s.Command)), Env: cmd.Env.With(s.Env)}
		}
	}
	if j.tools {
		serve(r.Config.MCP, false)
		serve(c.MCP, true)
	}
	l, err := a.launch(j)
	for name, text := range l.files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	if path := filepath.Join(dir, l.keeps); l.keeps != "" && j.session != "" {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(j.session, path))
	}
	if l.dir != "" {
		cmd.Dir, err = filepath.Join(j.dir, l.dir), errors.Join(err, os.Mkdir(filepath.Join(dir, l.dir), 0o700))
	}
	cmd.Args, cmd.Env, cmd.Stdin = slices.Concat(j.program, l.args), cmd.Env.With(l.env), strings.NewReader(l.stdin)
	return cmd, err
}
