package harness

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/gateway"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/secret"
)

// An agent is what plays a role.
type agent struct {
	cli
	program   []string
	model     string
	providers []gateway.Provider // one, except for a command, which gets all that there are
}

// remedies say how to get a provider.
var remedies = map[gateway.API]string{
	gateway.Anthropic: secret.AnthropicKey + " (or ANTHROPIC_BASE_URL, for an endpoint of your own)",
	gateway.OpenAI:    secret.OpenAIKey + " (or OPENAI_BASE_URL, for an endpoint of your own)",
}

func (r *Runner) agentFor(role goal.Role) (agent, error) {
	c := r.Config
	if c.Harness == "" && len(c.Command) == 0 {
		c.Harness = r.defaultHarness()
	}
	chosen := c.AgentFor(role)
	i := slices.IndexFunc(clis, func(c cli) bool { return c.name == chosen.Harness })
	switch {
	case i < 0:
		return agent{}, fmt.Errorf("there is no model key, so no harness to call; set %s or %s for claude, or %s for codex, or set harness: command in %s",
			secret.AnthropicKey, secret.ClaudeSubscription, secret.OpenAIKey, config.Path)
	case chosen.Harness != command.name:
		provider, model, err := clis[i].choose(r.Gateway.Providers(), chosen.Model)
		return agent{clis[i], []string{chosen.Harness}, model, []gateway.Provider{provider}}, err
	case len(chosen.Command) == 0:
		return agent{}, errors.New("harness: command needs a program; set command in " + config.Path)
	}
	return agent{command, chosen.Command, chosen.Model, r.Gateway.Providers()}, nil
}

// defaultHarness is the CLI of the maker whose key is set. Between two it takes one that is installed.
func (r *Runner) defaultHarness() (name string) {
	best := 0
	for _, p := range r.Gateway.Providers() {
		own, rank := map[gateway.API]string{gateway.Anthropic: "claude", gateway.OpenAI: "codex"}[p.API()], 1
		if p.HasKey() {
			rank += 2
		}
		if r.installed(own) {
			rank++
		}
		if rank > best {
			name, best = own, rank
		}
	}
	return name
}

// choose picks the provider for a model, and returns the name by which that provider knows it.
// A CLI that can use several takes "anthropic/" or "openai/" before the name, and otherwise goes by the name itself.
func (c cli) choose(all []gateway.Provider, model string) (gateway.Provider, string, error) {
	apis := c.apis
	if prefix, name, ok := strings.Cut(model, "/"); ok && len(apis) > 1 && slices.Contains(apis, gateway.API(prefix)) {
		apis, model = []gateway.API{gateway.API(prefix)}, name
	}
	usable := slices.DeleteFunc(slices.Clone(all), func(p gateway.Provider) bool {
		return !slices.Contains(apis, p.API()) || p.Subscription() && c.name != claude.name
	})
	switch {
	case len(usable) == 0:
		var ways []string
		for _, api := range apis {
			ways = append(ways, remedies[api])
		}
		return gateway.Provider{}, "", fmt.Errorf("harness: %s has no key that it can use; set %s, or choose another harness", c.name, strings.Join(ways, " or "))
	case model == "" || strings.HasPrefix(model, "claude"):
		return usable[0], model, nil
	}
	return usable[len(usable)-1], model, nil
}

// compatible is the provider of a model that is not OpenAI's own but is served in its manner. All such servers speak Chat Completions.
const compatible = "compatible"

var openAIModel = regexp.MustCompile(`^(gpt-\d|o\d|$)`)

// provider names the job's provider for a CLI that knows several.
func (j job) provider() string {
	if j.endpoints[0].API == gateway.OpenAI && !openAIModel.MatchString(j.model) {
		return compatible
	}
	return string(j.endpoints[0].API)
}
