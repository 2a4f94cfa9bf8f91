package gateway

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/secret"
)

// An API is a family of model endpoints: its maker's own, or any that is compatible.
type API string

// The APIs.
const (
	Anthropic API = "anthropic" // Messages
	OpenAI    API = "openai"    // Responses and Chat Completions
)

// A maker describes how the operator names an API's endpoint, and what of it a sandbox may use.
type maker struct {
	api         API
	urlVariable string
	defaultURL  string
	keys        []string // the first that is set counts
	standardKey string   // where a client looks for its key
	routes      []string // under the endpoint
}

var makers = []maker{{
	api: Anthropic, urlVariable: "ANTHROPIC_BASE_URL", defaultURL: "https://api.anthropic.com",
	keys: []string{secret.AnthropicToken, secret.AnthropicKey, secret.ClaudeSubscription}, standardKey: secret.AnthropicKey,
	routes: []string{"/v1/messages", countRoute},
}, {
	api: OpenAI, urlVariable: "OPENAI_BASE_URL", defaultURL: "https://api.openai.com/v1",
	keys: []string{secret.OpenAIKey}, standardKey: secret.OpenAIKey,
	routes: []string{"/responses", "/responses/compact", "/chat/completions"},
}}

// countRoute runs no model, and is free.
const countRoute = "/v1/messages/count_tokens"

// A Provider is an endpoint that the operator has, with its key if it needs one.
type Provider struct {
	maker
	endpoint    *url.URL
	keyVariable string
	key         string
}

func readProviders(env environ.Vars) ([]Provider, error) {
	var providers []Provider
	for _, m := range makers {
		p := Provider{maker: m, keyVariable: m.standardKey}
		for _, name := range m.keys {
			if p.key = strings.TrimSpace(env[name]); p.key != "" {
				p.keyVariable = name
				break
			}
		}
		if strings.ContainsFunc(p.key, func(r rune) bool { return r < ' ' || r > '~' }) {
			return nil, fmt.Errorf("%s holds a line break or another character that no key has; set it again", p.keyVariable)
		}
		named := strings.TrimSpace(env[m.urlVariable])
		if p.key == "" && named == "" {
			continue
		}
		var err error
		if p.endpoint, err = parseURL(m.urlVariable, cmp.Or(named, m.defaultURL)); err != nil {
			return nil, err
		}
		providers = append(providers, p)
	}
	return providers, nil
}

// API returns the formats that the provider speaks.
func (p Provider) API() API { return p.api }

// HasKey reports whether the operator set a key. A local endpoint may need none.
func (p Provider) HasKey() bool { return p.key != "" }

// Subscription reports whether the key is a Claude subscription's token, which only Claude Code may use.
func (p Provider) Subscription() bool { return p.keyVariable == secret.ClaudeSubscription }

// prefix is where a door serves the provider. No npm package's name starts with "_".
func (p Provider) prefix() string { return "/_" + string(p.api) }

func (p Provider) authorize(r *http.Request) {
	switch {
	case p.key == "" && p.endpoint.User != nil:
		r.Header.Set("Authorization", basicAuth(p.endpoint.User))
	case p.key == "":
	case p.keyVariable == secret.AnthropicKey:
		r.Header.Set("X-Api-Key", p.key)
	default:
		r.Header.Set("Authorization", "Bearer "+p.key)
	}
}

// An Endpoint is a provider as a program in the sandbox sees it.
type Endpoint struct {
	API API
	URL string       // as the maker's own clients expect it
	Key string       // a dummy, good for one pass
	Env environ.Vars // both, under their standard names
}

// Endpoints returns the providers of a pass that a program finds at url.
func (p *Pass) Endpoints(url string) []Endpoint {
	var endpoints []Endpoint
	for _, provider := range p.grant.Providers {
		variable := provider.standardKey
		if provider.Subscription() {
			variable = provider.keyVariable // Claude Code words its requests differently for one.
		}
		base := url + provider.prefix()
		endpoints = append(endpoints, Endpoint{provider.api, base, p.dummy, environ.Vars{provider.urlVariable: base, variable: p.dummy}})
	}
	return endpoints
}
