// Package secret keeps credentials out of what Pawl commits and publishes.
package secret

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zricethezav/gitleaks/v8/detect"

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

var detector = sync.OnceValues(func() (*detect.Detector, error) {
	d, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		return nil, fmt.Errorf("loading the secret scanner's rules: %w", err)
	}
	d.IgnoreGitleaksAllow = true // An agent could write the comment that allows its own finding.
	return d, nil
})

// Added returns the kind of credential that a file's new text holds and its old text did not, or "".
func (k Known) Added(before, after string) (string, error) {
	if slices.ContainsFunc(k, func(value string) bool { return strings.Contains(after, value) && !strings.Contains(before, value) }) {
		return "one of Pawl's own credentials", nil
	}
	d, err := detector()
	if err != nil {
		return "", err
	}
	for _, finding := range d.DetectString(after) {
		// The generic rule matches any random-looking value near the word "key", as in most test fixtures.
		if finding.RuleID != "generic-api-key" && !strings.Contains(before, finding.Secret) {
			return "a secret (" + finding.RuleID + ")", nil
		}
	}
	return "", nil
}
