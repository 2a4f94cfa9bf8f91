package hub

import (
	"compress/gzip"
	"io"
	"net/http"
	"slices"
	"strings"
)

// A Request is one HTTP request, to the API or to git.
type Request struct {
	Method, Path, Query string
	Body                string // of an API request
	Status              int    // what the client was told: 0 after a reset, or if there is no answer yet
	Counted             bool   // it used up some of the primary rate limit
	Write               bool   // it asks the API to change a repository
	Git                 bool   // it is part of a fetch or a push
	Push                bool   // it is the request of a push that moves the refs
}

// Requests returns every request so far, in order of arrival.
func (h *Hub) Requests() []Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}

// serve makes the whole reply before it sends any, so that a fault can lose it.
func (h *Hub) serve(w http.ResponseWriter, req *http.Request) {
	body, err := readBody(req)
	if err != nil {
		refuse(http.StatusBadRequest, "Problems reading the body: %v", err).reply().send(w)
		return
	}
	seen := describe(req, body)
	h.mu.Lock()
	index, inject := len(h.requests), h.inject
	h.requests = append(h.requests, seen)
	h.mu.Unlock()

	var fault Fault
	if inject != nil {
		fault = inject(seen)
	}
	out := fault.apply(req.Context(), func() (out *reply) {
		if seen.Git {
			return h.serveGit(req, body, seen.Push)
		}
		out, seen.Counted = h.serveAPI(req, body)
		return out
	})
	if out != nil {
		seen.Status = out.status
	}
	h.mu.Lock()
	h.requests[index] = seen
	h.mu.Unlock()
	if out == nil {
		hangUp(req.Context())
	}
	out.send(w)
}

// readBody undoes chunking and compression. Git uses both, and CGI allows no chunks.
func readBody(req *http.Request) ([]byte, error) {
	if req.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(req.Body)
	}
	plain, err := gzip.NewReader(req.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(plain)
}

func describe(req *http.Request, body []byte) Request {
	r := Request{Method: req.Method, Path: req.URL.Path, Query: req.URL.RawQuery, Git: gitPath.MatchString(req.URL.Path)}
	if r.Git {
		// Before a large push, git tries its password with an empty one.
		r.Push = strings.HasSuffix(r.Path, "/"+receivePack) && len(body) > len(flushPacket)
		return r
	}
	r.Body = string(body)
	if r.Path == graphPath {
		r.Write = strings.Contains(r.Body, "mutation")
	} else {
		r.Write = r.Method != http.MethodGet && repoPath.MatchString(r.Path)
	}
	return r
}
