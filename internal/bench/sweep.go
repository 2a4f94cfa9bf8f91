package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawl/pawl/internal/environ"
)

func idleSweeps(l *lab) {
	g := l.gitHub(100)
	l.listen(func(call) {})
	g.idleAction("no goal")
	check(g.repo.Merge(writer, g.finish(1), "squash"))
	g.idleAction("one merged goal")
	g.finish(1)
	g.idleAction("one merged goal, and one in review")

	repositories := 1
	for _, size := range []int{1, 10} {
		for ; repositories < size; repositories++ {
			must(g.InstallApp(appName, must(g.CreateRepo(fmt.Sprint(repoName, repositories), g.clone))))
		}
		s := g.serve("--sweep", "1s")
		s.sweeps(repositories, 3)
		before := len(g.Requests())
		s.sweeps(repositories, 2)
		made := g.Requests()[before:]
		t := tally(made)
		s.require(len(made) > 0 && s.count(`"level":"ERROR"`) == 0, "did not sweep cleanly")
		s.stop()
		l.add(result{
			what: "An idle sweep by the App", input: fmt.Sprintf("those two goals, in 1 repository of %d", repositories),
			pawl: fmt.Sprintf("%d that count, %d pushes", t.counted, t.pushes), target: "none", met: t == traffic{},
		})
	}
}

// sweeps waits until each repository has been swept so many more times.
func (s *server) sweeps(repositories, more int) {
	wanted := map[string]int{}
	for i := range repositories {
		swept := fmt.Sprintf(`"kind":"sweep","repo":"%s%s"`, repoName, strings.TrimPrefix(fmt.Sprint(i), "0"))
		wanted[swept] = s.count(swept) + more
	}
	for swept, count := range wanted {
		s.await(swept, count)
	}
}

// idleAction counts a scheduled job on a new runner, which has git but no sandbox and no CLI. A job before it does what is left to do.
func (g *gitHub) idleAction(input string) {
	l := g.lab
	defer func(env environ.Vars) { l.env = env }(l.env)
	outputs := l.file("outputs", "")
	l.env = l.env.With(environ.Vars{
		"GITHUB_EVENT_NAME": "schedule", "GITHUB_REF_NAME": "main", "GITHUB_REPOSITORY": repoName, "RUNNER_TEMP": l.folder(), "GITHUB_OUTPUT": outputs, "GITHUB_STEP_SUMMARY": l.file("summary", ""),
		"INPUT_TOKEN": g.repo.ActionToken("contents", "issues", "pull_requests", "checks", "statuses", "actions"),
	})
	// Each installer only notes that it was called.
	installers, bare := l.folder(), l.folder()
	for _, name := range []string{"sudo", "apt-get", "sysctl", "npm"} {
		check(os.WriteFile(filepath.Join(installers, name), []byte("#!/bin/sh\necho \"$0\" >>\"${0%/*}/called\"\n"), 0o755))
	}
	l.shell(bare, `ln -s "$(command -v git)" .`)
	l.env["PATH"] = installers + ":" + l.env["PATH"]
	l.pawl("action").succeed()

	called, before := filepath.Join(installers, "called"), len(g.Requests())
	check(os.WriteFile(called, nil, 0o644))
	l.coldCache()
	l.env["PATH"] = installers + ":" + bare
	p := l.pawl("action").succeed()
	t, installs := tally(g.Requests()[before:]), strings.Count(string(must(os.ReadFile(called))), "\n")
	p.require(t.counted > 0, "did not look at GitHub")
	l.add(result{
		what: "An idle sweep by the Action", input: input, pawl: fmt.Sprintf("%d that count, %d pushes, %d installs", t.counted, t.pushes, installs),
		target: "at most 3, and no install", met: t.counted <= 3 && installs == 0,
	})
}
