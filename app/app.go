// Package app is Pawl as a GitHub App: a server that turns webhooks and a timer into visits to repositories.
//
// It decides nothing. An event only says where to look, so one that is lost, late or repeated changes no result,
// and the queue can be thrown away at any time.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/secret"
)

// Options are the operator's choices.
type Options struct {
	Run        run.Options
	Listen     string
	State      string   // the folder for the credentials and the SQLite queue; "" for the usual one
	Allow      []string // the accounts to serve; none for the App's owner
	Goals      int      // how many this server works on at once
	SweepEvery time.Duration
	Log        io.Writer
	Verbose    bool
}

type server struct {
	Options
	web, api string
	log      *slog.Logger
	metrics  *metrics
	front    *front
}

// Serve runs the App until ctx ends, and then saves the work in hand. With no credentials, it first serves the set-up page.
func Serve(ctx context.Context, o Options) error {
	s := &server{Options: o, log: newLog(o.Log, o.Verbose, secret.FromEnv(o.Run.Env)), metrics: newMetrics()}
	if err := s.prepare(ctx); err != nil {
		return err
	}
	c, err := loadCredentials(o.Run, s.State)
	if err != nil {
		return err
	}
	if s.front, err = listen(o.Listen, s.metrics, s.log); err != nil {
		return err
	}
	defer s.front.close()
	if c == nil {
		if c = s.setUp(ctx); c == nil {
			return nil
		}
	}
	if err = s.serve(ctx, *c); ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// prepare finds, at the start, the faults that would otherwise fail every goal.
func (s *server) prepare(ctx context.Context) (err error) {
	switch bad := slices.IndexFunc(s.Allow, func(a string) bool { return a != "*" && !accountName.MatchString(a) }); {
	case bad >= 0:
		return run.Invalid("--allow has %q; give users or organizations, such as acme, or * for all", s.Allow[bad])
	case s.Goals < 1 || s.Goals > 1000:
		return run.Invalid("--goals is %d; use 1 to 1000", s.Goals)
	case s.SweepEvery < time.Second:
		return run.Invalid("--sweep is %s; use a second or more, such as 10m", s.SweepEvery)
	}
	if s.web, s.api, err = s.Run.Server(); err != nil {
		return err
	}
	if _, err = s.Run.OperatorConfig(); err != nil {
		return err
	}
	if s.State, err = stateDir(s.State, s.Run.Env); err != nil {
		return err
	}
	trial, err := os.MkdirTemp(s.State, "trial")
	if err != nil {
		return run.Invalid("writing in the folder for the App's key and queue (--state moves it): %w", err)
	}
	defer os.RemoveAll(trial)
	repo, err := git.Bare(ctx, s.Run.Env, filepath.Join(trial, "trial.git"))
	if err != nil {
		return err
	}
	if err := repo.Identify(ctx, s.Run.Env); err != nil {
		return &run.InputError{Err: err}
	}
	if s.Run.NoSandbox {
		s.log.Warn("there is no sandbox: agents can read the App's key, and so write to every repository that has the App")
		return nil
	}
	_, err = sandbox.New(ctx, s.Run.Env, trial)
	return err
}

// setUp returns the credentials that the operator has registered, or nil if ctx ends first.
func (s *server) setUp(ctx context.Context) *credentials {
	page, routes := newSetup(s.web, s.api, s.State, accounts(s.Allow).several()), http.NewServeMux()
	routes.HandleFunc("GET "+setupPath, page.ask)
	routes.HandleFunc("GET "+donePath, page.finish)
	routes.Handle("/", unready("Pawl is not set up yet. "+notYours))
	s.front.route(routes)
	host, port, _ := net.SplitHostPort(s.front.address)
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	fmt.Fprintf(s.Run.Out, "Pawl has no GitHub App yet. To register one, open this link, and keep it to yourself:\n\n  http://%s%s?key=%s\n\n",
		net.JoinHostPort(host, port), setupPath, page.key)
	select {
	case c := <-page.registered:
		return &c
	case <-ctx.Done():
		return nil
	}
}

func (s *server) serve(ctx context.Context, c credentials) error {
	client, err := github.NewAppClient(s.api, *c.app())
	if err != nil {
		return &run.InputError{Err: err}
	}
	profile, err := client.Profile(ctx)
	if err != nil {
		return err
	}
	served := accounts(s.Allow)
	if len(served) == 0 {
		if served = (accounts{profile.Owner.Login}); profile.Owner.Login == "" {
			return run.Invalid("the App belongs to an enterprise; name the organizations to serve with --allow")
		}
	}
	v := &visitor{options: s.Run, app: client, accounts: served, metrics: s.metrics, log: s.log, open: expirable.NewLRU[string, *run.Repository](0, nil, forgetAfter)}
	v.options.App, v.options.Ceiling, v.options.Unattended = c.app(), true, true
	if s.Run.Env[keyVariable] == "" { // The sandbox hides the file of that name, even if --state lies in a toolchain.
		v.options.Env = s.Run.Env.With(environ.Vars{keyVariable: filepath.Join(s.State, credentialsFile)})
	}
	q, err := openQueue(ctx, queueOptions{
		file: filepath.Join(s.State, "queue.db"), postgres: s.Run.Env["PAWL_DATABASE_URL"], do: v.do, log: s.log,
		workers: map[kind]int{survey: 8, sweep: 4, guard: 2, work: s.Goals}, shared: served.several(), sweepEvery: s.SweepEvery,
	})
	if err != nil {
		return err
	}
	stop, err := q.start(ctx)
	if err != nil {
		return err
	}
	s.metrics.registry.MustRegister(depths{q})
	routes := http.NewServeMux()
	routes.Handle("GET /readyz", readiness(ctx, q))
	routes.Handle("POST "+webhookPath, &receiver{
		secret: []byte(c.WebhookSecret), self: profile.Bot(), accounts: served, store: q.tell, metrics: s.metrics, log: s.log, large: make(chan struct{}, largeAtOnce),
	})
	s.front.route(routes)
	s.log.Info("serving", "app", profile.Slug, "accounts", served, "install", profile.URL+"/installations/new")
	<-ctx.Done()
	s.log.Info("draining")
	<-q.db.jobs.Stopped() // Deliveries are still stored while goals save their work.
	s.front.close()
	stop()
	s.log.Info("stopped")
	return nil
}
