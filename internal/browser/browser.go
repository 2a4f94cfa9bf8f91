// Package browser finds the system's Chromium and Playwright, for QA and for probes.
package browser

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/sandbox"
)

// The variables that tell a probe where the browser is.
const (
	chromiumVariable   = "PAWL_CHROMIUM"
	playwrightVariable = "PAWL_PLAYWRIGHT"
)

// A Browser is Chromium with Playwright's MCP server, whose package brings the library that probes use.
// The zero value is none.
type Browser struct {
	chromium, server, library string
	mounts                    []sandbox.Mount
}

// Programs lists the browsers that will do. Chrome comes first because Ubuntu's chromium is a snap, which cannot start in a sandbox.
func Programs() []string { return []string{"google-chrome", "chromium", "chromium-browser"} }

// Find looks for a browser on the operator's PATH.
func Find(box *sandbox.Box) Browser {
	var b Browser
	if b.server, b.mounts = box.Program("playwright-mcp"); b.server == "" {
		return Browser{}
	}
	for _, name := range Programs() {
		if path, mounts := box.Program(name); path != "" {
			b.chromium, b.mounts, b.library = path, append(b.mounts, mounts...), library(b.server)
			break
		}
	}
	if b.library == "" {
		return Browser{}
	}
	return b
}

// library finds playwright-core as Node would from the server's own file.
func library(server string) string {
	dir, _ := filepath.EvalSymlinks(server)
	for ; len(dir) > 1; dir = filepath.Dir(dir) {
		module := filepath.Join(dir, "node_modules", "playwright-core")
		if _, err := os.Stat(module); err == nil {
			return module
		}
	}
	return ""
}

// Found reports whether there is a browser.
func (b Browser) Found() bool { return b.chromium != "" }

// Show returns a place from which scripts can drive the browser, if there is one.
func (b Browser) Show(p sandbox.Place) sandbox.Place {
	if b.Found() {
		p.Mounts = slices.Concat(p.Mounts, b.mounts)
		p.Env = p.Env.With(environ.Vars{chromiumVariable: b.chromium, playwrightVariable: b.library})
	}
	return p
}

// Servers returns the MCP server that gives a role the browser, which saves its files in dir.
// Chromium's own sandbox cannot start inside Pawl's.
func (b Browser) Servers(dir string) map[string]config.Server {
	if !b.Found() {
		return nil
	}
	return map[string]config.Server{"browser": {Command: []string{b.server, "--headless", "--isolated", "--no-sandbox", "--executable-path", b.chromium, "--output-dir", dir}}}
}

// Wanted reports whether a script drives the browser.
func Wanted(script string) bool {
	return strings.Contains(script, chromiumVariable) || strings.Contains(script, playwrightVariable)
}

// ErrMissing is this machine's fault, and never a claim's.
var ErrMissing = errors.New("a probe needs a browser, and this machine has none; install Chromium (apt install chromium) and run npm install -g @playwright/mcp")
