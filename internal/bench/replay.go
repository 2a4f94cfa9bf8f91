package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
)

// lightServer answers one request with its first line. It has a fixed port, so two cannot share a network.
const lightServer = `use Socket;
socket(S, PF_INET, SOCK_STREAM, 0) && setsockopt(S, SOL_SOCKET, SO_REUSEADDR, 1) or die $!;
bind(S, sockaddr_in($ARGV[0], INADDR_LOOPBACK)) && listen(S, 1) && accept(C, S) or die $!;
$request = <C>;
while (<C>) { last if /^\r$/ }
print C "HTTP/1.0 200 OK\r\n\r\n$request";
`

const serverProbe = `perl server.pl %[1]s &
sleep 0.2
curl -sS --retry 5 --retry-connrefused http://127.0.0.1:%[1]s/%[2]s | grep -q '^GET /%[2]s '
wait $!
`

func replay(l *lab) {
	model, port := l.listen(func(call) {}), freePort()
	for _, count := range []int{20, 200} {
		s, scripts := l.newStory(count), l.folder()
		t := turn{work: git.Files{"server.pl": []byte(lightServer)}, probes: map[string]string{}}
		for _, id := range goal.IDs(s.Where(goal.Claim.Open)) {
			t.probes[id] = fmt.Sprintf(serverProbe, port, id)
			check(os.WriteFile(filepath.Join(scripts, id), []byte(t.probes[id]), 0o644))
		}
		s.play(t)
		dir := s.save()
		l.shell(dir, `git merge -q "$1"`, s.Branch)
		verify := func() time.Duration {
			var p *process
			took := timed(func() { p = l.pawl("verify", "-C", dir).succeed() })
			p.require(strings.Contains(p.output(), fmt.Sprintf("%d of %[1]d claims hold", count)), "did not replay every probe")
			return took
		}
		inShell := timed(func() { l.shell(dir, `for probe in "$1"/*; do sh -e "$probe"; done`, scripts) })
		took := medians(3, func() time.Duration { l.coldCache(); return verify() }, verify)
		input := fmt.Sprint(count, " probes")
		first := faster(4, "Replay of probes that each start a server", input, inShell, took[0])
		asked := len(model.Requests())
		first.pawl += fmt.Sprintf(", %d model calls", asked)
		first.target, first.met = first.target+", 0 tokens", first.met && asked == 0
		l.add(first, faster(20, "Replay of a tree already replayed", input, took[0], took[1]))
	}
}
