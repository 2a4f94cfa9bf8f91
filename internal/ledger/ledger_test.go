package ledger

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/testtool"
)

// A world is one remote, and any number of workers with a mirror each.
type world struct {
	*testing.T
	remote *git.Repo
	base   string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, remote: must(git.Bare(t.Context(), testtool.Env(t), t.TempDir()))}
	w.base = must(w.remote.Commit(t.Context(), git.EmptyTree, "Base", time.Now()))
	w.git("update-ref", "refs/heads/main", w.base)
	return w
}

func (w *world) git(args ...string) string { return must(w.remote.Text(w.Context(), args...)) }

func (w *world) worker() *Ledger {
	mirror, remote := must(git.Bare(w.Context(), testtool.Env(w), w.TempDir())), git.Remote{URL: w.remote.Dir}
	must(mirror.Fetch(w.Context(), remote, "refs/heads/main"))
	return must(Open(w.Context(), mirror, remote, ""))
}

func (w *world) acquire(l *Ledger, id string) *Hold {
	w.Helper()
	hold, _, err := l.Acquire(w.Context(), id)
	if err != nil {
		w.Fatal(err)
	}
	return hold
}

func (w *world) entry(id string, loop int) Entry {
	g := goal.New(id, w.base, time.Now())
	g.Loop = loop
	return Entry{Goal: &g, Message: "saved"}
}

// rewriteLease changes a lease behind its holder's back, as time or a crash would.
func (w *world) rewriteLease(id string, change func(*lease)) {
	s := must(w.worker().lease(w.Context(), id))
	change(&s)
	w.git("update-ref", goalRef(id, "lease"), must(w.remote.Append(w.Context(), s.ledger, git.Edit{Message: s.message()}))[0])
}

func wantError[E error](t *testing.T, err error) {
	t.Helper()
	if target := *new(E); !errors.As(err, &target) {
		t.Fatalf("got %v, want a %T", err, target)
	}
}

func TestOneWorkerAtATime(t *testing.T) {
	w := newWorld(t)
	first, late := w.worker(), w.worker()
	hold := w.acquire(first, "1")
	_, _, err := w.worker().Acquire(t.Context(), "1")
	wantError[*HeldError](t, err)
	_, _, err = late.Acquire(t.Context(), "1") // It has not seen the lease, so only the push can stop it.
	wantError[*HeldError](t, err)
	if err := hold.Release(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	w.acquire(w.worker(), "1")
}

func TestTakeoverKeepsWhatWasInFlight(t *testing.T) {
	dead := exec.Command("true")
	if err := dead.Run(); err != nil {
		t.Fatal(err)
	}
	for name, change := range map[string]func(*lease){
		"expired": func(s *lease) { s.Machine, s.Expires = "another", time.Now().Add(-time.Second) },
		"dead":    func(s *lease) { s.PID = dead.Process.Pid },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			old, flight := w.acquire(w.worker(), "1"), InFlight{Role: goal.Developer, Spend: goal.Spend{USD: 3}, Checkpoint: w.base}
			if err := old.Renew(t.Context(), flight); err != nil {
				t.Fatal(err)
			}
			w.rewriteLease("1", change)
			if _, got, err := w.worker().Acquire(t.Context(), "1"); err != nil || got != flight {
				t.Fatalf("the new holder got %+v (%v), want %+v", got, err, flight)
			}
			wantError[*HeldError](t, old.Save(t.Context(), w.entry("1", 1)))
			if got := w.worker().View().Goal("1"); got != nil {
				t.Error("the old holder wrote the goal")
			}
		})
	}
}

func TestGoalsShareTheLedger(t *testing.T) {
	w := newWorld(t)
	var workers sync.WaitGroup
	for i := range 4 {
		id := fmt.Sprint(i)
		hold := w.acquire(w.worker(), id)
		workers.Go(func() {
			for loop := 1; loop <= 3; loop++ {
				if err := hold.Save(t.Context(), w.entry(id, loop)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	workers.Wait()
	view := w.worker().View()
	readme := must(view.Read(t.Context(), readmePath))[0]
	if len(view.Goals()) != 4 || strings.Count(readme, "| running | 3 |") != 4 || w.git("rev-list", "--count", Branch) != "12" {
		t.Errorf("a write was lost or repeated:\n%s", readme)
	}
}

func TestPersonsPushStopsTheWholeWrite(t *testing.T) {
	w := newWorld(t)
	l := w.worker()
	hold, e := w.acquire(l, "1"), w.entry("1", 1)
	e.Goal.Head.Commit = must(l.repo.Commit(t.Context(), git.EmptyTree, "Ours", time.Now(), w.base))
	w.git("update-ref", "refs/heads/"+e.Goal.Branch, w.base)
	if err := hold.Save(t.Context(), e); !errors.Is(err, ErrBranchMoved) {
		t.Fatalf("got %v, want %v", err, ErrBranchMoved)
	}
	if w.git("rev-parse", e.Goal.Branch) != w.base || w.worker().View().Commit != "" {
		t.Error("part of the write landed")
	}
}

// workerOverHTTP returns a worker whose every request goes to front, with the remote to pass it on to.
func (w *world) workerOverHTTP(front func(out http.ResponseWriter, r *http.Request, remote http.Handler)) *Ledger {
	backend := &cgi.Handler{Path: testtool.Program(w, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + w.remote.Dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=pawl"}}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) { front(out, r, backend) }))
	w.Cleanup(server.Close)
	l := w.worker()
	l.remote.URL = server.URL
	return l
}

func TestPushWhoseReplyIsLost(t *testing.T) {
	w := newWorld(t)
	hold := w.acquire(w.workerOverHTTP(func(out http.ResponseWriter, r *http.Request, remote http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/git-receive-pack") {
			out.WriteHeader(http.StatusBadGateway)
			out = httptest.NewRecorder()
		}
		remote.ServeHTTP(out, r)
	}), "1")
	if err := errors.Join(hold.Save(t.Context(), w.entry("1", 1)), hold.Save(t.Context(), w.entry("1", 2))); err != nil {
		t.Fatal(err)
	}
	if got := w.git("rev-list", "--count", Branch); got != "2" {
		t.Errorf("the ledger has %s commits, want 2", got)
	}
}

func TestRewoundLedgerIsNoticed(t *testing.T) {
	w := newWorld(t)
	hold := w.acquire(w.worker(), "1")
	if err := errors.Join(hold.Save(t.Context(), w.entry("1", 1)), hold.Save(t.Context(), w.entry("1", 2))); err != nil {
		t.Fatal(err)
	}
	w.git("update-ref", branchRef, Branch+"^")
	wantError[*RewoundError](t, w.worker().Check(t.Context(), "1"))
	wantError[*RewoundError](t, hold.Save(t.Context(), w.entry("1", 3)))
	w.git("update-ref", "-d", branchRef)
	wantError[*RewoundError](t, w.worker().Check(t.Context(), "1"))
	w.git("update-ref", branchRef, goalRef("1", "lease")+"^")
	if l := w.worker(); l.Check(t.Context(), "1") != nil || l.View().Goal("1").Loop != 2 {
		t.Error("the lease did not keep the ledger")
	}
}
