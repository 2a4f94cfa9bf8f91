// Package harness calls a coding-agent CLI in the sandbox: a prompt goes in, and an answer comes out.
package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

// MaxAnswer is the size of the largest answer.
const MaxAnswer = 8 << 20

// A Runner calls the agents that a repository is configured with.
type Runner struct {
	Box     *sandbox.Box
	Gateway *gateway.Gateway
	Config  config.Config
	Env     environ.Vars // the operator's
	Dir     string       // for this run's files
}

// A Call is one prompt for one role.
type Call struct {
	Role          goal.Role
	Loop, Attempt int
	Prompt        string
	Schema        []byte // the answer's JSON Schema
	Place         sandbox.Place
	Left          goal.Spend       // the tokens and dollars that the call may use
	Spent         func(goal.Spend) // told of each use as it happens, from any goroutine
}

// A Result is what a call left, also when it failed.
type Result struct {
	Answer  string   // the agent's last word: not checked, and perhaps not JSON
	Refused []string // hosts that the agent asked for in vain
}

// Class says what to do about a failed call.
type Class int

// The classes of failure.
const (
	Crashed    Class = iota // it may work if tried again
	Overloaded              // the model's service is busy or down: wait, then try again
	TimedOut                // it ran past its deadline, or fell silent
	BadRequest              // the key or the model's name is wrong: trying again cannot help
	OutOfQuota              // the account is used up until Failure.Until, if that is known
	OverBudget              // Call.Left is used up
)

// A Failure is a call that gave no answer.
type Failure struct {
	Class  Class
	Reason string // names the cause and, where there is one, the remedy
	Until  time.Time
}

func (f *Failure) Error() string { return f.Reason }

// Check reports, before anything is written or spent, whether every role has an agent that can be called.
func (r *Runner) Check() error {
	for _, role := range goal.Roles() {
		agent := r.Config.AgentFor(role)
		if len(agent.Command) == 0 {
			return errors.New("harness: command needs a program; set command in " + config.Path)
		}
		if r.Box.LookPath(agent.Command[0]) == "" {
			return fmt.Errorf("the %s's command %q is not installed; install it, or name it by its absolute path", role, agent.Command[0])
		}
	}
	return nil
}

// Run makes one call. Its error is a [*Failure], unless the sandbox failed or ctx ended.
func (r *Runner) Run(ctx context.Context, c Call) (Result, error) {
	agent := r.Config.AgentFor(c.Role)
	job, err := os.MkdirTemp(r.Dir, "call")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(job)
	schema := sandbox.Mount{Host: filepath.Join(job, "schema.json"), Guest: "/pawl/schema.json"}
	if err := os.WriteFile(schema.Host, c.Schema, 0o644); err != nil {
		return Result{}, err
	}
	place := r.Box.Show(c.Place, "PAWL_SCHEMA", schema)
	place.Env = place.Env.With(environ.Vars{"PAWL_ROLE": string(c.Role), "PAWL_LOOP": strconv.Itoa(c.Loop), "PAWL_ATTEMPT": strconv.Itoa(c.Attempt)})
	for _, word := range agent.Command {
		if info, err := os.Stat(word); r.Config.FromOperator && filepath.IsAbs(word) && err == nil && info.Mode().IsRegular() {
			place = r.Box.Show(place, "", sandbox.Mount{Host: word, Guest: word})
		}
	}
	limit := r.Config.Limits.RoleTimeout.Duration
	ctx, cancel := context.WithTimeoutCause(ctx, limit, &Failure{Class: TimedOut, Reason: fmt.Sprintf("the call ran past its limit of %s; raise limits.role_timeout", limit)})
	defer cancel()
	answer, log := plain.NewBuffer(MaxAnswer), plain.NewBuffer(64<<10)
	code, err := r.Box.Run(ctx, sandbox.Command{Place: place, Args: agent.Command, Stdin: strings.NewReader(c.Prompt), Stdout: answer, Stderr: log})
	c.Spent(goal.Spend{Unpriced: true})
	if err == nil && code != 0 {
		err = &Failure{Reason: fmt.Sprintf("%s exited with %d: %s", agent.Command[0], code, plain.Tail(strings.TrimSpace(log.String()), 1000))}
	}
	return Result{Answer: answer.String()}, err
}
