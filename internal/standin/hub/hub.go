// Package hub is a stand-in GitHub, for the demo and the tests: REST, a little GraphQL and real git, on loopback.
//
// Programs reach it over HTTP, where it is as strict as GitHub. The methods of [Repo] do what people do in a browser,
// and show what they would see. All of them are safe for concurrent use.
package hub

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/environ"
)

// Options say where a hub keeps its files, and what it runs with.
type Options struct {
	Dir  string                          // holds the repositories; the caller removes it
	Env  environ.Vars                    // for git
	Wrap func(http.Handler) http.Handler // if set, sees every request first
}

// A Hub is a running stand-in.
type Hub struct {
	URL string // the root of REST, of /graphql and of /OWNER/NAME.git, with no final slash

	dir     string
	env     environ.Vars
	backend backend
	server  *http.Server
	serving sync.RWMutex // each request holds it for reading, so that Close can wait

	mu       sync.Mutex // guards what follows, and every Repo
	lastID   int64
	lastTime time.Time
	repos    map[string]*Repo // by lower-case full name
	users    map[string]int64 // ids by login
	apps     map[string]*app  // by slug
	tokens   map[string]*token
	budgets  map[string]*budget
	labels   map[*Repo][]repoLabel
	codes    map[string]*app // that the manifest flow has handed out, and nobody has used
	requests []Request
	inject   func(Request) Fault
	lag      lag
}

// firstID is above every issue number and every 32-bit integer, so that a mix-up or an overflow shows.
const firstID = 5_000_000_000

// Start serves an empty hub on a free loopback port.
func Start(o Options) (*Hub, error) {
	if o.Dir == "" {
		return nil, errors.New("the stand-in GitHub needs a folder for its repositories")
	}
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	h := &Hub{
		dir: dir, env: o.Env, lastID: firstID,
		repos: map[string]*Repo{}, users: map[string]int64{}, apps: map[string]*app{}, tokens: map[string]*token{}, budgets: map[string]*budget{},
		labels: map[*Repo][]repoLabel{}, codes: map[string]*app{},
	}
	if h.backend, err = newBackend(dir, o.Env); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the stand-in GitHub: %w", err)
	}
	h.URL = "http://" + listener.Addr().String()
	var handler http.Handler = http.HandlerFunc(h.serve)
	if o.Wrap != nil {
		handler = o.Wrap(handler)
	}
	h.server = &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			h.serving.RLock()
			defer h.serving.RUnlock()
			handler.ServeHTTP(w, req)
		}),
		ConnContext: func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) },
	}
	go func() { _ = h.server.Serve(listener) }()
	return h, nil
}

// Close drops every connection, and waits for the work in hand.
func (h *Hub) Close() {
	_ = h.server.Close()
	h.serving.Lock()
	defer h.serving.Unlock()
}

func (h *Hub) newID() int64 {
	h.lastID++
	h.lag.note(h.lastID)
	return h.lastID
}

// now returns the time for a record: in whole seconds, as on GitHub, and never before an earlier one.
func (h *Hub) now() time.Time {
	if t := time.Now().UTC().Truncate(time.Second); t.After(h.lastTime) {
		h.lastTime = t
	}
	return h.lastTime
}

// tick moves on to the next second, so that every change has one of its own. Timestamps are all that orders an edit
// and a label. And two changes in one second could share an ETag, which would make a quick run look cheaper than a real one.
func (h *Hub) tick() { h.lastTime = h.now().Add(time.Second) }
