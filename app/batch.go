package app

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/riverqueue/river"
)

// A batch is the errands of one commit. While one is being written the next fills, so a burst costs few commits.
type batch struct {
	errands map[string]errand // by key
	news    map[string]bool   // the repositories in which something has happened
	done    chan struct{}
	err     error
}

func newBatch() *batch {
	return &batch{errands: map[string]errand{}, news: map[string]bool{}, done: make(chan struct{})}
}

const (
	maxBatch = 100              // errands from one caller in one commit, so that a sweep never holds up a webhook for long
	dbTime   = 30 * time.Second // for one transaction
)

// tell stores the errands that an event asks for. Whatever is under way in their repositories is nudged, and then run again.
func (q *queue) tell(ctx context.Context, errands []errand) error { return q.add(ctx, errands, true) }

// ask stores errands.
func (q *queue) ask(ctx context.Context, errands []errand) error { return q.add(ctx, errands, false) }

func (q *queue) add(ctx context.Context, errands []errand, news bool) error {
	for some := range slices.Chunk(errands, maxBatch) {
		q.mu.Lock()
		b := q.open
		for _, e := range some {
			key := e.key()
			e.Again += b.errands[key].Again
			if b.errands[key] = e; news {
				b.news[e.Repo] = true
			}
		}
		q.mu.Unlock()
		poke(q.filled)
		select {
		case <-b.done:
			if b.err != nil {
				return b.err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (q *queue) commitAll(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-q.filled:
		}
		q.mu.Lock()
		b := q.open
		q.open = newBatch()
		q.mu.Unlock()
		if len(b.errands) > 0 {
			b.err = q.transact(ctx, func(t transaction) error { return q.commit(t, b) })
		}
		close(b.done)
	}
}

// transact is for the queue's own bookkeeping, which goes on while the server drains.
func (q *queue) transact(ctx context.Context, do func(transaction) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dbTime)
	defer cancel()
	return q.db.transact(ctx, do)
}

func (q *queue) commit(t transaction, b *batch) error {
	if len(b.news) > 0 {
		err := t.exec(`UPDATE pawl_errands SET asked = asked + 1 WHERE repo IN (SELECT value->>0 FROM `+q.db.elements+`)`,
			table(slices.Collect(maps.Keys(b.news)), func(repo string) []string { return []string{repo} }))
		if err != nil {
			return err
		}
	}
	var (
		fresh       []errand
		key, ticket string
		mine        = rand.Text()
	)
	err := t.each([]any{&key, &ticket}, func() {
		if ticket == mine {
			fresh = append(fresh, b.errands[key])
		}
	}, `INSERT INTO pawl_errands (key, kind, repo, lane, again, ticket, asked)
		SELECT value->>0, value->>1, value->>2, value->>3, value->>4, value->>5, 1 FROM `+q.db.elements+` WHERE true
		ON CONFLICT (key) DO UPDATE SET asked = pawl_errands.asked + 1, again = pawl_errands.again || excluded.again
		RETURNING key, ticket`,
		table(slices.Sorted(maps.Keys(b.errands)), func(key string) []string {
			e := b.errands[key]
			return []string{key, string(e.Kind), e.Repo, e.lane(), e.Again, mine}
		}))
	if err != nil || len(fresh) == 0 {
		return err
	}
	return insertJobs(t, fresh, mine)
}

// table writes rows as one JSON parameter, which both databases can take apart.
func table(keys []string, row func(string) []string) string {
	all := make([][]string, len(keys))
	for i, key := range keys {
		all[i] = row(key)
	}
	text, _ := json.Marshal(all) // Strings always encode.
	return string(text)
}

// lastPriority is the lowest that River has.
const lastPriority = 4

// insertJobs gives each new errand its place in its lane as its priority, so that an account's first errand goes before another's backlog.
func insertJobs(t transaction, fresh []errand, ticket string) error {
	places, jobs := map[string]int{}, make([]river.InsertManyParams, len(fresh))
	for i, e := range slices.Backward(fresh) {
		place, counted := places[e.lane()]
		if !counted {
			if err := t.each([]any{&place}, func() {}, `SELECT count(*) FROM pawl_errands WHERE lane = $1`, e.lane()); err != nil {
				return err
			}
		}
		places[e.lane()] = place - 1
		jobs[i] = river.InsertManyParams{Args: job{e, ticket}, InsertOpts: &river.InsertOpts{Queue: string(e.Kind), Priority: min(place, lastPriority)}}
	}
	return t.insert(jobs...)
}
