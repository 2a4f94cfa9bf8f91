// Package harness calls a coding-agent CLI in the sandbox: a prompt goes in, and an answer comes out.
package harness

import (
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/gateway"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/sandbox"
)

// MaxAnswer is the size of the largest answer. Of a larger one, a Result holds a part that is still larger than this.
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
	MCP           map[string]config.Server // Pawl's own, besides those configured. Programs named by absolute path are made visible
	Session       string                   // a host folder that keeps the conversation, for a later call to continue; "" to keep none
	Left          goal.Spend               // the tokens and dollars that the call may use
	Spent         func(goal.Spend)         // told of each use as it happens, from any goroutine
}

// A Result is what a call left, also when it failed.
type Result struct {
	Answer    string   // the agent's last word: not checked, and perhaps not JSON
	Refused   []string // hosts that the agent asked for in vain
	Continued bool     // the call went on with the conversation in Call.Session, and did not start a fresh one
}

// A cli describes a harness.
type cli struct {
	name   string
	pkg    string        // on npm
	apis   []gateway.API // that it can use
	launch func(job) (launch, error)
	read   func(event []byte, o *outcome) // of each line that it prints. If nil, all that it prints is the answer
	echoes []string                       // the starts of events that only repeat others, and so may be of any size

	keepsTools bool // no setting takes them all away, so for the Planner the gateway does
}

var clis = []cli{claude, codex, opencode, pi, command}

// A job is a call in the terms that a CLI needs. Its paths are as the CLI sees them.
type job struct {
	program   []string
	prompt    string
	schema    []byte
	model     string // "" for the CLI's default
	endpoints []gateway.Endpoint
	tools     bool
	mcp       map[string]config.Server
	dir       string // the call's own folder, for settings and state
	workspace string
	home      string
	session   string // the folder to keep the conversation in; "" to keep none
	resume    string // the conversation there to continue; "" for a fresh one
}

// A launch is how to start a CLI for a job.
type launch struct {
	args  []string
	stdin string
	dir   string // a folder to make in the job's and to start in; "" for the workspace
	env   environ.Vars
	files map[string]string // to write in the job's folder
	keeps string            // where in the job's folder the CLI stores conversations, if no setting can move them
}

// An outcome is what a CLI's events have said so far.
type outcome struct {
	answer   string
	failure  *Failure
	finished bool // the answer stands, whatever the exit code
}
