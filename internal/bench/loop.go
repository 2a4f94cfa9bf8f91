package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/pawl/pawl/internal/goal"
)

// The loops from firstTimed up to lastLoop are timed, so a goal's start and end are left out.
const firstTimed, lastLoop = 3, 13

// shellLoop makes Pawl's three calls, with a commit and a push. It first lets git's index settle, as it has in a clone that is in use.
const shellLoop = `
git clone -q --bare . "$3"
sleep 1
git status --short
for loop in $(seq "$2"); do
	for role in planner developer qa; do
		PAWL_ROLE=$role PAWL_LOOP=$loop "$1" "$2" 1 shell <"$1" >/dev/null
		[ $role != planner ] || echo "loop $loop planned"
	done
	git add -A
	git commit -qm "Loop $loop"
	git push -q "$3" main
done
[ "$(git -C "$3" diff --name-only "main~$2" main | wc -l)" = "$2" ]
git reset -q --hard "main~$2"`

func oneMoreLoop(l *lab, files, repeats int, target float64) {
	agent, loops := l.file("agent.sh", agentScript), strconv.Itoa(lastLoop)
	eachLoop := func(p *process) time.Duration {
		planned := func(loop int) time.Time { return p.when(fmt.Sprintf("loop %d planned", loop)) }
		return planned(lastLoop).Sub(planned(firstTimed)) / (lastLoop - firstTimed)
	}
	var dir string
	took := medians(repeats, func() time.Duration {
		dir, _ = l.repository(files)
		return eachLoop(l.shell(dir, shellLoop, agent, loops, l.folder()))
	}, func() time.Duration {
		p := l.pawl("run", "-C", dir, "--spec", l.file("spec.md", specText), "--config", l.config(agent, loops, "1", "script")).succeed()
		g := l.status("-C", dir)
		p.require(g.State == goal.Done && g.Loops == lastLoop && g.verified() == lastLoop, "did not prove one claim a loop")
		return eachLoop(p)
	})
	input := fmt.Sprintf("%s files, %d to %d probes replayed", number(files), firstTimed-1, lastLoop-2)
	l.add(atMost(target, "One more loop", input, took[0], took[1]))
}

// A standing is a goal as pawl status shows it.
type standing struct {
	State  goal.State
	Loops  int
	Claims []struct{ Status goal.Status }
}

// status returns the only goal of a repository.
func (l *lab) status(where ...string) standing {
	var s struct{ Goals []standing }
	p := l.pawl(append([]string{"status", "--json"}, where...)...).succeed()
	p.require(json.Unmarshal([]byte(p.output()), &s) == nil && len(s.Goals) == 1, "did not show one goal")
	return s.Goals[0]
}

func (s standing) verified() (n int) {
	for _, c := range s.Claims {
		if c.Status == goal.Verified {
			n++
		}
	}
	return n
}
