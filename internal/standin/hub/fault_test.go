package hub_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/standin/hub"
)

func TestETagsAreTiedToTheToken(t *testing.T) {
	w := newWorld(t)
	first := w.bot.get("~/issues")
	equal(t, first.header.Get("Cache-Control"), "private, max-age=60, s-maxage=60")
	cached, renewed := w.bot, w.as(w.ActionToken())
	cached.etag, renewed.etag = first.header.Get("ETag"), first.header.Get("ETag")
	equal(t, cached.want(304, "GET ~/issues", "").header.Get("X-RateLimit-Remaining"), "999")
	equal(t, renewed.get("~/issues").header.Get("X-RateLimit-Remaining"), "998")
	w.bot.want(201, "POST ~/issues", `{"title":"x"}`)
	cached.get("~/issues").has("number", "1")
	const path = "/repos/acme/todo/issues"
	equal(t, w.hub.Requests()[1:4], []hub.Request{
		{Method: "GET", Path: path, Status: 304},
		{Method: "GET", Path: path, Status: 200, Counted: true},
		{Method: "POST", Path: path, Body: `{"title":"x"}`, Status: 201, Counted: true, Write: true},
	})
}

func TestRateLimitRunsOut(t *testing.T) {
	w := newWorld(t)
	for range 1000 {
		w.bot.get("~/issues")
	}
	equal(t, w.bot.want(403, "GET ~/issues", "").header.Get("X-RateLimit-Remaining"), "0")
	w.person("alice", "write").get("~/issues")
	w.hub.ResetLimits()
	w.bot.get("~/issues")
}

func (w *world) always(f hub.Fault) { w.hub.Inject(func(hub.Request) hub.Fault { return f }) }

func TestFaults(t *testing.T) {
	for name, c := range map[string]struct {
		fault  hub.Fault
		status int // 0 for a reset
		issues int
	}{
		"none":      {hub.Fault{}, 201, 1},
		"fail":      {hub.Fail(503), 503, 0},
		"reset":     {hub.Reset(), 0, 0},
		"lost":      {hub.LoseReply(), 0, 1},
		"lost, 502": {hub.LoseReplyAs(502), 502, 1},
		"primary":   {hub.PrimaryLimit(403, time.Minute), 403, 0},
		"secondary": {hub.SecondaryLimit(429, 0), 429, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.always(c.fault)
			r, err := w.bot.try("POST ~/issues", `{"title":"x"}`)
			equal(t, err != nil, c.status == 0)
			equal(t, r.status, c.status)
			equal(t, w.hub.Requests()[0].Status, c.status)
			equal(t, len(w.Issues()), c.issues)
			w.hub.Inject(nil)
			w.bot.get("~")
		})
	}
}

func TestLimitsSayHowLongToWait(t *testing.T) {
	w := newWorld(t)
	w.always(hub.PrimaryLimit(429, time.Hour))
	header := w.bot.want(429, "GET ~", "").header
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	w.ok(err)
	equal(t, time.Until(time.Unix(reset, 0)).Round(10*time.Minute), time.Hour)
	equal(t, header.Get("X-RateLimit-Remaining"), "0")
	for wait, want := range map[time.Duration]string{0: "", 1500 * time.Millisecond: "2"} {
		w.always(hub.SecondaryLimit(403, wait))
		r := w.bot.want(403, "GET ~", "")
		r.says(`secondary-rate-limits"`)
		equal(t, r.header.Get("Retry-After"), want)
	}
}

func TestSlowReply(t *testing.T) {
	w := newWorld(t)
	const delay = 200 * time.Millisecond
	w.always(hub.Slow(delay))
	start := time.Now()
	w.bot.get("~")
	if took := time.Since(start); took < delay {
		t.Errorf("the reply took %v; want at least %v", took, delay)
	}
}

func TestPushLandsThoughItsReplyIsLost(t *testing.T) {
	w := newWorld(t)
	sha := w.commit("a", "a", "A")
	w.hub.Inject(func(r hub.Request) hub.Fault {
		if r.Push {
			return hub.LoseReplyAs(502)
		}
		return hub.Fault{}
	})
	w.fails(w.bot.push("HEAD:main"), "502")
	w.bot.get("~/branches/main").has("commit.sha", sha)
}
