package ledger

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/pawl/pawl/internal/goal"
)

// A holder should renew its lease every RenewEvery. The lease runs out when Renewals in a row are missed.
const (
	RenewEvery = 5 * time.Minute
	Renewals   = 3
	leaseLife  = Renewals * RenewEvery
)

// InFlight is what a step has done that the ledger does not hold yet.
type InFlight struct {
	Role       goal.Role  `json:"role,omitempty"`
	Spend      goal.Spend `json:"spend,omitzero"`
	Checkpoint string     `json:"checkpoint,omitempty"`
}

// A lease is the message of the commit at a goal's lease ref. That commit's parent is the ledger
// as the holder last saw it, which is how a rewound ledger is noticed and can be restored.
type lease struct {
	Holder   string    `json:"holder,omitempty"` // empty once released
	Machine  string    `json:"machine,omitempty"`
	PID      int       `json:"pid,omitempty"`
	Expires  time.Time `json:"expires,omitzero"`
	InFlight InFlight  `json:"in_flight,omitzero"`
	Nonce    string    `json:"nonce"` // makes every push move the ref: git does not check one that stays
	ledger   string
}

// HeldError reports that another worker has the goal.
type HeldError struct{ Until time.Time }

func (e *HeldError) Error() string {
	if e.Until.IsZero() {
		return "another worker has taken the goal"
	}
	return "another worker holds the goal; if that worker is gone, its lease ends at " + e.Until.UTC().Format("15:04 MST")
}

// alive reports whether the lease still keeps others out.
func (s lease) alive(now time.Time) bool {
	if s.Holder == "" || !now.Before(s.Expires) {
		return false
	}
	return s.Machine != machine() || !errors.Is(syscall.Kill(s.PID, 0), syscall.ESRCH)
}

// machine identifies the place in which a process id means something, and gives away no name.
func machine() string {
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprintf("%x", sha256.Sum256([]byte(host+string(boot)+namespace)))[:16]
}

func (s lease) message() string {
	s.Nonce = rand.Text()
	text, err := json.Marshal(s)
	if err != nil {
		panic(err)
	}
	return string(text) + "\n"
}

// lease reads a goal's lease as last seen. One that cannot be read holds nothing.
func (l *Ledger) lease(ctx context.Context, id string) (lease, error) {
	var s lease
	commit := l.refs[goalRef(id, "lease")]
	if commit == "" {
		return s, nil
	}
	objects, err := l.repo.Read(ctx, commit)
	if err != nil {
		return s, err
	}
	header, message, _ := strings.Cut(string(objects[0]), "\n\n")
	if json.Unmarshal([]byte(message), &s) != nil {
		return lease{}, nil
	}
	if _, rest, ok := strings.Cut(header, "\nparent "); ok {
		s.ledger, _, _ = strings.Cut(rest, "\n")
	}
	return s, nil
}

// Check returns a [RewoundError] if the ledger has lost something that the goal wrote.
func (l *Ledger) Check(ctx context.Context, id string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.check(ctx, id)
	// A fetch beside another worker's push can see the new lease with the old ledger.
	if errors.As(err, new(*RewoundError)) {
		if err = l.refresh(ctx, patient(briefly)); err == nil {
			err = l.check(ctx, id)
		}
	}
	return err
}

func (l *Ledger) check(ctx context.Context, id string) error {
	s, err := l.lease(ctx, id)
	if err != nil {
		return err
	}
	return l.checkIntact(ctx, id, s.ledger)
}

// Acquire takes a goal's lease, or returns a [HeldError].
// It also returns what a holder that died had in flight, which the caller must save.
func (l *Ledger) Acquire(ctx context.Context, id string) (*Hold, InFlight, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, err := l.lease(ctx, id)
	if err != nil {
		return nil, InFlight{}, err
	}
	if s.alive(time.Now()) {
		return nil, InFlight{}, &HeldError{Until: s.Expires}
	}
	h := &Hold{ledger: l, id: id, holder: rand.Text(), lease: l.refs[goalRef(id, "lease")], last: s.ledger}
	return h, s.InFlight, h.push(ctx, write{inFlight: s.InFlight})
}
