package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/testtool"
)

func TestMain(m *testing.M) {
	sandbox.BecomeBridge()
	testscript.Main(m, map[string]func(){"pawl": main, "scripted-agent": scriptedAgent})
}

// quickScripts are the scenarios that run without the tag slow: the main job, locally and on GitHub.
var quickScripts = []string{"local", "github", "bad-input", "controls", "demo"}

// TestScripts runs the scenarios in testdata/script. testdata/README.md lists their commands.
func TestScripts(t *testing.T) {
	dir := filepath.Join(testtool.Root(), "testdata", "script")
	if !slow {
		all, some := dir, t.TempDir()
		for _, name := range quickScripts {
			if err := os.Symlink(filepath.Join(all, name+".txtar"), filepath.Join(some, name+".txtar")); err != nil {
				t.Fatal(err)
			}
		}
		dir = some
	}
	runScripts(t, dir)
}

// verbs are a scenario's commands, by name.
type verbs map[string]func(*world, []string)

// runScripts runs the scenarios in dir, which may use more verbs than the usual ones, or other meanings of them.
func runScripts(t *testing.T, dir string, more ...verbs) {
	testtool.Program(t, "bwrap")
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	all := verbs{
		"story": (*world).story, "repo": (*world).commitRepo, "commit": (*world).commit, "configure": (*world).configure, "only-programs": (*world).onlyPrograms,
		"exits": (*world).exits, "crashing": (*world).crashing, "calls": (*world).printCalls, "evidence": (*world).evidence,
		"github": (*world).startGitHub, "as": (*world).act, "require": (*world).require, "report": (*world).report,
		"lose-replies": (*world).loseReplies, "timeline": (*world).timeline, "show": (*world).show, "checks": (*world).checks,
		"settings": (*world).settings, "crowd": (*world).crowd, "writes": (*world).writes, "requests": (*world).requests,
	}
	for _, each := range more {
		maps.Copy(all, each)
	}
	for name, verb := range all {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated {
				ts.Fatalf("%s cannot be negated", name)
			}
			verb(worldOf(ts), args)
		}
	}
	commands["ledger"] = func(ts *testscript.TestScript, negated bool, args []string) {
		if err := ts.Exec("git", "-C", ts.Getenv("REMOTE"), "show", "pawl/ledger:"+args[0]); (err != nil) != negated {
			ts.Fatalf("reading %s from the ledger: %v", args[0], err)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: dir, Cmds: commands, RequireExplicitExec: true, UpdateScripts: os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error { return setUp(t, env) },
		Condition: func(name string) (bool, error) {
			if name != "ci" {
				return false, fmt.Errorf("there is no condition %q", name)
			}
			return os.Getenv("CI") == "true", nil
		},
	})
}

// A world is what one scenario runs in.
type world struct {
	*testscript.TestScript
	t      *testing.T
	dir    string
	env    environ.Vars
	agents *agents
	github *gitHub
}

type worldKey struct{}

func worldOf(ts *testscript.TestScript) *world {
	w := ts.Value(worldKey{}).(*world)
	w.TestScript = ts
	return w
}

func setUp(t *testing.T, env *testscript.Env) error {
	agent, err := exec.LookPath("scripted-agent")
	if err != nil {
		return err
	}
	w := &world{t: t, dir: env.WorkDir, env: environ.Vars{
		"PATH": filepath.Dir(agent) + ":" + testtool.Env(t)["PATH"], "HOME": filepath.Join(env.WorkDir, "home"),
		"REMOTE": filepath.Join(env.WorkDir, "repo"), "AGENT": agent, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "Tester", "GIT_AUTHOR_EMAIL": "tester@example.com", "GIT_COMMITTER_NAME": "Tester", "GIT_COMMITTER_EMAIL": "tester@example.com",
	}}
	if w.agents, err = startAgents(w); err != nil {
		return err
	}
	env.Defer(w.agents.server.Close)
	for name, value := range w.env.With(w.agents.server.Env().Only("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")) {
		env.Setenv(name, value)
	}
	env.Values[worldKey{}] = w
	own, _ := os.ReadFile(filepath.Join(w.dir, "pawl.yml"))
	return errors.Join(w.writeConfig(string(own)), os.Mkdir(w.env["HOME"], 0o755))
}

func (w *world) writeConfig(settings string) error {
	return os.WriteFile(filepath.Join(w.dir, "pawl.yml"), fmt.Appendf(nil, "command: [%q]\n%s\n", w.env["AGENT"], settings), 0o644)
}

func (w *world) configure(args []string) { w.Check(w.writeConfig(strings.Join(args, "\n"))) }

func (w *world) story(args []string) {
	archive, err := txtar.ParseFile(filepath.Join(testtool.Root(), "testdata", "story", args[0]+".txtar"))
	w.Check(err)
	for _, file := range archive.Files {
		if _, err := os.Stat(w.MkAbs(file.Name)); err != nil {
			w.write(file.Name, string(file.Data), 0o644)
		}
	}
}

func (w *world) write(name, text string, mode os.FileMode) {
	w.Check(os.MkdirAll(filepath.Dir(w.MkAbs(name)), 0o755))
	w.Check(os.WriteFile(w.MkAbs(name), []byte(text), mode))
}

func (w *world) commitRepo([]string) {
	w.Check(w.Exec("sh", "-ec", "cd repo; git init -qb main; git add -A; git commit -qm Start --allow-empty"))
}

// commit makes a commit in a clone: CLONE MESSAGE FILE LINE adds the line to the file.
func (w *world) commit(args []string) {
	w.Check(w.Exec("sh", append([]string{"-ec", `cd "$1"; printf '%s\n' "$4" >>"$3"; git add -A; git commit -qm "$2"`, "sh"}, args...)...))
}

func (w *world) onlyPrograms(names []string) {
	dir, err := os.MkdirTemp(w.dir, "bin")
	w.Check(err)
	for _, name := range names {
		for _, folder := range filepath.SplitList(w.env["PATH"]) {
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
				w.Check(os.Symlink(path, filepath.Join(dir, name)))
				break
			}
		}
	}
	w.Setenv("PATH", dir)
}

// run runs a program, with its process id in the file "pid", and returns its exit code: -1 if it was killed.
func (w *world) run(args []string) int {
	err := w.Exec("sh", append([]string{"-c", `echo $$ >"$WORK/pid"; exec "$@"`, "sh"}, args...)...)
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return exit.ExitCode()
	}
	w.Check(err)
	return 0
}

func (w *world) exits(args []string) {
	if got := w.run(args[1:]); strconv.Itoa(got) != args[0] {
		w.Fatalf("the exit code is %d, want %s", got, args[0])
	}
}

// killingGit is git, but it kills its caller once a push to the ledger has landed.
const killingGit = `#!/bin/sh
case "$*" in push*:refs/heads/pawl/ledger*) ;; *) exec %[1]q "$@" ;; esac
%[1]q "$@" && kill -9 $PPID
`

func (w *world) crashing(args []string) {
	w.write("killing/git", fmt.Sprintf(killingGit, testtool.Program(w.t, "git")), 0o755)
	w.Setenv("PATH", w.MkAbs("killing")+":"+w.env["PATH"])
	defer w.Setenv("PATH", w.env["PATH"])
	for kills := range 100 {
		if code := w.run(args); code != -1 {
			fmt.Fprintf(w.Stdout(), "killed %d times\nexit %d\n", kills, code)
			return
		}
		w.Check(w.Exec("sh", "-ec", `chmod -R u+rwx "$HOME"; rm -r "$HOME"; mkdir "$HOME"`))
	}
	w.Fatalf("it never finished")
}
