package gateway

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/plain"
)

// Kind sorts the ways in which a request for inference fails.
type Kind int

// The kinds of fault.
const (
	Overloaded Kind = iota // the service is busy, or cannot be reached
	Rejected               // it will not take this request, though it may take another
	NoModel                // it has no such model or route, or none for this key
	Denied                 // it will take none: the key is wrong, or the endpoint is not trusted
	OutOfQuota
	OverBudget // the gateway itself refused
)

// A Fault is a request for inference that failed.
type Fault struct {
	Kind   Kind
	Reason string    // names the cause and the remedy
	Until  time.Time // when the quota comes back, if the provider said
	First  bool      // no request of the pass had succeeded
}

// longWait is the Retry-After beyond which a rate limit counts as a quota that is used up.
const longWait = 5 * time.Minute

// A problem is an API's own account of an error.
type problem struct {
	Type     string          `json:"type"`
	Code     json.RawMessage `json:"code"` // a string or, at some compatible endpoints, a number
	Message  string          `json:"message"`
	ResetsAt int64           `json:"resets_at"`
}

func readProblem(body string) problem {
	var reply struct {
		problem
		Error *problem `json:"error"`
	}
	_ = json.Unmarshal([]byte(body), &reply) // What is not in this shape is only quoted.
	p := *cmp.Or(reply.Error, &reply.problem)
	p.Message = cmp.Or(p.Message, body)
	return p
}

// statusOfCode gives the codes that say more than their status does, and those that come inside a stream, which has none.
var statusOfCode = map[string]int{
	"insufficient_quota": http.StatusPaymentRequired, "usage_limit_reached": http.StatusPaymentRequired,
	"billing_error": http.StatusPaymentRequired, "billing_hard_limit_reached": http.StatusPaymentRequired,
	"model_not_found": http.StatusNotFound, "context_length_exceeded": http.StatusBadRequest, "invalid_prompt": http.StatusBadRequest,
}

// classify reads a failed request's status, codes and headers, and never its prose. status is 0 for an error inside a stream.
func (p Provider) classify(status int, header http.Header, e problem, model string) *Fault {
	said := fmt.Sprintf("%s answered %d (%s)", p.endpoint.Host, status, plain.Clip(e.Message, 300))
	if status == 0 {
		said = fmt.Sprintf("%s broke off its reply (%s)", p.endpoint.Host, plain.Clip(e.Message, 300))
	}
	status = cmp.Or(statusOfCode[strings.Trim(string(e.Code), `"`)], statusOfCode[e.Type], status, http.StatusInternalServerError)
	until := resetTime(header, e)
	switch {
	case status == http.StatusUnauthorized && p.key == "":
		return &Fault{Kind: Denied, Reason: fmt.Sprintf("the model's service wants a key: %s; set %s", said, p.keyVariable)}
	case status == http.StatusUnauthorized:
		return &Fault{Kind: Denied, Reason: fmt.Sprintf("the key was refused: %s; set %s to a valid one", said, p.keyVariable)}
	case status == http.StatusPaymentRequired, status == http.StatusTooManyRequests && time.Until(until) > longWait:
		return &Fault{Kind: OutOfQuota, Reason: "the model's account is used up: " + said, Until: until}
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status == http.StatusConflict, status >= 500:
		return &Fault{Kind: Overloaded, Reason: "the model's service is busy or down: " + said}
	}
	kind := Rejected
	if status == http.StatusForbidden || status == http.StatusNotFound {
		kind = NoModel
	}
	return &Fault{Kind: kind, Reason: fmt.Sprintf("the request for model %q was refused: %s; check model in the configuration, that %s may use it, and %s",
		plain.Head(model, 100), said, p.keyVariable, p.urlVariable)}
}

// resetTime returns the zero time if the provider names none that lies ahead.
func resetTime(header http.Header, e problem) time.Time {
	at, _ := http.ParseTime(header.Get("Retry-After"))
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		at = time.Now().Add(time.Duration(seconds) * time.Second)
	}
	if header.Get("Anthropic-Ratelimit-Unified-Status") == "rejected" {
		e.ResetsAt, _ = strconv.ParseInt(header.Get("Anthropic-Ratelimit-Unified-Reset"), 10, 64)
	}
	if e.ResetsAt > 0 {
		at = time.Unix(e.ResetsAt, 0)
	}
	if time.Until(at) <= 0 {
		return time.Time{}
	}
	return at
}

func (p Provider) unreachable(err error) *Fault {
	if untrusted := (*tls.CertificateVerificationError)(nil); errors.As(err, &untrusted) {
		return &Fault{Kind: Denied, Reason: fmt.Sprintf("%s is not trusted (%v); check %s, or name its authority in SSL_CERT_FILE", p.endpoint.Host, err, p.urlVariable)}
	}
	return &Fault{Kind: Overloaded, Reason: fmt.Sprintf("%s cannot be reached (%v); check the network and %s", p.endpoint.Host, err, p.urlVariable)}
}

// Fault returns why the pass's last request for inference failed, or nil if it did not.
func (p *Pass) Fault() *Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.fault
}

func (p *Pass) answered() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault, p.succeeded = nil, true
}

func (p *Pass) report(f Fault) {
	p.mu.Lock()
	f.First = !p.succeeded
	p.fault = &f
	p.mu.Unlock()
	p.grant.Failed(f)
}
