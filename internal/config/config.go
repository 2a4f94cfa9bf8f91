// Package config reads .github/pawl.yml.
package config

import (
	"cmp"
	"fmt"
	"time"

	"github.com/pawl/pawl/internal/goal"
)

// Path is where a repository keeps its configuration.
const Path = ".github/pawl.yml"

// Config is a repository's settings, with defaults filled in.
type Config struct {
	Agent
	Roles       map[goal.Role]Role `json:"roles"`
	Setup       string             `json:"setup"`
	Merge       goal.MergeRule     `json:"merge"`
	Hold        bool               `json:"hold"`
	Protocol    Protocol           `json:"protocol"`
	DesignGuide string             `json:"design_guide"`
	AIFeatures  bool               `json:"ai_features"`
	Limits      Limits             `json:"limits"`
	MCP         map[string]Server  `json:"mcp"`
	Hosts       []string           `json:"hosts"`
	Prices      map[string]Price   `json:"prices"`
	Rubrics     []goal.Rubric      `json:"rubrics"`

	// Operator holds the settings from a file given by --config, if there is one. Only those may name
	// a program on the host, reach a private address, or replace a price that Pawl knows.
	Operator *Config `json:"-"`
}

// An Agent is a harness and how to call it.
type Agent struct {
	Harness string   `json:"harness"`
	Model   string   `json:"model"`
	Command []string `json:"command"`
}

// Role is what one role does differently.
type Role struct {
	Agent
	Prompt string `json:"prompt"`
}

// A Server is an MCP server, which a harness starts in the sandbox and talks to over standard input and output.
type Server struct {
	Command []string          `json:"command"`
	Env     map[string]string `json:"env"`
}

// A Price is in dollars for a million tokens. A cache price that is left out is the input's.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
}

// Limits bound a goal and each thing that it runs.
type Limits struct {
	goal.Limits
	RoleTimeout    Duration `json:"role_timeout"`
	SilenceTimeout Duration `json:"silence_timeout"`
	SetupTimeout   Duration `json:"setup_timeout"`
	ProbeTimeout   Duration `json:"probe_timeout"`
}

// Default returns the settings of a repository that has no configuration.
func Default() Config {
	return Config{Merge: goal.Never, Limits: Limits{
		Limits:         goal.Limits{Loops: 10, USD: 50, DailyUSD: 200, Tokens: 50_000_000},
		RoleTimeout:    Duration{2 * time.Hour},
		SilenceTimeout: Duration{30 * time.Minute},
		SetupTimeout:   Duration{30 * time.Minute},
		ProbeTimeout:   Duration{2 * time.Minute},
	}}
}

// AgentFor returns the agent that plays a role. A role that names another harness
// does not inherit the model, which would be the wrong maker's.
func (c Config) AgentFor(role goal.Role) Agent {
	own, a := c.Roles[role.Player()].Agent, c.Agent
	if own.Harness != "" && a.Harness != "" && own.Harness != a.Harness {
		a.Model = ""
	}
	a.Harness, a.Model = cmp.Or(own.Harness, a.Harness), cmp.Or(own.Model, a.Model)
	if len(own.Command) > 0 {
		a.Command, a.Harness = own.Command, cmp.Or(own.Harness, "command")
	}
	if a.Harness == "" && len(a.Command) > 0 {
		a.Harness = "command"
	}
	return a
}

// A Duration is written with its unit, as in 30m.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(text)); err != nil || d.Duration <= 0 {
		return fmt.Errorf("a timeout is %q; it must be a time above zero, such as 30m", text)
	}
	return nil
}
