package app

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/riverqueue/river"
)

// A queue keeps errands until they are done, and runs them. Servers that share its database share the work.
//
// River hands out the jobs. Pawl's own row for each errand adds what River lacks: an errand that is asked for
// while it runs is run again, and one whose server has died goes to another within seconds.
type queue struct {
	queueOptions
	db *database

	mu      sync.Mutex
	open    *batch        // what the next commit will hold
	filled  chan struct{} // says that open has something
	running map[int64]*attempt
}

type queueOptions struct {
	file, postgres string // where the queue is: at the URL if there is one, or else in the file
	workers        map[kind]int
	shared         bool // several accounts are served, so none may have more than half of the workers
	sweepEvery     time.Duration
	do             func(ctx context.Context, e errand, nudge <-chan struct{}) outcome
	log            *slog.Logger
}

func openQueue(ctx context.Context, o queueOptions) (q *queue, err error) {
	q = &queue{queueOptions: o, open: newBatch(), filled: make(chan struct{}, 1), running: map[int64]*attempt{}}
	config := &river.Config{
		Logger: slog.New(atLeast{o.log.Handler(), slog.LevelWarn}), Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{},
		JobTimeout: -1, MaxAttempts: math.MaxInt16, CompletedJobRetentionPeriod: time.Minute,
		FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 500 * time.Millisecond,
		PeriodicJobs: []*river.PeriodicJob{river.NewPeriodicJob(
			river.PeriodicInterval(o.sweepEvery),
			func() (river.JobArgs, *river.InsertOpts) { return reminder{errand{Kind: sweep}}, nil },
			&river.PeriodicJobOpts{RunOnStart: true},
		)},
	}
	config.Queues[river.QueueDefault] = river.QueueConfig{MaxWorkers: 4} // for reminders
	for k, n := range o.workers {
		config.Queues[string(k)] = river.QueueConfig{MaxWorkers: n}
	}
	river.AddWorker(config.Workers, river.WorkFunc(q.work))
	river.AddWorker(config.Workers, river.WorkFunc(q.remind))
	if o.postgres != "" {
		q.db, err = openPostgres(ctx, o.postgres, config)
	} else {
		q.db, err = openSQLite(ctx, o.file, config)
	}
	if err != nil {
		return nil, err
	}
	if err := q.db.makeTables(ctx); err != nil {
		q.db.close()
		return nil, err
	}
	return q, nil
}

// start works on errands until ctx ends. The queue takes errands until stop is called, which waits for
// those under way to save their work and go back in the queue.
func (q *queue) start(ctx context.Context) (stop func(), err error) {
	working, halt := context.WithCancel(ctx)
	lasting, end := context.WithCancel(context.WithoutCancel(ctx))
	var loops sync.WaitGroup
	loops.Go(func() { q.commitAll(lasting) })
	loops.Go(func() { q.beatAll(lasting) })
	err = q.db.jobs.Start(working)
	stop = func() {
		if halt(); err == nil {
			<-q.db.jobs.Stopped()
		}
		end()
		loops.Wait()
		q.db.close()
	}
	if err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

// depth counts the errands that are waiting or under way, on all servers.
func (q *queue) depth(ctx context.Context) (map[kind]int, error) {
	var (
		counts = map[kind]int{}
		k      string
		n      int
	)
	return counts, q.db.transact(ctx, func(t transaction) error {
		return t.each([]any{&k, &n}, func() { counts[kind(k)] = n }, `SELECT kind, count(*) FROM pawl_errands GROUP BY kind`)
	})
}

// poke sends a signal unless one is waiting already.
func poke(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
