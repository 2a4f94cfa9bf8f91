package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/probe"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/spec"
	"github.com/pawl/pawl/internal/workspace"
)

// The parts of a task's folder.
const (
	specFile       = "spec.md"
	setupFile      = "setup.sh"
	startFolder    = "start"
	testsFolder    = "tests"
	helpersFolder  = "tests/helpers"
	solutionFolder = "solution"
	faultsFolder   = "faults"
)

// A task is a spec, the files to start from, and hidden tests.
type task struct {
	name, dir    string
	spec         spec.Spec
	requirements []goal.NewClaim
	setup        string
	tests        map[string]string // scripts by file name
	helpers      map[string]string
	paths        []string // the real place of all that the folder holds or links to, apart from the starting files
	given        string   // a digest of all that the agents get
}

// loadTasks reads a folder of tasks, or a folder that is one.
func loadTasks(dir string) ([]task, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, run.Invalid("reading the tasks: %w; name a folder of them, such as eval in Pawl's source", err)
	}
	dirs := []string{dir}
	if !exists(filepath.Join(dir, specFile)) {
		dirs = nil
		for _, e := range entries {
			if sub := filepath.Join(dir, e.Name()); exists(filepath.Join(sub, specFile)) || exists(filepath.Join(sub, testsFolder)) {
				dirs = append(dirs, sub)
			}
		}
	}
	if len(dirs) == 0 {
		return nil, run.Invalid("%s holds no task; a task is a folder with a %s", dir, specFile)
	}
	tasks := make([]task, len(dirs))
	for i, dir := range dirs {
		if tasks[i], err = loadTask(dir); err != nil {
			return nil, run.Invalid("the task %s: %w", dir, err)
		}
	}
	return tasks, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func loadTask(dir string) (t task, err error) {
	if t.dir, err = filepath.Abs(dir); err != nil {
		return t, err
	}
	if t.name = filepath.Base(t.dir); !folderName.MatchString(t.name) {
		return t, errors.New("its name goes into tables and paths; use only letters, digits, dots, hyphens and underscores")
	}
	if t.spec, err = spec.Read(t.path(specFile)); err != nil {
		return t, fmt.Errorf("%s: %w", specFile, err)
	}
	if t.requirements, err = requirements(t.spec.Text); err != nil {
		return t, err
	}
	setup, err := os.ReadFile(t.path(setupFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return t, err
	}
	t.setup, t.paths = cmp.Or(workspace.Script(string(setup)), "true\n"), []string{t.dir}
	for _, folder := range []string{testsFolder, helpersFolder, solutionFolder, faultsFolder} {
		inside, _ := os.ReadDir(t.path(folder))
		t.paths = append(t.paths, t.path(folder))
		for _, e := range inside {
			if e.Type()&fs.ModeSymlink != 0 {
				t.paths = append(t.paths, t.path(folder, e.Name()))
			}
		}
	}
	if t.tests, err = readScripts(t.path(testsFolder)); err != nil {
		return t, err
	}
	if t.helpers, err = readScripts(t.path(helpersFolder)); err != nil {
		return t, err
	}
	start, err := digestFolder(t.path(startFolder))
	t.given = digest(t.spec.Text, t.setup, start)
	return t, err
}

var folderName = regexp.MustCompile(`^\w[\w.-]*$`)

func (t task) path(parts ...string) string { return filepath.Join(t.dir, filepath.Join(parts...)) }

// readScripts returns the files directly in a folder, which may be missing.
func readScripts(dir string) (map[string]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	scripts := map[string]string{}
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if info, err := os.Stat(path); strings.HasPrefix(e.Name(), ".") || err == nil && info.IsDir() {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		scripts[e.Name()] = string(text)
	}
	return scripts, nil
}

// checkTests refuses a task that cannot be scored.
func (t task) checkTests() error {
	if len(t.tests) == 0 {
		return run.Invalid("the task %s has no hidden test; put a script in %s", t.name, t.path(testsFolder))
	}
	for name, script := range t.tests {
		if workspace.Script(script) == "" {
			return run.Invalid("%s is empty, so it would always pass; write the test, or remove it", t.path(testsFolder, name))
		}
	}
	return nil
}

// hiddenTests returns the tests, ready to be run once.
func (t task) hiddenTests() (tests []*probe.Test) {
	for name, script := range t.tests {
		tests = append(tests, &probe.Test{Name: name, Probe: probe.Probe{Script: workspace.Script(script), Helpers: t.helpers}})
	}
	slices.SortFunc(tests, func(a, b *probe.Test) int { return strings.Compare(a.Name, b.Name) })
	return tests
}

// A requirement is a list item that starts with its id, and runs on over indented lines.
var requirement = regexp.MustCompile("(?m)^[-*] `([a-z0-9][a-z0-9-]*)`: (.+(?:\n[ \t]+\\S.*)*)")

func requirements(text string) (found []goal.NewClaim, err error) {
	for _, match := range requirement.FindAllStringSubmatch(text, -1) {
		if slices.ContainsFunc(found, func(c goal.NewClaim) bool { return c.ID == match[1] }) {
			return nil, fmt.Errorf("two requirements in %s have the id %s; give each its own", specFile, match[1])
		}
		found = append(found, goal.NewClaim{ID: match[1], Text: plain.Line(match[2])})
	}
	return found, nil
}

func (t task) requires(id string) bool {
	return slices.ContainsFunc(t.requirements, func(c goal.NewClaim) bool { return c.ID == id })
}

// covered returns the requirements that some tests are about: a test's name, up to its first dot, is the id.
func (t task) covered(tests []string) (ids []string) {
	for _, name := range tests {
		if id, _, _ := strings.Cut(name, "."); t.requires(id) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
