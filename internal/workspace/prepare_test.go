package workspace

import (
	"fmt"
	"os"
	"testing"
	"time"
)

func TestSetupRunsOnceACommitAndScript(t *testing.T) {
	t.Parallel()
	w := newWorld(t, none)
	commit := w.commit(plainFiles)
	count := func(n int) string { return fmt.Sprintf(`printf %d >>"$GOCACHE"; cat "$GOCACHE"`, n) }
	first, second := w.prepare(commit, count(0)), w.prepare(commit, count(1))
	for n := 2; n <= maxPrepared; n++ {
		want(t, "the one in use is kept", w.prepare(commit, count(0)), first)
		w.prepare(commit, count(n))
	}
	_, err := os.Stat(second.workspace.root)
	want(t, "the least used is removed", os.IsNotExist(err), true)
	want(t, "the runs", w.prepare(commit, count(1)).Setup.Output, "0123456781")
}

func TestFailingSetupIsAResult(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	commit := w.commit(plainFiles)
	p, err := w.Prepare(t.Context(), commit, `echo broken; chmod 0 "$(dirname "$GOCACHE")"; exit 3`)
	must(t, err)
	want(t, "setup", fmt.Sprint(p.Setup.Code, " ", p.Setup.Output), "3 broken\n")
	w.prepare(commit, `mkdir "$GOCACHE"`)

	w.SetupTimeout = 50 * time.Millisecond
	p, err = w.Prepare(t.Context(), commit, "sleep 600")
	must(t, err)
	want(t, "timed out", p.Setup.TimedOut, true)
}

func TestProbesGetNoGateway(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	const gateway = `echo "${https_proxy:+proxy}" "$(grep -c ' 0A ' /proc/net/tcp)"` // 0A is a listening socket
	p := w.prepare(w.commit(plainFiles), gateway)
	want(t, "setup", p.Setup.Output, "proxy 1\n")
	want(t, "a probe", w.probe(p, gateway), "0")
}

func TestWorkspacesCannotChangeTheMirror(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	const script = "git log --format=%s; touch $(cat .git/objects/info/alternates)/new 2>/dev/null || echo refused"
	want(t, "output", w.sh(w.checkout(w.commit(plainFiles)), script), "Secret subject\nrefused")
	want(t, "an empty workspace", w.sh(w.open(w.Empty()), "ls -A; test ! -e "+guestObjects), "")
}
