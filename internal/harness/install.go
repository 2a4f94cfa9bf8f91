package harness

import (
	"slices"

	"github.com/pawl/pawl/internal/goal"
)

// tested holds the version of each package that the tests run. TestPinsAreTheTestedVersions holds it to tools/package.json.
var tested = map[string]string{claude.pkg: "2.1.358", codex.pkg: "0.177.4", opencode.pkg: "1.19.5", pi.pkg: "1.11.0"}

// BrowserPackage is what npm must install for roles and probes to drive the system's browser.
const BrowserPackage = "@playwright/mcp@0.0.88"

// Missing returns the npm packages, as NAME@VERSION, of the CLIs that the roles need and that are not installed.
// It fails if a role has no key for its harness.
func (r *Runner) Missing() (packages []string, err error) {
	for _, role := range goal.Roles() {
		a, err := r.agentFor(role)
		if err != nil {
			return nil, err
		}
		if pinned := a.pkg + "@" + tested[a.pkg]; a.pkg != "" && !r.installed(a.name) && !slices.Contains(packages, pinned) {
			packages = append(packages, pinned)
		}
	}
	return packages, nil
}
