//go:build slow

package ledger

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// TestOutageIsWaitedOut runs real git over HTTP, on a simulated clock.
func TestOutageIsWaitedOut(t *testing.T) {
	w := newWorld(t)
	var down atomic.Bool
	l := w.workerOverHTTP(func(out http.ResponseWriter, r *http.Request, remote http.Handler) {
		if down.Load() {
			out.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		remote.ServeHTTP(out, r)
	})
	synctest.Test(t, func(t *testing.T) {
		hold, _, err := l.Acquire(t.Context(), "1")
		down.Store(true)
		time.AfterFunc(5*time.Minute, func() { down.Store(false) })
		if err = errors.Join(err, hold.Save(t.Context(), w.entry("1", 1))); err != nil {
			t.Fatal(err)
		}
		down.Store(true)
		if err := hold.Renew(t.Context(), InFlight{}); !errors.Is(err, ErrUnreachable) {
			t.Errorf("while the remote stays down, a renewal gives %v", err)
		}
	})
	if got := w.git("rev-list", "--count", Branch); got != "1" {
		t.Errorf("the ledger has %s commits, want 1", got)
	}
}

func TestFetchBesideAPushIsNoRewind(t *testing.T) {
	w := newWorld(t)
	hold := w.acquire(w.worker(), "1")
	if err := errors.Join(hold.Save(t.Context(), w.entry("1", 1)), hold.Save(t.Context(), w.entry("1", 2))); err != nil {
		t.Fatal(err)
	}
	w.git("update-ref", branchRef, Branch+"^")
	torn := w.worker()
	w.git("update-ref", branchRef, goalRef("1", "lease")+"^")
	if err := torn.Check(t.Context(), "1"); err != nil {
		t.Error(err)
	}
}

// TestTenGoalsKeepThePace gives each of ten goals a step of half a minute after another, which unpaced is 22 pushes a minute.
func TestTenGoalsKeepThePace(t *testing.T) {
	w := newWorld(t)
	var (
		mu     sync.Mutex
		pushes []time.Time
	)
	l := w.worker()
	l.remote.Token = func(context.Context) (string, error) { // One worker's view serves all, so each call is a push.
		pushes = append(pushes, time.Now())
		return "", nil
	}
	synctest.Test(t, func(t *testing.T) {
		write := func(do func() error) {
			mu.Lock()
			defer mu.Unlock()
			if err := do(); err != nil {
				t.Error(err)
			}
		}
		var goals sync.WaitGroup
		for _, id := range "0123456789" {
			hold, _, _ := l.Acquire(t.Context(), string(id))
			save := func() error { return hold.Save(t.Context(), w.entry(string(id), 0)) }
			write(save)
			goals.Go(func() {
				for steps, renewed := 0, time.Now(); steps < 7; {
					if must(l.Busy(t.Context())) {
						_ = GiveWay(t.Context())
					} else {
						time.Sleep(30 * time.Second)
						write(save)
						steps++
					}
					if time.Since(renewed) >= RenewEvery {
						write(func() error { return hold.Renew(t.Context(), InFlight{}) })
						renewed = renewed.Add(RenewEvery)
					}
				}
			})
		}
		goals.Wait()
	})
	most := 0
	for i, from := range pushes {
		end, _ := slices.BinarySearchFunc(pushes, from.Add(paceWindow), time.Time.Compare)
		most = max(most, end-i)
	}
	if t.Logf("%d pushes, at most %d in %s", len(pushes), most, paceWindow); most > pacePushes {
		t.Error("that is too many")
	}
}
