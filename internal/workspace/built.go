package workspace

import (
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
)

// toolMarks are paths that a tool puts in a folder that it has filled.
var toolMarks = []string{
	"CACHEDIR.TAG", "pyvenv.cfg", ".package-lock.json", ".yarn-integrity", ".yarn-state.yml", ".modules.yaml",
	"CMakeCache.txt", "project.assets.json",
}

// compiledFolders are where Maven and Gradle put classes.
var compiledFolders = []string{"target", "build"}

// builtFolders returns the new folders that a tool has certainly filled. One that the repository has already is kept on purpose.
// Below the top, a name alone does not do: a test's fixture may be called node_modules.
func builtFolders(changes []git.Change, tracked map[string]string) map[string]bool {
	built := map[string]bool{}
	for _, c := range changes {
		for dir := path.Dir(c.Path); dir != "." && tracked[dir] == ""; dir = path.Dir(dir) {
			name, within := path.Base(dir), c.Path[len(dir)+1:]
			if slices.Contains(toolMarks, within) || name == "__pycache__" || dir == "node_modules" ||
				slices.Contains(compiledFolders, name) && strings.HasPrefix(within, "classes/") && path.Ext(within) == ".class" {
				built[dir] = true
			}
		}
	}
	return built
}

// Names that builds use, and that people use too.
var (
	outputFolders    = []string{"node_modules", "dist", "build", "_build", "out", "target", "obj", "_site", "coverage", "htmlcov", ".gradle", ".next", ".nuxt", ".svelte-kit"}
	outputExtensions = []string{".class", ".pyc", ".o", ".egg-info", ".tsbuildinfo"}
)

// doubtful returns the new folders and files that may be build output or may be meant. Only the Developer can tell.
func doubtful(changes []git.Change, tracked map[string]string, isProgram func(file string) bool) []string {
	moved := map[string]bool{}
	for _, c := range changes {
		moved[c.Before.ID] = true
	}
	found := map[string]bool{}
	for _, c := range changes {
		if c.Before.Mode != absentMode || moved[c.After.ID] {
			continue
		}
		var top string
		for dir := path.Dir(c.Path); dir != "." && tracked[dir] == ""; dir = path.Dir(dir) {
			if slices.Contains(outputFolders, path.Base(dir)) || slices.Contains(outputExtensions, path.Ext(dir)) {
				top = dir + "/"
			}
		}
		if top != "" {
			found[top] = true
		} else if slices.Contains(outputExtensions, path.Ext(c.Path)) || c.After.Mode == programMode && isProgram(c.Path) {
			found[c.Path] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// isProgram reports whether a file in the workspace is a compiled program.
func (w *Workspace) isProgram(file string) bool {
	return startsWith(w.Place.Mounts[0].Host, file, "\x7fELF")
}

// startsWith reports whether a regular file in dir starts with prefix.
func startsWith(dir, name, prefix string) bool {
	file, size, err := openIn(dir, name)
	if err != nil {
		return false
	}
	defer file.Close()
	if size < 0 {
		return false
	}
	head, _ := io.ReadAll(io.LimitReader(file, int64(len(prefix))))
	return string(head) == prefix
}
