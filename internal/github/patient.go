package github

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v66/github"
)

const (
	maxLimited   = 8   // answers of "rate limited" to one request
	maxFaults    = 8   // server errors and lost connections for one request; the waits between them add up to 25 seconds
	hourlyWrites = 500 // GitHub's limit on making content
)

// patient sends requests one at a time, spaces writes, waits out rate limits, and repeats what is safe to repeat.
type patient struct {
	next  http.RoundTripper
	paced bool
	note  func(string)

	floor     chan struct{} // held for a request, but never through a wait. It guards what follows
	notBefore time.Time     // for any request
	writes    []time.Time   // the latest, if paced
}

func newPatient(next http.RoundTripper, paced bool, note func(string)) *patient {
	return &patient{next: next, paced: paced, note: note, floor: make(chan struct{}, 1)}
}

func (p *patient) RoundTrip(r *http.Request) (*http.Response, error) {
	// Pawl's GraphQL operations, though sent by POST, can all be repeated.
	repeatable := r.Method != http.MethodPost || strings.HasSuffix(r.URL.Path, "/graphql")
	for limited, faults := 0, 0; ; {
		response, wait, err := p.send(r, limited)
		var denied *deniedError
		switch {
		case r.Context().Err() != nil, errors.As(err, &denied):
			return response, err
		case wait > 0: // GitHub did not act on it, so any request can be sent again.
			if limited++; limited == maxLimited {
				return response, err
			}
		case err == nil && response.StatusCode < http.StatusInternalServerError, !repeatable:
			return response, err
		default:
			if faults++; faults == maxFaults {
				return response, err
			}
			if err := sleep(r.Context(), 100*time.Millisecond<<faults); err != nil {
				return nil, err
			}
		}
	}
}

// turn returns when a request may next be sent.
func (p *patient) turn(write bool) time.Time {
	turns := []time.Time{p.notBefore}
	if n := len(p.writes); write && n > 0 {
		if turns = append(turns, p.writes[n-1].Add(time.Second)); n == hourlyWrites {
			turns = append(turns, p.writes[0].Add(time.Hour))
		}
	}
	return slices.MaxFunc(turns, time.Time.Compare)
}

// takeFloor waits for a request's turn. A write that must wait keeps no read waiting, and an interrupt ends any wait.
func (p *patient) takeFloor(ctx context.Context, write bool) error {
	for {
		select {
		case p.floor <- struct{}{}:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		wait := time.Until(p.turn(write))
		if wait <= 0 {
			return nil
		}
		if <-p.floor; p.note != nil && wait > 5*time.Second {
			p.note(fmt.Sprintf("GitHub's rate limit is reached; waiting %s", wait.Round(time.Second)))
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// send makes the request once, when its turn has come. If GitHub refuses it for a rate limit, wait is above zero.
func (p *patient) send(r *http.Request, limited int) (response *http.Response, wait time.Duration, err error) {
	write := r.Method != http.MethodGet
	if err := p.takeFloor(r.Context(), write); err != nil {
		return nil, 0, err
	}
	defer func() { <-p.floor }()
	attempt := r.Clone(r.Context())
	if r.GetBody != nil {
		if attempt.Body, err = r.GetBody(); err != nil {
			return nil, 0, err
		}
	}
	response, err = p.next.RoundTrip(attempt)
	if write && p.paced {
		p.writes = append(p.writes[max(0, len(p.writes)+1-hourlyWrites):], time.Now())
	}
	reply := cmp.Or(response, tokenRefusal(err))
	if reply == nil {
		return nil, 0, err
	}
	body, _ := io.ReadAll(reply.Body) // It is in memory already.
	reply.Body = io.NopCloser(bytes.NewReader(body))
	pause, refused := rateLimit(reply.StatusCode, reply.Header, body, limited, time.Now())
	p.notBefore = time.Now().Add(pause)
	// With these, go-github would fail the next request, where we would wait.
	reply.Header.Del("X-RateLimit-Reset")
	reply.Header.Del("Retry-After")
	switch {
	case refused:
		return response, pause, err
	case err != nil && slices.Contains([]int{http.StatusForbidden, http.StatusNotFound, http.StatusUnprocessableEntity}, reply.StatusCode):
		err = &deniedError{fmt.Errorf("GitHub gives the App no token (status %d); check that it is installed on this repository, and not suspended", reply.StatusCode)}
	}
	return response, 0, err
}

// tokenRefusal returns GitHub's reply, if err is from getting an App's token. Those requests are made below this layer.
func tokenRefusal(err error) *http.Response {
	if e, ok := errors.AsType[*ghinstallation.HTTPError](err); ok {
		return e.Response
	}
	if e, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return e.Response
	}
	if e, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		return e.Response
	}
	if e, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return e.Response
	}
	return nil
}

// rateLimit returns how long a reply asks the client to pause, and whether the request was refused for that reason.
// limited counts the refusals of this request so far.
func rateLimit(status int, h http.Header, body []byte, limited int, now time.Time) (pause time.Duration, refused bool) {
	if date, err := http.ParseTime(h.Get("Date")); err == nil {
		now = date // The reset is by GitHub's clock.
	}
	seconds, noRetryAfter := strconv.Atoi(h.Get("Retry-After"))
	reset, noReset := strconv.ParseInt(h.Get("X-RateLimit-Reset"), 10, 64)
	saysSo := bytes.Contains(bytes.ToLower(body[:min(len(body), 1000)]), []byte("rate limit"))
	mayBe := status == http.StatusForbidden || status == http.StatusTooManyRequests ||
		saysSo && bytes.HasPrefix(body, []byte(`{"errors"`)) // GraphQL refuses with status 200.
	switch {
	case mayBe && noRetryAfter == nil:
		return max(time.Duration(seconds)*time.Second, time.Millisecond), true
	case h.Get("X-RateLimit-Remaining") == "0" && noReset == nil:
		return max(time.Unix(reset, 0).Sub(now), 0) + time.Second, mayBe
	case status == http.StatusTooManyRequests || mayBe && saysSo:
		return time.Minute << limited, true
	}
	return 0, false
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
