package app

import (
	"context"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/testtool"
)

// A call is an errand under way, which ends when the test says how.
type call struct {
	errand
	nudge <-chan struct{}
	end   chan outcome
}

// A desk is one server's queue, whose errands are handed to the test.
type desk struct {
	*queue
	t     testing.TB
	calls chan call
	stop  func()
}

// onBoth runs a test on SQLite and on PostgreSQL.
func onBoth(t *testing.T, test func(t *testing.T, where queueOptions)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, queueOptions{file: filepath.Join(t.TempDir(), "a queue?.db")})
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, queueOptions{postgres: testtool.Postgres(t)})
	})
}

func startDesk(t testing.TB, o queueOptions, workers map[kind]int) *desk {
	d := &desk{t: t, calls: make(chan call)}
	o.workers, o.sweepEvery, o.log = workers, time.Hour, slog.New(slog.DiscardHandler)
	o.do = func(ctx context.Context, e errand, nudge <-chan struct{}) outcome {
		for c, calls := (call{e, nudge, make(chan outcome)}), d.calls; ; calls = nil {
			select {
			case calls <- c:
			case o := <-c.end:
				return o
			case <-ctx.Done():
				return outcome{}
			}
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	d.queue = must(openQueue(ctx, o))
	stop := must(d.start(ctx))
	d.stop = func() {
		cancel()
		stop()
		d.stop = func() {}
	}
	t.Cleanup(func() { d.stop() })
	return d
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func receive[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(2 * time.Minute):
		t.Fatal("nothing came")
	}
	return value
}

func (d *desk) event(errands ...errand) {
	d.t.Helper()
	if err := d.tell(context.Background(), errands); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) expect(want errand) call {
	d.t.Helper()
	c := receive(d.t, d.calls)
	if c.errand != want {
		d.t.Fatalf("the next errand is %+v, want %+v", c.errand, want)
	}
	return c
}

// expectNoMore waits for the last errand of a kind to go, and fails if another starts.
func (d *desk) expectNoMore(k kind) {
	d.t.Helper()
	for must(d.depth(context.Background()))[k] > 0 {
		select {
		case c := <-d.calls:
			d.t.Fatalf("%+v ran once too often", c.errand)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func goalIn(repo string, issue int) errand { return errand{Kind: work, Repo: repo, Issue: issue} }

func TestEventsDuringARunBringOneMore(t *testing.T) {
	onBoth(t, func(t *testing.T, where queueOptions) {
		d, e := startDesk(t, where, map[kind]int{survey: 4}), errand{Kind: survey, Repo: "acme/app", Again: "aaa "}
		d.event(e)
		first := d.expect(e)
		d.event(errand{Kind: survey, Repo: e.Repo, Again: "bbb "})
		for range 20 {
			d.event(errand{Kind: survey, Repo: e.Repo})
		}
		first.end <- outcome{}
		e.Again = "bbb "
		d.expect(e).end <- outcome{}
		d.expectNoMore(survey)
	})
}

func TestAnEventOnOneServerNudgesAGoalOnAnother(t *testing.T) {
	onBoth(t, func(t *testing.T, where queueOptions) {
		a, b := startDesk(t, where, map[kind]int{work: 1}), startDesk(t, where, map[kind]int{survey: 1})
		b.event(goalIn("acme/app", 1))
		running := a.expect(goalIn("acme/app", 1))
		b.event(errand{Kind: survey, Repo: "acme/app"})
		receive(t, running.nudge)
	})
}

func TestADrainedErrandGoesToTheNextServer(t *testing.T) {
	onBoth(t, func(t *testing.T, where queueOptions) {
		a, e := startDesk(t, where, map[kind]int{work: 1}), errand{Kind: work, Repo: "acme/app", Issue: 1, Again: "aaa "}
		a.event(e)
		a.expect(e)
		a.stop()
		startDesk(t, where, map[kind]int{work: 1}).expect(e)
	})
}

func TestAFailedErrandIsTriedAgainButAnEventDoesNotWaitForThat(t *testing.T) {
	onBoth(t, func(t *testing.T, where queueOptions) {
		d, e := startDesk(t, where, map[kind]int{work: 1}), goalIn("acme/app", 1)
		d.event(e)
		d.expect(e).end <- outcome{retry: time.Millisecond}
		d.expect(errand{Kind: work, Repo: e.Repo, Issue: 1, Tries: 1}).end <- outcome{retry: time.Hour}
		d.expectNoMore(work)
		d.event(e)
		d.expect(e)
	})
}

func TestABusyAccountLeavesWorkersForOthers(t *testing.T) {
	onBoth(t, func(t *testing.T, where queueOptions) {
		where.shared = true
		d := startDesk(t, where, map[kind]int{work: 2})
		for issue := range 20 {
			d.event(goalIn("busy/app", issue))
		}
		receive(t, d.calls)
		d.event(goalIn("second/app", 1))
		second := d.expect(goalIn("second/app", 1))
		// With every worker taken, a newcomer is next, before the backlog.
		d.event(goalIn("third/app", 1))
		second.end <- outcome{}
		d.expect(goalIn("third/app", 1))
	})
}

func TestANewcomerGoesBeforeABacklog(t *testing.T) {
	onBoth(t, func(t *testing.T, where queueOptions) {
		d := startDesk(t, where, map[kind]int{work: 1})
		d.event(goalIn("busy/app", 1))
		first := d.expect(goalIn("busy/app", 1))
		d.event(goalIn("busy/other", 2), goalIn("busy/other", 3), goalIn("busy/other", 4))
		d.event(goalIn("quiet/app", 1))
		first.end <- outcome{}
		d.expect(goalIn("quiet/app", 1))
	})
}

func TestReadiness(t *testing.T) {
	d := startDesk(t, queueOptions{file: filepath.Join(t.TempDir(), "queue.db")}, nil)
	expect := func(serving context.Context, want int, why string) {
		t.Helper()
		if status, text := visitPage(readiness(serving, d.queue), "/readyz"); status != want || !strings.Contains(text, why) {
			t.Errorf("the answer is %d %s; want %d, with %q", status, text, want, why)
		}
	}
	draining, drain := context.WithCancel(t.Context())
	drain()
	expect(t.Context(), http.StatusOK, "Ready")
	expect(draining, http.StatusServiceUnavailable, "draining")
	d.stop()
	expect(t.Context(), http.StatusServiceUnavailable, "database")
}
