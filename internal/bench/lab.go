package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/workspace"
)

// A lab is the folder and the environment of one row. It has none of the user's settings or keys.
type lab struct {
	ctx      context.Context
	dir      string
	tools    string // the folder of this program, pawl and Probot
	env      environ.Vars
	results  []result
	cleanUps []func()
}

// A failure ends a row by panic, as t.Fatal ends a test.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(holds bool, format string, args ...any) {
	if !holds {
		check(fmt.Errorf(format, args...))
	}
}

// rowTime is far more than any row needs on a loaded machine.
const rowTime = 15 * time.Minute

func inLab(ctx context.Context, measure func(*lab)) (results []result, err error) {
	ctx, cancel := context.WithTimeout(ctx, rowTime)
	l := &lab{ctx: ctx}
	defer func() {
		cancel()
		for _, cleanUp := range slices.Backward(l.cleanUps) {
			cleanUp()
		}
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	l.dir, l.tools = must(os.MkdirTemp("", "pawl-bench")), filepath.Dir(must(os.Executable()))
	l.later(func() { _ = workspace.RemoveAll(l.dir) })
	l.env = environ.Vars{
		"PATH": os.Getenv("PATH"), "HOME": l.folder(), "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "Bench", "GIT_AUTHOR_EMAIL": "bench@example.com", "GIT_COMMITTER_NAME": "Bench", "GIT_COMMITTER_EMAIL": "bench@example.com",
	}
	l.coldCache()
	measure(l)
	return l.results, nil
}

func (l *lab) later(cleanUp func()) { l.cleanUps = append(l.cleanUps, cleanUp) }

func (l *lab) add(results ...result) { l.results = append(l.results, results...) }

func (l *lab) folder() string { return must(os.MkdirTemp(l.dir, "")) }

// coldCache makes the next pawl start as on a new machine.
func (l *lab) coldCache() { l.env["XDG_CACHE_HOME"] = l.folder() }

// file writes a program or a text into a new folder, and returns its path.
func (l *lab) file(name, text string) string {
	path := filepath.Join(l.folder(), name)
	check(os.WriteFile(path, []byte(text), 0o755))
	return path
}

// config returns a settings file with an agent, and limits that no row reaches.
func (l *lab) config(command ...string) string {
	return l.file("pawl.yml", fmt.Sprintf("command: %s\nlimits: {loops: 1000, usd: 1000}\n", must(json.Marshal(command))))
}

// repository returns a checkout of so many files of 1 KB, a hundred to a folder. Its objects are packed, as after a clone.
func (l *lab) repository(files int) (dir string, repo *git.Repo) {
	dir, contents := l.folder(), git.Files{}
	for i := range files {
		contents[fmt.Sprintf("src/%d/%d.txt", i/100, i)] = []byte(strings.Repeat(fmt.Sprintf("This is a line in file %08d.\n", i), 32))
	}
	l.shell(dir, "git init -qb main")
	repo = must(git.Bare(l.ctx, l.env, l.folder()))
	l.shell(dir, `git fetch -q "$1" "$2"; git reset -q --hard "$2"`, repo.Dir, must(repo.Append(l.ctx, "", git.Edit{Message: "Start\n", Files: contents}))[0])
	return dir, repo
}

// until waits for a condition.
func (l *lab) until(what string, holds func() bool) {
	for !holds() {
		expect(l.ctx.Err() == nil, "gave up waiting for %s", what)
		time.Sleep(10 * time.Millisecond)
	}
}
