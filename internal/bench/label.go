package main

import (
	"strings"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/intake"
)

func labelToAgent(l *lab) {
	for _, files := range []int{1000, 10_000} {
		labelOn(l, files)
	}
}

// labelOn moves the default branch before each label, so that both sides have a commit to fetch.
func labelOn(l *lab, files int) {
	g, calls := l.gitHub(files), make(chan call, 100)
	l.listen(func(c call) {
		if c.Role == goal.Initializer {
			calls <- c
		}
	})
	s, mirror := g.serve(), l.folder()
	defer s.stop()
	remote := strings.Replace(g.repo.URL, "://", "://x:"+g.PersonalToken(writer)+"@", 1)
	l.shell(mirror, `git clone -q "$1" .`, remote)
	push := func() {
		l.shell(g.clone, `echo more >>news.txt; git add -A; git commit -qm News; git push -q "$1" main`, g.repo.GitDir)
		g.Deliveries(appName) // The App is not told, or it would fetch ahead of the label.
	}
	checkOut := func(script string) func() time.Duration {
		return func() time.Duration {
			push()
			dir := l.folder()
			return timed(func() { l.shell(mirror, "git fetch -q origin main; "+script, dir) })
		}
	}
	label := func() time.Duration {
		issue := g.repo.OpenIssue(writer, "Scripts", specText)
		s.settle()
		push()
		check(g.repo.Label(writer, issue, intake.Label))
		start := time.Now()
		s.deliver()
		took := s.next(calls).at.Sub(start)
		check(g.repo.Close(writer, issue))
		s.settle()
		return took
	}
	label()
	took := medians(3, checkOut(`git -c checkout.workers=0 worktree add -q --detach "$1" FETCH_HEAD`), checkOut("git checkout -q --detach FETCH_HEAD"), label)
	s.require(len(calls) == 0 && s.count(`"level":"ERROR"`) == 0, "did not start each goal once")
	r := atMost(3, "Label to the first agent call in the App", number(files)+" files", took[0], took[2])
	r.baseline += " (" + show(took[1]) + " in place)"
	l.add(r)
}
