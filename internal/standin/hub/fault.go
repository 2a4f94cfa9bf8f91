package hub

import (
	"context"
	"net"
	"net/http"
	"strconv"
	"time"
)

// A Fault is what goes wrong with one request. The zero value is nothing.
type Fault struct {
	instead func() *reply // the reply to give in place of the true one; nil from it resets the connection
	after   bool          // the work is done all the same
	delay   time.Duration
}

// Inject has choose called before each request to the API or to git; nil ends that.
// It may use the hub, and is called from as many goroutines as there are requests in flight.
func (h *Hub) Inject(choose func(Request) Fault) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.inject = choose
}

// Fail answers with status, such as 503, and does no work.
func Fail(status int) Fault {
	return Fault{instead: refuse(status, "%s", http.StatusText(status)).reply}
}

// Reset resets the connection and does no work. Go's client repeats a GET by itself if the connection was an old one.
func Reset() Fault { return Fault{instead: func() *reply { return nil }} }

// LoseReply does the work, then resets the connection.
func LoseReply() Fault { return Fault{instead: Reset().instead, after: true} }

// LoseReplyAnd does the work, calls meanwhile, and then resets the connection.
func LoseReplyAnd(meanwhile func()) Fault {
	return Fault{instead: func() *reply { meanwhile(); return nil }, after: true}
}

// LoseReplyAs does the work, then answers with status, such as 502.
func LoseReplyAs(status int) Fault { return Fault{instead: Fail(status).instead, after: true} }

// Slow does the work, then holds the reply back.
func Slow(delay time.Duration) Fault { return Fault{delay: delay} }

// PrimaryLimit says with status, 403 or 429, that the hour's requests are used up until reset from now.
func PrimaryLimit(status int, reset time.Duration) Fault {
	return Fault{instead: func() *reply {
		spent := budget{limit: hourlyLimit, used: hourlyLimit, resource: "core", reset: time.Now().Add(reset)}
		return spent.refuse(status)
	}}
}

// SecondaryLimit says with status, 403 or 429, that requests come too fast. With a retryAfter of 0 it does not say how long to wait.
func SecondaryLimit(status int, retryAfter time.Duration) Fault {
	return Fault{instead: func() *reply {
		e := refuse(status, "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.")
		e.Documentation = limitsPage + "#about-secondary-rate-limits"
		out := e.reply()
		if retryAfter > 0 {
			out.header.Set("Retry-After", strconv.Itoa(int((retryAfter+time.Second-1)/time.Second)))
		}
		return out
	}}
}

// apply returns what the client gets, or nil for a reset.
func (f Fault) apply(ctx context.Context, work func() *reply) *reply {
	if f.instead != nil {
		if f.after {
			work()
		}
		return f.instead()
	}
	out := work()
	if f.delay == 0 {
		return out
	}
	select {
	case <-time.After(f.delay):
		return out
	case <-ctx.Done():
		return nil
	}
}

// connKey finds the connection in a request's context. A wrapped ResponseWriter may not give it up.
type connKey struct{}

// hangUp resets the request's connection, and does not return.
func hangUp(ctx context.Context) {
	if conn, ok := ctx.Value(connKey{}).(*net.TCPConn); ok {
		_ = conn.SetLinger(0)
		_ = conn.Close()
	}
	panic(http.ErrAbortHandler)
}
