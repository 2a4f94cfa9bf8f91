package config

import (
	"cmp"
	"strings"

	"github.com/pawl/pawl/internal/goal"
)

// Protocol is the arrangement of the loop: a preset, and the settings that differ from it. What is left out is the preset's.
type Protocol struct {
	Preset     string      `json:"preset"`
	Contract   Switch      `json:"contract"`
	QA         string      `json:"qa"`
	Context    string      `json:"context"`
	Priorities int         `json:"priorities"`
	Without    []goal.Part `json:"without"`
}

// A Switch is "true", "false", or "" if it was left out.
type Switch string

// UnmarshalJSON implements json.Unmarshaler, for a value that the schema has found to be a boolean.
func (s *Switch) UnmarshalJSON(text []byte) error {
	*s = Switch(strings.TrimSpace(string(text)))
	return nil
}

// presets are the three published arrangements. The first is the zero value.
var presets = map[string]Protocol{
	"harness-of-harness": {},
	"feature-list":       {QA: "end", Priorities: 1},
	"sprint-contract":    {Contract: "true", Context: "continued", Priorities: 1},
}

// Rules returns the settings that a goal's decisions depend on.
func (c Config) Rules() goal.Rules {
	own, preset := c.Protocol, presets[c.Protocol.Preset]
	r := goal.Rules{
		Hold: c.Hold, Contract: cmp.Or(own.Contract, preset.Contract) == "true", QAAtEnd: cmp.Or(own.QA, preset.QA) == "end",
		Priorities: cmp.Or(own.Priorities, preset.Priorities),
	}
	if c.Merge != goal.Never {
		r.Merge = c.Merge
	}
	r.Without = append(r.Without, own.Without...)
	return r
}

// Continued reports whether each Developer carries on in the last one's context.
func (c Config) Continued() bool {
	return cmp.Or(c.Protocol.Context, presets[c.Protocol.Preset].Context) == "continued"
}
