package ledger

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"time"
)

// ErrUnreachable marks a remote that stayed down for longer than Pawl would wait. It is no fault of the goal's.
var ErrUnreachable = errors.New("the remote cannot be reached; run Pawl again when it can")

// How long an outage is waited out.
const (
	briefly   = 2 * time.Minute
	doggedly  = 30 * time.Minute // for an entry, which may hold work that is paid for
	maxDenied = 6                // failures of any other kind, since git does not tell a rate limit from a refusal
)

// outage matches what git says of a server that is down or busy, or of a connection that broke.
var outage = regexp.MustCompile(`(returned error:|HTTP) (5\d\d|429)|RPC failed; curl|(Recv|Send) failure|Empty reply|Could not resolve|Failed to connect|timed out|too slow|failed to report status`)

// A patience spaces the tries of one fetch or push.
type patience struct {
	until         time.Time
	tries, denied int
}

func patient(d time.Duration) *patience { return &patience{until: time.Now().Add(d)} }

// wait returns nil when it is time to try again after failure, or else the error to give up with.
func (p *patience) wait(ctx context.Context, failure error) error {
	if !outage.MatchString(failure.Error()) {
		if p.denied++; p.denied == maxDenied {
			return failure
		}
	} else if time.Now().After(p.until) {
		return fmt.Errorf("%w: %w", ErrUnreachable, failure)
	}
	p.tries++
	return pause(ctx, 100*time.Millisecond<<min(p.tries, 8))
}

// pause waits for between half of d and d, so that workers who failed together do not try again together.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d/2 + rand.N(d/2)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
