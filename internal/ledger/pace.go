package ledger

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/pawl/pawl/internal/goal"
)

// GitHub advises 6 pushes a minute for a repository. Pawl holds to that over a window, so that one quick goal never waits.
const (
	paceWindow = 10 * time.Minute
	pacePushes = 60
	minEntries = 10 // that the window has room for, however many goals there are
)

// Busy reports whether the ledger has lately had all the entries that this rate allows. Its own history is
// the count, so that covers every worker. A worker asks before it starts a step, never before it saves one.
func (l *Ledger) Busy(ctx context.Context) (bool, error) {
	view, now, room := l.View(), time.Now(), pacePushes
	for _, g := range view.goals {
		if g.State == goal.Running { // It will renew its lease, and may have a step in hand.
			room -= int(paceWindow/RenewEvery) + 1
		}
	}
	text, err := l.repo.Text(ctx, "rev-list", "--count", fmt.Sprint("--max-age=", now.Add(-paceWindow).Unix()), fmt.Sprint("--min-age=", now.Unix()), view.Commit)
	entries, _ := strconv.Atoi(text)
	return entries >= max(room, minEntries), err
}

// GiveWay waits until it is worth asking again whether the ledger is busy.
func GiveWay(ctx context.Context) error { return pause(ctx, time.Minute) }
