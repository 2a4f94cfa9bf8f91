package app

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// A front is the HTTP server. It answers for health and metrics from the start, and for the rest as the server's stage allows.
type front struct {
	address string
	server  *http.Server
	routes  atomic.Pointer[http.Handler]
}

// patience is how long a request may take. GitHub Enterprise Server waits this long for a reply, and github.com less.
const patience = 30 * time.Second

func listen(address string, m *metrics, log *slog.Logger) (*front, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen HOST:PORT", err)
	}
	f, mux := &front{address: listener.Addr().String()}, http.NewServeMux()
	f.route(unready("Pawl is starting."))
	mux.Handle("GET /metrics", m.handler())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { say(w, http.StatusOK, "Alive.") })
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { (*f.routes.Load()).ServeHTTP(w, r) })
	f.server = &http.Server{Handler: mux, ReadTimeout: patience, MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn)}
	go func() { _ = f.server.Serve(listener) }()
	log.Info("listening", "address", f.address)
	return f, nil
}

func (f *front) route(h http.Handler) { f.routes.Store(&h) }

// close finishes the requests in hand, and takes no more.
func (f *front) close() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if f.server.Shutdown(ctx) != nil {
		_ = f.server.Close()
	}
}

func say(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text+"\n")
}

func unready(why string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { say(w, http.StatusServiceUnavailable, why) }
}

// readiness tells a load balancer whether to send deliveries here. serving ends when the server starts to drain.
func readiness(serving context.Context, q *queue) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), askTime)
		defer cancel()
		switch {
		case serving.Err() != nil:
			say(w, http.StatusServiceUnavailable, "Pawl is draining.")
		case q.db.transact(ctx, func(transaction) error { return nil }) != nil:
			say(w, http.StatusServiceUnavailable, "The queue's database does not answer.")
		default:
			say(w, http.StatusOK, "Ready.")
		}
	}
}
