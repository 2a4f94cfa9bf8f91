package hub

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

// A reply is a response that has not been sent. It is also the ResponseWriter that git's backend writes to.
type reply struct {
	status int
	header http.Header
	body   bytes.Buffer
}

func newReply(status int) *reply { return &reply{status: status, header: http.Header{}} }

func (r *reply) Header() http.Header         { return r.header }
func (r *reply) WriteHeader(status int)      { r.status = status }
func (r *reply) Write(p []byte) (int, error) { return r.body.Write(p) }

func (r *reply) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.Header().Set("Content-Length", strconv.Itoa(r.body.Len()))
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body.Bytes())
}

func answer[T any](status int, payload T) (*reply, error) {
	out := newReply(status)
	out.header.Set("Content-Type", "application/json; charset=utf-8")
	return out, json.NewEncoder(out).Encode(payload)
}

// orNull gives JSON's null for an empty value.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// assign copies a field that a request may have left out.
func assign[T any](to, from *T) {
	if from != nil {
		*to = *from
	}
}

// each converts every element. The result is never nil, which JSON would show as null.
func each[T, U any](from []T, convert func(T) U) []U {
	to := make([]U, len(from))
	for i, v := range from {
		to[i] = convert(v)
	}
	return to
}

// keep returns a new slice of the elements that are wanted.
func keep[T any](from []T, wanted func(T) bool) []T {
	var kept []T
	for _, v := range from {
		if wanted(v) {
			kept = append(kept, v)
		}
	}
	return kept
}

// A refusal is an error as GitHub words it.
type refusal struct {
	status        int
	Message       string    `json:"message"`
	Problems      []problem `json:"errors,omitempty"`
	Documentation string    `json:"documentation_url"`
}

type problem struct {
	Resource string `json:"resource"`
	Code     string `json:"code"`
	Field    string `json:"field,omitempty"`
	Message  string `json:"message,omitempty"`
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status: status, Message: fmt.Sprintf(format, args...), Documentation: "https://docs.github.com/rest"}
}

var (
	errNotFound = refuse(http.StatusNotFound, "Not Found")
	errNoIssues = refuse(http.StatusGone, "Issues has been disabled in this repository.")
)

func unprocessable(p problem) error {
	e := refuse(http.StatusUnprocessableEntity, "Validation Failed")
	e.Problems = []problem{p}
	return e
}

// invalid refuses the value of a field.
func invalid(resource, field string) error {
	return unprocessable(problem{Resource: resource, Field: field, Code: "invalid"})
}

// broken refuses a request that breaks a rule.
func broken(resource, format string, args ...any) error {
	return unprocessable(problem{Resource: resource, Code: "custom", Message: fmt.Sprintf(format, args...)})
}

func tooLong(resource, field string, limit int) error {
	return broken(resource, "%s is too long (maximum is %d characters)", field, limit)
}

func (e *refusal) Error() string {
	parts := []string{e.Message}
	for _, p := range e.Problems {
		parts = append(parts, strings.TrimSpace(p.Field+" "+p.Message))
	}
	return strings.Join(parts, ": ")
}

func (e *refusal) reply() *reply {
	out, _ := answer(e.status, e) // Strings always encode.
	return out
}

// asRefusal takes any other error for a failure of the hub's own.
func asRefusal(err error) *refusal {
	if e, ok := errors.AsType[*refusal](err); ok {
		return e
	}
	return refuse(http.StatusInternalServerError, "%v", err)
}
