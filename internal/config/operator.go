package config

import (
	"maps"
	"slices"
)

// AsOperator returns the settings as the operator's own.
func (c Config) AsOperator() Config {
	own := c
	c.Operator = &own
	return c
}

// Trusts reports whether a command is one that the operator wrote.
func (c Config) Trusts(command []string) bool {
	if c.Operator == nil {
		return false
	}
	written := [][]string{c.Operator.Command}
	for _, role := range c.Operator.Roles {
		written = append(written, role.Command)
	}
	for _, server := range c.Operator.MCP {
		written = append(written, server.Command)
	}
	return slices.ContainsFunc(written, func(w []string) bool { return slices.Equal(w, command) })
}

// Under reads a repository's configuration over an operator's settings, whose limits it can only tighten.
func Under(operator Config, name string, data []byte) (Config, error) {
	start := operator.AsOperator()
	start.Roles, start.MCP, start.Prices = maps.Clone(start.Roles), maps.Clone(start.MCP), maps.Clone(start.Prices)
	start.Command, start.Protocol.Without, start.Hosts, start.Rubrics = slices.Clone(start.Command), slices.Clone(start.Protocol.Without), nil, nil
	c, err := parseOver(start, name, data)
	if c.Rubrics == nil {
		c.Rubrics = operator.Rubrics
	}
	c.Limits = c.Limits.within(operator.Limits)
	return c, err
}

func (l Limits) within(most Limits) Limits {
	l.Loops, l.Tokens = min(l.Loops, most.Loops), min(l.Tokens, most.Tokens)
	l.USD, l.DailyUSD = min(l.USD, most.USD), min(l.DailyUSD, most.DailyUSD)
	l.RoleTimeout.Duration = min(l.RoleTimeout.Duration, most.RoleTimeout.Duration)
	l.SilenceTimeout.Duration = min(l.SilenceTimeout.Duration, most.SilenceTimeout.Duration)
	l.SetupTimeout.Duration = min(l.SetupTimeout.Duration, most.SetupTimeout.Duration)
	l.ProbeTimeout.Duration = min(l.ProbeTimeout.Duration, most.ProbeTimeout.Duration)
	return l
}
