package app

import (
	"context"
	"time"

	"github.com/riverqueue/river"
)

// A job runs an errand. It counts only while the errand's row has its ticket.
type job struct {
	Errand errand `json:"errand"`
	Ticket string `json:"ticket"`
}

func (job) Kind() string { return "errand" }

// A reminder asks for an errand at a later time. Until then the errand has no row, so an event can start it at once.
type reminder struct {
	Errand errand `json:"errand"`
}

func (reminder) Kind() string { return "reminder" }

func (q *queue) remind(ctx context.Context, j *river.Job[reminder]) error {
	return q.ask(ctx, []errand{j.Args.Errand})
}

// An attempt is a job that is running on this server.
type attempt struct {
	errand errand
	nudge  chan struct{}
	asked  int64 // as the last beat saw it
}

// yield is how long a job steps aside when its account has its share of the workers, or the database fails.
const yield = time.Second

// work runs a job. It never fails one: River would hold it back, and events for its errand with it.
func (q *queue) work(ctx context.Context, j *river.Job[job]) error {
	a := &attempt{errand: j.Args.Errand, nudge: make(chan struct{}, 1)}
	if !q.admit(j.ID, a) {
		return river.JobSnooze(yield)
	}
	defer func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.running, j.ID)
	}()
	switch over, err := q.attempt(ctx, j.Args, a); {
	case err != nil:
		q.log.Error("the queue's database failed", "error", err)
		return river.JobSnooze(yield)
	case !over:
		return river.JobSnooze(0)
	}
	return nil
}

func (q *queue) admit(id int64, a *attempt) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	free := max(q.workers[a.errand.Kind]/2, 1)
	for _, other := range q.running {
		if other.errand.lane() == a.errand.lane() {
			free--
		}
	}
	if q.shared && free <= 0 {
		return false
	}
	q.running[id] = a
	return true
}

// attempt runs an errand once, and reports whether that was enough.
func (q *queue) attempt(ctx context.Context, j job, a *attempt) (over bool, err error) {
	e, asked := j.Errand, int64(0)
	err = q.transact(ctx, func(t transaction) error {
		return t.each([]any{&asked, &e.Again}, func() {}, `SELECT asked, again FROM pawl_errands WHERE key = $1 AND ticket = $2`, e.key(), j.Ticket)
	})
	if err != nil || asked == 0 {
		return true, err
	}
	q.mu.Lock()
	a.asked = asked
	q.mu.Unlock()
	o := q.do(ctx, e, a.nudge)
	if ctx.Err() != nil { // The server is draining. Another, or the next start, carries on.
		return false, nil
	}
	if err := q.ask(context.WithoutCancel(ctx), o.next); err != nil {
		return false, err
	}
	err = q.transact(ctx, func(t transaction) error {
		err := t.each([]any{&asked}, func() { over = true }, `DELETE FROM pawl_errands WHERE key = $1 AND ticket = $2 AND asked = $3 RETURNING asked`, e.key(), j.Ticket, asked)
		switch {
		case err != nil, o.retry > 0 && !over:
			return err
		case !over:
			return t.exec(`UPDATE pawl_errands SET again = substr(again, $1) WHERE key = $2 AND ticket = $3`, len(e.Again)+1, e.key(), j.Ticket)
		case o.retry > 0:
			e.Tries++
			return t.insert(river.InsertManyParams{Args: reminder{e}, InsertOpts: &river.InsertOpts{ScheduledAt: time.Now().Add(o.retry)}})
		}
		return nil
	})
	return over, err
}
