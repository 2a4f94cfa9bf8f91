package gateway

import (
	"bytes"
	"cmp"
	"crypto/subtle"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/secret"
)

const (
	maxRequest  = 32 << 20 // Anthropic's own limit
	maxRequests = 8        // held in memory at once; more wait
	maxError    = 64 << 10
)

// The headers that cross the gateway, by the start of their names. Others could choose another account, or name the operator's.
var (
	requestHeaders = []string{
		"Content-Type", "User-Agent", "Anthropic-Version", "Anthropic-Beta", "Anthropic-Dangerous-", "Openai-Beta", "Originator",
		"Session", "Thread", "X-App", "X-Stainless-", "X-Claude-", "X-Codex-", "X-Openai-Internal-", "X-Client-Request-Id", "X-Session-",
	}
	replyHeaders = []string{"Content-Type", "Retry-After", "Request-Id", "X-Request-Id", "X-Should-Retry", "Anthropic-Ratelimit-", "X-Ratelimit-", "X-Codex-"}
)

// serveModel forwards one request for inference, with the real key, and charges for it.
func (p *Pass) serveModel(w http.ResponseWriter, r *http.Request, provider Provider, route string) {
	key := cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if subtle.ConstantTimeCompare([]byte(key), []byte(p.dummy)) != 1 {
		refuseModel(w, http.StatusUnauthorized, "this is not the key that the call was given")
		return
	}
	if r.Method != http.MethodPost || !slices.Contains(provider.routes, route) {
		refuseModel(w, http.StatusNotFound, "only requests for inference are forwarded")
		return
	}
	if p.slots.Acquire(r.Context(), 1) != nil {
		return
	}
	defer p.slots.Release(1)
	q, err := readQuery(http.MaxBytesReader(w, r.Body, maxRequest), p.grant.NoTools)
	if err != nil {
		refuseModel(w, http.StatusBadRequest, err.Error())
		return
	}
	m := &meter{query: q}
	if route == countRoute {
		p.forward(w, provider.request(r, route, q.body), provider, m)
		return
	}
	settle, ok := p.budget.admit(r.Context(), p.gateway.prices.cost(q.ceiling(), q.model))
	if !ok {
		if r.Context().Err() == nil {
			p.report(Fault{Kind: OverBudget, Reason: "the budget is used up"})
		}
		refuseModel(w, http.StatusPaymentRequired, "the budget is used up")
		return
	}
	defer func() { settle(p.gateway.prices.cost(m.usage(), m.model, q.model)) }()
	if fault := p.forward(w, provider.request(r, route, q.body), provider, m); fault != nil {
		p.report(*fault)
	}
}

func (p Provider) request(r *http.Request, route string, body []byte) *http.Request {
	target := *p.endpoint
	target.User, target.Path, target.RawPath = nil, target.Path+route, ""
	if r.URL.RawQuery == "beta=true" && target.RawQuery == "" {
		target.RawQuery = r.URL.RawQuery
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	out := &http.Request{Method: http.MethodPost, URL: &target, Header: http.Header{}, GetBody: open, ContentLength: int64(len(body))}
	out.Body, _ = open()
	copyHeaders(out.Header, r.Header, requestHeaders, nil)
	p.authorize(out)
	return out.WithContext(r.Context())
}

// forward follows no redirect, which would take the key elsewhere.
func (p *Pass) forward(w http.ResponseWriter, r *http.Request, provider Provider, m *meter) *Fault {
	reply, err := p.gateway.network.open.RoundTrip(r)
	if err != nil && r.Context().Err() != nil {
		m.started = true // The provider may charge for a request that its client gave up on.
		return nil
	}
	if err != nil {
		refuseModel(w, http.StatusBadGateway, "the model's service cannot be reached")
		return provider.unreachable(err)
	}
	defer reply.Body.Close()
	secrets := secret.Of(provider.key)
	copyHeaders(w.Header(), reply.Header, replyHeaders, secrets)
	if reply.StatusCode/100 != 2 {
		body, _ := io.ReadAll(io.LimitReader(reply.Body, maxError))
		text := secrets.Redact(string(body))
		w.WriteHeader(reply.StatusCode)
		_, _ = io.WriteString(w, text)
		return provider.classify(reply.StatusCode, reply.Header, readProblem(text), m.query.model)
	}
	w.WriteHeader(reply.StatusCode)
	if !strings.HasSuffix(r.URL.Path, countRoute) {
		p.answered()
	}
	m.started, m.streamed = true, strings.HasPrefix(reply.Header.Get("Content-Type"), "text/event-stream")
	out := newRewriter(io.MultiWriter(m, flusher{w}), secrets, nil)
	_, err = io.Copy(out, p.watch(reply.Body))
	out.flush()
	m.end()
	switch {
	case m.problem != nil:
		return provider.classify(0, reply.Header, *m.problem, m.query.model)
	case err != nil && r.Context().Err() == nil:
		return provider.unreachable(err)
	}
	return nil
}

func copyHeaders(to, from http.Header, allowed []string, secrets secret.Known) {
	for name, values := range from {
		if slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			for _, value := range values {
				to.Add(name, secrets.Redact(value))
			}
		}
	}
}

// refuseModel answers in a shape that both makers' clients read.
func refuseModel(w http.ResponseWriter, status int, reason string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":"gateway_error","message":%q}}`, "Pawl's gateway: "+reason)
}

// flusher sends each write on at once.
type flusher struct{ w http.ResponseWriter }

func (f flusher) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	return n, cmp.Or(err, http.NewResponseController(f.w).Flush())
}
