// Package testtool finds, for tests, the pinned tools that scripts/tools installs.
//
// A test whose tool is missing is skipped, or with CI=true, failed.
package testtool

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/environ"
)

// Root returns the top of Pawl's own source tree.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// File returns the path of an installed file, such as "node_modules/.bin/claude".
func File(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), ".tools", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, name)
	}
	return path
}

// Program checks that a program of the system's, such as bwrap, is on the PATH of [Env], and returns its path.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, dir := range filepath.SplitList(path()) {
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return found
		}
	}
	Missing(t, name)
	return ""
}

// Env returns a cleared environment with an empty home. Its PATH has the pinned tools first. A test that runs
// a coding agent must ask for it with [File], so that it can never fall through to the user's own.
func Env(t testing.TB) environ.Vars {
	t.Helper()
	return environ.Vars{"PATH": path(), "HOME": t.TempDir()}
}

// systemTools are those that scripts/tools is content to find on the user's PATH.
var systemTools = strings.Fields("go git git-lfs node npm bwrap chromium javac mvn jq pip")

// path keeps the order of the user's folders, or git's could bring an older Node.js ahead of the one that they chose.
func path() string {
	tools := filepath.Join(Root(), ".tools")
	wanted := map[string]bool{}
	for _, program := range systemTools {
		if found, err := exec.LookPath(program); err == nil {
			wanted[filepath.Dir(found)] = true
		}
	}
	own := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !wanted[filepath.Clean(dir)] })
	return strings.Join(slices.Concat([]string{filepath.Join(tools, "bin"), filepath.Join(tools, "node_modules", ".bin")}, own, []string{"/usr/bin", "/bin"}), ":")
}

// Missing ends a test that lacks a tool: it fails with CI=true, and is skipped otherwise.
func Missing(t testing.TB, name string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed; run scripts/tools", name)
	}
	t.Skipf("%s is not installed; run scripts/tools", name)
}
