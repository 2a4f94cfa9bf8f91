// Package secret keeps credentials out of what Pawl commits and publishes.
package secret

import (
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/environ"
)

// minLength spares placeholder keys such as "dummy", which would blank out ordinary words.
const minLength = 12

// The variables that hold the operator's model credentials.
const (
	AnthropicKey       = "ANTHROPIC_API_KEY"
	AnthropicToken     = "ANTHROPIC_AUTH_TOKEN"
	ClaudeSubscription = "CLAUDE_CODE_OAUTH_TOKEN"
	OpenAIKey          = "OPENAI_API_KEY"
)

// Known are the values of the credentials that Pawl itself holds.
type Known []string

// FromEnv collects the credentials that Pawl reads from its environment.
func FromEnv(env environ.Vars) Known {
	return Of(slices.Collect(maps.Values(env.Only("GITHUB_TOKEN", "GH_TOKEN", AnthropicKey, AnthropicToken, ClaudeSubscription, OpenAIKey)))...)
}

// Of returns those of values that are long enough to be credentials.
func Of(values ...string) Known {
	var known Known
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) >= minLength {
			known = append(known, value)
		}
	}
	return known
}

// Redact removes the known credentials from s.
func (k Known) Redact(s string) string {
	for _, value := range k {
		s = strings.ReplaceAll(s, value, "[redacted]")
	}
	return s
}
