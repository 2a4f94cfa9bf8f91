// Package hubtest starts the stand-in GitHub for a test, and holds both it and its clients to GitHub's OpenAPI description.
package hubtest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"testing"

	"github.com/pawl/pawl/internal/standin/hub"
	"github.com/pawl/pawl/internal/testtool"
)

// Start runs a hub until the test ends. A request or a reply that does not match the description fails the test.
func Start(t testing.TB) *hub.Hub {
	t.Helper()
	h, err := hub.Start(hub.Options{Dir: t.TempDir(), Env: testtool.Env(t), Wrap: Validator(t, func(err error) { t.Error(err) })})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	return h
}

// notREST matches what the description does not cover.
var notREST = regexp.MustCompile(`^/graphql$|/settings/apps/new$|^/[^/]+/[^/]+\.git/`)

// Validator returns a wrapper that reports each REST request and reply that does not match the description, and changes neither.
// A field or a query parameter that the description lacks is a mismatch. A required field that a reply leaves out is not.
//
// It calls report from the server's goroutines, before the client has the reply.
func Validator(t testing.TB, report func(error)) func(http.Handler) http.Handler {
	t.Helper()
	d, err := describe(testtool.File(t, "node_modules/@octokit/openapi/generated/api.github.com.json"))
	if err != nil {
		t.Fatalf("reading GitHub's OpenAPI description: %v", err)
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if notREST.MatchString(req.URL.Path) {
				next.ServeHTTP(w, req)
				return
			}
			d.watch(w, req, next, func(part string, err error) {
				if err != nil {
					report(fmt.Errorf("%s %s: the %s does not match GitHub's description: %w", req.Method, req.URL.RequestURI(), part, err))
				}
			})
		})
	}
}

func (d *description) watch(w http.ResponseWriter, req *http.Request, next http.Handler, judge func(part string, err error)) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		panic(http.ErrAbortHandler) // The client has gone.
	}
	req.Body = io.NopCloser(bytes.NewReader(body))
	op, args, err := d.find(req.Method, req.URL.Path)
	if err != nil {
		judge("request", err)
		next.ServeHTTP(w, req)
		return
	}
	judge("request", op.checkRequest(req, args, body))
	reply := &heldReply{ResponseWriter: w, status: http.StatusOK}
	next.ServeHTTP(reply, req)
	judge("reply", op.checkReply(reply.status, reply.body.Bytes()))
	w.WriteHeader(reply.status)
	_, _ = w.Write(reply.body.Bytes())
}

// A heldReply keeps back all but the headers.
type heldReply struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (r *heldReply) WriteHeader(status int)      { r.status = status }
func (r *heldReply) Write(p []byte) (int, error) { return r.body.Write(p) }
