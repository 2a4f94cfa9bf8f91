package app

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver

	"github.com/pawl/pawl/internal/run"
)

// A database is River on SQLite or on PostgreSQL, with Pawl's own two tables beside River's.
type database struct {
	jobs interface {
		Start(context.Context) error
		Stopped() <-chan struct{}
	}
	// transact commits what do did, unless it fails. Transactions run one after another, on all servers together.
	transact func(ctx context.Context, do func(transaction) error) error
	elements string // SQL for a table whose column "value" has the elements of the JSON array $1
	close    func()
}

// A transaction speaks the SQL that both databases share.
type transaction struct {
	ctx    context.Context
	query  func(ctx context.Context, statement string, args ...any) (rows, func(), error)
	insert func(jobs ...river.InsertManyParams) error
}

type rows interface {
	Next() bool
	Scan(into ...any) error
	Err() error
}

// each runs a statement, and calls visit once it has scanned each row of the result.
func (t transaction) each(into []any, visit func(), statement string, args ...any) error {
	found, done, err := t.query(t.ctx, statement, args...)
	if err != nil {
		return err
	}
	defer done()
	for found.Next() {
		if err := found.Scan(into...); err != nil {
			return err
		}
		visit()
	}
	return found.Err()
}

func (t transaction) exec(statement string, args ...any) error {
	return t.each(nil, nil, statement, args...)
}

// An errand has a row in pawl_errands for just as long as it has a job. A job that is running has one in pawl_beats.
var tables = []string{
	`CREATE TABLE IF NOT EXISTS pawl_errands (key text PRIMARY KEY, kind text NOT NULL, repo text NOT NULL, lane text NOT NULL,
		ticket text NOT NULL, again text NOT NULL, asked bigint NOT NULL)`,
	`CREATE INDEX IF NOT EXISTS pawl_errands_repo ON pawl_errands (repo)`,
	`CREATE INDEX IF NOT EXISTS pawl_errands_lane ON pawl_errands (lane)`,
	`CREATE TABLE IF NOT EXISTS pawl_beats (job bigint PRIMARY KEY, beat bigint NOT NULL)`,
}

func (d *database) makeTables(ctx context.Context) error {
	return d.transact(ctx, func(t transaction) (err error) {
		for _, statement := range tables {
			err = errors.Join(err, t.exec(statement))
		}
		return err
	})
}

func newRiver[Tx any](ctx context.Context, driver riverdriver.Driver[Tx], config *river.Config) (*river.Client[Tx], error) {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return nil, err
	}
	return river.NewClient(driver, config)
}

func inserter[Tx any](ctx context.Context, client *river.Client[Tx], tx Tx) func(...river.InsertManyParams) error {
	return func(jobs ...river.InsertManyParams) error {
		_, err := client.InsertManyTx(ctx, tx, jobs)
		return err
	}
}

func openSQLite(ctx context.Context, file string, config *river.Config) (*database, error) {
	const settings = "?_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate"
	pool, err := sql.Open("sqlite", "file:"+(&url.URL{Path: file}).EscapedPath()+settings)
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1)
	client, err := newRiver(ctx, riversqlite.New(pool), config)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the queue in %s, which may be deleted if it is damaged: %w", file, err), pool.Close())
	}
	transact := func(ctx context.Context, do func(transaction) error) error {
		tx, err := pool.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		query := func(ctx context.Context, statement string, args ...any) (rows, func(), error) {
			found, err := tx.QueryContext(ctx, statement, args...)
			return found, func() { _ = found.Close() }, err
		}
		if err := do(transaction{ctx, query, inserter(ctx, client, tx)}); err != nil {
			return err
		}
		return tx.Commit()
	}
	return &database{jobs: client, transact: transact, elements: "json_each($1)", close: func() { _ = pool.Close() }}, nil
}

// oneAtATime is SQLite's rule, for PostgreSQL: no two transactions can then deadlock. The number is "pawl".
const oneAtATime = "SELECT pg_advisory_xact_lock(1885435756)"

func openPostgres(ctx context.Context, address string, config *river.Config) (*database, error) {
	settings, err := pgxpool.ParseConfig(address)
	if err != nil { // Its text might show the password.
		return nil, run.Invalid("PAWL_DATABASE_URL cannot be read; write it as postgres://USER:PASSWORD@HOST/DATABASE")
	}
	settings.MaxConns = max(settings.MaxConns, 2) // One holds the lock while another migrates.
	pool, err := pgxpool.NewWithConfig(ctx, settings)
	if err != nil {
		return nil, err
	}
	locked := func(ctx context.Context, do func(pgx.Tx) error) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, oneAtATime); err != nil {
				return err
			}
			return do(tx)
		})
	}
	var client *river.Client[pgx.Tx]
	if err := locked(ctx, func(pgx.Tx) (err error) {
		client, err = newRiver(ctx, riverpgxv5.New(pool), config)
		return err
	}); err != nil {
		pool.Close()
		return nil, fmt.Errorf("opening the queue at PAWL_DATABASE_URL: %w", err)
	}
	transact := func(ctx context.Context, do func(transaction) error) error {
		return locked(ctx, func(tx pgx.Tx) error {
			query := func(ctx context.Context, statement string, args ...any) (rows, func(), error) {
				found, err := tx.Query(ctx, statement, args...)
				return found, found.Close, err
			}
			return do(transaction{ctx, query, inserter(ctx, client, tx)})
		})
	}
	return &database{jobs: client, transact: transact, elements: "json_array_elements($1::text::json)", close: pool.Close}, nil
}
