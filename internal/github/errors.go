package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"
)

// Status returns the HTTP status that GitHub refused a request with, or 0.
func Status(err error) int {
	if refusal := (*gh.ErrorResponse)(nil); errors.As(err, &refusal) {
		return refusal.Response.StatusCode
	}
	return 0
}

// Gone reports whether err says that the thing asked for does not exist, or no longer does here.
func Gone(err error) bool {
	return Status(err) == http.StatusNotFound || Status(err) == http.StatusGone || errors.Is(err, errMoved)
}

// Uncertain reports whether a write that failed with err may have taken effect all the same.
func Uncertain(err error) bool {
	var transport *url.Error
	return Status(err) >= http.StatusInternalServerError || errors.As(err, &transport) && !errors.Is(err, errMoved) && !errors.As(err, new(*deniedError))
}

// Refused reports whether GitHub understood a request and would not do it, which waiting is not likely to change.
func Refused(err error) bool {
	return slices.Contains([]int{http.StatusForbidden, http.StatusNotFound, http.StatusGone, http.StatusUnprocessableEntity}, Status(err))
}

// explain names the activity that failed and, where GitHub's answer points to one, the remedy.
// permission is what the activity needs, as a workflow would name it.
func explain(err error, activity, permission string) error {
	if err == nil {
		return nil
	}
	e := &explained{err: err, text: activity + ": " + err.Error()}
	var refusal *gh.ErrorResponse
	if !errors.As(err, &refusal) {
		return e
	}
	e.text = fmt.Sprintf("%s: GitHub answered %d %s", activity, Status(err), strings.TrimSuffix(refusal.Message, "."))
	for _, detail := range refusal.Errors {
		e.text += fmt.Sprintf(" (%s)", strings.Join(strings.Fields(detail.Field+" "+detail.Code+" "+detail.Message), " "))
	}
	switch status := Status(err); {
	case status == http.StatusUnauthorized:
		e.text += "; the token is wrong or has expired, so set GITHUB_TOKEN to a valid one"
	case strings.Contains(refusal.Message, "not permitted to create or approve pull requests"):
		e.text += `; turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General`
	case status == http.StatusForbidden:
		e.text += "; give the token the permission " + permission
	}
	return e
}

type explained struct {
	err  error
	text string
}

func (e *explained) Error() string { return e.text }
func (e *explained) Unwrap() error { return e.err }
func (e *explained) Refused() bool { return Refused(e.err) }
