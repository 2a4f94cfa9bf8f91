// Package gateway is the sandbox's only way out.
//
// Each program gets a [Pass], which is both an HTTP proxy to the allowed hosts and a reverse proxy to the model's
// providers and the operator's registry mirrors. Credentials are added here, and never enter the sandbox.
package gateway

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/environ"
)

// A Gateway holds what the operator and the repository allow.
type Gateway struct {
	providers   []Provider
	prices      prices
	allowed     hostList
	mirrors     mirrors
	authorities []byte
	network     *network
}

// New returns the gateway for a repository. env is the operator's environment.
func New(env environ.Vars, c config.Config) (*Gateway, error) {
	s := readSettings(env)
	providers, providersErr := readProviders(env)
	mirrors, mirrorsErr := readMirrors(s)
	authorities, authoritiesErr := readAuthorities(s)
	upstream, upstreamErr := readUpstream(env)
	named, namedErr := parseHosts("PAWL_HOSTS", strings.Fields(strings.ReplaceAll(env["PAWL_HOSTS"], ",", " ")))
	configured, configuredErr := parseHosts("hosts", c.Hosts)
	if err := cmp.Or(providersErr, mirrorsErr, authoritiesErr, upstreamErr, namedErr, configuredErr); err != nil {
		return nil, err
	}
	if c.Operator != nil {
		own, err := parseHosts("hosts", c.Operator.Hosts)
		if err != nil {
			return nil, err
		}
		named = append(named, own...)
	}
	for _, m := range mirrors.list {
		// Lock files name a mirror by its own address. On loopback that would be the sandbox's.
		if t := targetOf(m.base); !t.loopback() && !registries.has(t) {
			named = append(named, t.address())
		}
	}
	return &Gateway{
		providers: providers, prices: readPrices(c), allowed: slices.Concat(registries, named, configured),
		mirrors: mirrors, authorities: authorities, network: newNetwork(named, upstream, trusting(authorities)),
	}, nil
}

// Providers returns the model endpoints that the operator has, Anthropic's first.
func (g *Gateway) Providers() []Provider { return g.providers }
