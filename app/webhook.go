package app

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxPayload   = 25 << 20  // GitHub sends none larger
	largePayload = 256 << 10 // above this, payloads are read a few at a time, since anyone can send one
	largeAtOnce  = 2
)

// buffers hold payloads of the usual size, which would otherwise be most of a burst's garbage.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// A receiver answers GitHub's webhooks. It makes no call to GitHub.
type receiver struct {
	secret   []byte
	self     string // the App's own login
	accounts accounts
	store    func(context.Context, []errand) error
	metrics  *metrics
	log      *slog.Logger
	large    chan struct{} // a place for each large payload in memory
}

// A receipt is the answer to a delivery. GitHub shows it on the App's settings page.
type receipt struct {
	status       int
	result, text string
}

var (
	stored     = receipt{http.StatusAccepted, "stored", "Stored."}
	irrelevant = receipt{http.StatusOK, "ignored", "Ignored: Pawl has nothing to do about this."}
	selfMade   = receipt{http.StatusOK, "own", "Ignored: Pawl did this itself."}
	notServed  = receipt{http.StatusOK, "not_served", "Ignored: this server does not serve that account. Its operator can add it with --allow."}
	unsigned   = receipt{http.StatusUnauthorized, "bad_signature", "X-Hub-Signature-256 is missing or wrong. The App and the server must have the same webhook secret."}
	tooLarge   = receipt{http.StatusRequestEntityTooLarge, "too_large", "The payload is larger than 25 MB."}
	malformed  = receipt{http.StatusBadRequest, "malformed", "The payload is not the JSON of that event."}
	notStored  = receipt{http.StatusServiceUnavailable, "not_stored", "The event could not be stored. The next sweep makes up for it."}
)

func (rc *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := rc.receive(w, r)
	rc.metrics.webhooks.WithLabelValues(answer.result).Inc()
	say(w, answer.status, answer.text)
}

func (rc *receiver) receive(w http.ResponseWriter, r *http.Request) receipt {
	if r.ContentLength > maxPayload {
		return tooLarge
	}
	digits, _ := strings.CutPrefix(r.Header.Get("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digits)
	if err != nil || len(signature) != sha256.Size {
		return unsigned
	}
	size, body := r.ContentLength, new(bytes.Buffer)
	if size >= 0 && size <= largePayload {
		body = buffers.Get().(*bytes.Buffer)
		defer buffers.Put(body)
		body.Reset()
	} else {
		select {
		case rc.large <- struct{}{}:
			defer func() { <-rc.large }()
		case <-r.Context().Done():
			return notStored
		}
	}
	body.Grow(int(size) + bytes.MinRead)
	switch _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxPayload)); {
	case errors.As(err, new(*http.MaxBytesError)):
		return tooLarge
	case err != nil:
		return malformed
	}
	mac := hmac.New(sha256.New, rc.secret)
	if mac.Write(body.Bytes()); !hmac.Equal(mac.Sum(nil), signature) {
		return unsigned
	}
	errands, answer := rc.read(r.Header.Get("X-GitHub-Event"), body.Bytes())
	if answer != stored {
		return answer
	}
	if err := rc.store(r.Context(), errands); err != nil {
		rc.log.Error("a webhook could not be stored", "delivery", r.Header.Get("X-GitHub-Delivery"), "error", err)
		return notStored
	}
	return stored
}

// lenient reads what encoding/json would. This decoder passes over the unread bulk of a payload several times faster.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// read returns what a genuine payload asks for.
func (rc *receiver) read(name string, payload []byte) ([]errand, receipt) {
	reader, e := readers[name], new(event)
	switch {
	case reader == nil:
		return nil, irrelevant
	case json.Unmarshal(payload, e, lenient) != nil:
		return nil, malformed
	case strings.EqualFold(e.Sender.Login, rc.self):
		return nil, selfMade
	}
	errands := reader(e)
	switch {
	case len(errands) == 0:
		return nil, irrelevant
	case slices.ContainsFunc(errands, func(e errand) bool { return !strings.Contains(e.Repo, "/") }):
		return nil, malformed
	case slices.ContainsFunc(errands, func(e errand) bool { return !rc.accounts.include(e.account()) }):
		return nil, notServed
	}
	return errands, stored
}

// accounts are those that the operator serves. "*" is all of them.
type accounts []string

func (a accounts) include(login string) bool {
	return slices.ContainsFunc(a, func(each string) bool { return each == "*" || strings.EqualFold(each, login) })
}

func (a accounts) several() bool { return len(a) > 1 || slices.Contains(a, "*") }
