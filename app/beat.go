package app

import (
	"context"
	"maps"
	"time"
)

// A server vouches for its running jobs every beatEvery. One that nobody has vouched for in deadAfter is handed out again.
// If its server was only slow, the goal's lease still keeps the two apart.
const (
	beatEvery = time.Second
	deadAfter = 10 * time.Second
)

func (q *queue) beatAll(ctx context.Context) {
	for tick := time.Tick(beatEvery); ; {
		select {
		case <-ctx.Done():
			return
		case now := <-tick:
			if err := q.transact(ctx, func(t transaction) error { return q.beat(t, now) }); err != nil {
				q.log.Error("the queue's database failed", "error", err)
			}
		}
	}
}

// beat vouches for this server's jobs, nudges those that have news from any server, and frees the jobs of the dead.
// River's own rescue would wait for a job's timeout, and a goal has none.
func (q *queue) beat(t transaction, now time.Time) error {
	q.mu.Lock()
	running := maps.Clone(q.running)
	q.mu.Unlock()
	for id, a := range running {
		var asked int64
		if err := t.exec(`UPDATE pawl_beats SET beat = $1 WHERE job = $2`, now.Unix(), id); err != nil {
			return err
		}
		if err := t.each([]any{&asked}, func() { q.nudge(a, asked) }, `SELECT asked FROM pawl_errands WHERE key = $1`, a.errand.key()); err != nil {
			return err
		}
	}
	const isRunning = `SELECT id FROM river_job WHERE state = 'running'`
	dead := now.Add(-deadAfter).Unix()
	if err := t.exec(`UPDATE river_job SET state = 'available' WHERE state = 'running' AND id IN (SELECT job FROM pawl_beats WHERE beat < $1)`, dead); err != nil {
		return err
	}
	if err := t.exec(`DELETE FROM pawl_beats WHERE job NOT IN (` + isRunning + `)`); err != nil {
		return err
	}
	return t.exec(`INSERT INTO pawl_beats (job, beat) SELECT id, $1 FROM (`+isRunning+`) AS running WHERE true ON CONFLICT DO NOTHING`, now.Unix())
}

func (q *queue) nudge(a *attempt, asked int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if a.asked != 0 && asked > a.asked {
		a.asked = asked
		poke(a.nudge)
	}
}
