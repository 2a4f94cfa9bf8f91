package intake

import (
	"slices"
	"testing"
)

func TestCommandsAsPeopleTypeThem(t *testing.T) {
	for comment, want := range map[string]bool{
		"/pawl continue":                        true,
		"     /PAWL \u00a0 Continue. \r\n":      true,
		"I raised the limit.\r\n/pawl continue": true,
		"> /pawl continue":                      false,
		"> Comment\n/pawl continue":             false,
		"```\n/pawl continue\n```":              false,
		"`/pawl continue`":                      false,
		"Do not type /pawl continue":            false,
		"<!--\n/pawl continue\n-->":             false,
		"/pawl continue only if I say so":       false,
	} {
		if got := slices.Contains(commands(comment), "continue"); got != want {
			t.Errorf("%q: got %v, want %v", comment, got, want)
		}
	}
}
