// Package gateway is the sandbox's only way out.
package gateway

import (
	"net/http"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/environ"
)

// A Gateway holds what the operator and the repository allow.
type Gateway struct{}

// New returns the gateway for a repository. env is the operator's environment.
func New(environ.Vars, config.Config) (*Gateway, error) { return &Gateway{}, nil }

// A Pass is one program's use of the gateway.
type Pass struct{}

// ForSetup returns a pass for a setup script.
func (g *Gateway) ForSetup() *Pass { return &Pass{} }

// ServeHTTP refuses every request.
func (p *Pass) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "Pawl's gateway allows no host", http.StatusForbidden)
}

// Env returns the variables that send a program's downloads to the pass, which it finds at url.
func (p *Pass) Env(url string) environ.Vars {
	return environ.Vars{"http_proxy": url, "https_proxy": url}
}

// Refused returns the hosts that were asked for and not allowed.
func (p *Pass) Refused() []string { return nil }

// Outage returns an error if an allowed host could not be reached, which is no fault of the program's.
func (p *Pass) Outage() error { return nil }

// Close ends the pass's connections.
func (p *Pass) Close() {}
