package harness

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/sandbox"
)

// Check reports, before anything is written or spent, whether every role has an agent that can be called.
func (r *Runner) Check() error {
	for _, role := range goal.Roles() {
		a, err := r.agentFor(role)
		switch {
		case err != nil:
			return err
		case a.name == command.name:
			err = r.checkProgram(fmt.Sprintf("%s's command", role.The()), a.program)
		case !r.installed(a.name):
			err = fmt.Errorf("%s's harness, %s, is not installed; run npm install --global %s, or set harness to one that is", role.The(), a.name, a.pkg)
		}
		if err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Config.MCP)) {
		if err := r.checkProgram(fmt.Sprintf("the MCP server %s's command", name), r.Config.MCP[name].Command); err != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) installed(name string) bool {
	path, _ := r.Box.Program(name)
	return path != ""
}

func (r *Runner) checkProgram(what string, words []string) error {
	const remedy = "install it on PATH, or give its absolute path in a --config file"
	name := words[0]
	switch {
	case !filepath.IsAbs(name) && strings.ContainsRune(name, '/'):
		return fmt.Errorf("%s %q is a relative path, which would run whatever the Developer put there; %s", what, name, remedy)
	case !r.Config.Trusts(words) && r.Box.Isolated():
		// Asking the sandbox, not the host, tells a repository nothing about the host's files.
		look := []string{"sh", "-c", `p=$(command -v -- "$0") && test -f "$p" && test -x "$p"`, name}
		code, err := r.Box.Run(context.Background(), sandbox.Command{Place: sandbox.Place{Dir: "/"}, Args: look})
		if err == nil && code != 0 {
			err = fmt.Errorf("%s %q is not installed where the sandbox shows it; %s", what, name, remedy)
		}
		return err
	case !r.installed(name):
		return fmt.Errorf("%s %q is not installed, or not executable; %s", what, name, remedy)
	}
	return nil
}

// reveal makes a command's program visible in place, with the files that its arguments name by absolute path,
// and returns the command as it can be run there. For words that a repository chose, it does nothing.
func (r *Runner) reveal(place *sandbox.Place, words []string, trusted bool) []string {
	words = slices.Clone(words)
	for i, word := range words {
		if !trusted || i > 0 && !filepath.IsAbs(word) {
			continue
		}
		path, mounts := r.Box.Program(word)
		if info, err := os.Stat(word); path == "" && filepath.IsAbs(word) && err == nil && info.Mode().IsRegular() {
			mounts = []sandbox.Mount{{Host: word, Guest: word}}
		}
		words[i] = cmp.Or(path, word)
		for _, m := range mounts {
			if !slices.Contains(place.Mounts, m) {
				*place = r.Box.Show(*place, "", m)
			}
		}
	}
	return words
}
