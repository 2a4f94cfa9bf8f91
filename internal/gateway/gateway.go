// Package gateway is the sandbox's only way out.
//
// Each program gets a [Pass], which is both an HTTP proxy to the allowed hosts and a reverse proxy to the model's
// providers and the operator's registry mirrors. Credentials are added here, and never enter the sandbox.
package gateway

import (
	"net/http"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/environ"
)

// A Gateway holds what the operator and the repository allow.
type Gateway struct {
	providers []Provider
	prices    prices
	network   *network
}

// New returns the gateway for a repository. env is the operator's environment.
func New(env environ.Vars, c config.Config) (g *Gateway, err error) {
	g = &Gateway{prices: readPrices(c)}
	if g.providers, err = readProviders(env); err != nil {
		return nil, err
	}
	g.network = &network{open: &http.Transport{}}
	return g, nil
}

type network struct{ open *http.Transport }

// Providers returns the model endpoints that the operator has, Anthropic's first.
func (g *Gateway) Providers() []Provider { return g.providers }

// Env returns the variables that send a program's downloads to the pass, which it finds at url.
func (p *Pass) Env(url string) environ.Vars {
	return environ.Vars{"http_proxy": url, "https_proxy": url, "no_proxy": "localhost,127.0.0.1,::1"}
}
